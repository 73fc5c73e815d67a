"""The review loop for cited sentences: only faulted ones are rewritten, and only changed ones are read again."""

from dataclasses import dataclass, replace

from copydesk.agents.turn import Output
from copydesk.config.entries import ReviewLoop
from copydesk.documents.passage import Passage
from copydesk.engine.output_type import Change, Review
from copydesk.engine.reply_schema import in_order, number_keys
from copydesk.engine.step import Step
from copydesk.errors import UnusableReply
from copydesk.factcheck.causes import UNCHECKED, Cause
from copydesk.factcheck.checks import Checker
from copydesk.factcheck.claims import Claim, Draft, group_tables
from copydesk.factcheck.quotations import quote_unrejected, without_faults
from copydesk.factcheck.single_review import review_singly
from copydesk.factcheck.table_review import review_in_parts
from copydesk.report.writing.reading import read_reply
from copydesk.report.writing.replies import Fix, Fixes, FixesWithTables
from copydesk.report.writing.table_revision import describe_faults, mend_table
from copydesk.text import one_line


@dataclass(frozen=True)
class ReviewedDraft:
    """A draft with its verdicts. The review's findings are these faulted parts, then the general ones."""

    draft: Draft
    faulted: list[int]  # indexes into `group_tables(draft.claims)`


def review_draft(step: Step, draft: Output, loop: ReviewLoop, first: bool, width: int) -> Review:
    marked: Draft = draft.data
    if marked.is_final:
        return Review([], ReviewedDraft(marked, []), counts=False)
    asks_for_findings = first and loop.min_findings
    if marked.evidence and (any(claim.needs_review for claim in marked.claims) or asks_for_findings):
        if step.has_small_model():
            judgement = review_singly(step, marked)
        else:
            judgement = review_in_parts(step, draft.name, marked, loop, first, width)
        marked = judgement.draft
        if judgement.outcome != "counts":
            left = _without_unreviewed(marked) if judgement.outcome == "failed" else _quote_only(marked, "untrusted")
            return Review([], ReviewedDraft(left, []), counts=False)
    # A doubtful title, open question or disagreement is dropped, not rewritten.
    claims = [claim for claim in marked.claims if not claim.fault or claim.role not in ("title", "gap", "conflict")]
    faulted = {at: finding for at, part in enumerate(group_tables(claims)) if (finding := _describe(part))}
    findings = [*faulted.values(), *marked.unresolved]
    return Review(
        findings,
        ReviewedDraft(replace(marked, claims=claims), list(faulted)),
        counts=any(claim.is_sentence for claim in marked.claims + marked.removed) or bool(findings),
    )


def revise_draft(step: Step, review: Review, question: str) -> tuple[Draft, list[Change]]:
    marked: ReviewedDraft = review.data
    draft, parts = marked.draft, group_tables(marked.draft.claims)
    try:
        fixes = _ask(step, review, bool(draft.unresolved) or any(parts[at][0].table for at in marked.faulted))
    except UnusableReply as error:
        step.note(f"The faulted sentences are left out. {error}")
        return replace(without_faults(draft), is_final=True), []
    checker = Checker(draft.evidence, question, draft.language)
    added: list[Claim] = []
    removed, changes = list(draft.removed), []
    for number, (fix, finding) in enumerate(zip(fixes, review.findings, strict=True)):
        old = parts[marked.faulted[number]] if number < len(marked.faulted) else []
        new = read_reply(fix.sentences, getattr(fix, "tables", []), checker, old[0].form if old else "prose")
        if not old:
            added += new
        elif old[0].table:
            new, dropped = mend_table(old, new)
            removed += dropped
        elif old[0].role == "heading":
            new = [checker.check(Claim(one_line(c.text).rstrip("."), old[0].cites, "heading")) for c in new[:1]]
        if old:
            parts[marked.faulted[number]] = new
            removed += [] if new or old[0].table else old
        why = old[0].fault if old and not old[0].table else finding
        changes.append(Change(why, fix.how, *(" ".join(claim.text for claim in each) for each in (old, new))))
    claims = [claim for part in parts for claim in part]
    for part in group_tables(added):
        at = _place_for(part[0], claims, draft)
        claims[at:at] = part
    return replace(draft, claims=[_with_old_fault(claim, draft) for claim in claims], removed=removed), changes


def _describe(part: list[Claim]) -> str:
    """The finding about a sentence or a table, if there is one."""
    if part[0].table:
        return describe_faults(part)
    return f"“{part[0].text}” {part[0].fault}" if part[0].fault else ""


def _ask(step: Step, review: Review, may_give_tables: bool) -> list[Fix]:
    def read(reply: Fixes | FixesWithTables) -> list[Fix]:
        return in_order("finding", reply.fixes, len(review.findings))

    choices = {"fixes": number_keys(len(review.findings)), "cites": list(review.data.draft.evidence)}
    if may_give_tables:
        return read(step.ask_structured(FixesWithTables, read, choices))
    return read(step.ask_structured(Fixes, read, choices))


def _with_old_fault(claim: Claim, draft: Draft) -> Claim:
    """Gives a faulted claim that comes back unchanged its old fault: asking until a reviewer agrees is no check."""
    same = (old for old in draft.claims if old.fault and old.says_the_same(claim))
    return next((claim.fail(old.cause, old.fault, old.detail) for old in same), claim)


def _place_for(added: Claim, claims: list[Claim], draft: Draft) -> int:
    """Where a new sentence goes: after the last that draws on the same passage. A table goes at the end."""

    def passages(claim: Claim) -> set[Passage]:
        return {draft.evidence[id].passage for id in claim.cites if id in draft.evidence}

    ends = [at + 1 for at, claim in enumerate(claims) if claim.is_sentence and (added.table or not claim.table)]
    near = [] if added.table else [end for end in ends if passages(claims[end - 1]) & passages(added)]
    at = max(near or ends, default=0)
    while 0 < at < len(claims) and claims[at - 1].form == claims[at].form not in ("prose", added.form):
        at += 1  # prose would part a list
    return at


def _without_unreviewed(draft: Draft) -> Draft:
    """What is left when a review fails: the sentences that an earlier one passed, or else quotations."""
    if not any(claim.is_reviewed and claim.is_sentence for claim in draft.claims):
        return replace(_quote_only(draft, "not_reviewed"), failure="review")
    claims = [c.fail("not_reviewed", UNCHECKED["not_reviewed"]) if c.needs_review else c for c in draft.claims]
    return replace(draft, claims=claims)


def _quote_only(draft: Draft, cause: Cause) -> Draft:
    """The draft with the lines that its sentences cited in their place."""
    sentences = [claim for claim in draft.claims if claim.is_sentence]
    cited = dict.fromkeys(id for claim in sentences for id in claim.cites if id in draft.evidence) or draft.evidence
    claims = quote_unrejected(draft, cited)
    kept = {claim.text for claim in claims}
    removed = [c if c.fault else c.fail(cause, UNCHECKED[cause]) for c in sentences if c.text not in kept]
    return replace(draft, claims=claims, removed=[*draft.removed, *removed], quotes_only=True, unresolved=[])
