"""Reading order: a page is cut into regions at the gutters between columns of text, or between tables."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby, pairwise
from statistics import median

from copydesk.documents.readers.pdf.cell_types import is_figure, is_marker, is_quantity
from copydesk.documents.readers.pdf.lines import group_rows
from copydesk.documents.readers.pdf.page import Run

Rows = list[list[Run]]
_MOST_GUTTERS = 6  # that are tried in one region
_DEEPEST = 8
_COLUMN_WIDTH = 9  # times the type size, for the narrowest column of prose


def split_columns(rows: Rows, depth: int = 0) -> Iterator[Rows]:
    """The regions in reading order, each as its rows of cells."""
    best: tuple[int, int, float] | None = None
    for gutter in _find_edges(rows) if depth < _DEEPEST else []:
        for start, end in _find_bands(rows, gutter):
            if not best or end - start > best[1] - best[0]:
                best = start, end, gutter
    if not best:
        if rows:
            yield rows
        return
    start, end, gutter = best
    left, right = _sides(rows[start:end], gutter)
    is_leftward = sum("\u0590" <= row[0].text[0] <= "\u08ff" for row in right) > len(right) / 2
    for region in (rows[:start], *((right, left) if is_leftward else (left, right)), rows[end:]):
        yield from split_columns(region, depth + 1)


def _find_edges(rows: Rows) -> list[float]:
    """The xs just before which words begin on several rows, well inside the region."""
    if len(rows) < 2:
        return []
    first = min(row[0].left for row in rows)
    edges = Counter(
        round(cell.left / 3)
        for row in rows
        for cell in row
        if cell.left > first + 7 * cell.size and (cell.text[0].isalpha() or len(cell.text) > 24)
    )
    return [3 * edge - 4.5 for edge, count in edges.most_common(_MOST_GUTTERS) if count + edges[edge + 1] > 1]


def _find_bands(rows: Rows, gutter: float) -> Iterator[tuple[int, int]]:
    """The stretches of rows that this gutter parts into two columns."""
    end = 0
    for is_crossed, group in groupby(rows, lambda row: any(cell.left < gutter < cell.right for cell in row)):
        start, end = end, end + len(list(group))
        if is_crossed or end - start < 2:
            continue
        pieces = _split_at_gaps(rows, start, end)
        with_prose = [piece for piece in pieces if any(map(_is_prose, _sides(rows[slice(*piece)], gutter)))]
        if with_prose:
            # What lies across the page above or below, such as a table, is left out even if the gutter misses it.
            inner = [piece for piece in pieces if piece in with_prose or not _is_across(rows[slice(*piece)], gutter)]
            if _are_columns(*_sides(rows[inner[0][0] : inner[-1][1]], gutter)):
                yield inner[0][0], inner[-1][1]
            continue
        for first, last in pieces:
            if _are_two_tables(rows[first:last], gutter):
                yield first, last


def _split_at_gaps(rows: Rows, start: int, end: int) -> list[tuple[int, int]]:
    cuts = [at for at in range(start + 1, end) if rows[at][0].top - rows[at - 1][0].bottom > 1.6 * rows[at][0].size]
    return list(pairwise([start, *cuts, end]))


def _sides(rows: Rows, gutter: float) -> tuple[Rows, Rows]:
    cells = [cell for row in rows for cell in row]
    left = group_rows(cell for cell in cells if cell.left < gutter)
    return left, group_rows(cell for cell in cells if cell.left >= gutter)


def _is_across(rows: Rows, gutter: float) -> bool:
    return any(len(row) > 2 and row[0].left < gutter < row[-1].left for row in rows)


def _is_prose(rows: Rows) -> bool:
    """Whether lines run on, one into the next."""
    running = 0
    for above, row in pairwise(rows):
        for end, start in ((above[0], row[0]), (above[-1], row[-1]))[: 1 + (len(row) > 1)]:
            is_long = end.right - end.left > _COLUMN_WIDTH * end.size and start.top - end.bottom < 1.3 * end.size
            is_open = start.text[0].isalpha() and not start.text[0].isupper()
            has_figure = is_figure(row[-1].text) or is_figure(above[-1].text)
            if is_long and is_open and abs(start.left - end.left) < 3 * end.size and not has_figure:
                running += 1
                break
    return running >= max(min(len(rows) - 1, 2), 1, 0.15 * len(rows))


def _are_columns(left: Rows, right: Rows) -> bool:
    """One side has prose. It may still be a table's column of descriptions, with the other side as their labels."""
    if not left or not right or sum(is_quantity(row[0].text) for row in right) > len(right) / 2:
        return False
    if _is_prose(left) and _is_prose(right):
        return _is_drawn_apart(left, right) or not _begin_together(left, right)
    other = right if _is_prose(left) or (not _is_prose(right) and len(right) < len(left)) else left
    if all(len(row) == 1 and is_marker(row[0].text) for row in other):
        return False
    if sum(len(row) > 1 and is_figure(row[-1].text) for row in other) > max(len(other) / 2, 2) and other is right:
        return _is_drawn_apart(left, right) or _share_level(right, left) < 0.8
    return _share_level(other, left if other is right else right) < 0.6 or (
        _is_drawn_apart(left, right) and len(other) > 2
    )


