"""Thought, action, observation, on CrewAI's own executor, with someone to take over at the bound."""

from dataclasses import replace

from copydesk.agents.turn import MaxIterationsReached, Output
from copydesk.config.spec import Spec
from copydesk.config.strategies import REACT_ROUNDS, React
from copydesk.engine.bounds import Bounds, turn_calls, up_to
from copydesk.engine.step import Step
from copydesk.errors import GaveUp
from copydesk.strategies.context import StrategyContext
from copydesk.strategies.prompts import note, turn


def calls(spec: Spec, task_name: str, options: React) -> Bounds:
    task = spec.tasks[task_name]
    rounds = options.max_iter or max(spec.max_iter(task, agent, REACT_ROUNDS) for agent in spec.agents_for(task_name))
    return up_to(2 if options.fallback in spec.agents else 1) * turn_calls(spec, task_name, rounds)


def run(step: Step, options: React, context: StrategyContext) -> Output:
    rounds = options.max_iter or context.spec.max_iter(step.task, step.agent, REACT_ROUNDS)
    bounded = step.with_task(limits=step.task.limits.model_copy(update={"max_iter": rounds}))
    try:
        return step.output(turn(bounded, "react", rounds=rounds).ask())
    except MaxIterationsReached as stopped:
        if not options.fallback:
            raise
        note(step, "fallback", f"{stopped} It goes to {options.fallback}.")
        return step.output(_take_over(step, options.fallback, stopped, context))


def _take_over(step: Step, fallback: str, stopped: MaxIterationsReached, context: StrategyContext) -> str:
    if fallback != "human":
        own_tools = step.task.model_copy(update={"tools": None})
        asked = turn(replace(step, agent=fallback, task=own_tools), "take_over", "fallback")
        return asked.with_context(Output("What your colleague observed", stopped.observations)).ask()
    so_far = f"{step.task.description}\n\n{stopped}\n\n{stopped.observations}"
    answer = context.ask_human(step.name.child("fallback"), f"Your answer to {step.name}", so_far)
    if text := (answer.comment or answer.edited).strip():
        return text
    raise GaveUp(f"{stopped} The person who was asked gave no answer either.")
