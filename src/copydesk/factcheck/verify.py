"""Puts a document that someone else wrote through the same check as our own sentences."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

from copydesk.agents.passages import own_context
from copydesk.config.entries import ReviewLoop
from copydesk.config.spec import Spec
from copydesk.documents.passage import HEADING_SEPARATOR
from copydesk.engine.graph import run_parallel
from copydesk.engine.retrieval import room_for_evidence
from copydesk.engine.step import Step, refit
from copydesk.errors import ConfigError
from copydesk.factcheck.checks import check_claim
from copydesk.factcheck.claim_extraction import is_formality
from copydesk.factcheck.claim_review import Judgement, review_claims
from copydesk.factcheck.claim_search import ClaimSearch
from copydesk.factcheck.claims import Claim, ClaimVerdict, Draft
from copydesk.factcheck.evidence import EvidenceLine, show_lines
from copydesk.factcheck.figures.numerals import unnumbered
from copydesk.factcheck.single_review import review_singly
from copydesk.language import identify_language, language_code
from copydesk.llm.catalog import estimate_tokens
from copydesk.runs.events import TaskFinished, TaskStarted
from copydesk.runs.step_name import StepName
from copydesk.text import one_line

CLAIMS_A_REVIEW = 12
TOKENS_A_VERDICT = 30  # what each adds to the schema
NO_JUDGE = "Code found no fault, and only a model that can judge could approve it. Name one with --model."
NOT_TRUSTED = "The reviewer twice passed a planted false sentence. Name a stronger model with --model."
NO_REPLY = "The reviewer gave no usable reply. Try again, or name a stronger model with --model."
OUT_OF_CONTEXT = (
    "Its source says this only under “{}”, which the document leaves out. Add that, or name a model with --model to "
    "judge whether it matters."
)
SOMEONE_ELSES = (
    "\nSomeone else wrote these entries, and a search chose the lines under each. An entry that states no fact, "
    'such as a letterhead, a greeting or a signpost, is "inference".'
)


def find_review_loop(spec: Spec) -> ReviewLoop:
    """The crew's own review of cited sentences, without its criteria."""
    for loop in spec.crew.reviews:
        if spec.tasks[loop.draft].output == "sentences" and spec.tasks[loop.review].agent:
            return loop.model_copy(update={"criteria": [], "min_findings": 0})
    raise ConfigError(f"No agent of the crew in {spec.config} reviews cited sentences. Name another with --config.")


def choose_language(spec: Spec, claims: list[Claim]) -> str:
    """That of the report on a document: the one that was asked for, or else the document's own."""
    text = " ".join(claim.text for claim in claims[:100])
    return language_code(spec.options.language or "") or identify_language(text)


@dataclass(frozen=True)
class Verifier:
    spec: Spec
    search: ClaimSearch
    language: str  # in which the reviewer gives its reasons

    def verify(self, step: Step, claims: list[tuple[str, Claim]]) -> list[ClaimVerdict]:
        """A verdict on each claim, in order. `step` is the reviewer's task."""
        step = step.with_task(description=step.task.description + SOMEONE_ELSES)
        said = {_bare(claim.text) for _, claim in claims}
        parts = [claims[at : at + CLAIMS_A_REVIEW] for at in range(0, len(claims), CLAIMS_A_REVIEW)]
        jobs = [
            partial(self._verify_in_window, replace(step, name=StepName.of("verify", number)), part, said)
            for number, part in enumerate(parts, 1)
        ]
        return [verdict for verdicts in run_parallel(jobs, self.spec.options.concurrency) for verdict in verdicts]

    def _verify_in_window(self, step: Step, part: list[tuple[str, Claim]], said: set[str]) -> list[ClaimVerdict]:
        step.record(TaskStarted(task=step.task_name, agent=step.agent))
        verdicts = refit(partial(self._verify_part, step, part, said))
        step.record(TaskFinished(task=step.task_name, agent=step.agent))
        return verdicts

    def _verify_part(self, step: Step, part: list[tuple[str, Claim]], said: set[str]) -> list[ClaimVerdict]:
        """`said` is all that the document says."""
        evidence: dict[str, EvidenceLine] = {}
        can_judge = not self.spec.options.quotes_only
        unjudged = [("untrusted", NOT_TRUSTED) if can_judge else ("unchecked", NO_JUDGE)] * len(part)
        with step.limits():
            found = self.search.find_lines(step, [claim for _, claim in part])
            claims = [_check_by_code(claim, lines, evidence) for (_, claim), lines in zip(part, found, strict=True)]
            if not can_judge:
                claims = [_check_context(claim, evidence, said) for claim in claims]
            else:
                for number, group in enumerate(_fit_reviews(claims, evidence, room_for_evidence(step))):
                    asked = step.substep(f"part {number + 1}") if number else step
                    draft = Draft(claims[group], evidence, language=self.language)
                    if any(claim.needs_review for claim in draft.claims):
                        judged = self._review(asked, draft)
                        claims[group] = [c if c.is_reviewed else replace(c, state=None) for c in judged.draft.claims]
                        if judged.outcome == "failed":
                            unjudged[group] = [("untrusted", NO_REPLY)] * len(draft.claims)
        rulings = zip(part, claims, unjudged, strict=True)
        return [_verdict(*original, claim, evidence, otherwise) for original, claim, otherwise in rulings]

    def _review(self, step: Step, draft: Draft) -> Judgement:
        if step.has_small_model():
            return review_singly(step, draft)
        return review_claims(step, "entries", draft, find_review_loop(self.spec), True)


