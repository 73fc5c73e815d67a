"""Runs to lines, whose cells are what stands between wide gaps."""

import re
from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import pairwise
from operator import attrgetter

from copydesk.documents.readers.characters import lower_text, raise_text
from copydesk.documents.readers.pdf.cell_types import CLAUSE_NUMBER, CURRENCY, is_figure, is_marker, is_tick
from copydesk.documents.readers.pdf.page import ASCENT, DESCENT, Page, Rule, Run

# Gaps, as shares of the type size.
WORD_GAP = 0.14
FIGURE_GAP = 0.4  # parts two figures, and may part two headers, which narrow columns set this close
WIDE_GAP = 0.7
TURN = float("inf")  # the gap above the first line of a page or a column

LEADER = re.compile(r"[.·]{5,}|…[….]+|_{3,}|[-=]{5,}")
_BEGINS_FIGURE = re.compile(r"[\d($€£¥—–−-]|\.\d")
_CURRENCY = re.compile(rf"{CURRENCY}\(?|\(")
_SUFFIX = re.compile(r"[)%]+|\)? ?%\)?")
_SPACE_IN_FIGURE = re.compile(r"(?<=[$€£¥(]) (?=[\d(—–-])|(?<=[\d)]) (?=[)%])")
_LEFT = attrgetter("left")


@dataclass(slots=True)
class Line:
    cells: list[Run]
    page: Page
    baseline: float
    size: float
    gap: float = TURN  # the white space above it
    rules: list[Rule] = field(default_factory=list)  # between it and the next line

    @property
    def left(self) -> float:
        return self.cells[0].left

    @property
    def right(self) -> float:
        return self.cells[-1].right

    @property
    def bold(self) -> bool:
        return all(cell.bold for cell in self.cells)

    @property
    def text(self) -> str:
        return self.cells[0].text if len(self.cells) == 1 else " ".join(cell.text for cell in self.cells)


def group_rows(runs: Iterable[Run]) -> list[list[Run]]:
    """The runs that stand side by side, from top to bottom and from left to right."""
    rows: list[list[Run]] = []
    height = size = 0.0
    for run in sorted(runs, key=lambda run: run.baseline - 0.33 * run.size):
        middle = run.baseline - 0.33 * run.size
        if rows and middle - height < 0.47 * (size if size > run.size else run.size):
            rows[-1].append(run)
            if run.size > 1.1 * size:  # the row began with a superscript
                height, size = middle, run.size
        else:
            rows.append([run])
            height, size = middle, run.size
    for row in rows:
        if len(row) > 1:
            row.sort(key=_LEFT)
    return rows


def join_runs(row: list[Run], verticals: list[Rule]) -> list[Run]:
    """A row's cells. Runs that nearly touch are one, and a small raised one is a superscript."""
    if len(row) == 1:
        return row
    cells = [row[0]]
    for run in row[1:]:
        last = cells[-1]
        size = last.size if last.size > run.size else run.size
        gap = (run.left - last.right) / size
        if gap > WIDE_GAP or (gap > WORD_GAP and _are_apart(last, run, gap, verticals)):
            cells.append(run)
        elif not (run.text == last.text and run.left - last.left < 1):  # drawn twice, to look bold
            cells[-1] = _join(last, run, gap)
    return cells


def _are_apart(last: Run, run: Run, gap: float, verticals: list[Rule]) -> bool:
    if gap > FIGURE_GAP and last.text[-1] in "0123456789)%—" and _BEGINS_FIGURE.match(run.text):
        return run.size > 0.85 * last.size
    return any(last.right - 0.5 < at < run.left + 0.5 and top < run.baseline - 2 < end for at, top, end in verticals)


def _join(last: Run, run: Run, gap: float) -> Run:
    before, after, main = last.text, run.text, last
    rise = last.baseline - run.baseline
    if rise > 0.17 * last.size and len(after) < 14 and (run.size < 0.9 * last.size or gap < WORD_GAP):
        after = raise_text(after)
    elif -rise > 0.17 * run.size and len(before) < 6 and last.size < 0.9 * run.size:
        before, main = raise_text(before), run
    elif -rise > 0.1 * last.size and run.size < 0.9 * last.size and before[-1].isdigit():
        after = lower_text(after)
    elif len(after) > len(before):
        main = run
    is_bold = main.bold and (last.bold == run.bold or min(len(before), len(after)) < 4)
    text = f"{before} {after}" if gap > WORD_GAP or gap < -1 else before + after
    right = max(last.right, run.right)
    joined = Run(
        text, last.left, right, main.baseline, main.size, is_bold, main.italic, last.order, last.ocr or run.ocr
    )
    if gap > FIGURE_GAP:
        joined.pieces = (*(last.pieces or [last]), run)
    elif last.pieces:
        joined.pieces = (*last.pieces[:-1], _join(last.pieces[-1], run, gap))
    return joined


