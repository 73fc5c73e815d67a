"""`output: outline`: the planner sees the folder, names the report, and chooses each section's files and method."""

import re
from collections.abc import Sequence
from datetime import date
from functools import partial
from itertools import groupby
from typing import Any

from copydesk.agents.passages import own_context, show_context, show_passages, show_place
from copydesk.agents.turn import Output
from copydesk.config.outputs import MAX_SECTIONS
from copydesk.config.spec import Spec
from copydesk.documents.passage import Passage
from copydesk.engine.bounds import Bounds, turn_calls, up_to
from copydesk.engine.retrieval import fit_to_window
from copydesk.engine.step import Step
from copydesk.engine.text_review import ReviewedAsText, WithSources
from copydesk.language import detect_language, is_language, language_code, language_name, language_of
from copydesk.report import template
from copydesk.report.finder import Finder, list_names
from copydesk.report.planner_replies import LONGEST_TITLE, Wanted, make_shape
from copydesk.report.prompts import PROMPTS
from copydesk.report.question import detach_question
from copydesk.report.ranking import split_question
from copydesk.report.sections import (
    MAX_NAMES,
    Method,
    PlannedSection,
    SectionPlan,
    format_outline,
    parse_outline,
    tidy_section,
)
from copydesk.report.settings import ReportSettings
from copydesk.text import one_line

WORDS_A_SECTION = 200
CATALOGUE_SEARCHES = 2
FEW_DOCUMENTS = 6  # a writer can compare and count so many unaided
_CLAUSE = re.compile(r"[^,;:.?\n，、；。？]+")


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
        count = min(MAX_SECTIONS, max(2, round(self._settings.words / WORDS_A_SECTION)))
        if headings:
            task = PROMPTS["template"].format(headings=template.show_headings(headings))
            loss = "each heading is searched for in its own words"
        else:
            task = f"There is room for about {count} sections."
            loss = "the report has one section, on the whole question"
        # A question that lists its own subjects, or a person's comment, may need more than there is room for.
        most = MAX_SECTIONS if step.name.turns else min(MAX_SECTIONS, 1 + max(count, len(_CLAUSE.findall(question))))
        given = self._settings.given_language
        language = self._settings.language_instruction().text if given else _ask_for_language(question)
        # A small model would make one section of all that a question asks, and research only its first part.
        least = min(most, len(split_question(question))) if step.has_small_model() and not step.name.turns else 0
        wanted = Wanted(("title",) if given else ("language", "title"), most, headings, least)
        loss = "the outline stays as it was" if earlier else loss
        reply = self._ask(step, f"{language} {PROMPTS['title']} {task}", loss, wanted)
        if earlier and not reply:
            return outline_output(step, earlier)
        if headings:
            sections = template.fill_template(headings, reply.sections if reply else {}, question)
        else:
            # A catalogue cannot show that the documents don't cover a question, so the researcher looks.
            sections = [tidy_section(PlannedSection(**dict(each))) for each in (reply.sections if reply else [])]
            sections = [_with_question(each, question if len(sections) == 1 else each.heading) for each in sections]
            sections = sections or [SectionPlan(heading=question, question=question, queries=[])]
        named = language_code(getattr(reply, "language", ""))
        return self._name(step, sections, one_line(getattr(reply, "title", "")), named if is_language(named) else "")

    def plan_again(self, step: Step, section: SectionPlan, why: str = PROMPTS["plan_again"]) -> SectionPlan:
        """A new plan for one section, such as one that the manager sent back. A template's heading stays."""
        told = f"{self._settings.language_instruction(language=section.language).text} {why}"
        reply = self._ask(step, told, "the section keeps its plan", Wanted())
        if not (reply and reply.sections):
            return section
        planned = _with_question(tidy_section(PlannedSection(**dict(reply.sections[0]))), section.question)
        new = {name: getattr(planned, name) for name in PlannedSection.model_fields}
        return section.model_copy(update=new | ({"heading": section.heading} if section.is_fixed else {}))

    def parse(self, step: Step, text: str) -> Output:
        """An outline that leaves out its `Title:` or `Language:` line keeps the planner's."""
        sections, lines = parse_outline(text)
        most = MAX_SECTIONS + len(self._settings.headings)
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

    def _ask(self, step: Step, task: str, loss: str, wanted: Wanted) -> Any:
        """The planner's reply, or None. It may first search the catalogue, if that could not list every document."""
        finder, headings = self._finder, wanted.headings
        step, question = detach_question(step, self._settings.question)
        asked, survey = step, finder.survey(step)
        whole = finder.read_if_small(step, is_shared=False) if step.task.sources else []
        shown, is_whole = self._show_folder(step, whole)
        methods = _offer_methods(whole, survey.has_tables)
        told = [Output("methods", explain_methods(methods)), *shown]
        length = Output("language and length", f"Queries are in the documents' languages. {task}")
        last = [today(step), *question, length]
        choices = {"files": list_names(survey.few_files)} if survey.few_files else {}
        choices |= {"sections": template.list_keys(headings)} if headings else {}
        searches, check = 0 if is_whole else CATALOGUE_SEARCHES, partial(self._check_files, step)
        for number in range(searches + 1):
            shape = make_shape(wanted, len(survey.few_files) or MAX_NAMES, methods, number < searches)
            reply = asked.with_context(*told, *last).try_structured(shape, check, choices, loss=loss)
            # Under a template a reply always has sections, so asking for files outweighs them.
            if not (reply and getattr(reply, "find_files", None)) or (reply.sections and not headings):
                break
            asked = step.substep(f"catalogue {number + 1}")
            told.append(Output("the documents that you asked for", finder.find_files(asked, reply.find_files)))
        return reply

    def _show_folder(self, step: Step, whole: Sequence[Passage]) -> tuple[list[Output], bool]:
        """A small folder whole, or else the catalogue and a few passages; and whether that shows every document."""
        finder, question = self._finder, self._settings.question
        if whole:
            return [Output("the folder, in full", _show_whole(whole))], True
        catalogue, is_whole = finder.catalogue(step, question)
        shown = [Output("the folder", catalogue)]
        if step.task.sources:
            best = show_passages(fit_to_window(step, finder.searcher.search(step, question, step.task.sources)))
            shown.append(Output("some passages", best or PROMPTS["no_passages"]))
        return shown, is_whole

    def _check_files(self, step: Step, reply: Any) -> None:
        for section in reply.sections.values() if isinstance(reply.sections, dict) else reply.sections:
            self._finder.check_names(step, section.files)


