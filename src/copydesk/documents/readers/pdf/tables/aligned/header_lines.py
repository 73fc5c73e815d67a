"""Which of the lines above a table that has no grid are its header."""

from copydesk.documents.readers.pdf.cell_types import BULLET, is_period
from copydesk.documents.readers.pdf.lines import TURN, Line
from copydesk.documents.readers.pdf.page import overlap
from copydesk.documents.readers.pdf.tables.aligned.alignment import (
    MOST_LABELS,
    SENTENCE_END,
    is_justified,
    is_tight,
    lines_up,
)
from copydesk.documents.readers.pdf.tables.aligned.drafting import find_columns
from copydesk.documents.readers.pdf.tables.aligned.names import is_corner
from copydesk.documents.readers.pdf.tables.drafts import Column

_MOST_HEADER_LINES = 10
_LONGEST_HEADER = 100


def find_header(lines: list[Line], floor: int, start: int, end: int) -> tuple[int, int]:
    """Where the header begins and ends. Labels between it and the first figures belong to the body."""
    columns = find_columns(lines[start:end])
    if len(columns) < 2:
        return start, start
    top = first = start
    size = lines[start].size
    leading = max(min(size, *(line.gap for line in lines[start:end])) - 0.3 * size, 0)
    for at in range(start - 1, max(floor, start - _MOST_HEADER_LINES - MOST_LABELS) - 1, -1):
        line, below = lines[at], lines[at + 1]
        has_header = top < first
        reach = (2.2 if line.rules else 1.6 if len(line.cells) > 1 else 1.2) if has_header else 3
        if TURN > below.gap > reach * line.size + leading or (
            below.gap == TURN and has_header and len(line.cells) == 1
        ):
            break
        if not has_header and at > floor and _is_centred_group(line, lines[at - 1], columns):
            continue
        if (BULLET.match(line.text) and len(line.cells) == 1) or (
            has_header and _is_fact(line, lines[first - 1], columns)
        ):
            break
        if _is_heading(line, columns, size):
            top, first = at, first if has_header else at + 1
        elif (
            len(line.cells) > 1
            or SENTENCE_END.search(line.text)
            or top - at > (2 if has_header else MOST_LABELS)
            or (has_header and (line.text.endswith(":") or below.gap > line.size))
            or (line.right > columns[1].right and (has_header or len(line.text) > 60))
        ):
            break
    if top == first:  # with no header, a label directly above is still a row's, or a group's
        while top > floor and start - top < 2 and _is_label(lines[top - 1], lines[top], columns):
            top = first = top - 1
    return top, first


def _is_fact(line: Line, header: Line, columns: list[Column]) -> bool:
    """Whether a line above a whole header is a label and its value, as on an invoice."""
    label, *values = line.cells
    is_whole = len(header.cells) == len(columns) and all(cell.text[0].isupper() for cell in header.cells)
    if not values or not is_whole or not is_corner(label, columns) or values[-1].bold or line.rules:
        return False
    return header.bold or label.text.endswith(":") or (not is_period(line.text) and any(map(str.isdigit, line.text)))


def _is_centred_group(line: Line, above: Line, columns: list[Column]) -> bool:
    """Whether a line under the header, such as "Percent", is over the rows below and not over one column."""
    cell = line.cells[0]
    is_wrapped = is_tight(line) and not above.rules and any(lines_up(cell, each) for each in above.cells)
    if len(line.cells) > 1 or len(above.cells) < 2 or is_wrapped or not cell.text[0].isupper():
        return False
    return any(abs(cell.centre - (column.left + columns[-1].right) / 2) < 3 * line.size for column in columns[:2])


def _is_label(line: Line, below: Line, columns: list[Column]) -> bool:
    is_near = is_tight(below) and abs(line.size - below.size) < 0.5 and line.right < columns[1].left
    return len(line.cells) == 1 and is_near and (below.text[0].islower() or line.gap == TURN)


def _is_heading(line: Line, columns: list[Column], size: float) -> bool:
    """Whether a line above a table's body has cells over its columns of values."""
    cell = line.cells[-1]
    if is_corner(cell, columns) or line.left > columns[-1].right + 3 * size or len(cell.text) > _LONGEST_HEADER:
        return False
    if len(line.cells) > 1:
        if len(line.cells) % 2 == 0 and all(each.bold == (at % 2 == 0) for at, each in enumerate(line.cells)):
            return len(columns) == 2 or len(line.cells) == 2  # labels and their values
        return (
            line.bold
            or not is_justified(line)
            or all(any(overlap(each, column) > 0 for column in columns) for each in line.cells)
        )
    pitch = (columns[-1].right - columns[1].left) / (len(columns) - 1)
    is_inside = cell.left > min(columns[0].right, columns[1].left - pitch / 2) - size and cell.left > columns[0].centre
    is_underlined = any(  # by a rule that marks out columns, and is no mere underlining of the words
        columns[0].centre < rule.start < cell.centre < rule.end and rule.end - rule.start > cell.right - cell.left + 4
        for rule in line.rules
    )
    frames = [(columns[0].left, columns[-1].right), (0, line.page.width), *(rule[1:] for rule in line.rules)]
    is_centred = any(
        left < columns[0].centre and abs(cell.centre - (left + right) / 2) < 1.5 * size for left, right in frames
    )
    is_title = is_centred and (cell.right - cell.left > 0.8 * pitch or bool(line.rules))
    return is_underlined or (is_inside and not is_title and line.size < 1.2 * size and not cell.text.endswith(":"))
