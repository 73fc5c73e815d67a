"""The review loop for cited sentences: only faulted ones are rewritten, and only changed ones are read again."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal

from pydantic import BaseModel, Field

from copydesk.agents.turn import Output
from copydesk.config.spec import ReviewLoop
from copydesk.documents.passage import Passage
from copydesk.engine.output_type import Change, Review
from copydesk.engine.reply_schema import Numbered, at_most, in_order, number_keys
from copydesk.engine.step import Step
from copydesk.errors import UnusableReply
from copydesk.factcheck.checks import check_claim, cited_texts
from copydesk.factcheck.claim_review import review_claims
from copydesk.factcheck.claims import Claim, Draft
from copydesk.factcheck.evidence import EvidenceLine
from copydesk.factcheck.quotations import quote_unrejected, without_faults
from copydesk.text import one_line

NOT_TRUSTED = "The reviewer twice passed a planted false sentence, so its approval does not count."
NOT_REVIEWED = "The reviewer gave no usable reply, so it was never checked."

LONGEST_SENTENCE = 800  # characters
MOST_CITES = 24
INLINE_IDS = re.compile(r"\s*\[(\d*[A-Z]+\d+(?:\s*[,;]\s*\d*[A-Z]+\d+)*)\]")


class Written(BaseModel):
    # The lines come first, so that a small model writes from them.
    cites: list[str] = Field(json_schema_extra=at_most(items=MOST_CITES) | {"minItems": 1})
    text: str = Field(json_schema_extra=at_most(characters=LONGEST_SENTENCE))
    kind: Literal["fact", "inference"] = "fact"
    working: str = Field("", json_schema_extra=at_most(characters=LONGEST_SENTENCE))

    def to_claim(self, evidence: Mapping[str, EvidenceLine], question: str) -> Claim:
        """The sentence, checked by code. Ids typed into its text, as [A1], become citations."""
        inline = [id for ids in INLINE_IDS.findall(self.text) for id in re.split(r"\s*[,;]\s*", ids)]
        cites = list(dict.fromkeys([*(id.strip("[] ") for id in self.cites), *inline]))
        claim = Claim(one_line(INLINE_IDS.sub("", self.text)), cites, self.kind, self.working)
        claim = check_claim(claim, evidence, question=question)
        if claim.state or claim.fault:
            return claim
        if len(self.text) >= LONGEST_SENTENCE - 10:  # a server may have cut it at the bound
            return replace(claim, fault="It is too long to check as one sentence. Split it.")
        known = " ".join([question, *cited_texts(list(evidence.values()))])
        if ids := [word for word in re.findall(r"\w+", claim.text) if word in evidence and word not in known]:
            return replace(claim, fault=f"It names {ids[0]}, which the reader never sees. Give ids only in `cites`.")
        return claim


class Fix(BaseModel):
    how: str = Field(description="In a few words.", json_schema_extra=at_most(characters=200))
    sentences: list[Written] = Field(json_schema_extra=at_most(items=8))


class Fixes(BaseModel):
    fixes: Numbered[Fix]


@dataclass(frozen=True)
class ReviewedDraft:
    """A draft with its verdicts. The review's findings are these faulted claims, then the general ones."""

    draft: Draft
    faulted: list[int]


def review_draft(step: Step, draft: Output, loop: ReviewLoop, first: bool) -> Review:
    marked: Draft = draft.data
    if marked.is_final:
        return Review([], ReviewedDraft(marked, []), counts=False)
    asks_for_findings = first and loop.min_findings
    if marked.evidence and (any(claim.needs_review for claim in marked.claims) or asks_for_findings):
        judgement = review_claims(step, draft.name, marked, loop, first)
        marked = judgement.draft
        if judgement.outcome != "counts":
            left = (
                _without_unreviewed(marked) if judgement.outcome == "failed" else _quotations_only(marked, NOT_TRUSTED)
            )
            return Review([], ReviewedDraft(left, []), counts=False)
    # A doubtful open question or disagreement is dropped, not rewritten.
    claims = [claim for claim in marked.claims if not claim.fault or claim.role not in ("gap", "conflict")]
    faulted = [index for index, claim in enumerate(claims) if claim.fault]
    findings = [f"“{claims[index].text}” {claims[index].fault}" for index in faulted] + marked.unresolved
    return Review(
        findings,
        ReviewedDraft(replace(marked, claims=claims), faulted),
        counts=any(claim.is_sentence for claim in marked.claims + marked.removed) or bool(findings),
    )


