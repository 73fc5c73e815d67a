"""A run's events, arranged by task in an order that doesn't depend on which thread was quicker."""

import bisect
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from copydesk.runs.journal import Event
from copydesk.runs.usage import money

MAX_IDLE_SECONDS = 60  # seconds with no call; a longer one is a person, or the time before a resume


@dataclass(frozen=True)
class TaskHistory:
    """A task or one item of it, with the events of all its turns."""

    name: str
    events: list[Event]

    def of(self, *kinds: str) -> list[Event]:
        return [event for event in self.events if event.kind in kinds]

    def event_data(self, kind: str) -> dict[str, Any]:
        """The data of its own `start` or `done`; empty if there is none yet."""
        return next((event.data for event in self.of(kind) if event.step == self.name), {})


class WorkClock:
    """Seconds of work since the run began, with the long lulls left out."""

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
        """When the task began, and when it was last heard from."""
        return self(min(span(event)[0] for event in task.events)), self(max(event.at for event in task.events))


def span(event: Event) -> tuple[float, float]:
    """A call is recorded when it ends, and a wait when it begins."""
    if event.kind == "call" and not event.data.get("reused"):
        return event.at - event.data["seconds"], event.at
    return event.at, event.at + (event.data["seconds"] if event.kind == "wait" else 0)


def task_of(step: str) -> str:
    return step.partition("/")[0]


def spec_of(events: Sequence[Event]) -> dict[str, Any]:
    return next((event.data["spec"] for event in reversed(events) if event.kind == "setup"), {})


def tasks(events: Sequence[Event]) -> list[TaskHistory]:
    """In the order of tasks.yaml, and items by number."""
    groups = defaultdict(list)
    for event in events:
        if event.step and event.kind != "memo":
            groups[task_of(event.step)].append(event)
    declared = {name: place for place, name in enumerate(spec_of(events).get("tasks", {}))}

    def place(name: str) -> tuple[int, str, list[int]]:
        task = name.partition("[")[0]
        return declared.get(task, len(declared)), task, [int(index) for index in re.findall(r"\[(\d+)]", name)]

    return [TaskHistory(name, groups[name]) for name in sorted(groups, key=place)]


def price(cost_usd: float | None, currency: dict[str, Any] | None) -> str:
    return money(cost_usd, (currency["code"], float(currency["per_usd"])) if currency else None)


def tokens(usage: dict[str, Any]) -> int:
    return int(usage["prompt_tokens"] + usage["completion_tokens"])


def duration(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest} s" if minutes else f"{seconds:.1f} s"


def spending(usage: dict[str, Any], currency: dict[str, Any] | None) -> str:
    cost = "cost unknown" if usage["cost_usd"] is None else price(usage["cost_usd"], currency)
    return f"{count(usage['calls'], 'call')}, {count(tokens(usage), 'token')}, {cost}"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def by_agent(agent: str | None) -> str:
    return f", by {agent}" if agent else ""


def judge(review: Event) -> str:
    return "guardrail" if review.step.rpartition("/")[2].startswith("guardrail") else "review"


def verdict(review: Event) -> str:
    outcome = "approved" if review.data["approved"] else count(len(review.data["findings"]), "finding")
    return f"{judge(review)} {review.data['round']}: {outcome}"


def received(ask: Event) -> str:
    context = [f"{output['name']} ({count(output['characters'], 'character')})" for output in ask.data["context"]]
    return f"{ask.data['agent']} received {', '.join(context) or 'no context'}"
