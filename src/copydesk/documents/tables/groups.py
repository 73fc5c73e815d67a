"""Row groups: a row such as "Liabilities" or "North" that holds for the rows under it."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from copydesk.documents.tables.cells import TOTAL, Row, column_kinds, kind_of, year_of

_LONGEST_NAME = 200
_DEEPEST = 6
_OUTLINE_MARK = re.compile(r"[A-Z]\.?|[IVX]+\.?")  # a group may have one in the column that numbers the rows

Grouped = tuple[Row, tuple[str, ...] | None]  # a row with its groups; None for a note, which is no row of the table


@dataclass
class _Group:
    row: Row
    is_parent: bool = False  # of another group
    has_indented_rows: bool = False
    size: int = 0

    @property
    def name(self) -> str:
        return " ".join(self.row.texts[0 if self.has_figures else -1].split()).rstrip(": ")

    @property
    def has_figures(self) -> bool:
        return not _is_bare(self.row)

    def outranks(self, row: Row) -> bool:
        own = self.row
        if _depth(own) != _depth(row):
            return _depth(own) < _depth(row)
        return self.is_parent and (own.label.isupper(), own.bold) > (row.label.isupper(), row.bold)


class Groups:
    """Tells a group's name from a row whose other cells are empty, by how the first rows of the table look."""

    def __init__(self, sample: Sequence[Row], is_data: bool) -> None:
        """`is_data` is true of spreadsheets, where cells are often left empty."""
        full = [row for row in sample if not _is_bare(row)]
        names = [row for row, below in pairwise(sample) if _is_bare(row) and not _is_bare(below)]
        labels = Counter(row.label for row in full)
        kinds = column_kinds(full[:20])
        self._repeated = {label for label, count in labels.items() if count > 1}
        self._is_bold_rare = 2 * sum(row.bold or row.bold_label for row in full) < len(full)
        self._is_upper_rare = 2 * sum(label.isupper() for label in labels) < len(labels)
        self._is_numbered = 0 in kinds
        self._is_dated = kinds.get(0) == "period" and not any(year_of(row.label) for row in names)
        self._is_wide = any(len(row.cells) > 2 for row in full[:1]) or bool(kinds)
        opens_with_one = len(names) > 1 and _is_bare(sample[0])
        totals = [label.casefold() for label in labels if TOTAL.match(label)]
        self._totalled = {_subject(total) for total in totals}
        has_totals = any(row.label.casefold() in total for row in names[:50] for total in totals)
        has_rows_again = len(self._repeated) > len(labels) / 2 and not any(row.label in labels for row in names)
        is_spaced = len(names) > 1 and all(row.apart for row in names) and not all(row.apart for row in full[1:])
        is_sparse = 4 * sum("" in row.cells[row.start :] for row in full) > len(full)  # an empty row is no surprise
        is_habit = not is_data and (not is_sparse or len(names) > 1 or any(map(_is_bare, sample[:1])))
        self._are_all_groups = self._is_wide and (
            is_habit or opens_with_one or has_totals or has_rows_again or is_spaced
        )
        self._open: list[_Group] = []

    def is_name(self, row: Row, below: Row) -> bool:
        if not _is_bare(row) or len(row.label) > _LONGEST_NAME or kind_of(row.label) == "figure":
            return False
        if row.start == 0 and self._is_dated and kind_of(row.label) == "period" and not row.bold and not row.spans:
            return False  # a day with no entry
        is_marked = row.spans or not row.is_lone or _depth(below) > _depth(row) or (row.bold and self._is_bold_rare)
        if is_marked or (
            self._is_wide
            and (row.label.endswith(":") or (row.label.isupper() and self._is_upper_rare and len(row.label) > 4))
        ):
            return True
        return (self._are_all_groups and row.start <= self._is_numbered) or (
            self._is_numbered and row.start == 0 and kind_of(row.label) == "words"
        )

    def open(self, row: Row) -> None:
        """Begin a group that the header names."""
        self._open.append(_Group(row, size=1))

    def assign(self, rows: Iterable[Row]) -> Iterator[Grouped]:
        waiting: list[Row] = []  # bare rows, until the next full one shows what they are
        previous: Row | None = None
        names = self._names()
        for row in rows:
            if _is_bare(row):
                waiting.append(row)
                if len(waiting) > 2 * _DEEPEST:
                    self._open, names = [], ()
                    yield waiting.pop(0), names
                continue
            if waiting:
                yield from self._begin(waiting, row)
                waiting, previous = [], None
            elif previous and row.indent > previous.indent and self._is_parent(previous, row):
                self._open.append(_Group(previous))
            yield row, self._place(row, previous) if self._open else ()
            previous = row
        is_note = False
        for row in waiting:
            is_note = is_note or self._is_note(row, previous)
            yield row, None if is_note else ()

    def _names(self) -> tuple[str, ...]:
        return tuple(group.name for group in self._open)

    def _begin(self, bare: list[Row], below: Row) -> Iterator[Grouped]:
        """Open the groups that these rows name. One that has nothing under it is a row like any other."""
        is_nested = False
        for row, after in pairwise([*bare, below]):
            is_name = self.is_name(row, after)
            if not is_nested and (is_name or self._is_wide):
                self._open = [
                    group
                    for group in self._open
                    if group.outranks(row) or (not is_name and _is_plainer(row, group.row))
                ]
            if (
                is_name
                and after is not below
                and (_depth(after) < _depth(row) or (after.apart and not row.bold and not row.label.isupper()))
            ):
                is_name = False
            if not is_name or len(self._open) >= _DEEPEST:
                yield row, self._names()
                continue
            if self._open:
                self._open[-1].is_parent = True
            self._open.append(_Group(row))
            is_nested = True

    def _is_parent(self, previous: Row, row: Row) -> bool:
        """Whether a row with figures of its own heads the indented rows under it, as in a pivot table."""
        is_marked = row.label in self._repeated or ((previous.bold or previous.bold_label) and not row.bold)
        return is_marked and not TOTAL.match(previous.label) and not TOTAL.match(row.label)

    def _place(self, row: Row, previous: Row | None) -> tuple[str, ...]:
        """The groups that a full row is in. Those that end before it or with it are closed."""
        label = row.label.casefold()
        is_total = bool(TOTAL.match(label)) or label.endswith(" total")
        if is_total:
            named = [at for at, group in enumerate(self._open) if group.name.casefold() == _subject(label)]
            named = named or [at for at, group in enumerate(self._open) if group.name.casefold() in label]
            if named:
                names = self._names()[: named[-1] + 1]
                del self._open[named[-1] :]
                return names
        while self._open and self._open[-1].has_indented_rows and _depth(row) <= _depth(self._open[-1].row):
            if row.label in self._repeated and not self._open[-1].has_figures:
                break
            self._open.pop()
            is_total = False
        if self._open and previous and row.label not in self._repeated:
            inner = self._open[-1]
            is_set_off = (row.apart and not previous.apart) or (row.bold and not previous.bold)
            is_after_sum = kind_of(previous.label) == "figure" and previous.start > row.start
            is_broader = not inner.has_figures and inner.name.casefold().endswith(f" {label}") and " " in label
            is_over = is_total or (not inner.has_indented_rows and (is_set_off or is_after_sum or is_broader))
            if is_over and inner.size and (inner.name.casefold() not in self._totalled):
                self._open.pop()
                if label.startswith(("grand total", "tổng cộng")):
                    self._open.clear()
        if self._open:
            inner = self._open[-1]
            inner.has_indented_rows |= not inner.size and _depth(row) > _depth(inner.row)
            inner.size += 1
        return self._names()

    def _is_note(self, row: Row, previous: Row | None) -> bool:
        """Whether a bare row after the last full one is a note, such as a source."""
        is_apart = bool(row.apart and previous and not previous.apart)
        is_worded = ": " in row.label or row.label.startswith(("*", "(", "#")) or len(row.label.split()) > 5
        is_prose = previous is not None and len(previous.label.split()) > 3
        return is_apart or bool(row.spans) or (is_worded and not is_prose)


