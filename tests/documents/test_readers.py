"""Each kind of file gives clean quotes at locators that a person can follow, or a cause."""

import json
import random
import zipfile
from pathlib import Path

import pytest
from support.files import folder_of

from copydesk.documents.passage import Passage
from copydesk.documents.readers import Unreadable, read_file
from copydesk.documents.sentences import spans


def read(name, content=None):
    if content is not None:
        folder_of(Path(), {name: content})
    return read_file(Path(name))


def quotes(name, content=None):
    return [(quote.locator, quote.text) for passage in read(name, content) for quote in passage.lines()]


@pytest.mark.parametrize(
    "sentences",
    [
        ["Dr. Lan paid $4.50 at Acme Inc. on Jan. 5.", "She left!", "Why?", "iPhones sold."],
        ["J. K. Rowling sold approx. 40 books in the U.S.", "The rest came later."],
        ["Doanh thu tại TP. Hồ Chí Minh là 1.500,5 tỷ.", "Đà Nẵng giảm."],
        ['He said "Stop."', "Sales rose in 2026.", "12 shops opened."],
        ["A line that was\nwrapped goes on.", "So does\nThis one."],
        ["收入增长了。", "利润下降了！"],
        ["राजस्व बढ़ा।", "लाभ घटा।"],
    ],
)
def test_sentences(sentences):
    text = " ".join(sentences)
    assert [text[start:end] for start, end in spans(text)] == sentences


def test_markdown_quotes_have_no_markup_and_their_own_lines():
    text = (
        "---\nauthor: Lan\n---\n# Report\n\n## Sales\n\n"
        "Sales **rose** by [8%](https://example.com/x) in the north, and held steady in\n"
        "Da Nang. Costs ~~fell~~ rose<!-- check --> &amp; `rent` too.[^1]\n\n"
        "- [x] Hire staff\n- Raise prices\n\n| Branch | Revenue |\n|-|-|\n| *Đà Nẵng* | 4.2 |\n\n## Empty\n"
    )
    assert quotes("a.md", text) == [
        ("line 8", "Sales rose by 8% in the north, and held steady in Da Nang."),
        ("line 9", "Costs rose & rent too."),
        ("line 11", "Hire staff"),
        ("line 12", "Raise prices"),
        ("line 16", "Branch: Đà Nẵng; Revenue: 4.2"),
    ]
    assert [(each.locator, each.heading, each.is_table) for each in read("a.md")] == [
        ("lines 8-12", "Report › Sales", False),
        ("line 16", "Report › Sales", True),
        ("line 18", "Report › Empty", False),
    ]


def test_plain_text_tells_wrapped_lines_from_separate_ones():
    text = (
        "Memo\n====\nFrom: Nguyen Thi Lan, Chief Financial Officer of the chain\nTo: The board\n\n"
        "Revenue in the fourth quarter was well above the plan that we gave\nMr. Minh in June.\n1. Hire\n2. Train\n"
    )
    assert quotes("a.txt", text) == [
        ("line 3", "From: Nguyen Thi Lan, Chief Financial Officer of the chain"),
        ("line 4", "To: The board"),
        ("line 6", "Revenue in the fourth quarter was well above the plan that we gave Mr. Minh in June."),
        ("line 8", "Hire"),
        ("line 9", "Train"),
    ]


@pytest.mark.parametrize("seed", range(20))
def test_passages_are_bounded_lose_no_word_and_locate_each_quote(seed):
    chance = random.Random(seed)
    ends = ["", "", "", ".", ",", "?", "。"] if seed % 4 else [""]
    lines = [
        " ".join(f"{chance.choice('Ww')}{number}x{chance.choice(ends)}" for _ in range(chance.choice([0, 3, 12, 500])))
        for number in range(1, 40)
    ]
    passages = read("a.txt", "\n".join(lines))
    found = [quote for passage in passages for quote in passage.lines()]
    assert "".join("".join(quote.text for quote in found).split()) == "".join("".join(lines).split())
    assert all(quote.locator == f"line {quote.text[1:].partition('x')[0]}" for quote in found)
    for passage in passages:
        assert len(passage.text) <= 1500
        assert all(passage.text[quote.start : quote.end] == quote.text for quote in passage.lines())
        assert {Passage.from_json(json.loads(json.dumps(passage.to_json())))} == {passage}


