"""What a strategy may use besides its step."""

from collections.abc import Callable
from dataclasses import dataclass

from copydesk.config.spec import Spec
from copydesk.config.user_code import UserCode
from copydesk.engine.human_input import Answer
from copydesk.runs.step_name import StepName


@dataclass(frozen=True)
class StrategyContext:
    spec: Spec
    user_code: UserCode
    ask_human: Callable[[StepName, str, str], Answer]  # given the step, a subject and a text