def has_hanging_labels(sample: Sequence[Row]) -> bool:
    """Whether the first column names each run of rows only once, as merged cells do when they are saved as CSV."""
    rows = [row for row in sample if not any(map(TOTAL.match, row.cells[:2]))]
    labels = [row.cells[0] for row in rows if row.cells[0]]
    if not rows or not rows[0].cells[0] or not 1 < len(set(labels)) == len(labels) <= 2 / 3 * len(rows):
        return False
    return "figure" not in map(kind_of, labels) and all(
        len(row.cells) > 2 and kind_of(row.cells[1]) in ("words", "period") for row in rows
    )


def fill_down(rows: Iterable[Row]) -> Iterator[Row]:
    """Each row with the label above it, if it has none. A total may be of more than that label's rows."""
    label = ""
    for row in rows:
        label = "" if TOTAL.match(row.label) or row.is_lone else row.cells[0] or label
        yield row._replace(cells=[label, *row.cells[1:]]) if label else row


def _is_bare(row: Row) -> bool:
    """Whether a row has a name and nothing else."""
    if row.is_lone:
        return True
    cells = row.cells
    has_two = len(cells) > 3 and len(cells) - cells.count("") == 2 and bool(cells[1])
    return (
        has_two
        and bool(_OUTLINE_MARK.fullmatch(cells[0]))
        and (row.bold or cells[0][0] in "IVX")
        and kind_of(cells[1]) == "words"
    )


def _subject(total: str) -> str:
    return TOTAL.sub("", total).strip(" :")


def _depth(row: Row) -> tuple[int, float]:
    return row.start, row.indent


def _is_plainer(row: Row, name: Row) -> bool:
    return name.bold > row.bold or bool(name.spans) > bool(row.spans)
