"""The checked crew that a run works from, and what follows from its YAML."""

from pathlib import Path
from typing import Literal

from pydantic import Field, InstanceOf

from copydesk.config.entries import DEFAULT_MAX_ITER, DOCUMENT_TOOLS, AgentSpec, CrewSpec, ReviewLoop, Strict, TaskSpec
from copydesk.config.options import Options
from copydesk.config.project import Project

FollowUpKind = Literal["ask", "revise"]


class FollowUp(Strict):
    """What a run asks of a finished one."""

    kind: FollowUpKind
    earlier: Path  # that run's folder
    request: str  # the question or the instruction, as the user gave it
    first_question: str = ""  # what was filled in for {topic} when the YAML was read


class Spec(Strict):
    """A checked crew, with the options applied. A run saves it, so it holds no secret.

    Variables are filled in, each `context` is spelt out, each agent has its `llm`, and `crew` holds the process,
    inputs and limits in force. A hierarchical crew's manager is among `agents`. Paths are absolute.
    """

    agents: dict[str, AgentSpec]
    tasks: dict[str, TaskSpec]
    crew: CrewSpec
    options: Options
    config: Path
    knowledge: Path
    document: Path | None = None  # set when the run verifies this file instead of doing the tasks
    follow_up: FollowUp | None = None  # set when the run goes on from a finished one
    variables: list[str] = Field([])  # the inputs that the YAML asks for
    project: InstanceOf[Project] = Field(default_factory=Project, exclude=True, repr=False)  # unsaved: it has keys

    @property
    def question(self) -> str:
        return self.crew.inputs.get("topic", "")

    @property
    def manager(self) -> str | None:
        """Who manages this run. crew.yaml may name a manager that a sequential run leaves idle."""
        return self.crew.manager if self.crew.process == "hierarchical" else None

    @property
    def final_task(self) -> str:
        """The task whose output is the run's result: the cited report, else the last task or the draft of its loop."""
        reports = (name for name, task in self.tasks.items() if task.rules.is_result)
        return next(reports, None) or self.unit_of(next(reversed(self.tasks)))

    @property
    def researches(self) -> bool:
        """Whether code searches the documents for the topic."""
        return any(task.rules.searches for task in self.tasks.values())

    @property
    def reads_documents(self) -> bool:
        tools = {tool for name in self.tasks for tool in self.tools_for(name)} - self.crew.tools.keys()
        handed = self.researches or any(task.sources or task.output == "documents" for task in self.tasks.values())
        return handed or not tools.isdisjoint(DOCUMENT_TOOLS)

    @property
    def documents_optional(self) -> bool:
        """With the web on, a run can do without documents, unless their folder was named."""
        return self.options.web and not self.options.knowledge

    def loop_of(self, task_name: str) -> ReviewLoop | None:
        return next((loop for loop in self.crew.reviews if task_name in loop.tasks), None)

    def unit_of(self, task_name: str) -> str:
        """The unit that a task runs in: its review loop, under the name of the draft, or else the task itself."""
        loop = self.loop_of(task_name)
        return loop.draft if loop else task_name

    def tasks_in_unit(self, task_name: str) -> list[str]:
        loop = self.loop_of(task_name)
        return loop.tasks if loop else [task_name]

    def units(self) -> dict[str, list[str]]:
        """Each unit, with the units that it waits for."""
        unit = {name: loop.draft for loop in self.crew.reviews for name in loop.tasks}
        needs: dict[str, dict[str, None]] = {}
        for name, task in self.tasks.items():
            needs.setdefault(unit.get(name, name), {}).update({unit.get(other, other): None for other in task.context})
        return {name: [other for other in others if other != name] for name, others in needs.items()}

    def manager_judges(self, task_name: str) -> bool:
        """Whether the manager judges the result. Where code, a strategy or a reviewer does, that would only cost."""
        task = self.tasks[task_name]
        is_checked = task.strategy or task.output_model or (self.loop_of(task_name) and task.agent)
        return bool(self.manager and task.rules.is_free_text and not is_checked)

    def agents_for(self, task_name: str) -> list[str]:
        """The task's agent or, where it names none, all whom the manager may choose."""
        task = self.tasks[task_name]
        if task.rules.by_code:
            return []
        return [task.agent] if task.agent else [name for name in self.agents if name != self.crew.manager]

    def max_iter(self, task: TaskSpec, agent: str, default: int = DEFAULT_MAX_ITER) -> int:
        """How many rounds of tool calls this agent has in one turn of the task."""
        return task.limits.max_iter or self.agents[agent].max_iter or self.crew.limits.max_iter or default

    def tools_of(self, task: TaskSpec, agent: str) -> list[str]:
        """What this agent has in one turn: the task's tools replace its own."""
        return (self.agents[agent].tools or task.default_tools) if task.tools is None else task.tools

    def tools_for(self, task_name: str) -> list[str]:
        """All that may be used in the task. An agent who takes over as its fallback brings its own."""
        task = self.tasks[task_name]
        owners = [*(self.agents_for(task_name) if task.tools is None else []), task.helpers.get("fallback", "")]
        return [
            *(task.default_tools if task.tools is None else task.tools),
            *(tool for name in owners if name in self.agents for tool in self.agents[name].tools),
        ]
