"""How many model calls a crew makes. Retries, repairs of malformed replies and a person's comments are not counted."""

import math
from dataclasses import dataclass

from copydesk.config.spec import MAX_ITEMS, MAX_SECTIONS, Spec, TaskSpec
from copydesk.config.strategies import (
    REACT_ROUNDS,
    SCORED_TOGETHER,
    ChainOfThought,
    PlanAndExecute,
    React,
    Reflexion,
    Strategy,
    TreeOfThoughts,
)

QUESTION_PARTS = 6


def min_calls(spec: Spec, items: int) -> int:
    """When each list has this many items, no tool is used, and everything passes at the first try."""
    return _Count(spec, False, items, items, 0).total()


def max_calls(spec: Spec, default_max_iter: int) -> int:
    """When every bound is reached."""
    return _Count(spec, True, MAX_SECTIONS, MAX_ITEMS, default_max_iter).total()


@dataclass(frozen=True)
class _Count:
    spec: Spec
    worst: bool
    sections: int
    items: int
    default_max_iter: int

    def total(self) -> int:
        return sum(self._times(self.spec.tasks[name]) * self._unit(name) for name in self.spec.units())

    def _bound(self, most: int, least: int = 1) -> int:
        return most if self.worst else least

    def _times(self, task: TaskSpec) -> int:
        if task.for_each is None:
            return 1
        return self.sections if self.spec.tasks[task.for_each].output == "outline" else self.items

    def _unit(self, name: str) -> int:
        task, loop = self.spec.tasks[name], self.spec.loop_of(name)
        if task.output == "report":
            return 0
        calls = self._guarded(task, self._managed(name, self._produce(name)))
        if loop is None or (task.output == "sentences" and self.spec.options.quotes_only):
            return calls
        revisions = self._bound(loop.max_revisions, min(loop.min_findings, loop.max_revisions, 1))
        review = self._staffed(loop.review, self._turn(loop.review) * self._bound(1 + (task.output == "sentences")))
        reviser = loop.revise or name
        rules = self.spec.tasks[reviser] if self.spec.tasks[reviser].guardrail else task
        revise = self._guarded(rules, self._staffed(reviser, self._produce(reviser, plainly=True)))
        return calls + review + revisions * (revise + review)

    def _produce(self, name: str, plainly: bool = False) -> int:
        task = self.spec.tasks[name]
        if task.strategy and not plainly:
            return self._strategy(name, task.strategy)
        if self.spec.options.quotes_only and task.output in ("outline", "evidence", "sentences"):
            # The model is asked only where code cannot choose: once a section, and once a part of the opening.
            choices = {"outline": 0, "evidence": 1, "sentences": 0 if task.for_each else QUESTION_PARTS}
            return self._bound(choices[task.output], 0)
        return self._turn(name) * self._bound(1 + (task.output == "evidence"))

    def _guarded(self, task: TaskSpec, attempt: int) -> int:
        if not task.guardrail:
            return attempt
        return self._bound(task.guardrail_max_retries + 1) * (attempt + _by_model(task.guardrail))

    def _managed(self, name: str, work: int) -> int:
        if self.spec.manager_judges(name):
            return self._bound(self.spec.crew.max_delegations * (1 + work) + 2, 1 + work)
        return work + bool(self.spec.manager)

    def _staffed(self, name: str, work: int) -> int:
        return work if self.spec.tasks[name].agent else 1 + work

    def _turn(self, name: str) -> int:
        """A call for each round of tools, one for the answer, and a last word if that was no answer."""
        if not self.worst or not (self.spec.tools_for(name) or self._favours(name)):
            return 1
        return self._rounds(name, self.default_max_iter) + 2 + self._favours(name)

    def _rounds(self, name: str, default: int) -> int:
        spec = self.spec
        by_agent = (spec.agents[agent].max_iter or spec.crew.limits.max_iter for agent in spec.agents_for(name))
        return spec.tasks[name].limits.max_iter or max(rounds or default for rounds in by_agent)

    def _favours(self, name: str) -> int:
        """The calls of the coworkers whom an agent with `allow_delegation` asks for help."""
        spec = self.spec
        if not any(spec.agents[agent].allow_delegation for agent in spec.agents_for(name)):
            return 0
        usual = spec.crew.limits.max_iter or self.default_max_iter
        turns = [(spec.tasks[name].limits.max_iter or a.max_iter or usual) + 2 for a in spec.agents.values() if a.tools]
        return spec.crew.max_delegations * max(turns, default=1)

    def _strategy(self, name: str, strategy: Strategy) -> int:
        turn, bound = self._turn(name), self._bound
        match strategy:
            case ChainOfThought():
                return 1 + bound(strategy.max_steps) * turn + 1
            case PlanAndExecute():
                plan = 1 + bound(strategy.max_steps * (strategy.retries + 1)) * turn
                return bound(strategy.max_replans + 1) * plan + 1
            case Reflexion():
                return bound(strategy.max_trials) * (turn + _by_model(strategy.evaluator) + 1) - 1
            case React():
                rounds = strategy.max_iter or self._rounds(name, REACT_ROUNDS)
                return bound((rounds + 1) * (1 + (strategy.fallback in self.spec.agents)) + self._favours(name))
            case TreeOfThoughts():
                paths = [min(strategy.width, strategy.proposals**level) for level in range(bound(strategy.depth))]
                scoring = [bound(math.ceil(count * strategy.proposals / SCORED_TOGETHER)) for count in paths]
                return sum(paths) * turn + sum(scoring) * _by_model(strategy.scorer) + bound(1, 0)


def _by_model(judge: str | None) -> bool:
    """Not by a module:function."""
    return not (judge and ":" in judge and len(judge.split()) == 1)
