"""Tables, lists, charts, calculations and marks, from a writer's reply to the finished report."""

import json
import re
from pathlib import Path

import pytest
from support.fake_follow_up import editor, play
from support.fake_roles import cast, cell, context, entries, findings, lines, reviewer, role, sentence, table, writer
from support.office_folder import plan, save_contracts, trusting_reviewer

import copydesk
from copydesk.agents.turn import Output
from copydesk.config.load import load
from copydesk.config.options import Options
from copydesk.report.assembly import assemble
from copydesk.report.restore import restore_draft, restore_open_points
from copydesk.report.settings import ReportSettings

RESULTS = """# Northgate

Results were as follows ($ in millions):

| | 2023 | 2022 |
|---|---|---|
| Revenue | 5,200 | 4,000 |
| Profit | 310 | (45) |
| Margin | 6.0% | (1.1)% |

## Shops

Northgate had 112 shops at the end of 2023. It opened shops in the south. It closed a depot in the north.
"""
PLAN = {"title": "Northgate in 2023", "sections": [{"heading": "Results", "question": "Results?", "queries": []}]}
SPARE = sentence("It closed a depot in the north.", "depot") | {
    "right": "depot in the north",
    "wrong": "north in the depot",
}
HEADERS = ["", "2022", "2023"]
ROWS = {
    "Revenue": [cell("4,000", "Revenue"), cell("5,200", "Revenue")],
    "Profit": [cell("(45)", "Profit"), cell("310", "Profit")],
    "Margin": [cell("-1.1%", "Margin"), cell("6.0%", "Margin")],
}
SWAPPED = ROWS | {"Revenue": [cell("4,000", "Revenue"), cell("4,000", "Revenue")]}
CAPTION = "Results ($ million)"


def with_ids(reply, received):
    """The reply, in which each citation is a pattern for its line."""
    if isinstance(reply, list | tuple):
        return [with_ids(each, received) for each in reply]
    if not isinstance(reply, dict):
        return reply
    ids = [next(id for id, line in lines(received).items() if re.search(word, line)) for word in reply.get("cites", [])]
    return {key: ids if key == "cites" else with_ids(value, received) for key, value in reply.items()}


@pytest.fixture
def write(provider):
    """Runs the default crew. The reviewer passes all but the planted sentence and what has the word `rejects`."""
    Path("knowledge").mkdir()
    Path("knowledge/results.md").write_text(RESULTS)

    def run(*sentences, tables=(), fix=None, rejects="\0", outline=PLAN, reply=None, **options):
        fixed = {"sentences": sentences, "tables": tables, "spare": SPARE}
        provider.respond = cast(
            planner=lambda received: outline,
            writer=lambda received: with_ids(reply(received) if reply else fixed, received),
            reviewer=lambda received: reviewer(received, lambda text, _: "depot" not in text and rejects not in text),
            reviser=lambda r: with_ids({"fixes": {n: {"how": "Done.", **(fix or {})} for n, _ in findings(r)}}, r),
        )
        return copydesk.run("How did Northgate do?", **options)

    return run


def texts(printed):
    return [[row.label, *(each and each.text for each in row.cells)] for row in printed.rows]


def reviewed(provider):
    return [
        [text for _, text, _ in entries(each) if " — " in text]
        for each in provider.requests
        if role(each) == "reviewer"
    ]


def test_a_table_is_cited_once_reviewed_by_the_row_and_drawn_from_cells_of_one_unit(write, provider):
    report = write(tables=[table(CAPTION, HEADERS, ROWS, "bar")]).report
    (printed,), (citation,) = report.sections[0].tables, report.citations
    assert [[each.value for each in row.cells] for row in printed.rows] == [[4000, 5200], [-45, 310], [-1.1, 6]]
    assert (printed.chart.rows, printed.chart.columns, printed.chart.unit) == ([0, 1], [0, 1], "$ million")
    assert [row.cells[0].lines for row in printed.rows] == [[line.id] for line in citation.lines]
    assert citation.lines[0].cells == [("", "Revenue"), ("2023", "5,200"), ("2022", "4,000")]
    assert {each.state for row in printed.rows for each in row.cells} == {"supported"}
    assert reviewed(provider)[0][0] == "Revenue — 2022: 4,000; 2023: 5,200 (Results ($ million))"
    assert (report.title, len(provider.requests)) == ("Northgate in 2023", 4)


