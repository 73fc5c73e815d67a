"""Redoes a writer's working. Each operand must be a cited figure, an earlier result or an ordinary constant."""

import ast
import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import chain, islice, product

from copydesk.agents.tools.calculator import evaluate
from copydesk.factcheck.figures.expressions import MAX_STEPS, Expression, read_working
from copydesk.factcheck.figures.readings import ONE, PERCENT, Figure, Reading, is_rounding_of

MAX_TRIALS = 64  # of the ways to read one expression's operands
_SCALES = [ONE, PERCENT, *(Decimal(10) ** power for power in (3, 6, 9))]
_CONVERTERS = {10**power for power in (2, 3, 4, 6, 9)}
# Small counts, and the sizes of hours, weeks, months, quarters and years.
_CONSTANTS = {*range(1, 13), 24, 26, 30, 31, 52, 60, 90, 91, 92, 180, 360, 365, 366, 1024, 3600, 0.5, 365.25}


@dataclass
class Term:
    """An operand, and what it was found to be."""

    figure: Figure
    readings: list[Reading]
    is_constant: bool

    @property
    def typed(self) -> Decimal:
        return _typed(self.figure, self.readings)[0].mantissa

    def is_in(self, cited: Figure) -> bool:
        return not self.is_constant and bool(_match(self.figure, cited.numbers, 3))


@dataclass
class Calculation:
    """One step of the working."""

    text: str
    given: Figure | None  # the result, as the writer has it
    typed: list[Decimal] = field(default_factory=list)  # the result of the digits as they stand
    sized: list[Decimal] = field(default_factory=list)  # with each operand at its cited scale
    readings: list[Reading] = field(default_factory=list)  # of its operands
    baseless: list[str] = field(default_factory=list)  # operands from nowhere
    doubts: list[str] = field(default_factory=list)
    earlier: list["Calculation"] = field(default_factory=list)
    operands: list[Term] = field(default_factory=list)
    template: str = ""  # with {0}, {1} ... in their place

    @property
    def is_ratio(self) -> bool:
        """Whether its result has no unit: it stays the same when every cited operand is doubled."""
        doubled = [term.typed * (1 if term.is_constant else 2) for term in self.operands]
        before, after = self.evaluate([term.typed for term in self.operands]), self.evaluate(doubled)
        return before is not None and after is not None and abs(before - after) <= abs(before) / 10**6

    def evaluate(self, values: Iterable[Decimal]) -> Decimal | None:
        """The result with these operands, with its sign."""
        with suppress(ValueError):
            return evaluate(self.template.replace(",", ", ").format(*(f"{value:f}" for value in values)))
        return None

    @property
    def has_scale(self) -> bool:
        return any(reading.scale > 1 for reading in self.readings)

    def gives(self, reading: Reading, before: str = "") -> bool:
        values = self.sized if reading.is_share else self.sized + self.typed
        return reading.kind == "number" and any(is_rounding_of(reading, value, before) for value in values)

    def gives_digits(self, figure: Figure) -> bool:
        return any(self.gives(Reading(reading.mantissa)) for reading in figure.numbers)

    def is_cut_to(self, figure: Figure) -> bool:
        """Whether the figure is the result with its last decimals dropped, as 93.9 is of 93.97."""
        precise = (r for r in figure.numbers if len(r.mantissa.as_tuple().digits) >= 3 and r.last_place < r.scale)
        return any(0 <= value - r.value < r.last_place for r in precise for value in self.sized)

    def is_near(self, figure: Figure) -> bool:
        """Whether the figure is within a hundredth of the result, as a total is of the sum of its rounded parts."""
        return any(abs(r.value - value) <= value / 100 for r in figure.numbers for value in self.sized)


def redo_working(working: str, cited: list[Figure]) -> list[Calculation]:
    done: list[Calculation] = []
    for expression, given in islice(read_working(working), MAX_STEPS):
        step = Calculation(str(expression), given, template=expression.template)
        choices = _read_operands(expression, cited, done, step)
        if not step.baseless:
            step.readings = list(chain.from_iterable(choices))
            typed = [_typed(operand, readings) for operand, readings in zip(expression.operands, choices, strict=True)]
            step.typed, step.sized = _results(expression, typed), _results(expression, choices)
        done.append(step)
    return done


