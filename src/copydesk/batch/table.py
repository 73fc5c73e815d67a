"""The tables in a batch's file. Unlike a document's, they keep every row as a row, to be run or refused."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from copydesk.documents.files import catch_read_errors
from copydesk.documents.parts import Omission
from copydesk.documents.readers.sheets import read_sheets
from copydesk.documents.tables import Layout, Row, find_layout, split_tables, tidy_rows
from copydesk.documents.tables.contrast import HEAD_ROWS


class InputTable(NamedTuple):
    sheet: str
    header: list[str]  # "" for a column that has cells but no name
    header_row: int
    rows: list[Row]  # none is empty, and each is as wide as the header
    omitted: list[str]  # such as "hidden rows"


def read_tables(path: Path, is_input: Callable[[str], bool]) -> list[InputTable]:
    """`is_input` tells whether a header names an input of the crew. Raises Unreadable."""
    with catch_read_errors(path):
        return list(_read_tables(path, is_input))


def _read_tables(path: Path, is_input: Callable[[str], bool]) -> Iterator[InputTable]:
    for sheet in read_sheets(path):
        rows = list(tidy_rows(sheet.rows))
        omitted = [part.what for part in sheet.rest if isinstance(part, Omission) and part.what != "comments"]
        for table in map(list, split_tables(rows)) if sheet.name else [rows]:
            if layout := _find_layout(table, is_input):
                yield _fill_table(sheet.name, layout, (layout.header or table)[0].number, omitted)


def _fill_table(sheet: str, layout: Layout, header_row: int, omitted: list[str]) -> InputTable:
    body = list(layout.body)
    width = max(len(cells) for cells in [layout.columns, *(row.cells for row in body)])
    rows = [Row(row.number, row.cells + [""] * (width - len(row.cells))) for row in body]
    return InputTable(sheet, layout.columns + [""] * (width - len(layout.columns)), header_row, rows, omitted)


def _find_layout(rows: list[Row], is_input: Callable[[str], bool]) -> Layout | None:
    """A row that names an input is the header, even where the rows under it do not look like its values."""
    layout = find_layout(rows)
    if layout and not any(map(is_input, layout.columns)):
        for index, row in enumerate(rows[:HEAD_ROWS]):
            if any(map(is_input, row.texts)):
                return Layout([], [row], row.cells, [], [], iter(rows[index + 1 :]))
    return layout
