"""The digest: a report of quotations only. Code ranks the lines, and a model answers only with their numbers."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest
from pathlib import PurePosixPath
from typing import Any, Literal, TypeVar

from pydantic import Field, InstanceOf, create_model

from copydesk.agents.turn import Output
from copydesk.config.outputs import MAX_SECTIONS
from copydesk.config.spec import Spec
from copydesk.engine.bounds import Bounds
from copydesk.engine.step import Step
from copydesk.factcheck.checks import quotation
from copydesk.factcheck.claims import Draft
from copydesk.factcheck.coverage import Coverage
from copydesk.factcheck.evidence import Evidence, EvidenceLine, in_reading_order
from copydesk.factcheck.figures.numerals import unnumbered
from copydesk.language import key_phrases
from copydesk.report import template
from copydesk.report.finder import Finder, Look
from copydesk.report.outline import OutlineOutput, outline_output
from copydesk.report.ranking import MAX_PARTS, RankedLine, rank_lines, split_question
from copydesk.report.research import EvidenceOutput
from copydesk.report.sections import SectionPlan
from copydesk.report.writing import SentencesOutput
from copydesk.search.library import Library
from copydesk.text import one_line

E = TypeVar("E", bound=EvidenceLine)

PASSAGES_A_PART = 30
RELEVANT = 0.4  # of the best line's score
WORDS_A_SECTION = 100
MOST_OFFERED = 4  # lines in one prompt: a small model reads slowly, and loses its way in more
SHOWN_CHARACTERS = 200


class DigestSection(SectionPlan):
    """A section that brings its lines, since repeats and length are settled for the whole digest at once."""

    lines: list[InstanceOf[RankedLine]]
    missing: list[str]
    coverage: list[Coverage]


class DigestOutline(OutlineOutput):
    """The best lines for each part of the question, under the documents' own headings. No model is asked."""

    is_handed_over = True  # a digest leaves a manager nothing else to decide
    is_kept_on_refresh = False  # the headings follow the documents

    def produce(self, step: Step) -> Output:
        if self._settings.headings:
            return self._name(step, self._fill_template(step))
        question, words = self._settings.question, self._settings.words
        parts = split_question(question)
        looks = [self._look(step, part) for part in parts]
        rankings = [rank_lines(part, looks[number].passages, number) for number, part in enumerate(parts)]
        missing = [f"{part[0].upper()}{part[1:]}?" for part, lines in zip(parts, rankings, strict=True) if not lines]
        most_files = max(2, len(parts), words // WORDS_A_SECTION)
        groups = _group_by_heading(_take_best(rankings, words, most_files))
        shared: dict[str, Any] = {"question": question, "queries": [], "missing": missing}
        shared["coverage"] = [look.coverage for look in looks if look.coverage]
        sections = [DigestSection(heading=heading, lines=lines, **shared) for heading, lines in groups.items()]
        return self._name(step, sections[:MAX_SECTIONS])

    def parse(self, step: Step, text: str) -> Output:
        """A person's outline. A heading that they left alone keeps its lines."""
        planned = {section.heading: section for section in self.produce(step).data}
        plans = [
            planned.get(plan.heading, plan).model_copy(update={"title": plan.title, "language": plan.language})
            for plan in super().parse(step, text).data
        ]
        return outline_output(step, plans)

    def calls(self, spec: Spec, task_name: str, is_revision: bool) -> Bounds:
        return Bounds(0, 0)

    def _fill_template(self, step: Step) -> list[SectionPlan]:
        """Under each heading, the lines that match it or its brief best. A line stands under only one."""
        sections: list[SectionPlan] = []
        headings, question = self._settings.headings, self._settings.question
        looks = [self._look(step, f"{heading} {brief} {question}") for heading, brief in headings]
        rankings = [
            rank_lines(part, look.passages, number)
            for number, ((heading, brief), look) in enumerate(zip(headings, looks, strict=True))
            for part in (unnumbered(heading), *key_phrases(brief))
            if key_phrases(part)
        ]
        by_score = sorted((line for ranking in rankings for line in ranking), key=lambda line: -line.score)
        home = {_words_of(line): line.part for line in reversed(by_score)}
        rankings = [[line for line in ranking if home[_words_of(line)] == line.part] for ranking in rankings]
        lines = _take_best(rankings, self._settings.words)
        for number, plan in enumerate(template.fill_template(headings, {}, question)):
            own, coverage = [line for line in lines if line.part == number], looks[number].coverage
            sections.append(DigestSection(**dict(plan), lines=own, missing=[], coverage=[coverage] if coverage else []))
        return sections

    def _look(self, step: Step, part: str) -> Look:
        return search_for_digest(step, self._finder, part, max(PASSAGES_A_PART, self._settings.words // 25))


class DigestEvidence(EvidenceOutput):
    """The better half of a section's lines, and the researcher's choice among the last few."""

    is_handed_over = True

    def calls(self, spec: Spec, task_name: str, is_revision: bool) -> Bounds:
        return Bounds(0, 1)

    def _pick(self, step: Step, plan: SectionPlan) -> Evidence:
        if isinstance(plan, DigestSection):
            lines, missing, coverage = plan.lines, plan.missing, plan.coverage
        else:  # a person's own heading, or a crew with no planner
            look = search_for_digest(step, self._finder, " ".join([plan.question, *plan.queries]), PASSAGES_A_PART)
            lines = _take_best([rank_lines(plan.question, look.passages)], self._settings.words // step.count)
            missing, coverage = [], [look.coverage] if look.coverage else []
        optional = min(MOST_OFFERED, len(lines) // 2)
        sure = lines[: len(lines) - optional]
        chosen = _choose(step, plan.question, lines[len(sure) :], max(1, optional - 1))
        seen = frozenset(line.passage.file for line in lines)
        return Evidence([*sure, *chosen], [], missing, coverage=coverage, seen=seen)


class DigestSentences(SentencesOutput):
    """A section's lines in their author's order; for the opening, the best two on each part of the question."""

    is_handed_over = True
    is_reviewed = False  # each line is copied from its document

    def calls(self, spec: Spec, task_name: str, is_revision: bool) -> Bounds:
        return Bounds(0, 0 if spec.tasks[task_name].for_each else MAX_PARTS)

    def _write(self, step: Step, evidence: Evidence) -> Draft:
        lines = in_reading_order(evidence.lines) if step.item else self._choose_opening(step, evidence.lines)
        labels = [replace(label, state="quoted", fault="") for label in self._labels(step, evidence)]
        return Draft([*map(quotation, lines), *labels], {line.id: line for line in evidence.lines})

    def _choose_opening(self, step: Step, lines: Sequence[Any]) -> list[EvidenceLine]:
        if self._settings.headings:  # a line is quoted once, and its place is under its heading
            return []
        parts = split_question(self._settings.question) or [step.task.description]
        opening: list[EvidenceLine] = []
        for number, part in enumerate(parts):
            if ranked := sorted((line for line in lines if line.part == number), key=lambda line: -line.score):
                opening += [ranked[0], *_choose(step.substep(f"part {number + 1}"), part, ranked[1:4], 1)]
        return opening


def search_for_digest(step: Step, finder: Finder, question: str, limit: int) -> Look:
    """The best passages. A question with no keyword, such as "Summarise the documents", gets how each begins."""
    keywords = " ".join(key_phrases(question))
    found = finder.searcher.search(step, keywords, limit) if keywords else []

    def look(library: Library) -> Look:
        files = library.files[:limit]
        openings = zip_longest(*(library.passages(file, 0, limit // len(files)) for file in files if not keywords))
        passages = [passage for same_place in openings for passage in same_place if passage]
        seen, folder = len(passages) or sum("://" not in each.file for each in found), len(library.files)
        total = max(seen, library.count(keywords or None))
        return Look(passages, Coverage(method="search", seen=seen, total=total, documents=folder, folder=folder))

    counted = finder.look(step, ["digest", question, limit], look)
    return Look(found or counted.passages, counted.coverage)


def _take_best(rankings: Sequence[list[RankedLine]], words: int, most_files: int = MAX_SECTIONS) -> list[RankedLine]:
    """The best lines of each ranking in turn, none twice, up to a little over `words`: the model drops a few."""
    taken: dict[frozenset[str], RankedLine] = {}
    files: set[str] = set()
    room = 1.1 * words
    for same_rank in zip_longest(*rankings):
        for line in filter(None, same_rank):
            is_new = line.score >= RELEVANT and _words_of(line) not in taken
            if is_new and len(files | {line.passage.file}) <= most_files:
                taken[_words_of(line)] = replace(line, id=str(len(taken) + 1))
                files.add(line.passage.file)
                room -= len(line.quote.text) / 6  # in any script, about a word
        if room <= 0:
            break
    return list(taken.values())


def _words_of(line: RankedLine) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", line.quote.text.casefold()))


def _group_by_heading(lines: list[RankedLine]) -> dict[str, list[RankedLine]]:
    """Under each document's title or, if there is one document, under its headings. The best group comes first."""
    is_one_file = len({line.passage.file for line in lines}) == 1
    groups: dict[str, list[RankedLine]] = defaultdict(list)
    for line in lines:
        headings = line.passage.headings or (PurePosixPath(line.passage.file).stem.replace("_", " "),)
        groups[unnumbered(headings[-1 if is_one_file else 0])].append(line)
    return groups


def _choose(step: Step, question: str, offered: Sequence[E], most: int) -> list[E]:
    """The agent's choice of `most` lines."""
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
    ).try_structured(shape, loss="the best-ranked lines are quoted")
    picked = [offered[number - 1] for number in choice.lines] if choice else []
    # A small model often stops early or repeats itself; the ranking makes up the number.
    return list(dict.fromkeys([*picked, *offered]))[:most]
