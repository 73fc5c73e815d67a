"""`output: outline`: the planner sees the folder, names the report, and chooses each section's files and method."""

from collections.abc import Sequence
from datetime import date
from functools import cache, partial
from typing import Any

from pydantic import Field, create_model

from copydesk.agents.passages import show_passages
from copydesk.agents.turn import Output
from copydesk.config.outputs import MAX_SECTIONS
from copydesk.config.spec import Spec
from copydesk.config.template import FixedHeading
from copydesk.engine.bounds import Bounds, turn_calls, up_to
from copydesk.engine.reply_schema import at_most
from copydesk.engine.retrieval import fit_to_window
from copydesk.engine.step import Step
from copydesk.engine.text_review import ReviewedAsText, WithSources
from copydesk.language import detect_language, is_language, language_code
from copydesk.report import template
from copydesk.report.finder import Finder, list_names
from copydesk.report.prompts import PROMPTS
from copydesk.report.sections import PlannedSection, Query, SectionPlan, format_outline, parse_outline, tidy_section
from copydesk.report.settings import ReportSettings
from copydesk.text import one_line

WORDS_A_SECTION = 200
CATALOGUE_SEARCHES = 2
LONGEST_TITLE = 120  # characters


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
        question, headings = self._settings.question, self._settings.headings
        earlier = [plan for each in step.context if each.name == step.name.root for plan in each.data or []]
        if headings:
            task = PROMPTS["template"].format(headings=template.show_headings(headings))
            loss = "each heading is searched for in its own words"
        else:
            count = min(MAX_SECTIONS, max(2, round(self._settings.words / WORDS_A_SECTION)))
            task, loss = (
                f"There is room for about {count} sections.",
                "the report has one section, on the whole question",
            )
        given = self._settings.given_language
        language = self._settings.language_instruction().text if given else PROMPTS["name_language"]
        names = ("title",) if given else ("language", "title")
        loss = "the outline stays as it was" if earlier else loss
        reply = self._ask(step, f"{language} {PROMPTS['title']} {task}", loss, names, headings)
        if earlier and not reply:
            return outline_output(step, earlier)
        if headings:
            sections = template.fill_template(headings, reply.sections if reply else {}, question)
        else:
            # A catalogue cannot show that the documents don't cover a question, so the researcher looks.
            sections = list(map(tidy_section, reply.sections if reply else []))
            sections = sections or [SectionPlan(heading=question, question=question, queries=[])]
        named = language_code(getattr(reply, "language", ""))
        return self._name(step, sections, one_line(getattr(reply, "title", "")), named if is_language(named) else "")

    def plan_again(self, step: Step, section: SectionPlan, why: str = PROMPTS["plan_again"]) -> SectionPlan:
        """A new plan for one section, such as one that the manager sent back. A template's heading stays."""
        told = f"{self._settings.language_instruction(language=section.language).text} {why}"
        reply = self._ask(step, told, "the section keeps its plan")
        if not (reply and reply.sections):
            return section
        new = {name: getattr(tidy_section(reply.sections[0]), name) for name in PlannedSection.model_fields}
        return section.model_copy(update=new | ({"heading": section.heading} if section.is_fixed else {}))

    def parse(self, step: Step, text: str) -> Output:
        """An outline that leaves out its `Title:` or `Language:` line keeps the planner's."""
        sections, lines = parse_outline(text)
        most = max(MAX_SECTIONS, len(self._settings.headings))
        if len(sections) > most:
            raise ValueError(f"it has {len(sections)} headings, and a report has at most {most}. Remove some.")
        plans = template.mark_fixed(self._settings.headings, list(map(tidy_section, sections)))
        names = step.once("title and language", dict[str, str]) | lines
        language = self._settings.given_language or language_code(names.get("language", ""))
        names = {"title": names.get("title", ""), "language": language}
        return outline_output(step, [plan.model_copy(update=names) for plan in plans])

    def calls(self, spec: Spec, task_name: str, is_revision: bool) -> Bounds:
        return up_to(1 + CATALOGUE_SEARCHES) * turn_calls(spec, task_name)

    def choose_language(self, step: Step, named: str = "") -> str:
        """The report's language: the user's choice, else the one that was `named`, else the detector's."""

        def detect() -> str:
            return detect_language(self._settings.question, self._finder.sample_texts())

        return self._settings.given_language or named or step.once("language", detect)

    def _name(self, step: Step, sections: Sequence[SectionPlan], title: str = "", language: str = "") -> Output:
        names = {
            "title": title if len(title) <= LONGEST_TITLE else "",
            "language": self.choose_language(step, language),
        }
        step.once("title and language", lambda: names)
        return outline_output(step, [section.model_copy(update=names) for section in sections])

    def _ask(
        self, step: Step, task: str, loss: str, names: tuple[str, ...] = (), headings: tuple[FixedHeading, ...] = ()
    ) -> Any:
        """The planner's reply, or None. It may first search the catalogue, if that could not list every document."""
        finder = self._finder
        catalogue, is_whole = finder.catalogue(step, self._settings.question)
        told = [Output("methods", PROMPTS["methods"]), Output("the folder", catalogue), *self._show_passages(step)]
        last = [today(step), Output("language and length", f"Queries are in the documents' languages. {task}")]
        asked, survey = step, finder.survey(step)
        choices = {"method": ["search", "query", "each"] if survey.has_tables else ["search", "each"]}
        choices |= {"files": list_names(survey.few_files)} if survey.few_files else {}
        choices |= {"sections": template.list_keys(headings)} if headings else {}
        searches = 0 if is_whole else CATALOGUE_SEARCHES
        for number in range(searches + 1):
            shape, check = _make_shape(names, headings, number < searches), partial(self._check_files, step)
            reply = asked.with_context(*told, *last).try_structured(shape, check, choices, loss=loss)
            # Under a template a reply always has sections, so asking for files outweighs them.
            if not (reply and getattr(reply, "find_files", None)) or (reply.sections and not headings):
                break
            asked = step.substep(f"catalogue {number + 1}")
            told.append(Output("the documents that you asked for", finder.find_files(asked, reply.find_files)))
        return reply

    def _show_passages(self, step: Step) -> list[Output]:
        if not step.task.sources:
            return []
        if whole := self._finder.read_if_small(step):
            return [Output("every document, in full", show_passages(whole))]
        best = self._finder.searcher.search(step, self._settings.question, step.task.sources)
        shown = show_passages(fit_to_window(step, best))
        return [Output("some passages", shown or "The question's own words found none. Other words or languages may.")]

    def _check_files(self, step: Step, reply: Any) -> None:
        for section in reply.sections.values() if isinstance(reply.sections, dict) else reply.sections:
            if section.files and not self._finder.has_any(step, section.files):
                raise ValueError(f"No document is named {section.files[0]!r}. Copy names from the catalogue.")


