"""Split the task into checkable steps, do them in order, and combine the results."""

from typing import cast

from pydantic import Field, create_model

from copydesk.crew.turn import Output
from copydesk.engine.kind import numbered
from copydesk.engine.step import Step
from copydesk.spec.strategies import ChainOfThought
from copydesk.strategies.steps import Outcome, Planned, attempt, combine
from copydesk.strategies.turns import note, turn, without_tools


def run(step: Step) -> Output:
    most = cast(ChainOfThought, step.task.strategy).max_steps
    shape = create_model("Chain", steps=(list[Planned], Field(min_length=1, max_length=most)))
    chain: list[Planned] = dict(without_tools(turn(step, "split", most=most)).ask_for(shape))["steps"]
    note(step, "split", numbered([planned.action for planned in chain]))

    outcomes: list[Outcome] = []
    for number, planned in enumerate(chain, 1):
        earlier = [outcome.as_context() for outcome in outcomes]
        outcomes.append(attempt(step.given(*earlier), number, planned, f"step {number}"))
    return combine(step, outcomes, failed=[outcome for outcome in outcomes if not outcome.approved])
