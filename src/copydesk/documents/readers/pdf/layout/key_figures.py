"""Figures that are shown large, each with a small label above or below it."""

import re

from copydesk.documents.readers.pdf.cell_types import is_period, is_quantity
from copydesk.documents.readers.pdf.lines import group_rows
from copydesk.documents.readers.pdf.page import Run, overlap

_LARGE = 1.45  # times the size of its label
_NUMBERED_HEADING = re.compile(r"\d+(?:\.\d+)*\.? [A-ZĐ]\w+")
_MOST = 60  # on a page


def label_key_figures(rows: list[list[Run]], body_size: float) -> list[list[Run]]:
    """The rows, with each such figure and its label as one cell in a row of its own, if the pairing is sure."""
    figures = [cell for row in rows for cell in row if cell.size > 1.3 * body_size and _is_key_figure(cell.text)]
    if not figures or len(figures) > _MOST:
        return rows
    cells = [cell for row in rows for cell in row]
    sides = [(_find_label(figure, cells, -1), _find_label(figure, cells, 1)) for figure in figures]
    choices = [_choose(figure, *found) for figure, found in zip(figures, sides, strict=True)]
    sure = set(choices) - {None}
    usual = sure.pop() if len(sure) == 1 else None  # one page has all its labels on the same side
    taken: set[int] = set()
    labelled: list[list[Run]] = []
    for figure, found, choice in zip(figures, sides, choices, strict=True):
        side = usual if choice is None else choice
        label = found[side] if side is not None else []
        if label and taken.isdisjoint(map(id, label)):
            taken.update(map(id, [figure, *label]))
            text = f"{' '.join(cell.text for cell in label).rstrip(':')}: {figure.text}"
            left, right = min(each.left for each in [figure, *label]), max(each.right for each in [figure, *label])
            labelled.append([KeyFigure(text, left, right, figure.baseline, figure.size, ocr=figure.ocr)])
    rest = group_rows(cell for cell in cells if id(cell) not in taken)
    return sorted(rest + labelled, key=lambda row: row[0].baseline)


class KeyFigure(Run):
    """A label and its figure, which is a paragraph by itself."""

    __slots__ = ()


def _is_key_figure(text: str) -> bool:
    return is_quantity(text) and len(text.split()) <= 3 and not is_period(text) and not _NUMBERED_HEADING.match(text)


def _find_label(figure: Run, cells: list[Run], direction: int) -> list[Run]:
    """The lines of small text directly above (-1) or below (1) a figure, from the top."""
    near = [cell for cell in cells if overlap(cell, figure) > 0 and (cell.baseline - figure.baseline) * direction > 2]
    label: list[Run] = []
    for cell in sorted(near, key=lambda cell: cell.baseline * direction):
        if _distance(cell, label[-1] if label else figure) > (0.5 * cell.size if label else 1.3 * figure.size):
            break
        if cell.size * _LARGE > figure.size or (label and (cell.size, cell.bold) != (label[0].size, label[0].bold)):
            break
        label.append(cell)
    is_prose = len(label) > 3 or any(len(cell.text) > 60 for cell in label)
    return [] if is_prose else label[::direction]


def _distance(one: Run, other: Run) -> float:
    return max(one.top - other.bottom, other.top - one.bottom)


def _choose(figure: Run, above: list[Run], below: list[Run]) -> int | None:
    """0 for the label above, 1 for the one below, and None if it could be either."""
    if not above or not below:
        return 0 if above else 1 if below else None
    up, down = _distance(figure, above[-1]), _distance(figure, below[0])
    if abs(up - down) < 0.4 * figure.size:
        return None
    return int(down < up)
