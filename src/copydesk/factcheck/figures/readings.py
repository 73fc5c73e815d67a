"""A figure as it is written, the ways in which it can be read, and what counts as rounding one."""

import re
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Literal

PERCENT = Decimal("0.01")
ONE = Decimal(1)

_HEDGE = re.compile(
    r"(?:\b(?:(?P<over>over|above|more than|at least|hơn|trên)|(?P<under>nearly|almost|under|less than|gần|dưới)"
    r"|about|around|roughly|approximately|some|close to|khoảng|xấp xỉ|chừng) |[~≈] ?)(?:VND|USD|US\$|[$€£])? ?$",
    re.I,
)


@dataclass(frozen=True)
class Reading:
    mantissa: Decimal  # 48.2 in "48.2 billion"; a date is month * 100 + day, and a time hour * 100 + minute
    scale: Decimal = ONE
    kind: Literal["number", "date", "quarter", "time"] = "number"

    @property
    def value(self) -> Decimal:
        return self.mantissa * self.scale

    @property
    def is_share(self) -> bool:
        return self.scale < 1

    @property
    def last_place(self) -> Decimal:
        """What one in its last written digit is worth."""
        return self.scale.scaleb(int(self.mantissa.as_tuple().exponent))


@dataclass
class Figure:
    text: str
    start: int
    readings: list[Reading]
    certain: bool = True  # false for what may be no figure at all: "one", "năm", the 2 of "CO2"
    parts: list["Figure"] = field(default_factory=list)  # "12 345" and "15/3" may each be two numbers
    is_name: bool = False  # 3M, 10-K, FY2018
    is_negative: bool = False  # by a minus sign or brackets; its readings have no sign
    currency: str = ""
    unit: str = ""  # a key of `vocabulary.UNITS`

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def numbers(self) -> list[Reading]:
        return [reading for reading in self.readings if reading.kind == "number"]

    @property
    def year(self) -> int:
        """The year that it may be, as 2025 and the 25 of "FY25" may, or 0."""
        years = (int(r.value) for r in self.numbers if r.scale == ONE and 1000 <= r.value < 2100)
        return next(years, 0) if self.text.isdigit() and not self.currency else 0


def is_rounding_of(reading: Reading, value: Decimal, before: str = "") -> bool:
    """Whether this is an honest way to write the value, given the words before it."""
    error = value - reading.value
    if abs(error) <= reading.last_place / 2:
        return True
    if abs(error) > value / 10:
        return False
    # Trailing zeros are rounding where the sentence says "about", or where three digits are left to be right.
    short = Reading(reading.mantissa.normalize(), reading.scale)
    place, hedge = short.last_place, _HEDGE.search(before[-30:])
    if hedge and hedge.lastgroup:
        return 0 < (error if hedge["over"] else -error) < place
    return bool(hedge or len(short.mantissa.as_tuple().digits) >= 3) and abs(error) < place / 2
