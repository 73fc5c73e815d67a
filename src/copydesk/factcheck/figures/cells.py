"""What a cited figure's place says of the way a sentence uses it: its column's year, its scale, sign and currency."""

import re
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from copydesk.factcheck.figures.cited import CitedFigure, scales_in
from copydesk.factcheck.figures.numerals import figures_in
from copydesk.factcheck.figures.readings import Figure

SCALE_NAMES = {10**3: "thousand", 10**6: "million", 10**9: "billion", 10**12: "trillion"}
_YEAR = re.compile(r"(?<![\d.,])(?:19|20)\d\d(?![.,]?\d)")
# Words that give a figure its sign. Those for a fall must stand next to it: in "fell to 5" it is no change.
_SIGN_BEFORE = re.compile(
    r"(?i)(?:\b(?:negative|minus|âm)(?:(?: [^\W\d]+){1,4} of)?"
    r"|\b(?:fell|dropped|declined|decreased|down|giảm)(?: by)?|\b(?:loss|outflow|fall|drop|decline|decrease) of)"
    r" (?:[A-Z]{0,3}[^\w\s]|[A-Z]{3} )?$"
)
_SIGN_AFTER = re.compile(r" (?:loss|outflow|fall|drop|decline|decrease)\b")
_HOW_CITED = re.compile(r"(?:Each of )?([^:“]+?) (is cited .+)")


class Objection(NamedTuple):
    text: str
    fault: Literal["column", "scale"] | None = None  # otherwise a doubt


def find_misuse(figure: Figure, sentence: str, places: list[CitedFigure]) -> Iterator[Objection]:
    """What is amiss with the figure at every one of the places where it is cited."""
    for check in (_check_year, _check_scale, _check_sign, _check_currency):
        objections = [check(figure, sentence, place) for place in places]
        if objections and all(objections):
            yield min(filter(None, objections), key=lambda objection: bool(objection.fault))


def merge_doubts(doubts: Iterable[str]) -> list[str]:
    """Each doubt once. Those that say the same of how several figures are cited become one, which names them all."""
    figures: dict[str, list[str]] = {}
    for doubt in dict.fromkeys(doubts):
        if found := _HOW_CITED.fullmatch(doubt):
            figures.setdefault(found[2], []).extend(found[1].split(", "))
        else:
            figures[doubt] = []
    return [
        f"{'Each of ' * (len(set(named)) > 1)}{', '.join(dict.fromkeys(named))} {said}" if named else said
        for said, named in figures.items()
    ]


def _check_year(figure: Figure, sentence: str, place: CitedFigure) -> Objection | None:
    own, named = set(_YEAR.findall(place.column)), set(_YEAR.findall(sentence))
    if not own or not named:
        return None
    beside = re.match(rf"(?: \w+)?,? (?:in|for|(?:trong |vào )?năm) (?:FY ?)?({_YEAR.pattern})", sentence[figure.end :])
    if own & ({beside[1]} if beside else named):
        return None
    said = f"{figure.text} is in the column “{place.column}”"
    # A column that is headed by a date may belong to a fiscal year with another number.
    is_plain = len(named) == 1 and all(each.year for each in figures_in(place.column))
    is_compared = re.search(r"(?i)\b(?:from|than|by|up|down|từ|so với)\b", sentence[: figure.start])
    if beside and is_plain and not is_compared and re.search(rf"{beside[1]}[^;:]*:", place.text):
        return Objection(f"{said}, not {beside[1]}. Give that year's figure, or this figure's year.", "column")
    return Objection(f"{said}: check the year that the sentence gives it.")


def _check_scale(figure: Figure, sentence: str, place: CitedFigure) -> Objection | None:
    scales = [scale for scale in place.scales if scale > 1]
    if not (scales and place.column and place.is_bare) or place.scales & scales_in(sentence):
        return None
    if not {reading.value for reading in figure.numbers} & {reading.mantissa for reading in place.figure.numbers}:
        return None
    written, name = figure.currency + figure.text, SCALE_NAMES.get(int(scales[0]), f"× {scales[0]:,f}")
    # A table in millions also has prices and amounts per share, which are seldom this large.
    is_total = figure.numbers[0].value >= 1000 and not re.search(r"(?i)\b(?:per|share|price|average|each)\b", sentence)
    if figure.currency and is_total and len(scales) == 1 and not re.search(r"(?i)\bper\b", place.text):
        return Objection(f"{written} lacks its table's scale. Write {written} {name}.", "scale")
    return Objection(f"{written} has no scale, but its table may mean {written} {name}.")


def _check_sign(figure: Figure, sentence: str, place: CitedFigure) -> Objection | None:
    is_aside = not place.column and f"({place.figure.text})" in place.text  # as in "thirty (30) days"
    is_worded = _SIGN_BEFORE.search(sentence[: figure.start]) or _SIGN_AFTER.match(sentence, figure.end)
    if place.figure.is_negative and not (figure.is_negative or is_worded or is_aside):
        return Objection(
            f"{figure.text} is cited as a negative: check that the sentence means a loss, fall or outflow."
        )
    return None


def _check_currency(figure: Figure, sentence: str, place: CitedFigure) -> Objection | None:
    ours, theirs = figure.currency, place.figure.currency
    if ours and theirs and ours != theirs and len(ours) == len(theirs):
        return Objection(f"{figure.text} is cited in {theirs}, not in {ours}.")
    return None
