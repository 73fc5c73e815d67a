"""`output: sentences` in a follow-up: the crew's writer does a job, and only what is new goes to the reviewer."""

from dataclasses import replace

from copydesk.agents.turn import Output
from copydesk.config.spec import ReviewLoop
from copydesk.engine.output_type import Review
from copydesk.engine.step import Step
from copydesk.factcheck.checks import Checker
from copydesk.factcheck.claims import Claim, Draft
from copydesk.factcheck.quotations import without_faults
from copydesk.report.follow_up.jobs import Job
from copydesk.report.writing import ROOM_FOR_TABLES, SentencesOutput, draft_output, show_draft
from copydesk.report.writing.replies import MOST_ROWS


class FollowUpSentences(SentencesOutput):
    def produce(self, step: Step) -> Output:
        job: Job = step.item
        if job.instruction:
            draft = self._rewrite(step, job)
        else:
            draft = Draft(job.before.claims, {line.id: line for line in job.known.lines}, language=job.language)
        claims = [claim for claim in draft.claims if claim.role not in ("heading", "title")]
        draft = replace(draft, claims=[*claims, *self._check_labels(job, draft)], title="", fixed_heading="")
        is_final = step.task_name not in self._settings.reviewed_tasks
        return draft_output(step.name, without_faults(draft) if is_final else draft)

    def review(self, step: Step, draft: Output, loop: ReviewLoop, first: bool) -> Review:
        if not step.item.instruction:  # only a label is new, and the text is not to be found fault with
            loop = loop.model_copy(update={"criteria": [], "min_findings": 0})
        return super().review(step, draft, loop, first)

    def _words(self, step: Step) -> int:
        job: Job = step.item
        return job.words

    def _rewrite(self, step: Step, job: Job) -> Draft:
        # Code keeps a table that it made, which may be long, and any table if the writer has no room to give one.
        can_copy = step.prompt_room() >= ROOM_FOR_TABLES
        rows = [claim for claim in job.before.claims if claim.table]
        is_copied = job.is_translated and len(rows) <= MOST_ROWS
        listed = [c for c in rows if not can_copy or (c.table and c.table.is_listed and not is_copied)]
        written = replace(job.before, claims=[claim for claim in job.before.claims if claim not in listed])
        told = [Output("the section as it stands", show_draft(written))] if written.claims else []
        draft: Draft = super().produce(step.with_context(*told, Output("what to do", job.instruction))).data
        passed = [] if written.quotes_only else written.claims
        claims = [_with_verdict(claim, passed) for claim in draft.claims]
        if listed and not any(claim.table and claim.table.is_listed for claim in claims):
            return replace(draft, claims=[*claims, *listed], selected_rows=job.before.selected_rows)
        return replace(draft, claims=claims)

    def _check_labels(self, job: Job, draft: Draft) -> list[Claim]:
        ids, checker = list(draft.evidence), Checker(draft.evidence, self._settings.question, job.language)
        labels = [Claim(job.new_heading, ids, "heading"), Claim(job.new_title, ids, "title")]
        return [checker.check(label) for label in labels if label.text and ids]


def _with_verdict(claim: Claim, passed: list[Claim]) -> Claim:
    """A sentence or a row that comes back as it was keeps its verdict, in whatever list or chart it now stands."""
    same = next((old for old in passed if claim.is_sentence and not claim.fault and old.says_the_same(claim)), None)
    return replace(same, form=claim.form, table=claim.table, cells=claim.cells) if same else claim
