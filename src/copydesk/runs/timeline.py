"""A run's events, arranged by task in an order that doesn't depend on which thread was quicker."""

import bisect
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from copydesk.runs.events import Event, Memo, ModelCalled, RunStarted, TaskFinished, TaskStarted, Waited
from copydesk.runs.step_name import StepName

MAX_IDLE_SECONDS = 60  # with no call; a longer pause is a person, or the time before a resume

E = TypeVar("E", bound=Event)


@dataclass(frozen=True)
class TaskHistory:
    """A task or one item of it, with the events of all its turns."""

    name: StepName
    events: list[Event]

    @property
    def start(self) -> TaskStarted | None:
        return next(iter(of_type(self.events, TaskStarted)), None)

    @property
    def finish(self) -> TaskFinished | None:
        return next(iter(of_type(self.events, TaskFinished)), None)

    def of(self, *kinds: str) -> list[Event]:
        return [event for event in self.events if event.kind in kinds]


class WorkClock:
    """Seconds of work since the run began, with the long pauses left out."""

    def __init__(self, events: Sequence[Event]) -> None:
        self._restarts: list[float] = []
        self._worked: list[float] = []
        self.total = 0.0
        busy_until = float("-inf")
        for start, end in sorted(map(span, events)):
            if start - busy_until > MAX_IDLE_SECONDS:
                self._restarts.append(start)
                self._worked.append(self.total)
            busy_until = max(busy_until, end)
            self.total = self(busy_until)

    def __call__(self, at: float) -> float:
        stretch = bisect.bisect_right(self._restarts, at) - 1
        return self._worked[stretch] + at - self._restarts[stretch]

    def of(self, task: TaskHistory) -> tuple[float, float]:
        """When the task began, and the time of its last event."""
        return self(min(span(event)[0] for event in task.events)), self(max(event.at for event in task.events))


def span(event: Event) -> tuple[float, float]:
    """When an event began and ended. A call is recorded at its end, and a wait at its beginning."""
    if isinstance(event, ModelCalled):
        return event.at - event.seconds, event.at
    return event.at, event.at + (event.seconds if isinstance(event, Waited) else 0)


def of_type(events: Sequence[Event], event_type: type[E]) -> list[E]:
    return [event for event in events if isinstance(event, event_type)]


def spec_of(events: Sequence[Event]) -> dict[str, Any]:
    """The YAML and options with which the run was last started."""
    return next((event.spec for event in reversed(of_type(events, RunStarted))), {})


def group_by_task(events: Sequence[Event]) -> list[TaskHistory]:
    """The tasks in the order of tasks.yaml, and items by number."""
    groups = defaultdict(list)
    for event in events:
        if event.step and not isinstance(event, Memo):
            groups[event.step.root].append(event)
    declared = {name: place for place, name in enumerate(spec_of(events).get("tasks", {}))}
    names = sorted(groups, key=lambda name: (declared.get(name.task, len(declared)), name.task, name.item or 0))
    return [TaskHistory(name, groups[name]) for name in names]
