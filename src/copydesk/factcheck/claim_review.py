"""The reviewer's verdict on each claim, which counts only if it catches the decoy."""

import random
from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Literal, NamedTuple

from pydantic import BaseModel, Field

from copydesk.agents.turn import Output
from copydesk.config.entries import ReviewLoop
from copydesk.documents.passage import Passage
from copydesk.engine.reply_schema import Numbered, at_most, in_order, number_keys
from copydesk.engine.step import Step
from copydesk.engine.text_review import REMARK, Criterion, criteria_prompt, unmet_findings, with_least_findings
from copydesk.errors import UnusableReply
from copydesk.factcheck.claims import Claim, ClaimState, Draft
from copydesk.factcheck.decoy import Decoy, make_decoy
from copydesk.factcheck.evidence import EvidenceLine, fit_evidence_to_window, show_lines, without_quoted
from copydesk.language import language_name
from copydesk.runs.events import Note
from copydesk.runs.journal import fingerprint
from copydesk.text import one_line

TRIES = 2
MOST_REASONS = 40
UNSUPPORTED = "The reviewer found that the cited text does not support it."
PASSED_THE_DECOY = "The reviewer passed a planted false sentence, so its review does not count."
IN_CONTEXT = (
    "Judge what each entry means: who did what, which way, why, and which figure belongs to which column. The same "
    'words or figures in another arrangement are "unsupported", and so is a garbled entry. So is one that repeats a '
    'line, even word for word, while the line\'s "From" titles or "Under" text deny, replace, forbid or exclude it.'
)
ROWS = ' An entry with " — " is a row: each value must fit its label, header and caption, and they too must be true.'
LABELS = {
    "heading": "Heading: {}\n   (Supported if it only names a subject, or claims no more than the evidence shows.)",
    "gap": "Open question: {}\n   (Supported if the user's question needs it, no evidence answers it, and it "
    "assumes no fact of its own.)",
    "conflict": "These lines contradict each other.\n   (Supported if they differ about the very same thing.)",
    "inference": "(inference) {}",
    "fact": "{}",
    "row": "{}",
}
LABELS["title"] = LABELS["heading"]


class Ruling(StrEnum):
    SUPPORTED = "supported"
    INFERENCE = "inference"
    UNSUPPORTED = "unsupported"


class Verdict(NamedTuple):
    verdict: Ruling
    why: str


class Reason(BaseModel):
    entry: int
    why: str = Field(json_schema_extra=at_most(characters=REMARK))


class Verdicts(BaseModel):
    # The verdicts come first: asked first what differs, a small model finds something in every entry.
    verdicts: Numbered[Ruling]
    reasons: list[Reason] = Field(
        [], description="One for each unsupported entry.", json_schema_extra=at_most(items=MOST_REASONS)
    )
    criteria: Numbered[Criterion] = {}


@dataclass(frozen=True)
class Judgement:
    """A draft with its verdicts and findings. Unless the review counts, its claims are as they were."""

    draft: Draft
    outcome: Literal["counts", "untrusted", "failed"]  # it passed the decoy on each try, or gave no usable reply


def review_claims(step: Step, name: str, draft: Draft, loop: ReviewLoop, first: bool) -> Judgement:
    """The reviewer's verdicts. `name` is the draft's in the context."""
    evidence = draft.evidence
    waiting = [claim for claim in draft.claims if claim.needs_review]
    in_language = f" Write `why` in {language_name(draft.language)}." if draft.language not in ("", "en") else ""
    told = [
        *criteria_prompt(loop, first),
        Output("context", IN_CONTEXT + (ROWS if any(claim.table for claim in waiting) else "") + in_language),
        *(_rest(name, draft) if loop.criteria else []),
    ]
    missed: list[Decoy] = []
    for attempt in range(TRIES):
        rng = seed_review(step, draft, attempt)
        decoy = make_decoy(draft, rng, missed)
        entries = _shuffle(waiting, decoy.claim, evidence, rng)
        shown = Output(name, _show_entries(entries, evidence))
        asked = step.substep("again") if attempt else step
        quoted = {line for claim in entries for line in _lines_under(claim, evidence)}
        others = [without_quoted(output, quoted) for output in step.context if output.name != name]
        asked = fit_evidence_to_window(replace(asked, context=[*others, *told, shown]))
        try:
            verdicts, findings = _ask(asked, len(entries), loop, first)
        except UnusableReply as error:
            asked.record(Note(key=f"failed:{asked.name}", text=f"What it was to review counts as unchecked. {error}"))
            return Judgement(draft, "failed")
        verdict_on = dict(zip(map(id, entries), verdicts, strict=True))
        rejected = [c for c in waiting if c.is_sentence and verdict_on[id(c)].verdict == "unsupported"]
        draft = replace(draft, rejected=draft.rejected | {evidence[e].quote.text for c in rejected for e in c.cites})
        if verdict_on[id(decoy.claim)].verdict == "unsupported":
            judged = [_judge(c, verdict_on[id(c)], decoy, draft) if c.needs_review else c for c in draft.claims]
            findings = [finding for finding in findings if not decoy.is_mentioned_in(_remark(finding, loop), draft)]
            return Judgement(replace(draft, claims=judged, unresolved=findings), "counts")
        missed.append(decoy)
        step.record(Note(key=f"planted:{asked.name}", text=PASSED_THE_DECOY))
    return Judgement(draft, "untrusted")


