"""Scores from 0 to 1, given by an agent or by the user's function. One that cannot be read is never defaulted."""

from functools import partial
from typing import Any

from pydantic import BaseModel, Field, create_model

from copydesk.config.user_code import call
from copydesk.engine.step import Step
from copydesk.errors import ConfigError
from copydesk.runs.journal import fingerprint
from copydesk.strategies.context import StrategyContext


class Score(BaseModel):
    reason: str
    score: float = Field(ge=0, le=1)


def by_agent(asked: Step, names: list[str]) -> list[Score]:
    """A score for each name. The names are the reply's keys, so none can be skipped or swapped."""
    fields: dict[str, Any] = dict.fromkeys(names, Score)
    reply = asked.ask_structured(create_model("Scores", **fields))
    return [getattr(reply, name) for name in names]


def by_function(step: Step, context: StrategyContext, label: str, reference: str, text: str, **more: object) -> Score:
    function = context.user_code.function(reference)
    received = {output.name: output.text for output in step.context}
    offered = {"task": step.task.description, "inputs": context.spec.crew.inputs, "context": received, **more}

    def compute() -> dict[str, Any]:
        try:
            given = call(function, text, offered=offered)
            score, reason = given if isinstance(given, tuple) else (given, "")
            return Score(score=score, reason=str(reason or "")).model_dump()
        except Exception as error:
            raise ConfigError(
                f"{reference} gave no score: {type(error).__name__}: {' '.join(str(error).split())}. "
                "It must return a number from 0 to 1, True or False, or a pair of that and a reason."
            ) from error

    in_time = partial(step.within_deadline, compute)
    return Score(**step.once(f"{label} {fingerprint([text, more])}", in_time, inherit=False))
