"""Where a table that has no grid begins and ends."""

import re
from collections.abc import Iterator
from itertools import pairwise

from copydesk.documents.readers.pdf.cell_types import is_figure, is_period, is_quantity
from copydesk.documents.readers.pdf.lines import Line
from copydesk.documents.readers.pdf.page import overlap
from copydesk.documents.readers.pdf.tables.aligned.alignment import (
    MOST_LABELS,
    SENTENCE_END,
    is_justified,
    is_tight,
    lines_up,
)
from copydesk.documents.readers.pdf.tables.aligned.drafting import draft_table, find_columns, widen_columns
from copydesk.documents.readers.pdf.tables.aligned.header_lines import find_header
from copydesk.documents.readers.pdf.tables.drafts import Column, Draft

_MOST_KNOWN = 40  # cells that a line is compared with
_LARGEST_GAP = 4  # between the rows of one table, in type sizes


def find_tables(lines: list[Line]) -> Iterator[Line | Draft]:
    """The lines, with each table in the place of its own."""
    done = at = 0
    while at < len(lines):
        if len(lines[at].cells) > 1 and _has_figures(lines[at]):
            end = _find_end(lines, at)
            top, first = find_header(lines, done, at, end)
            if draft := draft_table(lines[top:first], lines[first:end]):
                yield from _find_word_tables(lines[done:top])
                yield draft
                done = end
            at = end
        else:
            at += 1
    yield from _find_word_tables(lines[done:])


def _has_figures(line: Line) -> bool:
    cells = line.cells
    if len(cells) == 1 or not any(is_figure(cell.text) for cell in cells[1:]):
        return False
    return not is_justified(line)


def _find_end(lines: list[Line], start: int) -> int:
    """Where the body that begins at this line ends."""
    columns = [Column(cell.left, cell.right) for cell in lines[start].cells[1:]]
    numeric = [cell for cell in lines[start].cells[1:] if is_figure(cell.text)]
    is_first = not start or len(lines[start - 1].cells) == 1 or lines[start].gap > 2 * lines[start].size
    last, row_gap = start, 0.0 if is_first else lines[start].gap
    for at in range(start + 1, len(lines)):
        line = lines[at]
        if line.gap > _LARGEST_GAP * line.size or at - last > MOST_LABELS:
            break
        over = [
            cell for cell in line.cells if any(cell.left < each.right and cell.right > each.left for each in numeric)
        ]
        if _has_figures(line) or (len(line.cells) == 1 and over and is_figure(line.text)):
            if not _fit(line, columns, is_apart=line.gap > row_gap + line.size or at - last > 1):
                break
            if len(numeric) < len(columns):
                numeric += [cell for cell in line.cells[1:] if cell not in over and is_figure(cell.text)]
            last, row_gap = at, line.gap
        elif len(line.cells) > 1:
            is_near = is_tight(line) or (at - last == 1 and line.gap < row_gap + 0.5 * line.size)
            if over:
                is_near = is_tight(line) or at - last == 1
            if not is_near or not _is_row_of_words(line, lines[last], row_gap, columns, bool(over)):
                break
            last = at
        elif at - last == 1 and _is_wrapped_cell(line, columns):
            last = at
        elif _is_prose(line, lines[at - 1], columns):
            break
    while last + 1 < len(lines) and _is_tail(lines[last + 1], lines[last], lines[start], columns):
        last += 1
    return last + 1


def _fit(line: Line, columns: list[Column], is_apart: bool) -> bool:
    """Adds a line's cells to the columns of values, unless they contradict them."""
    placed = [
        (cell, [each for each in columns if cell.left < each.right and cell.right > each.left]) for cell in line.cells
    ]
    values = placed[1:] if len(placed) > 1 else placed
    bridges = sum(len(found) > 1 for _, found in values)
    shared = sum(bool(one[1]) and one[1] == other[1] for one, other in pairwise(values))
    if is_apart and (bridges + shared > len(values) / 3 or not any(found for _, found in placed)):
        return False
    for cell, found in values:
        widen_columns(columns, cell, found)
    return True


def _spans_columns(line: Line, columns: list[Column]) -> bool:
    return any(sum(overlap(cell, column) > 0 for column in columns) > 1 for cell in line.cells)


def _is_wrapped_cell(line: Line, columns: list[Column]) -> bool:
    under = [column for column in columns if overlap(line, column) > 0]
    return (
        is_tight(line) and len(under) == 1 and abs(line.left - under[0].left) < 1.5 * line.size < line.right - line.left
    )


