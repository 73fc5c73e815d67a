"""Puts a document that someone else wrote through the same check as our own sentences."""

from dataclasses import replace
from functools import partial

from copydesk.config.spec import ReviewLoop, Spec
from copydesk.engine.graph import run_parallel
from copydesk.engine.step import Run, Step
from copydesk.errors import ConfigError
from copydesk.factcheck.checks import check_claim, cited_texts
from copydesk.factcheck.claim_extraction import is_formality, read_claims
from copydesk.factcheck.claim_review import review_claims
from copydesk.factcheck.claims import Claim, Draft, EvidenceLine
from copydesk.factcheck.figures import unsupported_figures
from copydesk.report.content import ClaimVerdict
from copydesk.report.retrieval import search
from copydesk.search.terms import rank
from copydesk.text import one_line

__all__ = ["find_review_loop", "read_claims", "verify"]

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


def verify(run: Run, claims: list[tuple[str, Claim]]) -> list[ClaimVerdict]:
    loop = find_review_loop(run.spec)
    task = run.spec.tasks[loop.review]
    task = task.model_copy(update={"description": task.description + SOMEONE_ELSES})
    jobs = [
        partial(
            _verify_part,
            Step(run, f"verify[{number}]", loop.review, task, str(task.agent)),
            loop,
            claims[at : at + CLAIMS_A_REVIEW],
        )
        for number, at in enumerate(range(0, len(claims), CLAIMS_A_REVIEW), 1)
    ]
    return [ruling for part in run_parallel(jobs, run.spec.options.concurrency) for ruling in part]


def _verify_part(step: Step, loop: ReviewLoop, part: list[tuple[str, Claim]]) -> list[ClaimVerdict]:
    step.record("start", task=step.task_name, agent=step.agent, title="")
    exhibits: dict[str, EvidenceLine] = {}
    claims = [_by_code(claim, _lines_for(step, claim.text), exhibits) for _, claim in part]
    can_judge = not step.run.spec.options.quotes_only
    if can_judge and any(claim.pending for claim in claims):
        with step.limits():
            judgement = review_claims(step, "entries", Draft(claims, exhibits), loop, first=True)
        claims = judgement.claims if judgement else claims
    step.record("done", task=step.task_name, agent=step.agent, text="", unresolved=[])
    return [
        ClaimVerdict(
            locator=locator,
            text=original.text,
            state="failed" if claim.fault else claim.state or ("untrusted" if can_judge else "unchecked"),
            reason=claim.fault or ("" if claim.state else NOT_TRUSTED if can_judge else NO_JUDGE),
            evidence=[
                f"{e.passage.file}, {e.quote.locator}: {one_line(e.quote.text)}"
                for e in map(exhibits.__getitem__, claim.cites)
            ],
        )
        for (locator, original), claim in zip(part, claims, strict=True)
    ]


def _lines_for(step: Step, text: str) -> list[EvidenceLine]:
    """The best lines for the claim, and the best for each figure that those lack. Never the document itself."""
    spec = step.run.spec
    passages = [
        p for p in search(step, text, 2 * PASSAGES_A_CLAIM) if (spec.knowledge / p.file).resolve() != spec.document
    ]
    lines = [EvidenceLine("", passage, quote) for passage in passages[:PASSAGES_A_CLAIM] for quote in passage.lines()]
    scores = rank(text, [line.quote.text for line in lines])
    ranked = [line for _, line in sorted(zip(scores, lines, strict=True), key=lambda pair: -pair[0])]
    chosen = ranked[:LINES_A_CLAIM]
    missing = set(unsupported_figures(text, cited_texts(chosen)))
    for line in ranked[LINES_A_CLAIM:]:
        if missing and (found := missing.difference(unsupported_figures(text, cited_texts([line])))):
            chosen.append(line)
            missing -= found
    return chosen


def _by_code(claim: Claim, lines: list[EvidenceLine], exhibits: dict[str, EvidenceLine]) -> Claim:
    """Adds the lines to `exhibits`, and cites them."""
    numbered = [replace(line, id=f"E{number}") for number, line in enumerate(lines, len(exhibits) + 1)]
    exhibits.update({line.id: line for line in numbered})
    claim = replace(claim, cites=[line.id for line in numbered])
    return claim if is_formality(claim.text) else check_claim(claim, exhibits, external=True)