def _is_drawn_apart(left: Rows, right: Rows) -> bool:
    """Whether the file draws one side and then the other, where it draws a table row by row."""
    if left[0][0].ocr:
        return False
    drawn = sorted((row[0].order, side) for side, rows in enumerate((left, right)) for row in rows)
    switches = sum(one[1] != other[1] for one, other in pairwise(drawn))
    return switches <= 1 + len(drawn) // 25


def _share_level(rows: Rows, others: Rows) -> float:
    """The share of the rows that have one of the others on their baseline."""
    levels = {round(row[0].baseline) + step for row in others for step in (-1, 0, 1)}
    return sum(round(row[0].baseline) in levels for row in rows) / len(rows)


def _begin_together(left: Rows, right: Rows) -> bool:
    """Whether the paragraphs of both sides begin on the same lines, as the cells of a row do."""
    starts = [
        [row for above, row in pairwise(rows) if row[0].top - above[0].bottom > 0.7 * row[0].size]
        for rows in (left, right)
    ]
    return all(starts) and _share_level(*starts) > 0.7 and _share_level(*reversed(starts)) > 0.7


def _are_two_tables(rows: Rows, gutter: float) -> bool:
    """Whether each side has labels and values of its own, and something shows that they are not one table."""
    if sum(len(row) > 3 for row in rows) < 2:
        return False
    left, right = _sides(rows, gutter)
    bodies = [[row for row in side if len(row) > 1] for side in (left, right)]
    if min(map(len, bodies)) < max(2, len(right) / 2):
        return False
    if sum(is_quantity(row[0].text) or is_figure(row[0].text) for row in bodies[1]) > len(bodies[1]) / 3:
        return False
    if not any(is_quantity(row[-1].text) for row in bodies[0]) and not _has_labels(bodies[1]):
        return False
    headers = [[cell.text for cell in body[0]] for body in bodies]
    is_repeated = headers[0][1:] == headers[1][-len(headers[0]) + 1 :] and not is_figure(headers[0][-1])
    are_titled = len(left[0]) == len(right[0]) == 1 and _share_level(left[:1], right[:1]) == 1
    gaps = [[after.left - cell.right for row in body for cell, after in pairwise(row)] for body in bodies]
    between = min(row[0].left for row in bodies[1]) - max(row[-1].right for row in bodies[0])
    is_by_rows = all(a[-1].order < b[0].order for body in bodies for a, b in pairwise(body))
    return (
        is_repeated
        or are_titled
        or all(map(_has_labels, bodies))
        or (is_by_rows and _is_drawn_apart(left, right))
        or _share_level(bodies[1], bodies[0]) < 0.5
        or (between > 1.5 * max(map(median, gaps)) and all(is_figure(body[-1][-1].text) for body in bodies))
    )


def _has_labels(rows: Rows) -> bool:
    """Whether the first cells are marked as labels, by a colon or by bold type."""
    return sum(row[0].text.endswith(":") or (row[0].bold and not row[1].bold) for row in rows) > 0.7 * len(rows)
