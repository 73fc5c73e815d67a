"""Keys that CrewAI knows and Copydesk does not honour, each with what to do instead."""

from typing import Any

from copydesk.config.entries import AgentSpec, CrewSpec, TaskSpec

_REMOVE = "Remove it."
_MEMORY = "Remove it, and name what a task must know in its `context`."
_KNOWLEDGE = "Put the documents in knowledge/, and give the task `sources: true`."
_PLANNING = "Give the task `strategy: plan_and_execute`."
_PYTHON = "Give your Python code as a tool, or as a task's `guardrail` or `callback`."

_ADVICE: dict[type, dict[str, str]] = {
    AgentSpec: {
        "memory embedder": _MEMORY,
        "knowledge knowledge_sources knowledge_storage knowledge_config knowledge_search_query": _KNOWLEDGE,
        "agent_knowledge_context crew_knowledge_context": _KNOWLEDGE,
        "planning planning_config reasoning max_reasoning_attempts": _PLANNING,
        "step_callback callbacks cache_handler allow_code_execution code_execution_mode executor_class": _PYTHON,
        "system_template prompt_template response_template use_system_prompt skills": "Put the words in `backstory`.",
        "inject_date date_format": "Write {current_date} in the task's description.",
        "function_calling_llm": "Remove it: the agent's `llm` calls its tools.",
        "max_retry_limit": "Remove it: failed calls are retried with backoff, and `copydesk resume` goes on later.",
        "respect_context_window use_better_compaction": "Remove it: long conversations are always shortened.",
        "guardrail guardrail_max_retries": "Move it to the task.",
        "mcps": "Declare the server under `tools` in crew.yaml, with `mcp:`.",
        "checkpoint": "Remove it: every run can be resumed.",
        "cache multimodal tool_failure_policy apps a2a from_repository security_config": _REMOVE,
    },
    TaskSpec: {
        "response_model converter_cls": "Use `output_pydantic`.",
        "callbacks": "Use one `callback`.",
        "input_files": _KNOWLEDGE,
        "guardrails": "Write the rules as one `guardrail`.",
        "max_retries": "Write `guardrail_max_retries`.",
        "create_directory tool_failure_policy allow_crewai_trigger_context security_config": _REMOVE,
    },
    CrewSpec: {
        "memory embedder": _MEMORY,
        "knowledge knowledge_sources": _KNOWLEDGE,
        "planning planning_llm": _PLANNING,
        "manager_agent manager_llm": "Write `manager: NAME`, and give that agent an `llm` in agents.yaml.",
        "max_rpm": "Set it on an agent, or on a model under `models`.",
        "verbose": "Run with --verbose.",
        "agents tasks": "Remove it: the crew is everything in agents.yaml and tasks.yaml.",
        "cache": _REMOVE,
    },
}
_REFUSED = {
    model: {key: advice for keys, advice in table.items() for key in keys.split()} for model, table in _ADVICE.items()
}

_ON, _OFF = ("true", "yes", "on"), ("false", "no", "off", "none", "", "[]", "{}")
# The values that describe what Copydesk does anyway. For any other key, that is "off".
_HARMLESS_VALUES = {
    "respect_context_window": _ON,
    "use_system_prompt": _ON,
    "create_directory": _ON,
    "checkpoint": _ON,
    "cache": _ON + _OFF,  # it permits reusing a tool's result, and never demands it
}


def refused_keys(model: type) -> dict[str, str]:
    return _REFUSED.get(model, {})


def changes_nothing(key: str, value: Any) -> bool:
    return value is None or str(value).lower() in _HARMLESS_VALUES.get(key, _OFF)
