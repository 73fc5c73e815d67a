"""The review of a draft that lists many documents: its rows go in parts, side by side, each with a decoy of its own."""

from dataclasses import replace
from functools import partial
from math import ceil

from copydesk.agents.turn import Output
from copydesk.config.entries import ReviewLoop
from copydesk.engine.graph import run_parallel
from copydesk.engine.step import Step
from copydesk.factcheck.causes import UNCHECKED, Cause
from copydesk.factcheck.claim_review import Judgement, review_claims
from copydesk.factcheck.claims import Claim, Draft
from copydesk.factcheck.evidence import Evidence

ROWS_A_CALL = 20  # a reply takes time by its length, and a reviewer skims a long list
LISTED = "The draft also has a table of {rows} more rows, one for each document, which is reviewed apart."


def review_in_parts(step: Step, name: str, draft: Draft, loop: ReviewLoop, first: bool, width: int) -> Judgement:
    """As `review_claims`. The outcome is that of the prose: a part whose review does not count loses only its rows."""
    listed = [at for at, claim in enumerate(draft.claims) if claim.table and claim.table.is_listed]
    if len(listed) <= ROWS_A_CALL:
        return review_claims(step, name, draft, loop, first)
    apart = set(listed)
    if not any(claim.is_sentence and claim.needs_review for at, claim in enumerate(draft.claims) if at not in apart):
        apart -= set(listed[:ROWS_A_CALL])  # the criteria are judged beside some entries
    prose = [at for at in range(len(draft.claims)) if at not in apart]
    waiting = [at for at in sorted(apart) if draft.claims[at].needs_review]
    count = ceil(len(waiting) / ROWS_A_CALL)
    parts = [waiting[len(waiting) * n // count : len(waiting) * (n + 1) // count] for n in range(count)]

    told = step.with_context(Output("the table", LISTED.format(rows=len(apart))))
    jobs = [partial(review_claims, told, name, replace(draft, claims=[draft.claims[at] for at in prose]), loop, first)]
    for number, part in enumerate(parts, 1):
        rows = [draft.claims[at] for at in part]
        jobs.append(partial(_review_rows, step.substep(f"rows {number}"), name, draft, rows, loop))
    judgements = run_parallel(jobs, width)

    claims = list(draft.claims)
    for places, judgement in zip([prose, *parts], judgements, strict=True):
        for at, claim in zip(places, judgement.draft.claims, strict=True):
            claims[at] = claim
    rejected = frozenset().union(*(judgement.draft.rejected for judgement in judgements))
    return replace(judgements[0], draft=replace(judgements[0].draft, claims=claims, rejected=rejected))


def _review_rows(step: Step, name: str, draft: Draft, rows: list[Claim], loop: ReviewLoop) -> Judgement:
    """A row is judged by its own lines, so the rest of the evidence is not sent again."""
    part = Draft(rows, {id: draft.evidence[id] for row in rows for id in row.cites}, language=draft.language)
    asked = replace(step, context=[output for output in step.context if not isinstance(output.data, Evidence)])
    judgement = review_claims(asked, name, part, loop.model_copy(update={"criteria": []}), first=False)
    if judgement.outcome == "counts":
        return judgement
    cause: Cause = "untrusted" if judgement.outcome == "untrusted" else "not_reviewed"
    failed = [row.fail(cause, UNCHECKED[cause]) for row in rows]
    return replace(judgement, draft=replace(judgement.draft, claims=failed))
