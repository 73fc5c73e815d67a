"""Planned steps: doing one, and making one answer of them all."""

from collections.abc import Sequence
from dataclasses import dataclass
from textwrap import shorten

from pydantic import BaseModel

from copydesk.agents.turn import MaxIterationsReached, Output
from copydesk.engine.step import Step
from copydesk.errors import GaveUp, TaskFailed
from copydesk.strategies.prompts import note, turn, without_tools


class Planned(BaseModel):
    action: str
    expected_result: str

    def __str__(self) -> str:
        return f"{self.action}\nExpected result: {self.expected_result}"


class StepReply(BaseModel, title="Result"):  # a schema is part of the key under which a run stores its reply
    result: str
    achieved: bool


@dataclass(frozen=True)
class StepOutcome:
    number: int
    action: str
    result: str
    approved: bool

    def as_context(self) -> Output:
        return Output(f"Step {self.number}{'' if self.approved else ' (failed)'}", f"{self.action}\n\n{self.result}")


def attempt(step: Step, number: int, planned: Planned, label: str) -> StepOutcome:
    try:
        reply = (
            turn(step, "step", label)
            .with_context(Output("Your step", str(planned)))
            .ask_structured(StepReply, _has_result)
        )
    except TaskFailed as error:
        seen = f"\n\n{error.observations}" if isinstance(error, MaxIterationsReached) else ""
        reply = StepReply(result=f"{error}{seen}", achieved=False)
    if not reply.achieved:
        reply.result = f"{reply.result}\n\n{step.substep(label).actions_taken()}".strip()
    note(step, label, f"{planned.action}\n{'Result' if reply.achieved else 'Failed'}: {reply.result}")
    return StepOutcome(number, planned.action, reply.result, reply.achieved)


def combine(step: Step, outcomes: Sequence[StepOutcome], failed: Sequence[StepOutcome]) -> Output:
    """One answer from the steps' results. `failed` are the steps that nothing made up for."""
    unresolved = [f"Step {each.number} failed ({each.action}): {shorten(each.result, 300)}" for each in failed]
    if not any(each.approved for each in outcomes):
        raise GaveUp(f"No step of '{step.name}' succeeded. {unresolved[0]}\nGive the task what it lacks.")
    answer = without_tools(turn(step, "combine")).with_context(*(each.as_context() for each in outcomes)).ask()
    return step.output(answer, unresolved=unresolved)


def _has_result(reply: StepReply) -> None:
    if not reply.result.strip():
        raise ValueError("`result` is empty. Give the result, or say what is missing.")
