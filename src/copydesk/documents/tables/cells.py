"""A grid's rows, and what kind of thing a cell holds."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

# A "period" (a year, a date, a range, "12 months") is as much at home in a header as under one.
Kind = Literal["empty", "mark", "figure", "period", "words"]

CURRENCY_CODE = (
    "(?:AED|AUD|BRL|CAD|CHF|CNY|CZK|DKK|EUR|GBP|HKD|HUF|IDR|ILS|INR|JPY|KHR|KRW|LAK|MXN|MYR|NOK|NZD|PHP|PLN|RMB|RUB|SAR"
    "|SEK|SGD|THB|TRY|TWD|USD|VN[DĐ]|ZAR|Rp|Rs\\.?|RM|kr\\.?)"
)
CURRENCY = rf"(?:[A-Z]{{0,3}}[$£¥฿₠-₿]|{CURRENCY_CODE})"
TOTAL = re.compile(r"(?i)(?:(?:grand |sub-? ?)?totals?|tổng(?! (?:công ty|cục|giám đốc))(?: cộng| số)?|cộng)(?!\w)")

_NUMBER = r"(?:\d+(?:[.,'’]\d+|\s\d{3}(?!\d))*|[.,]\d+)(?:[eE][-+]?\d+)?"
_NOTE_MARK = r"(?:\s?(?:[*†‡⁰¹²³⁴-⁾ᵃ-ᵛ]+|\(\w\)))*"
_FIGURE = re.compile(
    rf"[-+−–(<>≤≥~±\s]*(?:{CURRENCY}[-+−–(\s]*)?{_NUMBER}[\s)]*(?:%|‰|[kKmMBx×đ]|bn|bps|pts?|{CURRENCY})?[\s)-]*{_NOTE_MARK}"
)
_YEAR = re.compile(rf"((?:19|20)\d\d){_NOTE_MARK}")
_PERIOD = re.compile(
    rf"\d+(?:\s?[-–/:]\s?\d+)+(?:[ T][\d:.+Z-]+)?|\d\d?\.\d\d?\.\d{{4}}|\d+\+|{_NUMBER}\s[^\W\d]+[²³]?"
    r"|(?:\d\d?[ -])?(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*\.?[ -](?:\d\d?, ?)?(?:\d\d){1,2}"
)
_MARK = re.compile(rf"(?i){CURRENCY}?\s*[-–—−]+\s*%?|n[./]?[am]\.?|nil|null|nan|tb[acd]|[.…:?*x✓✗☑☐]+|#[A-Z/0]+[!?]?")
_THOUSANDS = re.compile(rf"\(?{CURRENCY}? ?['’]?000s?\)?(?<!^000)")  # a unit, such as £000
_UNIT_NOTE = re.compile(
    r"(?i)(?:thousand|[mb]illion|\b(?:nghìn|ngàn|triệu|tỷ) (?:đồng|vn[dđ]|usd)|đơn vị tính|['’]000)s?\b"
    rf"|^(?:đvt|đơn vị|units?):|^\(?(?:in )?{CURRENCY} ?(?:[km]|bn|000)?\)?$|^\(in .*\)$"
)


class Row(NamedTuple):
    """One row of a grid."""

    number: int  # as a spreadsheet shows it, from 1
    cells: list[str]  # a merged cell's text stands in every place that it covers
    spans: tuple[tuple[int, int], ...] = ()  # of each cell merged across columns, its first and last index in `cells`
    bold: bool = False  # every filled cell is
    indent: float = 0  # of the first filled cell, in any unit that is the same for the whole grid
    bold_label: bool = False  # the first filled cell is bold, and the others are not
    apart: bool | None = None  # an empty row is above it. By default, a gap in the numbers says so

    @property
    def start(self) -> int:
        """The index of the first filled cell."""
        return next(index for index, cell in enumerate(self.cells) if cell)

    @property
    def label(self) -> str:
        return next(filter(None, self.cells))

    @property
    def texts(self) -> list[str]:
        """The filled cells, a merged one only once."""
        covered = {index for first, last in self.spans for index in range(first + 1, last + 1)}
        return [cell for index, cell in enumerate(self.cells) if cell and index not in covered]

    @property
    def is_lone(self) -> bool:
        """Whether only one cell is filled, as in a title, a note or the name of a group."""
        return len(self.texts) == 1 if self.spans else len(self.cells) - self.cells.count("") == 1

    def at(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""

    def is_merged(self, left: int, right: int) -> bool:
        return any(first <= left and right <= last for first, last in self.spans)


def tidy_rows(rows: Iterable[Row]) -> Iterator[Row]:
    """The rows that have text, without the spaces around it, and with `apart` set."""
    previous, was_empty = None, False
    for number, cells, spans, bold, indent, bold_label, apart in rows:
        stripped = list(map(str.strip, cells))
        if not any(stripped):
            was_empty = True
            continue
        if apart is None:
            apart = previous is not None and number > previous + 1
        if not indent and stripped[0] and cells[0].startswith(("  ", "\xa0")):
            indent = (len(cells[0]) - len(cells[0].lstrip())) / 2
        yield Row(number, stripped, spans, bold, indent, bold_label, apart or was_empty)
        previous, was_empty = number, False


@lru_cache(4096)
def kind_of(cell: str) -> Kind:
    if not cell:
        return "empty"
    if len(cell) > 40 or _THOUSANDS.fullmatch(cell):
        return "words"
    if _YEAR.fullmatch(cell):
        return "period"
    if _FIGURE.fullmatch(cell):
        return "period" if cell.count(".") == 2 and _PERIOD.fullmatch(cell) else "figure"
    if _PERIOD.fullmatch(cell):
        return "period"
    return "mark" if _MARK.fullmatch(cell) else "words"


def year_of(cell: str) -> int:
    """The year that a cell is, or 0."""
    found = _YEAR.fullmatch(cell)
    return int(found[1]) if found else 0


def has_year(text: str) -> bool:
    return bool(re.search(r"(?<!\d)(?:19|20)\d\d(?!\d)", text))


def has_digit(text: str) -> bool:
    return any(map(str.isdecimal, text))


def is_unit_note(text: str) -> bool:
    """Such as "(in millions)", "£m" or "ĐVT: đồng"."""
    return len(text) < 120 and bool(_UNIT_NOTE.search(text))


def used_columns(rows: Iterable[Row]) -> list[int]:
    return sorted({column for row in rows for column, cell in enumerate(row.cells) if cell})


def column_kinds(rows: Sequence[Row]) -> dict[int, Kind]:
    """The columns that hold figures or periods, going by most of their cells."""
    kinds: dict[int, Kind] = {}
    rows = [row for row in rows if not row.is_lone]
    for column in used_columns(rows):
        count = Counter(kind_of(row.at(column)) for row in rows)
        if count["figure"] + count["period"] > count["words"]:
            kinds[column] = "figure" if 2 * count["figure"] >= count["period"] else "period"
    return kinds


def plain_line(row: Row) -> str:
    """A row as text. Only a label with its colon, or two cells side by side, are made a pair."""
    texts = [" ".join(text.split()) for text in row.texts]
    is_adjacent = "" not in row.cells[row.start : row.cells.index(row.texts[-1])]
    if len(texts) == 2 and is_adjacent and kind_of(texts[0]) == "words" and not is_unit_note(texts[1]):
        return f"{texts[0].rstrip(': ')}: {texts[1]}"
    return "".join(text + (" " if text.endswith(":") else "; ") for text in texts[:-1]) + texts[-1]
