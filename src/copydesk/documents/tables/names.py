"""From a header's rows to one name for each column."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from copydesk.documents.tables.cells import Row, column_kinds, has_year, is_unit_note, year_of
from copydesk.documents.tables.header import numbers_the_columns


class Names(NamedTuple):
    columns: list[str]
    notes: list[str]  # what the header says of the whole table, or of columns that cannot be told


def name_columns(header: Sequence[Row], body: Sequence[Row], width: int) -> Names:
    """Each column's levels joined by spaces. If the columns cannot be told apart, none is named."""
    lines = [row for row in header if not numbers_the_columns(row)]
    levels: list[list[str]] = [[] for _ in range(width)]
    notes: list[str] = []
    is_unsure = False
    first_figure = min((column for column in column_kinds(body) if column), default=1)
    is_dated = width > 1 and 2 * sum(any(has_year(row.at(c)) for row in lines) for c in range(1, width)) >= width - 1
    has_labels = len(lines) > 1 and 0 not in column_kinds(body)
    for row in reversed(lines):
        cells = [" ".join(row.at(column).split()) for column in range(width)]
        is_note = _is_corner_note(cells[0], is_dated, len(lines)) or (year_of(cells[0]) and has_labels and not is_dated)
        if is_note and len(header) + len(row.texts) > 2:
            notes.insert(0, cells[0])
            cells = [cell if column and not row.is_merged(0, column) else "" for column, cell in enumerate(cells)]
        labels = [column for column in range(1, width) if cells[column]]
        is_lone = len(labels) == 1 and not cells[0] and width > 2 and len(lines) > 1
        if is_lone and is_unit_note(cells[labels[0]]) and (is_dated or row is lines[0] or 1 < labels[0] < width - 1):
            notes.insert(0, cells[labels[0]])
            continue
        if labels and not row.spans and any(levels[1:]):
            spread = _spread(cells, labels, levels, first_figure)
            if spread is None:
                notes.insert(0, "; ".join(cells[column] for column in labels))
                is_unsure = is_unsure or not is_lone or len(set(map(tuple, levels[1:]))) <= width / 2
            cells = spread or cells[:1]
        for names, cell in zip(levels, cells, strict=False):
            if cell and cell not in (*names[:1], "-"):
                names.insert(0, cell)
    columns = [" ".join(names) for names in levels]
    named = list(filter(None, columns[1:]))
    if is_unsure and len(set(named)) < len(named):
        return Names([""] * width, ["; ".join(" ".join(text.split()) for text in row.texts) for row in lines])
    return Names(columns, notes)


def _is_corner_note(text: str, is_dated: bool, depth: int) -> bool:
    """Whether the top left cell speaks of the figures ("In millions", "Year ended June 30,"), not of its own column."""
    if is_unit_note(text):
        return is_dated or depth > 1 or text.startswith("(")
    return is_dated and (
        text.endswith(",") or " ended" in text.lower() or text.lower().startswith(("as of ", "as at "))
    )


def _spread(cells: list[str], labels: list[int], levels: list[list[str]], first_figure: int) -> list[str] | None:
    """An upper row whose labels are not merged, with each label over all its columns. None if those cannot be told."""
    named = [column for column in range(1, len(cells)) if levels[column]]
    if all(cells[column] for column in named):
        return cells
    spread = list(cells)
    if blocks := _find_repeats(levels):
        owners = [[cells[column] for column in block if cells[column]] for block in blocks]
        if all(len(owner) == 1 for owner in owners):
            for block, (label,) in zip(blocks, owners, strict=True):
                spread[block.start : block.stop] = [label] * len(block)
            return spread
    over_names = [column for column in labels if levels[column]]
    go_on = all(levels[column][0][0].islower() or levels[column][0][0] == "(" for column in over_names)
    if go_on and not any(levels[column][0][0].islower() for column in named if not cells[column]):
        return cells  # names that wrap onto the next row
    # A cell that was merged keeps its text in its first column. A label over the last one shows another habit.
    starts_at_left = over_names and over_names[0] <= max(first_figure, named[0])
    if not starts_at_left or over_names[-1] == named[-1] or (len(labels) == 1 and not cells[0]):
        return None
    for left, column in pairwise(range(over_names[0], len(cells))):
        if not cells[column] and levels[column] and levels[left]:
            spread[column] = spread[left]
    return spread


def _find_repeats(levels: list[list[str]]) -> list[range]:
    """The blocks of columns that have the same names again, as the years under "Actual" and under "Budget" do."""
    names = [" ".join(each) for each in levels]
    count = Counter(names[1:])
    repeated = [column for column in range(1, len(names)) if names[column] and count[names[column]] > 1]
    starts = [column for column in repeated if names[column] == names[repeated[0]]]
    ends = [max(column for column in repeated if column < stop) for stop in [*starts[1:], len(names)] if starts]
    return [range(start, end + 1) for start, end in zip(starts, ends, strict=True)]