def test_a_chart_shows_the_series_that_was_named(write):
    (printed,) = write(tables=[table(CAPTION, HEADERS, ROWS, "line", ["margin"])]).report.sections[0].tables
    categories, ((name, cells),) = printed.series()
    assert (categories, name, [each.value for each in cells]) == (["2022", "2023"], "Margin", [-1.1, 6])
    assert printed.chart.unit == "%"


def test_cells_on_two_scales_are_drawn_on_one(write):
    rows = {"Revenue": [cell("$5.2 billion", "Revenue")], "Profit": [cell("$310 million", "Profit")]}
    (printed,) = write(tables=[table("", ["2023"], rows, "bar")]).report.sections[0].tables
    assert ([row.cells[0].value for row in printed.rows], printed.chart.unit) == ([5.2, 0.31], "$ billion")


@pytest.mark.parametrize("given", [ROWS, {"Revenue": ROWS["Revenue"]}], ids=["whole", "one row"])
def test_a_cell_from_the_wrong_year_is_mended_and_only_its_row_is_reviewed_again(write, provider, given):
    report = write(tables=[table(CAPTION, HEADERS, SWAPPED)], fix={"tables": [table(CAPTION, HEADERS, given)]}).report
    assert texts(report.sections[0].tables[0])[:2] == [["Revenue", "4,000", "5,200"], ["Profit", "(45)", "310"]]
    assert [len(rows) for rows in reviewed(provider)] == [3, 1] and not report.removed


@pytest.mark.parametrize("fix", [None, {"tables": [table(CAPTION, HEADERS, SWAPPED)]}], ids=["gives up", "insists"])
def test_what_is_not_mended_is_left_out_visibly(write, fix):
    report = write(tables=[table(CAPTION, HEADERS, SWAPPED, "bar")], rejects="Profit —", fix=fix).report
    (printed,) = report.sections[0].tables
    assert texts(printed) == [["Revenue", "4,000", None], ["Margin", "-1.1%", "6.0%"]]
    assert (printed.rows[0].left_out, report.sections[0].unlisted_rows) == ([1], 1)
    assert [(each.cause, each.detail) for each in report.removed] == [("reviewer", ""), ("column", "4,000")]


def test_a_column_whose_cells_all_failed_is_counted_at_its_table_but_not_named(write):
    rows = {label: [*cells, cell("777", label)] for label, cells in ROWS.items()}
    result = write(tables=[table(CAPTION, [*HEADERS, "Bribes"], rows)])
    assert "|\n\n> Not every column is shown. Columns left out, for failing the check: 1." in result.text
    assert "Bribes" not in result.text
    draft = restore_draft(result.report, result.report.sections[0])
    again = assemble([Output("kept", "", draft)], ReportSettings.of(load(Options())), None)
    assert again.sections[0].tables[0].left_out_columns == 1


def test_a_row_that_is_rewritten_under_more_headers_keeps_its_verdict(write, provider):
    first = write(tables=[table(CAPTION, HEADERS, ROWS)])
    rows = {label: [*cells, None] for label, cells in ROWS.items()}
    wider = {"sentences": [], "tables": [table(CAPTION, [*HEADERS, "2024"], rows)]}
    edit = editor({"": {"action": "rewrite", "change": "Add 2024."}})
    play(provider, editor=edit, writer=lambda received: with_ids(wider, received))
    (printed,) = copydesk.revise(first.run_dir, "Add 2024").report.sections[0].tables
    assert texts(printed) == texts(first.report.sections[0].tables[0]) and not reviewed(provider)
    assert any(role(each) == "writer" for each in provider.requests)


def test_a_chart_that_cannot_be_drawn_costs_only_itself(write, monkeypatch):
    monkeypatch.setattr("copydesk.render.charts.draw", lambda *_: 1 / 0)
    result = write(tables=[table("Figures ($ million)", HEADERS, ROWS, "bar")], format="docx")
    assert "| Revenue | 4,000 | 5,200 |" in result.text and (result.run_dir / "report.docx").exists()
    assert not any("report-chart" in path.read_text() for path in result.run_dir.rglob("*.md"))
    assert "The chart of table 1 could not be drawn" in (result.run_dir / "run.html").read_text()


