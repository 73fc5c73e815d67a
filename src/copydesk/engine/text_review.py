"""Review and revision of any output, against stated criteria."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Annotated, Literal

from pydantic import BaseModel, Field, create_model, field_validator

from copydesk.agents.turn import Output
from copydesk.config.entries import ReviewLoop
from copydesk.engine.output_type import Change, OutputType, Review
from copydesk.engine.reply_schema import Choices, Numbered, at_most, in_order, number_keys
from copydesk.engine.step import M, Step
from copydesk.errors import UnusableReply
from copydesk.text import numbered

WithSources = Callable[[Step], Step]  # hands a step the passages that its task asks for

REMARK = 400  # characters
AT_LEAST = "Name at least {count} distinct, concrete faults under `findings`."
MOST_FINDINGS = 12
NOT_REVIEWED = "Not reviewed: the reviewer gave no usable reply."
NOT_REVISED = "Not revised: the reviser gave no usable reply."

Finding = Annotated[str, Field(json_schema_extra=at_most(characters=2 * REMARK))]


class Criterion(BaseModel):
    met: Literal["yes", "does not apply", "no"]  # given only yes and no, a small model fails one that doesn't apply
    why: str = Field(
        "",
        description="If it is not met, what to change. Otherwise empty.",
        json_schema_extra=at_most(characters=REMARK),
    )

    @field_validator("met", mode="before")
    @classmethod
    def _read_boolean(cls, met: object) -> object:
        return {"true": "yes", "false": "no"}.get(str(met).lower(), str(met).lower())


class Critique(BaseModel):
    criteria: Numbered[Criterion] = {}
    findings: list[Finding] = Field(
        description="Other faults that must be mended: where, and how. None approves the draft.",
        json_schema_extra=at_most(items=MOST_FINDINGS),
    )


class Handled(BaseModel):
    how: str = Field(
        description="In one line: what you changed, or why you did not.", json_schema_extra=at_most(characters=REMARK)
    )


class Rewrite(BaseModel):
    text: str = Field(description="The whole revised draft.")


def criteria_prompt(loop: ReviewLoop, first: bool) -> list[Output]:
    """What the reviewer is told to look for."""
    told = [Output("criteria", numbered(loop.criteria))] if loop.criteria else []
    if first and loop.min_findings:
        told.append(Output("findings", AT_LEAST.format(count=loop.min_findings)))
    return told


def with_least_findings(shape: type[M], least: int) -> type[M]:
    """The shape, with `findings` of which a server with a grammar gives at least so many."""
    bounds = at_most(items=least + MOST_FINDINGS) | {"minItems": least}
    return create_model(shape.__name__, __base__=shape, findings=(list[Finding], Field(json_schema_extra=bounds)))


def unmet_findings(loop: ReviewLoop, first: bool, criteria: dict[str, Criterion], findings: list[str]) -> list[str]:
    """Unmet criteria and findings. Raises ValueError if the reviewer left out something that the loop asks for."""
    findings = list(dict.fromkeys(finding.strip() for finding in findings if finding.strip()))
    if first and len(findings) < loop.min_findings:
        raise ValueError(AT_LEAST.format(count=loop.min_findings))
    answers = zip(loop.criteria, in_order("criterion", criteria, len(loop.criteria)), strict=True)
    return [f"Not met: {text} {answer.why}".strip() for text, answer in answers if answer.met == "no"] + findings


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
            entries = in_order("finding under `handled`", vars(reply)["handled"], self.findings)
            if check:
                check(reply)
            self.handled.update({number: entry.how for number, entry in enumerate(entries, 1)})

        shape = create_model(shape.__name__, __base__=shape, handled=(Numbered[Handled], ...))
        reply = super().ask_structured(shape, check_all, {**(choices or {}), "handled": number_keys(self.findings)})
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

        if NOT_REVISED in draft.unresolved:
            return Review([], counts=False)
        shape = with_least_findings(Critique, loop.min_findings) if first and loop.min_findings else Critique
        asked = self.with_sources(step).with_context(*criteria_prompt(loop, first))
        try:
            return Review(found(asked.ask_structured(shape, found, {"criteria": number_keys(len(loop.criteria))})))
        except UnusableReply as error:
            step.note(f"The draft goes on without this review. {error}")
            return Review([], NOT_REVIEWED, counts=False)

    def revise(self, step: Step, draft: Output, review: Review) -> tuple[Output, list[Change]]:
        revising = Revising(**vars(step), findings=len(review.findings))
        try:
            revised = self.produce(revising)
        except UnusableReply as error:
            step.note(f"The draft goes on without this revision. {error}")
            return replace(draft, unresolved=[*draft.unresolved, *review.findings, NOT_REVISED]), []
        changes = [Change(finding, revising.handled.get(n, "")) for n, finding in enumerate(review.findings, 1)]
        changes[-1] = replace(changes[-1], before=draft.text, after=revised.text)
        return revised, changes

    def finalize(self, draft: Output, review: Review) -> Output:
        findings = [NOT_REVIEWED] if review.data == NOT_REVIEWED else review.findings
        return replace(draft, unresolved=[*draft.unresolved, *findings])
