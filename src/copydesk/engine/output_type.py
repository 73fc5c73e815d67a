"""All that the engine knows of a kind of output."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Any

from copydesk.agents.turn import Output
from copydesk.config.entries import ReviewLoop
from copydesk.config.spec import Spec
from copydesk.engine.bounds import Bounds, turn_calls
from copydesk.engine.step import Step
from copydesk.text import numbered


@dataclass(frozen=True)
class Review:
    findings: list[str]
    data: Any = field(default=None, compare=False)
    counts: bool = True  # False ends the loop without an approval: there was no draft, or no reviewer to trust

    @property
    def approved(self) -> bool:
        return not self.findings

    @property
    def text(self) -> str:
        return numbered(self.findings) or ("Approved." if self.counts else "Not reviewed.")


@dataclass(frozen=True)
class Change:
    """How a revision handled one finding."""

    finding: str
    how: str
    before: str = ""
    after: str = ""


@dataclass(frozen=True)
class Brief:
    """What a manager is told when it is to decide whether a result needs more work."""

    text: str
    coworkers: list[str]  # who could do that work


class OutputType(ABC):
    """How one kind of output is produced, reviewed, read back and stored."""

    is_reviewed = True  # False passes over the task's review loop
    is_handed_over = True  # False lets its named agent start without the manager, who is briefed afterwards
    is_editable = False  # it has `parse`, so a person's or a guardrail's text can take its place
    is_kept_on_refresh = False  # a refresh parses the earlier run's text, and does not produce it again
    needs_approval = False  # a person is asked even without `human_input`
    subject = ""  # what that person is told that they see. Left empty: the task's result

    @abstractmethod
    def produce(self, step: Step) -> Output: ...

    @abstractmethod
    def review(self, step: Step, draft: Output, loop: ReviewLoop, first: bool) -> Review:
        """The reviewer's findings. The draft is in the step's context too, under its own name."""

    @abstractmethod
    def revise(self, step: Step, draft: Output, review: Review) -> tuple[Output, list[Change]]: ...

    @abstractmethod
    def finalize(self, draft: Output, review: Review) -> Output:
        """The result of a review loop, given its last draft and review."""

    def parse(self, step: Step, text: str) -> Output:
        """An output from its own text, perhaps edited. Raises ValueError, in words for whoever edited it."""
        raise NotImplementedError

    def brief_manager(self, step: Step, output: Output) -> Brief | None:
        """For an output that was not handed over: the manager's choice, or None if there is nothing to decide."""
        return None

    def follow_up(self, step: Step, earlier: Output) -> Output:
        """The work that the manager asked of the step's agent. Its instructions are in the context."""
        return self.produce(step)

    def salvage(self, step: Step) -> Output | None:
        """What to store in its place if the run stops before this task."""
        return None

    def calls(self, spec: Spec, task_name: str, is_revision: bool) -> Bounds:
        """How many model calls `produce` or `revise` makes."""
        return turn_calls(spec, task_name)

    def manager_calls(self, spec: Spec, task_name: str) -> Bounds:
        """How many calls a manager's briefing, and the work that follows from it, make."""
        return Bounds(0, 0)

    def is_skipped(self, task_name: str, items: int) -> bool:
        """Whether the task makes no call when a list has this many items."""
        return False

    def review_calls(self, spec: Spec, task_name: str) -> Bounds:
        return turn_calls(spec, task_name)
