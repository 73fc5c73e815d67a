"""`output: sentences` in a follow-up: the crew's writer does a job, and only what is new goes to the reviewer."""

from dataclasses import replace
from functools import partial

from copydesk.agents.turn import Output
from copydesk.config.entries import ReviewLoop
from copydesk.engine.graph import run_parallel
from copydesk.engine.output_type import Change, Review
from copydesk.engine.step import Step
from copydesk.errors import UnusableReply
from copydesk.factcheck.checks import Checker
from copydesk.factcheck.claims import Claim, Draft
from copydesk.factcheck.evidence import Evidence
from copydesk.factcheck.quotations import without_faults
from copydesk.report.finder import Finder
from copydesk.report.follow_up.jobs import Job, without_labels, write_note
from copydesk.report.follow_up.prompts import PROMPTS
from copydesk.report.follow_up.searching import Unpicked, WritersResearch, with_evidence
from copydesk.report.follow_up.translating import translate_rows
from copydesk.report.settings import ReportSettings
from copydesk.report.writing import ROOM_FOR_TABLES, SentencesOutput, draft_output, show_draft
from copydesk.report.writing.replies import Sentences


class FollowUpSentences(SentencesOutput):
    def __init__(self, settings: ReportSettings, finder: Finder) -> None:
        super().__init__(settings)
        self._finder = finder

    def produce(self, step: Step) -> Output:
        job: Job = step.item
        if job.instruction:
            draft = self._rewrite(step, job)
        else:
            draft = Draft(job.before.claims, {line.id: line for line in job.known.lines}, language=job.language)
        claims = [*without_labels(draft), *self._check_labels(job, draft)]
        draft = replace(draft, claims=claims, title="", fixed_heading="")
        is_final = step.task_name not in self._settings.reviewed_tasks
        return draft_output(step.name, without_faults(draft) if is_final else draft)

    def review(self, step: Step, draft: Output, loop: ReviewLoop, first: bool) -> Review:
        if not step.item.instruction:  # only a label is new, and the text is not to be found fault with
            loop = loop.model_copy(update={"criteria": [], "min_findings": 0})
        return super().review(_with_picks(step, draft.data), draft, loop, first)

    def revise(self, step: Step, draft: Output, review: Review) -> tuple[Output, list[Change]]:
        return super().revise(_with_picks(step, draft.data), draft, review)

    def _ask(self, step: Step, evidence: Evidence, has_listed_rows: bool) -> Sentences:
        given = [output.data for output in step.context if isinstance(output.data, Sentences)]
        return given[0] if given else super()._ask(step, evidence, has_listed_rows)

    def _writes_singly(self, step: Step) -> bool:
        return not step.item.before.claims and super()._writes_singly(step)  # a change needs its instruction

    def _words(self, step: Step) -> int:
        job: Job = step.item
        return job.words

    def _length(self, step: Step) -> str:
        return PROMPTS["same_length"] if step.item.keeps_length else super()._length(step)

    def _wants_spare(self, step: Step) -> bool:
        """A translation leaves no fact out."""
        return super()._wants_spare(step) and not step.item.keeps_length

    def _rewrite(self, step: Step, job: Job) -> Draft:
        # Code keeps a table that it made, which may be long, and any table if the writer has no room to give one.
        can_copy = step.prompt_room() >= ROOM_FOR_TABLES
        kept: list[Claim] = []
        written = replace(job.before, claims=[])
        for claim in job.before.claims:
            (kept if claim.table and (claim.table.is_listed or not can_copy) else written.claims).append(claim)
        told = [Output("the section as it stands", show_draft(written))] if written.claims else []
        told += [Output("its table", PROMPTS["kept_table"].format(rows=len(kept)))] if kept else []
        asked = step.with_context(*told, Output("what to do", job.instruction))
        draft, table = run_parallel([partial(self._draft, asked, job), partial(self._keep_table, step, job, kept)], 2)
        passed = [] if written.quotes_only else written.claims
        claims = [_with_verdict(claim, passed) for claim in draft.claims]
        if kept and not any(claim.table and claim.table.is_listed for claim in claims):
            draft = replace(
                draft, evidence=job.before.evidence | draft.evidence, selected_rows=job.before.selected_rows
            )
            claims += table.claims
        return replace(draft, claims=claims)

    def _draft(self, step: Step, job: Job) -> Draft:
        if found := _find_unpicked(step):
            evidence, reply = WritersResearch(self._finder, job, found, self._prepare).write(step)
            step = with_evidence(step, evidence).with_context(*([Output("reply", "", reply)] if reply else []))
        draft: Draft = super().produce(step).data
        return draft

    def _keep_table(self, step: Step, job: Job, rows: list[Claim]) -> Draft:
        if job.is_translated and rows:
            checker = Checker(job.before.evidence, self._settings.question, job.language)
            try:
                rows = translate_rows(step, rows, job.before.language, checker, self._settings.concurrency)
            except UnusableReply:
                step.record(write_note(job.language, "table_not_translated", job.before.fixed_heading))
        return Draft(rows, {})

    def _check_labels(self, job: Job, draft: Draft) -> list[Claim]:
        ids, checker = list(draft.evidence), Checker(draft.evidence, self._settings.question, job.language)
        labels = [Claim(job.new_heading, ids, "heading"), Claim(job.new_title, ids, "title")]
        return [checker.check(label) for label in labels if label.text and ids]


def _find_unpicked(step: Step) -> Unpicked | None:
    return next((output.data for output in step.context if isinstance(output.data, Unpicked)), None)


def _with_picks(step: Step, draft: Draft) -> Step:
    """The step with only the lines that the writer used of a search, as it would have them from a researcher."""
    if not (found := _find_unpicked(step)):
        return step
    return with_evidence(step, Evidence(list(draft.evidence.values()), coverage=draft.coverage, today=found.today))


def _with_verdict(claim: Claim, passed: list[Claim]) -> Claim:
    """A sentence or a row that comes back as it was keeps its verdict, in whatever list or chart it now stands."""
    same = next((old for old in passed if claim.is_sentence and not claim.fault and old.says_the_same(claim)), None)
    return replace(same, form=claim.form, table=claim.table, cells=claim.cells) if same else claim