def _is_row_of_words(line: Line, last: Line, row_gap: float, columns: list[Column], is_over_figures: bool) -> bool:
    """Whether cells with no figure are values, such as "closed", and not the header of another table."""
    values = [cell.text for cell in line.cells[1:]]
    if _spans_columns(line, columns):
        return False
    if len(values) > 1 and all(map(is_period, values)):
        years = [int(year) for value in values for year in re.findall(r"\d{4}", value)[:1]]
        if line.rules or all(abs(one - other) <= 2 for one, other in pairwise(years)):
            return False
    if line.cells[-1].bold and not any(cell.bold for cell in last.cells):
        return False
    if not is_over_figures:
        return all(any(overlap(cell, each) > 0 for each in columns) for cell in line.cells[1:]) or is_tight(line)
    is_labelled = line.cells[0].right < min(column.left for column in columns)
    is_near = line.gap < max(row_gap, 0.6 * line.size) + 0.3 * line.size
    return is_labelled and is_near and (all(map(is_quantity, values)) or not line.rules or bool(last.rules))


def _is_prose(line: Line, above: Line, columns: list[Column]) -> bool:
    """Whether a line with one cell is text between two tables, and no label or heading inside one."""
    if line.size > 1.15 * above.size and line.gap > 0.5 * line.size:
        return True
    is_sentence = bool(SENTENCE_END.search(line.text))
    if line.right < min(column.left for column in columns):
        return is_sentence and len(line.text) > 40 and line.gap > 0.6 * line.size
    return is_sentence or (len(line.text) > 60 and line.gap > 0.7 * line.size and not line.bold)


def _is_tail(line: Line, above: Line, first: Line, columns: list[Column]) -> bool:
    """Whether a line after the last figures is the rest of that row's wrapped cells."""
    if not is_tight(line) or above.rules or abs(line.size - above.size) > 0.5 or _has_figures(line):
        return False
    if _spans_columns(line, columns):
        return False
    is_label = line.left < first.cells[0].right + line.size and line.cells[0].right < min(each.left for each in columns)
    return line.gap < -0.3 * line.size or line.text[0].islower() or (not is_label and line.left > first.cells[0].right)


def _find_word_tables(lines: list[Line]) -> Iterator[Line | Draft]:
    at = 0
    while at < len(lines):
        end = _find_end_of_words(lines, at) if len(lines[at].cells) > 1 and not is_justified(lines[at]) else at + 1
        block = lines[at:end]
        if sum(len(line.cells) > 1 for line in block) < 2:
            yield lines[at]
            at += 1
            continue
        yield from _read_words(block)
        at = end


def _find_end_of_words(lines: list[Line], start: int) -> int:
    last, known = start, lines[start].cells
    columns = find_columns([lines[start]])
    for at in range(start + 1, len(lines)):
        line = lines[at]
        if line.gap > 2.5 * line.size or at - last > 2:
            break
        if _spans_columns(line, columns):
            break
        lined_up = sum(any(lines_up(cell, each) for each in known) for cell in line.cells)
        is_under_header = at == start + 1 and len(line.cells) == len(known)  # which may be centred, where cells are not
        if lined_up < min(len(line.cells), max(2, len(line.cells) - 1)) and not is_under_header:
            break
        if len(line.cells) > 1:
            last, known = at, [*known[:_MOST_KNOWN], *line.cells]
            _fit(line, columns, is_apart=False)
        elif is_tight(line) and at - last == 1 and (line.left > known[0].right or line.text[0].islower()):
            last = at
    return last + 1


def _read_words(block: list[Line]) -> Iterator[Line | Draft]:
    columns = find_columns(block)
    lefts = [line.left for line in block if len(line.cells) > 1]
    centres = [line.cells[0].centre for line in block if len(line.cells) > 1]
    if len(columns) == 2 and max(centres) - min(centres) < min(block[0].size, (max(lefts) - min(lefts)) / 2):
        # Two centred blocks, as in a letterhead or under signatures, are read one after the other.
        for side in columns:
            for line in block:
                if cells := [cell for cell in line.cells if overlap(cell, side) > 0]:
                    yield Line(cells, line.page, line.baseline, line.size, max(line.gap, line.size))
        return
    count = 1
    while count < len(block) - 1 and block[0].bold and block[count].bold and not block[count - 1].rules:
        count += 1
    draft = draft_table(block[:count], block[count:])
    yield from [draft] if draft else block
