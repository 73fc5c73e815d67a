"""Turns tasks and their `context` into jobs of the graph. What does not wait runs at once."""

import sys
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from graphlib import TopologicalSorter
from typing import Any

from copydesk.agents.turn import Output
from copydesk.config.spec import NO_ITEMS
from copydesk.engine.graph import Graph
from copydesk.engine.output_type import OutputType, Review
from copydesk.engine.step import Run, Step
from copydesk.engine.task_runner import TaskRunner
from copydesk.errors import AwaitingPerson

TOP_PRIORITY = sys.maxsize  # the priority of a job that makes no call


@dataclass(frozen=True)
class Item:
    index: int
    count: int
    value: Any


def step_name(task: str, item: Item | None) -> str:
    return f"{task}[{item.index + 1}]" if item else task


class Scheduler:
    """A review loop counts as its draft's task: other tasks wait for the loop, and receive its last draft."""

    def __init__(self, run: Run, kinds: Mapping[str, OutputType], kept: Mapping[str, str]) -> None:
        """`kept` has the text of steps that are read back instead of done: an earlier run's outline."""
        self.outputs: dict[str, Output] = {}
        self._run = run
        self._kinds = kinds
        self._kept = kept
        self._tasks = run.spec.tasks
        self._items: dict[str, list[Item]] = {}
        self._drafts: dict[str, Output] = {}
        self._graph: Graph[None] = Graph(run.spec.options.concurrency)
        self._unit = run.spec.unit_of
        self._height = _critical_path_lengths(run.spec.units())

    def run(self) -> None:
        for name in self._run.spec.units():
            if source := self._tasks[name].for_each:
                self._graph.add(
                    f"{name}\nitems", partial(self._expand_for_each, name, source), [self._unit(source)], TOP_PRIORITY
                )
            else:
                self._add_work(name, None)
        try:
            self._graph.run()
        except AwaitingPerson as waiting:
            raise AwaitingPerson(self._run.desk.announce() or str(waiting)) from None

    def outputs_of(self, task: str) -> list[Output]:
        """Those finished so far, in the order of the items."""
        source = self._tasks[task].for_each
        names = [step_name(task, item) for item in self._items.get(source, [])] if source else [task]
        return [self.outputs[name] for name in names if name in self.outputs]

    def has_finished(self, task: str) -> bool:
        return self._unit(task) in self._graph.results

    def step(self, name: str, item: Item | None = None, unfinished: Mapping[str, Output] | None = None) -> Step:
        task, context = self._tasks[name], []
        for other in task.context:
            if unfinished and other in unfinished:
                context.append(unfinished[other])
            elif item and other == task.for_each:
                context.append(Output(step_name(other, item), str(item.value), item.value))
            elif item and self._tasks[other].for_each == task.for_each:
                context.append(self.outputs[step_name(other, item)])
            else:
                context += self.outputs_of(other) or [Output(other, NO_ITEMS)]
        step = Step(self._run, step_name(name, item), name, task, task.agent or "", context)
        return replace(step, index=item.index, count=item.count, item=item.value) if item else step

    def _expand_for_each(self, name: str, source: str) -> None:
        values = [value for output in self.outputs_of(source) for value in output.data]
        items = self._items[source] = [Item(index, len(values), value) for index, value in enumerate(values)]
        for item in items:
            self._add_work(name, item)
        self._graph.add(name, lambda: None, [step_name(name, item) for item in items], TOP_PRIORITY)

    def _add_work(self, name: str, item: Item | None) -> None:
        """Two jobs, so that a draft doesn't wait for what only its reviewer needs."""
        step, loop = step_name(name, item), self._run.spec.loop_of(name)
        later = [need for task in (loop.tasks if loop else []) for need in self._needs(task, item)]
        height = 2 * self._height[name] + 1
        self._graph.add(f"{step}\ndraft", partial(self._draft, name, item), self._needs(name, item), height)
        self._graph.add(
            step, partial(self._finish, name, item), [f"{step}\ndraft", *later], height - 1 if loop else TOP_PRIORITY
        )

    def _needs(self, name: str, item: Item | None) -> list[str]:
        task = self._tasks[name]
        return [
            step_name(self._unit(other), item if self._tasks[other].for_each == task.for_each else None)
            for other in task.context
            if self._unit(other) != self._unit(name)
        ]

    def _work(self, name: str, item: Item | None) -> TaskRunner:
        step = self.step(name, item)
        return TaskRunner(
            step, self._kinds[step.task.output], lambda other, unfinished: self.step(other, item, unfinished)
        )

    def _draft(self, name: str, item: Item | None) -> None:
        work = self._work(name, item)
        step = work.step
        step.record("start", task=name, agent=step.agent, title=str(item.value).partition("\n")[0] if item else "")
        if step.name in self._kept and work.kind.reread:
            self._drafts[step.name] = work.kind.reread(step, self._kept[step.name])
        else:
            self._drafts[step.name] = work.draft()

    def _finish(self, name: str, item: Item | None) -> None:
        work = self._work(name, item)
        step, draft = work.step, self._drafts.pop(work.step.name)
        output, review = (draft, Review([])) if step.name in self._kept else work.finish(draft)
        output = replace(output, unresolved=[*output.unresolved, *self._run.team.actions.refused(step.name)])
        self.outputs[step.name] = output
        if work.loop:
            for task, text in ((work.loop.review, Output("", review.text)), (work.loop.revise, output)):
                if task:
                    self.outputs[step_name(task, item)] = replace(text, name=step_name(task, item), unresolved=[])
        step.record("done", task=name, agent=step.agent, text=output.text, unresolved=output.unresolved)


def _critical_path_lengths(needs: Mapping[str, list[str]]) -> dict[str, int]:
    """The longest chain of tasks that waits for each. When there are too few lanes, the highest goes first."""
    height = dict.fromkeys(needs, 0)
    for name in reversed(list(TopologicalSorter(needs).static_order())):
        for need in needs[name]:
            height[need] = max(height[need], height[name] + 1)
    return height