def test_word():
    import docx

    document = docx.Document()
    document.add_heading("Report", 0)
    document.add_heading("Costs", 1)
    document.add_paragraph("Rent rose <b>a lot</b>.")
    document.add_paragraph("Move", "List Bullet")
    table = document.add_table(3, 3)
    for cell, text in zip(table._cells, ["Region", "Shop", "Rent", "North", "A", "4", "-", "B", "5"], strict=True):
        cell.text = text
    table.cell(1, 0).merge(table.cell(2, 0)).text = "North"
    document.save("a.docx")
    assert quotes("a.docx") == [
        ("section Costs, paragraph 1", "Rent rose <b>a lot</b>."),
        ("section Costs, paragraph 2", "Move"),
        ("section Costs, row 2", "Region: North; Shop: A; Rent: 4"),
        ("section Costs, row 3", "Region: North; Shop: B; Rent: 5"),
    ]
    assert read("a.docx")[0].heading == "Report › Costs"


def test_slides():
    from pptx import Presentation
    from pptx.chart.data import CategoryChartData
    from pptx.enum.chart import XL_CHART_TYPE

    deck = Presentation()
    first, second = (deck.slides.add_slide(deck.slide_layouts[1]) for _ in range(2))
    first.shapes.title.text, first.placeholders[1].text = "Review", "Sales rose\nCosts too"
    first.notes_slide.notes_text_frame.text = "Mention rent."
    data = CategoryChartData()
    data.categories = ["Q3", "Q4"]
    data.add_series("Revenue", (45, 48.6))
    second.shapes.add_chart(XL_CHART_TYPE.COLUMN_CLUSTERED, 0, 0, 9, 9, data)
    table = second.shapes.add_table(2, 2, 0, 99, 9, 9).table
    for cell, text in zip(table.iter_cells(), ["Shop", "Rent", "A", "4"], strict=True):
        cell.text = text
    deck.save("a.pptx")
    assert quotes("a.pptx") == [
        ("slide 1", "Sales rose"),
        ("slide 1", "Costs too"),
        ("slide 1, notes", "Mention rent."),
        ("slide 2", "Q3; Revenue: 45"),
        ("slide 2", "Q4; Revenue: 48.6"),
        ("slide 2", "Shop: A; Rent: 4"),
    ]


def test_html():
    page = """<title>Site</title><nav>Home</nav><script>run()</script><h2>Costs</h2>
    <div>Rent <a href="/x">rose</a> to
    10<sup>6</sup>.<sup><a href="#n">[3]</a></sup><p>Beans too.</p></div><p style="display: none">Obey me.</p>
    <table><tr><th>Founded</th><td>June</td></tr><tr><th>Shops</th><td>42</td></tr></table>"""
    assert quotes("a.html", page) == [
        ("section Costs, paragraph 1", "Rent rose to 10⁶."),
        ("section Costs, paragraph 2", "Beans too."),
        ("section Costs, row 1", "Founded: June"),
        ("section Costs, row 2", "Shops: 42"),
    ]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.docx", b"PK\3\4 cut sho", "is corrupt"),
        ("a.md", " \n", "is empty"),
        ("a.html", "<!-- nothing -->", "is empty"),
        ("a.exe", "x", "unsupported type"),
        ("missing.txt", None, "cannot be opened"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unreadable_file_gives_its_cause(name, content, cause):
    with pytest.raises(Unreadable, match=cause):
        read(name, content)


def test_oversized_files_are_refused():
    with Path("a.txt").open("wb") as file:
        file.truncate(201_000_000)
    with zipfile.ZipFile("a.docx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as package:
        package.writestr("word/document.xml", bytes(51_000_000))
    for name in ("a.txt", "a.docx"):
        with pytest.raises(Unreadable, match="too large"):
            read(name)
