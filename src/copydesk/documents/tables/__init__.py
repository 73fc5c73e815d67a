"""The tables in a grid of cells, for every format that has cells: spreadsheets, Word, slides, HTML and Markdown.

`regions` cuts the grid into tables. For each, `columns` finds the columns that a person sees, `header` the rows that
head them, `names` what each column is called, and `groups` the rows that head other rows. `labels` knows the rows that
have no header. All go by `cells`, for what a cell holds, and `contrast`, for how a row differs from those under it,
or by `wording` where nothing else does.
Each step looks only at a table's first rows, so a grid of any length is streamed.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, groupby, islice, pairwise

from copydesk.documents.locator import Locator
from copydesk.documents.parts import TABLE_ROWS, Block, Part, Table, TableRow
from copydesk.documents.tables.cells import (
    Row,
    column_kinds,
    has_digit,
    has_year,
    kind_of,
    plain_line,
    tidy_rows,
    used_columns,
)
from copydesk.documents.tables.columns import Columns
from copydesk.documents.tables.contrast import HEAD_ROWS
from copydesk.documents.tables.groups import Grouped, Groups, fill_down, has_hanging_labels
from copydesk.documents.tables.header import find_header
from copydesk.documents.tables.labels import is_label_table
from copydesk.documents.tables.names import name_columns
from copydesk.documents.tables.regions import split_tables
from copydesk.documents.tables.wording import reads_as_names

__all__ = [
    "Layout",
    "Row",
    "find_layout",
    "read_grid",
    "split_tables",
    "tidy_rows",
]

_SAMPLE_ROWS = 500
_MOST_CAPTION_LINES = 8
_FACT = re.compile(r"(?<!\d)(?!(?:19|20)\d\d\b)\d")  # a number other than a year


@dataclass
class Layout:
    """One table, before its rows are grouped."""

    above: list[Row]  # its title, notes and cover block
    header: list[Row]
    columns: list[str]
    notes: list[str]  # what the header says that is no column's name
    sample: list[Row]  # the first rows of the body
    body: Iterator[Row]  # all of them. A row has a cell for each column, and late in a long table it may have more


def read_grid(
    rows: Iterable[Row],
    locate: Callable[[int], Locator],
    *,
    header_rows: int | None = None,
    caption: tuple[str, ...] = (),
    name: str = "",
    is_data: bool = False,
) -> Iterator[Part]:
    """The tables in a grid of cells, and the text around them. `locate` gives the place of a row by its number.

    `header_rows` is what the format declares: None if it does not say, and 0 for a table of labels and values.
    `is_data` is for spreadsheets, where a first row of words is a header unless something speaks against it.
    """
    rows = iter(rows)
    marked = list(islice(rows, header_rows or 0))
    if header_rows:
        header_rows = len(list(tidy_rows(marked)))
    tidy = tidy_rows(chain(marked, rows))
    is_titled = False
    for table in [tidy] if header_rows == 0 else split_tables(tidy):
        layout = find_layout(table, header_rows)
        if layout is None:
            continue
        blocks = [Block(plain_line(row), locate(row.number)) for row in layout.above]
        was_titled, is_titled = is_titled, is_data and _is_title(layout.above[:1])
        if is_titled:
            blocks[0] = blocks[0]._replace(kind="heading", level=2)
        elif was_titled:  # only another heading ends that of the table before
            heading = name or ", ".join(filter(None, layout.columns)) or "–"
            yield Block(heading, locate((layout.above or layout.header or layout.sample)[0].number), "heading", level=2)
        yield from blocks
        titles = [block.text for block in blocks]
        if len(titles) > _MOST_CAPTION_LINES:
            del titles[2 : 2 - _MOST_CAPTION_LINES]
        if not header_rows:
            _doubt_header(layout, is_data)
        yield from (Block(text, locate(layout.header[0].number)) for text in _find_stray_figures(layout))
        grouped = _group_rows(layout, is_data)
        whole_caption = tuple(dict.fromkeys([*caption, *titles, *layout.notes]))
        yield from _make_parts(Table(layout.columns, [], whole_caption, name), grouped, locate, layout)
        header_rows = None


def find_layout(rows: Iterable[Row], header_rows: int | None = None) -> Layout | None:
    """The layout of tidy rows that are one table. None if there are no rows."""
    rows = iter(rows)
    head = list(islice(rows, _SAMPLE_ROWS))
    if not head:
        return None
    start, end = find_header(head[:HEAD_ROWS], header_rows)
    columns = Columns(head[start:])
    above, fitted = head[:start], list(map(columns.fit, head[start:]))
    if any(
        len(row.texts) != len(raw.texts) or row.spans != raw.spans
        for row, raw in zip(fitted[:HEAD_ROWS], head[start:], strict=False)
    ):
        # With "$" and ")" back in their figures, the header is easier to tell.
        declared = header_rows and (max(header_rows - start, 0) or None)
        more, end = find_header(fitted[:HEAD_ROWS], declared)
        above, fitted, start, end = above + fitted[:more], fitted[more:], 0, end - more
    header, sample = fitted[: end - start], fitted[end - start :]
    for row in [row for row in header if row.is_lone and row.start and _heads_a_part(row, sample)]:
        header.remove(row)
        sample.insert(0, row)
    names, notes = name_columns(header, sample[:HEAD_ROWS], len(columns))
    return Layout(above, header, names, notes, sample, chain(sample, map(columns.fit, rows)))


def _heads_a_part(line: Row, body: list[Row]) -> bool:
    """Whether a line over the columns, such as "Year 2025", has its like further down, and so holds only until then."""
    return any(
        row.is_lone and row.start == line.start and kind_of(row.label) == kind_of(line.label) and not below.is_lone
        for row, below in pairwise(body)
        if has_year(row.label) and has_year(line.label)
    )


def _is_title(rows: list[Row]) -> bool:
    """Whether a line names its table, and is no fact to be quoted."""
    return any(row.is_lone and not _FACT.search(row.label) for row in rows)


def _find_stray_figures(layout: Layout) -> Iterator[str]:
    """What stands in the header's rows with nothing under it, such as a rate beside the table, and would be lost."""
    used = used_columns(layout.sample)
    for column, name in enumerate(layout.columns):
        if column not in used and any(kind_of(row.at(column)) == "figure" for row in layout.header) and name:
            yield name


