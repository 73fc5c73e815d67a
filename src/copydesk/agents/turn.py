"""What an agent is asked, and what a task gives."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from copydesk.config.entries import TaskSpec
from copydesk.documents.passage import Passage
from copydesk.errors import TaskFailed
from copydesk.runs.step_name import StepName


@dataclass(frozen=True)
class Output:
    name: str  # the label under which a later task receives it
    text: str
    data: Any = None  # the same for code; a list here is what `for_each` walks
    unresolved: list[str] = field(default_factory=list)  # shown to the user: how the task fell short


@dataclass(frozen=True)
class Turn:
    step: StepName
    task_name: str
    task: TaskSpec
    agent: str
    context: Sequence[Output]
    schema: dict[str, Any] | None = None
    check: Callable[[str], object] | None = None
    cite: Callable[[list[Passage]], str] | None = None


class MaxIterationsReached(TaskFailed):
    """An agent with tools gave no answer within its bound."""

    def __init__(self, message: str, step: str, observations: str) -> None:
        super().__init__(message)
        self.step = step
        self.observations = observations
