"""The check of one cell. A bare number is read on the scale, and for the period, that its table gives it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from decimal import Decimal

from copydesk.factcheck.checks import Checker, apply_check
from copydesk.factcheck.claims import Claim
from copydesk.factcheck.figures.amounts import currency_in
from copydesk.factcheck.figures.cells import SCALE_NAMES
from copydesk.factcheck.figures.check import FigureCheck, check_figures
from copydesk.factcheck.figures.cited import CitedFigure, scales_in
from copydesk.factcheck.figures.numerals import figures_in, normalise
from copydesk.factcheck.figures.readings import ONE, PERCENT, Figure, Reading
from copydesk.factcheck.separators import swap_separators
from copydesk.factcheck.tables.frames import PER, Frame, find_wrong_column, measure_in, unit_in

_NUMERAL = re.compile(r"\d(?:[\d.,' ]*\d)?")
_SCALES = {PERCENT: "%", Decimal("0.0001"): " basis points", ONE: ""} | {
    Decimal(scale): f" {name}" for scale, name in SCALE_NAMES.items()
}
_IN_VIETNAMESE = {Decimal(1000) ** n: f" {name}" for n, name in enumerate(["nghìn", "triệu", "tỷ", "nghìn tỷ"], 1)}
LARGE = 1000


@dataclass(frozen=True)
class Amount:
    number: Decimal  # with its sign
    scale: Decimal
    currency: str = ""
    measure: str = ""  # such as "days"
    unit: str = ""  # as the table words it, if it does


@dataclass(frozen=True)
class CheckedCell:
    claim: Claim
    amount: Amount | None = None  # if it passed, and is one number
    found: FigureCheck = field(default_factory=FigureCheck)


def check_cell(cell: Claim, frame: Frame, checker: Checker) -> CheckedCell:
    if cell.fault:
        return CheckedCell(cell)
    text = normalise(cell.text)
    figure = _find_only_number(text, checker.language)
    if not figure or not cell.cites or not set(cell.cites) <= checker.evidence.keys():
        return _check_words(cell, frame, checker)
    cell = replace(cell, text=text)
    trials = [_try(cell, figure, amount, frame, checker) for amount in _read_amounts(text, figure, frame, checker)]
    passed = [trial for trial in trials if not trial.claim.fault]
    if not passed:
        named = (trial for trial in trials if trial.claim.cause in ("column", "scale"))
        return CheckedCell(next(named, trials[0]).claim)
    return min(passed, key=lambda trial: (_is_scaled_ratio(trial), len(trial.claim.doubts)))


def _is_scaled_ratio(trial: CheckedCell) -> bool:
    return bool(trial.amount and trial.amount.scale > 1) and any(step.is_ratio for _, step in trial.found.results[-1:])


def _check_words(cell: Claim, frame: Frame, checker: Checker) -> CheckedCell:
    """A cell of words is checked as a sentence, and the figures in it against their columns."""
    claim = checker.check(cell)
    if claim.fault:
        return CheckedCell(claim)
    found = check_figures(claim.text, checker.read(claim.cites), claim.working, checker.question)
    if not re.search(r"\b(?:19|20)\d\d\b", claim.text):  # else it names its own period
        claim = _check_column(claim, frame, found.places, checker)
    return CheckedCell(claim, None, found)


def _find_only_number(text: str, language: str) -> Figure | None:
    """The figure, if the cell has nothing else but its sign, its currency and a word or two of unit."""
    figures = [figure for figure in figures_in(text, "en" if language == "en" else "other") if figure.certain]
    if len(figures) != 1 or not (figure := figures[0]).numbers or figure.is_name or not figure.text[0].isdigit():
        return None
    before, after = text[: figure.start], text[figure.end :]
    is_alone = not measure_in(before.replace("US$", "$")) and len(measure_in(after).split()) <= 2
    return (
        figure
        if is_alone and figure.readings == figure.numbers and not re.search(r"[\d<>≤≥]", before + after)
        else None
    )


def _read_amounts(text: str, figure: Figure, frame: Frame, checker: Checker) -> Iterator[Amount]:
    """What the cell may mean, the likeliest first."""
    measure = measure_in(text[figure.end :])
    readings = figure.numbers
    if "." in figure.text and checker.language == "en":
        readings = sorted(readings, key=lambda reading: reading.mantissa)
    elif "," in figure.text:
        readings = sorted(readings, key=lambda reading: reading.mantissa, reverse=checker.language == "en")
    for reading in readings:
        number = -reading.mantissa if figure.is_negative or re.match(r"\(.*\)$|–", text) else reading.mantissa
        is_bare = reading.scale == ONE and not (measure and not currency_in(text))
        scales = list(frame.scales()) if is_bare else []
        for scale, source in scales:
            currency = "" if scale < 1 else currency_in(text) or currency_in(source)
            yield Amount(number, scale, currency, measure_in(unit_in(source)) if scale > 1 else "", unit_in(source))
        if not (scales and frame.has_own_scale):
            unit = next(filter(None, map(unit_in, frame.texts[: 2 if scales else 3])), "") if is_bare else ""
            unit = "" if scales_in(unit) else unit
            currency = currency_in(text) or ("" if reading.is_share else currency_in(unit))
            yield Amount(number, reading.scale, currency, measure or measure_in(unit), unit)


def _write_out(text: str, figure: Figure, amount: Amount, frame: Frame, language: str) -> str:
    """The cell with its scale, and with English separators, so that it can be read in only one way."""
    size = abs(amount.number)
    digits = f"{size:f}" if figure.text.isdigit() and amount.scale == ONE else f"{size:,f}"  # it may be a year
    names = _SCALES | _IN_VIETNAMESE if language == "vi" else _SCALES  # a fault repeats them
    written = digits + names[amount.scale] if amount.scale in names else f"{size * amount.scale:,f}"
    sign, currency = "-" * (amount.number < 0), figure.currency + " " * figure.currency.isalpha()
    measure = text[figure.end :].lstrip(")") if measure_in(text[figure.end :]) else ""
    return f"{sign}{currency}{written}{measure}{' each' * frame.is_rate}"


def _try(cell: Claim, figure: Figure, amount: Amount, frame: Frame, checker: Checker) -> CheckedCell:
    """The cell's check, if it means this amount."""
    said, size = (
        _write_out(cell.text, figure, amount, frame, checker.language),
        Reading(abs(amount.number), amount.scale),
    )
    found = check_figures(said, checker.read(cell.cites), cell.working, checker.question, language="en")
    # The 10 of a title's "Form 10-K" is no source for a cell that a line gives.
    texts = {checker.evidence[id].quote.text for id in cell.cites}
    found.places = [place for place in found.places if place.text in texts] or found.places
    claim = apply_check(cell, found)
    if claim.cause == "figure" and amount.scale != figure.numbers[0].scale:
        claim = claim.fail("figure", f"Its table makes it {said}. {claim.fault}", figure.text)
    is_unscaled = amount.scale == ONE and not figure.year and not frame.is_rate
    claim = _check_scale(claim, size, frame, found) if is_unscaled and not claim.fault else claim
    claim = claim if claim.fault else _check_column(claim, frame, found.places, checker)
    if claim.fault:
        return CheckedCell(claim)
    if amount.number < 0 and found.places and not any(place.figure.is_negative for place in found.places):
        claim = replace(claim, doubts=(*claim.doubts, f"{cell.text} is cited with no sign: check that it is negative."))
    if checker.language == "vi" and re.search(r"[.,]", figure.text):
        claim = replace(claim, text=_NUMERAL.sub(swap_separators(f"{size.mantissa:,f}"), claim.text, count=1))
    # A row that was typed as Markdown gives each cell all its lines.
    holding = {place.text for place in found.places}
    cites = [id for id in claim.cites if checker.evidence[id].quote.text in holding]
    if cites and cites != claim.cites and not found.steps:
        narrowed = _try(replace(cell, cites=cites), figure, amount, frame, checker)
        if not narrowed.claim.fault and len(narrowed.claim.doubts) <= len(claim.doubts):
            return narrowed
    currency = amount.currency or "".join(currency_in(place.text) for place in found.places[:1] if amount.scale > 1)
    return CheckedCell(claim, replace(amount, currency=currency), found)