def _doubt_header(layout: Layout, is_data: bool) -> None:
    """The first row may be like all the others: a label and its value, or mere words. Then it stays a row."""
    if len(layout.columns) < 2 or len(layout.header) != 1 or not all(layout.columns):
        return
    (first,), sample = layout.header, layout.sample[:HEAD_ROWS]
    if len(layout.columns) > 2:
        is_marked = is_data or first.bold or first.spans or column_kinds(sample)
        if not is_marked and not reads_as_names(first.cells, [row.cells for row in sample]):
            layout.notes.append(plain_line(first))
            _drop_header(layout)
        return
    is_label_and_value = is_label_table([first, *sample])
    label, value = layout.columns
    # In a spreadsheet a header is the rule, unless the table is short and begins like "Tenant, Acme Ltd".
    is_proper_name = len(value.split()) > len(label.split()) and value.istitle() and len(sample) < HEAD_ROWS / 2
    is_unsure = (is_proper_name or not is_data) and not first.bold and not column_kinds(sample)
    if is_label_and_value or is_unsure:
        layout.notes += [] if is_label_and_value and (has_digit(value) or not is_data) else [plain_line(first)]
        _drop_header(layout)


def _drop_header(layout: Layout) -> None:
    layout.sample, layout.body = [*layout.header, *layout.sample], chain(layout.header, layout.body)
    layout.header, layout.columns = [], [""] * len(layout.columns)


