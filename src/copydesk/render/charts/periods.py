"""Where labels such as "FY2022", "Quý IV/2023" or "Mar 2024" stand in time."""

import re
from collections.abc import Sequence
from functools import cache

from babel import Locale

from copydesk.language import without_accents

_YEAR = re.compile(
    r"(?<!\d)((?:19|20)\d\d)(?:[-–/](?:\d{4}|\d\d(?=\D*$)))?(?!\d)|(?:(?<=fy)|(?<=fy )|(?<=['’]))(\d\d)\b"
)
_DATE = re.compile(r"(?<!\d)(?:(\d{4})[-/.](\d\d?)[-/.](\d\d?)|(\d\d?)[-/.](\d\d?)[-/.](\d{4}))(?!\d)")
_YEAR_AND_MONTH = re.compile(r"(?<!\d)(\d{4})[-/](0[1-9]|1[0-2])(?!\d)")
_ROMAN = {"i": 1, "ii": 2, "iii": 3, "iv": 4}
# How many a year has, and how one is written once the year is taken out.
_PARTS = [
    (4, re.compile(r"\b(?:q|quy|quarter)[ .]?([1-4]|iv|i{1,3})\b|\b([1-4])(?:q|(?:st|nd|rd|th) quarter)\b")),
    (2, re.compile(r"\bh([12])\b|\b([12])h\b")),
    (53, re.compile(r"\b(?:w|week|tuan) ?(\d\d?)\b")),
    (12, re.compile(r"\b(?:t|m|thang) ?(\d\d?)\b|^\W*(\d\d?)\W*$")),
]


def place_in_time(labels: Sequence[str], locale: Locale) -> list[float] | None:
    """Each label's time in years, or None unless they are different periods of one thing, with a sure order."""
    plain = [without_accents(label) for label in labels]
    if times := _read_dates(plain, locale):
        return times if len(set(times)) == len(times) else None
    periods = [_read_period(label, locale) for label in plain]
    years, parts, rests = (list(each) for each in zip(*periods, strict=True)) if periods else ([], [], [])
    times = [(year or 0) + (part or 0) for year, part in zip(years, parts, strict=True)]
    if len(set(times)) < max(2, len(times)) or len(set(rests)) > 1 or len({part is None for part in parts}) > 1:
        return None
    if None not in years:
        return times
    # With no year, Q4 may well come before Q1: only a list that runs one way is sure.
    return times if not any(years) and times in (sorted(times), sorted(times, reverse=True)) else None


def _read_dates(labels: list[str], locale: Locale) -> list[float] | None:
    found = [date for label in labels if (date := _DATE.search(label))]
    if len(found) < len(labels) or len({_DATE.sub("", label) for label in labels}) > 1:
        return None
    dates = [[int(part) for part in (date.group(1, 2, 3) if date[1] else date.group(6, 5, 4))] for date in found]
    may_swap = not any(date[1] for date in found) and all(day <= 12 for _, _, day in dates)
    if may_swap and (any(month > 12 for _, month, _ in dates) or locale.date_formats["short"].pattern[0] == "M"):
        dates = [[year, day, month] for year, month, day in dates]
    return [year + (month - 1) / 12 + (day - 1) / 372 for year, month, day in dates]


def _read_period(label: str, locale: Locale) -> tuple[int | None, float | None, str]:
    """The year, how far into it the period starts, and the words that are left, less any in brackets."""
    year, part = None, None
    if found := _YEAR_AND_MONTH.search(label):
        is_span = int(found[2]) == int(found[1]) % 100 + 1  # 2008/09
        year, part = int(found[1]), None if is_span else (int(found[2]) - 1) / 12
    elif found := _YEAR.search(label):
        year = int(found[1] or f"20{found[2]}")
    label = label.replace(found[0], " ", 1) if found else label
    for in_a_year, pattern in _PARTS:
        if part is None and (found := pattern.search(label)):
            number = found[found.lastindex or 0]
            part, label = ((_ROMAN.get(number) or int(number)) - 1) / in_a_year, label.replace(found[0], " ", 1)
    months = _month_names(locale)
    if part is None and (name := next((word for word in re.findall(r"\w+", label) if word in months), None)):
        day = re.search(r"\b\d\d?\b", label)
        part = (months[name] - 1) / 12 + (int(day[0]) - 1 if day else 0) / 372
        # A fiscal year's months do not start in January.
        year, label = None if "fy" in label else year, re.sub(rf"{name}|\b\d\d?\b", " ", label)
    return year, part, " ".join(re.findall(r"\w{2,}", re.sub(r"\(.*?\)", "", label)))


@cache
def _month_names(locale: Locale) -> dict[str, int]:
    return {"sept": 9} | {
        without_accents(name).rstrip("."): number
        for each in (Locale("en"), locale)
        for width in ("wide", "abbreviated")
        for number, name in each.months["format"][width].items()
    }
