"""The columns that a person sees, among those that only lay the table out.

Filings give "$", the figure and ")" a cell each, and forms merge many narrow columns into a few.
"""

import re
from collections.abc import Sequence

from copydesk.documents.tables.cells import CURRENCY, Row, kind_of, used_columns

_OPENS = re.compile(rf"(?=.)\(?(?:(?![A-Za-z]+$){CURRENCY})?\s?\(?")
_CLOSES = re.compile(r"%\)?|\)\s?%?")


class Columns:
    """Learnt from the first rows. A cell that later rows have elsewhere gets a further column, at the end."""

    def __init__(self, rows: Sequence[Row]) -> None:
        full = [row for row in rows if not row.is_lone] or rows
        self._sources: list[list[int]] = []
        for column in used_columns(full):
            if self._sources and _belong_together(full, self._sources[-1], column):
                self._sources[-1].append(column)
            else:
                self._sources.append([column])
        self._index = {column: index for index, columns in enumerate(self._sources) for column in columns}
        self._is_plain = self._sources == [[column] for column in range(len(self._sources))]

    def __len__(self) -> int:
        return len(self._sources)

    def fit(self, row: Row) -> Row:
        """The row with one cell for each column."""
        if self._is_plain and len(row.cells) == len(self._sources):
            return row
        cells = [""] * len(self._sources)
        covers: dict[int, list[int]] = {}  # by the first place of each merged cell, the columns that it is in
        origins = {column: first for first, last in row.spans for column in range(first, last + 1)}
        previous = None
        for column, cell in enumerate(row.cells):
            if not cell or (index := self._place(row, column, origins)) is None:
                continue
            cells += [""] * (index + 1 - len(cells))
            if (index, origin := origins.get(column, column)) != previous:
                cells[index] = _join(cells[index], cell)
                covers.setdefault(origin, []).append(index)
            previous = index, origin
        spans = tuple((indexes[0], indexes[-1]) for indexes in covers.values() if len(indexes) > 1)
        return Row(row.number, cells, spans, *row[3:])

    def _place(self, row: Row, column: int, origins: dict[int, int]) -> int | None:
        if column in self._index:
            return self._index[column]
        if row.is_lone:
            if any(row.at(each) for each in self._index) or column > row.start:
                return None
            return max((index for each, index in self._index.items() if each < column), default=0)
        if origins.get(column, column) != column:
            return None
        self._index[column], self._is_plain = len(self._sources), False
        self._sources.append([column])
        return self._index[column]


def _belong_together(rows: Sequence[Row], group: list[int], column: int) -> bool:
    """Whether some row ties a column to those before it, and no row has a thing of its own in each."""
    is_tied = False
    for row in rows:
        right = row.at(column)
        left_column = next((each for each in reversed(group) if row.at(each)), None)
        if not right or left_column is None:
            continue
        if not row.is_merged(left_column, column) and not _is_one_figure(row.cells[left_column], right):
            return False
        is_tied = True
    return is_tied


def _is_one_figure(left: str, right: str) -> bool:
    if _OPENS.fullmatch(left):
        return kind_of(right) != "words"
    return bool(_CLOSES.fullmatch(right)) and (kind_of(left) != "words" or left.startswith("("))


def _join(left: str, right: str) -> str:
    return left + right if not left or _is_one_figure(left, right) else f"{left} {right}"
