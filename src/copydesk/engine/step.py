"""One task, or one item of a `for_each`, with all that its work needs."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from pydantic import BaseModel

from copydesk.agents.team import Team
from copydesk.agents.turn import Output, Turn
from copydesk.config.spec import Spec, TaskSpec
from copydesk.documents.passage import Passage
from copydesk.engine.human_input import HumanInput
from copydesk.runs.journal import Journal
from copydesk.search.sources import Sources

M = TypeVar("M", bound=BaseModel)


@dataclass(frozen=True)
class Run:
    spec: Spec
    journal: Journal
    team: Team
    shelves: Sources
    desk: HumanInput

    def consult(self, step: str, subject: str, text: str) -> str:
        """A person's words on the text; "" accepts it. Raises AwaitingPerson if nobody is there."""
        answer = self.desk.review(step, subject, text)
        return answer.comment or answer.edited


@dataclass(frozen=True)
class Step:
    run: Run
    name: str  # "write", "write[2]", "write[2]/review 1": it keys the journal, so each turn needs its own
    task_name: str
    task: TaskSpec
    agent: str  # empty until the manager has chosen one
    context: list[Output] = field(default_factory=list)
    index: int | None = None
    count: int = 1  # how many items the `for_each` has
    item: Any = None
    cite: Callable[[list[Passage]], str] | None = None  # how a tool's passages are shown, when they can be cited

    def substep(
        self, label: str, *, agent: str | None = None, context: Sequence[Output] | None = None, **task: Any
    ) -> "Step":
        """A turn within this step. `task` replaces keys of the task, such as `description` or `tools`."""
        return replace(
            self,
            name=f"{self.name}/{label}",
            task=self.task.model_copy(update=task),
            agent=agent or self.agent,
            context=self.context if context is None else list(context),
        )

    def with_context(self, *more: Output) -> "Step":
        return replace(self, context=[*self.context, *more])

    def with_prior_actions(self) -> "Step":
        """For a turn that does the task's work again."""
        taken = self.run.team.actions.taken(self.name.partition("/")[0])
        return self.with_context(Output("actions taken", taken)) if taken else self

    def ask(self) -> str:
        """One turn of the agent, with its tools. Raises OutOfTurns at `max_iter`, or when it goes in circles."""
        return self.run.team.ask(self.turn())

    def ask_structured(self, shape: type[M], check: Callable[[M], object] = bool) -> M:
        """One turn whose reply has this shape. If `check` raises ValueError, the agent is told why and asked again."""
        turn = self.turn(shape.model_json_schema(), lambda reply: check(shape.model_validate_json(reply)))
        return shape.model_validate_json(self.run.team.ask(turn))

    def limits(self) -> AbstractContextManager[object]:
        """Within this, calls count against the task's own limits as well as the run's."""
        item = "" if self.index is None else f"[{self.index + 1}]"
        return self.run.team.gateway.task_scope(self.task_name + item, self.task_name, self.agent)

    def turn(self, schema: dict[str, Any] | None = None, check: Callable[[str], object] | None = None) -> Turn:
        return Turn(self.name, self.task_name, self.task, self.agent, self.context, schema, check, self.cite)

    def output(self, text: str, data: Any = None, unresolved: Sequence[str] = ()) -> Output:
        return Output(self.name, text, data, list(unresolved))

    def record(self, kind: str, **data: Any) -> None:
        """Journal an event that this step has once."""
        self.run.journal.record(kind, self.name, f"{kind}:{self.name}", **data)

    def delegate(self, work: Callable[["Step"], Output], once: bool = True) -> Output:
        """Have the manager choose who does `work`, and how often."""

        def do(agent: str, told: list[Output], label: str) -> Output:
            step = self.substep(label) if label else self
            return work(replace(step, agent=agent).with_context(*told))

        return replace(self.run.team.manage(self.turn(), do, once), name=self.name)
