"""The figure check: each figure of a sentence is cited, is recomputed from those that are, or is objected to."""

import re
from collections import defaultdict
from dataclasses import dataclass, field, replace

from copydesk.factcheck.causes import Cause
from copydesk.factcheck.figures.calculation import Calculation, redo_working
from copydesk.factcheck.figures.cells import find_misuse, merge_doubts
from copydesk.factcheck.figures.cited import CitedFigure, CitedText, read_cited, scales_in
from copydesk.factcheck.figures.derivation import (
    POINTS,
    derive,
    find_likely_derivation,
    is_close,
    is_result,
    readings_in,
)
from copydesk.factcheck.figures.doubts import find_excuse
from copydesk.factcheck.figures.numerals import figures_in, normalise
from copydesk.factcheck.figures.periods import explain_date
from copydesk.factcheck.figures.readings import Figure, Reading

MAX_STATED = 14  # figures of one sentence from which others may follow without working


@dataclass
class FigureCheck:
    baseless: list[str] = field(default_factory=list)  # figures, as the sentence has them
    faults: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    steps: list[str] = field(default_factory=list)  # of the working: those that gave a figure, as plain arithmetic
    causes: list[tuple[Cause, str]] = field(default_factory=list)  # of the faults, each with the words at fault
    places: list[CitedFigure] = field(default_factory=list)  # where its figures are cited
    results: list[tuple[Figure | None, Calculation]] = field(default_factory=list)  # None for a step on the way
    derived: list[tuple[Figure, list[Figure]]] = field(default_factory=list)  # with no working, from these others


def unsupported_figures(sentence: str, cited: list[str], working: str = "") -> list[str]:
    """The figures of the sentence, as written, for which the cited texts and the working give no basis."""
    return check_figures(sentence, [CitedText(text) for text in cited], working).baseless


def check_figures(
    sentence: str,
    lines: list[CitedText],
    working: str = "",
    question: str = "",
    external: bool = False,
    language: str = "",
) -> FigureCheck:
    """`working` is the writer's arithmetic. An `external` sentence has none, and may work from any one line."""
    sentence, check = normalise(sentence), FigureCheck()
    figures = figures_in(sentence, language)
    if not any(figure.certain for figure in figures):
        return check
    cited, asked = read_cited(lines), read_cited([CitedText(question)])
    steps = redo_working(working, [each.figure for each in cited + asked])
    known, left = [], []
    for figure in (figure for figure in figures if figure.certain):
        places = _find_places(figure, sentence, cited)
        step = next((step for step in steps if is_result(figure, sentence, step)), None)
        if step and not (places and (figure.year or figure.text in step.text)):
            _accept_step(figure, sentence, step, check)
        elif not places or _is_miscalculated(figure, figures, steps):
            left.append(figure)
            continue
        else:
            check.places += places
            for objection in () if figure.year or figure.is_name else find_misuse(figure, sentence, places):
                (check.faults if objection.fault else check.doubts).append(objection.text)
                check.causes += [(objection.fault, figure.text)] if objection.fault else []
        known.append(figure)
    groups = [known, *([each.figure for each in cited if each.text == line.text] for line in lines if external)]
    derived = [reading for group in groups if left for reading in derive(group[:MAX_STATED])]
    for figure in left:
        before = sentence[: figure.start]
        if any(is_close(r, other, before) for r in readings_in(figure, sentence) for other in derived):
            check.derived.append((figure, known[:MAX_STATED]))
            continue
        if check.steps and (step := _find_subtotal(figure, sentence, working, cited)):
            _accept_step(figure, sentence, step, check)
        elif _is_percent_as_points(figure, sentence, cited):
            check.doubts.append(f"{figure.text} is cited with a percent sign: check that it is a change in points.")
        elif _find_places(figure, sentence, asked):
            check.doubts.append(f"{figure.text} is from the question, not from the cited lines.")
        elif (figure.year or not figure.numbers) and (sum_ := explain_date(figure, figures, cited + asked)):
            check.steps.append(sum_)
            check.doubts.append(f"The date is worked out as {sum_}: check that this term runs from that day.")
        elif step := next((step for step in steps if _lacks_only_scale(figure, step)), None):
            _accept_step(figure, sentence, step, check)
            check.doubts.append(f"The working gives the digits of {figure.text}, but code found no such unit.")
        elif step := next((step for step in steps if step.is_cut_to(figure)), None):
            _accept_step(figure, sentence, step, check)
            check.doubts.append(f"{figure.text} is the working's result cut short, not rounded.")
        elif figure.numbers and figure.numbers[0].scale != 1 and _is_miscalculated(figure, figures, steps):
            check.baseless.append(figure.text)
        elif doubt := find_excuse(figure, sentence, known, cited, lines):
            check.doubts.append(doubt)
        elif step := find_likely_derivation(figure, sentence, _related(cited, lines) if external else _operands(check)):
            check.results.append((figure, step))
            check.doubts.append(f"{figure.text} has no working, but may be {step.text}: check that it is.")
        else:
            check.baseless.append(figure.text)
    if check.baseless:
        wrong = [figure for figure in left if figure.text in check.baseless]
        check.faults.insert(0, _describe_fault(wrong, cited, working, steps, external))
        check.causes.insert(0, ("figure", ", ".join(dict.fromkeys(check.baseless))))
    check.doubts = merge_doubts(check.doubts)
    texts = ("baseless", "faults", "steps")
    return replace(check, **{name: list(dict.fromkeys(getattr(check, name))) for name in texts})


