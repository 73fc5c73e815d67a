"""A crewai.Crew whose kickoff is a Copydesk run."""

import asyncio
from pathlib import Path
from typing import Any, NoReturn, Self

from crewai import Crew, CrewOutput, TaskOutput
from crewai.events import CrewKickoffCompletedEvent, CrewKickoffFailedEvent, CrewKickoffStartedEvent, crewai_event_bus
from crewai.execution import begin_execution, end_execution
from crewai.types.usage_metrics import UsageMetrics
from pydantic import Field, InstanceOf, PrivateAttr, model_validator

from copydesk.agents.kickoff import CrewWithoutTaskStore
from copydesk.api import Result, reopen
from copydesk.config.load import resolve
from copydesk.config.options import check_options
from copydesk.errors import NO_TEST, NO_TRAINING, ConfigError
from copydesk.interop.crew_setup import CrewSetup
from copydesk.interop.read_back import ReadBack
from copydesk.runner import Resources, Run

CHANGEABLE_ON_RESUME = {"knowledge", "max_cost", "max_tokens", "timeout"}

Inputs = dict[str, Any]


class Kickoff:
    """One kickoff of a crew: a new run, or the rest of the one in `resumed`."""

    def __init__(self, crew: "ScheduledCrew", inputs: Inputs | None, resumed: str | Path | None = None) -> None:
        self._crew = crew
        self._inputs = dict(inputs or {})
        self._resumed = resumed
        self._run: Run | None = None
        self._is_cancelled = False

    def cancel(self) -> None:
        self._is_cancelled = True
        if self._run:
            self._run.cancel()

    def execute(self) -> CrewOutput:
        # CrewAI traces the events that come outside an execution, and offers a first-time user to upload them.
        execution = begin_execution(tracing=False)
        try:
            return self._run_with_callbacks()
        finally:
            end_execution(execution)

    def _run_with_callbacks(self) -> CrewOutput:
        crew = self._crew
        for before in crew.before_kickoff_callbacks:
            self._inputs = before(self._inputs) or {}
        crewai_event_bus.emit(crew, CrewKickoffStartedEvent(crew_name=crew.name, inputs=self._inputs))
        try:
            output, last = self._run_tasks()
        except Exception as error:
            crewai_event_bus.emit(crew, CrewKickoffFailedEvent(crew_name=crew.name, error=str(error)))
            raise
        tokens = output.token_usage.total_tokens
        crewai_event_bus.emit(crew, CrewKickoffCompletedEvent(crew_name=crew.name, output=last, total_tokens=tokens))
        for after in crew.after_kickoff_callbacks:
            output = after(output)
        return output

    def _run_tasks(self) -> tuple[CrewOutput, TaskOutput]:
        crew, outputs = self._crew, dict[str, TaskOutput]()
        read_back = ReadBack(crew, crew.setup)

        def keep_output(name: str, output: TaskOutput) -> None:
            outputs[name] = output
            if task := read_back.tasks.get(name):
                output.name, task.output = task.name or name, output

        verbose = crew.verbose or any(agent.verbose for agent in read_back.agents.values())
        run = self._run = self._make_run(read_back, Resources(None, None, read_back.objects, keep_output, verbose))
        if self._is_cancelled:
            run.cancel()
        crew._result = result = run.execute()
        crew.usage_metrics = crew.token_usage = usage = _usage_metrics(result.usage)
        last = outputs[run.spec.unit_of(next(reversed(run.spec.tasks)))]  # of a review loop, its last draft
        in_order = [outputs[name] for name in run.spec.tasks]
        return CrewOutput(
            raw=last.raw, pydantic=last.pydantic, json_dict=last.json_dict, tasks_output=in_order, token_usage=usage
        ), last

    def _make_run(self, read_back: ReadBack, resources: Resources) -> Run:
        setup = self._crew.setup
        project = read_back.with_keys(setup.project)
        if self._resumed:
            changes = setup.options.model_dump(include=CHANGEABLE_ON_RESUME)
            folder, spec, earlier = reopen(self._resumed, project, changes)
            return Run(spec, setup.hooks, folder, earlier, resources)
        inputs = setup.options.inputs | self._inputs
        topic = None if "topic" in self._inputs else setup.options.topic
        options = check_options(**dict(setup.options) | {"inputs": inputs, "topic": topic})
        return Run(resolve(read_back.config, options, project), setup.hooks, resources=resources)


