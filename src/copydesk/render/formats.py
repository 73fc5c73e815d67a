"""Text, numbers and dates as a report prints them."""

import re
from datetime import date, datetime
from decimal import Decimal
from functools import cache

from babel import Locale, UnknownLocaleError
from babel.dates import format_date as format_babel_date
from babel.numbers import format_decimal, get_decimal_symbol, get_group_symbol

from copydesk.text import one_line

_LIKE_A_CITATION = re.compile(r"[\[［]((?=[^\w\[\]［］]*\d)(?:[^\w\[\]［］]|\d)+)[\]］]")
_NO_BREAK_SPACE = re.compile(r"(?<=\S)([\xa0\u202f])(?=\S)")
_OPERATORS = {"*": "×", "/": "÷", "-": "−", "**": "^"}


def plain(text: str) -> str:
    """One line, in which a document's own [3] cannot be taken for one of our marks."""
    pieces = _NO_BREAK_SPACE.split(text)  # French sets them within numbers and before a colon
    pieces[::2] = map(one_line, pieces[::2])
    return _LIKE_A_CITATION.sub(r"⟦\1⟧", "".join(pieces).strip())


@cache
def locale_of(language: str) -> Locale:
    try:
        return Locale.parse(language.replace("-", "_"))
    except (ValueError, UnknownLocaleError):
        return Locale("en")


def format_number(number: float | Decimal, language: str) -> str:
    return format_decimal(number, locale=locale_of(language), decimal_quantization=False)


def format_date(day: str, language: str) -> str:
    """A YYYY-MM-DD date in words. Anything else stays as it is."""
    try:
        return format_babel_date(date.fromisoformat(day), "long", locale_of(language))
    except ValueError:
        return day


def localise_date(text: str, language: str) -> str:
    """A date as a reader writes it, "23 November 2026", in another language. Anything else stays as it is."""
    try:
        return text if language == "en" else format_date(f"{datetime.strptime(text, '%d %B %Y'):%Y-%m-%d}", language)
    except ValueError:
        return text


def localise_numbers(text: str, language: str) -> str:
    """Code's text, whose numbers are written as in English, with the language's separators. No digit changes."""
    locale = locale_of(language)
    marks = {ord(","): get_group_symbol(locale), ord("."): get_decimal_symbol(locale)}
    return re.sub(r"(?<=\d)[.,](?=\d)", lambda mark: mark[0].translate(marks), text)


def format_arithmetic(expression: str, language: str) -> str:
    """Code's arithmetic in print: "(8400.5 - 7500) / 7500" is "(8.400,5 − 7.500) ÷ 7.500" in Vietnamese."""

    def spell(found: re.Match[str]) -> str:
        if not found["whole"]:
            # Where the comma is the decimal mark, it cannot part a function's arguments too.
            return ("," if point == "." else ";") if found[0] == "," else _OPERATORS[found[0]]
        return format_number(int(found["whole"]), language) + (point + found["part"] if found["part"] else "")

    point = get_decimal_symbol(locale_of(language))
    return re.sub(r"(?P<whole>\d{1,25})(?:\.(?P<part>\d+))?|\*\*|[*/,-]", spell, expression)
