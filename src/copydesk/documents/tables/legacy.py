"""Tables as spreadsheets save them: any separator, a title above the header, merged cells, empty rows."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import accumulate, islice, pairwise
from pathlib import Path

from copydesk.documents.encoding import read_text
from copydesk.documents.files import Unreadable, catch_read_errors
from copydesk.documents.locator import Locator
from copydesk.documents.parts import Block, Part, Table, TableRow
from copydesk.documents.tables.cells import Row

_FIGURE = re.compile(r"[-+(]?[$€£¥₫]?\s?\d[\d.,\s/:-]*(?:[%$€₫đ)]|VN[DĐ]|USD|EUR)?")
_AMOUNT = re.compile(r"-?[$€£]?\d+(?:[.,]\d{3})*[.,]\d{1,3}%?")
_YEAR = re.compile(r"(?:19|20)\d\d")
_NO_SEPARATOR, _END = "\x1f", "\x1e"
_LONGEST_CELL = 10_000_000


@dataclass(frozen=True)
class Grid:
    name: str  # the sheet's, or a CSV file's without its extension
    header: list[str]  # "" for a column that has cells but no name
    rows: list[Row]  # none is empty, and each is as wide as the header
    above: list[Row] = field(default_factory=list)  # the title and notes above the header
    header_row: int = 1


def read_tables(path: Path) -> list[Grid]:
    """The tables of a CSV, TSV or XLSX file, in order. Raises Unreadable."""
    with catch_read_errors(path):
        if path.suffix.lower() in (".xlsx", ".xlsm"):
            from copydesk.documents.workbook import sheets

            grids = [(name, [Row(*row) for row in grid.items()]) for name, grid in sheets(path)]
            return [make_table(name, rows) for name, grid in grids for rows in _stacked(grid)]
        return [make_table(path.stem, _csv_rows(read_text(path)))]


def make_table(name: str, grid: Iterable[Row], has_header: bool = False) -> Grid:
    """Find the header among the rows of a grid, unless it is known to be the first."""
    stripped = (Row(number, [cell.strip() for cell in cells]) for number, cells, *_ in grid)
    rows = [row for row in stripped if any(row.cells)]
    if not rows:
        return Grid(name, [], [])
    at = 0 if has_header else _header_index(rows)
    used = sorted({column for row in rows[at:] for column, cell in enumerate(row.cells) if cell})
    top, *body = (Row(n, [cells[c] if c < len(cells) else "" for c in used]) for n, cells, *_ in rows[at:])
    header = top.cells
    if len(body) > 1 and _is_subheader(header, body[0].cells, body[1].cells):
        # A CSV has a merged cell's text only once.
        groups: Iterator[str] = accumulate(header, lambda left, name: name or left)
        pairs = zip(groups, body.pop(0).cells, strict=True)
        header = [group if name in (group, "-") else f"{group} {name}" for group, name in pairs]
    return Grid(name, [" ".join(cell.split()) for cell in header], body, rows[:at], top.number)


def table_parts(grid: Grid, locate: Callable[[int], Locator], is_labelled: bool = False) -> Iterator[Part]:
    """The notes above a table, then the table. `locate` gives the place of a row by its number."""
    for index, (number, cells, *_) in enumerate(grid.above):
        is_title = grid.name and index == 0
        yield Block(" ".join(dict.fromkeys(cells)), locate(number), "heading" if is_title else "paragraph", level=2)
    header, rows = grid.header, grid.rows
    if not rows or is_labelled or any(map(_AMOUNT.fullmatch, header)) or (len(header) == 2 and not is_names(header)):
        header, rows = [""] * len(header), [Row(grid.header_row, header), *rows]  # the first row is no header after all
    if len(header) == 2 and not any(header):
        pairs = (
            Row(n, [": ".join(dict.fromkeys(cell.rstrip(":") for cell in cells if cell))]) for n, cells, *_ in rows
        )
        header, rows = [""], list(pairs)
    yield Table(header, [TableRow(cells, locate(number)) for number, cells, *_ in rows], name=grid.name)


def single_row(cells: Iterable[tuple[str, str]], locator: Locator) -> Table:
    """A table of one row, from pairs of a header and a value."""
    pairs = list(cells)
    return Table([name for name, _ in pairs], [TableRow([value for _, value in pairs], locator)])


def is_names(cells: list[str]) -> bool:
    """Whether the cells could be a header: none is a figure, unless a year."""
    return not any(_FIGURE.fullmatch(cell) and not _YEAR.fullmatch(cell) for cell in cells)


def _is_subheader(header: list[str], cells: list[str], below: list[str]) -> bool:
    """Whether a row finishes the header: "Q3" and "Q4" under "Revenue", or units."""
    if not is_names(cells) or is_names(below):
        return False
    for (left, right), cell in zip(pairwise(header), cells[1:], strict=True):
        if left and cell and (right == left or (not right and cells[0] in ("", header[0]))):
            return True
    return not cells[0] and all(_FIGURE.fullmatch(under) for cell, under in zip(cells, below, strict=True) if cell)


def _header_index(rows: list[Row]) -> int:
    """The first row about as wide as the table. Titles and notes are narrower, or stand apart."""
    widths = [len(set(row.cells) - {""}) for row in rows[:30]]
    if max(widths) == 1:
        return _lone_header_index(rows)
    widest = sorted(widths)[-2:][0]  # but for one, which may be a stray
    first = next(i for i, width in enumerate(widths) if width > 1)
    for index in range(first, len(widths)):
        filled = sum(map(bool, rows[index].cells))
        if widths[index] > 1 and filled > widest / 2 and not (filled < widest and _stands_apart(rows, index + 1)):
            return index if is_names(rows[index].cells) else first
    return first


def _lone_header_index(rows: list[Row]) -> int:
    """In one column, only words tell a title from the header: the title has more, and is set apart or marked "#"."""
    texts = [max(row.cells) for row in rows[:5]]
    for index in range(1, min(len(rows) - 1, 5)):
        is_apart = rows[index].number > rows[index - 1].number + 1 or texts[index - 1].startswith("#")
        if is_apart and len(texts[index].split()) <= min(2, len(texts[0].split()) - 1 - (index > 1)):
            return index
    return 0


def _stands_apart(rows: list[Row], index: int) -> bool:
    """Whether a row of names follows an empty row, and is not itself followed by one."""
    if index + 1 >= len(rows):
        return False
    before, row, after = rows[index - 1 : index + 2]
    return before.number + 1 < row.number == after.number - 1 and is_names(row.cells) and max(map(len, row.cells)) < 30


def _csv_rows(text: str) -> list[Row]:
    csv.field_size_limit(_LONGEST_CELL)
    text = re.sub(r"\A```\w*$|^```\s*\Z", "", text, flags=re.MULTILINE)  # pasted from a chat
    if declared := re.match(r'(?i)"?sep=(.)"?\n', text):
        separator, text = declared[1], text[declared.end() :]
    else:
        separator = max((_NO_SEPARATOR, "\t", ";", ",", "|"), key=lambda each: _fit(text[:100_000], each))
    *rows, last = (Row(number, cells) for number, cells in enumerate(_parse(f"{text}\n{_END}", separator), 1))
    if last.cells != [_END]:
        raise Unreadable(f'has a quotation mark (") in row {last.number} that is never closed; close or remove it')
    return rows


def _parse(text: str, separator: str) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)


def _fit(sample: str, separator: str) -> float:
    """The share of rows that a separator cuts evenly. csv.Sniffer is misled by titles and by one column of prose."""
    rows = [row for row in islice(_parse(sample, separator), 100) if any(row)]
    split = [row for row in rows if len(row) > 1]
    if not split:
        return 0
    if len(rows[0]) == 1:  # a title, or the header of one column whose cells have commas in them
        headers = [row for row in split[:5] if is_names(row) and f"{row[0]}{separator} " not in sample]
        below = rows[rows.index(headers[0]) + 1 :] if headers else []
        if separator == "|" or sum(len(row) == len(headers[0]) for row in below) <= len(below) / 2:
            return 0
    return Counter(map(len, split)).most_common(1)[0][1] / len(rows) + (len(rows[0]) > 1) / 4


def _stacked(rows: list[Row]) -> Iterator[list[Row]]:
    """Split a sheet where, after an empty row, names stand in a column of figures: another table's header."""
    start = 0
    for index in range(2, len(rows) - 1):
        if rows[index].number > rows[index - 1].number + 1 and not is_names(rows[index - 1].cells):
            top = index + _header_index(rows[index : index + 5])
            pairs = zip(rows[index - 1].cells, rows[top].cells, strict=False)
            renamed = any(_FIGURE.fullmatch(figure) and len(name) > 1 and name != "N/A" for figure, name in pairs)
            if renamed and is_names(rows[top].cells) and len(set(rows[top].cells) - {""}) > 1 and top + 1 < len(rows):
                yield rows[start:index]
                start = index
    if rows:
        yield rows[start:]
