"""What can happen in a run. The journal stores these, and progress, cost, `show` and resume all read them."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, ClassVar

from copydesk.runs.step_name import WHOLE_RUN, StepName


@dataclass(frozen=True, kw_only=True)
class Event:
    kind: ClassVar[str]  # its name in the journal

    step: StepName = WHOLE_RUN
    key: str | None = None  # an event with a key is stored once, however often the run is resumed
    id: int = 0  # set by the journal; 0 for one that it held already
    at: float = 0.0

    @property
    def data(self) -> dict[str, Any]:
        """The fields of its own kind."""
        return {name: value for name, value in vars(self).items() if name not in Event.__dataclass_fields__}


Listener = Callable[[Event], None]


@dataclass(frozen=True, kw_only=True)
class RunStarted(Event):
    """The run began, or was resumed."""

    kind = "setup"
    spec: dict[str, Any]
    earlier: str | None = None  # the run that this one refreshes


@dataclass(frozen=True, kw_only=True)
class TaskStarted(Event):
    kind = "start"
    task: str
    agent: str
    title: str = ""


@dataclass(frozen=True, kw_only=True)
class TaskFinished(Event):
    kind = "done"
    task: str
    agent: str
    text: str = ""
    unresolved: list[str] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class TurnStarted(Event):
    kind = "ask"
    agent: str
    context: list[dict[str, Any]]  # the `name` and `characters` of each output that the agent received


@dataclass(frozen=True, kw_only=True)
class ModelCalled(Event):
    """A request that a provider answered, and so billed."""

    kind = "call"
    task: str
    agent: str
    model: str
    messages: list[dict[str, Any]] = field(default_factory=list)
    tools: list[str] = field(default_factory=list)
    schema: dict[str, Any] | None = None
    reply: str = ""
    tool_calls: list[dict[str, Any]] = field(default_factory=list)
    cut: bool = False  # at the output limit
    reasoning: dict[str, Any] = field(default_factory=dict)
    fault: str | None = None  # why the reply could not be used
    started: float = 0.0
    seconds: float = 0.0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    cached_tokens: int = 0
    reasoning_tokens: int = 0
    cost_usd: float | None = None  # None: unknown
    estimated: bool = False  # the provider gave no token counts
    charged: str = "0"  # the dollars counted against the limits, as a decimal
    scope: str = ""  # the task whose limits it counted against
    reused: bool = False  # copied, for free, from the run that this one refreshes
    attempt: str = ""  # the key of its CallSent


@dataclass(frozen=True, kw_only=True)
class CallSent(Event):
    """A request that may be billed is on its way. Until it is answered or refused, it counts at its worst case."""

    kind = "sent"
    task: str
    agent: str
    model: str
    scope: str  # the task whose limits it counts against
    tokens: int
    cost: str  # dollars, as a decimal


@dataclass(frozen=True, kw_only=True)
class CallRefused(Event):
    """A request was refused or never arrived, and so was not billed."""

    kind = "refused"
    attempt: str  # the key of its CallSent


@dataclass(frozen=True, kw_only=True)
class Waited(Event):
    kind = "wait"
    reason: str
    seconds: float


@dataclass(frozen=True, kw_only=True)
class Note(Event):
    """Something that the user should know."""

    kind = "note"
    text: str


@dataclass(frozen=True, kw_only=True)
class ToolStarted(Event):
    """A tool with side effects is about to act."""

    kind = "begun"
    name: str


@dataclass(frozen=True, kw_only=True)
class ToolUsed(Event):
    kind = "tool"
    agent: str
    name: str
    arguments: dict[str, Any]
    result: str
    passages: list[dict[str, Any]] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class Delegated(Event):
    kind = "delegation"
    manager: str
    agent: str
    instructions: str


@dataclass(frozen=True, kw_only=True)
class Reasoned(Event):
    """One step of a strategy, or the words that came with a tool call."""

    kind = "thought"
    text: str
    best: list[list[str]] = field(default_factory=list)  # the paths that a tree of thoughts kept


@dataclass(frozen=True, kw_only=True)
class Reviewed(Event):
    kind = "review"
    round: int
    approved: bool
    findings: list[str]

    @property
    def judge(self) -> str:
        return "guardrail" if "".join(self.step.turns[-1:]).startswith("guardrail") else "review"


@dataclass(frozen=True, kw_only=True)
class Revised(Event):
    kind = "revision"
    round: int
    changes: list[dict[str, str]]  # each with `finding`, `how`, `before` and `after`


@dataclass(frozen=True, kw_only=True)
class HumanAnswered(Event):
    kind = "answer"
    edited: str
    comment: str


@dataclass(frozen=True, kw_only=True)
class Memo(Event):
    """A value kept for a resume, such as a search's result."""

    kind = "memo"
    name: str
    value: Any


EVENT_TYPES = {event_type.kind: event_type for event_type in Event.__subclasses__()}
