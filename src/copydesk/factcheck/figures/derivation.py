"""Figures that follow from a few others with no working: sums, differences, ratios and changes."""

import re
from decimal import Decimal
from itertools import chain, permutations, product

from copydesk.factcheck.figures.calculation import Calculation, redo_working
from copydesk.factcheck.figures.cited import scales_in
from copydesk.factcheck.figures.numerals import normalise
from copydesk.factcheck.figures.readings import PERCENT, Figure, Reading, is_rounding_of

POINTS = re.compile(r"[ -](?:points?|điểm)\b")
MOST_RELATED = 14
CHANCE = 0.2  # the most that is allowed of a figure's matching some result by coincidence


def derive(stated: list[Figure]) -> list[Reading]:
    """What follows from a few figures without working: sums, differences, ratios and changes."""
    years = [Decimal(figure.year) for figure in stated if figure.year]
    plain, shares = [a - b for a, b in permutations(years, 2)], list[Decimal]()
    amounts = [figure.numbers for figure in stated if not figure.year]
    for a, b in chain.from_iterable(product(*pair) for pair in permutations(amounts, 2)):
        if a.is_share == b.is_share:
            (shares if a.is_share else plain).extend([a.value + b.value, a.value - b.value])
            if b.value:
                plain.append(a.value / b.value)
                shares += [a.value / b.value, abs(a.value - b.value) / b.value]
    for scale in {reading.scale for readings in amounts for reading in readings}:
        alike = [next((r.value for r in readings if r.scale == scale), Decimal(0)) for readings in amounts]
        (shares if scale < 1 else plain).append(sum(alike, Decimal(0)))
    return [*map(Reading, plain), *(Reading(share * 100, PERCENT) for share in shares)]


def find_derivation(figure: Figure, sentence: str, stated: list[Figure]) -> Calculation | None:
    """The arithmetic by which a figure that has no working follows from others of its sentence."""
    texts = [each.text for each in stated if each.numbers and not (each.year or each.is_name)]
    is_share = any(reading.is_share for reading in figure.numbers)
    forms = (
        ["({0}-{1})/{1}*100", "{0}/{1}*100", "{0}-{1}", "{0}+{1}"] if is_share else ["{0}-{1}", "{0}+{1}", "{0}/{1}"]
    )
    workings = [*(form.format(*pair) for form in forms for pair in permutations(texts, 2)), "+".join(texts)]
    steps = (step for working in workings for step in redo_working(working, stated))
    return next((step for step in steps if is_result(figure, normalise(sentence), step)), None)


def find_likely_derivation(figure: Figure, sentence: str, groups: list[list[Figure]]) -> Calculation | None:
    """The same from one of these groups, unless it has so many results that one would match by chance."""
    digits = max((len(reading.mantissa.normalize().as_tuple().digits) for reading in figure.numbers), default=0)
    for group in (group for group in groups if 1 < len(group) <= MOST_RELATED and not figure.year):
        if 2 * len(group) * (len(group) - 1) <= CHANCE * 10**digits:
            pairs = product(readings_in(figure, sentence), derive(group))
            is_found = any(is_close(ours, theirs, sentence[: figure.start]) for ours, theirs in pairs)
            if is_found and (step := find_derivation(figure, sentence, group)):
                return step
    return None


def is_close(ours: Reading, theirs: Reading, before: str) -> bool:
    """Whether it is a rounding, and not so coarse a one as "1 billion" is of 1.4 billion."""
    if not (ours.kind == theirs.kind == "number" and ours.is_share == theirs.is_share):
        return False
    return abs(ours.value - theirs.value) <= theirs.value / 6 and is_rounding_of(ours, theirs.value, before)


def readings_in(figure: Figure, sentence: str) -> list[Reading]:
    """A computed figure's readings: "3 points" is a share, and "(in millions)" holds for the whole sentence."""
    scales = {PERCENT} if POINTS.match(sentence, figure.end) else scales_in(sentence)
    return figure.numbers + [Reading(r.mantissa, scale) for r in figure.numbers if r.scale == 1 for scale in scales]


def is_result(figure: Figure, sentence: str, step: Calculation) -> bool:
    return any(step.gives(reading, sentence[: figure.start]) for reading in readings_in(figure, sentence))
