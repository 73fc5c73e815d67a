"""What a CopydeskCrew knows beyond its CrewAI objects: the YAML, the options, and which object is which entry."""

from collections.abc import Mapping
from typing import Any, NoReturn, TypeVar
from uuid import UUID

from crewai import Agent, BaseLLM, Task
from crewai.tools import BaseTool

from copydesk.api import Hooks, split_project
from copydesk.config.entries import EMBEDDED, AgentSpec
from copydesk.config.load import add_default_manager, read_config
from copydesk.config.options import check_options
from copydesk.config.user_code import UserCode, is_reference
from copydesk.config.yamlfile import raise_problems, suggest
from copydesk.errors import ConfigError

T = TypeVar("T")

AGENT_LIMITS = ("max_iter", "max_rpm", "max_execution_time")
PYTHON_KEYS = ("output_pydantic", "output_json", "callback", "guardrail")


class ModelName(BaseLLM):
    """An Agent's `llm`. It only names the model: a run's calls go through the gateway, which keeps the limits."""

    reasoning_effort: str | None = None

    def call(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise ConfigError("This Agent works only in its crew. Use crew.kickoff(), or give the Agent an LLM of its own.")


class ToolName(BaseTool):
    """A built-in tool, or one of crew.yaml. It only names the tool, which is set up for each run."""

    description: str = "A tool that the YAML names."

    def _run(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise ConfigError(f"The tool `{self.name}` works only in its crew. Use crew.kickoff().")


class CrewSetup:
    def __init__(self, options: Mapping[str, Any], hooks: Hooks | None) -> None:
        self.hooks = hooks
        self.project, rest = split_project(options)
        given = check_options(**rest)
        self.config = read_config(given.config, self.project)
        raise_problems(self.config.files)
        # The model and the process go into the objects, where a later change overrides them.
        self.options = given.model_copy(update={"model": None, "process": None})
        self._model = given.model
        crew = self.config.crew
        crew.process = given.process or crew.process
        crew.summary_llm = None if given.model else crew.summary_llm
        add_default_manager(crew, self.config.agents, self.project)
        self.names: dict[UUID, str] = {}  # of the entry that each Agent and Task was made from
        self.references: list[tuple[object, str]] = []  # the Python that the YAML names, as loaded

    def look_up(self, kind: str, name: str, known: Mapping[str, T]) -> T:
        if name not in known:
            raise ConfigError(f"The crew in {self.config.folder} has no {kind} `{name}`. {suggest(name, known)}")
        return known[name]

    def llm_of(self, agent: AgentSpec) -> ModelName:
        model = self._model or agent.llm or self.project.setting("MODEL") or EMBEDDED
        return ModelName(
            model=model,
            temperature=agent.temperature,
            max_tokens=agent.max_tokens,
            reasoning_effort=agent.reasoning_effort,
        )

    def declare_agent(self, name: str, agent: Agent) -> Agent:
        """Ties the Agent to its entry, and gives it the entry's tools and limits."""
        self.names[agent.id] = name
        entry = self.config.agents[name]
        agent.tools = [ToolName(name=tool) for tool in entry.tools]
        for key in AGENT_LIMITS:
            if getattr(entry, key):
                setattr(agent, key, getattr(entry, key))
        return agent

    def declare_task(self, name: str, task: Task) -> Task:
        """Ties the Task to its entry, and gives it the keys that CrewAI's constructor would alter or act on."""
        self.names[task.id] = name
        entry = self.config.tasks[name]
        task.tools = [ToolName(name=tool) for tool in entry.tools or []]
        task.output_file, task.guardrail_max_retries = entry.output_file, entry.guardrail_max_retries
        for key in PYTHON_KEYS:
            value = getattr(entry, key)
            if is_reference(value):
                self.references.append((UserCode(self.config.folder).load(value), value))
                value = self.references[-1][0]
            setattr(task, key, value)
        return task
