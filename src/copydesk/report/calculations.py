"""A figure's working as its reader sees it: the arithmetic, where each operand comes from, and the result."""

import re
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from itertools import islice, product

from copydesk.factcheck.checks import read_lines
from copydesk.factcheck.evidence import EvidenceLine
from copydesk.factcheck.figures import calculation
from copydesk.factcheck.figures.check import FigureCheck
from copydesk.factcheck.figures.cited import CitedFigure, read_cited, split_row
from copydesk.factcheck.figures.numerals import normalise
from copydesk.factcheck.figures.readings import ONE, Figure, Reading, is_rounding_of
from copydesk.report.content import Calculation, Operand

WORDS_BEFORE, WORDS_AFTER = 7, 4  # that name a figure of a sentence

Cite = Callable[[EvidenceLine], int | None]


def describe_calculations(found: FigureCheck, lines: Sequence[EvidenceLine], cite: Cite) -> list[Calculation]:
    """One for each step that code redid. `cite` gives a line's citation."""
    cited = [(place, line) for line in lines for place in read_cited(read_lines([line]))] if found.results else []
    # A row's cell names a figure best, and a line's context worst.
    cited.sort(key=lambda each: (not each[0].column, each[0].text != each[1].quote.text))
    steps = {step.text: (figure, step) for figure, step in sorted(found.results, key=lambda each: bool(each[0]))}
    described = []
    for figure, step in steps.values():
        values, result = _choose_values(step, figure)
        if result is None:
            continue
        operands = {}
        for term, value in zip(step.operands, values, strict=True):
            place, line = next((each for each in cited if term.is_in(each[0].figure)), (None, None))
            name, number = (_name(place, line), cite(line)) if place and line else ("", None)
            operands[value] = Operand(value=f"{value:f}", name=name, citation=number)
        described.append(
            Calculation(
                figure=figure.text if figure else "",
                expression=_space(step.template).format(*(f"{value:f}" for value in values)),
                operands=list(operands.values()),
                result=_round(result, figure),
            )
        )
    return described


def _choose_values(step: calculation.Calculation, figure: Figure | None) -> tuple[list[Decimal], Decimal | None]:
    """The operands as they were typed, and the result. Where their scales differ, only their full sizes give it."""
    trials = list(_read_operands(step))
    results = [(values, step.evaluate(values)) for values in trials]
    digits = [Reading(reading.mantissa) for reading in figure.numbers] if figure else []
    for values, result in results:
        sizes = [abs(result).scaleb(power) for power in (0, 2, -3, -6, -9, -12, 3)] if result is not None else []
        if any(is_rounding_of(reading, size) for reading in digits for size in sizes):
            return values, result
    return results[0]


def _read_operands(step: calculation.Calculation) -> Iterator[list[Decimal]]:
    typed = [term.typed for term in step.operands]
    scales = [term.figure.numbers[0].scale for term in step.operands]
    if len({scale for term, scale in zip(step.operands, scales, strict=True) if not term.is_constant}) == 1:
        yield typed
    yield [_plain(value * scale) for value, scale in zip(typed, scales, strict=True)]
    sizes = [[term.typed] if term.is_constant else [_plain(r.value) for r in term.readings] for term in step.operands]
    yield from map(list, islice(product(*sizes), calculation.MAX_TRIALS))


def _plain(number: Decimal) -> Decimal:
    return number.quantize(ONE) if number == number.to_integral() and number < 10**24 else number.normalize()


def _space(template: str) -> str:
    """With a space around each operator, and none after a minus sign."""
    return re.sub(r"(?<=[})])([-+*/^])", r" \1 ", template.replace(" ", "")).replace(",", ", ")


def _round(result: Decimal, figure: Figure | None) -> str:
    """To two decimals or four digits, and never more coarsely than the text."""
    own = max((-int(reading.mantissa.as_tuple().exponent) for reading in figure.numbers), default=0) if figure else 0
    text = f"{result:.{max(2, own, min(12, 3 - result.adjusted()) if abs(result) < 1 else 0)}f}"
    return text.rstrip("0").rstrip(".")


def _name(place: CitedFigure, line: EvidenceLine) -> str:
    """A cell's row and column, or else the words around the figure."""
    if place.column and (cells := split_row(place.text)):
        header, label = cells[0]
        group = [entry for entry in line.quote.context if entry not in line.passage.shared_context]
        return ", ".join([*group[-1:], *([label] if header != place.column else []), place.column])
    text, figure = normalise(place.text), place.figure
    before, after = text[: figure.start].split(" "), text[figure.end :].split(" ")
    words = " ".join(before[-WORDS_BEFORE:]) + figure.text + " ".join(after[:WORDS_AFTER])
    return f"{'…' * (len(before) > WORDS_BEFORE)}{words}{'…' * (len(after) > WORDS_AFTER)}"