def seed_review(step: Step, draft: Draft, attempt: int) -> random.Random:
    """Chance that is seeded by the work itself, so that resume and refresh meet the same prompt."""
    return random.Random(fingerprint([step.name, attempt, [c.text for c in draft.claims if c.needs_review]]))


def _rest(name: str, draft: Draft) -> list[Output]:
    """The sentences that need no verdict. Without them the draft would seem to leave out what they say."""
    sentences = [claim for claim in draft.claims if claim.is_sentence and not claim.needs_review]
    groups = {
        "passed earlier; these count toward the criteria": [c.text for c in sentences if not c.fault],
        "sent back already; these count toward the criteria as if corrected,": [c.text for c in sentences if c.fault],
    }
    return [
        Output(f"{name}: {label} and need no verdict", "\n".join(f"- {text}" for text in texts))
        for label, texts in groups.items()
        if texts
    ]


def _remark(finding: str, loop: ReviewLoop) -> str:
    """The reviewer's own words in a finding."""
    return next((finding.partition(criterion)[2] for criterion in loop.criteria if criterion in finding), finding)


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


def _lines_under(claim: Claim, evidence: Mapping[str, EvidenceLine]) -> list[EvidenceLine]:
    """The lines that an entry cites. A heading that rests on all the evidence has none: the prompt shows it already."""
    rests_on_all = claim.role in ("heading", "title") and len(claim.cites) >= len(evidence)
    return [] if rests_on_all else [evidence[id] for id in claim.cites]


def _show_entries(entries: list[Claim], evidence: Mapping[str, EvidenceLine]) -> str:
    """Each over its own lines, so that no figure has to be looked up. A passage's long titles are given only once."""
    shown: list[str] = []
    short_names: dict[Passage, str] = {}
    for number, claim in enumerate(entries, 1):
        lines = _lines_under(claim, evidence)
        under = show_lines(lines, short_names).splitlines()
        under += [f"Working: {one_line(claim.working)}"] if claim.working else []
        under += [f"Look closely: {one_line(doubt)}" for doubt in claim.doubts]
        shown.append("\n   ".join([f"{number}. {LABELS[claim.role].format(claim.text)}", *under]))
        for line in lines:
            short_names.setdefault(line.passage, f"From the same place as {line.id} in entry {number}:")
    return "\n".join(shown)


def _ask(step: Step, count: int, loop: ReviewLoop, first: bool) -> tuple[list[Verdict], list[str]]:
    def read(reply: Verdicts) -> tuple[list[Verdict], list[str]]:
        why = {reason.entry: reason.why for reason in reply.reasons}
        rulings = enumerate(in_order("numbered entry", reply.verdicts, count), 1)
        verdicts = [Verdict(ruling, why.get(number, "")) for number, ruling in rulings]
        return verdicts, unmet_findings(loop, first, reply.criteria, getattr(reply, "findings", []))

    shape = with_least_findings(Verdicts, loop.min_findings) if first and loop.min_findings else Verdicts
    keys = {"verdicts": number_keys(count), "criteria": number_keys(len(loop.criteria))}
    return read(step.ask_structured(shape, read, keys))


def _judge(claim: Claim, verdict: Verdict, decoy: Decoy, draft: Draft) -> Claim:
    if verdict.verdict == "unsupported":
        why = one_line(verdict.why)
        is_usable = why and not decoy.is_mentioned_in(why, draft)
        return claim.fail("reviewer", why) if is_usable else claim.fail("unsupported", UNSUPPORTED)
    if claim.role in ("heading", "title") and verdict.verdict == "inference":
        return claim.fail("conclusion", "A heading names a subject. It cannot carry a conclusion.")
    state: ClaimState = "inference" if "inference" in (claim.role, verdict.verdict) else "supported"
    return replace(claim, state=claim.state or state, is_reviewed=True)
