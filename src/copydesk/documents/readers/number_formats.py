"""A cell's value as text: a number with all its digits and the unit that its format shows, a date in ISO form.

Libraries that apply a format also round, and a sum of rounded figures is not the sheet's own.
"""

import datetime
import operator
import re
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from openpyxl.styles.numbers import is_date_format, is_timedelta_format
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_excel

from copydesk.documents.readers.characters import Look

_SECTION = re.compile(r'((?:"[^"]*"|\[[^\]]*\]|[\\_*].|[^;])*);')
_TOKEN = re.compile(r'(?i)"[^"]*"|\[[^\]]*\]|[\\_*].|general|e[-+]0+|.')
_DIGITS = re.compile(r"(?i)[0#?@]|general|e[-+]0+")
_CONDITION = re.compile(r"\[([<>=]{1,2})(-?\d+(?:\.\d+)?)\]")
_COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "=": operator.eq}
_PADDING = " \xa0()-−–+"


class _Section(NamedTuple):
    """One of the forms that a format has, for positive numbers, negative ones and zero."""

    before: str
    after: str
    digits: str  # their places and what stands between them, such as "#,##0.00" or "000-0000"
    scale: float
    condition: tuple[str, float] | None


def show_value(value: object, code: str, look: Look) -> tuple[str, Look]:
    """The text for a value in the number format `code`, and its look, which is hidden if the format shows nothing."""
    if isinstance(value, bool):
        return str(value).upper(), look
    if isinstance(value, int | float):
        text = f"{value:.15g}" if code == "General" else _show_number(value, _parse(code))
        return (text, look) if text or not value else (str(value), look._replace(hidden=True))
    if isinstance(value, datetime.datetime | datetime.time | datetime.timedelta):
        return show_time(value, code), look
    return str(value), look._replace(hidden=True) if code.endswith(";;;") else look


def read_stored_number(number: float, code: str, counts_from_1904: bool = False) -> object:
    """The date or the duration that a number stands for in this format, or else the number."""
    if is_date_format(code):
        with suppress(OverflowError, ValueError):
            return from_excel(number, MAC_EPOCH if counts_from_1904 else WINDOWS_EPOCH, is_timedelta_format(code))
    return number


def show_time(value: datetime.datetime | datetime.time | datetime.timedelta, code: str = "") -> str:
    if isinstance(value, datetime.timedelta):
        minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
        return f"{'-' * (value.days < 0)}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    if isinstance(value, datetime.time):
        return value.isoformat("seconds")
    text = value.isoformat(" ", "seconds").removesuffix(" 00:00:00")
    fields = {token.lower() for token in _TOKEN.findall(code)}
    if "y" in fields and "d" not in fields:  # a month or a year is stored as its first day
        return text.removesuffix("-01" if "m" in fields else "-01-01")
    return text


def add_unit(number: float, before: str, after: str) -> str:
    """Such as "-$5.5" or "3.5 m". Whatever brackets or colour mark a negative number, it gets a minus sign."""
    if number < 0:
        before, after = before.strip(_PADDING), after.replace(")", "" if "(" not in after else ")").rstrip(" -")
    before, after = before.strip(), after.rstrip()
    before += " " * before[-1:].isalpha()
    if unit := after.strip():
        after = unit if unit == "%" or (unit == after and unit.isascii() and len(unit) < 3) else f" {unit}"
    return f"{'-' * (number < 0)}{before}{abs(number):.15g}{after}"


def _show_number(number: float, sections: list[_Section]) -> str:
    section = _choose(number, sections)
    if not number and not section.digits.strip("?") and re.search("[-–—]", section.before):
        section = sections[0]  # accountants show zero as a dash
    if not section.digits:
        return section.before.strip()
    if section.digits.count("0") > 1 and not re.search("[.,?#/Ee]", section.digits) and number >= 0:
        digits = list(f"{number * section.scale:0{section.digits.count('0')}.0f}")  # a code, such as 007 or 555-0100
        filled = [digits.pop() if place == "0" else place for place in reversed(section.digits)]
        return f"{section.before}{''.join([*digits, *reversed(filled)])}{section.after}".strip()
    if section.scale < 1 and sections[0].condition:  # "K" for some rows and "M" for others could not be added up
        return add_unit(number, section.before, "")
    return add_unit(number * section.scale, section.before, section.after)


def _choose(number: float, sections: list[_Section]) -> _Section:
    if sections[0].condition:
        for section in sections:
            if not section.condition or _COMPARISONS.get(section.condition[0], operator.ne)(
                number, section.condition[1]
            ):
                return section
        return _parse("General")[0]
    index = 0 if number > 0 else 1 if number < 0 else 2
    return sections[index if index < len(sections) else 0]


@lru_cache(1024)
def _parse(code: str) -> list[_Section]:
    return [_parse_section(section) for section in _SECTION.findall(f"{code or 'General'};")[:3]]


def _parse_section(code: str) -> _Section:
    tokens = _TOKEN.findall(code)
    places = [at for at, token in enumerate(tokens) if _DIGITS.fullmatch(token)]
    start, end = (places[0], places[-1] + 1) if places else (len(tokens), len(tokens))
    scale = 100.0 ** tokens.count("%")
    while tokens[end : end + 1] in ([","], ["."]):  # each comma after the digits divides by a thousand
        scale /= 1000 if tokens[end] == "," else 1
        end += 1
    start -= tokens[start - 1 : start] == ["."]
    before, digits, after = (
        "".join(map(_show_token, part)) for part in (tokens[:start], tokens[start:end], tokens[end:])
    )
    condition = _CONDITION.search(code)
    return _Section(before, after, digits, scale, (condition[1], float(condition[2])) if condition else None)


def _show_token(token: str) -> str:
    if token.startswith("[$"):  # a currency and its locale: [$€-407]
        return token[2:-1].partition("-")[0]
    if len(token) > 1 and token[0] in "[_*":  # a colour, or space
        return ""
    return token.strip('"').removeprefix("\\")
