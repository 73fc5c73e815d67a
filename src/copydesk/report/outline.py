"""`output: outline`: the planner names the sections, and code finds each one its passages."""

import re
from collections.abc import Sequence
from dataclasses import replace

from pydantic import BaseModel, Field

from copydesk.agents.turn import Output, show_passages
from copydesk.config.spec import DEFAULT_SOURCES, MAX_SECTIONS
from copydesk.engine.step import Step
from copydesk.factcheck.claims import SectionPlan
from copydesk.report import digest
from copydesk.report.prompts import language_instruction, words_wanted
from copydesk.report.retrieval import allocate_passages, fit_to_window, search, search_all
from copydesk.text import one_line

MAX_QUERIES = 6
WORDS_A_SECTION = 200
FOLDER_CHARACTERS = 2500


class PlannedSection(BaseModel):
    heading: str = Field(min_length=1)
    question: str
    queries: list[str]


class Outline(BaseModel):
    sections: list[PlannedSection] = Field(max_length=MAX_SECTIONS)


def plan(step: Step) -> Output:
    if step.run.spec.options.quotes_only:
        return _output(step, digest.plan(step))
    sections = min(MAX_SECTIONS, max(2, round(words_wanted(step) / WORDS_A_SECTION)))
    style = language_instruction(
        step, f"Queries are in the documents' languages. There is room for about {sections} sections."
    )
    return _with_passages(step, step.with_context(*_first_look(step), style).ask_structured(Outline).sections)


def reread(step: Step, text: str) -> Output:
    """An outline from its text, as a person may have typed it: only the headings are needed."""
    sections: list[PlannedSection] = []
    for line in filter(None, map(str.strip, text.splitlines())):
        label, _, rest = (part.strip() for part in line.lstrip("-* ").partition(":"))
        if sections and label.casefold() == "answers":
            sections[-1].question = rest
        elif sections and label.casefold() == "search":
            sections[-1].queries.append(rest)
        elif heading := re.sub(r"^(#+|[-*]\s|\d+[.)]\s)\s*", "", line):
            sections.append(PlannedSection(heading=heading, question=heading, queries=[]))
    if len(sections) > MAX_SECTIONS:
        raise ValueError(f"it has {len(sections)} headings, and a report has at most {MAX_SECTIONS}. Remove some.")
    return _with_passages(step, sections)


def _first_look(step: Step) -> list[Output]:
    if not step.task.sources:
        return []
    folder = step.run.shelves.folder()
    files = step.run.journal.once(
        step.name, "folder", lambda: folder.outline(FOLDER_CHARACTERS) if folder else "", inherit=False
    )
    best = fit_to_window(step, search(step, step.run.spec.question, step.task.sources))
    passages = show_passages(best) or "The question's own words found none. Other words or languages may."
    return [Output("the folder", files or "Only the web is searched."), Output("some passages", passages)]


def _with_passages(step: Step, sections: list[PlannedSection]) -> Output:
    spec = step.run.spec
    wanted = [task.sources for task in spec.tasks.values() if task.for_each == step.task_name]
    limit = max(wanted, default=0) or DEFAULT_SOURCES
    briefs = [
        SectionPlan(
            one_line(s.heading), one_line(s.question), [one_line(query) for query in s.queries[:MAX_QUERIES]], []
        )
        for s in sections
    ]
    rankings = [search_all(step, [*brief.queries, brief.question, spec.question], 2 * limit) for brief in briefs]
    shares = allocate_passages(rankings, limit)
    return _output(step, [replace(brief, passages=share) for brief, share in zip(briefs, shares, strict=True)])


def _output(step: Step, briefs: Sequence[SectionPlan]) -> Output:
    blocks = [
        "\n".join([f"# {brief.heading}", f"Answers: {brief.question}", *(f"Search: {q}" for q in brief.queries)])
        for brief in briefs
    ]
    briefs = [replace(brief, others="; ".join(b.heading for b in briefs if b is not brief)) for brief in briefs]
    return step.output("\n\n".join(blocks), briefs)