def explain_methods(methods: Sequence[Method]) -> str:
    parts = [PROMPTS["methods"], *(PROMPTS[f"method_{method}"] for method in methods)]
    return "\n".join([*parts, PROMPTS["search_is_partial"]] if "each" in methods else parts)


def _with_question(section: SectionPlan, otherwise: str) -> SectionPlan:
    """A planner need not type the user's question again."""
    return section.model_copy(update={"question": section.question or one_line(otherwise)})


def _offer_methods(whole: Sequence[Passage], has_tables: bool) -> tuple[Method, ...]:
    """A researcher reads a few short documents whole, and may query them. Another method would only add calls."""
    if whole and len({passage.file for passage in whole}) <= FEW_DOCUMENTS:
        return ("search",)
    return ("search", "query", "each") if has_tables else ("search", "each")


def _ask_for_language(question: str) -> str:
    """With a guess where one is safe: a small model otherwise names the language of the first document."""
    guess = language_of(question)
    is_safe = guess == "vi" or (guess == "en" and question.isascii())
    hint = PROMPTS["guess_language"].format(language=language_name(guess)) if is_safe else ""
    return f"{PROMPTS['name_language']} {hint}".strip()


def _show_whole(passages: Sequence[Passage]) -> str:
    """Whole documents, with each name and heading said once."""
    shown: list[str] = []
    for before, passage in zip([None, *passages], passages, strict=False):
        if not before or show_place(before, None) != show_place(passage, None):
            shown.append(show_place(passage, before))
        for context, lines in groupby(passage.lines(), key=partial(own_context, passage)):
            shown += [show_context(context)] if context else []
            shown.append("> " + ("\n> " if passage.is_table else " ").join(one_line(line.text) for line in lines))
    return "\n".join(shown)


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
