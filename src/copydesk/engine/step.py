"""One task, or one item of a `for_each`, as the code that does it sees it."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, TypeVar

from pydantic import BaseModel

from copydesk.agents.turn import Output, Turn
from copydesk.config.entries import TaskSpec
from copydesk.documents.passage import Passage
from copydesk.engine.reply_schema import Choices, narrow
from copydesk.errors import UnusableReply, WindowShrank
from copydesk.runs.events import Event, Note
from copydesk.runs.journal import Journal
from copydesk.runs.step_name import StepName
from copydesk.runs.versions import Versions, read_first_versions

if TYPE_CHECKING:  # it loads CrewAI, which `copydesk check` must not wait for
    from copydesk.agents.team import Team

M = TypeVar("M", bound=BaseModel)
T = TypeVar("T")


@dataclass(frozen=True)
class Step:
    """A task with its agent and context. It can ask the agent, and record what happens."""

    _team: "Team"
    _journal: Journal
    name: StepName  # it keys the journal, so each turn needs its own
    task_name: str
    task: TaskSpec
    agent: str  # empty until the manager has chosen one
    context: list[Output] = field(default_factory=list)
    count: int = 1  # how many items the `for_each` has
    item: Any = None
    cite: Callable[[list[Passage]], str] | None = None  # how a tool's passages are shown, when they can be cited

    def substep(
        self, label: str, *, agent: str | None = None, context: Sequence[Output] | None = None, **task: Any
    ) -> "Step":
        """A turn within this step. `task` replaces keys of the task, such as `description` or `tools`."""
        return replace(
            self,
            name=self.name.child(label),
            task=self.task.model_copy(update=task),
            agent=agent or self.agent,
            context=self.context if context is None else list(context),
        )

    def with_context(self, *more: Output) -> "Step":
        return replace(self, context=[*self.context, *more])

    def with_task(self, **keys: Any) -> "Step":
        return replace(self, task=self.task.model_copy(update=keys))

    def with_prior_actions(self) -> "Step":
        """The step for a turn that does the task again: it is told what the task's tools have already done."""
        taken = self._team.tools.actions_taken(self.name.root)
        return self.with_context(Output("actions taken", taken)) if taken else self

    def actions_taken(self) -> str:
        """What this step's tools with side effects have done."""
        return self._team.tools.actions_taken(self.name)

    def actions_refused(self) -> list[str]:
        return self._team.tools.actions_refused(self.name)

    def ask(self) -> str:
        """One turn of the agent, with its tools. Raises MaxIterationsReached at `max_iter`, or if it repeats itself."""
        return self._team.ask(self._turn())

    def ask_structured(
        self, shape: type[M], check: Callable[[M], object] | None = None, choices: Choices | None = None
    ) -> M:
        """One turn whose reply has this shape. If `check` raises ValueError, the agent is told why and asked again.

        `choices` gives, by a field's name, the strings or keys that it may have.
        """

        def validate(text: str) -> None:
            reply = shape.model_validate_json(text)
            if check:
                check(reply)

        return shape.model_validate_json(self._team.ask(self._turn(narrow(shape, choices or {}), validate)))

    def try_structured(
        self, shape: type[M], check: Callable[[M], object] | None = None, choices: Choices | None = None, *, loss: str
    ) -> M | None:
        """As `ask_structured`, but if no reply can be used it gives None, and notes the `loss`."""
        try:
            return self.ask_structured(shape, check, choices)
        except UnusableReply:
            self.note_failure(loss)
            return None

    def note_failure(self, loss: str) -> None:
        text = f"'{self.agent}' gave no usable reply for '{self.name}', so {loss}. A stronger model may do better."
        self.record(Note(key=f"failure:{self.name}", text=text))

    def delegate(self, work: Callable[["Step"], Output], once: bool = True) -> Output:
        """Has the manager choose who does `work`, and how often."""

        def do(agent: str, told: list[Output], label: str) -> Output:
            step = self.substep(label) if label else self
            return work(replace(step, agent=agent).with_context(*told))

        return replace(self._team.manage(self._turn(), do, once), name=self.name)

    def supervise(
        self, first: Output, brief: str, coworkers: Sequence[str], work: Callable[["Step", Output], Output]
    ) -> Output:
        """The result that the manager accepts: the first, or one that `work` makes of a coworker and the latest."""

        def do(agent: str, told: list[Output], label: str) -> Output:
            step = replace(self.substep(label or "delegation 1"), agent=agent)
            latest = [output.data.output for output in told if output.data][-1]
            return work(step.with_context(*(output for output in told if not output.data)), latest)

        return self._team.supervise(self._turn(), first, brief, coworkers, do)

    def estimate_cost(self, prompt_tokens: int, output_tokens: int) -> str:
        """What so many tokens would cost with this step's agent, in words."""
        return self._team.estimate_cost(self.agent, prompt_tokens, output_tokens)

    def prompt_room(self) -> int:
        """How many tokens a prompt to this step's agent may have."""
        return self._team.prompt_room(self.agent)

    def has_small_model(self) -> bool:
        return self._team.has_small_model(self.agent)

    def limits(self) -> AbstractContextManager[object]:
        """A scope in which calls count against the task's own limits as well as the run's."""
        return self._team.gateway.task_scope(StepName.of(self.task_name, self.name.item), self.agent)

    def within_deadline(self, work: Callable[[], T]) -> T:
        """Runs a user's code, and gives it up at the time limit or when the run is cancelled."""
        return self._team.gateway.within_deadline(work)

    def output(self, text: str, data: Any = None, unresolved: Sequence[str] = ()) -> Output:
        return Output(self.name, text, data, list(unresolved))

    def record(self, event: Event) -> None:
        """Journals an event of this step. Unless it has a key, it is the step's only one of its kind."""
        self._journal.record(replace(event, step=self.name, key=event.key or f"{event.kind}:{self.name}"))

    def note(self, text: str) -> None:
        self.record(Note(text=text))

    def once(self, name: str, compute: Callable[[], T], inherit: bool = True, expires: bool = True) -> T:
        """The JSON value that `compute` gave the first time. With `inherit`, a refresh keeps it too.

        Without, a resume on changed documents computes it again as well, unless it never `expires`.
        """
        return self._journal.once(self.name, name, compute, inherit, expires)

    def read_first_versions(self) -> Versions:
        """The documents as they were when the work was planned."""
        return read_first_versions(self._journal)

    def _turn(self, schema: dict[str, Any] | None = None, check: Callable[[str], object] | None = None) -> Turn:
        return Turn(self.name, self.task_name, self.task, self.agent, self.context, schema, check, self.cite)


def refit(work: Callable[[], T]) -> T:
    """Does the work, and again whenever its model's context window turns out smaller than was assumed."""
    while True:
        with suppress(WindowShrank):
            return work()
