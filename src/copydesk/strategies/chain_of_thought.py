"""Split the task into checkable steps, do them in order, and combine the results."""

from pydantic import Field, create_model

from copydesk.agents.turn import Output
from copydesk.config.spec import Spec
from copydesk.config.strategies import ChainOfThought
from copydesk.engine.bounds import Bounds, turn_calls, up_to
from copydesk.engine.step import Step
from copydesk.strategies.context import StrategyContext
from copydesk.strategies.prompts import note, turn, without_tools
from copydesk.strategies.steps import Planned, StepOutcome, attempt, combine
from copydesk.text import numbered


def calls(spec: Spec, task_name: str, options: ChainOfThought) -> Bounds:
    return up_to(options.max_steps) * turn_calls(spec, task_name) + 2


def run(step: Step, options: ChainOfThought, context: StrategyContext) -> Output:
    most = options.max_steps
    shape = create_model("Chain", steps=(list[Planned], Field(min_length=1, max_length=most)))
    chain: list[Planned] = dict(without_tools(turn(step, "split", most=most)).ask_structured(shape))["steps"]
    note(step, "split", numbered([planned.action for planned in chain]))

    outcomes: list[StepOutcome] = []
    for number, planned in enumerate(chain, 1):
        earlier = [outcome.as_context() for outcome in outcomes]
        outcomes.append(attempt(step.with_context(*earlier), number, planned, f"step {number}"))
    return combine(step, outcomes, failed=[outcome for outcome in outcomes if not outcome.approved])
