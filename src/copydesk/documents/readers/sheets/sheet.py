"""From the cells that a workbook holds to those that a person sees."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from copydesk.documents.encoding import normalise
from copydesk.documents.locator import Locator
from copydesk.documents.parts import Omission, Part, UnreadPart
from copydesk.documents.readers.characters import Look, show
from copydesk.documents.tables import Row

_NO_SAVED_VALUES = "has formulas with no saved values; open it in a spreadsheet program and save it again"


class Cell(NamedTuple):
    runs: Sequence[tuple[str, Look]]  # none, for a formula whose value was not saved
    indent: float = 0


class Area(NamedTuple):
    """Merged cells, ends included. Rows count from 1, and columns from 0."""

    top: int
    left: int
    bottom: int
    right: int


class StoredRow(NamedTuple):
    number: int
    cells: dict[int, Cell]  # the filled ones, by column
    hidden: bool = False


@dataclass
class Sheet:
    name: str
    rows: Iterable[Row] = ()
    rest: list[Part] = field(default_factory=list)  # what is drawn on it; and, once the rows are taken, what they lack

    def locate(self, row: int = 0) -> Locator:
        return Locator(sheet=self.name, row=row)

    def note(self, part: Omission | UnreadPart) -> None:
        if part not in self.rest:
            self.rest.append(part)

    def omit(self, what: str) -> None:
        self.note(Omission(what, self.locate()))


def hide_sheet() -> Sheet:
    """What stands for a hidden sheet, whose name is hidden too."""
    return Sheet("", rest=[Omission("hidden sheets", Locator())])


def show_sheet(name: str, rows: Iterable[StoredRow], hidden_columns: set[int], merged: Iterable[Area]) -> Sheet:
    sheet = Sheet(normalise(name))
    sheet.rows = _show_rows(sheet, rows, hidden_columns, merged)
    return sheet


def _show_rows(sheet: Sheet, rows: Iterable[StoredRow], hidden: set[int], merged: Iterable[Area]) -> Iterator[Row]:
    """Hidden rows and columns close up, as they do on the screen, so that they part no table."""
    gaps = sorted(hidden)
    waiting = sorted(merged, reverse=True)
    areas: dict[Area, Cell | None] = {}  # those that reach this row, with the cell that fills them
    previous, skipped = 0, 0
    for number, cells, is_hidden in rows:
        while waiting and waiting[-1].top <= number:
            area = waiting.pop()
            areas[area] = cells.get(area.left) if area.top == number else None
        areas = {area: cell for area, cell in areas.items() if area.bottom >= number}
        if is_hidden:
            skipped += 1
            if cells:
                sheet.omit("hidden rows")
            continue
        if not cells:
            continue
        for area, cell in areas.items():
            cells |= dict.fromkeys(range(area.left, area.right + 1), cell) if cell else {}
        if not hidden.isdisjoint(cells):
            sheet.omit("hidden columns")
        seen = {at - bisect_left(gaps, at): cell for at, cell in sorted(cells.items()) if at not in hidden}
        spans = [
            (area.left - bisect_left(gaps, area.left), area.right - bisect_left(gaps, area.right + 1))
            for area, cell in areas.items()
            if cell
        ]
        if row := _make_row(sheet, number, seen, spans, apart=bool(previous) and number > previous + skipped + 1):
            yield row
            previous, skipped = number, 0
        else:
            skipped += 1


def _make_row(
    sheet: Sheet, number: int, cells: dict[int, Cell], spans: list[tuple[int, int]], apart: bool
) -> Row | None:
    texts = [""] * (max(cells, default=0) + 1)
    for column, cell in cells.items():
        texts[column] = _show_cell(sheet, cell)
    filled = [cell for column, cell in cells.items() if texts[column].strip()]
    if not filled:
        return None
    bold = [cell.runs[0][1].bold for cell in filled]
    wide = tuple(sorted((first, last) for first, last in spans if first < last and texts[first].strip()))
    return Row(number, texts, wide, all(bold), filled[0].indent, bold[0] and not any(bold[1:]), apart)


def _show_cell(sheet: Sheet, cell: Cell) -> str:
    if not cell.runs:
        sheet.note(UnreadPart(_NO_SAVED_VALUES, sheet.locate()))
    shown = ""
    for text, look in cell.runs:
        if not look.omission:
            shown += show(text, look)
        elif text.strip():
            sheet.omit(look.omission)
    return shown if shown.isascii() and "\r" not in shown else normalise(shown)
