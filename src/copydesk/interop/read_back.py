"""Reads a Crew's objects, as the program has left them, back into the configuration of a run."""

import re
from collections.abc import Callable, Iterable
from copy import deepcopy
from itertools import count
from typing import Any, TypeVar

from crewai import LLM, Agent, Crew, Process, Task, TaskOutput
from crewai.tools import BaseTool
from crewai.utilities.string_utils import sanitize_tool_name
from pydantic import BaseModel, ValidationError

from copydesk.config.addresses import mask
from copydesk.config.entries import BUILT_IN_TOOLS, AgentSpec, Endpoint, TaskSpec, ToolSpec
from copydesk.config.load import CrewConfig, spell_out_context
from copydesk.config.project import Project
from copydesk.config.user_code import LIVE, call
from copydesk.config.yamlfile import raise_problems
from copydesk.interop.crew_setup import AGENT_LIMITS, PYTHON_KEYS, CrewSetup, ModelName, ToolName
from copydesk.interop.refusals import changed_fields, find_refusals
from copydesk.runs.folder import slug
from copydesk.text import one_line

M = TypeVar("M", bound=BaseModel)
Member = TypeVar("Member", Agent, Task)

AGENT_KEYS = ("role", "goal", "backstory", "allow_delegation", "verbose")
TASK_KEYS = ("description", "expected_output", "output_file", "markdown", "guardrail_max_retries")
TASK_SWITCHES = ("async_execution", "human_input")
NAME_KEYS = {"model", "provider", "temperature", "max_tokens", "reasoning_effort"}
LLM_KEYS = {*NAME_KEYS, "base_url", "api_base", "api_key"}


