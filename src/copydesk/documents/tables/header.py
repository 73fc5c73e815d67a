"""Which rows at the top of a table are its header."""

import re
from collections.abc import Sequence
from itertools import islice, pairwise
from typing import NamedTuple

from copydesk.documents.tables.cells import Kind, Row, column_kinds, has_digit, is_unit_note, kind_of, year_of

HEAD_ROWS = 40  # a header is looked for among so many rows
_DEEPEST_HEADER = 5
_LONGEST_COVER = 20
_SAMPLE_ROWS = 8
_LONGEST_NAME = 120
_COLUMN_NUMBER = re.compile(r"\((\d+|[A-Z])\)(?: ?=.*)?|\(\d+ ?=.*\)")
_NAMES_ANY_VALUE = re.compile(
    r"(?i)(?:value|amount|total|count|number|quantity|price|cost|result|score|status|answer|detail|description|note"
    r"|comment|giá trị|số tiền|số lượng|kết quả|nội dung|chi tiết|mô tả|ghi chú)s?(?: ?\(.*\))?"
)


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


def numbers_the_columns(row: Row) -> bool:
    """Whether a row is "(1) (2) (3=1x2)" or "A B 1 2", as forms have under their header."""
    letters = "".join(text for text in row.texts if text.isalpha())
    if 1 < len(letters) < len(row.texts) - 1:
        return row.texts == [*"ABCDEFG"[: len(letters)], *map(str, range(1, len(row.texts) - len(letters) + 1))]
    marks = [_COLUMN_NUMBER.fullmatch(text) for text in row.texts]
    return len(marks) > 2 and all(marks) and row.texts[0] in ("(1)", "(A)")


def _are_years(row: Row) -> bool:
    """Whether the cells that look like years are. Amounts such as 2000 and 1950 are too round, or too far apart."""
    years = sorted({year for cell in row.cells if (year := year_of(cell))})
    if len(years) == 1:
        return years[0] % 50 != 0
    return all(later - earlier <= 10 for earlier, later in pairwise(years))


def _counts_up(row: Row) -> bool:
    """Such as the months 1 to 12, after a name for the first column."""
    label, *numbers = row.texts
    is_run = all(map(str.isdecimal, numbers)) and all(int(b) - int(a) == 1 for a, b in pairwise(numbers))
    return len(numbers) > 3 and is_run and kind_of(label) == "words"


def _is_scale(row: Row, below: Sequence[Row]) -> bool:
    """Whether a row's whole numbers name the columns: they count up, or they rise while no figure below is whole."""
    label, *numbers = row.texts
    if len(numbers) < 3 or kind_of(label) != "words" or not all(map(str.isdecimal, numbers)):
        return False
    rises = all(int(a) < int(b) for a, b in pairwise(numbers))
    are_others_unlike = not any(text.replace(",", "").isdecimal() for each in below for text in each.texts[1:])
    return (_counts_up(row) and not _counts_up(below[0])) or (rises and are_others_unlike and len(below) > 1)


def _is_like_its_column(row: Row, column: int, below: Sequence[Row]) -> bool:
    """Whether a cell comes again under itself, or is a code or an address like all those under it."""

    def shape(text: str) -> str:
        return "@" if re.fullmatch(r"\S+@\S+\.\w+", text) else re.sub(r"\d+", "0", text)

    cell = row.at(column)
    if cell and any(each.at(column) == cell and len(set(each.texts) & set(row.texts)) == 1 for each in below[1:]):
        return True
    is_code = has_digit(cell) or shape(cell) == "@"
    return is_code and len(below) > 1 and all(shape(each.at(column)) == shape(cell) for each in below)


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
        if not rows[index].is_lone and _ends_cover(cover, rows, index):
            return index
    return first


