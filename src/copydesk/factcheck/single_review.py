"""A small model's review: one claim a call, with two possible answers. Over a list, its verdicts are near to chance."""

from dataclasses import dataclass, replace
from typing import Any, Literal

from pydantic import create_model

from copydesk.agents.turn import Output
from copydesk.engine.step import Step
from copydesk.errors import UnusableReply
from copydesk.factcheck.causes import UNCHECKED
from copydesk.factcheck.claim_review import PASSED_THE_DECOY, TRIES, UNSUPPORTED, Judgement, seed_review
from copydesk.factcheck.claims import Claim, Draft
from copydesk.factcheck.decoy import Decoy, make_decoy
from copydesk.factcheck.evidence import Evidence, fit_evidence_to_window, show_lines
from copydesk.runs.events import Note


@dataclass(frozen=True)
class Question:
    text: str
    subject: str  # the label over the claim
    passes: str
    fails: str


SENTENCE = Question(
    "Say whether the source supports the sentence. It is supported only if the source says all of it: every figure, "
    "name, date, cause and direction. Other words for the same thing are fine.",
    "sentence",
    "supported",
    "unsupported",
)
HEADING = Question(
    "Say whether the heading only names a topic, or makes a statement that could be true or false.",
    "heading",
    "topic",
    "statement",
)
QUESTIONS = {
    "heading": HEADING,
    "title": HEADING,
    "gap": Question("Say whether the source answers the question.", "question", "unanswered", "answered"),
    "conflict": Question(
        "Say whether the source's lines contradict each other. They do only if they differ about the very same thing.",
        "",
        "contradictory",
        "compatible",
    ),
}


def review_singly(step: Step, draft: Draft) -> Judgement:
    """As `review_claims`, but with no criteria, which such a model cannot judge. The decoy goes first."""
    missed: list[Decoy] = []
    for attempt in range(TRIES):
        decoy = make_decoy(draft, seed_review(step, draft, attempt), missed)
        asked = step.substep(f"planted {attempt + 1}")
        judged = _judge(asked, decoy.claim, draft)
        if judged.fault:
            break
        missed.append(decoy)
        step.record(Note(key=f"planted:{asked.name}", text=PASSED_THE_DECOY))
    else:
        return Judgement(draft, "untrusted")
    if judged.cause == "not_reviewed":
        return Judgement(draft, "failed")
    claims = [
        _judge(step.substep(f"entry {number}"), claim, draft) if claim.needs_review else claim
        for number, claim in enumerate(draft.claims, 1)
    ]
    rejected = (claim for claim in claims if claim.is_sentence and claim.fault and claim.cause == "unsupported")
    lines = {draft.evidence[id].quote.text for claim in rejected for id in claim.cites}
    return Judgement(replace(draft, claims=claims, rejected=draft.rejected | lines, unresolved=[]), "counts")


def _judge(step: Step, claim: Claim, draft: Draft) -> Claim:
    question = QUESTIONS.get(claim.role, SENTENCE)
    context = []
    if claim.role == "gap":
        lines = list(draft.evidence.values())
        context.append(Output("source", show_lines(lines), Evidence(lines)))
    elif question is not HEADING:
        context.append(Output("source", show_lines(draft.evidence[id] for id in claim.cites) or "Nothing."))
    if question.subject:
        context.append(Output(question.subject, claim.text + (f" ({claim.working})" if claim.working else "")))
    asked = step.with_task(description=question.text, expected_output="A verdict.", tools=[])
    answers: Any = Literal[question.passes, question.fails]
    try:
        reply: Any = fit_evidence_to_window(replace(asked, context=context)).ask_structured(
            create_model("Verdict", verdict=(answers, ...))
        )
    except UnusableReply as error:
        step.note(f"What it was to review counts as unchecked. {error}")
        return claim.fail("not_reviewed", UNCHECKED["not_reviewed"])
    if reply.verdict == question.fails:
        return claim.fail("unsupported", UNSUPPORTED)
    return replace(
        claim, state=claim.state or ("inference" if claim.role == "inference" else "supported"), is_reviewed=True
    )
