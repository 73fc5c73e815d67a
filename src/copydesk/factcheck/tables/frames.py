"""What a cell's place in its table says of it: its period, its scale and its unit."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal

from copydesk.factcheck.claims import TableHead
from copydesk.factcheck.figures.amounts import currency_in, scale_pattern
from copydesk.factcheck.figures.cited import CitedFigure, scales_in, split_row
from copydesk.factcheck.figures.numerals import figures_in, normalise

PER = re.compile(r"(?i)\b(?:per|mỗi)\b")
_IN_BRACKETS = re.compile(r"\(([^()]+)\)")
_MID_YEAR = 700  # as a date's reading


@dataclass(frozen=True)
class Frame:
    head: TableHead
    label: str
    column: int

    @property
    def header(self) -> str:
        return self.head.headers[self.column + 1]

    @property
    def texts(self) -> tuple[str, str, str]:
        """Nearest first. The header over the labels often holds the whole table's unit."""
        return self.header, self.label, f"{self.head.headers[0]} {self.head.caption}".strip()

    def scales(self) -> Iterator[tuple[Decimal, str]]:
        """The scales that a bare number may have here, each with the text that names it."""
        own = [(scale, text) for text in self.texts[:2] for scale in sorted(scales_in(text))]
        shared = [(scale, self.texts[2]) for scale in sorted(scales_in(self.texts[2]), reverse=True)]
        for scale, text in own or shared:
            # A table in millions also has prices and amounts per share.
            if scale < 1 or not self.is_rate or (own and PER.search(text)):
                yield scale, text

    @property
    def is_rate(self) -> bool:
        return bool(PER.search(f"{self.header} {self.label}"))

    @property
    def has_own_scale(self) -> bool:
        return any(map(scales_in, self.texts[:2]))


def unit_in(text: str) -> str:
    """The unit that a header or caption gives in brackets: the last that names a scale, or else has no digit."""
    asides = _IN_BRACKETS.findall(text)[::-1]
    return next(filter(scales_in, asides), "") or next((each for each in asides if not re.search(r"\d", each)), "")


def measure_in(unit: str) -> str:
    """What is left of a unit without its scale and currency: the "tonnes" of "thousand tonnes"."""
    rest = re.sub(scale_pattern(), " ", unit.replace(currency_in(unit) or "\0", " "))
    return " ".join(re.findall(r"[^\W\d_]+", rest)).casefold()


def find_wrong_column(frame: Frame, place: CitedFigure, context: Sequence[str]) -> tuple[str, bool] | None:
    """The column that the frame names, if a cited cell is in another, and whether that is certain."""
    if not place.column:
        return None
    columns = [header for header, _ in split_row(place.text) if header]
    ours = [header.casefold() for header in frame.head.headers[1:]]
    is_swapped = place.column.casefold() in ours and frame.header.casefold() in map(str.casefold, columns)
    if is_swapped and place.column.casefold() != frame.header.casefold():
        return frame.header, True
    own = _periods(place.column)
    for kind, periods in own.items():
        text = next((text for text in frame.texts if kind in _periods(text)), "")
        named, offered = _periods(text), {each for column in columns for each in _periods(column).get(kind, ())}
        if len(named.get(kind, ())) != 1:
            continue
        (wanted,), is_certain = named[kind], True
        # A year that ends in its first half is often named after the one before.
        if kind == "year" and _ends_early(named) and "date" not in own:
            lag = _find_lag(max(offered, default=0), context)
            wanted, is_certain = wanted - (lag or 0), lag is not None or wanted - 1 not in periods
        elif kind == "year" and _ends_early(own) and "date" not in named:
            is_certain = wanted + 1 not in periods
        if wanted not in periods:
            return text, is_certain and wanted in offered
    return None


def _find_lag(latest: int, context: Sequence[str]) -> int | None:
    """By how much a table's years lag the dates on which they end, if its document says when the latest did."""
    ends = (periods for periods in map(_periods, context) if _ends_early(periods) and len(periods.get("year", ())) == 1)
    return next((lag for periods in ends if (lag := min(periods["year"]) - latest) in (0, 1)), None)


def _ends_early(periods: dict[str, set[int]]) -> bool:
    return any(day < _MID_YEAR for day in periods.get("date", ()))


def _periods(text: str) -> dict[str, set[int]]:
    """The years, quarters and dates that the text names. A day counts as its month."""
    periods: dict[str, set[int]] = {}
    for figure in figures_in(normalise(text)):
        if figure.year >= 1900:
            periods.setdefault("year", set()).add(figure.year)
        for reading in figure.readings:
            if reading.kind in ("quarter", "date"):
                value = int(reading.value)
                periods.setdefault(reading.kind, set()).add(value // 100 * 100 if reading.kind == "date" else value)
    return periods