class ReadBack:
    """The configuration that a Crew now stands for. Raises one ConfigError that names all that it cannot honour."""

    def __init__(self, crew: Crew, setup: CrewSetup) -> None:
        self._setup = setup
        self._problems: list[str] = []
        self._keys: dict[str, str] = {}
        self.config: CrewConfig = deepcopy(setup.config)
        config = self.config
        self.objects: dict[str, Any] = {}  # the program's own, by the reference that `config` has for them
        members: list[Any] = [*crew.agents, *(task.agent for task in crew.tasks), crew.manager_agent]
        self.agents = self._name_each(list({id(agent): agent for agent in members if agent}.values()), _role_of)
        self.tasks = self._name_each(crew.tasks, _title_of)
        raise_problems([], find_refusals(crew, self.agents, self.tasks))
        config.agents = {name: self._read_agent(name, agent) for name, agent in self.agents.items()}
        config.tasks = {name: self._read_task(name, task, crew.task_callback) for name, task in self.tasks.items()}
        spell_out_context(config.tasks)
        config.crew.process = "hierarchical" if crew.process == Process.hierarchical else "sequential"
        config.crew.manager = _name_in(self.agents, crew.manager_agent)
        raise_problems([], self._problems)

    def with_keys(self, project: Project) -> Project:
        """The project, with the keys that the program gave to its LLMs. They are never saved."""
        return Project(project.folder, {**project.environment, **self._keys}) if self._keys else project

    def _name_each(self, members: list[Member], suggest_name: Callable[[Member], str]) -> dict[str, Member]:
        """Each keeps the name of its entry in the YAML. One that was added gets a name that no entry has."""
        named: dict[str, Member] = {}
        declared: list[str] = [self._setup.names.get(member.id, "") for member in members]
        for member in members:
            name = self._setup.names.get(member.id)
            if name is None or name in named:
                name = _unique(suggest_name(member), [*named, *declared])
            named[name] = member
        return named

    def _read_agent(self, name: str, agent: Agent) -> AgentSpec:
        values = {key: getattr(agent, key) for key in AGENT_KEYS}
        values |= {key: getattr(agent, key) for key in AGENT_LIMITS if key in agent.model_fields_set}
        values["llm"] = self._read_llm(name, agent.llm)
        values["temperature"] = getattr(agent.llm, "temperature", None)
        values["reasoning_effort"] = getattr(agent.llm, "reasoning_effort", None)
        values["max_tokens"] = agent.max_tokens or getattr(agent.llm, "max_tokens", None)
        values["tools"] = self._read_tools(f"The Agent `{name}`", agent.tools or [])
        return self._validate(f"The Agent `{name}`", AgentSpec, values)

    def _read_llm(self, agent: str, llm: Any) -> str:
        """The model's name. An LLM with an address or a key of its own becomes an entry under `models`."""
        subject = f"The LLM of the Agent `{agent}`"
        if isinstance(llm, str):
            return llm
        if isinstance(llm, ModelName):
            self._problems += changed_fields(subject, llm, ModelName(model=llm.model), NAME_KEYS, {})
            return llm.model
        if not type(llm).__module__.startswith("crewai."):
            fix = "Give a model's name or a crewai.LLM, so that the limits hold."
            self._problems.append(f"{subject} is a {type(llm).__name__}, which Copydesk cannot call. {fix}")
            return ""
        name = llm.model if llm.is_litellm else f"{llm.provider}/{llm.model}"
        usual = LLM(model=name, api_key=llm.api_key, is_litellm=llm.is_litellm)
        self._problems += changed_fields(subject, llm, usual, LLM_KEYS, {})
        base_url = getattr(llm, "api_base", None) or llm.base_url
        endpoint = Endpoint(model=name, base_url=None if base_url == usual.base_url else base_url)
        if endpoint.base_url and llm.provider == "ollama":
            endpoint.base_url = endpoint.base_url.removesuffix("/v1")  # CrewAI adds it; the gateway's route has none
        if endpoint.base_url and mask(endpoint.base_url) != endpoint.base_url:  # where a resume looks for it
            self._keys[f"{slug(agent).upper().replace('-', '_')}_BASE_URL_WITH_KEY"] = endpoint.base_url
        if llm.api_key:
            known = (variable for variable, value in self._setup.project.environment.items() if value == llm.api_key)
            endpoint.api_key_env = next(known, f"{slug(agent).upper().replace('-', '_')}_API_KEY")
            self._keys[endpoint.api_key_env] = llm.api_key
        models = self.config.crew.models
        entry = next((each for each in models if models[each] == endpoint), None) or _unique(name, models)
        models[entry] = endpoint
        return entry

    def _read_tools(self, subject: str, tools: Iterable[Any]) -> list[str]:
        names, declared = [], self.config.crew.tools
        for tool in tools:
            if isinstance(tool, ToolName):
                names.append(tool.name)
            elif isinstance(tool, BaseTool):
                known = (name for name, entry in declared.items() if self.objects.get(str(entry.function)) is tool)
                name = next(known, None) or _unique(sanitize_tool_name(tool.name), [*declared, *BUILT_IN_TOOLS])
                declared[name] = ToolSpec(function=self._refer_to(tool, f"tool {name}"))
                names.append(name)
            else:
                self._problems.append(f"{subject} has {tool!r} among its `tools`. Give a BaseTool, or use @tool.")
        return names

    def _read_task(self, name: str, task: Task, task_callback: Any) -> TaskSpec:
        subject = f"The Task `{name}`"
        is_declared = self._setup.names.get(task.id) == name
        entry = self.config.tasks[name].model_dump(exclude_unset=True) if is_declared else {}
        values = entry | {key: getattr(task, key) for key in (*TASK_KEYS, *PYTHON_KEYS)}
        values |= {key: bool(getattr(task, key)) for key in TASK_SWITCHES}
        values["agent"] = _name_in(self.agents, task.agent)
        if task_callback and task_callback is not task.callback:
            values["callback"] = _call_each([task.callback, task_callback])
        for key in PYTHON_KEYS:
            if values[key] and not isinstance(values[key], str):
                values[key] = self._refer_to(values[key], f"{name}.{key}")
        # As in CrewAI, a Task with no tools of its own has its Agent's, unless the YAML says `tools: []`.
        values["tools"] = self._read_tools(subject, task.tools or []) or ([] if entry.get("tools") == [] else None)
        values.pop("context", None)
        if isinstance(task.context, list | None):  # else it was left out, which means all earlier tasks
            values["context"] = [_name_in(self.tasks, other) for other in task.context or []]
            if None in values["context"]:
                self._problems.append(
                    f"{subject} has a Task in its `context` that is not in the Crew. Add or remove it."
                )
                values["context"] = []
        return self._validate(subject, TaskSpec, values)

    def _refer_to(self, value: object, label: str) -> str:
        """The YAML's own reference if it names this object, so that `copydesk resume` can import it again."""
        known = (reference for loaded, reference in self._setup.references if loaded is value)
        reference = next(known, f"{LIVE}:{label}")
        self.objects[reference] = value
        return reference

    def _validate(self, subject: str, model: type[M], values: dict[str, Any]) -> M:
        try:
            return model.model_validate(values)
        except ValidationError as error:
            self._problems += [f"{subject} has a wrong `{each['loc'][0]}`: {each['msg']}." for each in error.errors()]
            return model.model_construct(**values)


def _role_of(agent: Agent) -> str:
    return slug(agent.role).replace("-", "_") or "agent"


def _title_of(task: Task) -> str:
    """The Task's own name, without what a step's name cannot hold."""
    return one_line(re.sub(r"[/\[\]]", " ", task.name or ""))[:50] or "task"


def _name_in(named: dict[str, Any], member: object) -> str | None:
    return next((name for name, each in named.items() if each is member), None)


def _unique(name: str, taken: Iterable[str]) -> str:
    taken = set(taken)
    return next(each for number in count(1) if (each := name if number == 1 else f"{name}_{number}") not in taken)


def _call_each(callbacks: list[Any]) -> Callable[[TaskOutput], None]:
    def call_each(output: TaskOutput) -> None:
        for callback in filter(None, callbacks):
            call(callback, output, offered={})

    return call_each