def _check_scale(claim: Claim, size: Reading, frame: Frame, found: FigureCheck) -> Claim:
    """A number that is taken with no scale: its source must have none, or it must be a ratio."""
    stated = next((scale for scale, _ in frame.scales() if scale > 1), None)
    sources = [place for place in found.places if place.is_bare and not PER.search(place.text)]
    sources = [place for place in sources if size.value <= 2 * place.figure.numbers[0].mantissa]  # else given in full
    cited = [max(place.scales) for place in sources if max(place.scales, default=ONE) > 1]
    cited = cited if len(cited) == len(found.places) else []
    for figure, step in found.results:
        if figure and step.has_scale and not step.is_ratio and max(step.sized, default=0) > 10 * size.value:
            cited.append(max(reading.scale for reading in step.readings))
    is_money = any(currency_in(text) for text in (claim.text, *frame.texts, *(place.text for place in sources)))
    if cited and (stated or (is_money and size.value >= LARGE)):
        name = SCALE_NAMES.get(int(cited[0]), f"× {cited[0]:,f}")
        fault = f"{claim.text} is cited in {name}s, and its table does not say so. Put that in its header or caption."
        return claim.fail("scale", fault, claim.text)
    if stated:
        return replace(
            claim, doubts=(*claim.doubts, f"{claim.text} is cited without the scale that the caption gives.")
        )
    return claim


def _check_column(claim: Claim, frame: Frame, places: list[CitedFigure], checker: Checker) -> Claim:
    contexts = {line.text: line.context for line in checker.read(claim.cites)}
    wrong = [find_wrong_column(frame, place, contexts.get(place.text, ())) for place in places]
    if not wrong or not all(wrong):
        return claim
    wanted, is_certain = min(filter(None, wrong), key=lambda each: each[1])
    said = f"{claim.text} is in the column “{places[0].column}”"
    if is_certain:
        return claim.fail("column", f"{said}, not “{wanted}”. Give that column's figure.", claim.text)
    return replace(claim, doubts=(*claim.doubts, f"{said}: check that this is “{wanted}”."))
