"""Turns tasks and their `context` into jobs of a Graph, so that what does not wait runs at once."""

import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from graphlib import TopologicalSorter
from typing import TYPE_CHECKING, Any

from copydesk.agents.turn import Output
from copydesk.config.entries import NO_ITEMS
from copydesk.config.spec import Spec
from copydesk.engine.graph import Graph
from copydesk.engine.guardrail import Guardrails
from copydesk.engine.human_input import HumanInput
from copydesk.engine.output_type import OutputType, Review
from copydesk.engine.step import Step
from copydesk.engine.task_runner import TaskRunner
from copydesk.errors import AwaitingPerson
from copydesk.runs.events import TaskFinished, TaskStarted
from copydesk.runs.journal import Journal
from copydesk.runs.step_name import StepName

if TYPE_CHECKING:
    from copydesk.agents.team import Team

TOP_PRIORITY = sys.maxsize  # for a job that makes no call


@dataclass(frozen=True)
class Item:
    """One item of a `for_each`."""

    number: int  # from 1
    count: int
    value: Any


def _name_of(task: str, item: Item | None) -> StepName:
    return StepName.of(task, item.number if item else None)


class Scheduler:
    """Runs a crew's tasks. A review loop counts as its draft's task: others wait for it, and get its last draft."""

    def __init__(
        self,
        spec: Spec,
        team: "Team",
        journal: Journal,
        output_types: Mapping[str, OutputType],  # by task
        guardrails: Guardrails,
        human_input: HumanInput,
        on_finished: Callable[[Step, list[Output]], None],  # called for each task, with the outputs of all its items
    ) -> None:
        self._spec = spec
        self._team = team
        self._journal = journal
        self._output_types = output_types
        self._guardrails = guardrails
        self._human_input = human_input
        self._on_finished = on_finished
        self._outputs: dict[str, Output] = {}
        self._drafts: dict[str, Output] = {}
        self._items: dict[str, list[Item]] = {}
        self._graph: Graph[None] = Graph(spec.options.concurrency)
        self._path_lengths = _critical_path_lengths(spec.units())
        earlier = journal.earlier.events(TaskFinished) if journal.earlier else []
        self._kept = {e.step: e.text for e in earlier if e.text and output_types[e.task].is_kept_on_refresh}

    def run(self) -> None:
        for name in self._spec.units():
            if source := self._spec.tasks[name].for_each:
                expand = partial(self._expand_for_each, name, source)
                self._graph.add(f"{name}\nitems", expand, [self._spec.unit_of(source)], TOP_PRIORITY)
            else:
                self._add_jobs(name, None)
        try:
            self._graph.run()
        except AwaitingPerson as waiting:
            raise AwaitingPerson(self._human_input.announce() or str(waiting)) from None

    def outputs_of(self, task: str) -> list[Output]:
        """The task's outputs so far, in the order of its items."""
        source = self._spec.tasks[task].for_each
        names = [_name_of(task, item) for item in self._items.get(source, [])] if source else [StepName(task)]
        return [self._outputs[name] for name in names if name in self._outputs]

    def has_finished(self, task: str) -> bool:
        return self._spec.unit_of(task) in self._graph.results

    def salvage(self, task: str) -> Output | None:
        """What stands in for the output of a task that the run did not reach."""
        return self._output_types[task].salvage(self._step(task))

    def _step(self, name: str, item: Item | None = None, unfinished: Mapping[str, Output] | None = None) -> Step:
        """The task's step, with its context. `unfinished` holds outputs of a review loop that are not final yet."""
        task, context = self._spec.tasks[name], []
        for other in task.context:
            if unfinished and other in unfinished:
                context.append(unfinished[other])
            elif item and other == task.for_each:
                context.append(Output(_name_of(other, item), str(item.value), item.value))
            elif item and self._spec.tasks[other].for_each == task.for_each:
                context.append(self._outputs[_name_of(other, item)])
            else:
                context += self.outputs_of(other) or [Output(other, NO_ITEMS)]
        step = Step(self._team, self._journal, _name_of(name, item), name, task, task.agent or "", context)
        return replace(step, count=item.count, item=item.value) if item else step

    def _expand_for_each(self, name: str, source: str) -> None:
        values = [value for output in self.outputs_of(source) for value in output.data]
        items = self._items[source] = [Item(number, len(values), value) for number, value in enumerate(values, 1)]
        for item in items:
            self._add_jobs(name, item)
        self._graph.add(name, partial(self._report_finished, name), [_name_of(name, i) for i in items], TOP_PRIORITY)

    def _add_jobs(self, name: str, item: Item | None) -> None:
        """Adds a unit's jobs.

        A draft and its review are two jobs, so that the draft doesn't wait for what only its reviewer needs.
        """
        step, loop = _name_of(name, item), self._spec.loop_of(name)
        later = [need for task in self._spec.tasks_in_unit(name) for need in self._needs(task, item)]
        priority = 2 * self._path_lengths[name] + 1
        self._graph.add(f"{step}\ndraft", partial(self._draft, name, item), self._needs(name, item), priority)
        finish = partial(self._finish, name, item)
        self._graph.add(step, finish, [f"{step}\ndraft", *later], priority - 1 if loop else TOP_PRIORITY)

    def _needs(self, name: str, item: Item | None) -> list[str]:
        tasks, unit_of = self._spec.tasks, self._spec.unit_of
        return [
            _name_of(unit_of(other), item if tasks[other].for_each == tasks[name].for_each else None)
            for other in tasks[name].context
            if unit_of(other) != unit_of(name)
        ]

    def _runner(self, name: str, item: Item | None) -> TaskRunner:
        return TaskRunner(
            self._spec,
            self._step(name, item),
            self._output_types[name],
            self._guardrails,
            self._human_input,
            sibling=lambda other, unfinished: self._step(other, item, unfinished),
        )

    def _draft(self, name: str, item: Item | None) -> None:
        runner = self._runner(name, item)
        step = runner.step
        step.record(TaskStarted(task=name, agent=step.agent, title=str(item.value).partition("\n")[0] if item else ""))
        kept = self._kept.get(step.name)
        self._drafts[step.name] = runner.output_type.parse(step, kept) if kept else runner.draft()

    def _finish(self, name: str, item: Item | None) -> None:
        runner = self._runner(name, item)
        step, draft = runner.step, self._drafts.pop(runner.step.name)
        output, review = (draft, Review([])) if step.name in self._kept else runner.finish(draft)
        output = replace(output, unresolved=[*output.unresolved, *step.actions_refused()])
        self._outputs[step.name] = output
        if runner.loop:
            for task, result in ((runner.loop.review, Output("", review.text)), (runner.loop.revise, output)):
                if task:
                    self._outputs[_name_of(task, item)] = replace(result, name=_name_of(task, item), unresolved=[])
        step.record(TaskFinished(task=name, agent=step.agent, text=output.text, unresolved=output.unresolved))
        if item is None:
            self._report_finished(name)

    def _report_finished(self, unit: str) -> None:
        for task in self._spec.tasks_in_unit(unit):
            self._on_finished(self._step(task), self.outputs_of(task))


def _critical_path_lengths(needs: Mapping[str, list[str]]) -> dict[str, int]:
    """The longest chain of tasks that waits for each. When not all can run at once, the longest goes first."""
    length = dict.fromkeys(needs, 0)
    for name in reversed(list(TopologicalSorter(needs).static_order())):
        for need in needs[name]:
            length[need] = max(length[need], length[name] + 1)
    return length
