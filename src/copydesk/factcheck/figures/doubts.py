"""Why a figure that is not cited may still be true. Code cannot settle these, and points them out to the reviewer."""

import re
from itertools import product

from copydesk.factcheck.figures.cited import CitedFigure, CitedText
from copydesk.factcheck.figures.numerals import guess_language
from copydesk.factcheck.figures.periods import is_period
from copydesk.factcheck.figures.readings import ONE, Figure, Reading, is_rounding_of
from copydesk.factcheck.figures.vocabulary import UNITS

_DEGREES = re.compile(r" ?(?:[°º] ?|degrees |độ )([CF])")
_LIST_BREAK = re.compile(r"[,;、] ?(?:and |và )?(?!\d{3}\b)| (?:and|và) ")


def find_excuse(
    figure: Figure, sentence: str, known: list[Figure], cited: list[CitedFigure], lines: list[CitedText]
) -> str:
    """The doubt, or "" if the figure is baseless. `known` are the sentence's figures that have a basis."""
    if figure.is_name or _may_be_the_quarter(figure, known, cited):
        return f"The cited lines do not name {_whole_word(figure, sentence)}: check that they are about it."
    if figure.year and any(abs(figure.year - other.year) == 1 for other in known):
        return f"The cited lines do not name {figure.text}: check that they mean that year."
    if source := _find_conversion(figure, sentence, cited) or _find_temperature(figure, sentence, cited):
        return f"{figure.text} is converted from the cited {source}: check that both measure the same thing."
    if is_period(figure, cited):
        return f"The period of {figure.text} {figure.unit.split('-')[1]}s is not stated: check it against the dates."
    if place := _find_unscaled(figure, cited):
        return f"The cited {place.figure.text} has no unit that code can read: check that it means {figure.text}."
    if _is_yardstick(figure, sentence, lines):
        return f"{figure.text} is not in the cited lines: check that it only stands for none, or for the whole."
    if _may_be_a_count(figure, sentence, lines):
        return f"{figure.text} is not in the cited lines: check that it counts what they list."
    if _is_small_number(figure) and any(guess_language(line.text) == "other" for line in lines):
        return f"Code did not find {figure.text}, but cannot read numbers that are spelled out in this language."
    return ""


def _may_be_the_quarter(figure: Figure, known: list[Figure], cited: list[CitedFigure]) -> bool:
    """A date may lie in any quarter of a fiscal year, so only lines that name other quarters alone rule one out."""
    if not any(reading.kind == "quarter" for reading in figure.readings):
        return False
    kinds = {reading.kind for each in cited for reading in each.figure.readings}
    is_compared = any(reading.kind == "quarter" for other in known for reading in other.readings)
    return is_compared or "date" in kinds or "quarter" not in kinds


def _find_conversion(figure: Figure, sentence: str, cited: list[CitedFigure]) -> str:
    measure, size = UNITS.get(figure.unit, ("", ONE))
    for source in (each.figure for each in cited if measure and each.figure.unit.startswith(measure)):
        for ours, theirs in product(figure.numbers, source.numbers):
            value = theirs.value * UNITS[source.unit][1] / size
            if abs(value - ours.value) <= value / 20 and is_rounding_of(ours, value, sentence[: figure.start]):
                return f"{source.text} ({source.unit.partition('-')[2]})"
    return ""


def _find_temperature(figure: Figure, sentence: str, cited: list[CitedFigure]) -> str:
    """The cited temperature that this one is in the other of Celsius and Fahrenheit."""
    if not (ours := _DEGREES.match(sentence, figure.end)):
        return ""
    for each in (each for each in cited if each.figure.numbers):
        if (theirs := _DEGREES.match(each.text, each.figure.end)) and theirs[1] != ours[1]:
            source = each.figure.numbers[0].value * (-1 if each.figure.is_negative else 1)
            value = source * 9 / 5 + 32 if ours[1] == "F" else (source - 32) * 5 / 9
            if any(is_rounding_of(reading, abs(value), sentence[: figure.start]) for reading in figure.numbers):
                return each.figure.text + theirs[0]
    return ""


def _find_unscaled(figure: Figure, cited: list[CitedFigure]) -> CitedFigure | None:
    """A bare number that is this figure in a unit which was not cited with it, or a fraction that is this share."""
    for ours, place in product(figure.numbers, (each for each in cited if each.is_bare)):
        number = place.figure.numbers[-1].mantissa if ours.is_share else place.figure.numbers[0].mantissa
        if ours.is_share and number < 1 and number and is_rounding_of(ours, number):
            return place
        is_amount = ours.is_share and (place.figure.currency or number >= 1000)
        has_scale = any((scale < 1) == ours.is_share for scale in place.scales)
        if place.column and ours.scale != ONE and not has_scale and not is_amount:
            digits = len(ours.mantissa.as_tuple().digits)
            scales = [ours.scale / 1000**n for n in range(3 if ours.scale > 1 and digits > 1 else 1)]
            if any(is_rounding_of(ours, number * scale) for scale in scales if scale != ONE):
                return place
    return None


def _is_yardstick(figure: Figure, sentence: str, lines: list[CitedText]) -> bool:
    """Whether it is the 0, 1 or 100% that something is compared with, or the zero that a table writes as a dash."""
    values = {reading.value for reading in figure.numbers}
    if re.search(r"(?i)\b(?:above|below|under|over|than|each|every|per|trên|dưới|hơn) \W?$", sentence[: figure.start]):
        return bool(values & {0, 1})
    return 0 in values and any(re.search(r"(?i): \W? ?(?:[-–—]|nil|none)(?:;|$)", line.text) for line in lines)


def _may_be_a_count(figure: Figure, sentence: str, lines: list[CitedText]) -> bool:
    if figure.currency or figure.year or not re.match(r"[ -][^\W\d]", sentence[figure.end :]):
        return False
    # A line may list things too, unless it is a row, or gives a number of its own for them.
    counted = re.escape(re.split(r"\W", sentence[figure.end + 1 :])[0])
    prose = (line.text for line in lines if not re.search(rf": [^;]*; [^;]*: |\d {counted}\b", line.text))
    most = max(
        [len(lines), *(len(_LIST_BREAK.split(text)) for text in prose if re.search(r" (?:and|và) |[;、]", text))]
    )
    is_measure = figure.unit and not (figure.unit.startswith("duration") and len(lines) > 1)
    return not is_measure and any(Reading(ONE * count) in figure.readings for count in range(1, most + 1))


def _is_small_number(figure: Figure) -> bool:
    return not figure.currency and any(r.scale == ONE and r.value in range(21) for r in figure.numbers)


def _whole_word(figure: Figure, sentence: str) -> str:
    before = re.split(r"[^\w-]", sentence[: figure.start])[-1]
    return before + figure.text + re.split(r"[^\w-]", sentence[figure.end :])[0]