def _read_operands(
    expression: Expression, cited: list[Figure], done: list[Calculation], step: Calculation
) -> list[list[Reading]]:
    """What each operand can stand for. The step is told of those that stand for nothing, or may be misused."""
    parents = {child: node for node in ast.walk(expression.tree) for child in ast.iter_child_nodes(node)}
    names = {node.id: node for node in parents if isinstance(node, ast.Name)}
    uses = Counter(operand.text for operand in expression.operands)
    places = {operand.text: [_match(operand, each.numbers, 3) for each in cited] for operand in expression.operands}
    shares = [
        reading.value for figure in cited for reading in figure.numbers if reading.is_share and "%" in figure.text
    ]
    factors = {1 + sign * share for share in shares for sign in (1, -1)}  # 1.05 adds a cited 5%
    choices, grounded = [], False
    for number, operand in enumerate(expression.operands):
        found = list(chain.from_iterable(places[operand.text]))
        if found and uses[operand.text] > 2 * sum(map(bool, places[operand.text])):
            step.doubts.append(f"The working uses {operand.text} {uses[operand.text]} times.")
        for earlier in done if not found or len(operand.text) > 1 else ():
            if results := _match_result(operand, earlier):
                found += results
                step.earlier += [each for each in (*earlier.earlier, earlier) if each not in step.earlier]
        found += [reading for reading in operand.numbers if reading.value in factors and not found]
        grounded |= bool(found)
        constant = _read_constant(operand, names[f"n{number}"], parents)
        if constant and not found and constant[0].mantissa in _CONSTANTS - {1, _count_terms(expression.tree)}:
            step.doubts.append(
                f"The working uses {operand.text}, which is not cited: check that it is the right constant."
            )
        choices.append(list(dict.fromkeys([*found, *constant])))
        is_converter = constant == [Reading(ONE)]
        step.operands.append(Term(operand, choices[-1], is_converter or bool(constant and not found)))
        step.baseless += [] if choices[-1] else [operand.text]
    # Any number can be built from constants alone, or from a figure divided by itself.
    ones = re.findall(r"(?<![\d.,])([\d.,]+) ?/ ?\1(?![\d.,])", step.text)
    if not step.baseless and (not grounded or any(sum(map(bool, places.get(one, []))) == 1 for one in ones)):
        step.baseless = [step.text]
    return choices


def _match(operand: Figure, sources: Iterable[Reading], digits: int) -> list[Reading]:
    """The operand at each scale that makes it one of the sources: 48.2 billion may be typed as 48.2 or 48200."""
    found = []
    for written, source in product(operand.numbers, sources):
        if written.scale != ONE:
            scales = [written.scale]
            source = Reading(source.mantissa, written.scale) if written.is_share and source.scale == ONE else source
        else:
            scales = [source.scale, ONE, *(scale for scale in _SCALES if scale > 1 and source.value >= 10**6)]
        for reading in (Reading(written.mantissa, scale) for scale in scales):
            may_be_rounded = len(written.mantissa.as_tuple().digits) >= digits
            if abs(reading.value - source.value) <= (reading.last_place / 2 if may_be_rounded else 0):
                found.append(reading)
    return found


def _match_result(operand: Figure, earlier: Calculation) -> list[Reading]:
    """The operand as an earlier result: as it was typed, and then before it was rounded."""
    is_as_typed = any(is_rounding_of(Reading(r.mantissa), value) for r in operand.numbers for value in earlier.typed)
    results = (Reading(value / scale, scale) for value in earlier.sized for scale in _SCALES)
    found = list(dict.fromkeys(_match(operand, results, 1 if is_as_typed else 2)))
    exact = [Reading(v / r.scale, r.scale) for r in found[:4] for v in earlier.sized if is_rounding_of(r, v)]
    return found + exact


