"""How a row differs from the rows under it: names stand over figures, bold over plain, years over amounts."""

import re
from collections.abc import Sequence
from itertools import islice, pairwise

from copydesk.documents.tables.cells import Kind, Row, column_kinds, has_digit, kind_of, year_of

HEAD_ROWS = 40  # a header is looked for among so many rows
_SAMPLE_ROWS = 8


def is_header(rows: Sequence[Row], index: int) -> bool:
    """Whether a row names the columns of those below it, rather than being one of them."""
    row, below = rows[index], sample_below(rows, index)
    if index + 1 == len(rows) or (row.bold_label and all(each.bold_label for each in below)):
        return False
    if all(label.endswith(":") for label in row.texts[::2]) and not row.texts[1].endswith(":"):
        return False
    if not below:
        return not any(kind_of(cell) == "figure" for cell in row.texts)
    if row.bold and not any(each.bold for each in below[:2]):
        return True
    if row.cells[1:] == below[0].cells[1:] and not row.spans:
        return False
    names, values = count_names(row, column_kinds(below))
    if values:
        has_corner = all(each.start < row.start for each in below)
        return names > values or has_corner or _is_scale(row, below)
    return names > 0 or not any(_is_like_its_column(row, column, below) for column in range(len(row.cells)))


def count_names(row: Row, kinds: dict[int, Kind]) -> tuple[int, int]:
    """How many cells read as names for columns of these kinds, and how many as values in them."""
    names = values = 0
    are_years = _are_years(row)
    for column, cell in enumerate(row.cells):
        kind, under = kind_of(cell), kinds.get(column)
        if kind == "figure":
            values += 1
        elif under and (kind == "words" or (year_of(cell) and are_years and len(row.texts) > 2 and column > row.start)):
            names += 1
        elif under and kind == "period":
            is_name = under == "figure" and (are_years or not year_of(cell))
            names, values = names + is_name, values + (not is_name)
        elif under and kind == "mark":
            values += len(cell) > 1 or not cell.isalpha()  # "x" may well be a name
    return names, values


def sample_below(rows: Sequence[Row], index: int) -> list[Row]:
    """The next few full rows, up to an empty one, after which another table may begin."""
    found: list[Row] = []
    for row in islice(rows, index + 1, None):
        if len(found) == _SAMPLE_ROWS or (row.apart and len(found) > 1 and not found[-1].apart):
            break
        if row.apart and found and not any(kind_of(cell) == "figure" for cell in row.cells):
            break
        if not row.is_lone:
            found.append(row)
    return found


def counts_up(row: Row) -> bool:
    """Such as the months 1 to 12, after a name for the first column."""
    label, *numbers = row.texts
    is_run = all(map(str.isdecimal, numbers)) and all(int(b) - int(a) == 1 for a, b in pairwise(numbers))
    return len(numbers) > 3 and is_run and kind_of(label) == "words"


def is_distinct(row: Row) -> bool:
    return len(set(row.texts)) == len(row.texts)


def _are_years(row: Row) -> bool:
    """Whether the cells that look like years are. Amounts such as 2000 and 1950 are too round, or too far apart."""
    years = sorted({year for cell in row.cells if (year := year_of(cell))})
    if len(years) == 1:
        return years[0] % 50 != 0
    return all(later - earlier <= 10 for earlier, later in pairwise(years))


def _is_scale(row: Row, below: Sequence[Row]) -> bool:
    """Whether a row's whole numbers name the columns: they count up, or they rise while no figure below is whole."""
    label, *numbers = row.texts
    if len(numbers) < 3 or kind_of(label) != "words" or not all(map(str.isdecimal, numbers)):
        return False
    rises = all(int(a) < int(b) for a, b in pairwise(numbers))
    are_others_unlike = not any(text.replace(",", "").isdecimal() for each in below for text in each.texts[1:])
    return (counts_up(row) and not counts_up(below[0])) or (rises and are_others_unlike and len(below) > 1)


def _is_like_its_column(row: Row, column: int, below: Sequence[Row]) -> bool:
    """Whether a cell comes again under itself, or is a code or an address like all those under it."""

    def shape(text: str) -> str:
        return "@" if re.fullmatch(r"\S+@\S+\.\w+", text) else re.sub(r"\d+", "0", text)

    cell = row.at(column)
    if cell and any(each.at(column) == cell and len(set(each.texts) & set(row.texts)) == 1 for each in below[1:]):
        return True
    is_code = has_digit(cell) or shape(cell) == "@"
    return is_code and len(below) > 1 and all(shape(each.at(column)) == shape(cell) for each in below)
