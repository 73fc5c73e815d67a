"""Builds and starts the real CrewAI objects of one turn. Each way around a habit of CrewAI's is here."""

import os
from collections.abc import Sequence
from typing import Any

from crewai import Agent, BaseLLM, Crew, Process, Task, TaskOutput
from crewai.tools import BaseTool
from pydantic import BaseModel, InstanceOf, PrivateAttr

from copydesk.agents.conversation import BoundTool, Conversation
from copydesk.agents.event_bus import EventBusObserver
from copydesk.agents.executor import Executor
from copydesk.agents.turn import Output, Turn
from copydesk.config.entries import AgentSpec

# CrewAI replaces {tools} and {tool_names} anywhere in a prompt, so each brace travels with a mark behind it.
MASKED_BRACE = "{\ue000"


def mask(text: str) -> str:
    return text.replace("{", MASKED_BRACE)


class Verbatim(BaseModel):
    """A reply as an object. A string would go through CrewAI's ReAct parser, which cuts at "Final Answer:"."""

    text: str


class GatewayLLM(BaseLLM):
    conversation: InstanceOf[Conversation]

    def call(self, messages: Any, *args: Any, from_task: Any = None, from_agent: Any = None, **kwargs: Any) -> Any:
        plain: list[dict[str, Any]] = [dict(message) for message in self._format_messages(messages)]
        for message in plain:
            if message["role"] in ("system", "user"):
                message["content"] = message["content"].replace(MASKED_BRACE, "{")
        reply = self.conversation.next(plain, EventBusObserver(self, from_task, from_agent))
        return Verbatim(text=reply) if isinstance(reply, str) else reply

    def supports_function_calling(self) -> bool:
        return True  # for a model that has none, the gateway stands in


class AnyArguments(BaseModel):
    """An empty schema: each tool checks its own arguments, and the model is shown the tool's own schema."""


class CrewAITool(BaseTool):
    args_schema: type[BaseModel] = AnyArguments
    tool: InstanceOf[BoundTool]
    conversation: InstanceOf[Conversation]

    def _run(self, /, **arguments: Any) -> str:
        return self.conversation.act(self.tool, arguments)


class Manager(Agent):
    """A manager with our tools: stock delegation passes on a paraphrase, and turns errors into answers."""

    delegation_tools: list[BaseTool] = []  # noqa: RUF012

    def get_delegation_tools(self, agents: Sequence[Any]) -> list[BaseTool]:
        return self.delegation_tools


class NoTaskStore:
    def reset(self) -> None: ...

    def update(self, *args: Any) -> None: ...


class CrewWithoutTaskStore(Crew):
    """A Crew that stores nothing. A stock one copies each prompt to a database in the user's home, with no switch."""

    _task_output_handler: Any = PrivateAttr(default_factory=NoTaskStore)


def kick_off(
    turn: Turn, profile: AgentSpec, conversation: Conversation, coworkers: Sequence[AgentSpec] = (), *, verbose: bool
) -> str:
    """Run the turn as a Crew of one task, which is hierarchical if the agent has coworkers to manage.

    The objects are new each time, because an Agent cannot run two tasks at once and a kickoff changes its Task.
    """
    llm = GatewayLLM(model=conversation.request.model, conversation=conversation)
    tools: list[BaseTool] = [
        CrewAITool(name=tool.name, description=tool.description, tool=tool, conversation=conversation)
        for tool in conversation.tools
    ]
    task = Task(
        name=turn.step,
        description=mask(turn.task.description.strip()),
        expected_output=mask(turn.task.expected_output.strip()),
        context=[_context_task(output) for output in turn.context],
        markdown=turn.task.markdown,
    )
    team: dict[str, Any]
    if coworkers:
        team = {
            "process": Process.hierarchical,
            "manager_agent": Manager(**_settings(profile, llm), delegation_tools=tools),
            "agents": [Agent(**_settings(coworker, llm)) for coworker in coworkers],
        }
    else:
        task.agent = Agent(**_settings(profile, llm), tools=tools)
        team = {"process": Process.sequential, "agents": [task.agent]}
    # Without a training file of its own, a Crew unpickles any that it finds in the current directory.
    crew = CrewWithoutTaskStore(
        name=turn.step,
        tasks=[task],
        verbose=verbose,
        cache=False,
        tracing=False,
        trained_agents_file=os.devnull,
        **team,
    )
    crew.kickoff()
    if conversation.failure:
        raise conversation.failure
    assert task.output
    return Verbatim.model_validate_json(task.output.raw).text


def _context_task(output: Output) -> Task:
    """A finished Task that holds the output under its label: CrewAI joins context without saying whose it is."""
    result = TaskOutput(description=output.name, raw=mask(f"## {output.name}\n{output.text}"), agent="")
    return Task(name=output.name, description=output.name, expected_output="", output=result)


def _settings(profile: AgentSpec, llm: GatewayLLM) -> dict[str, Any]:
    """An Agent's arguments. Retries, overflow and the bound on tool calls are left to our own code."""
    return {
        "role": mask(profile.role.strip()),
        "goal": mask(profile.goal.strip()),
        "backstory": mask(profile.backstory.strip()),
        "llm": llm,
        "executor_class": Executor,
        "cache": False,
        "max_retry_limit": 0,
        "respect_context_window": False,
        "use_better_compaction": False,
    }