@cache
def _make_shape(names: tuple[str, ...], headings: tuple[FixedHeading, ...], may_search: bool) -> Any:
    """The planner's reply. The language comes first, since the rest is written in it."""
    longest = {"language": 30, "title": LONGEST_TITLE}
    fields: dict[str, Any] = {n: (str, Field("", json_schema_extra=at_most(characters=longest[n]))) for n in names}
    if headings:
        fields["sections"] = (template.make_sections_type(headings), ...)
    else:
        fields["sections"] = (list[PlannedSection], Field(max_length=MAX_SECTIONS))
    if may_search:
        use = "Instead of sections: keywords by which to list other documents. Else empty."
        fields["find_files"] = (list[Query], Field([], description=use, json_schema_extra=at_most(items=4)))
    return create_model("Outline", **fields)


def today(step: Step) -> Output:
    """The day on which the step first ran, which a resume and a refresh keep."""
    return Output("today", step.once("today", lambda: date.today().isoformat()))


def outline_output(step: Step, plans: Sequence[SectionPlan]) -> Output:
    with_others = [
        plan.model_copy(update={"others": "; ".join(other.heading for other in plans if other is not plan)})
        for plan in plans
    ]
    title, language = (plans[0].title, plans[0].language) if plans else ("", "")
    return step.output(format_outline(plans, title, language), with_others)
