"""The figure check: each figure of a sentence is in the text that it cites, or is recomputed from figures that are."""

import ast
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from functools import lru_cache
from itertools import chain, islice, permutations, product

from copydesk.agents.tools.calculator import evaluate
from copydesk.factcheck.numerals import ONE, PERCENT, Figure, Reading, amounts_in, figures_in, loose_scales
from copydesk.language import language_of

MAX_OPERANDS = 14  # a year's months, their count, and one to spare
MAX_EXPRESSIONS = 6
_SCALE_CONSTANTS = {100, 10**3, 10**6, 10**9}
_HEDGE = re.compile(
    r"(?:\b(?:(?P<over>over|above|more than|at least|hơn|trên)|(?P<under>nearly|almost|under|less than|gần|dưới)"
    r"|about|around|roughly|approximately|some|close to|khoảng|xấp xỉ|chừng) |~ ?)(?:VND|USD|US\$|[$€£])? ?$",
    re.I,
)


def unsupported_figures(sentence: str, cited: list[str], working: str = "") -> list[str]:
    """The figures of the sentence, as written, that are neither in the cited texts nor recomputed from them.

    `working` is the writer's arithmetic, such as "(48.2-43.0)/43.0*100", with ";" between expressions.
    """
    sentence = unicodedata.normalize("NFC", sentence)
    sources = _cited_figures(cited)
    known = [reading for figure in sources if not figure.is_year for reading in figure.readings]
    exact = {(reading.kind, reading.value) for figure in sources for reading in figure.readings if reading.scale >= 1}
    exact |= {(kind, value // 100 * 100) for kind, value in exact if kind == "date"}

    def is_cited(figure: Figure) -> bool:
        for reading in figure.readings:
            if reading.scale >= 1 and (reading.kind, reading.value) in exact:
                return True
            alike = [
                r.value for r in known if r.kind == "number" and (r.scale == PERCENT) == (reading.scale == PERCENT)
            ]
            if not figure.is_year and _is_rounding_of(reading, alike, sentence[: figure.start]):
                return True
        return bool(figure.parts) and all(map(is_cited, figure.parts))

    figures = figures_in(sentence, language_of(sentence))
    stated = [figure for figure in figures if is_cited(figure)]
    doubtful = [figure for figure in figures if figure.certain and figure not in stated]
    if not doubtful:
        return []
    worked = [value for text in working.split(";")[:MAX_EXPRESSIONS] for value in _evaluate_calculation(text, sources)]
    plain, shares = _derive_values([figure for figure in stated if figure.certain][:MAX_OPERANDS])

    def is_recomputed(figure: Figure) -> bool:
        readings = figure.readings
        if re.match(r" (?:points?|điểm)\b", sentence[figure.end :]):
            readings = readings + [Reading(reading.mantissa, PERCENT) for reading in readings]
        before = sentence[: figure.start]
        return any(_is_rounding_of(r, worked + (shares if r.scale == PERCENT else plain), before) for r in readings)

    return list(dict.fromkeys(figure.text for figure in doubtful if not is_recomputed(figure)))


def _cited_figures(texts: list[str]) -> list[Figure]:
    """The figures of the cited texts. A bare number may also have the scale of a header."""
    scales = sorted({scale for text in texts for scale in _read(text)[1]})
    figures = [figure for text in texts for figure in _read(text)[0]]
    for at, figure in enumerate(figures):
        if scales and figure.text[-1].isdigit() and figure.certain and not figure.is_year:
            scaled = [
                Reading(r.mantissa, scale) for r in figure.readings if r == Reading(r.mantissa) for scale in scales
            ]
            figures[at] = replace(figure, readings=figure.readings + scaled)
    return figures


@lru_cache(maxsize=2048)  # many sentences cite the same lines
def _read(text: str) -> tuple[list[Figure], set[Decimal]]:
    text = unicodedata.normalize("NFC", text)
    figures = figures_in(text, language_of(text))
    return [each for figure in figures for each in (figure, *figure.parts)], loose_scales(text)


def _is_rounding_of(reading: Reading, values: list[Decimal], before: str) -> bool:
    """Whether this is an honest way to write one of the values, given the words before it."""
    if reading.kind != "number":
        return False
    step = Decimal(10) ** int(reading.mantissa.as_tuple().exponent) * reading.scale
    # Trailing zeros are rounding where the sentence says "about", or where three digits are left to be right.
    _, digits, exponent = reading.mantissa.normalize().as_tuple()
    coarse = Decimal(10) ** int(exponent) * reading.scale
    hedge = _HEDGE.search(before[-30:])
    low, high = -coarse / 2, coarse / 2
    if hedge and hedge.lastgroup:
        low, high = (Decimal(0), coarse) if hedge["over"] else (-coarse, Decimal(0))
    for value in values:
        error = value - reading.value
        if abs(error) <= min(step / 2, value / 6):
            return True
        if (hedge or (len(digits) >= 3 and coarse > step)) and low < error < high and abs(error) <= value / 10:
            return True
    return False


def _derive_values(stated: list[Figure]) -> tuple[list[Decimal], list[Decimal]]:
    """What follows from figures that the sentence itself gives: plain numbers, and percentages."""
    years = [Decimal(figure.text) for figure in stated if figure.is_year]
    plain, shares = [a - b for a, b in permutations(years, 2)], list[Decimal]()
    amounts = [[r for r in figure.readings if r.kind == "number"] for figure in stated if not figure.is_year]
    for a, b in chain.from_iterable(product(*pair) for pair in permutations(amounts, 2)):
        if (a.scale == PERCENT) == (b.scale == PERCENT):
            (shares if a.scale == PERCENT else plain).extend([a.value + b.value, a.value - b.value])
            if b.value:
                plain.append(a.value / b.value)
                shares += [a.value / b.value, abs(a.value - b.value) / b.value]
    for scale in {reading.scale for readings in amounts for reading in readings}:
        alike = [next((r.value for r in readings if r.scale == scale), Decimal(0)) for readings in amounts]
        (shares if scale == PERCENT else plain).append(sum(alike, Decimal(0)))
    return plain, shares


def _evaluate_calculation(expression: str, sources: list[Figure]) -> Iterator[Decimal]:
    """The results of one expression, with each operand at its cited size, so that billions stay billions."""
    text = expression.split("=")[0].translate(str.maketrans("×x÷−–", "**/--", "$€£"))
    operands = list(amounts_in(text)) if len(text) <= 400 else []
    for number, operand in reversed(list(enumerate(operands))):
        text = f"{text[: operand.start]} n{number} {text[operand.end :]}"
    if not 2 <= len(operands) <= MAX_OPERANDS or not re.fullmatch(r"(?:n\d+ |[-+*/() ])+", text) or "**" in text:
        return
    try:
        tree = ast.parse(text.strip(), mode="eval")
    except SyntaxError:
        return
    choices = _operand_candidates(tree, operands, sources)
    scales = {reading.scale for readings in choices for reading in readings}
    all_alike = ([next((r for r in readings if r.scale == s), readings[0]) for readings in choices] for s in scales)
    for readings in chain(all_alike, islice(product(*choices), 81)) if choices else ():
        values = (f"{reading.value:f}" for reading in readings)
        try:
            yield abs(evaluate(re.sub(r"n(\d+)", r"{\1}", text).format(*values).strip()))
        except ValueError:
            continue


def _operand_candidates(tree: ast.AST, operands: list[Figure], sources: list[Figure]) -> list[list[Reading]]:
    """What each operand can stand for; nothing at all if one is neither cited nor a constant in its proper place."""
    meanings: dict[int, list[Reading]] = {}
    uses: Counter[tuple[Decimal, bool]] = Counter()
    divisors = {
        name
        for node in ast.walk(tree)
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Div)
        for name in ast.walk(node.right)
    }
    for node in ast.walk(tree):
        if not isinstance(node, ast.BinOp):
            continue
        for name, other in ((node.left, node.right), (node.right, node.left)):
            name = name.operand if isinstance(name, ast.UnaryOp) else name
            if not isinstance(name, ast.Name) or not (written := operands[int(name.id[1:])].readings):
                continue
            mantissas, mantissa = {reading.mantissa for reading in written}, written[0].mantissa
            cited = [[r for r in f.readings if r.kind == "number" and mantissas & _forms(r)] for f in sources]
            found = list(dict.fromkeys(chain.from_iterable(cited)))
            # A figure serves once above the line and once below, as in a percent change: no adding up of a/a.
            uses[mantissa, name in divisors] += 1
            if uses[mantissa, name in divisors] > sum(map(bool, cited)):
                found = []
            if isinstance(node.op, ast.Div) and name is node.right and mantissa == _terms(other) > 1:
                found.append(Reading(mantissa))
            elif isinstance(node.op, ast.Mult | ast.Div):
                # Operands already carry their scale, so a constant that only converts it has no work left.
                found += [Reading(ONE)] if mantissa in _SCALE_CONSTANTS else []
            elif mantissa in (1, 100) and _is_share(other, operands, sources):
                found.append(Reading(ONE))
            meanings[int(name.id[1:])] = found
    both_sides = [
        mantissa for mantissa, below in uses if below and uses[mantissa, False] and mantissa not in _SCALE_CONSTANTS
    ]
    if len(both_sides) > 1:
        return []
    return [meanings[n] for n in range(len(operands))] if all(map(meanings.get, range(len(operands)))) else []


def _forms(reading: Reading) -> set[Decimal]:
    """The numbers that an operand may be typed as: 48.2 billion as 48.2, 48200 or in full, and 12% as 12 or 0.12."""
    return {reading.mantissa, reading.value, *(reading.value / 10**n for n in (3, 6, 9) if reading.scale >= 10**6)}


def _terms(node: ast.AST) -> int:
    return _terms(node.left) + _terms(node.right) if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add) else 1


def _is_share(node: ast.AST, operands: list[Figure], sources: list[Figure]) -> bool:
    """Whether this is a ratio or a percentage, which can be added to the whole or taken from it."""
    if isinstance(node, ast.Name):
        mantissas = {reading.mantissa for reading in operands[int(node.id[1:])].readings}
        return any(r.scale == PERCENT and mantissas & _forms(r) for figure in sources for r in figure.readings)
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult):
        return _is_share(node.left, operands, sources)
    return isinstance(node, ast.BinOp) and isinstance(node.op, ast.Div)
