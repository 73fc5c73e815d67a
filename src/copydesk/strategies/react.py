"""Thought, action, observation, on CrewAI's own executor, with someone to take over at the bound."""

from dataclasses import replace
from typing import cast

from copydesk.agents.turn import MaxIterationsReached, Output
from copydesk.config.strategies import REACT_ROUNDS, React
from copydesk.engine.step import Step
from copydesk.errors import GaveUp
from copydesk.strategies.prompts import note, turn


def run(step: Step) -> Output:
    options = cast(React, step.task.strategy)
    spec, limits = step.run.spec, step.task.limits
    declared = options.max_iter or limits.max_iter or spec.agents[step.agent].max_iter or spec.crew.limits.max_iter
    rounds = declared or REACT_ROUNDS
    bounded = step.task.model_copy(update={"limits": limits.model_copy(update={"max_iter": rounds})})
    try:
        return step.output(turn(replace(step, task=bounded), "react", rounds=rounds).ask())
    except MaxIterationsReached as stopped:
        if not options.fallback:
            raise
        note(step, "fallback", f"{stopped} It goes to {options.fallback}.")
        return step.output(_take_over(step, options.fallback, stopped))


def _take_over(step: Step, fallback: str, stopped: MaxIterationsReached) -> str:
    if fallback != "human":
        own_tools = step.task.model_copy(update={"tools": None})
        asked = turn(replace(step, agent=fallback, task=own_tools), "take_over", "fallback")
        return asked.with_context(Output("What your colleague observed", stopped.observations)).ask()
    so_far = f"{step.task.description}\n\n{stopped}\n\n{stopped.observations}"
    if answer := step.run.consult(f"{step.name}/fallback", f"Your answer to {step.name}", so_far).strip():
        return answer
    raise GaveUp(f"{stopped} The person who was asked gave no answer either.")