def make_lines(page: Page, rows: list[list[Run]]) -> list[Line]:
    """Lines from the rows of cells in one column of a page."""
    lines: list[Line] = []
    bottom = -TURN
    for at, row in enumerate(rows):
        if any(cell.pieces for cell in row):
            row = _part_at_columns(row, [cell for near in rows[max(at - 2, 0) : at + 3] for cell in near[1:]])
        main = row[0] if len(row) == 1 else max(row, key=lambda cell: len(cell.text))
        cells = row if len(row) == 1 else _attach_signs(row)
        lines.append(Line(cells, page, main.baseline, main.size, main.baseline - ASCENT * main.size - bottom))
        bottom = main.baseline + DESCENT * main.size
    if page.horizontals and lines:
        baselines = [line.baseline - 0.1 * line.size for line in lines]
        left, right = min(line.left for line in lines), max(line.right for line in lines)
        for rule in page.horizontals:
            above = bisect_left(baselines, rule.at) - 1
            is_near = above >= 0 and rule.at - baselines[above] < 2 * lines[above].size
            if is_near and rule.start < right and rule.end > left:
                lines[above].rules.append(rule)
    return lines


def _part_at_columns(row: list[Run], neighbours: list[Run]) -> list[Run]:
    """Parts a cell that is so full that it touches the next, where a cell of a row nearby begins."""
    cells: list[Run] = []
    for cell in row:
        pieces = list(cell.pieces)
        cuts = [
            at for at in range(1, len(pieces)) if any(abs(pieces[at].left - each.left) < 0.3 for each in neighbours)
        ]
        parts = (join_runs(pieces[start:end], [])[0] for start, end in pairwise([0, *cuts, len(pieces)]))
        cells += parts if cuts else [cell]
    return cells


def close_up(text: str) -> str:
    """A figure without the spaces that set its signs apart. Any other text as it is."""
    return _SPACE_IN_FIGURE.sub("", text) if " " in text and len(text) < 24 and is_figure(text) else text


def _attach_signs(row: list[Run]) -> list[Run]:
    """A currency sign, a bracket, a tick or a bullet that is set apart goes with what it belongs to."""
    cells: list[Run] = []
    for cell in row:
        last, text = cells[-1] if cells else cell, cell.text
        if cells and len(text) < 4 and _SUFFIX.fullmatch(text) and cell.left - last.right < 2 * cell.size:
            last.text += text  # it hangs outside the column, so the edge stays
            continue
        if cells and not last.text[-1].isdigit() and _BEGINS_FIGURE.match(text) and text[0] not in "$€£¥":
            if _CURRENCY.fullmatch(last.text):
                text = cells.pop().text + (" " if last.text[-1].isalpha() else "") + text
            elif last.text[-1] in "$€£¥" and row[-1].text[-1] != last.text[-1]:  # set close to the cell before
                last.text, text = close_up(last.text[:-1].rstrip()), last.text[-1] + text
                last.right -= last.size
        cell.text = close_up(text)
        cells.append(cell)
    if len(cells) > 3 and len(cells) % 2 == 0 and _are_choices(cells):
        return [_attach(first, second) for first, second in zip(cells[::2], cells[1::2], strict=True)]
    if len(cells) > 1 and _is_numbered(cells):
        cells[:2] = [_attach(*cells[:2])]
    return cells


def _attach(first: Run, second: Run) -> Run:
    return replace(second, text=f"{first.text} {second.text}", left=first.left)


def _are_choices(cells: list[Run]) -> bool:
    """Whether tick boxes and their labels take turns."""
    return all(is_tick(one.text) != is_tick(other.text) for one, other in pairwise(cells))


def _is_numbered(cells: list[Run]) -> bool:
    first, second = cells[:2]
    if is_figure(second.text) or len(first.text) > 14:
        return False
    if is_marker(first.text):
        return second.left - first.right < 5 * second.size or (len(cells) == 2 and is_tick(first.text))
    is_title = len(cells) == 2 and not (is_marker(second.text) or second.text[0].isdigit())
    is_clause = is_title and CLAUSE_NUMBER.fullmatch(first.text) and not CLAUSE_NUMBER.fullmatch(second.text)
    return bool(is_clause) and second.left - first.left < 9 * second.size