def _ends_cover(cover: list[Row], rows: Sequence[Row], index: int) -> bool:
    row, below = rows[index], sample_below(rows, index)
    kinds = column_kinds(below)
    names, values = count_names(row, kinds)
    if values or not below or row.cells == cover[0].cells:
        return False
    if kinds and count_names(below[0], kinds)[0] == len(kinds) and not _continues_header(rows, index, index + 1):
        return False  # the header is still to come
    width = max(len(each.texts) for each in cover)
    labels = [text for each in cover for text in each.texts[::2]]
    contents = [text for each in cover for text in each.texts[1::2]]
    is_set_off = (bool(row.apart) or rows[index - 1].is_lone) and not below[0].apart
    is_wider = min(len(row.texts), max(len(each.texts) for each in below)) > width or (
        row.start > below[0].start and len(below[0].texts) > width
    )
    is_bolder = row.bold and not cover[0].bold and not below[0].bold
    has_colons = all(label.endswith(":") for label in labels)
    if cover[0].start > row.start and not has_colons and not is_set_off:
        return False  # a header with an empty corner
    is_named = len(cover) > 1 + (is_wider or not is_set_off) and count_names(cover[0], column_kinds(cover[1:]))[0]
    if is_named and not has_colons and is_header(cover, 0) and not is_label_table(cover):
        return False  # a table of its own
    is_paired = all(len(each.texts) % 2 == 0 for each in cover) and not any(map(has_digit, labels))
    is_form = is_paired and (has_colons or any(map(has_digit, contents)))
    if not (is_paired or len(cover) == 1):
        return False
    is_new = _is_distinct(row) and {*labels, *contents}.isdisjoint(row.texts[1:])
    if kinds and names == len(kinds):
        reads_as_names = names > 1 and is_new and (is_form or (len(cover) > 1 and row.texts[-1][0].isupper()))
        return is_wider or is_bolder or has_colons or (is_form and is_set_off) or reads_as_names
    are_all_wider = len(cover) > 1 and len(below) > 1 and all(len(each.texts) > width for each in below)
    return is_bolder or (is_wider and (is_set_off or has_colons or are_all_wider or len(row.texts) >= 2 * width))


def is_label_table(rows: Sequence[Row]) -> bool:
    """Whether rows of two cells are each a label and its value. Under a header, values are of one kind."""
    pairs = [row.texts for row in rows if not row.is_lone]
    labels = [label for label, *_ in pairs]
    if any(len(pair) != 2 for pair in pairs) or len(set(labels)) < len(labels) or rows[0].bold:
        return False
    if _NAMES_ANY_VALUE.fullmatch(pairs[0][1]):
        return False
    if re.search(r"\d{3}", re.sub(r"(?:19|20)\d\d", "", pairs[0][1])) and not column_kinds(rows[1:]):
        return True
    kinds = [kind for _, value in pairs[1:] if (kind := kind_of(value)) != "mark"]
    if kind_of(pairs[0][1]) == "period" and "words" in kinds:
        return all(kind_of(label) == "words" for label in labels)
    is_mixed = len(kinds) > 1 and max(map(kinds.count, set(kinds))) <= 2 / 3 * len(kinds)
    is_all_numbers = all(
        kind_of(value) != "words" and not re.search(r"[^\W\d]{3}|\d[-/]\d", value) for _, value in pairs[1:]
    )
    return is_mixed and not is_all_numbers and not any(map(has_digit, labels)) and len(pairs) < HEAD_ROWS / 2


def _is_distinct(row: Row) -> bool:
    return len(set(row.texts)) == len(row.texts)


def _continues_header(rows: Sequence[Row], start: int, index: int) -> bool:
    """Whether a row is a further level of the header `rows[start:index]`."""
    row, below = rows[index], sample_below(rows, index)
    upper = next(each for each in reversed(rows[start:index]) if not each.is_lone)
    if numbers_the_columns(row):
        return True
    if not below:
        return False
    stub = min(each.start for each in (rows[start], *below))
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
        is_marked = (row.bold and not below[0].bold) or _counts_up(row._replace(cells=["-x-", *row.cells[stub + 1 :]]))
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
        return is_unfinished or (names == len(kinds) > 1 and _is_distinct(row)) or all(map(is_unit_note, row.texts[1:]))
    is_told_apart = len(set(above)) < len(above) and "" not in above and not upper.spans  # "Rent, Rent" by "Q3, Q4"
    return is_unfinished and (is_told_apart or not _is_distinct(row) or (len(upper.texts) > 2 and bool(upper.spans)))


def _repeats_in_step(row: Row, upper: Row) -> bool:
    """Whether each merged cell has the same names under it, and they are no one value repeated."""
    blocks = [tuple(row.cells[first : last + 1]) for first, last in upper.spans]
    return len(blocks) > 1 and len(set(blocks)) == 1 and not upper.bold


def _is_wrapped(row: Row, upper: Row) -> bool:
    """Whether a row only finishes the names above it: "Unit" and then "price", or "(kg)"."""
    return all(text[0].islower() or text[0] in "(%" for text in row.texts) and upper.label[0].isupper()
