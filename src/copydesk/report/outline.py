"""`output: outline`: the planner sees the folder, and chooses each section's files and method."""

from collections.abc import Sequence
from datetime import date

from pydantic import BaseModel, Field

from copydesk.agents.passages import show_passages
from copydesk.agents.turn import Output
from copydesk.config.outputs import MAX_SECTIONS
from copydesk.config.spec import Spec
from copydesk.engine.bounds import Bounds, turn_calls, up_to
from copydesk.engine.reply_schema import at_most
from copydesk.engine.retrieval import fit_to_window
from copydesk.engine.step import Step
from copydesk.engine.text_review import ReviewedAsText, WithSources
from copydesk.report.finder import Finder, list_names
from copydesk.report.prompts import PROMPTS
from copydesk.report.sections import PlannedSection, Query, SectionPlan, format_outline, parse_outline, tidy_section
from copydesk.report.settings import ReportSettings

WORDS_A_SECTION = 200
CATALOGUE_SEARCHES = 2


class Outline(BaseModel):
    sections: list[PlannedSection] = Field(max_length=MAX_SECTIONS)


class OutlineOrSearch(Outline):
    find_files: list[Query] = Field(
        [],
        description="Instead of sections: keywords by which to list other documents.",
        json_schema_extra=at_most(items=4),
    )


class OutlineOutput(ReviewedAsText):
    is_editable = True
    is_kept_on_refresh = True
    is_handed_over = False
    subject = "The outline"

    def __init__(self, with_sources: WithSources, settings: ReportSettings, finder: Finder) -> None:
        super().__init__(with_sources)
        self.needs_approval = settings.approve_plan
        self._settings = settings
        self._finder = finder

    def produce(self, step: Step) -> Output:
        count = min(MAX_SECTIONS, max(2, round(self._settings.words / WORDS_A_SECTION)))
        earlier = [plan for each in step.context if each.name == step.name.root for plan in each.data or []]
        loss = "the outline stays as it was" if earlier else "the report has one section, on the whole question"
        sections = self.plan(step, f"There is room for about {count} sections.", loss) or earlier
        question = self._settings.question
        # A catalogue cannot show that the documents don't cover a question, so the researcher looks.
        return outline_output(step, sections or [SectionPlan(heading=question, question=question, queries=[])])

    def plan(self, step: Step, length: str, loss: str) -> list[SectionPlan]:
        """The planner's sections. It may first search the catalogue, if that could not list every document."""
        question, finder = self._settings.question, self._finder
        catalogue, is_whole = finder.catalogue(step, question)
        told = [Output("methods", PROMPTS["methods"]), Output("the folder", catalogue), *self._show_passages(step)]
        last = [today(step), self._settings.language_instruction(f"Queries are in the documents' languages. {length}")]
        asked, survey = step, finder.survey(step)
        choices = {"method": ["search", "query", "each"] if survey.has_tables else ["search", "each"]}
        choices |= {"files": list_names(survey.few_files)} if survey.few_files else {}
        searches = 0 if is_whole else CATALOGUE_SEARCHES
        for number in range(searches + 1):
            shape = OutlineOrSearch if number < searches else Outline
            reply = asked.with_context(*told, *last).try_structured(shape, self._check_files, choices, loss=loss)
            if not isinstance(reply, OutlineOrSearch) or reply.sections or not reply.find_files:
                break
            asked = step.substep(f"catalogue {number + 1}")
            told.append(Output("the documents that you asked for", finder.find_files(asked, reply.find_files)))
        return list(map(tidy_section, reply.sections)) if reply else []

    def parse(self, step: Step, text: str) -> Output:
        sections = parse_outline(text)
        if len(sections) > MAX_SECTIONS:
            raise ValueError(f"it has {len(sections)} headings, and a report has at most {MAX_SECTIONS}. Remove some.")
        return outline_output(step, list(map(tidy_section, sections)))

    def calls(self, spec: Spec, task_name: str, is_revision: bool) -> Bounds:
        return up_to(1 + CATALOGUE_SEARCHES) * turn_calls(spec, task_name)

    def _show_passages(self, step: Step) -> list[Output]:
        if not step.task.sources:
            return []
        if whole := self._finder.read_if_small(step):
            return [Output("every document, in full", show_passages(whole))]
        best = self._finder.searcher.search(step, self._settings.question, step.task.sources)
        shown = show_passages(fit_to_window(step, best))
        return [Output("some passages", shown or "The question's own words found none. Other words or languages may.")]

    def _check_files(self, outline: Outline) -> None:
        for section in outline.sections:
            if section.files and not self._finder.has_any(section.files):
                raise ValueError(f"No document is named {section.files[0]!r}. Copy names from the catalogue.")


def today(step: Step) -> Output:
    """The day on which the step first ran, which a resume and a refresh keep."""
    return Output("today", step.once("today", lambda: date.today().isoformat()))


def outline_output(step: Step, plans: Sequence[SectionPlan]) -> Output:
    with_others = [
        plan.model_copy(update={"others": "; ".join(other.heading for other in plans if other is not plan)})
        for plan in plans
    ]
    return step.output(format_outline(plans), with_others)
