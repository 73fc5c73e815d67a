"""Which rows at the top of a table are its header."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from copydesk.documents.tables.cells import Row, column_kinds, is_unit_note, kind_of
from copydesk.documents.tables.contrast import count_names, counts_up, is_distinct, is_header, sample_below
from copydesk.documents.tables.labels import ends_cover

_DEEPEST_HEADER = 5
_LONGEST_COVER = 20
_LONGEST_NAME = 120
_COLUMN_NUMBER = re.compile(r"\((\d+|[A-Z])\)(?: ?=.*)?|\(\d+ ?=.*\)")


class Header(NamedTuple):
    """`rows[start:end]`. The rows before it are titles and notes; if it is empty, the table has no header."""

    start: int
    end: int


def find_header(rows: Sequence[Row], declared: int | None = None) -> Header:
    """`declared` is the number of rows that the format marks as a header, if it marks any."""
    first = next((index for index, row in enumerate(rows) if not row.is_lone), None)
    if first is None:
        start = 0 if declared is not None else _find_lone_header(rows)
        has_header = declared != 0 and len(rows) > 1 and (declared or kind_of(rows[start].label) != "figure")
        return Header(start, start + bool(has_header))
    if declared == 0:
        return Header(0, 0)
    if declared and first < declared:
        start, end = first, min(declared, len(rows) - 1)
        while end > start + 1 and rows[end - 1].is_lone and rows[end - 1].start == rows[start].start == 0:
            end -= 1  # a group's name, which was marked with the header
        if end == start or _holds_amounts(rows, start):
            return Header(start, start)
    else:
        start = _skip_cover(rows, first)
        if not is_header(rows, start):
            return Header(0, 0) if _opens_with_group(rows, start) else Header(start, start)
        end = start + 1
    while end < min(len(rows) - 1, start + _DEEPEST_HEADER) and _continues_header(rows, start, end):
        end += 1
    stub = min(row.start for row in rows[start:])
    while start and rows[start - 1].is_lone and rows[start - 1].start > stub and _is_over(rows[start - 1], rows[start]):
        start -= 1
    return Header(start, end)


def numbers_the_columns(row: Row) -> bool:
    """Whether a row is "(1) (2) (3=1x2)" or "A B 1 2", as forms have under their header."""
    letters = "".join(text for text in row.texts if text.isalpha())
    if 1 < len(letters) < len(row.texts) - 1:
        return row.texts == [*"ABCDEFG"[: len(letters)], *map(str, range(1, len(row.texts) - len(letters) + 1))]
    marks = [_COLUMN_NUMBER.fullmatch(text) for text in row.texts]
    return len(marks) > 2 and all(marks) and row.texts[0] in ("(1)", "(A)")


def _holds_amounts(rows: Sequence[Row], index: int) -> bool:
    """Whether a row that is marked as a header is data all the same. Slides and Markdown mark every first row."""
    values = rows[index].texts[1:]
    amounts = [cell for cell in values if kind_of(cell) == "figure" and (len(values) == 1 or not cell.isdecimal())]
    return len(amounts) == len(values) and not is_header([rows[index]._replace(bold=False), *rows[index + 1 :]], 0)


def _opens_with_group(rows: Sequence[Row], first: int) -> bool:
    """Whether, with no header, the lone row above the first full one is a group's name: others like it follow."""
    return first == 1 and any(row.is_lone and not after.is_lone for row, after in pairwise(rows[first:]))


def _find_lone_header(rows: Sequence[Row]) -> int:
    """In one column, only words tell a title from the header: the title has more, and is set apart or marked "#"."""
    texts = [row.label for row in rows[:5]]
    for index in range(1, min(len(rows) - 1, 5)):
        is_apart = rows[index].apart or texts[index - 1].startswith("#")
        if is_apart and len(texts[index].split()) <= min(2, len(texts[0].split()) - 1 - (index > 1)):
            return index
    return 0


def _is_over(lone: Row, header: Row) -> bool:
    """Whether a lone cell that stands right of the first column is a level of the header under it."""
    is_sentence = len(lone.label) > _LONGEST_NAME or ": " in lone.label
    return not is_sentence and kind_of(lone.label) != "figure" and (not header.apart or bool(lone.spans))


