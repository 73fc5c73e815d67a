"""The report's layout, read as Markdown."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from support.sample_report import cite, full_report, sentence

from copydesk.documents.locator import Locator
from copydesk.render.layout import checked_line
from copydesk.render.markdown import to_markdown
from copydesk.report.content import Report, Section

MARKUP = [
    *"#>-+*_`~|!<&\\=[]()\n\t a1.",
    *[
        "[3]",
        "[ 1, 2 ]",
        "[^1]",
        "［2］",
        "[1]: /x",
        "![i](x.png)",
        "[a](b)",
        "<b>",
        "<!--",
        "&amp;",
        "```",
        "**",
        "__",
    ],
    *[
        "1. ",
        "1) ",
        "---",
        "\n\n",
        " * ",
        "\n# ",
        "https://example.com/a_b",
        "www.example.com",
        "a@example.com",
        "\x1b",
    ],
]


def everywhere(text):
    return full_report(
        question=f"{text} x",
        sections=[
            Section(heading="", sentences=[sentence(text, "supported", 1, working=f"{text} x")]),
            Section(heading=f"x {text}", sentences=[sentence(text, "quoted", 1)], unresolved=[text]),
        ],
        citations=[cite(1, f"{text}.md", Locator(section=text), f"{text} x")],
        disagreements=[[1, 1]],
        not_found=[f"{text} x"],
        unused_files=[text],
        unreadable_files={text: text},
    )


def structure(markdown):
    tokens = MarkdownIt("js-default", {"html": True}).parse(markdown)
    inline = [child for token in tokens for child in token.children or []]
    kinds = [token.type for token in tokens + inline if token.type not in ("text", "code_inline")]
    return kinds, re.findall(r"\[[\d, ^]*\d[\d, ]*]", "".join(token.content for token in inline))


def test_the_report_opens_with_the_answer_and_ends_with_the_passages():
    text = to_markdown(full_report())
    assert text.split("\n\n")[1] == (
        "Revenue rose 12% in the fourth quarter, to 8.4 billion dong. [1] "
        "The chain should fix staffing at Riverside before it opens a sixth branch. *(inference)* [2][3]"
    )
    assert text.endswith("[5] **nhân sự.docx, lines 3-4**\n> Trong quý có 14 nhân viên pha chế nghỉ việc.\n")


@pytest.mark.parametrize(
    "part",
    [
        "**Working** · 8.4 / 7.5 = 1.12 [1]",
        "**Shortcoming:** this section does not meet the requirement “Gives the cause of each change”.",
        "## Staff\n\n> This section holds only quotations",
        "**staff.md, line 12:** “Eleven baristas left in the quarter.” [4]\n- **nhân sự.docx, lines 3-4:** “Trong quý",
        "not found\n\n- What did the loyalty scheme cost?",
        "**Removed (1):**",
        "**Files that could not be read:** 1.",
    ],
)
def test_the_report_shows(part):
    assert part in to_markdown(full_report())


def test_removed_sentences_are_only_counted():
    report = full_report()
    assert "close in March" not in to_markdown(report)
    assert checked_line(report) == (
        "6 sentences (3 quoted, 2 supported, 1 inference) citing 5 passages in 5 files; 1 removed as unsupported"
    )


@pytest.mark.parametrize(("flag", "said"), [("digest", "digest of quotations"), ("partial", "is partial")])
def test_a_digest_or_a_partial_report_says_so_at_the_top(flag, said):
    assert said in to_markdown(full_report(**{flag: True})).split("\n\n")[1]


def test_with_no_sections_it_says_only_that_and_counts_unreadable_files():
    report = Report(question="Why?", language="en", not_found=["Why?"], unused_files=["a.md"])
    assert to_markdown(report).count("\n\n") == 1 and "found nothing" in to_markdown(report)
    assert "could not be read:** 1" in to_markdown(
        report.model_copy(update={"unreadable_files": {"lease.pdf": "is a scan"}})
    )


@pytest.mark.parametrize("cause", [{"partial": True, "removed": []}, {"digest": True, "removed": []}, {}])
def test_an_empty_report_blames_the_documents_only_when_they_are_the_cause(cause):
    assert "don't cover" not in to_markdown(full_report(sections=[], **cause))


def test_unreviewed_sentences_are_never_passed_off_as_supported():
    alone = [sentence("Sales rose.", "unchecked", 1)]
    assert "No reviewer compared" in to_markdown(full_report(sections=[Section(heading="", sentences=alone)]))
    mixed = [*alone, sentence("Costs fell.", "supported", 2)]
    assert "rose. *(not reviewed)* [1]" in to_markdown(full_report(sections=[Section(heading="", sentences=mixed)]))


def test_fixed_words_follow_the_language_and_fall_back_to_english():
    text = to_markdown(full_report(language="vi"))
    for words in ("## Nguồn trích dẫn", "*(suy luận)*", "pdf, trang 2", "trang tính Q4, hàng 4", "dòng 3-4"):
        assert words in text
    assert to_markdown(full_report(language="sw")) == to_markdown(full_report())


def test_a_heading_in_a_locator_is_not_translated():
    report = full_report(language="vi")
    report.citations[0] = cite(1, "a.md", Locator(section="Sales, key points"), "x")
    assert "a.md, mục Sales, key points" in to_markdown(report)


@settings(max_examples=300)
@given(st.lists(st.sampled_from(MARKUP), min_size=1, max_size=7).map("".join))
def test_no_text_changes_the_structure_or_adds_a_citation(text):
    assert structure(to_markdown(everywhere(text))) == structure(to_markdown(everywhere("plain")))


def test_ordinary_text_is_not_escaped_and_addresses_are_not_links():
    text = "3.5% of R&D in q4_final (2 * 3 < 7) cost $5, see https://example.com/a."
    assert text.replace("https://example.com/a", "`https://example.com/a`") in to_markdown(everywhere(text))
