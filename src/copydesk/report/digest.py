"""Quotes-only mode. Code ranks the documents' sentences, and a model answers only with numbers from that list."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import PurePosixPath
from typing import Any, Literal, TypeVar

from pydantic import Field, create_model

from copydesk.agents.turn import Output
from copydesk.config.spec import MAX_SECTIONS
from copydesk.documents.passage import Passage
from copydesk.engine.step import Step
from copydesk.factcheck.claims import Evidence, EvidenceLine, SectionPlan
from copydesk.factcheck.numerals import figures_in, unnumbered
from copydesk.report.prompts import report_language, words_wanted
from copydesk.report.question import Part, parts_of
from copydesk.report.retrieval import place_of, search
from copydesk.report.shortlist import CLOSE, RankedLine, conflicts, shortlist
from copydesk.text import one_line

E = TypeVar("E", bound=EvidenceLine)

PASSAGES_A_PART = 30
WORDS_A_SECTION = 100
LONG_SECTION = 6  # lines; a document that gives more, and most of the digest, is split at its subheadings
MOST_OFFERED = 4  # lines in one prompt: a small model reads slowly, and loses its way in more
SHOWN_CHARACTERS = 200
ANY_DOCUMENTS_HEADING = re.compile("(?i)abstract|introduction|overview|background|giới thiệu|mở đầu|tổng quan")


@dataclass(frozen=True)
class Section(SectionPlan):
    """Repeats and length are settled for the whole digest at once, so each section brings its own shortlist."""

    lines: list[RankedLine] = field(default_factory=list)
    conflicts: list[list[RankedLine]] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)


def plan(step: Step) -> list[Section]:
    """No section at all if the documents don't cover the question."""
    question, words = step.run.spec.question, words_wanted(step)
    parts = parts_of(question)
    lines, uncovered = shortlist(parts, _passages(step, parts), report_language(step.run.spec))
    groups = _under_headings(_within(lines, words), min(MAX_SECTIONS, max(2, len(parts), words // WORDS_A_SECTION)))
    by_id = {line.id: line for line in lines}
    disputes = [[by_id[id] for id in ids] for ids in conflicts(lines)]
    missing = [part.text[0].upper() + part.text[1:] + "?" for part in uncovered]
    return [
        Section(
            heading,
            question,
            [],
            list(dict.fromkeys(line.passage for line in group)),
            lines=group,
            conflicts=[pair for pair in disputes if pair[0] in group],
            missing=missing,
        )
        for heading, group in groups
    ]


def research(step: Step, brief: SectionPlan, exhibits: list[EvidenceLine]) -> Evidence:
    """The better half of the shortlist stays, and the researcher chooses among the rest."""
    if not isinstance(brief, Section):
        brief = _section_for(step, brief, list(dict.fromkeys(line.passage for line in exhibits)))
    optional = min(MOST_OFFERED, len(brief.lines) // 2)
    sure = brief.lines[: len(brief.lines) - optional]
    chosen = _choose(step, brief.question, brief.lines[len(sure) :], max(1, optional - 1))
    kept: list[EvidenceLine] = list(
        dict.fromkeys([*sure, *chosen, *(line for pair in brief.conflicts for line in pair)])
    )
    return Evidence(kept, [[line.id for line in pair] for pair in brief.conflicts], brief.missing)


def write(step: Step, brief: SectionPlan | None, evidence: Evidence) -> list[EvidenceLine]:
    if brief:
        return _in_reading_order(evidence.exhibits)
    lines = [e if isinstance(e, RankedLine) else RankedLine(e.id, e.passage, e.quote, 1) for e in evidence.exhibits]
    lines = list({line.quote.text: line for line in sorted(lines, key=lambda line: -line.score)}.values())
    parts = parts_of(step.run.spec.question) or parts_of(step.task.description)
    opening: list[EvidenceLine] = []
    for number in sorted({line.part for line in lines}):
        best, *rest = [line for line in lines if line.part == number]
        part = parts[min(number, len(parts) - 1)]
        close = [line for line in rest if line.score >= CLOSE * best.score][:MOST_OFFERED]
        is_overview = not any(part.keywords for part in parts)
        chosen = [best, *_choose(step.substep(f"part {number + 1}"), part.text, close, 3 if is_overview else 1)]
        opening += _in_reading_order(chosen) if chosen[-1].passage == best.passage else chosen
    return opening


def _section_for(step: Step, brief: SectionPlan, passages: list[Passage]) -> Section:
    """For a section that came as text, from a person's edit, or for a crew with no planner."""
    if planned := [section for section in plan(step) if section.heading == brief.heading]:
        return planned[0]
    lines = shortlist(parts_of(brief.question), passages, report_language(step.run.spec))[0]
    return Section(brief.heading, brief.question, [], passages, lines=_within(lines, words_wanted(step) // step.count))


def _passages(step: Step, parts: list[Part]) -> list[Passage]:
    if any(part.keywords or part.kind == "advice" for part in parts):
        limit = max(PASSAGES_A_PART, words_wanted(step) // 25)
        return list(dict.fromkeys(found for part in parts if part.query for found in search(step, part.query, limit)))
    folder = step.run.shelves.folder()  # "Summarise the documents" is answered by how each begins
    files = folder.files[:PASSAGES_A_PART] if folder else []
    return [found for file in files if folder for found in folder.passages(file)[: PASSAGES_A_PART // len(files)]]


def _within(lines: list[RankedLine], words: int) -> list[RankedLine]:
    """The best lines that fit, spread over the passages and the parts of the question, with a few to spare."""
    left, taken = list(lines), list[RankedLine]()
    used: Counter[object] = Counter()
    while left and (used["words"] < 1.1 * words or any(not used[line.part] for line in left)):
        line = max(left, key=lambda line: line.score * 0.95 ** (used[line.passage] + used[line.part]))
        left.remove(line)
        taken.append(line)
        used.update({line.passage: 1, line.part: 1, "words": len(line.quote.text) // 6})
    return sorted(taken, key=lambda line: -line.score)


def _under_headings(lines: list[RankedLine], most: int) -> list[tuple[str, list[RankedLine]]]:
    """A section for each document, in the order of the question's parts."""
    by_file: dict[str, list[RankedLine]] = defaultdict(list)
    for line in lines:
        by_file[line.passage.file].append(line)
    groups = list(by_file.values())[:most]
    for group in sorted(groups, key=len, reverse=True):
        depth = len(_shared_headings(group)) + 1
        pieces: dict[tuple[str, ...], list[RankedLine]] = defaultdict(list)
        for line in group:
            pieces[tuple(line.passage.heading.split(" › ")[:depth])].append(line)
        for piece in list(pieces.values()) if len(group) > max(LONG_SECTION, 0.6 * len(lines)) else []:
            if 2 <= len(piece) < len(group) and len(groups) < most:
                group[:] = [line for line in group if line not in piece]
                groups.append(piece)
    files = sorted(by_file, key=lambda file: next(line.part for line in lines if line.passage.file == file))
    groups.sort(
        key=lambda group: (
            files.index(group[0].passage.file),
            len(_shared_headings(group)) > 1,
            min(place_of(line.passage) for line in group),
        )
    )
    names = [[_name(g), *filter(_names_a_subject, map(unnumbered, _shared_headings(g)))][-1] for g in groups]
    return [
        (name if names.count(name) == 1 else f"{name} ({group[0].passage.file})", group)
        for name, group in zip(names, groups, strict=True)
    ]


def _shared_headings(lines: list[RankedLine]) -> list[str]:
    levels = zip(*(line.passage.heading.split(" › ") for line in lines), strict=False)
    return [level[0] for level in takewhile(lambda level: len(set(level)) == 1, levels)]


def _names_a_subject(heading: str) -> bool:
    """A date or a number alone does not, nor a word that any document might use."""
    if ANY_DOCUMENTS_HEADING.fullmatch(heading):
        return False
    return sum(map(str.isalpha, heading)) > sum(sum(map(str.isalpha, f.text)) for f in figures_in(heading))


def _name(lines: list[RankedLine]) -> str:
    return PurePosixPath(lines[0].passage.file).stem.replace("_", " ")


def _in_reading_order(exhibits: Sequence[EvidenceLine]) -> list[EvidenceLine]:
    """The documents in the order of choice, and each one's lines as its author put them."""
    passages = [line.passage for line in exhibits]
    files = [passage.file for passage in passages]
    return sorted(
        exhibits,
        key=lambda e: (files.index(e.passage.file), place_of(e.passage), passages.index(e.passage), e.quote.start),
    )


def _choose(step: Step, question: str, offered: Sequence[E], most: int) -> list[E]:
    if len(offered) <= most:
        return list(offered)
    numbers: Any = Literal[tuple(range(1, len(offered) + 1))]
    shape = create_model("Choice", lines=(list[numbers], Field(max_length=most)))
    shown = [f"{number}. {one_line(each.quote.text)[:SHOWN_CHARACTERS]}" for number, each in enumerate(offered, 1)]
    choice: Any = step.substep(
        "choose",
        description=f"Choose the lines that best answer this question: {question}",
        expected_output=f"The numbers of the best lines, best first: {most} in all.",
        context=[Output("lines", "\n".join(shown))],
        tools=[],
    ).ask_structured(shape)
    # A small model often stops early or repeats itself; the ranking makes up the number.
    return list(dict.fromkeys([*(offered[number - 1] for number in choice.lines), *offered]))[:most]
