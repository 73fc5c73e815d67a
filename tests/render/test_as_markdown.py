"""The report's layout, read as Markdown."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from support.sample_report import board_report, cite, cite_rows, full_report, sentence

from copydesk.documents.locator import Locator
from copydesk.factcheck.coverage import Coverage
from copydesk.render.layout import checked_line
from copydesk.render.markdown import to_markdown
from copydesk.report.content import Calculation, Cell, Chart, Operand, Report, Row, Section, Sentence, Table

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
    sum_ = Calculation(
        figure=f"x{text}", expression="1 + 1", operands=[Operand(value="1", name=f"{text} x")], result="2"
    )
    row = Row(label=text, cells=[Cell(text=text, state="supported", citations=[2], calculations=[sum_])])
    table = Table(caption=text, headers=[text, text], rows=[row], after=1, chart=Chart(kind="bar", columns=[0]))
    return full_report(
        title=f"{text} x",
        sections=[
            Section(heading="", sentences=[sentence(text, "supported", 1, working=f"{text} x")], tables=[table]),
            Section(heading=f"x {text}", sentences=[sentence(text, "quoted", 1)], unresolved=[text]),
        ],
        citations=[
            cite(1, f"{text}.md", Locator(section=text), f"{text} x"),
            cite_rows(2, "a.csv", Locator(row=2), [f"x{text}"], ["a", text], [[text, text]]),
        ],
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
    added = to_markdown(full_report(sections=[Section(heading="Note", sentences=[sentence("Hello.", "unchecked")])]))
    assert "text cites nothing" in added and "Only their citations" not in added
    mixed = [*alone, sentence("Costs fell.", "supported", 2)]
    assert "rose. *(not reviewed)* [1]" in to_markdown(full_report(sections=[Section(heading="", sentences=mixed)]))


def test_fixed_words_follow_the_language_and_fall_back_to_english():
    text = to_markdown(full_report(language="vi"))
    for words in ("## Nguồn trích dẫn", "*(suy luận)*", "pdf, trang 2", "trang tính Q4, hàng 4", "dòng 3-4"):
        assert words in text
    assert to_markdown(full_report(language="sw")) == to_markdown(full_report())
    french = to_markdown(board_report("fr"))
    for words in ("14 mars 2025", "Tableau 1.", "*(déduction)*", "(51\u202f761 − 47\u202f262)", "= 9,5", "Lacune\xa0:"):
        assert words in french


def test_a_heading_in_a_locator_is_not_translated():
    report = full_report(language="vi")
    report.citations[0] = cite(1, "a.md", Locator(section="Sales, key points"), "x")
    assert "a.md, mục Sales, key points" in to_markdown(report)


@settings(max_examples=120)
@given(st.lists(st.sampled_from(MARKUP), min_size=1, max_size=7).map("".join))
def test_no_text_changes_the_structure_or_adds_a_citation(text):
    assert structure(to_markdown(everywhere(text))) == structure(to_markdown(everywhere("plain")))


def test_ordinary_text_is_not_escaped_and_addresses_are_not_links():
    text = "3.5% of R&D in q4_final (2 * 3 < 7) cost $5, see https://example.com/a."
    assert text.replace("https://example.com/a", "`https://example.com/a`") in to_markdown(everywhere(text))


def test_a_board_report_has_its_title_date_answer_tables_charts_and_lists():
    text = to_markdown(board_report())
    assert text.startswith("# Northgate and Lotus compared\n\nMarch 14, 2025\n\nLotus grew faster")
    for part in (
        "**Table 1. Revenue ($ millions)** [1][2]\n\n| Year | Northgate | Lotus |\n| --- | --: | --: |\n| 2022 |",
        "| 38,912 |\n\n![Line chart of table 1: Revenue ($ millions)](report-chart-1.png)\n\nNorthgate is still",
        "| Lotus | 38,912 | 2,140 | 16.2% | – |",
        "- Its operating profit has fallen two years running. [1]\n- A third",
        "1. Open talks with Lotus first. *(inference)* [2]\n2. Ask",
        "## Litigation\n\nNothing found",
        "**9.5%** · (51,761 − 47,262) ÷ 47,262 × 100 = 9.5\n- Northgate, Revenue, 2024: 51,761 [1]\n",
        "$ millions\n\n|  | 2022 | 2023 | 2024 |\n| --- | --: | --: | --: |\n| Revenue | 46,298 | 47,262 | 51,761 |",
    ):
        assert part in text
    assert text.count("× 100") == 2  # though the answer and a table both have each figure


def test_a_cell_that_failed_its_check_differs_from_one_that_the_documents_lack():
    report = board_report()
    report.sections[2].tables[0].rows[1].left_out = [3]
    assert "| 16.2% | – *(removed)* |" in to_markdown(report)


def test_sentences_with_the_same_sources_share_a_mark_but_a_quotation_keeps_its_own():
    said = [("A.", "supported", 1), ("B.", "supported", 1), ("C.", "supported", 1, 2), ("D.", "quoted", 3)]
    sentences = [sentence(*each) for each in [*said, ("E.", "quoted", 3)]]
    text = to_markdown(full_report(sections=[Section(heading="", sentences=sentences)]))
    assert "A. B. [1] C. [1][2] “D.” [3] “E.” [3]" in text


@pytest.mark.parametrize(
    ("prompt", "title"),
    [
        ("Who runs the shop?", "Who runs the shop?"),
        ("You are our analyst. " * 6 + "Who runs the shop? Be brief.", "Who runs the shop?"),
        ("Compare the two shops at length. " * 6, "Report"),
    ],
)
def test_a_long_prompt_is_never_the_title(prompt, title):
    assert to_markdown(full_report(question=prompt)).startswith(f"# {title}\n")


@pytest.mark.parametrize(("context", "said"), [(["Stores", "Opened in:"], "Opened in: 2022"), ([], "“2022”, which")])
def test_a_source_is_never_a_bare_figure(context, said):
    report = full_report()
    report.citations[0] = cite(1, "a.pdf", Locator(page=1), "2022")
    report.citations[0].lines[0].context = context
    assert f"\n> {said}" in to_markdown(report)


def test_rows_with_empty_cells_or_a_group_keep_their_columns():
    source = cite_rows(
        1, "a.pdf", Locator(page=1), ["$m"], ["", "2023", "2024"], [["Tax", "1", "2"], ["Net", "3", "4"]]
    )
    del source.lines[0].cells[1]
    source.lines[1].context = ["$m", "Europe"]
    report = full_report()
    report.citations[0] = source
    assert "|  | 2023 | 2024 |\n| --- | --: | --: |\n| Tax | – | 2 |\n| Europe › Net | 3 | 4 |" in to_markdown(report)


def test_a_step_that_failed_is_not_passed_off_as_nothing_found():
    quoted = Section(heading="Staff", sentences=[sentence("A.", "quoted", 1)], quotes_only=True, failure="review")
    empty = Section(heading="Sales", sentences=[], failure="research")
    text = to_markdown(full_report(sections=[quoted, empty], failed_searches=2))
    assert "could not be reviewed. It holds only quotations." in text and "failed a test" not in text
    assert "## Sales\n\nThe research for this section failed." in text and "Nothing found" not in text
    prose = Section(heading="Staff", sentences=[sentence("A.", "supported", 1)], failure="research")
    assert "> The research for this section failed.\n" in to_markdown(full_report(sections=[prose]))
    assert "searches of the web failed (2)" in text
    assert "No usable text was written" in to_markdown(full_report(sections=[empty], removed=[]))


def test_quotations_that_share_a_context_have_it_once_and_quoted_rows_are_a_table():
    report = board_report(digest=True)
    for citation in report.citations[2:4]:
        citation.lines[0].context = ["Northgate", "Stores"]
    lines = [(citation.number, line) for citation in report.citations[1:4] for line in citation.lines]
    quoted = [Sentence(text=line.text, state="quoted", citations=[number], lines=[line.id]) for number, line in lines]
    report.sections = [Section(heading="Northgate", sentences=quoted)]
    text = to_markdown(report)
    assert "of earnings › $ millions)\n\n**lotus-2024.pdf, page 44** [2]\n\n|  | 2022 | 2023 | 2024 |" in text
    assert "| 2,140 |\n\n> (Under: Stores)\n\n- “We ran 1,138 stores" in text and "41.” [3]\n- “Leases" in text


def test_what_a_count_covered_stands_beside_it_and_searches_stand_with_the_checks():
    report = board_report()
    report.sections[1].coverage = [Coverage(method="query", seen=3, total=40, file="visits.xlsx")]
    report.sections[2].coverage = [Coverage(method="read", seen=2, total=2, documents=2, folder=2)]
    report.sections[0].coverage = [*report.coverage, *report.sections[1].coverage]
    body, checks = to_markdown(report).split("## How this was checked")
    assert body.count("Coverage") == 1 and "a query over 3 of the 40 rows of visits.xlsx.\n\n## Profit" in body
    assert "- **Coverage of “Profit and risks”:** all 2 documents, read in full." in checks
    assert to_markdown(board_report()).count("Coverage") == 1


def test_a_table_of_many_documents_has_its_marks_on_the_rows():
    rows = [Row(label=f"Firm {n}", cells=[Cell(text="9", state="supported", citations=[n])]) for n in range(1, 9)]
    table = Table(caption="Fees", headers=["Firm", "Fee"], rows=rows, after=0)
    text = to_markdown(full_report(sections=[Section(heading="", sentences=[], tables=[table])]))
    assert "**Table 1. Fees**\n" in text and "| Firm 8 [8] | 9 |" in text
