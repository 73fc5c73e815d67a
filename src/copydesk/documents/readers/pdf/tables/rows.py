"""The body of a table: lines that wrap are joined into rows, and each row gets the groups that it falls under."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import median

from copydesk.documents.readers.pdf.cell_types import is_figure, is_quantity
from copydesk.documents.readers.pdf.lines import TURN
from copydesk.documents.readers.pdf.page import Page, Run

_WORD = re.compile(r"[^\W\d]+")
_LEFT_OPEN = re.compile(r"(?:[,&/(–-]|\b(?:and|or|of|for|to|in|on|from|by|with|the|at|và|của|cho|từ|các))$")
_OUTERMOST = -1.0  # the indent of a heading that is centred over the table


@dataclass(slots=True)
class Row:
    cells: list[str]
    runs: list[Run]  # the first is the leftmost of its first line
    page: Page
    gap: float = 0  # the white space above it
    is_parted: bool = False  # from the row above, by a rule
    is_centred: bool = False  # a heading across the table, whose text is in the first cell

    @property
    def is_label(self) -> bool:
        return not any(self.cells[1:])

    @property
    def indent(self) -> float:
        return _OUTERMOST if self.is_centred else self.runs[0].left

    @property
    def has_figure(self) -> bool:
        return any(cell and is_figure(cell) for cell in self.cells[1:])

    def absorb(self, below: "Row") -> None:
        self.cells = [join_wrapped(text, more) for text, more in zip(self.cells, below.cells, strict=True)]
        self.runs += below.runs


@dataclass(slots=True)
class Group:
    text: str
    indent: float
    bold: bool
    depth: float | None = None  # the indent of its first row
    unused: Row | None = None  # its own row, until a row falls under it


def join_wrapped(text: str, more: str) -> str:
    if not text or not more:
        return text or more
    return text + more if text[-1] == "-" and text[-2:-1].isalnum() else f"{text} {more}"


def is_left_open(text: str) -> bool:
    """Whether it ends as no label does, and so goes on in the next line."""
    return bool(_LEFT_OPEN.search(text))


def join_lines(lines: list[Row], label_limit: float) -> list[Row]:
    """Rows from lines. `label_limit` is the x at which a label has to wrap."""
    gaps = [line.gap for line in lines[1:] if line.cells[0] and not line.is_label and line.gap != TURN]
    usual = median(gaps) if gaps else 0
    rows: list[Row] = []
    for at, line in enumerate(lines):
        below = lines[at + 1] if at + 1 < len(lines) else None
        if rows and not line.is_parted and _is_rest_of(rows[-1], line, below, usual, label_limit):
            rows[-1].absorb(line)
        else:
            rows.append(line)
    return rows


def _is_rest_of(row: Row, line: Row, below: Row | None, usual: float, label_limit: float) -> bool:
    first, size = line.runs[0], line.runs[0].size
    is_clash = any(text and more and is_figure(more) for text, more in zip(row.cells[1:], line.cells[1:], strict=True))
    if line.gap > 0.75 * size or line.is_centred or row.is_centred or (is_clash and row.has_figure):
        return False
    is_tight = line.gap < usual - 0.12 * size
    if line.gap < -0.3 * size:  # cells that are centred on the height of their row
        return True
    if not line.cells[0]:
        is_words = not any(is_quantity(cell) or is_figure(cell) for cell in line.cells if cell)
        goes_on = all(text for text, more in zip(row.cells, line.cells, strict=True) if more)
        return row.is_label or (is_words and goes_on) or (is_tight and not line.has_figure)
    is_open = line.cells[0][0].islower() and not row.cells[0][:1].islower()
    if row.is_label:
        if row.cells[0].endswith(":") or row.runs[-1].bold != first.bold:
            return False
        word = (first.right - first.left) * (len(first.text.partition(" ")[0]) + 1) / len(first.text)
        is_full = row.runs[-1].right + word > label_limit - size and len(row.cells[0]) > 20
        return is_open or is_full or (is_tight and first.left >= row.runs[0].left) or is_left_open(row.cells[0])
    if line.has_figure:
        return False
    if is_open or is_tight:
        return not (line.is_label and below and not below.cells[0] and below.gap < line.gap)
    return line.is_label and (is_left_open(row.cells[0]) or _is_bracketed(line.cells[0]))


def _is_bracketed(text: str) -> bool:
    return text[0] == "(" and text[-1] == ")"


def group_rows(rows: list[Row], groups: list[Group]) -> Iterator[tuple[Row, tuple[str, ...]]]:
    """Each row with its groups. A label alone is a group if rows follow. `groups` are those open, and is updated."""
    gaps = [row.gap for row in rows[1:] if row.gap != TURN]
    usual = median(gaps) if gaps else 0
    last = max((at for at, row in enumerate(rows) if not row.is_label), default=-1)
    for at, row in enumerate(rows):
        first = row.runs[0]
        indent = row.indent
        is_after_gap = TURN > row.gap > usual + 0.6 * first.size
        if row.is_label and at < last:
            while groups and _is_replaced(groups[-1], indent, first.bold, row.cells[0]):
                yield from _close(groups)
            for group in groups:
                group.depth = indent if group.depth is None else group.depth
            groups.append(Group(row.cells[0], indent, first.bold, unused=row))
            continue
        while groups and row.cells[0] and _is_left(groups[-1], row, is_after_gap):
            yield from _close(groups)
        for group in groups:
            group.depth, group.unused = indent if group.depth is None else group.depth, None
        yield row, _names(groups)
        if groups and _sums_up(groups[-1], row):
            groups.pop()


def _close(groups: list[Group]) -> Iterator[tuple[Row, tuple[str, ...]]]:
    """Ends the innermost group. If no row fell under it, it was a row with no figures, as may be those above it."""
    if groups[-1].unused:
        for at, group in enumerate(groups):
            if group.unused:
                yield group.unused, _names([outer for outer in groups[:at] if outer.indent < group.indent - 2])
                group.unused = None
    groups.pop()


def _names(groups: list[Group]) -> tuple[str, ...]:
    return tuple(group.text.rstrip(":") for group in groups)


def _is_replaced(group: Group, indent: float, bold: bool, text: str) -> bool:
    """Whether a new group ends this one. Of two that are level, the bolder or the one in capitals is the outer."""
    if abs(indent - group.indent) > 2:
        return indent < group.indent
    if group.depth is None:
        return bold and not group.bold
    is_outer = (group.bold and not bold) or (group.text.isupper() and not text.isupper() and group.bold >= bold)
    return not is_outer


def _is_left(group: Group, row: Row, is_after_gap: bool) -> bool:
    """Whether a row stands outside a group."""
    first = row.runs[0]
    if group.indent == _OUTERMOST:
        return False
    if first.left < group.indent - 2:
        return True
    if group.depth is None or first.left > group.indent + 2 or _sums_up(group, row):
        return False
    return group.depth > group.indent + 2 or is_after_gap or (first.bold and not group.bold)


def _sums_up(group: Group, row: Row) -> bool:
    """Whether a row repeats the end of its group's name, as "Total current assets" does."""
    name, label = _WORD.findall(group.text.lower()), _WORD.findall(row.cells[0].lower())
    if not name or label[-len(name[-2:]) :] != name[-2:]:
        return False
    return len(label) == len(name) + 1 if len(name) == 1 else row.is_parted or row.runs[0].bold or label[1:] == name
