"""The lines of a table that has no grid, put into columns under their headers."""

import re
from itertools import pairwise

from copydesk.documents.readers.pdf.cell_types import (
    NOTE_MARKS,
    has_amount,
    is_blank,
    is_figure,
    is_number,
    is_period,
    is_quantity,
    is_tick,
)
from copydesk.documents.readers.pdf.lines import TURN, Line
from copydesk.documents.readers.pdf.page import Run, overlap
from copydesk.documents.readers.pdf.tables.aligned.names import Header, is_corner
from copydesk.documents.readers.pdf.tables.drafts import Column, Draft, has_one_kind
from copydesk.documents.readers.pdf.tables.rows import Row, join_lines, join_wrapped

_MOST_COLUMNS = 60
_RANGE = re.compile(r"\d{1,2}[-–]\d{1,2}")  # of ages, say
_MARK = re.compile(r"(?:\(\w\),? ?)+|[%$]|[a-z]{1,6}\.?")


def find_columns(lines: list[Line]) -> list[Column]:
    """The fullest lines fix the columns, so that a cell across two of them does not make them one."""
    columns: list[Column] = []
    for line in sorted(lines, key=lambda line: -len(line.cells)):
        if len(line.cells) == 1 or len(columns) > _MOST_COLUMNS:
            break
        for cell in line.cells:
            found = [column for column in columns if cell.left < column.right and cell.right > column.left]
            widen_columns(columns, cell, found)
    columns.sort(key=lambda column: column.left)
    labels = [line.cells[0] for line in lines if len(line.cells) == 1 and columns and line.right < columns[0].left]
    if labels and all(is_figure(line.cells[0].text) for line in lines if len(line.cells) > 1):
        columns.insert(0, Column(min(each.left for each in labels), max(each.right for each in labels)))
    return columns


def widen_columns(columns: list[Column], cell: Run, over: list[Column]) -> None:
    """Makes room for a cell, which stands `over` some of the columns. One across several changes none."""
    if not over:
        columns.append(Column(cell.left, cell.right))
    elif len(over) == 1:
        over[0].left, over[0].right = min(over[0].left, cell.left), max(over[0].right, cell.right)


def draft_table(head: list[Line], body: list[Line]) -> Draft | None:
    """`head` is the lines that may be a header. None if the lines are no table after all."""
    columns = find_columns(body)
    if len(columns) < 2:
        columns = find_columns(head + body)
    if not 2 <= len(columns) <= _MOST_COLUMNS:
        return None
    head, body, is_marked = _settle_header(head, body, columns)
    if len(head) + len(body) == 1 and body[0].gap < TURN:
        return None
    columns = _add_empty_columns(found if len(found := find_columns(body)) > 1 else columns, head)
    is_headed = not head or any(overlap(line.cells[0], columns[0]) > 0 for line in head)
    has_labels = not all(is_figure(line.cells[0].text) for line in body) or _has_corner(head, columns) or not is_headed
    if not has_labels or _is_over_first(head, columns):
        columns.insert(0, Column(columns[0].left - 1000, columns[0].left - 999))  # so that all are columns of values
    rows = _make_rows(body, columns)
    _merge_stray_columns(columns, rows, head)
    header = Header(columns, head)
    draft = Draft(columns, header.names, join_lines(rows, columns[1].left), header.notes)
    if len(head) == 1 and not is_marked:
        draft.plain_header = _make_rows(head, columns)[0]
    if len(columns) == 2 and len(head) == len(head[0].cells if head else []) == 1 and _has_labels(body):
        draft.names, draft.notes = ["", ""], [head[0].text]  # a title over labels and their values
    elif head and not _is_sure(header, draft, is_marked):
        draft.names, draft.notes = [""] * len(columns), [_plain(line) for line in head]
        if draft.plain_header:
            draft.rows.insert(0, draft.plain_header)
            draft.plain_header = None
    if not any(row.cells[0] for row in draft.rows) and len(columns) > 2:
        draft.notes += filter(None, draft.names[:1])
        del draft.names[0], draft.columns[0]
        for row in [*draft.rows, *filter(None, [draft.plain_header])]:
            del row.cells[0]
    return draft


