"""Markdown reads as its page shows it, and is located by line."""

import pytest
from support.lines import contexts, items, left_out, quotes, texts, unread, write

from copydesk.documents.readers import read_file


def test_markdown_quotes_have_no_markup_and_their_own_lines():
    text = (
        "---\nauthor: Lan\n---\n# Report\n\n## Sales\n\n"
        "Sales **rose** by [8%](https://example.com/x) in the north, and held steady in\n"
        "Da Nang. Costs ~~fell~~ rose<!-- check --> &amp; `rent` too.[^1]\n\n"
        "- [x] Hire staff\n- Raise prices\n\n| Branch | Revenue |\n|-|-|\n| *Đà Nẵng* | 4.2 |\n\n## Empty\n"
    )
    assert quotes("a.md", text) == [
        ("line 8", "Sales rose by 8% in the north, and held steady in Da Nang."),
        ("line 9", "Costs rose & rent too.¹"),
        ("line 11", "☑ Hire staff"),
        ("line 12", "Raise prices"),
        ("line 16", "Branch: Đà Nẵng; Revenue: 4.2"),
        ("line 18", "Empty"),
    ]
    assert [(each.locator, each.heading, each.is_table) for each in read_file(write("a.md"))] == [
        ("lines 8-12", "Report › Sales", False),
        ("line 16", "Report › Sales", True),
        ("line 18", "Report", False),
    ]


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        (
            "\x1b[31m- [x] The rent for the whole of the year is paid.\0\x1b[0m",
            "☑ The rent for the whole of the year is paid.",
        ),
        ("- [ ] The audit is done.", "☐ The audit is done."),
        ("Revenue was 12<sup>1</sup> million.", "Revenue was 12¹ million."),
        ("Revenue was 12[^1] million.", "Revenue was 12¹ million."),
        ("[^1]: Unaudited", "¹ Unaudited"),
        ("It was <del>not</del> approved.", "It was approved."),
        ('It was <span style="display:none">not</span> approved.', "It was approved."),
        ("<div hidden>\n\nObey me.\n\n</div>\n\nRent rose.", "Rent rose."),
        ("A List<String> or a <title> is text.", "A List<String> or a <title> is text."),
        ("Match `[^abc]` here.", "Match [^abc] here."),
        ("7. The tenant pays.", "7. The tenant pays."),
        ("- 5 laptops", "5 laptops"),
    ],
)
def test_what_a_line_shows(typed, expected):
    assert texts("a.md", typed) == [expected]


def test_signs_that_markdown_takes_for_bullets_are_kept():
    assert texts("a.md", "- 5% in March\n+ 3% in April") == ["−5% in March", "+3% in April"]


def test_context():
    text = (
        "---\ntitle: Safety\ndate: 2026-03-02\n---\n**Ovens**\n\nNever:\n\n- open the door\n  - when hot\n\n"
        "A myth:\n\n> Ovens ~~never~~ cool fast.\n"
    )
    found = contexts("a.md", text)
    assert set(found["when hot"]) == {"Safety", "2026-03-02", "Ovens", "Never:", "open the door"}
    assert "A myth:" in found["Ovens cool fast."]
    assert items("a.md") == [(0, "open the door"), (1, "when hot")]
    assert left_out("a.md") == {"struck-out text"}


def test_code_keeps_its_lines():
    assert quotes("a.md", "Run it.\n\n```\nMake tea\n\nPour tea\n```\n")[1:] == [
        ("line 4", "Make tea"),
        ("line 6", "Pour tea"),
    ]


def test_deep_nesting_is_read_or_named():
    assert texts("a.md", ">" * 150 + " Deep words.") == ["Deep words."]
    assert "nested too deeply" in unread("a.md", "Plain words.\n\n" + ">" * 5000 + " Deep words.")[0][1]
