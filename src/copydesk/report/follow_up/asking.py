"""`ask`: one call reads the question in its conversation, takes the first look, and plans any further research."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, get_args

from pydantic import BaseModel, Field

from copydesk.agents.turn import Output
from copydesk.engine.reply_schema import at_most
from copydesk.engine.retrieval import reading_order, room_for_evidence
from copydesk.engine.step import Step
from copydesk.factcheck.evidence import Evidence, EvidenceLine, show_lines
from copydesk.report.finder import SEARCHED_APART, Finder, Look, list_names
from copydesk.report.follow_up.background import Background, show_report
from copydesk.report.follow_up.jobs import FollowUpPlan, Job, read_language
from copydesk.report.follow_up.keywords import asks_for_other, find_keywords
from copydesk.report.follow_up.prompts import PROMPTS
from copydesk.report.follow_up.searching import PlannersResearch
from copydesk.report.outline import explain_methods, today
from copydesk.report.planner_replies import LONGEST_TITLE
from copydesk.report.research import assign_ids
from copydesk.report.research.replies import MAX_PICKS, MAX_REQUESTS, Picks
from copydesk.report.sections import MAX_QUERIES, Method, PlannedSection, Question, SectionPlan, tidy_section
from copydesk.report.settings import ReportSettings
from copydesk.search.catalogue import rank_documents
from copydesk.search.library import Library
from copydesk.search.navigation import take_within
from copydesk.search.terms import rank
from copydesk.text import one_line

# Characters. A small window gives each the same share of what it has.
FIRST_LOOK, EARLIER_PASSAGES, LAST_ANSWER = 16_000, 8000, 5000
NAMED_FILES = 12  # the documents that the follow-up's own words point to, among which the earlier question chooses
USUAL_WORDS, FEWEST_WORDS = 100, 30
LOSS = "the question is researched together with the one before it"


class _Opening(BaseModel):
    language: str = Field("", json_schema_extra=at_most(characters=30))
    question: Question = ""


class Understanding(Picks, _Opening):  # in this order of bases, a model writes out the question before it picks
    picks: list[str] = Field([], json_schema_extra=at_most(items=MAX_PICKS))
    sections: list[PlannedSection] = Field([], json_schema_extra=at_most(items=1))
    title: str = Field("", json_schema_extra=at_most(characters=LONGEST_TITLE))
    words: int = 0


class UnderstandingWithSql(Understanding):
    sql: list[Annotated[str, Field(json_schema_extra=at_most(characters=1500))]] = Field(
        [], json_schema_extra=at_most(items=MAX_REQUESTS)
    )


class Asking:
    def __init__(self, settings: ReportSettings, finder: Finder, background: Background, request: str) -> None:
        self._settings = settings
        self._finder = finder
        self._background = background
        self._request = request

    def plan(self, step: Step, earlier: Sequence[EvidenceLine], language: str) -> FollowUpPlan:
        """The plan, given the earlier evidence that still stands, and the language if the user has fixed one."""
        scale = min(1, 3 * room_for_evidence(step) / (FIRST_LOOK + EARLIER_PASSAGES + LAST_ANSWER))
        guess = self._guess_section(step, earlier)
        research = PlannersResearch(self._finder, guess, guess.files, int(FIRST_LOOK * scale), [])
        lines = research.look_first(step, guess.queries)
        lines += self._add_earlier(research, earlier, int(EARLIER_PASSAGES * scale))
        reply = self._ask(step, research, lines, int(LAST_ANSWER * scale)) or Understanding()

        question = one_line(reply.question) or guess.question
        results = research.query(step.substep("sql"), getattr(reply, "sql", [])[:MAX_REQUESTS])
        if results:  # the planner named what was missing before it had them
            is_answered, reply.missing = all(results), []
        elif research.has_seen_all:  # only a look at every document can show that something is missing from them
            is_answered = bool(reply.question or reply.ids)
        else:
            is_answered = bool(reply.ids) and not reply.missing
        is_settled = is_answered and not reply.sections
        fallback = {"method": "query", "files": research.table_files} if results else {"files": []}
        section = tidy_section(reply.sections[0]) if reply.sections else guess.model_copy(update=fallback)
        research.plan = section.model_copy(update={"question": question})
        known = assign_ids(research.sum_up(reply, [line for lines in results for line in lines]), "K")
        language = language or read_language(reply.language) or self._background.report.language
        job = Job(
            **dict(research.plan) | {"heading": one_line(reply.title) or question, "language": language},
            known=self._with_earlier_coverage(known) if is_settled else replace(known, missing=[]),
            research="none" if is_settled else "planned",
            instruction=PROMPTS["answer"],
            words=max(FEWEST_WORDS, min(reply.words or USUAL_WORDS, self._settings.words)),
            new_title=one_line(reply.title),
        )
        return FollowUpPlan([job], language)

    def _guess_section(self, step: Step, earlier: Sequence[EvidenceLine]) -> SectionPlan:
        """Where code would look: for the new words, alone and with the last queries, in the likeliest files."""
        request, background = self._request, self._background
        own, subject = find_keywords(request), find_keywords(background.subject)
        last = background.queries or [subject]

        def choose_files(library: Library) -> Look:
            cited = [line.passage.file for line in earlier if library.has(line.passage.file)]
            if len(library.files) <= SEARCHED_APART:
                chosen = library.files
            elif asks_for_other(request):  # without the earlier question, which names what it is not about
                chosen = [*cited[:1], *rank_documents(library, " ".join([own, *last]))]
            else:
                likeliest = rank_documents(library, f"{own} {subject}")
                named = rank_documents(library, own)[:NAMED_FILES] if own else []
                chosen = [*[file for file in likeliest if file in named][: SEARCHED_APART // 2], *cited, *likeliest]
            return Look(remark="\n".join(list(dict.fromkeys(chosen))[:SEARCHED_APART]))

        files = self._finder.look(step, ["follow-up", request], choose_files).remark
        queries = filter(None, dict.fromkeys([*(f"{query} {own}".strip() for query in last[: MAX_QUERIES - 1]), own]))
        question = f"{request} ({background.report.question})"
        return SectionPlan(heading=request, question=question, files=files.splitlines(), queries=list(queries))

    def _add_earlier(
        self, research: PlannersResearch, earlier: Sequence[EvidenceLine], room: int
    ) -> list[EvidenceLine]:
        """The passages that the conversation cited and the first look lacks, the closest to the question first."""
        passages = [
            each for each in dict.fromkeys(line.passage for line in earlier) if each not in research.pool.passages
        ]
        scores = rank(self._request, [f"{each.file} {each.heading} {each.text}" for each in passages])
        best = [passage for _, passage in sorted(zip(scores, passages, strict=True), key=lambda pair: -pair[0])]
        return research.pool.add(sorted(take_within(best, room), key=reading_order))

    def _ask(
        self, step: Step, research: PlannersResearch, lines: list[EvidenceLine], room: int
    ) -> Understanding | None:
        finder, background = self._finder, self._background
        said = [f"User: {each.question}\nAnswer: {each.answer}" for each in background.exchanges]
        said.append(f"User: {background.report.question}\nAnswer: {show_report(background.report, room)}")
        extent = "every document, in full" if research.has_seen_all else "a first search, and the earlier evidence"
        tables = research.describe_tables(step)
        asked = step.with_task(
            description=PROMPTS["ask"].format(request=self._request, words=self._settings.words),
            expected_output=PROMPTS["ask_result"],
            tools=[],
        ).with_context(
            Output("methods", explain_methods(get_args(Method))),
            Output("the folder", finder.catalogue(step, research.plan.question)[0]),
            *([Output("tables", f"{PROMPTS['ask_sql']}\n{tables}")] if tables else []),
            Output(f"lines of the documents: {extent}", show_lines(lines) or "None were found."),
            today(step),
            Output("the conversation", "\n\n".join([*said, f"User: {self._request}"])),
        )

        def check(reply: Understanding) -> None:
            research.pool.check(reply.ids)
            for section in reply.sections:
                finder.check_names(step, section.files)

        survey = finder.survey(step)
        choices = dict(research.pool.choices(lines, "picks", "conflicts"))
        choices["method"] = ["search", "query", "each"] if survey.has_tables else ["search", "each"]
        choices |= {"files": list_names(survey.few_files)} if survey.few_files else {}
        return asked.try_structured(UnderstandingWithSql if tables else Understanding, check, choices, loss=LOSS)

    def _with_earlier_coverage(self, evidence: Evidence) -> Evidence:
        """A result of an earlier query, or a count, still says how much it covers."""
        computed = {line.passage.file for line in evidence.lines if line.passage.place.query}
        computed -= {each.file for each in evidence.coverage if each.method == "query"}
        earlier = [c for c in self._background.report.coverage if c.method in ("query", "each") and c.file in computed]
        return replace(evidence, coverage=[*earlier, *evidence.coverage])
