"""What follows from the cited dates and terms: the day on which a term ends, and the time between two dates."""

import re
from calendar import monthrange
from contextlib import suppress
from datetime import date, timedelta
from decimal import Decimal
from itertools import combinations, product

from copydesk.factcheck.figures.cited import CitedFigure
from copydesk.factcheck.figures.readings import Figure, is_rounding_of
from copydesk.factcheck.figures.vocabulary import UNITS

MAX_DATES, MAX_TERMS = 12, 6
_MONTHS = {"duration-month": 1, "duration-quarter": 3, "duration-year": 12}
_DAYS = {"duration-day": 1, "duration-week": 7}
_WORKING_DAY = "duration-working day"


def explain_date(figure: Figure, figures: list[Figure], cited: list[CitedFigure]) -> str:
    """The cited date and terms that lead to this date or year of the sentence, or ""."""
    terms = list(dict.fromkeys((c.figure.numbers[0].value, c.figure.unit) for c in cited if _is_term(c.figure)))
    if any(re.search(r"(?i)(?:business|working) day|ngày làm việc", each.text) for each in cited):
        terms = [*terms, *((count, _WORKING_DAY) for count, unit in terms if unit == "duration-day")]
    moves = list(product((1, -1), terms[:MAX_TERMS]))
    day = _day_of(figure, figures)
    year = figure.year or _year_of(figure, figures)
    if not day:
        starts = [(start, sign * count) for start in _years(cited) for sign, (count, unit) in moves if "year" in unit]
        if sums := [f"{start} {count:+} years" for start, count in starts if start + count == year]:
            return sums[0]
    wanted = {int(reading.value) for reading in day.readings} if day else set()
    for start, path in product(_dates(cited), [*combinations(moves, 1), *combinations(moves, 2)]):
        with suppress(ValueError, OverflowError):
            end = start
            for sign, (count, unit) in path:
                end = _add_term(end, sign * count, unit)
            # A term may count its first day, or end on the day before.
            for last in (end, end - timedelta(1), end + timedelta(1)):
                is_day = not day or wanted & {last.month * 100 + last.day, last.month * 100}
                if is_day and year in (0, last.year):
                    steps = (f"{'+' if sign > 0 else '-'} {n} {unit.split('-')[1]}s" for sign, (n, unit) in path)
                    return " ".join([start.isoformat(), *steps])
    return ""


def is_period(figure: Figure, cited: list[CitedFigure]) -> bool:
    """Whether this length of time is one that the cited years or dates span, or a usual period of accounts."""
    if not _is_term(figure):
        return False
    years, size = _years(cited), UNITS[figure.unit][1]
    spans = {abs(a - b) + ends for a, b in combinations(years, 2) for ends in (0, 1)} | {len(years)}
    lengths = [span * UNITS["duration-year"][1] / size for span in spans if span and "year" in figure.unit]
    days = {abs((a - b).days) + ends for a, b in combinations(_dates(cited), 2) for ends in (0, 1)}
    lengths += [count * UNITS["duration-day"][1] / size for count in days]
    is_dated = years or any(r.kind in ("date", "quarter") for each in cited for r in each.figure.readings)
    if is_dated and figure.unit == "duration-month" and not any(_is_term(each.figure) for each in cited):
        lengths += map(Decimal, (3, 6, 9, 12))
    return any(is_rounding_of(reading, length) for reading in figure.numbers for length in lengths)


def _is_term(figure: Figure) -> bool:
    return figure.unit in _MONTHS | _DAYS and not figure.year and figure.numbers[0].value < 10_000


def _years(cited: list[CitedFigure]) -> list[int]:
    return sorted({each.figure.year for each in cited if each.figure.year >= 1900})


def _dates(cited: list[CitedFigure]) -> list[date]:
    found: dict[date, None] = {}
    for at, each in enumerate(cited):
        near = [other.figure for other in cited[max(0, at - 2) : at + 3] if other.text == each.text]
        for reading in each.figure.readings:
            if reading.kind == "date":
                with suppress(ValueError):
                    found[date(_year_of(each.figure, near), *divmod(int(reading.value), 100))] = None
    return list(found)[:MAX_DATES]


def _year_of(day: Figure, figures: list[Figure]) -> int:
    after = [each for each in figures if 0 <= each.start - day.end <= len(", năm ")]
    return next((each.year for each in [*after, *(f for f in figures if 0 <= day.start - f.end <= 2)] if each.year), 0)


def _day_of(figure: Figure, figures: list[Figure]) -> Figure | None:
    """The figure if it is a date, or the date whose year it is."""
    days = (each for each in figures if any(reading.kind == "date" for reading in each.readings))
    return next((day for day in days if day is figure or _year_of(day, [figure])), None)


def _add_term(start: date, count: Decimal, unit: str) -> date:
    if unit == _WORKING_DAY:  # Monday to Friday: holidays are not known
        weeks, day = divmod(min(start.weekday(), 4 if count > 0 else 5) + int(count), 5)
        return start + timedelta(7 * weeks + day - start.weekday())
    if unit in _DAYS:
        return start + timedelta(int(count * _DAYS[unit]))
    year, month = divmod(start.year * 12 + start.month - 1 + int(count * _MONTHS[unit]), 12)
    return date(year, month + 1, min(start.day, monthrange(year, month + 1)[1]))