def revise_draft(step: Step, review: Review, question: str) -> tuple[Draft, list[Change]]:
    def read(reply: Fixes) -> list[Fix]:
        return in_order("finding", reply.fixes, len(review.findings))

    marked: ReviewedDraft = review.data
    choices = {"fixes": number_keys(len(review.findings)), "cites": list(marked.draft.evidence)}
    try:
        fixes = read(step.ask_structured(Fixes, read, choices))
    except UnusableReply as error:
        step.note(f"The faulted sentences are left out. {error}")
        return replace(without_faults(marked.draft), is_final=True), []
    replacements: dict[int, list[Claim]] = {}
    added: list[Claim] = []
    changes = []
    for at, (fix, finding) in enumerate(zip(fixes, review.findings, strict=True)):
        new = [each.to_claim(marked.draft.evidence, question) for each in fix.sentences if each.text.strip()]
        if at < len(marked.faulted):
            old = marked.draft.claims[index := marked.faulted[at]]
            new = replacements[index] = _new_heading(new, marked.draft, question) if old.role == "heading" else new
            changes.append(Change(old.fault, fix.how, old.text, " ".join(claim.text for claim in new)))
        else:
            added += new
            changes.append(Change(finding, fix.how, after=" ".join(claim.text for claim in new)))
    claims = [new for index, old in enumerate(marked.draft.claims) for new in replacements.get(index, [old])]
    for claim in added:
        claims.insert(_place_for(claim, claims, marked.draft), claim)
    claims = [_with_old_fault(claim, marked.draft) for claim in claims]
    dropped = [marked.draft.claims[index] for index, new in replacements.items() if not new]
    revised = replace(marked.draft, claims=claims, removed=[*marked.draft.removed, *dropped])
    return revised, changes


def _with_old_fault(claim: Claim, draft: Draft) -> Claim:
    """Gives a faulted claim that comes back unchanged its old fault: asking until a reviewer agrees is no check."""
    return next((old for old in draft.claims if old.fault and replace(old, fault="") == claim), claim)


def _place_for(added: Claim, claims: list[Claim], draft: Draft) -> int:
    """Where a new sentence goes: after the last that draws on the same passage, else at the end."""

    def passages(claim: Claim) -> set[Passage]:
        return {draft.evidence[id].passage for id in claim.cites if id in draft.evidence}

    ends = [index + 1 for index, claim in enumerate(claims) if claim.is_sentence]
    return max([end for end in ends if passages(claims[end - 1]) & passages(added)] or ends, default=0)


def _new_heading(sentences: list[Claim], draft: Draft, question: str) -> list[Claim]:
    headings = [Claim(one_line(claim.text).rstrip("."), list(draft.evidence), "heading") for claim in sentences[:1]]
    return [check_claim(heading, draft.evidence, question=question) for heading in headings]


def _without_unreviewed(draft: Draft) -> Draft:
    """What is left when a review fails: the sentences that an earlier one passed, or else quotations."""
    if not any(claim.is_reviewed and claim.is_sentence for claim in draft.claims):
        return replace(_quotations_only(draft, NOT_REVIEWED), failure="review")
    return replace(draft, claims=[replace(c, fault=NOT_REVIEWED) if c.needs_review else c for c in draft.claims])


def _quotations_only(draft: Draft, why: str) -> Draft:
    """The draft with the lines that its sentences cited in their place."""
    sentences = [claim for claim in draft.claims if claim.is_sentence]
    cited = dict.fromkeys(id for claim in sentences for id in claim.cites if id in draft.evidence) or draft.evidence
    claims = quote_unrejected(draft, cited)
    kept = {claim.text for claim in claims}
    removed = [replace(claim, fault=claim.fault or why) for claim in sentences if claim.text not in kept]
    return replace(draft, claims=claims, removed=[*draft.removed, *removed], quotes_only=True, unresolved=[])
