"""Puts a document that someone else wrote through the same check as our own sentences."""

from dataclasses import replace
from functools import partial

from copydesk.engine.graph import side_by_side
from copydesk.engine.step import Run, Step
from copydesk.errors import ConfigError
from copydesk.report.checks import checked, cited_texts
from copydesk.report.document import is_formality, read_claims
from copydesk.report.figures import unsupported_figures
from copydesk.report.judging import judge
from copydesk.report.material import Claim, Draft, Exhibit
from copydesk.report.model import Ruling
from copydesk.report.retrieval import search
from copydesk.sources.blocks import one_line
from copydesk.sources.terms import rank
from copydesk.spec.model import ReviewLoop, Spec

__all__ = ["read_claims", "review_loop", "verify"]

CLAIMS_A_REVIEW = 12
PASSAGES_A_CLAIM = 6
LINES_A_CLAIM = 4
NO_JUDGE = "Code found no fault, and only a model that can judge could approve it. Name one with --model."
NOT_TRUSTED = "The reviewer twice passed a planted false sentence. Name a stronger model with --model."
SOMEONE_ELSES = (
    "\nSomeone else wrote these entries, and a search chose the lines under each. An entry that states no fact, "
    'such as a letterhead, a greeting or a signpost, is "inference".'
)


def review_loop(spec: Spec) -> ReviewLoop:
    """The crew's own review of cited sentences, without its criteria."""
    for loop in spec.crew.reviews:
        if spec.tasks[loop.draft].output == "sentences" and spec.tasks[loop.review].agent:
            return loop.model_copy(update={"criteria": [], "min_findings": 0})
    raise ConfigError(f"No agent of the crew in {spec.config} reviews cited sentences. Name another with --config.")


def verify(run: Run, claims: list[tuple[str, Claim]]) -> list[Ruling]:
    loop = review_loop(run.spec)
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
    return [ruling for part in side_by_side(jobs, run.spec.options.concurrency) for ruling in part]


def _verify_part(step: Step, loop: ReviewLoop, part: list[tuple[str, Claim]]) -> list[Ruling]:
    step.record("start", task=step.task_name, agent=step.agent, title="")
    exhibits: dict[str, Exhibit] = {}
    claims = [_by_code(claim, _lines_for(step, claim.text), exhibits) for _, claim in part]
    can_judge = not step.run.spec.options.quotes_only
    if can_judge and any(claim.pending for claim in claims):
        with step.limited():
            judgement = judge(step, "entries", Draft(claims, exhibits), loop, first=True)
        claims = judgement.claims if judgement else claims
    step.record("done", task=step.task_name, agent=step.agent, text="", unresolved=[])
    return [
        Ruling(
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


def _lines_for(step: Step, text: str) -> list[Exhibit]:
    """The best lines for the claim, and the best for each figure that those lack. Never the document itself."""
    spec = step.run.spec
    passages = [
        p for p in search(step, text, 2 * PASSAGES_A_CLAIM) if (spec.knowledge / p.file).resolve() != spec.document
    ]
    lines = [Exhibit("", passage, quote) for passage in passages[:PASSAGES_A_CLAIM] for quote in passage.quotes()]
    scores = rank(text, [line.quote.text for line in lines])
    ranked = [line for _, line in sorted(zip(scores, lines, strict=True), key=lambda pair: -pair[0])]
    chosen = ranked[:LINES_A_CLAIM]
    missing = set(unsupported_figures(text, cited_texts(chosen)))
    for line in ranked[LINES_A_CLAIM:]:
        if missing and (found := missing.difference(unsupported_figures(text, cited_texts([line])))):
            chosen.append(line)
            missing -= found
    return chosen


def _by_code(claim: Claim, lines: list[Exhibit], exhibits: dict[str, Exhibit]) -> Claim:
    """Adds the lines to `exhibits`, and cites them."""
    numbered = [replace(line, id=f"E{number}") for number, line in enumerate(lines, len(exhibits) + 1)]
    exhibits.update({line.id: line for line in numbered})
    claim = replace(claim, cites=[line.id for line in numbered])
    return claim if is_formality(claim.text) else checked(claim, exhibits, foreign=True)
