"""Dates, quarters and times of day. A date is a day and a month, or a month alone; its year is a figure of its own."""

import re
from collections.abc import Callable
from decimal import Decimal

from copydesk.cache import build_once
from copydesk.factcheck.figures.amounts import amounts_in, scale_pattern
from copydesk.factcheck.figures.number_words import CARDINALS, ORDINALS, WORD, number_table, parse_words
from copydesk.factcheck.figures.readings import Figure, Reading
from copydesk.factcheck.figures.vocabulary import any_of, month_names, quarter_names

_QUARTERS = CARDINALS | ORDINALS | number_table("i ii iii iv") | {"final": 4}
_QUARTER = re.compile(
    r"(?:(?<![^\W\d_])q([1-4])(?!\d)|\b([1-4])q(?![a-z])|\b(first|second|third|fourth|final|[1-4])(?:st|nd|rd|th)?"
    r"(?<=\D)[ -](?:fiscal )?quarter|\b(?:quarter|qu[ýíy])(?: (?:thứ )?|: (?=\w+(?:;|$)))"
    r"(iv|i{1,3}|[1-4]|một|nhất|hai|ba|bốn|tư)\b(?![.,]\d|%))",
    re.I,
)
_TIME = re.compile(
    r"(?<![\d.,:])(?P<hour>2[0-3]|[01]?\d)"
    r"(?:(?::|h|\.(?=\d\d ?[ap]\.?m))(?P<minute>[0-5]\d)(?!\d)|(?:h| giờ)(?= [sct]))?"
    r"(?(minute)|(?= ?(?:[ap]\.?m|sáng|chiều|tối)\b))(?: ?(?:(?P<am>a\.?m|sáng)|(?P<pm>p\.?m|chiều|tối))\b)?",
    re.I,
)
_DAY = r"(?P<day>3[01]|[12]\d|0?[1-9])(?:st|nd|rd|th)?"
_MONTH_NUMBER = r"(?P<month>1[0-2]|0?[1-9])"


def take_dates(text: str, language: str) -> tuple[list[Figure], str]:
    """The figures, and the text with NULs in their places."""
    readers: list[tuple[re.Pattern[str], Callable[[re.Match[str]], Figure]]] = [(_QUARTER, _quarter)]
    readers += [(pattern, _date) for pattern in _date_patterns()]
    readers.append((_TIME, _time))
    if language != "en":
        quarter, dated, alone = _foreign_patterns()
        readers = [(dated, _foreign_date), *readers, (quarter, _quarter)]
        readers += [(alone, _foreign_date)] if language != "vi" else []
    found: list[Figure] = []
    for pattern, read in readers:
        if matches := list(pattern.finditer(text)):
            found += map(read, matches)
            text = pattern.sub(lambda match: "\0" * len(match[0]), text)
    return found, text


@build_once
def _date_patterns() -> list[re.Pattern[str]]:
    names = month_names(english=True)
    month = "(?P<month>" + "|".join([*map(str.title, names), *map(str.upper, names)]) + r")\b"
    alone = rf"(?![.,]?\d|\w|\s?(?:%|{scale_pattern()}))"
    patterns = (
        rf"(?<=\d{{4}}[-/.]){_MONTH_NUMBER}[-/.]{_DAY}(?!\d)",
        rf"{_DAY}([-/.])(?P<either>3[01]|[12]\d|0?[1-9])(?=\2(?:\d{{4}}|(?<=/)\d\d)\b)",
        rf"{_DAY}/(?P<either>3[01]|[12]\d|0?[1-9]){alone}",
        rf"(?i:(?:(?:(?<=ngày )|(?=\d+ tháng \d+,? (?:năm )?\d{{4}})){_DAY} |(?<!mỗi )(?<!một )\b)tháng "
        rf"(?P<month>1[0-2]|0?[1-9]|mười hai|mười một|giêng|chạp|{WORD})\b(?![.,]\d{{1,3}}\b))",
        rf"(?:(?:^|(?<=; ))(?i:tháng|month): (?=\d\d?(?:;|$))|\bT){_MONTH_NUMBER}\b",  # as tables have it
        rf"{_MONTH_NUMBER}[月월](?: ?{_DAY}[日일])?",
        rf"\b{_MONTH_NUMBER}(?=/\d{{4}}\b)",
        r"(?<=\b\d{4}-)(?P<month>0[1-9]|1[0-2])\b",
        rf"\b{_DAY}(?: day of | of |\.? |-){month}(?! \d\d?\b)",
        rf"(?<=\b[Ii]n ){month}(?= \d\d? [a-z])",  # "In May 12 shops closed"
        rf"\b{month}(?:\.? {_DAY}{alone})?",
    )
    return [re.compile(rf"(?<![\d.,]){pattern}") for pattern in patterns]


@build_once
def _foreign_patterns() -> tuple[re.Pattern[str], ...]:
    """A quarter, a day with its month, and a month alone."""
    months = [name for name in month_names() if name not in month_names(english=True)]
    patterns = (
        rf"(?<!\d){any_of(quarter_names())}",
        rf"(?<![\d.,]){_DAY}(?:\.|er|º)?[ -]?(?:de )?(?P<month>{any_of(months)})",
        rf"\b(?P<month>{any_of(name for name in months if len(name) > 2)})",
    )
    return tuple(re.compile(pattern, re.I) for pattern in patterns)


def _quarter(match: re.Match[str]) -> Figure:
    name = next(filter(None, match.groups()), match[0]).lower()
    number = _QUARTERS.get(name) or quarter_names().get(name) or (name if name.isdigit() else 0)
    return Figure(match[0], match.start(), [Reading(Decimal(number), kind="quarter")])


def _time(match: re.Match[str]) -> Figure:
    hour = int(match["hour"])
    hours = [hour % 12] if match["am"] else [hour % 12 + 12] if match["pm"] else [hour, hour % 12 + 12]
    readings = [Reading(Decimal(each * 100 + int(match["minute"] or 0)), kind="time") for each in hours]
    parts = [part for part in amounts_in(re.sub(r"\D", ";", match[0])) if int(part.text)]
    return Figure(match[0], match.start(), readings, parts=[] if match["am"] and not hour else parts)


def _date(match: re.Match[str]) -> Figure:
    fields = match.groupdict()
    day, name = int(fields.get("day") or 0), (fields.get("month") or fields["either"]).lower()
    named = month_names().get(name) or {"giêng": 1, "chạp": 12}.get(name) or parse_words(name)
    month = named or int(name if name.isdigit() else 0)
    dates = [(month, day), (day, month)] if "either" in fields else [(month, day)]
    figure = Figure(match[0], match.start(), [Reading(Decimal(m * 100 + d), kind="date") for m, d in dates if m <= 12])
    with_year = re.compile(r"[-/.]\d\d|,? \d{4}").match(match.string, match.end())
    if not figure.readings or ("either" in fields and not with_year):
        figure.parts = list(amounts_in(match[0]))
    # "May" and "April" are also a verb and a name, and "tháng năm" also means the passing years.
    figure.certain = bool(day or with_year or not re.fullmatch(r"\D{3,4}|march|april|august|ba|tư", name))
    return figure


def _foreign_date(match: re.Match[str]) -> Figure:
    """One language's month is another's ordinary word, as "out" and "set" are, so its day may be a plain number."""
    figure = _date(match)
    has_year = re.compile(r"\.?,? (?:de )?\d{4}").match(match.string, match.end())
    figure.parts = [] if has_year else list(amounts_in(match[0]))
    figure.certain = bool(match.groupdict().get("day"))
    return figure
