"""A table as one page has it, and how it becomes a part: with its caption, or as more of the table before it."""

import re
from dataclasses import dataclass, field

from copydesk.documents.parts import Table, TableRow
from copydesk.documents.readers.pdf.cell_types import is_figure, is_period
from copydesk.documents.readers.pdf.page import overlap
from copydesk.documents.readers.pdf.tables.rows import Group, Row, group_rows
from copydesk.documents.tables.wording import reads_as_names

_DIGITS = re.compile(r"[-−(]?\d+(?:[., ]\d{3})*\)?")
_UNIT = re.compile(r"(?i)^\W*(?:\w+ )?(?:thousands?|[mb]illions?|000s?|nghìn|triệu|tỷ)\b")
_TICK = re.compile("[☑☐]")
_OWN_LABEL = re.compile(r"[^\W\d][^:]{0,30}: ")


@dataclass(slots=True)
class Column:
    left: float
    right: float

    @property
    def centre(self) -> float:
        return (self.left + self.right) / 2


@dataclass(slots=True)
class Draft:
    columns: list[Column]
    names: list[str]  # all "" if there is no header, or if it is not sure which column each header is over
    rows: list[Row]
    notes: list[str] = field(default_factory=list)  # a title or a unit inside the table, or a header that is not sure
    plain_header: Row | None = None  # the row that gave the names, if nothing but its place says that it is a header
    groups: list[Group] = field(default_factory=list)  # those open at its end
    caption: tuple[str, ...] = ()

    def continue_from(self, before: "Draft") -> bool:
        """Takes the header, the caption and the open groups of the table that ended the last page, if this is more."""
        is_repeated = any(self.names) and self.names == before.names
        has_own_header = (any(self.names) and not self.plain_header) or self.notes
        if not is_repeated and (has_own_header or not self._fit_to(before)):
            return False
        self.names, self.groups = before.names, before.groups
        self.caption = tuple(dict.fromkeys([*before.caption, *self.caption]))
        return True

    def _fit_to(self, before: "Draft") -> bool:
        """Puts the cells into the columns of another table, if each column stands under one of those."""
        places = [
            [at for at, other in enumerate(before.columns) if overlap(column, other) > 0] for column in self.columns
        ]
        if len(self.columns) == len(before.columns):
            shifts = [one.right - other.right for one, other in zip(self.columns, before.columns, strict=True)][1:]
            if max(shifts) - min(shifts) < 4 and (len(shifts) > 1 or abs(shifts[0]) < 40):  # as on a facing page
                places = [[at] for at in range(len(self.columns))]
        places[0] = places[0][:1]
        targets = [found[0] for found in places if len(found) == 1]
        if len(set(targets)) < len(self.columns):
            return False
        rows = [self.plain_header, *self.rows] if self.plain_header else self.rows
        for own, target in enumerate(targets):
            above = [row.cells[target] for row in before.rows if row.cells[target]]
            if (
                own
                and above
                and all(map(is_figure, above))
                and rows[0].cells[own]
                and not is_figure(rows[0].cells[own])
            ):
                return False  # words in a column of figures are another table's header
        for row in rows:
            texts = dict(zip(targets, row.cells, strict=True))
            row.cells = [texts.get(at, "") for at in range(len(before.columns))]
        self.rows, self.columns = rows, before.columns
        return True

    def finish(self, continued: bool) -> Table:
        if (first := self.plain_header) and not continued:
            are_facts = _are_facts(first.cells, self.rows)
            is_unsure = not are_facts and not reads_as_names(first.cells, [row.cells for row in self.rows])
            if is_unsure:
                self.caption = (*self.caption, "; ".join(filter(None, first.cells)))
            if are_facts or is_unsure:
                self.names, self.rows = [""] * len(self.names), [first, *self.rows]
        names = list(self.names)
        label = next((row for row in self.rows[:-1] if row.is_label), None)
        if label and label is not self.rows[0] and self.names[0] and all(map(is_period, self.names[1:])):
            # Beside years, "Assets" heads the first group of rows, and not the column, in which "Liabilities" is too.
            self.groups[:] = self.groups or [Group(self.names[0], label.indent, label.runs[0].bold)]
            names[0] = ""
        rows = [
            TableRow(row.cells, row.page.locate(row.runs), group) for row, group in group_rows(self.rows, self.groups)
        ]
        if len(self.names) == 2 and not any(self.names):
            are_blocks = any(all(map(_OWN_LABEL.match, row.cells)) for row in rows)  # that merely stand side by side
            pairs = [row._replace(cells=[_pair(row.cells[0], row.cells[1], are_blocks)]) for row in rows]
            return Table([""], pairs, self.caption, continued=continued)
        return Table(names, rows, self.caption, continued=continued)


def _are_facts(first: list[str], rows: list[Row]) -> bool:
    """Whether labels and values take turns along the rows, so that the first row is no header."""
    labels = [cell for cells in (first, *(row.cells for row in rows)) for cell in cells[::2]]
    if len(first) % 2 or len(first) < 4 or not all(label[:1].isalpha() for label in labels):
        return False
    has_column = any(has_one_kind([row.cells[at] for row in rows]) for at in range(1, len(first), 2))
    return not has_column and any(map(str.isdigit, "".join(first[1::2])))


def _pair(label: str, value: str, are_blocks: bool) -> str:
    if not label or not value:
        return label or value
    are_unrelated = (_OWN_LABEL.match(label) and not is_figure(value)) or _OWN_LABEL.match(value) or _TICK.search(label)
    return f"{label}; {value}" if are_blocks or are_unrelated else f"{label.rstrip(': ')}: {value}"


def is_note(corner: str, names: list[str]) -> bool:
    """Whether the text over the labels, such as "(In millions)" or "Year ended 30 June,", is about the whole table."""
    if (
        _UNIT.search(corner)
        or corner.startswith("(")
        or corner.endswith(",")
        or (corner.endswith(")") and is_period(corner))
    ):
        return True
    return all(map(is_period, names)) and (len(corner.split()) > 2 or is_period(corner))


def has_one_kind(values: list[str]) -> bool:
    """Whether they are figures of one kind, as a column's are and those of a list of facts are not."""
    kinds = {re.sub(r"\d|[.,]\d+", "", _DIGITS.sub("", value)).strip("()$ ") for value in values if value}
    return all(is_figure(value) for value in values if value) and len(kinds - {"-", "—", "–"}) == 1
