"""Finds the numbers, dates and quarters in a text, with every way that each can be read."""

import re
import unicodedata
from decimal import Decimal
from functools import lru_cache
from itertools import pairwise

from copydesk.cache import build_once
from copydesk.factcheck.figures.amounts import amounts_in, scale_pattern
from copydesk.factcheck.figures.dates import take_dates
from copydesk.factcheck.figures.number_words import number_words_in
from copydesk.factcheck.figures.readings import ONE, PERCENT, Figure, Reading
from copydesk.factcheck.figures.vocabulary import any_of, unit_names
from copydesk.language import language_of

_RANGE = re.compile(r"\s?(?:[-–—]|to|and|or|đến|tới|lên|xuống|và)\s?")
_ODD_FORMS = re.compile(r"(?![0-9])\d|[\uff01-\uff5e\xa0\u2009\u202f]")


def normalise(text: str) -> str:
    """NFC text, with ASCII in place of other scripts' digits, full-width signs and narrow spaces."""
    return _ODD_FORMS.sub(
        lambda odd: str(int(odd[0])) if odd[0].isdecimal() else unicodedata.normalize("NFKC", odd[0]),
        unicodedata.normalize("NFC", text),
    )


def figures_in(text: str, language: str = "") -> list[Figure]:
    """The figures of a normalised text, in order. `language` is as `guess_language` gives it."""
    language = language or guess_language(text)
    found, rest = take_dates(text, language)
    found += [*amounts_in(rest, language), *number_words_in(rest)]
    found.sort(key=lambda figure: figure.start)
    for figure in found:
        if figure.numbers and (unit := _unit_pattern().match(rest, figure.end)):
            figure.unit = unit_names().get(unit[1].lower(), "")
    for low, high in pairwise(found):
        between = text[low.end : high.start]
        if _RANGE.fullmatch(between):
            _share_range_scale(low, high)
        if _RANGE.fullmatch(between) or between == ", ":
            _continue_list(low, high)
        elif between in (" in ", " in every ", " out of "):
            _read_as_share(low, high)
        elif not between.strip():
            _add_up(low, high)
    return found


@lru_cache(maxsize=4096)
def guess_language(text: str) -> str:
    """The code of English or Vietnamese, "other" for prose in neither, or "" for too little prose to tell."""
    is_prose = ": " not in text and len(re.findall(r"\b[a-zß-ž]{2,}\b", text)) >= 3
    is_prose &= not re.search(r"(?i)\b(?:the|and|of|with|is|were|has)\b", text)
    return language_of(text) or ("other" if is_prose or re.search("[\u0370-\u0e7f\u3040-\ud7af]", text) else "")


def unnumbered(heading: str) -> str:
    """A heading without its section's number, which says nothing of its subject."""
    rest = re.sub(r"^(?:\d\d?(?:\.\d\d?)*[.)]?|[IVX]+[.)]) ", "", heading)
    return rest if rest != heading and rest[:1].isupper() and not re.match(scale_pattern(), rest) else heading


@build_once
def _unit_pattern() -> re.Pattern[str]:
    """The unit after a number, which a contract may repeat in brackets: "24 (twenty-four) months"."""
    return re.compile(
        rf"(?:\)| \([^()]{{1,40}}\))?[ -]?(?:calendar |fiscal |full |business |working )?({any_of(unit_names())})", re.I
    )


def _read_as_share(part: Figure, whole: Figure) -> None:
    """Reads "one in four" as 25% too."""
    for few, all_ in zip(part.numbers[:1], whole.numbers, strict=False):
        if 0 < few.value < all_.value <= 20:
            share = Reading(Decimal(round(few.value / all_.value * 100)), PERCENT)
            part.readings.append(share)
            whole.readings.append(share)


def _share_range_scale(low: Figure, high: Figure) -> None:
    """Gives both ends of a range what is written once: "43 to 48 billion", "12–15 March", "2024–25"."""
    bare = [reading.mantissa for reading in low.readings if reading == Reading(reading.mantissa)]
    for top in high.readings[:2]:
        if top.kind == "date":
            low.readings += [
                Reading(top.mantissa // 100 * 100 + mantissa, kind="date") for mantissa in bare if mantissa <= 31
            ]
        elif top.kind == "quarter":
            low.readings += [Reading(mantissa, kind="quarter") for mantissa in bare if low.text.isalpha()]
        elif top.scale != ONE and not low.year:
            low.readings += [Reading(mantissa, top.scale) for mantissa in bare]
    if low.year and re.fullmatch(r"\d\d", high.text) and high.start == low.end + 1:
        high.readings.append(Reading(Decimal(low.text[:2] + high.text)))


def _continue_list(first: Figure, second: Figure) -> None:
    """Reads a number like the one before it: the 11 of "tháng 10 và 11" is a month, the 4 of "quý 3, 4" a quarter."""
    for reading in first.readings if re.fullmatch(r"\d\d?", second.text) else []:
        step = 100 if reading.kind == "date" else 1
        if reading.kind != "number" and reading.mantissa + step == int(second.text) * step:
            second.readings.append(Reading(reading.mantissa + step, kind=reading.kind))


def _add_up(first: Figure, second: Figure) -> None:
    """Joins the halves of one amount, such as "1 tỷ 200 triệu" or "12tr5"."""
    for large, small in zip(first.readings[:1], second.readings, strict=False):
        if large.scale >= 10**6 and first.end == second.start and second.text.isdigit() and first.text.isascii():
            small = Reading(small.mantissa, large.scale.scaleb(-len(second.text)))
        if small.scale >= 1000 and small.value < large.scale and large.mantissa == int(large.mantissa):
            whole = Reading(large.mantissa + small.value / large.scale, large.scale)
            first.readings, second.readings = [whole], [whole]
