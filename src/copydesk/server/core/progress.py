"""A run's events, summed up for someone who watches. No word of a draft, a review or a prompt is taken from them."""

import threading
from collections.abc import Sequence
from typing import Any

from copydesk.runs.events import Event, ModelCalled, Note, TaskFinished, TaskStarted, TurnStarted, Waited
from copydesk.runs.usage import lost_calls, usage
from copydesk.server.core.shapes import Reading, StepState


class Progress:
    """A journal's listener, for any number of threads."""

    def __init__(self) -> None:
        self.version = 0  # goes up with each change
        self.finished = 0  # how many times a step has finished
        self._lock = threading.Lock()
        self._steps: dict[str, StepState] = {}
        self._calls: dict[int, Event] = {}
        self._notes: dict[str, None] = {}
        self._reading: Reading | None = None
        self._is_stopping = False

    def show_reading(self, done: int, total: int) -> None:
        self._reading = Reading(done=done, total=total) if done < total else None
        self.version += 1

    def show_stopping(self) -> None:
        self._is_stopping = True
        self.version += 1

    def add_earlier(self, events: Sequence[Event]) -> None:
        """Takes in what a resumed run had spent. Its steps are all told again."""
        with self._lock:
            self._calls |= {call.id: call for call in lost_calls(events)}
        for event in events:
            if isinstance(event, ModelCalled | Note):
                self.add(event)

    def add(self, event: Event) -> None:
        with self._lock:
            name = event.step.root
            step = self._steps.get(name)
            match event:
                case TaskStarted():
                    self._steps[name] = StepState(name=name, task=event.task, title=event.title)
                case TurnStarted() if step and (turns := event.step.turns):
                    turn = turns[0].partition(" ")[0]
                    step.state = "reviewing" if turn == "review" else "revising" if turn == "revision" else step.state
                case Waited() if step:
                    step.delay = event.reason
                case ModelCalled() if event.id:  # one without an id is replayed, and was counted before
                    self._calls[event.id] = event
                    if step:
                        step.delay = ""
                case Note():
                    self._notes[event.text] = None
                case TaskFinished() if step:
                    step.state, step.delay = "done", ""
                    self.finished += 1
                case _:
                    return
            self.version += 1

    def describe(self) -> dict[str, Any]:
        """Its part of a RunProgress."""
        with self._lock:
            steps = [step.model_copy() for step in self._steps.values()]
            fields = {
                "steps": steps,
                "notes": list(self._notes),
                "reading": self._reading,
                "stopping": self._is_stopping,
            }
            return fields | describe_usage(usage(self._calls.values()))


def describe_usage(spent: dict[str, Any]) -> dict[str, Any]:
    tokens = spent["prompt_tokens"] + spent["completion_tokens"]
    return {"calls": spent["calls"], "tokens": tokens, "cost_usd": spent["cost_usd"]}
