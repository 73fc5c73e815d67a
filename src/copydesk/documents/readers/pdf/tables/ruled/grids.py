"""The cells that a page's rules enclose."""

from bisect import bisect
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import median_low

import numpy as np

from copydesk.documents.readers.pdf.cell_types import is_figure
from copydesk.documents.readers.pdf.lines import group_rows, join_runs
from copydesk.documents.readers.pdf.page import Page, Rule, Run

_SLACK = 3.5  # points by which rules may miss each other
_MOST_RULES = 1500
_MOST_PLACES = 20_000


@dataclass(slots=True, eq=False)
class Cell:
    rows: range
    columns: range
    runs: list[Run] = field(default_factory=list)
    lines: list[list[Run]] = field(default_factory=list)


@dataclass(slots=True)
class Grid:
    xs: list[float]
    ys: list[float]
    places: list[list[Cell]]  # by row and column. A merged cell is in every place that it covers.


def find_grids(page: Page) -> Iterator[Grid]:
    """The grids that the page's rules make, inner ones first, each with the runs that are still on the page."""
    if not page.verticals or not 1 < len(page.horizontals) <= _MOST_RULES or len(page.verticals) > _MOST_RULES:
        return
    for horizontals, verticals in sorted(
        _connect(page.horizontals, page.verticals), key=lambda rules: _width(rules[0])
    ):
        left, right = min(rule.start for rule in horizontals), max(rule.end for rule in horizontals)
        top, bottom = min(rule.start for rule in verticals), max(rule.end for rule in verticals)
        xs = _snap([left, right, *(rule.at for rule in verticals)])
        foot = median_low([rule.end for rule in verticals if left + _SLACK < rule.at < right - _SLACK] or [bottom])
        if end := _find_open_body(page.runs, xs, top, foot):
            verticals = [
                rule._replace(end=max(end, rule.end)) if rule.end > foot - _SLACK else rule for rule in verticals
            ]
            bottom = max(bottom, end)
        ys = _snap([top, bottom, *(rule.at for rule in horizontals)])
        if len(xs) > 2 and len(ys) > 2 and len(xs) * len(ys) < _MOST_PLACES:
            grid = Grid(xs, ys, _merge_places(xs, ys, horizontals, verticals))
            _fill(grid, page.runs)
            yield grid


def _find_open_body(runs: list[Run], xs: list[float], top: float, bottom: float) -> float | None:
    """Where the rows end that stand, with no rules between their columns, under a header that has them."""
    within = [run for run in runs if xs[0] < run.centre < xs[-1] and run.baseline > top]
    rows = group_rows(run for run in within if run.baseline < bottom)
    head = [cell.text for row in rows for cell in join_runs(row, [])]
    if len(xs) < 3 or not head or any(is_figure(text) and len(text.strip("()")) > 2 for text in head):
        return None
    end, last = None, bottom
    for row in group_rows(run for run in within if run.baseline > bottom):
        is_across = any(bisect(xs, run.left + _SLACK) < bisect(xs, run.right - _SLACK) for run in row)
        has_figure = any(run.left > xs[1] - _SLACK and is_figure(run.text) for run in row)
        is_prose = row[0].left < xs[1] and row[-1].right > xs[2]  # and not a heading that is centred over the rows
        if row[0].top - last > 2.5 * row[0].size or (is_across and (has_figure or is_prose)):
            break
        last = row[0].bottom
        end = last if has_figure else end
    return end


def _width(rules: list[Rule]) -> float:
    return max(rule.end - rule.start for rule in rules)


def _connect(horizontals: list[Rule], verticals: list[Rule]) -> Iterator[tuple[list[Rule], list[Rule]]]:
    """The sets of rules that touch."""
    y, left, right = np.array(horizontals).T[:, :, None]
    x, top, bottom = np.array(verticals).T
    touch = (x > left - _SLACK) & (x < right + _SLACK) & (y > top - _SLACK) & (y < bottom + _SLACK)
    free = touch.any(axis=0)
    while free.any():
        upright = np.arange(len(free)) == free.argmax()
        while (wider := touch[touch[:, upright].any(axis=1)].any(axis=0)).sum() > upright.sum():
            upright = wider
        free &= ~upright
        level = np.flatnonzero(touch[:, upright].any(axis=1))
        yield [horizontals[at] for at in level], [verticals[at] for at in np.flatnonzero(upright)]


def _snap(positions: list[float]) -> list[float]:
    """One position for each that are too near for text to stand between, as the two lines of a double rule are."""
    ordered = sorted(positions)
    return [ordered[0], *(position for before, position in pairwise(ordered) if position - before > _SLACK)]


def _find_walls(rules: list[Rule], lines: list[float], across: list[float]) -> set[tuple[int, int]]:
    """Each (line, place along it) at which a rule is drawn."""
    middles = [(one + other) / 2 for one, other in pairwise(across)]
    return {
        (bisect(lines, rule.at + 0.01) - 1, place)
        for rule in rules
        for place in range(bisect(middles, rule.start), bisect(middles, rule.end))
    }


def _merge_places(xs: list[float], ys: list[float], horizontals: list[Rule], verticals: list[Rule]) -> list[list[Cell]]:
    walls, floors = _find_walls(verticals, xs, ys), _find_walls(horizontals, ys, xs)
    places: list[list[Cell]] = []
    for row in range(len(ys) - 1):
        edges = [0, *(column for column in range(1, len(xs) - 1) if (column, row) in walls), len(xs) - 1]
        places.append([])
        for columns in (range(*pair) for pair in pairwise(edges)):
            cell = places[row - 1][columns[0]] if row else None
            if cell and cell.columns == columns and not any((row, column) in floors for column in columns):
                cell.rows = range(cell.rows[0], row + 1)
            else:
                cell = Cell(range(row, row + 1), columns)
            places[row] += [cell] * len(columns)
    return places


def _fill(grid: Grid, runs: list[Run]) -> None:
    xs, ys = grid.xs, grid.ys
    for run in runs:
        x, y = (run.left + run.right) / 2, run.baseline - 0.3 * run.size
        if xs[0] < x < xs[-1] and ys[0] < y < ys[-1]:
            grid.places[bisect(ys, y) - 1][bisect(xs, x) - 1].runs.append(run)
    for cell in {cell for row in grid.places for cell in row if cell.runs}:
        cell.lines = [join_runs(row, []) for row in group_rows(cell.runs)]
