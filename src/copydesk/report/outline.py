"""`output: outline`: the planner names the sections, and code finds each one its passages."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from pydantic import BaseModel, Field

from copydesk.agents.passages import show_passages
from copydesk.agents.turn import Output
from copydesk.config.outputs import MAX_SECTIONS
from copydesk.engine.retrieval import Searcher, fit_to_window
from copydesk.engine.step import Step
from copydesk.engine.text_review import ReviewedAsText, WithSources
from copydesk.report.sections import SectionPlan, allocate_passages
from copydesk.report.settings import ReportSettings
from copydesk.search.library import Library
from copydesk.text import one_line

MAX_QUERIES = 6
WORDS_A_SECTION = 200
FOLDER_CHARACTERS = 2500
HEADING_MARK = re.compile(r"^(#+|[-*]\s|\d+[.)]\s)\s*")


class PlannedSection(BaseModel):
    heading: str = Field(min_length=1)
    question: str
    queries: list[str]


class Outline(BaseModel):
    sections: list[PlannedSection] = Field(max_length=MAX_SECTIONS)


class OutlineOutput(ReviewedAsText):
    is_editable = True
    is_kept_on_refresh = True
    subject = "The outline"

    def __init__(
        self,
        with_sources: WithSources,
        settings: ReportSettings,
        searcher: Searcher,
        folder: Callable[[], Library | None],
    ) -> None:
        super().__init__(with_sources)
        self.needs_approval = settings.approve_plan
        self._settings = settings
        self._searcher = searcher
        self._folder = folder

    def produce(self, step: Step) -> Output:
        count = min(MAX_SECTIONS, max(2, round(self._settings.words / WORDS_A_SECTION)))
        length = f"Queries are in the documents' languages. There is room for about {count} sections."
        asked = step.with_context(*self._show_folder(step), self._settings.language_instruction(length))
        return self._find_passages(step, asked.ask_structured(Outline).sections)

    def parse(self, step: Step, text: str) -> Output:
        """An outline from its text, as a person may have typed it: only the headings are needed."""
        sections: list[PlannedSection] = []
        for line in filter(None, map(str.strip, text.splitlines())):
            label, _, rest = (part.strip() for part in line.lstrip("-* ").partition(":"))
            if sections and label.casefold() == "answers":
                sections[-1].question = rest
            elif sections and label.casefold() == "search":
                sections[-1].queries.append(rest)
            elif heading := HEADING_MARK.sub("", line):
                sections.append(PlannedSection(heading=heading, question=heading, queries=[]))
        if len(sections) > MAX_SECTIONS:
            raise ValueError(f"it has {len(sections)} headings, and a report has at most {MAX_SECTIONS}. Remove some.")
        return self._find_passages(step, sections)

    def _show_folder(self, step: Step) -> list[Output]:
        if not step.task.sources:
            return []
        folder = self._folder()
        files = step.once("folder", lambda: folder.outline(FOLDER_CHARACTERS) if folder else "", inherit=False)
        best = fit_to_window(step, self._searcher.search(step, self._settings.question, step.task.sources))
        passages = show_passages(best) or "The question's own words found none. Other words or languages may."
        return [Output("the folder", files or "Only the web is searched."), Output("some passages", passages)]

    def _find_passages(self, step: Step, sections: list[PlannedSection]) -> Output:
        limit = self._settings.passages_a_section[step.task_name]
        plans = [
            SectionPlan(one_line(s.heading), one_line(s.question), list(map(one_line, s.queries[:MAX_QUERIES])), [])
            for s in sections
        ]
        rankings = [
            self._searcher.search_all(step, [*plan.queries, plan.question, self._settings.question], 2 * limit)
            for plan in plans
        ]
        shares = allocate_passages(rankings, limit)
        return outline_output(step, [replace(plan, passages=share) for plan, share in zip(plans, shares, strict=True)])


def outline_output(step: Step, plans: Sequence[SectionPlan]) -> Output:
    blocks = [
        "\n".join([f"# {plan.heading}", f"Answers: {plan.question}", *(f"Search: {query}" for query in plan.queries)])
        for plan in plans
    ]
    plans = [replace(plan, others="; ".join(other.heading for other in plans if other is not plan)) for plan in plans]
    return step.output("\n\n".join(blocks), plans)