def _skip_cover(rows: Sequence[Row], first: int) -> int:
    """The first row after a block of labels and values, such as an invoice's number and date. Without one, `first`."""
    if first + 2 < len(rows) and is_header(rows, first) and _continues_header(rows, first, first + 1):
        return first
    for index in range(first + 1, min(len(rows) - 1, first + _LONGEST_COVER)):
        cover = [row for row in rows[first:index] if not row.is_lone]
        if not rows[index].is_lone and ends_cover(cover, rows, index) and not _is_above_header(rows, index):
            return index
    return first


def _is_above_header(rows: Sequence[Row], index: int) -> bool:
    """Whether the next row names the columns of figures too, and is no lower level of this one."""
    below = sample_below(rows, index)
    kinds = column_kinds(below)
    return 0 < len(kinds) == count_names(below[0], kinds)[0] and not _continues_header(rows, index, index + 1)


def _continues_header(rows: Sequence[Row], start: int, index: int) -> bool:
    """Whether a row is a further level of the header `rows[start:index]`."""
    row, below = rows[index], sample_below(rows, index)
    upper = next(each for each in reversed(rows[start:index]) if not each.is_lone)
    if numbers_the_columns(row):
        return True
    if not below:
        return False
    stub = min(each.start for each in (rows[start], *below))
    units = [text for text in row.texts if text != "-"]
    if units and row.start > stub and all(is_unit_note(text) or text == "%" for text in units):
        return True
    kinds = column_kinds(below)
    names, values = count_names(row, kinds)
    if row.is_lone:
        is_note = is_unit_note(row.label)
        return (
            (is_note and row.label[-1] != ":")
            if row.start == stub
            else bool(names) and (is_note or row.label[0] == "(")
        )
    corner, corner_above = row.at(stub), upper.at(stub)
    next_corners = [each.at(stub) for each in below if each.at(stub) or count_names(each, kinds)[1]][:2]
    hangs = corner in ("", corner_above) and bool(next_corners) and not {"", corner} & set(next_corners)
    divides = any(len(set(row.cells[first : last + 1]) - {""}) > 1 for first, last in upper.spans) and not all(
        kind_of(cell) == "mark" for cell in row.texts[1:]
    )
    if values:
        is_marked = (row.bold and not below[0].bold) or counts_up(row._replace(cells=["-x-", *row.cells[stub + 1 :]]))
        return divides and (hangs or is_marked)
    columns = [column for column, cell in enumerate(row.cells) if cell and column > stub]
    above = [upper.at(column) for column in columns]
    is_unfinished = divides or "" in above or (len(set(above)) < len(above) and not upper.spans)
    if row.bold and upper.bold and not below[0].bold and not row.apart:
        return True
    if hangs:
        return bool(names) or (is_unfinished and (not corner or divides))
    if not names or names < sum(column in kinds for column in columns):
        return divides and not corner_above and _repeats_in_step(row, upper)
    if is_unit_note(corner) or is_unit_note(corner_above) or _is_wrapped(row, upper):
        return True
    if not corner_above:
        return is_unfinished or (names == len(kinds) > 1 and is_distinct(row)) or all(map(is_unit_note, row.texts[1:]))
    is_told_apart = len(set(above)) < len(above) and "" not in above and not upper.spans  # "Rent, Rent" by "Q3, Q4"
    return is_unfinished and (is_told_apart or not is_distinct(row) or (len(upper.texts) > 2 and bool(upper.spans)))


def _repeats_in_step(row: Row, upper: Row) -> bool:
    """Whether each merged cell has the same names under it, and they are no one value repeated."""
    blocks = [tuple(row.cells[first : last + 1]) for first, last in upper.spans]
    return len(blocks) > 1 and len(set(blocks)) == 1 and not upper.bold


def _is_wrapped(row: Row, upper: Row) -> bool:
    """Whether a row only finishes the names above it: "Unit" and then "price", or "(kg)"."""
    return all(text[0].islower() or text[0] in "(%" for text in row.texts) and upper.label[0].isupper()
