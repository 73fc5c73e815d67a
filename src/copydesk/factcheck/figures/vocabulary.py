"""The words for scales, months, quarters and units in many languages, from Babel's copy of the Unicode CLDR."""

import re
from collections.abc import Iterable, Iterator
from decimal import Decimal
from typing import TYPE_CHECKING, Literal

from copydesk.cache import build_once
from copydesk.language import NAMES

if TYPE_CHECKING:
    from babel import Locale

# Where two languages give a word different meanings, as they do "billion", the earlier one holds.
LANGUAGES = dict.fromkeys(
    [
        "en",
        "vi",
        "en_IN",
        *NAMES,
        "zh_Hant",
        "cs",
        "da",
        "el",
        "fi",
        "hi",
        "hu",
        "nl",
        "no",
        "pl",
        "ro",
        "sv",
        "tr",
        "uk",
    ]
)
# What each unit measures, and its size.
UNITS = {
    f"{measure}-{name}": (measure, Decimal(size))
    for measure, sizes in {
        "duration": "second=1 minute=60 hour=3600 day=86400 week=604800 month=2629800 quarter=7889400 year=31557600",
        "mass": "milligram=0.001 gram=1 kilogram=1000 tonne=1e6 ton=1e6 ounce=28.3495 pound=453.592",
        "length": "millimeter=0.001 centimeter=0.01 meter=1 kilometer=1000 inch=0.0254 foot=0.3048 mile=1609.344",
        "area": "square-meter=1 hectare=1e4 square-kilometer=1e6 square-foot=0.092903 acre=4046.86",
        "volume": "milliliter=0.001 liter=1 cubic-meter=1000 gallon=3.78541",
        "power": "watt=1 kilowatt=1e3 megawatt=1e6 gigawatt=1e9",
        "digital": "kilobyte=1 megabyte=1e3 gigabyte=1e6 terabyte=1e9",
    }.items()
    for name, size in (pair.split("=") for pair in sizes.split())
}
# The shorthand of accounts, which the CLDR lacks, by its power of ten.
_SHORTHAND = {
    12: "tn|trn|ngàn tỷ|ngàn tỉ|nghìn tỉ",
    9: "bn|bln|tỉ",
    7: "crores|千万|천만",
    6: "mn|mln|tr|trđ|百万|百萬|백만",
    5: "lakhs",
    3: "ngàn|tsd|千",
    -2: "%|per cent|percentage|percentage point|percentage points|pct|pp|ppt|điểm phần trăm|điểm %",
    -4: "basis point|basis points|bp|bps|điểm cơ bản",
}


@build_once
def scale_words() -> dict[str, Decimal]:
    """What "million", "Mrd", "億" and "por ciento" multiply by, in lower case."""
    words = {word: Decimal(10) ** power for power, names in _SHORTHAND.items() for word in names.split("|")}
    for locale in _locales():
        for word, scale in _scales_of(locale):
            if (
                len(word) > 2 or (len(word) == 2 and not word.isascii()) or is_unspaced(word)
            ):  # "M" and "B" differ from one language to the next
                words.setdefault(word, scale)
    return words | {f"{word}s": scale for word, scale in _scales_of(_locales()[0]) if len(word) > 2 and scale > 1}


@build_once
def month_names(english: bool = False) -> dict[str, int]:
    """The months' numbers by name, whole or abbreviated, in lower case."""
    names = {"sept": 9}
    for locale in _locales()[: 1 if english else None]:
        for context in ("format", "stand-alone"):
            for width in ("wide", "abbreviated"):
                for number, name in locale.months[context][width].items():
                    names.setdefault(_plain(name), number)
    return {name: number for name, number in names.items() if not re.search(r"\d", name)}


@build_once
def quarter_names() -> dict[str, int]:
    """The quarters' numbers by their names in full, such as "2. quartal"."""
    names = (pair for locale in _locales() for pair in locale.quarters["format"]["wide"].items())
    return {_plain(name): number for number, name in names}


@build_once
def unit_names() -> dict[str, str]:
    """The keys of `UNITS` by name, in lower case."""
    names: dict[str, str] = {}
    for locale in _locales():
        for unit in UNITS:
            for count in (1, 2, 5):
                names.setdefault(_name_unit(unit, count, locale), unit)
    symbols = {_name_unit(unit, 1, _locales()[0], "short"): unit for unit in UNITS}
    return {name: unit for name, unit in (names | symbols).items() if name not in ("", "in")}


@build_once
def currency_codes() -> str:
    """A pattern for the codes of ISO 4217."""
    return "|".join(_locales()[0].currencies)


def any_of(words: Iterable[str]) -> str:
    """A pattern for the longest of these words that stands whole."""
    ordered = sorted(words, key=len, reverse=True)
    spaced = "|".join(re.escape(word) for word in ordered if not is_unspaced(word))
    unspaced = "|".join(re.escape(word) for word in ordered if is_unspaced(word))
    return rf"(?:(?:{spaced})(?![^\W\d_])|{unspaced or '(?!)'})"


def is_unspaced(word: str) -> bool:
    """Whether the next word may follow it with no space, as in Thai, Chinese, Japanese and Korean."""
    return word[-1:] == "%" or "\u0e00" <= word[-1:] <= "\u0e7f" or word[-1:] >= "\u2e80"


@build_once
def _locales() -> list["Locale"]:
    from babel import Locale  # not before a figure is read: `copydesk check` imports this module

    return [Locale.parse(code) for code in LANGUAGES]


def _scales_of(locale: "Locale") -> Iterator[tuple[str, Decimal]]:
    for by_plural in locale.compact_decimal_formats.values():
        for patterns in by_plural.values():
            for size, form in patterns.items():
                if form.pattern.startswith("0"):
                    yield _plain(form.pattern.strip("0")), Decimal(10) ** (len(size) - form.pattern.count("0"))
    for count in (1, 2, 5):
        yield _name_unit("concentr-percent", count, locale), Decimal("0.01")


def _name_unit(unit: str, count: int, locale: "Locale", length: Literal["long", "short"] = "long") -> str:
    from babel.units import format_unit

    return _plain(format_unit(count, unit, length, locale=locale).replace(str(count), ""))


def _plain(name: str) -> str:
    return " ".join(name.replace("'", "").lower().split()).rstrip(".")