def _group_rows(layout: Layout, is_data: bool) -> Iterator[Grouped]:
    body = _drop_repeats(layout.body, layout.header)
    if len(layout.columns) == 1:
        return ((row, ()) for row in body)
    sample = list(_drop_repeats(layout.sample, layout.header))
    groups = Groups(sample, is_data)
    if (corner := layout.columns[0]) and sample and not sample[0].is_lone:
        names = [row.texts[-1] for row, below in pairwise(sample) if groups.is_name(row, below)]
        is_statement = not is_data and all(map(has_year, layout.columns[1:]))
        has_header_again = any(row.cells[1:] == layout.header[-1].cells[1:] for row in layout.sample)
        if any(_is_alike(corner, name) or is_statement or has_header_again for name in names):
            # "ASSETS" in the corner, and "LIABILITIES" further down: the corner names the first group, not the column.
            groups.open(Row(layout.header[-1].number, [corner]))
            layout.columns[0] = ""
    return groups.assign(fill_down(body) if layout.header and has_hanging_labels(sample) else body)


def _is_alike(corner: str, name: str) -> bool:
    return (corner.isupper() and name.isupper()) or (has_year(corner) and has_year(name))


def _drop_repeats(rows: Iterable[Row], header: list[Row]) -> Iterator[Row]:
    """A table may have its header again on each page, or over each group, with the group's name in the corner."""
    corners = {row.cells[0] for row in header}
    names = [row.cells[1:] for row in header if all(row.cells[1:]) or len(header) > 1 or len(row.texts) > 2]
    for row in rows:
        if row.cells[1:] not in names or (len(row.cells) > 1 and not any(row.cells[1:])):
            yield row
        elif row.cells[0] and row.cells[0] not in corners:
            is_name = len(row.cells) > 2
            yield (
                row._replace(cells=row.cells[:1] + [""] * (len(row.cells) - 1), spans=(), bold=True) if is_name else row
            )


def _make_parts(
    table: Table, grouped: Iterator[Grouped], locate: Callable[[int], Locator], layout: Layout
) -> Iterator[Part]:
    """The rows in pieces of `table`, and the notes under them."""
    is_pairs = not layout.header and _are_pairs(layout.sample)
    if is_pairs and len(table.columns) == 2:
        table, is_pairs = table._replace(labelled=True), False
    for is_note, run in groupby(grouped, lambda each: each[1] is None):
        if is_note:
            yield from (Block(plain_line(row), locate(row.number)) for row, _ in run)
            continue
        while piece := list(islice(run, TABLE_ROWS)):
            rows = [
                TableRow([plain_line(row)] if is_pairs else _drop_copies(row), locate(row.number), group or ())
                for row, group in piece
            ]
            width = 1 if is_pairs else max(len(table.columns), *(len(row.cells) for row in rows))
            for row in rows:
                if len(row.cells) < width:
                    row.cells.extend([""] * (width - len(row.cells)))
            table = table._replace(columns=(table.columns + [""] * width)[:width], rows=rows)
            yield table
            table = table._replace(continued=True)


def _are_pairs(rows: list[Row]) -> bool:
    """Whether each row is a label and its value, or several such."""
    labels = [cell for row in rows for cell in row.cells[::2] if cell]
    width = len(rows[0].cells) if rows else 0
    if width == 2:
        return 2 * sum(kind_of(label) == "figure" for label in labels) < len(labels)
    return width % 2 == 0 and all(label.endswith(":") for row in rows if not row.is_lone for label in row.texts[::2])


def _drop_copies(row: Row) -> list[str]:
    """A label that is merged across columns, such as "Total", is no value of the others."""
    if not row.spans or not row.is_merged(row.start, row.start + 1):
        return row.cells
    start = row.start
    return ["" if column > start and row.is_merged(start, column) else cell for column, cell in enumerate(row.cells)]
