"""Plain text: wrapped lines, typed lists and typed tables."""

import json
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.lines import contexts, items, quotes, texts, write

from copydesk.documents.passage import Passage
from copydesk.documents.readers import read_file


def test_plain_text_tells_wrapped_lines_from_separate_ones():
    text = (
        "Memo\n====\nFrom: Nguyen Thi Lan, Chief Financial Officer of the chain\nTo: The board\n\n"
        "Revenue in the fourth quarter was well above the plan that we gave\nMr. Minh in June.\n1. Hire\n2. Train\n"
    )
    assert quotes("a.txt", text) == [
        ("line 3", "From: Nguyen Thi Lan, Chief Financial Officer of the chain"),
        ("line 4", "To: The board"),
        ("line 6", "Revenue in the fourth quarter was well above the plan that we gave Mr. Minh in June."),
        ("line 8", "1. Hire"),
        ("line 9", "2. Train"),
    ]


@pytest.mark.parametrize("seed", range(20))
def test_passages_are_bounded_lose_no_word_and_locate_each_quote(seed):
    chance = random.Random(seed)
    ends = ["", "", "", ".", ",", "?", "。"] if seed % 4 else [""]
    lines = [
        " ".join(f"{chance.choice('Ww')}{number}x{chance.choice(ends)}" for _ in range(chance.choice([0, 3, 12, 500])))
        for number in range(1, 40)
    ]
    passages = read_file(write("a.txt", "\n".join(lines)))
    found = [quote for passage in passages for quote in passage.lines()]
    assert "".join("".join(quote.text for quote in found).split()) == "".join("".join(lines).split())
    assert all(quote.locator == f"line {quote.text[1:].partition('x')[0]}" for quote in found)
    for passage in passages:
        assert len(passage.text) <= 1500
        assert all(passage.text[quote.start : quote.end] == quote.text for quote in passage.lines())
        assert {Passage.from_json(json.loads(json.dumps(passage.to_json())))} == {passage}


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("- 5% in March\n+ 3% in April", ["−5% in March", "+3% in April"]),
        ("-5% in March\n−2% in May", ["-5% in March", "−2% in May"]),
        ("- 5% in March\n- 2% in May", ["- 5% in March", "- 2% in May"]),
        ("- Desks\n- 5 laptops", ["Desks", "5 laptops"]),
        ("• -5% in March", ["-5% in March"]),
        ("- [x] Backups\n- [ ] Audit", ["☑ Backups", "☐ Audit"]),
        (">5 years of service", [">5 years of service"]),
    ],
)
def test_a_sign_is_no_bullet(typed, expected):
    assert texts("a.txt", typed) == expected


def test_typed_lists_have_their_depth_and_keep_their_numbers():
    text = "7. Delivery\n7.1 It is quick.\na) by road\n- Huế\n+ by night\n- Vinh\n7.2 It costs.\n\n4.2 tonnes fit."
    assert items("a.txt", text) == [
        (0, "7. Delivery"),
        (1, "7.1 It is quick."),
        (2, "a) by road"),
        (3, "Huế"),
        (4, "by night"),
        (3, "Vinh"),
        (1, "7.2 It costs."),
    ]


@pytest.mark.parametrize(
    "table",
    [
        "Shop      Rent   Staff\nOld Quay    44       7\nHill        52       9",
        "Shop      Rent   Staff\n----------------------\nOld Quay    44       7\nHill        52       9",
        "Shop\tRent\tStaff\nOld Quay\t44\t7\nHill\t52\t9",
        "+---+\n| Shop | Rent | Staff |\n+---+\n| Old Quay | 44 | 7 |\n| Hill | 52 | 9 |\n+---+",
    ],
)
def test_a_typed_table_keeps_its_headers(table):
    assert texts("a.txt", f"Costs in 2026\n{table}")[1:] == [
        "Shop: Old Quay; Rent: 44; Staff: 7",
        "Shop: Hill; Rent: 52; Staff: 9",
    ]


def test_a_log_in_columns_is_no_table():
    log = [f"2026-03-0{day} 09:00:00  INFO   Shop {day} opened" for day in range(1, 6)]
    assert all(line.count(":") == 2 for line in texts("a.log", "\n".join(log)))


def test_settings_keep_their_own_lines():
    assert texts("a.txt", "timeout = 30\nretries = 5") == ["timeout = 30", "retries = 5"]


def test_quoted_lines_have_their_frame():
    assert "A common myth:" in contexts("a.txt", "A common myth:\n> Beans never spoil.\n")["Beans never spoil."]


def test_vietnamese_from_a_legacy_font_is_converted():
    assert texts("a.txt", "Ngöôøi lao ñoäng ñöôïc nghæ pheùp möôøi ngaøy.") == [
        "Người lao động được nghỉ phép mười ngày."
    ]


@settings(derandomize=True, deadline=None, database=None, max_examples=60)
@given(st.lists(st.sampled_from(["- ", "+ ", "1. ", "> ", "\n", "\n\n", "\t", "   ", "|", "---", "7%", "[ ] "])))
def test_no_word_is_lost_whatever_is_typed_around_it(marks):
    text = "".join(f"{mark}w{at}x" if at % 2 else mark for at, mark in enumerate(marks)) + "\n\nThe end."
    found = " ".join(passage.text + " ".join(passage.context) for passage in read_file(write("a.txt", text)))
    assert all(f"w{at}x" in found for at in range(1, len(marks), 2))
