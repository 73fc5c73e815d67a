"""The ways in which a task can be thought through. docs/strategies.md compares them."""

from typing import Any, Protocol

from copydesk.agents.turn import Output
from copydesk.config.spec import Spec
from copydesk.config.strategies import Reflexion, TreeOfThoughts
from copydesk.engine.bounds import Bounds
from copydesk.engine.step import Step
from copydesk.errors import ConfigError
from copydesk.strategies import chain_of_thought, plan_and_execute, react, reflexion, tree_of_thoughts
from copydesk.strategies.context import StrategyContext

__all__ = ["STRATEGIES", "StrategyContext", "preflight"]


class StrategyModule(Protocol):
    """What each strategy's module has. `options` is its own class in config/strategies.py."""

    def run(self, step: Step, options: Any, context: StrategyContext) -> Output: ...

    def calls(self, spec: Spec, task_name: str, options: Any) -> Bounds: ...


STRATEGIES: dict[str, StrategyModule] = {
    "chain_of_thought": chain_of_thought,
    "tree_of_thoughts": tree_of_thoughts,
    "react": react,
    "plan_and_execute": plan_and_execute,
    "reflexion": reflexion,
}


def preflight(spec: Spec) -> None:
    """Raises ConfigError for what would otherwise go wrong only after money was spent."""
    for name, task in spec.tasks.items():
        if not isinstance(options := task.strategy, TreeOfThoughts | Reflexion):
            continue
        for tool in spec.tools_for(name):
            if tool in spec.crew.tools and spec.crew.tools[tool].side_effects:
                raise ConfigError(
                    f"Task '{name}' uses {options.name}, which throws attempts away, but its tool `{tool}` has side "
                    "effects. List the task's `tools` without it, and take the action in a later task."
                )