def _has_labels(body: list[Line]) -> bool:
    return all(line.cells[0].text.endswith(":") or line.cells[0].bold > line.cells[-1].bold for line in body[:3])


def _plain(line: Line) -> str:
    return "; ".join(cell.text for cell in line.cells)


def _has_corner(head: list[Line], columns: list[Column]) -> bool:
    return any(overlap(line.cells[0], columns[0]) > 0 and overlap(line.cells[0], columns[1]) < 0 for line in head)


def _is_over_first(head: list[Line], columns: list[Column]) -> bool:
    """Whether a header spans the first column and the second, so that the first is no column of labels."""
    spanners = [line.cells[0] for line in head[:-1] if len(line.cells) > 1]
    return any(
        columns[0].left + cell.size < cell.left < columns[0].right < columns[1].left < cell.right for cell in spanners
    )


def _settle_header(head: list[Line], body: list[Line], columns: list[Column]) -> tuple[list[Line], list[Line], bool]:
    """Moves the edge between header and body to where it belongs. Also says whether the header is marked as one."""
    while len(body) > 1 and _is_header_of_figures(body, head, columns):
        head, body = [*head, body[0]], body[1:]
    if not head:
        return head, body, False
    full = [at for at, line in enumerate(head) if len(line.cells) > max(len(columns) / 2, 1)]
    for at in full:
        line, rest = head[at], head[at + 1 :]
        is_edge = rest and (_is_ruled_off(line, columns) or (line.bold and not rest[0].cells[-1].bold))
        if is_edge and len(line.cells) >= len(rest[0].cells) - 1 and all(_is_row(each, columns) for each in rest):
            head, body = head[: at + 1], rest + body  # rows of words, above the first row with a figure
            break
    if edge := next((at for at in range(1, len(head)) if _states_amounts(head[at], head[:at], columns)), 0):
        head, body = head[:edge], head[edge:] + body
    plain = [at for at, line in enumerate(head) if len(line.cells) >= len(columns) and _is_plain_row(line, columns)]
    are_labelled = len(columns) == 2 and plain and head[-1].cells[0].bold and not head[-1].cells[-1].bold
    if are_labelled or (len(plain) > 1 and not any(line.rules for line in head[plain[-1] :])):
        edge = plain[0] + (len(columns) > 2)
        head, body = head[:edge], head[edge:] + body
        if not head:
            return [], body, False
    last, values = head[-1], [line for line in body if len(line.cells) > 1] or body
    is_styled = last.cells[-1].bold and not all(line.cells[-1].bold for line in values[:3])
    is_ruled = bool(last.rules) and (len(values) < 2 or not all(line.rules for line in values[:3]))
    has_periods = len(last.cells) > 2 and all(is_period(cell.text) for cell in last.cells[1:])
    are_labels = all(cell.text.endswith(":") for cell in last.cells)
    is_open = (
        any(not is_corner(line.cells[0], columns) for line in head)
        and len(last.cells[-1].text) < 60
        and not last.cells[0].text.endswith(":")
    )
    is_marked = is_styled or is_ruled or has_periods or are_labels or is_open
    if len(columns) == 2 and not is_marked:
        label, name = last.cells[0].text, last.cells[-1].text
        is_column = len(head) == 1 and len(values) > 1 and has_one_kind([line.cells[-1].text for line in values])
        if label.endswith(":") or not is_column or (is_quantity(name) and not is_period(name)):
            return [], head + body, False
    return head, body, is_marked


def _is_ruled_off(line: Line, columns: list[Column]) -> bool:
    return any(rule.start < columns[0].right and rule.end > columns[-1].left for rule in line.rules)


def _is_row(line: Line, columns: list[Column]) -> bool:
    is_periods = len(line.cells) > 2 and all(is_period(cell.text) for cell in line.cells[1:])
    return not line.cells[-1].bold and not is_periods and (is_corner(line.cells[0], columns) or len(line.cells) == 1)


