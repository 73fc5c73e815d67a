"""CSV and JSON, in the encodings and forms that people and programs save them in."""

import tracemalloc
import unicodedata
from pathlib import Path

import pytest
from support.lines import lines, texts

from copydesk.documents.readers import Unreadable, read_parts

VIETNAMESE = "Doanh thu tại Đà Nẵng giảm vì lũ lụt."
WESTERN = "The café’s sales in Besançon rose to €4."


@pytest.mark.parametrize(
    ("expected", "saved"),
    [
        *((VIETNAMESE, VIETNAMESE.encode(encoding)) for encoding in ("utf-8-sig", "utf-16", "utf-16-le")),
        (VIETNAMESE, unicodedata.normalize("NFD", VIETNAMESE).encode()),
        (VIETNAMESE, "Doanh thu ta\u0323i Đà Nă\u0303ng gia\u0309m vi\u0300 lu\u0303 lu\u0323t.".encode("cp1258")),
        (WESTERN, WESTERN.encode("cp1252")),
        (WESTERN, b"Plain words.\r\n\r\n" * 15_000 + WESTERN.encode("cp1252")),
        (VIETNAMESE, b"It\x92s pasted.\n\n" + VIETNAMESE.encode()),
        *(
            (text, text.encode(encoding))
            for text, encoding in [
                ("Выручка выросла на пять процентов.", "cp1251"),
                ("第四季度的收入增长了百分之八，利润下降。", "gb18030"),
                ("Sprzedaż w Łodzi wzrosła o 5 złotych.", "cp1250"),
                ("Tea,£5", "cp1252"),
                ("Sales (£m) 7", "cp1252"),
                ("a: 5 €", "utf-8"),
            ]
        ),
    ],
    ids=lambda value: str(len(value)),
)
def test_encodings(expected, saved):
    assert texts("A.TXT", saved)[-1] == expected


@pytest.mark.parametrize(
    ("text", "row", "last"),
    [
        ("Shop;Rent\r\nA;4,2\r\nB;1,5\r\n", 3, "Shop: B; Rent: 1,5"),
        ("Shop,Rent\rA,4\r", 2, "Shop: A; Rent: 4"),
        ("sep=;\nShop;Rent\nA;4\n", 2, "Shop: A; Rent: 4"),
        ("Rents, 2026\n\nShop\tRent\nA\t4\n\nB\t5", 6, "Shop: B; Rent: 5"),
        ("Rents,,\nBy,Lan,\n\nShop,Rent,Staff\nA,4,2\n", 5, "Shop: A; Rent: 4; Staff: 2"),
        (",Shop , Rent,\n,A,4,\n,B\n", 3, "Shop: B"),
        ('Shop,Note\nA,"Why, and\nhow?"\nB,Late\n', 3, "Shop: B; Note: Late"),
        ("Rent\n4,2\n1,5\n", 3, "Rent: 1,5"),
        ("```csv\nShop,Rent\nA,4\n```\n", 3, "Shop: A; Rent: 4"),
        ("Item,Price\nTea,£5\n".encode("cp1252"), 2, "Item: Tea; Price: £5"),
    ],
)
def test_saved_forms_of_csv(text, row, last):
    line = lines("a.csv", text)[-1]
    assert (line.locator, line.text) == (f"row {row}", last)


@pytest.mark.parametrize(("name", "row"), [("a.csv", "Hue,{0},{0}\n"), ("a.jsonl", '{{"a": "{0}", "b": "{0}"}}\n')])
def test_a_long_file_is_never_in_memory_whole(name, row):
    def measure(rows):
        Path(name).write_text(row.format("x" * 150) * rows)
        tracemalloc.start()
        try:
            assert sum(len(part.rows) for part in read_parts(Path(name))) >= rows - 1
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert measure(10_000) < 1.3 * measure(5000)


def test_json_objects_are_rows_under_the_fields_around_them():
    text = '{"year": 2026, "shops": [{"name": "Huế", "revenue": 4.20, "open": true, "rent": {"q4": NaN}}]}'
    assert [(line.locator, line.text, line.context) for line in lines("a.json", text)] == [
        ("line 1", "year: 2026", ()),
        ("key shops[0]", "shops – name: Huế; revenue: 4.20; open: true", ("year: 2026",)),
        ("key shops[0].rent", "shops Huế rent – q4: NaN", ("year: 2026", "name: Huế; revenue: 4.20; open: true")),
    ]


@pytest.mark.parametrize("name", ["a.jsonl", "a.json"])
def test_json_lines(name):
    found = lines(name, '{"a": 1}\n\n{"a": 2}\n')
    assert [(line.locator, line.text) for line in found] == [("line 1", "a: 1"), ("line 3", "a: 2")]


@pytest.mark.parametrize(
    "text",
    [
        '{"shop": ["Hue", "Vinh", "Sapa"], "sales": [12, null, 7]}',
        '{"shop": {"0": "Hue", "1": "Vinh", "2": "Sapa"}, "sales": {"0": 12, "1": null, "2": 7}}',
        '{"columns": ["shop", "sales"], "data": [["Hue", 12], ["Vinh", null], ["Sapa", 7]]}',
        '[["shop", "sales"], ["Hue", 12], ["Vinh", null], ["Sapa", 7]]',
        '```json\n[{"shop": " Hue ", "sales": 12}, {"shop": "Vinh"}, {"shop": "Sapa", "sales": 7}]\n```',
    ],
)
def test_json_tables_in_any_orientation(text):
    assert texts("a.json", text) == ["shop: Hue; sales: 12", "shop: Vinh", "shop: Sapa; sales: 7"]


def test_lists_that_are_equally_long_by_chance_are_not_tied():
    text = '[{"title": "Tea", "authors": ["Lan", "Minh"], "pages": [3, 9]}]'
    assert texts("a.json", text) == ["title: Tea; authors: Lan, Minh; pages: 3, 9"]


def test_long_text_in_json_keeps_its_record():
    first, second = (f'{{"shop": "{shop}", "review": "{"It was cold. " * 20}\\n\\n{shop} is shut."}}' for shop in "AB")
    found = {line.text: line.context for line in lines("a.json", f"[{first}, {second}]")}
    assert "shop: B" in found["B is shut."] and found["shop: B"] == ()


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.json", '{"a": 1,\n"b"}', "line 2"),
        ("a.jsonl", '{"a": 1}\n{"a": \n', "line 2"),
        ("a.json", "[" * 100_000 + "]" * 100_000, "nested too deeply"),
        ("a.csv", 'a,b\n1,"2\n3,4\n', "row 2 that is never closed"),
        ("a.csv", "\n \n", "is empty"),
        ("a.txt", bytes(range(256)), "is not text"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_file_is_refused_with_its_cause(name, content, cause):
    with pytest.raises(Unreadable, match=cause):
        lines(name, content)
