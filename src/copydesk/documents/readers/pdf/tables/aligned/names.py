"""Which columns each cell of a header stands over, where no grid says so."""

from dataclasses import dataclass, field
from itertools import groupby, pairwise, product
from operator import itemgetter

from copydesk.documents.readers.pdf.cell_types import is_period
from copydesk.documents.readers.pdf.lines import Line, join_runs
from copydesk.documents.readers.pdf.page import Run, overlap
from copydesk.documents.readers.pdf.tables.drafts import Column, is_note
from copydesk.documents.readers.pdf.tables.rows import is_left_open, join_wrapped


@dataclass(slots=True)
class Header:
    """The names that some lines give to columns, read from the lowest line upward. Column 0 has the labels."""

    columns: list[Column]
    lines: list[Line]
    names: list[str] = field(init=False)
    notes: list[str] = field(default_factory=list)
    owners: list[Run | None] = field(init=False)  # for each column, the lowest cell over it
    _tops: list[tuple[Run, range] | None] = field(init=False)  # and the highest so far, with that cell's columns
    _extents: list[Column] = field(init=False)  # the columns, widened to their own headers
    _rounds: list[range] = field(init=False)

    def __post_init__(self) -> None:
        self.names = [""] * len(self.columns)
        self.owners, self._tops = [None] * len(self.columns), [None] * len(self.columns)
        self._extents = [Column(column.left, column.right) for column in self.columns]
        self._rounds = self._find_rounds()
        for line in reversed(self.lines):
            self._add(line)
        if self.names[0] and is_note(self.names[0], self.names[1:]):
            self.notes.append(self.names[0])
            self.names[0] = ""

    def _add(self, line: Line) -> None:
        cells = [part for cell in line.cells for part in self._split(cell)]
        if is_corner(cells[0], self.columns) and (len(cells) >= len(self.columns) or not self._is_spanner(cells[0])):
            self.names[0] = join_wrapped(cells[0].text, self.names[0])
            cells = cells[1:]
        spans = self._place(cells, line) if cells else []
        for cell, span in zip(cells, spans, strict=True):
            if len(cells) == 1 and self._is_note(cell, span):
                self.notes.insert(0, cell.text)
        taken = [(cell, span) for cell, span in zip(cells, spans, strict=True) if cell.text not in self.notes]
        for cell, span in reversed(taken):
            for at in span:
                self.names[at] = join_wrapped(cell.text, self.names[at])
                self._tops[at] = cell, span
                self.owners[at] = self.owners[at] or cell
            if len(span) == 1 and self.owners[span[0]] is cell:
                extent = self._extents[span[0]]
                extent.left, extent.right = min(extent.left, cell.left), max(extent.right, cell.right)

    def _is_spanner(self, cell: Run) -> bool:
        return cell.left > self.columns[0].right - 1 and cell.right > self._extents[1].left

    def _is_note(self, cell: Run, span: range) -> bool:
        """A unit across all the columns, which is the table's and no column's."""
        values = self._extents[1:]
        is_centred = abs(cell.centre - (values[0].left + values[-1].right) / 2) < 2.5 * cell.size
        is_bracketed = cell.text[0] == "(" and cell.text[-1] == ")"
        is_across = len(values) > 1 and (len(span) == len(values) or is_centred)
        is_under_names = not any(self.owners) and len(self.lines) > 1
        return is_across and (is_bracketed or is_under_names) and not is_period(cell.text)

    def _place(self, cells: list[Run], line: Line) -> list[range]:
        count = len(self.columns) - 1
        touched = [self._touched(cell) for cell in cells]
        if len(cells) == count and all(not span or at in span for at, span in enumerate(touched, 1)):
            return [range(at, at + 1) for at in range(1, count + 1)]
        underlined = [self._underlined(cell, span, line) for cell, span in zip(cells, touched, strict=True)]
        repeated = self._repeated(cells, touched)
        wrapped = [self._wrapped(cell, span, len(cells)) for cell, span in zip(cells, touched, strict=True)]
        # Beside a header that spans, one that is over a single column may be over the middle of several.
        has_spanner = any(
            not rest and all(self.owners[at] for at in span) for span, rest in zip(touched, wrapped, strict=True)
        )
        choices = []
        for at, cell in enumerate(cells):
            sure = underlined[at] or (repeated and repeated[at])
            is_open = not wrapped[at] or (has_spanner and not self._runs_on(cell, wrapped[at]))
            sure = sure or (self._flush(cells, at) if is_open else wrapped[at])
            plain = wrapped[at] or touched[at] or self._nearest(cell)
            choices.append({sure: 0.0} if sure else {plain: 0.0} | self._centred(cell, touched[at]))
        return _share_out(choices)

    def _runs_on(self, cell: Run, span: range) -> bool:
        return len(span) > 1 or self.names[span[0]][:1].islower() or is_left_open(cell.text)

    def _touched(self, cell: Run) -> range:
        """The columns that a cell is directly over. One that it only grazes does not count."""
        shares = [
            (at, overlap(cell, extent) / max(min(cell.right - cell.left, extent.right - extent.left), 1))
            for at, extent in enumerate(self._extents)
            if at and cell.left < extent.right and cell.right > extent.left
        ]
        found = [at for at, share in shares if share > 0.25 * max(share for _, share in shares)]
        return range(found[0], found[-1] + 1) if found else range(0)

    def _nearest(self, cell: Run) -> range:
        at = max(range(1, len(self.columns)), key=lambda at: overlap(cell, self._extents[at]))
        return range(at, at + 1)

    def _underlined(self, cell: Run, touched: range, line: Line) -> range:
        """The columns that a rule of the cell's own runs over."""
        for rule in line.rules:
            over = [each for each in line.cells if rule.start < each.centre < rule.end]
            if over == [cell] and rule.start > self.columns[0].centre:
                found = [
                    at for at, each in enumerate(self.columns) if at and rule.start - 2 < each.centre < rule.end + 2
                ]
                is_over_one = len(touched) == 1 and len(found) > 1 and touched[0] in (found[0], found[-1])
                if found and set(touched) <= set(found) and not (is_over_one and self._is_stacked(cell, touched[0])):
                    return range(found[0], found[-1] + 1)
        return range(0)

    def _is_stacked(self, cell: Run, at: int) -> bool:
        return not self.owners[at] and abs(cell.centre - self.columns[at].centre) < cell.size

    def _find_rounds(self) -> list[range]:
        """Where the fullest line repeats itself, as in "2024 2023 2024 2023", the columns of each round."""
        names = [""] * len(self.columns)
        for cell in max((line.cells for line in reversed(self.lines)), key=len, default=[]):
            if not is_corner(cell, self.columns):
                names[self._nearest(cell)[0]] = cell.text
        first = next((at for at, name in enumerate(names) if name and name in names[at + 1 :]), 0)
        starts = [at for at, name in enumerate(names) if first and name == names[first]]
        if len(starts) < 2:
            return []
        ends = [*starts[1:], min(2 * starts[-1] - starts[-2], len(names))]
        return [range(start, end) for start, end in zip(starts, ends, strict=True)]

    def _repeated(self, cells: list[Run], touched: list[range]) -> list[range]:
        """The round of each cell, if every round has one cell, and that is no mere piece of a column's own header."""
        found = []
        are_distinct = len({cell.text for cell in cells}) == len(cells)  # the pieces of repeated headers would repeat
        for cell, own in zip(cells, touched, strict=True):
            spans = (span for span in self._rounds if self._left(span) < cell.centre < self._extents[span[-1]].right)
            span = next(spans, range(0))
            if span and len(own) == 1 and not is_period(cell.text):
                lowest, top = self.owners[own[0]], self._tops[own[0]]
                is_middle = own[0] - span[0] == span[-1] - own[0]
                is_spanning = are_distinct or (is_middle and lowest and is_period(lowest.text))
                if not top or (self._wrapped(cell, own, len(cells)) and not is_spanning):
                    return []
            found.append(span)
        return found if [span for span in found if span] == self._rounds else []

    def _left(self, span: range) -> float:
        """Where the room of these columns begins."""
        return (self._extents[span[0] - 1].right + self._extents[span[0]].left) / 2

    def _wrapped(self, cell: Run, touched: range, count: int) -> range:
        """The columns of the cell below, if this is an earlier line of the same header."""
        tops = {id(top[0]): top for at in touched if (top := self._tops[at])}
        if len(tops) != 1:
            return range(0)
        ((below, span),) = tops.values()
        if not set(touched) <= set(span) or not _is_aligned(cell, below) or below.top - cell.bottom > cell.size:
            return range(0)
        lowest = [owner for owner in self.owners[1:] if owner]
        is_over_periods = count == 1 and len(lowest) > 2 and all(is_period(owner.text) for owner in lowest)
        is_middle = span[0] - 1 == len(self.columns) - 1 - span[-1]
        if is_middle and is_over_periods:
            return range(1, len(self.columns))
        return span

    def _flush(self, cells: list[Run], at: int) -> range:
        """Several cells that are each flush with the left of a column, with columns to spare, reach to the next."""
        starts = [
            next((own for own, extent in enumerate(self._extents) if own and abs(extent.left - cell.left) < 1.5), 0)
            for cell in cells
        ]
        widths = {end - start for start, end in pairwise([*starts, len(self.columns)])}
        is_even = len(cells) > 1 and all(starts) and len(widths) == 1
        return range(starts[at], starts[at] + widths.pop()) if is_even else range(0)

    def _centred(self, cell: Run, touched: range) -> dict[range, float]:
        """The stretches of columns that a cell is centred over, each with a score for its width and its fit."""
        nearest = touched or self._nearest(cell)
        is_own = len(touched) == 1 and not self.owners[touched[0]]  # and may only take columns that have no header
        spanned = {at for at, top in enumerate(self._tops) if top and len(top[1]) > 1}
        found = {}
        for first, last in product(range(1, nearest[0] + 1), range(nearest[-1], len(self.columns))):
            span = range(first, last + 1)
            if is_own and any(self._is_headed(at) for at in span if at not in touched):
                continue
            left, right = self._extents[first].left, self._extents[last].right
            pitch = max((right - left) / len(span), 1)
            room = min(left - self._left(span), pitch / 2)  # figures are set to the right
            miss = max(abs(cell.centre - (left + right) / 2 + room / 4) - room / 4, 0) / max(pitch / 5, cell.size / 2)
            if miss < 1 and all(not (top := self._tops[at]) or set(top[1]) <= set(span) for at in (first, last)):
                width = len(spanned.intersection(span)) or len(span)  # over spanning headers, only they count
                found[span] = width**0.5 - (len(span) - width) / 10 - miss / 4
        return found

    def _is_headed(self, at: int) -> bool:
        return any(overlap(cell, self.columns[at]) > 0 for line in self.lines for cell in line.cells)

    def _split(self, cell: Run) -> list[Run]:
        """The headers in a cell that narrow columns have run together, or the cell."""
        if not cell.pieces:
            return [cell]
        places = groupby(
            cell.pieces, lambda piece: range(1) if is_corner(piece, self.columns) else self._nearest(piece)
        )
        parts = {span[0]: join_runs(list(pieces), [])[0] for span, pieces in places}
        for at, part in parts.items():
            top = self._tops[at]
            if at and (len(self._touched(part)) > 1 or not _is_aligned(part, top[0] if top else self.columns[at])):
                return [cell]
        return list(parts.values())


def _is_aligned(cell: Run, other: Run | Column) -> bool:
    edges = abs(cell.centre - other.centre), abs(cell.left - other.left), abs(cell.right - other.right)
    return min(edges) <= 0.6 * cell.size


def _share_out(choices: list[dict[range, float]]) -> list[range]:
    """One stretch of columns for each cell, from left to right, with the best scores and as few shared as can be."""
    best: list[tuple[float, list[range]]] = [(0, [])]
    for scores in choices:
        best = [
            max(
                (
                    (total + score - 100 * bool(spans and spans[-1].stop > span.start), [*spans, span])
                    for total, spans in best
                ),
                key=itemgetter(0),
            )
            for span, score in scores.items()
        ]
    return max(best, key=itemgetter(0))[1]


def is_corner(cell: Run, columns: list[Column]) -> bool:
    """Whether a cell above the body is over the labels, and not over the values."""
    labels, first = columns[0], columns[1]
    if cell.left < labels.left + 2 * cell.size:
        return True
    if cell.right > first.left:
        return overlap(cell, labels) > max(overlap(cell, first), (cell.right - cell.left) / 2)
    return overlap(cell, labels) > overlap(cell, first) and first.left - cell.right > 3 * cell.size
