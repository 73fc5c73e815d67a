"""Properties of the outline's text, and of what code counts in a table of documents."""

from hypothesis import given
from hypothesis import strategies as st

from copydesk.report.research.extraction import Cell, DocumentRow
from copydesk.report.research.selection import Condition, Selection, select_rows, sum_up
from copydesk.report.sections import Column, PlannedSection, format_outline, parse_outline, tidy_section
from copydesk.text import one_line

PIECES = ["Title", "Đà Nẵng", "In", "Ask", "Method", ":", ": ", " (date)", "#", "- ", "1. ", "\n", " ", "a/b*.pdf", "?"]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=4).map(lambda pieces: "x" + "".join(pieces))
COLUMNS = st.builds(Column, name=TEXTS, question=TEXTS, type=st.sampled_from(["text", "number", "date", "yes or no"]))
SECTIONS = st.builds(
    PlannedSection,
    heading=TEXTS,
    question=TEXTS,
    files=st.lists(TEXTS, max_size=2),
    method=st.sampled_from(["search", "query", "each"]),
    queries=st.lists(TEXTS, max_size=2),
    columns=st.lists(COLUMNS, max_size=2),
)


@given(st.lists(SECTIONS, max_size=3), TEXTS.map(one_line))
def test_an_outline_is_read_back_as_it_was_planned(sections, title):
    planned = list(map(tidy_section, sections))
    read, names = parse_outline(format_outline(planned, title, "vi"))
    assert list(map(tidy_section, read)) == planned and names == {"title": title, "language": "Vietnamese"}


@given(st.lists(st.none() | st.integers(-50, 50), max_size=12), st.integers(-50, 50))
def test_every_row_is_above_at_or_below_a_value_or_is_empty(values, limit):
    columns = [Column(name="Fee", question="Fee?", type="number")]
    rows = [
        DocumentRow(str(n), [Cell("" if value is None else str(value))], [], True) for n, value in enumerate(values)
    ]

    def selection(test):
        return Selection(conditions=[Condition(column=1, test=test, value=str(limit))], sort_by=1)

    parts = [select_rows(selection(test), rows, columns) for test in ("<", "=", ">", "is empty")]
    known = sorted(value for value in values if value is not None)
    assert [row.cells[0].value for part in parts for row in part] == [*map(str, known), *[""] * values.count(None)]
    above = [value for value in known if value > limit]
    text = sum_up(selection(">"), rows, columns, "en").text
    assert f"Documents that match: {len(above)};" in text and (len(above) < 2 or f"total {sum(above)};" in text)