def _fit_reviews(claims: list[Claim], evidence: dict[str, EvidenceLine], room: int) -> Iterator[slice]:
    """The claims of each review. All go in one, unless they and their lines are too much for the model's window."""
    shown = (f"{claim.text} {show_lines(evidence[id] for id in claim.cites)} {claim.doubts}" for claim in claims)
    sizes = [estimate_tokens(text) + TOKENS_A_VERDICT for text in shown]
    start = 0
    for end in range(1, len(claims)):
        if sum(sizes[start : end + 1]) + max(sizes) > room:  # the planted sentence is an entry too
            yield slice(start, end)
            start = end
    yield slice(start, len(claims))


def _verdict(
    locator: str, original: Claim, claim: Claim, evidence: dict[str, EvidenceLine], unjudged: tuple[str, str]
) -> ClaimVerdict:
    """`unjudged` is the state and the reason of a claim on which nobody ruled."""
    # The reviewer names lines by their ids, which the reader never sees.
    places = {id: f"{line.passage.file}, {line.quote.locator}" for id, line in evidence.items()}
    fault = re.sub(r"\bE\d+\b", lambda id: f"[{places[id[0]]}]" if id[0] in places else id[0], claim.fault)
    return ClaimVerdict(
        locator=locator,
        text=original.text,
        state="failed" if claim.fault else claim.state or unjudged[0],
        reason=fault or ("" if claim.state else unjudged[1]),
        evidence=[_show(evidence[id]) for id in claim.cites],
    )


def _show(line: EvidenceLine) -> str:
    context = f" ({HEADING_SEPARATOR.join(line.quote.context)})" if line.quote.context else ""
    return one_line(f"{line.passage.file}, {line.quote.locator}{context}: {line.quote.text}")


def _check_by_code(claim: Claim, lines: list[EvidenceLine], evidence: dict[str, EvidenceLine]) -> Claim:
    """Adds the lines to `evidence`, and cites them. A quotation cites its own line first."""
    numbered = [replace(line, id=f"E{number}") for number, line in enumerate(lines, len(evidence) + 1)]
    evidence.update({line.id: line for line in numbered})
    claim = replace(claim, cites=[line.id for line in numbered])
    checked = claim if is_formality(claim.text) else check_claim(claim, evidence, external=True)
    cites, doubts = dict.fromkeys([*checked.cites, *claim.cites]), dict.fromkeys([*claim.doubts, *checked.doubts])
    return replace(checked, cites=list(cites), doubts=tuple(doubts))


def _check_context(claim: Claim, evidence: dict[str, EvidenceLine], said: set[str]) -> Claim:
    """With no reviewer, a line counts as quoted only if the document has its context too.

    One that was cut from its lead-in, or from the words around a quotation, fails: its source never said it outright.
    Whether a missing heading matters, only a reviewer can tell.
    """
    if claim.state != "quoted":
        return claim
    line = evidence[claim.cites[0]]
    missing = [entry for entry in line.quote.context if _bare(entry) not in said]
    frame = [entry for entry in own_context(line.passage, line.quote) if entry in missing]
    if frame and not line.passage.is_table:
        return replace(claim, fault=OUT_OF_CONTEXT.format(HEADING_SEPARATOR.join(frame)))
    return replace(claim, state=None if missing else "quoted", cites=[line.id])


def _bare(text: str) -> str:
    return unnumbered(one_line(text)).casefold().strip(".: ")
