"""The report as Markdown and as a Word file."""

import io
import re

import docx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from support.sample_report import cite, full_report, sentence

from copydesk.documents.locator import Locator
from copydesk.render.layout import checked_line, lay_out
from copydesk.render.markdown import to_markdown
from copydesk.render.word import to_docx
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


def word_document(report, text=""):
    return docx.Document(io.BytesIO(to_docx(report, text)))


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
        "**Working:** 8.4 / 7.5 = 1.12 [1]",
        "Gives the cause of each change.",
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
    assert "close in March" not in word_document(report).element.xml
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


def test_thousands_of_files_take_a_few_lines():
    names = [f"f{number}.pdf" for number in range(5000)]
    unreadable = {**dict.fromkeys(names, "is a scan"), "last.pdf": "needs a password"}
    blocks = lay_out(full_report(unused_files=names, unreadable_files=unreadable), for_author=True)
    text = "\n".join(" ".join([block.label, *(span.text for span in block.spans)]) for block in blocks)
    assert "f19.pdf, and 4980 more" in text
    assert "last.pdf: needs a password" in text
    assert len(text) < 3000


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


def test_each_citation_in_word_leads_to_its_passage():
    document = word_document(full_report())
    links = {(link.text, link.fragment) for paragraph in document.paragraphs for link in paragraph.hyperlinks}
    assert links == {(f"[{number}]", f"source_{number}") for number in range(1, 6)}
    assert document.element.xpath("//w:bookmarkStart/@w:name") == [f"source_{number}" for number in range(1, 6)]
    assert document.paragraphs[1].text.endswith("a sixth branch. (inference)[2][3]")
    assert document.paragraphs[-5].text.startswith("[1] finance/q4_review.pdf, page 2\nRevenue was 8.4 billion")


def test_word_takes_characters_that_xml_refuses_and_a_long_question():
    text = "a\x00\x0b\x1f\ufffe" + "b" * 300
    assert word_document(everywhere(text)).paragraphs[0].text.startswith("a bbb")
    assert word_document(None, text).paragraphs[0].text.split() == ["a", "b" * 300]


def test_another_crews_markdown_becomes_word_styles():
    document = word_document(
        None, "# Plan\n\nBe **bold**.\n\n1. one\n   - inner\n\n|a|b|\n|-|-|\n|1|2|\n\n```\nx = 1\n```"
    )
    assert [(paragraph.style.name, paragraph.text) for paragraph in document.paragraphs] == [
        ("Heading 1", "Plan"),
        ("Normal", "Be bold."),
        ("List", "1.\tone"),
        ("List Bullet 2", "inner"),
        ("macro", "x = 1"),
    ]
    assert [run.text for run in document.paragraphs[1].runs if run.bold] == ["bold"]
    assert [cell.text for row in document.tables[0].rows for cell in row.cells] == ["a", "b", "1", "2"]