@pytest.mark.parametrize(("chart", "tables"), [("bar", [0, 1, 0]), (None, [1, 1, 0])])
def test_the_opening_repeats_no_table_or_chart_of_a_section(write, chart, tables):
    def reply(received):
        is_opening = len(context(received, "research")) > 1
        rows = {"Revenue": ROWS["Revenue"]} if is_opening else ROWS
        shown = table(
            "" if is_opening else CAPTION, ["$ million", "2022", "2023"], rows, "bar" if is_opening else chart
        )
        return {"sentences": [sentence(f"It has {next(names)} shops.", "112")], "tables": [shown], "spare": SPARE}

    names = iter(["some", "several", "many"])
    sections = [{"heading": name, "question": f"{name}?", "queries": []} for name in ("Results", "Shops")]
    report = write(outline={"sections": sections}, reply=reply).report
    assert [len(section.tables) for section in report.sections] == tables
    assert sum(bool(each.chart) for section in report.sections for each in section.tables) == 1


def test_a_sources_amounts_are_grouped_and_its_ids_are_not(write):
    Path("knowledge/pay.csv").write_text("Shop,Account,Sales\nNorth,5512345,9479450\nSouth,5598765,2153000\n")
    text = write(sentence("North, account 5512345, sold 9.48 million, more than South.", "North;", "South;")).text
    assert "| North | 5512345 | 9,479,450 |\n| South | 5598765 | 2,153,000 |" in text


@pytest.mark.parametrize("caption", ["Results before the fraud ($ million)", "Results of 9,000 shops ($ million)"])
def test_a_caption_is_no_way_round_the_check(write, caption):
    result = write(tables=[table(caption, HEADERS, ROWS)], rejects="fraud")
    assert caption not in result.text and not any(section.tables for section in result.report.sections)


@pytest.mark.parametrize("title", ["Northgate's fraud", "Northgate lost 9,000 shops"])
def test_a_title_that_fails_is_left_empty(write, provider, title):
    report = write(sentence("Northgate has shops.", "112"), outline=PLAN | {"title": title}, rejects="fraud").report
    assert (report.title, len(provider.requests)) == ("", 4)


TYPED = [
    "Results ($ million):",
    "| | 2022 | 2023 |",
    "|---|--:|--:|",
    "| **Revenue** | 4,000 | 5,200 |",
    "| Profit | – | 310 |",
]


@pytest.mark.parametrize(
    "texts_typed", [["\n".join(TYPED)], [" ".join(TYPED)], TYPED], ids=["lines", "flat", "entries"]
)
def test_a_table_typed_as_markdown_is_a_table(write, texts_typed):
    (section,) = write(*(sentence(text, "Revenue", "Profit") for text in texts_typed)).report.sections
    (printed,) = section.tables
    assert (printed.caption, printed.headers, section.sentences) == (CAPTION, HEADERS, [])
    assert texts(printed) == [["Revenue", "4,000", "5,200"], ["Profit", None, "310"]]
    assert len(printed.rows[0].cells[0].lines) == 1


@pytest.mark.parametrize(
    ("typed", "form"),
    [
        (["Two things:", "- It has shops.", "- It grew."], "bullet"),
        (["Two things:\n1. It has shops.\n2. It grew."], "numbered"),
        (["Two things: 1. It has shops. 2. It grew."], "numbered"),
        (["Two things: • It has shops. • It grew."], "bullet"),
    ],
)
def test_a_list_is_a_list(write, typed, form):
    (section,) = write(*(sentence(text, "112") for text in typed)).report.sections
    said = [(each.text, each.form) for each in section.sentences]
    assert said == [("Two things:", "prose"), ("It has shops.", form), ("It grew.", form)]


def test_a_mended_item_stays_in_its_list(write):
    typed = [sentence("- It has 999 shops.", "112"), sentence("- It grew.", "112")]
    (section,) = write(*typed, fix={"sentences": [sentence("It has 112 shops.", "112")]}).report.sections
    assert (section.sentences[0].text, section.sentences[0].form) == ("It has 112 shops.", "bullet")