def _read_constant(operand: Figure, node: ast.AST, parents: dict[ast.AST, ast.AST]) -> list[Reading]:
    """The operand as a constant, if it is an ordinary one in a place where a constant belongs."""
    written = max(operand.numbers, key=lambda reading: reading.mantissa)
    number, parent = written.value, parents[node]
    if isinstance(parent, ast.Call):
        return [written] if ast.unparse(parent.func) == "round" and node is not parent.args[0] else []
    inner: ast.AST | None = node
    while inner in parents:
        outer = parents[inner]
        if isinstance(outer, ast.BinOp) and isinstance(outer.op, ast.Pow) and inner is outer.right:
            return [written] if number <= 100 else []
        inner = outer
    if not isinstance(parent, ast.BinOp):
        return []
    other = parent.right if node is parent.left else parent.left
    if isinstance(parent.op, ast.Mult | ast.Div):
        if number in _CONVERTERS or (written.is_share and number == 1):
            return [Reading(ONE)]  # operands carry their scale, so a constant that converts it has no work left
        is_count = node is parent.right and number == _count_terms(other)
        return [written] if not written.is_share and (number in _CONSTANTS or is_count) else []
    # A share can be added to the whole, or taken from it.
    if number in (1, 100) and (isinstance(other, ast.BinOp | ast.Call) or node is parent.left):
        return [Reading(number, 1 / number)]
    return []


def _count_terms(node: ast.AST) -> int:
    """The number of terms in the first sum, by which a mean divides."""
    match node:
        case ast.BinOp(left, ast.Add(), _):
            return 1 + (_count_terms(left) if isinstance(left, ast.BinOp) and isinstance(left.op, ast.Add) else 1)
        case ast.BinOp(left, ast.Mult() | ast.Div(), _):
            return _count_terms(left)
        case ast.Call(_, terms):
            return len(terms)
    return 1


def _typed(operand: Figure, choices: list[Reading]) -> list[Reading]:
    """The operand's digits, with its separators read in the way that matched."""
    matched = [r for r in operand.numbers if any(r.mantissa == choice.mantissa for choice in choices)]
    return [Reading(r.mantissa) for r in matched or [max(operand.numbers, key=lambda reading: reading.mantissa)]]


def _results(expression: Expression, choices: list[list[Reading]]) -> list[Decimal]:
    """The results without their signs, which a sentence gives in words."""
    scales = sorted({reading.scale for readings in choices for reading in readings})
    alike = [
        tuple(next((r for r in readings[::order] if r.scale == scale), readings[-1]) for readings in choices)
        for scale, order in product(scales, (1, -1))
    ]
    # A number alone in brackets may be a negative, as it is in accounts.
    templates = dict.fromkeys([expression.template, re.sub(r"(?<![a-z])\((\{\d+\})\)", r"(-\1)", expression.template)])
    trials = list(dict.fromkeys([*alike, *islice(product(*choices), MAX_TRIALS)]))
    # The terms of a sum share one scale, unless the writer gave them their own.
    sums = [[n for n in terms if expression.operands[n].text[-1].isdigit()] for terms in _find_sums(expression.tree)]
    consistent = [t for t in trials if all(len({t[n].scale for n in terms if t[n].value != 1}) < 2 for terms in sums)]
    results = []
    for template, readings in product(templates, consistent or trials):
        with suppress(ValueError):
            values = (f"{reading.value:f}" for reading in readings)
            results.append(abs(evaluate(template.replace(",", ", ").format(*values))))
    return list(dict.fromkeys(results))


def _find_sums(tree: ast.AST) -> list[list[int]]:
    """The numbers of the operands that are added to or taken from one another, sum by sum."""

    def terms(node: ast.AST) -> list[int]:
        match node:
            case ast.BinOp(left, ast.Add() | ast.Sub(), right):
                return terms(left) + terms(right)
            case ast.UnaryOp(_, operand):
                return terms(operand)
            case ast.Name(name) if name[1:].isdigit():
                return [int(name[1:])]
        return []

    return [found for node in ast.walk(tree) if len(found := terms(node)) > 1]
