"""What the engine needs to know about a kind of output."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Protocol

from copydesk.agents.turn import Output
from copydesk.config.spec import ReviewLoop
from copydesk.engine.step import Step

Reread = Callable[[Step, str], Output]  # an output from its own text, as a person or a guardrail edited it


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
        return numbered(self.findings) or "Approved."


@dataclass(frozen=True)
class Change:
    finding: str
    how: str
    before: str = ""
    after: str = ""


class Editor(Protocol):
    """Reviews and revises one kind of output. The draft is in each step's context, under its own name."""

    def review(self, step: Step, draft: Output, loop: ReviewLoop, first: bool) -> Review: ...

    def revise(self, step: Step, draft: Output, review: Review) -> tuple[Output, list[Change]]: ...

    def close(self, draft: Output, review: Review) -> Output:
        """The result of the loop, given the last draft and its review."""


@dataclass(frozen=True)
class OutputType:
    produce: Callable[[Step], Output]
    editor: Editor
    reread: Reread | None = None


def numbered(lines: list[str]) -> str:
    return "\n".join(f"{number}. {line}" for number, line in enumerate(lines, 1))