def _is_plain_row(line: Line, columns: list[Column]) -> bool:
    """Whether a line could be a row by itself, and not the rest of wrapped headers."""
    return _is_row(line, columns) and not any(cell.text[0].islower() or cell.text[0] == "(" for cell in line.cells)


def _states_amounts(line: Line, above: list[Line], columns: list[Column]) -> bool:
    """Whether it is a label and amounts in words, in columns that each have a header already."""
    label, *values = line.cells
    is_labelled = is_corner(label, columns) and label.text[0].isupper() and bool(values) and not line.bold
    is_headed = any(sum(not is_corner(cell, columns) for cell in each.cells) >= len(values) for each in above)
    return is_labelled and is_headed and 2 * sum(has_amount(cell.text) for cell in values) >= len(values)


def _is_header_of_figures(body: list[Line], head: list[Line], columns: list[Column]) -> bool:
    """Whether the first line with figures is a header too, as "1 2 3" or "25% 50% 75%" can be."""
    line, rest = body[0], [each for each in body[1:] if len(each.cells) > 1][:4]
    if len(line.cells) < 2 or not rest:
        return False
    values = [cell.text for cell in line.cells if not is_corner(cell, columns)]
    figures = [value for value in values if is_number(value)]
    is_unlabelled = not is_corner(line.cells[0], columns) and all(is_corner(each.cells[0], columns) for each in rest)
    is_styled = line.bold and not any(each.cells[-1].bold for each in rest)
    is_mostly_words = len(figures) < len(values) / 2 and all(
        sum(is_figure(cell.text) for cell in each.cells) > len(values) / 2 for each in rest[:2]
    )
    if is_mostly_words:
        is_like_head = not head or line.bold == head[-1].bold
        return is_unlabelled or ((is_styled or bool(line.rules)) and is_like_head and not (head and head[-1].rules))
    has_note = line.cells[0].text[0] == "(" and is_corner(line.cells[0], columns)
    if (is_unlabelled or has_note) and (is_styled or len(set(figures)) <= len(figures) / 2) and line.rules:
        return True
    if any(len(each.cells) >= len(columns) - 1 > 1 for each in head) or (head and len(columns) == 2):
        return False
    digits = ["".join(filter(str.isdecimal, value)) for value in figures]
    is_series = len(digits) > 1 and all(one and other and int(one) < int(other) for one, other in pairwise(digits))
    is_ruled = _is_ruled_off(line, columns) and not body[1].rules
    return is_series and (is_unlabelled or (len(digits) > 2 and (is_styled or is_ruled)))


def _add_empty_columns(columns: list[Column], head: list[Line]) -> list[Column]:
    """A header may have a cell over a column in which nothing is filled in."""
    fullest = max(head, key=lambda line: len(line.cells), default=None)
    if not fullest:
        return columns
    claimed = [any(overlap(cell, column) > 0 for cell in fullest.cells) for column in columns]
    if not all(claimed[1:]):
        return columns
    free = [cell for cell in fullest.cells if all(overlap(cell, column) <= 0 for column in columns)]
    if not claimed[0] and free and free[0].right < columns[1].left and not is_figure(free[0].text):
        free = free[1:] if is_corner(free[0], columns) and free[0].right > columns[0].left - 5 * free[0].size else free
    return sorted([*columns, *(Column(cell.left, cell.right) for cell in free)], key=lambda column: column.left)


def _make_rows(lines: list[Line], columns: list[Column]) -> list[Row]:
    rows, is_parted = [], False
    values = [cell.text for line in lines[:8] for cell in line.cells[1:]]
    is_numeric = sum(map(is_figure, values)) > 0.8 * len(values)
    for line in lines:
        cells = [""] * len(columns)
        first = line.cells[0]
        is_centred = len(line.cells) == 1 and _is_centred(first, columns, is_numeric)
        at = 0
        for cell in line.cells:
            at = 0 if is_centred else _find_column(cell, columns, at)
            cells[at] = join_wrapped(cells[at], cell.text)
        rows.append(Row(cells, list(line.cells), line.page, line.gap, is_parted, is_centred))
        is_parted = any(rule.end - rule.start > 2 * line.size and rule.end > columns[1].left for rule in line.rules)
    return rows


