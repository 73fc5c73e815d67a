"""How many model calls a crew makes. Retries, repairs of malformed replies and a person's comments are not counted."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol

from copydesk.config.entries import TaskSpec
from copydesk.config.spec import Spec
from copydesk.config.user_code import is_reference


@dataclass(frozen=True)
class Bounds:
    least: int  # if no tool is used, and everything passes at the first try
    most: int  # if every limit is reached

    def __add__(self, other: "Bounds | int") -> "Bounds":
        other = other if isinstance(other, Bounds) else Bounds(other, other)
        return Bounds(self.least + other.least, self.most + other.most)

    def __mul__(self, other: "Bounds") -> "Bounds":
        return Bounds(self.least * other.least, self.most * other.most)


class CountsCalls(Protocol):
    is_reviewed: bool
    is_handed_over: bool

    def is_skipped(self, task_name: str, items: int) -> bool: ...

    def manager_calls(self, spec: Spec, task_name: str) -> Bounds: ...

    def calls(self, spec: Spec, task_name: str, is_revision: bool) -> Bounds: ...

    def review_calls(self, spec: Spec, task_name: str) -> Bounds: ...


def up_to(most: int) -> Bounds:
    return Bounds(1, most)


def judge_calls(judge: str | None) -> int:
    """One call for an agent's judgement, and none for a function's."""
    return 0 if is_reference(judge) else 1


def turn_calls(spec: Spec, task_name: str, rounds: int | None = None) -> Bounds:
    """One turn: a call for each round of tools, the answer, a last word, and the calls of coworkers who help."""
    task, agents = spec.tasks[task_name], spec.agents_for(task_name)
    help_calls = 0
    if any(spec.agents[agent].allow_delegation for agent in agents):
        turns = [spec.max_iter(task, name) + 2 for name, agent in spec.agents.items() if agent.tools]
        help_calls = spec.crew.max_delegations * max(turns, default=1)
    if not (spec.tools_for(task_name) or help_calls):
        return up_to(1)
    return up_to((rounds or max(spec.max_iter(task, agent) for agent in agents)) + 2 + help_calls)


def crew_calls(spec: Spec, output_types: Mapping[str, CountsCalls], items: int) -> Bounds:
    """The whole crew. The lower bound is for lists that have this many items."""
    total = Bounds(0, 0)
    for name in spec.units():
        task = spec.tasks[name]
        if not task.rules.by_code:
            times = _count_items(spec, task.for_each, items) if task.for_each else up_to(1)
            times = Bounds(0, times.most) if output_types[name].is_skipped(name, items) else times
            total += times * _unit_calls(spec, name, output_types[name])
    return total


def _count_items(spec: Spec, task_name: str, usual: int) -> Bounds:
    task = spec.tasks[task_name]
    if task.output == "outline" and spec.crew.report and (headings := len(spec.crew.report.outline)):
        return Bounds(headings, headings)
    return Bounds(usual, task.rules.max_items)


def _unit_calls(spec: Spec, name: str, output_type: CountsCalls) -> Bounds:
    task, loop = spec.tasks[name], spec.loop_of(name)
    is_briefed = spec.manager and task.agent and not output_type.is_handed_over
    draft = output_type.calls(spec, name, is_revision=False) + (1 if spec.manager and not is_briefed else 0)
    if spec.manager_judges(name):
        draft = up_to(spec.crew.max_delegations) * draft + Bounds(0, 2)
    draft = _with_guardrail(task, draft) + (output_type.manager_calls(spec, name) if is_briefed else 0)
    if loop is None or not output_type.is_reviewed:
        return draft
    reviser = spec.tasks[loop.revise or name]
    review = output_type.review_calls(spec, loop.review) + (0 if spec.tasks[loop.review].agent else 1)
    revise = output_type.calls(spec, loop.revise or name, is_revision=True) + (0 if reviser.agent else 1)
    revisions = Bounds(min(loop.min_findings, loop.max_revisions, 1), loop.max_revisions)
    return draft + review + revisions * (_with_guardrail(reviser if reviser.guardrail else task, revise) + review)


def _with_guardrail(task: TaskSpec, attempt: Bounds) -> Bounds:
    if not task.guardrail:
        return attempt
    return up_to(task.guardrail_max_retries + 1) * (attempt + judge_calls(task.guardrail))
