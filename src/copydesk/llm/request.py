"""What goes through the gateway, and what comes back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from copydesk.runs.events import ModelCalled
from copydesk.runs.step_name import StepName

Message = dict[str, Any]


class CallObserver(Protocol):
    """Is told of each request that really goes to a provider: retries too, and never one that is replayed."""

    def started(self, model: str, body: dict[str, Any]) -> str:
        """Notes a call's start, and returns an id for it."""

    def answered(self, call_id: str, call: ModelCalled) -> None: ...

    def failed(self, call_id: str, model: str, error: BaseException) -> None: ...


@dataclass(frozen=True)
class Request:
    step: StepName  # unique to one turn of one agent
    task: str
    agent: str
    model: str  # a LiteLLM name, a name under `models` in crew.yaml, "embedded" or "local"
    messages: Sequence[Message]
    tools: Sequence[dict[str, Any]] = ()  # in OpenAI's form
    require_tool: bool = False
    schema: dict[str, Any] | None = None  # a reply that calls no tool is then JSON text of this shape
    check: Callable[[str], object] | None = None  # raises ValueError, whose words go back to the model
    temperature: float | None = None
    max_tokens: int | None = None
    reasoning_effort: str | None = None
    observer: CallObserver | None = None


@dataclass(frozen=True)
class Reply:
    text: str
    tool_calls: list[dict[str, Any]] = field(default_factory=list)  # in OpenAI's form


@dataclass(frozen=True)
class Completion:
    """What one call gave. A reply may take several: its continuations, and further tries."""

    model: str
    text: str
    tool_calls: list[dict[str, Any]]
    cut: bool  # at the output limit
    reasoning: dict[str, Any]  # fields that the provider needs back with its tool calls


# The interface that the gateway's wrappers share. The string is the key under which the call is journalled.
Send = Callable[[Request, str], Completion]
