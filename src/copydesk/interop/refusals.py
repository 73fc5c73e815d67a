"""Finds what a program has set on CrewAI's objects that a Copydesk run would not honour."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from crewai import Agent, Crew, Task
from pydantic import BaseModel

from copydesk.config.crewai_keys import changes_nothing, refused_keys
from copydesk.config.entries import AgentSpec, CrewSpec, TaskSpec
from copydesk.interop.crew_setup import ModelName

# CrewAI sets these as it works, so they say nothing of what the program wants.
_STATE = {
    *("id", "entity_type", "security_config", "execution_context", "checkpoint_kickoff_event_id", "checkpoint_inputs"),
    *("agent_executor", "crew", "cache_handler", "tools_handler", "tools_results", "i18n"),
    *("output", "start_time", "end_time", "prompt_context", "processed_by_agents", "used_tools", "tools_errors"),
    *("delegations", "retry_count", "usage_metrics", "token_usage", "execution_logs"),
}
_CREW_FIELDS = {
    *("name", "agents", "tasks", "process", "manager_agent", "verbose", "setup"),
    *("task_callback", "before_kickoff_callbacks", "after_kickoff_callbacks"),
}
_ADVICE_IN_PYTHON = {
    "manager_llm": "Set `manager_agent.llm`.",
    "stream": "Watch the run through `hooks`, or on CrewAI's event bus.",
    "step_callback": "Use `task_callback`, or listen on CrewAI's event bus.",
}


def find_refusals(crew: Crew, agents: dict[str, Agent], tasks: dict[str, Task]) -> Iterator[str]:
    """A line for each thing that is refused, with what to do instead."""
    blank_agent, blank_task, blank_crew = _blanks()
    yield from changed_fields("The Crew", crew, blank_crew, _CREW_FIELDS, refused_keys(CrewSpec))
    for members, blank, entry in ((agents, blank_agent, AgentSpec), (tasks, blank_task, TaskSpec)):
        kind = type(blank).__name__
        for name, member in members.items():
            if type(member) is type(blank):
                yield from changed_fields(
                    f"The {kind} `{name}`", member, blank, {*entry.model_fields}, refused_keys(entry)
                )
            else:
                yield f"The {kind} `{name}` is a {type(member).__name__}, which Copydesk cannot run. Use {kind} itself."


def changed_fields(
    subject: str, given: BaseModel, blank: BaseModel, honoured: set[str], advice: dict[str, str]
) -> Iterator[str]:
    for key in type(blank).model_fields:
        if key in honoured or key in _STATE:
            continue
        value = vars(given).get(key)  # a deprecated field warns when it is read as an attribute
        if value != vars(blank).get(key) and not (
            isinstance(value, bool | list | dict | None) and changes_nothing(key, value)
        ):
            fix = _ADVICE_IN_PYTHON.get(key) or advice.get(key, "Remove it.")
            yield f"{subject} sets `{key}`, which Copydesk does not honour. {fix}"


@cache
def _blanks() -> tuple[Any, Any, Any]:
    agent = Agent(role="role", goal="goal", backstory="backstory", llm=ModelName(model="model"))
    task = Task(description="description", expected_output="output", agent=agent)
    return agent, task, Crew(agents=[agent], tasks=[task])
