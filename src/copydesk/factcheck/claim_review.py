"""The reviewer's verdict on each claim, which counts only if it catches the decoy."""

import random
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal

from pydantic import BaseModel, Field

from copydesk.agents.turn import Output
from copydesk.config.spec import ReviewLoop
from copydesk.documents.passage import Passage
from copydesk.engine.step import Step
from copydesk.engine.text_review import Criterion, criteria_prompt, require_each, unmet_findings
from copydesk.factcheck.claims import Claim, Draft
from copydesk.factcheck.decoy import Decoy, make_decoy
from copydesk.factcheck.evidence import EvidenceLine, fit_evidence_to_window, show_lines
from copydesk.runs.events import Note
from copydesk.runs.journal import fingerprint
from copydesk.text import one_line

TRIES = 2
UNSUPPORTED = "The reviewer found that the cited text does not support it."
PASSED_THE_DECOY = "The reviewer passed a planted false sentence, so its review does not count."
LABELS = {
    "heading": "Heading: {}\n   (Supported if it only names a subject, or claims no more than the evidence shows.)",
    "gap": "Open question: {}\n   (Supported if the user's question needs it, no evidence answers it, and it "
    "assumes no fact of its own.)",
    "conflict": "These lines contradict each other.\n   (Supported if they differ about the very same thing.)",
    "inference": "(inference) {}",
    "fact": "{}",
    "row": "{}",
}


class Verdict(BaseModel):
    number: int
    verdict: Literal["supported", "inference", "unsupported"]
    why: str = Field("", description="Empty unless unsupported.")


class Verdicts(BaseModel):
    verdicts: list[Verdict]
    criteria: list[Criterion] = []


class VerdictsAndFindings(Verdicts):
    findings: list[str]


@dataclass(frozen=True)
class Judgement:
    claims: list[Claim]  # in the order given, none pending
    findings: list[str]  # about the draft as a whole


def review_claims(step: Step, name: str, draft: Draft, loop: ReviewLoop, first: bool) -> Judgement | None:
    """The reviewer's verdicts, or None if it passed the decoy on each try. `name` is the draft's in the context."""
    claims, evidence = draft.claims, draft.evidence
    pending = [claim for claim in claims if claim.pending]
    settled = [claim.text for claim in claims if claim.state and claim.is_sentence] if loop.criteria else []
    for attempt in range(TRIES):
        # Seeded by the work itself, so that resume and refresh meet the same prompt.
        rng = random.Random(fingerprint([step.name, attempt, [claim.text for claim in pending]]))
        decoy = make_decoy(draft, rng)
        entries = _shuffle(pending, decoy.claim, evidence, rng)
        shown = (
            [Output(f"{name}: passed earlier; these count toward the criteria and need no verdict", "\n".join(settled))]
            if settled
            else []
        )
        shown.append(Output(name, "\n".join(_entry(n, claim, evidence) for n, claim in enumerate(entries, 1))))
        asked = step.substep("again") if attempt else step
        asked = fit_evidence_to_window(
            replace(asked, context=[output for output in step.context if output.name != name])
        )
        verdicts, findings = _ask(asked.with_context(*criteria_prompt(loop, first), *shown), len(entries), loop, first)
        verdict_on = dict(zip(map(id, entries), verdicts, strict=True))
        if verdict_on[id(decoy.claim)].verdict == "unsupported":
            judged = [
                _apply_verdict(claim, verdict_on[id(claim)], decoy) if claim.pending else claim for claim in claims
            ]
            return Judgement(judged, [finding for finding in findings if not decoy.is_mentioned_in(finding)])
        step.record(Note(key=f"planted:{asked.name}", text=PASSED_THE_DECOY))
    return None


def _shuffle(
    claims: list[Claim], decoy: Claim, evidence: Mapping[str, EvidenceLine], rng: random.Random
) -> list[Claim]:
    """The claims with the decoy, in random order: in the draft's own, the decoy would be the one that breaks the flow.

    Neighbours that cite the same passage stay together, so that an "it" can still be read.
    """
    runs: list[list[Claim]] = []
    last: set[Passage] = set()
    for claim in (claim for claim in claims if claim.is_sentence):
        passages = {evidence[id].passage for id in claim.cites}
        if not passages & last:
            runs.append([])
        runs[-1].append(claim)
        last = passages
    runs.append([decoy])
    rng.shuffle(runs)
    return [*(claim for run in runs for claim in run), *(claim for claim in claims if not claim.is_sentence)]


def _entry(number: int, claim: Claim, evidence: Mapping[str, EvidenceLine]) -> str:
    lines = [f"{number}. {LABELS[claim.role].format(claim.text)}"]
    if len(claim.cites) < len(evidence) or claim.role != "heading":  # else all the evidence, shown already
        lines += [f"   {line}" for line in show_lines(evidence[id] for id in claim.cites).splitlines()]
    if claim.working:
        lines.append(f"   Working: {one_line(claim.working)}")
    return "\n".join(lines)


def _ask(step: Step, count: int, loop: ReviewLoop, first: bool) -> tuple[list[Verdict], list[str]]:
    def findings(reply: Verdicts) -> list[str]:
        require_each("numbered entry", (verdict.number for verdict in reply.verdicts), count)
        return unmet_findings(loop, first, reply.criteria, getattr(reply, "findings", []))

    reply = step.ask_structured(VerdictsAndFindings if first and loop.min_findings else Verdicts, findings)
    return sorted(reply.verdicts, key=lambda verdict: verdict.number), findings(reply)


def _apply_verdict(claim: Claim, verdict: Verdict, decoy: Decoy) -> Claim:
    if verdict.verdict == "unsupported":
        why = one_line(verdict.why)
        return replace(claim, fault=UNSUPPORTED if not why or decoy.is_mentioned_in(why) else why)
    if claim.role == "heading" and verdict.verdict == "inference":
        return replace(claim, fault="A heading names a subject. It cannot carry a conclusion.")
    return replace(claim, state="inference" if "inference" in (claim.role, verdict.verdict) else "supported")
