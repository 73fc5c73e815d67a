"""Puts a document that someone else wrote through the same check as our own sentences."""

from dataclasses import dataclass, replace
from functools import partial

from copydesk.agents.passages import own_context
from copydesk.config.spec import ReviewLoop, Spec
from copydesk.documents.passage import Passage
from copydesk.engine.graph import run_parallel
from copydesk.engine.retrieval import Searcher
from copydesk.engine.step import Step
from copydesk.errors import ConfigError
from copydesk.factcheck.checks import check_claim, cited_texts
from copydesk.factcheck.claim_extraction import is_formality
from copydesk.factcheck.claim_review import review_claims
from copydesk.factcheck.claims import Claim, ClaimVerdict, Draft
from copydesk.factcheck.evidence import EvidenceLine
from copydesk.factcheck.figures import unsupported_figures
from copydesk.runs.events import TaskFinished, TaskStarted
from copydesk.runs.step_name import StepName
from copydesk.search.terms import rank
from copydesk.text import one_line

CLAIMS_A_REVIEW = 12
PASSAGES_A_CLAIM = 6
LINES_A_CLAIM = 4
NO_JUDGE = "Code found no fault, and only a model that can judge could approve it. Name one with --model."
NOT_TRUSTED = "The reviewer twice passed a planted false sentence. Name a stronger model with --model."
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


@dataclass(frozen=True)
class Verifier:
    spec: Spec
    searcher: Searcher

    def verify(self, step: Step, claims: list[tuple[str, Claim]]) -> list[ClaimVerdict]:
        """A verdict on each claim, in order. `step` is the reviewer's task."""
        step = step.with_task(description=step.task.description + SOMEONE_ELSES)
        parts = [claims[at : at + CLAIMS_A_REVIEW] for at in range(0, len(claims), CLAIMS_A_REVIEW)]
        jobs = [
            partial(self._verify_part, replace(step, name=StepName.of("verify", number)), part)
            for number, part in enumerate(parts, 1)
        ]
        return [verdict for verdicts in run_parallel(jobs, self.spec.options.concurrency) for verdict in verdicts]

    def _verify_part(self, step: Step, part: list[tuple[str, Claim]]) -> list[ClaimVerdict]:
        step.record(TaskStarted(task=step.task_name, agent=step.agent))
        evidence: dict[str, EvidenceLine] = {}
        claims = [
            _check_by_code(claim, _best_lines(claim.text, self._search(step, claim)), evidence) for _, claim in part
        ]
        can_judge = not self.spec.options.quotes_only
        if can_judge and any(claim.pending for claim in claims):
            with step.limits():
                judgement = review_claims(step, "entries", Draft(claims, evidence), find_review_loop(self.spec), True)
            claims = judgement.claims if judgement else claims
        step.record(TaskFinished(task=step.task_name, agent=step.agent))
        return _verdicts(part, claims, evidence, can_judge)

    def _search(self, step: Step, claim: Claim) -> list[Passage]:
        """Passages for the claim, never of the document itself."""
        found = self.searcher.search(step, claim.text, 2 * PASSAGES_A_CLAIM)
        folder = self.spec.knowledge.parent if self.spec.knowledge.is_file() else self.spec.knowledge
        return [p for p in found if (folder / p.file).resolve() != self.spec.document][:PASSAGES_A_CLAIM]


def _verdicts(
    part: list[tuple[str, Claim]], claims: list[Claim], evidence: dict[str, EvidenceLine], can_judge: bool
) -> list[ClaimVerdict]:
    return [
        ClaimVerdict(
            locator=locator,
            text=original.text,
            state="failed" if claim.fault else claim.state or ("untrusted" if can_judge else "unchecked"),
            reason=claim.fault or ("" if claim.state else NOT_TRUSTED if can_judge else NO_JUDGE),
            evidence=[
                f"{e.passage.file}, {e.quote.locator}: {one_line(e.quote.text)}"
                for e in map(evidence.__getitem__, claim.cites)
            ],
        )
        for (locator, original), claim in zip(part, claims, strict=True)
    ]


def _best_lines(text: str, passages: list[Passage]) -> list[EvidenceLine]:
    """The best lines for a claim, and the best for each figure that those lack."""
    lines = [EvidenceLine("", passage, quote) for passage in passages for quote in passage.lines()]
    scores = rank(text, [" ".join([*own_context(line.passage, line.quote), line.quote.text]) for line in lines])
    ranked = [line for _, line in sorted(zip(scores, lines, strict=True), key=lambda pair: -pair[0])]
    chosen = ranked[:LINES_A_CLAIM]
    missing = set(unsupported_figures(text, cited_texts(chosen)))
    for line in ranked[LINES_A_CLAIM:]:
        if missing and (found := missing.difference(unsupported_figures(text, cited_texts([line])))):
            chosen.append(line)
            missing -= found
    return chosen


def _check_by_code(claim: Claim, lines: list[EvidenceLine], evidence: dict[str, EvidenceLine]) -> Claim:
    """Adds the lines to `evidence`, and cites them."""
    numbered = [replace(line, id=f"E{number}") for number, line in enumerate(lines, len(evidence) + 1)]
    evidence.update({line.id: line for line in numbered})
    claim = replace(claim, cites=[line.id for line in numbered])
    return claim if is_formality(claim.text) else check_claim(claim, evidence, external=True)
