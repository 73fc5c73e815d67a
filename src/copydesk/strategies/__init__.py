"""The ways in which a task can be thought through. docs/strategies.md compares them."""

from collections.abc import Callable

from copydesk.agents.turn import Output
from copydesk.config.spec import Spec
from copydesk.config.strategies import Reflexion, TreeOfThoughts
from copydesk.config.user_code import load_function
from copydesk.engine.step import Step
from copydesk.errors import ConfigError
from copydesk.strategies import chain_of_thought, plan_and_execute, react, reflexion, tree_of_thoughts
from copydesk.strategies.scores import is_function

STRATEGIES: dict[str, Callable[[Step], Output]] = {
    "chain_of_thought": chain_of_thought.run,
    "tree_of_thoughts": tree_of_thoughts.run,
    "react": react.run,
    "plan_and_execute": plan_and_execute.run,
    "reflexion": reflexion.run,
}


def preflight(spec: Spec) -> None:
    """Raises ConfigError for what would otherwise go wrong only after money was spent."""
    for name, task in spec.tasks.items():
        if not isinstance(options := task.strategy, TreeOfThoughts | Reflexion):
            continue
        judge = options.scorer if isinstance(options, TreeOfThoughts) else options.evaluator
        if judge and is_function(judge):
            load_function(judge, spec.config)
        for tool in spec.tools_for(name):
            if tool in spec.crew.tools and spec.crew.tools[tool].side_effects:
                raise ConfigError(
                    f"Task '{name}' uses {options.name}, which throws attempts away, but its tool `{tool}` has side "
                    "effects. List the task's `tools` without it, and take the action in a later task."
                )