def _find_column(cell: Run, columns: list[Column], start: int) -> int:
    """The first column that a cell stands in, else the nearest."""
    for at in range(start, len(columns)):
        if cell.left < columns[at].right - 0.5:
            if cell.right > columns[at].left or not at:
                return at
            return max((at - 1, at), key=lambda each: overlap(cell, columns[each]))
    return len(columns) - 1


def _is_centred(cell: Run, columns: list[Column], is_among_figures: bool) -> bool:
    """Whether a cell that is alone on its line is a heading across the table."""
    if cell.left < columns[0].left + 4 * cell.size or is_figure(cell.text):
        return False
    if any(abs(cell.left - column.left) < 1.5 for column in columns[1:]) or cell.text[0].islower():
        return False
    left, right = columns[0].left, columns[-1].right
    middles = [(left + right) / 2, (left + columns[1].left) / 2, (columns[1].left + right) / 2]
    is_inside = any(column.left - 1 < cell.left and cell.right < column.right + 1 for column in columns[1:])
    return (not is_inside or (cell.text[0].isalpha() and is_among_figures)) and min(
        abs(cell.centre - middle) for middle in middles
    ) < 3 * cell.size


def _merge_stray_columns(columns: list[Column], rows: list[Row], head: list[Line]) -> None:
    """Indented labels, centred dashes and the marks of notes stand beside their column, with no header of their own."""
    cells = [cell for line in head for cell in line.cells]
    for at in range(len(columns) - 1, 0, -1):
        if len(columns) == 2:
            return
        left, right = columns[at - 1 : at + 1]
        texts = [row.cells[at] for row in rows if row.cells[at]]
        over = [[cell for cell in cells if overlap(cell, column) > 0] for column in (left, right)]
        have_own = all(any(cell not in other for cell in own) for own, other in (over, over[::-1]))
        are_rivals = any(row.cells[at - 1] and row.cells[at] for row in rows)
        are_marks = texts and all(_is_mark(text) for text in texts) and not over[1]
        is_alike = any(map(is_figure, texts)) == (at > 1 and any(is_figure(row.cells[at - 1]) for row in rows))
        is_room = len(columns) - 1 <= max(
            (sum(not is_corner(c, columns) for c in line.cells) for line in head), default=0
        )
        if are_marks or (texts and not are_rivals and not have_own and is_alike and not is_room and left.right > 0):
            left.right = left.right if are_marks else right.right
            del columns[at]
            for row in rows:
                row.cells[at - 1] = join_wrapped(row.cells[at - 1], row.cells.pop(at))


def _is_mark(text: str) -> bool:
    """A note's mark, or a short unit."""
    return not text.strip(NOTE_MARKS) or bool(_MARK.fullmatch(text))


def _is_sure(header: Header, draft: Draft, is_marked: bool) -> bool:
    filled = [at for at in range(1, len(draft.columns)) if any(row.cells[at] for row in draft.rows)]
    figures = [at for at in filled if any(is_quantity(row.cells[at]) for row in draft.rows)]
    first = figures[0] if figures else 1
    if not all(header.owners[at] for at in filled if at >= first):
        return False
    if len(filled) > 1 and len({id(header.owners[at]) for at in filled}) == 1:
        return False
    bodies = (
        [row.cells[at] for row in draft.rows if row.cells[at] and not row.is_label][:3]
        for at in range(len(draft.columns))
    )
    return is_marked or any(map(_stands_out, header.names, bodies))


def _stands_out(name: str, values: list[str]) -> bool:
    """Whether a column's first cell is of another kind than those below it."""
    if _RANGE.fullmatch(name):
        return has_one_kind(values)
    return (
        bool(values)
        and not is_quantity(name)
        and all(is_quantity(text) or is_blank(text) or is_tick(text) for text in values)
    )