class ScheduledCrew(CrewWithoutTaskStore):
    """A Crew whose tasks run as soon as their `context` is ready. Its objects are read anew at each kickoff."""

    # The bus collects each "crew" for checkpoints, and would then check this one by the rules overridden below.
    entity_type: Any = "scheduled crew"
    setup: InstanceOf[CrewSetup] = Field(exclude=True, repr=False)
    _result: Result | None = PrivateAttr(None)

    @property
    def result(self) -> Result | None:
        """What `copydesk.run` would have returned for the last kickoff: the run's folder, the report and the cost."""
        return self._result

    def kickoff(self, inputs: Inputs | None = None, input_files: Any = None, from_checkpoint: Any = None) -> CrewOutput:
        _refuse_arguments(input_files, from_checkpoint)
        return Kickoff(self, inputs).execute()

    async def akickoff(
        self, inputs: Inputs | None = None, input_files: Any = None, from_checkpoint: Any = None
    ) -> CrewOutput:
        """The same, in a thread. Cancelling it stops the run, whose finished work is saved."""
        _refuse_arguments(input_files, from_checkpoint)
        kickoff = Kickoff(self, inputs)
        try:
            return await asyncio.to_thread(kickoff.execute)
        except asyncio.CancelledError:
            kickoff.cancel()
            raise

    async def kickoff_async(self, *args: Any, **kwargs: Any) -> CrewOutput:
        return await self.akickoff(*args, **kwargs)

    def replay(self, task_id: str | Path, inputs: Inputs | None = None) -> CrewOutput:
        """Resumes the run whose folder is `task_id`, with this crew's Python objects and limits."""
        if inputs:
            raise ConfigError("A saved run keeps its `inputs`. Leave them out, or use kickoff().")
        return Kickoff(self, None, resumed=task_id).execute()

    def train(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise ConfigError(NO_TRAINING)

    def test(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise ConfigError(NO_TEST)

    def copy(self) -> Crew:  # type: ignore[override]
        """The same crew with Tasks of its own, as `kickoff_for_each` needs."""
        tasks = {id(task): task.model_copy() for task in self.tasks}
        for task in tasks.values():
            if isinstance(task.context, list):
                task.context = [tasks.get(id(other), other) for other in task.context]
        return self.model_copy(update={"tasks": list(tasks.values()), "agents": list(self.agents)})

    def calculate_usage_metrics(self) -> UsageMetrics:
        return self.usage_metrics or UsageMetrics()

    # These four rules of CrewAI's are for tasks that run in a row, each by an agent. A run checks its own rules.
    @model_validator(mode="after")
    def validate_tasks(self) -> Self:
        return self

    @model_validator(mode="after")
    def validate_end_with_at_most_one_async_task(self) -> Self:
        return self

    @model_validator(mode="after")
    def validate_async_task_cannot_include_sequential_async_tasks_in_context(self) -> Self:
        return self

    @model_validator(mode="after")
    def validate_context_no_future_tasks(self) -> Self:
        return self


def _refuse_arguments(input_files: object, from_checkpoint: object) -> None:
    if input_files:
        raise ConfigError("Copydesk does not honour `input_files`. Name their folder: CopydeskCrew(knowledge=DIR).")
    if from_checkpoint:
        raise ConfigError("Copydesk does not honour `from_checkpoint`. Use crew.replay(RUN_DIR).")


def _usage_metrics(usage: dict[str, Any]) -> UsageMetrics:
    return UsageMetrics(
        total_tokens=usage["prompt_tokens"] + usage["completion_tokens"],
        prompt_tokens=usage["prompt_tokens"],
        cached_prompt_tokens=usage["cached_tokens"],
        completion_tokens=usage["completion_tokens"],
        reasoning_tokens=usage["reasoning_tokens"],
        successful_requests=usage["calls"],
    )