def test_a_calculation_has_its_figure_its_named_operands_and_its_result(write):
    said = sentence("Sales per shop were $46.4 million.", "Revenue", "112", working="5,200/112")
    rows = {"Revenue": [cell("30", "Revenue", working="(5200-4000)/4000*100")]}
    (section,) = write(said, tables=[table("", ["", "Growth (%)"], rows)]).report.sections
    (per_shop,), (growth,) = section.sentences[0].calculations, section.tables[0].rows[0].cells[0].calculations
    assert (per_shop.figure, per_shop.expression, per_shop.result) == ("46.4 million", "5200 / 112", "46.43")
    assert [(each.name, each.citation) for each in per_shop.operands] == [
        ("Revenue, 2023", 1),
        ("Northgate had 112 shops at the…", 2),
    ]
    assert (growth.figure, growth.expression, growth.result) == ("30", "(5200 - 4000) / 4000 * 100", "30")
    assert [each.name for each in growth.operands] == ["Revenue, 2023", "Revenue, 2022", ""]


def test_a_figure_that_needs_no_working_still_opens_its_calculation(write):
    (section,) = write(sentence("Revenue rose 30%, from $4,000 million to $5.2 billion.", "Revenue")).report.sections
    (growth,) = section.sentences[0].calculations
    assert (growth.figure, growth.expression) == ("30%", "(5200000000 - 4000000000) / 4000000000 * 100")
    assert [each.name for each in growth.operands] == ["Revenue, 2023", "Revenue, 2022", ""]


def test_a_forgotten_citation_is_added_but_a_figure_from_the_wrong_line_is_not_saved(write, provider):
    forgetful = sentence("It had 112 shops, and revenue was $5,200 million.", "112")
    rows = {"Profit": [cell("310", "Revenue")], "Revenue": [cell("310", "Revenue")]}
    report = write(
        forgetful, sentence("Profit was $5,200 million.", "Profit"), tables=[table(CAPTION, ["", "2023"], rows)]
    ).report
    ((said,), (printed,)) = report.sections[0].sentences, report.sections[0].tables
    assert (said.text, len(said.lines), texts(printed)) == (forgetful["text"], 2, [["Profit", "310"]])
    assert [each.cause for each in report.removed] == ["figure", "figure"]
    assert "Look closely: Code added" in provider.requests[3].text


def test_a_passage_has_one_mark_and_holds_only_the_cited_lines(write):
    report = write(sentence("It has shops, also in the south.", "112", "south")).report
    (citation,), (said,) = report.citations, report.sections[0].sentences
    assert (said.citations, said.lines) == ([1], [1, 2]) and "depot" not in citation.quote


def test_a_stored_report_is_restored_as_it_was(write):
    said = sentence("- Sales per shop were $46.4 million.", "Revenue", "112", working="5,200/112")
    result = write(said, tables=[table(CAPTION, HEADERS, SWAPPED, "bar", ["Profit"])], rejects="Margin —")
    stored = type(result.report)(**json.loads((result.run_dir / "run.json").read_text())["report"])
    drafts = [restore_draft(stored, stored.sections[0]), restore_open_points(stored)]
    again = assemble([Output("kept", "", each) for each in drafts], ReportSettings.of(load(Options())), None)
    assert (again.title, again.sections, again.citations) == (stored.title, stored.sections, stored.citations)


def test_a_stray_year_is_no_source_of_its_own(write):
    Path("knowledge/cover.txt").write_text("Annual accounts.\n\n2023\n\nPrinted in the spring.")
    report = write(sentence("It had 112 shops in 2023.", "112 shops", "^2023$")).report
    assert [citation.file for citation in report.citations] == ["results.md"]


def test_the_rows_of_each_are_put_on_their_headers_scale_and_drawn(provider):
    save_contracts(3)
    columns = [{"name": "Fee ($ thousand)", "question": "What is the fee?", "type": "number"}]

    def extract(received):
        fees = [re.search(r"\[(\d+)\] The fee is \$(\d),(\d+)", text) for text in context(received, "doc")]
        cells = ({"q1": f"{fee[2]}{fee[3]} [{fee[1]}]"} for fee in fees)
        return {"rows": {f"doc{number}": each for number, each in enumerate(cells, 1)}}

    provider.respond = cast(
        planner=plan(method="each", files=["contracts/"], columns=columns, queries=["fee"]),
        extractor=extract,
        selector=lambda received: {"selections": [{}]},
        writer=lambda received: writer(received) | {"chart_of_printed_rows": {"kind": "bar"}},
        reviewer=trusting_reviewer,
    )
    (printed,) = copydesk.run("What are the fees?").report.sections[0].tables
    assert texts(printed) == [["firm00", "1"], ["firm01", "1.1"], ["firm02", "1.2"]]
    assert (printed.is_listed, printed.chart.unit) == (True, "$ thousand")