def _related(cited: list[CitedFigure], lines: list[CitedText]) -> list[list[Figure]]:
    """The amounts of several lines that may be worked together: those of one column, or of prose in one unit."""
    texts, groups = {normalise(line.text) for line in lines}, defaultdict(list)
    for each in cited:
        if normalise(each.text) in texts and (figure := each.figure).certain and figure.numbers and not figure.year:
            groups[each.column or (figure.numbers[0].scale, figure.currency, figure.unit)].append(figure)
    return list(groups.values())


def _operands(check: FigureCheck) -> list[list[Figure]]:
    """Of each step that gave a figure. The sentence may name a result on the way, which has no step of its own."""
    return [
        [replace(t.figure, readings=t.readings) for t in step.operands if not t.is_constant]
        for _, step in check.results
    ]


def _find_places(figure: Figure, sentence: str, cited: list[CitedFigure]) -> list[CitedFigure]:
    """Where the figure is cited: exactly if anywhere, or else before it was rounded."""
    pairs = [(ours, theirs, each) for each in cited for ours in figure.readings for theirs in each.figure.readings]
    found = [each for ours, theirs, each in pairs if _is_same(ours, theirs)]
    if not found and not (figure.year or figure.is_name):
        before = sentence[: figure.start]
        amounts = (pair for pair in pairs if pair[2].column or not pair[2].figure.year)
        found = [each for ours, theirs, each in amounts if is_close(ours, theirs, before)]
    if not found and figure.parts:
        parts = [_find_places(part, sentence, cited) for part in figure.parts]
        return parts[0] if all(parts) else []
    return found


def _is_same(ours: Reading, theirs: Reading) -> bool:
    is_month_of = ours.kind == "date" and ours.value == theirs.value // 100 * 100 if theirs.kind == "date" else False
    return is_month_of or (ours.kind, ours.is_share, ours.value) == (theirs.kind, theirs.is_share, theirs.value)


def _is_percent_as_points(figure: Figure, sentence: str, cited: list[CitedFigure]) -> bool:
    """Whether it is "1.7 points" for a cited "(1.7)%", as tables write the change in a margin."""
    shares = {reading.mantissa for each in cited for reading in each.figure.numbers if reading.is_share}
    return bool(POINTS.match(sentence, figure.end)) and any(reading.mantissa in shares for reading in figure.numbers)


def _find_subtotal(figure: Figure, sentence: str, working: str, cited: list[CitedFigure]) -> Calculation | None:
    """The part of the working, in brackets, that gives an amount which the sentence names beside the result."""
    if any(reading.is_share for reading in figure.numbers):
        return None
    parts = redo_working("; ".join(re.findall(r"\(([^()]+)\)", working)), [each.figure for each in cited])
    return next((part for part in parts if is_result(figure, sentence, part)), None)


def _accept_step(figure: Figure, sentence: str, step: Calculation, check: FigureCheck) -> None:
    for each in (*step.earlier, step):
        check.steps.append(each.text)
        check.doubts += each.doubts
        check.results.append((figure if each is step else None, each))
    if figure.currency and step.has_scale and not scales_in(sentence) and figure.numbers[0].scale == 1:
        check.doubts.append(f"{figure.text} has no scale, but the figures that it is worked out from may have one.")


def _is_miscalculated(figure: Figure, figures: list[Figure], steps: list[Calculation]) -> bool:
    """Whether this is meant as the working's result and is not, so that to find it cited is a coincidence."""
    amounts = [each for each in figures if each.certain and each.numbers and not (each.year or each.is_name)]
    if amounts == [figure] and not figure.unit and steps and all(s.typed and not s.is_near(figure) for s in steps):
        return True
    return any(
        step.given and step.typed and step.given.numbers == figure.numbers and not step.gives_digits(figure)
        for step in steps
    )


def _lacks_only_scale(figure: Figure, step: Calculation) -> bool:
    return not step.has_scale and not re.search(r"\* ?100\b", step.text) and step.gives_digits(figure)


def _describe_fault(
    wrong: list[Figure], cited: list[CitedFigure], working: str, steps: list[Calculation], external: bool
) -> str:
    """What is baseless, and what a writer of our own can do about it."""
    named = ", ".join(dict.fromkeys(figure.text for figure in wrong))
    fault = f"The cited text has no {named}"
    if operands := next((step.baseless for step in steps if step.baseless), None):
        return (
            f"{fault}, and the working uses {', '.join(operands)}, which is not cited. Cite its line, or add its step."
        )
    if any(step.gives_digits(figure) for step in steps for figure in wrong):
        return f"The working gives the digits of {named}, but in another scale. Use the scale of the cited figures."
    if results := [f"{step.text} = {round(float(step.typed[0]), 4):,.12g}" for step in steps if step.typed]:
        return (
            f"The working gives {'; '.join(results)}, not {named}. Correct the figure, or correct or drop the working."
        )
    if working.strip():
        return f"{fault}, and code cannot redo the working. Write it as arithmetic on cited figures: (48.2-43)/43*100."
    digits = {reading.mantissa for figure in wrong for reading in figure.numbers}
    if alike := next((each for each in cited if digits & {r.mantissa for r in each.figure.numbers}), None):
        written = f"({alike.figure.text}" if ")" in alike.figure.text else alike.figure.text
        return f"{fault}. It has {written}: keep the scale or unit that the source gives it."
    if external:
        return f"{fault}, and code cannot get it from one sum, difference, ratio or change of the figures there."
    return f"{fault}. Give the figure as it is cited, cite the line that has it, or add the working that computes it."
