"""Review and revision of any output, against stated criteria."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import cast

from pydantic import BaseModel, Field, create_model

from copydesk.agents.turn import Output
from copydesk.config.spec import ReviewLoop
from copydesk.engine.output_type import Change, OutputType, Review
from copydesk.engine.reply_schema import Choices
from copydesk.engine.step import M, Step
from copydesk.text import numbered

WithSources = Callable[[Step], Step]  # hands a step the passages that its task asks for


class Criterion(BaseModel):
    number: int
    met: bool
    why: str = Field(description="If it is not met, what to change. Otherwise empty.")


class Critique(BaseModel):
    criteria: list[Criterion]
    findings: list[str] = Field(
        description="Other faults that must be mended: where, and how. None approves the draft."
    )


class Handled(BaseModel):
    finding: int
    how: str = Field(description="In one line: what you changed, or why you did not.")


class Rewrite(BaseModel):
    text: str = Field(description="The whole revised draft.")


def require_each(what: str, answered: Iterable[int], count: int) -> None:
    if sorted(answered) != list(range(1, count + 1)):
        raise ValueError(
            f"Give exactly one entry for each {what}, numbered 1 to {count}." if count else f"Give no {what}."
        )


def criteria_prompt(loop: ReviewLoop, first: bool) -> list[Output]:
    """What the reviewer is told to look for."""
    told = [Output("criteria", numbered(loop.criteria))] if loop.criteria else []
    if first and loop.min_findings:
        told.append(
            Output("findings", f"Name at least {loop.min_findings} distinct, concrete faults under `findings`.")
        )
    return told


def unmet_findings(loop: ReviewLoop, first: bool, criteria: list[Criterion], findings: list[str]) -> list[str]:
    """Unmet criteria and findings. Raises ValueError if the reviewer left out something that the loop asks for."""
    findings = list(dict.fromkeys(finding.strip() for finding in findings if finding.strip()))
    if first and len(findings) < loop.min_findings:
        raise ValueError(f"Name at least {loop.min_findings} distinct, concrete faults under `findings`.")
    if not loop.criteria:
        return findings
    require_each("criterion", (criterion.number for criterion in criteria), len(loop.criteria))
    return [f"Not met: {loop.criteria[c.number - 1]} {c.why}".strip() for c in criteria if not c.met] + findings


@dataclass(frozen=True)
class Revising(Step):
    """A step whose reply, whatever its shape, also says how each finding was handled."""

    findings: int = 0
    handled: dict[int, str] = field(default_factory=dict)

    def ask(self) -> str:
        return self.ask_structured(Rewrite, _not_blank).text

    def ask_structured(
        self, shape: type[M], check: Callable[[M], object] | None = None, choices: Choices | None = None
    ) -> M:
        def check_all(reply: M) -> None:
            entries = cast(list[Handled], vars(reply)["handled"])
            require_each("finding under `handled`", (entry.finding for entry in entries), self.findings)
            if check:
                check(reply)
            self.handled.update({entry.finding: entry.how for entry in entries})

        reply = super().ask_structured(
            create_model(shape.__name__, __base__=shape, handled=(list[Handled], ...)), check_all
        )
        check_all(reply)  # a reply recalled from the journal may not have been through it
        return reply


def _not_blank(rewrite: Rewrite) -> None:
    if not rewrite.text.strip():
        raise ValueError("`text` is empty. Give the whole revised draft.")


class ReviewedAsText(OutputType):
    """A kind of output whose reviewer reads the whole draft, and whose reviser produces it anew."""

    def __init__(self, with_sources: WithSources) -> None:
        self.with_sources = with_sources

    def review(self, step: Step, draft: Output, loop: ReviewLoop, first: bool) -> Review:
        def found(critique: Critique) -> list[str]:
            return unmet_findings(loop, first, critique.criteria, critique.findings)

        return Review(
            found(self.with_sources(step).with_context(*criteria_prompt(loop, first)).ask_structured(Critique, found))
        )

    def revise(self, step: Step, draft: Output, review: Review) -> tuple[Output, list[Change]]:
        revising = Revising(**vars(step), findings=len(review.findings))
        revised = self.produce(revising)
        changes = [Change(finding, revising.handled.get(n, "")) for n, finding in enumerate(review.findings, 1)]
        changes[-1] = replace(changes[-1], before=draft.text, after=revised.text)
        return revised, changes

    def finalize(self, draft: Output, review: Review) -> Output:
        return replace(draft, unresolved=[*draft.unresolved, *review.findings])
