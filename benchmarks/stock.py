"""The baseline: stock CrewAI on the same two YAML files, with its telemetry off.

    python benchmarks/stock.py CONFIG [--hierarchical] [--litellm] [--async | --barriers]

`--async` sets `async_execution`, for tasks that are listed level by level. CrewAI reads an asynchronous task's context
as it starts it, waits for such tasks only before a synchronous one, and lets no crew end with two. So where each level
needs all of the one before, the best is to leave the last task of a level synchronous: two round trips a level.

`--barriers` gets that to one, with a trick that YAML cannot express: every task is asynchronous, and after each level
comes a ConditionalTask that is always skipped, which CrewAI waits for the others to judge.
"""

import os
import sys
from itertools import groupby
from pathlib import Path

os.environ.update(CREWAI_DISABLE_TELEMETRY="true", CREWAI_TRACING_ENABLED="false", LITELLM_LOCAL_MODEL_COST_MAP="True")

import yaml
from crewai import LLM, Agent, Crew, Process, Task
from crewai.tasks.conditional_task import ConditionalTask


def build(config, flags=()):
    agent_specs, task_specs = (yaml.safe_load((config / f"{name}.yaml").read_bytes()) for name in ("agents", "tasks"))
    llm = LLM(model=os.environ["MODEL"], is_litellm="--litellm" in flags)
    agents = {name: Agent(**spec, llm=llm) for name, spec in agent_specs.items()}
    tasks, in_order = {}, []
    for level in split_levels(task_specs):
        for name in level:
            spec = task_specs[name]
            is_async = "--barriers" in flags or ("--async" in flags and name != level[-1])
            if is_async:  # an Agent cannot run two tasks at once
                agents[name] = Agent(**agent_specs[spec["agent"]], llm=llm)
            context = {"context": [tasks[other] for other in spec["context"]]} if "context" in spec else {}
            agent = agents[name if is_async else spec["agent"]]
            tasks[name] = Task(**spec | {"agent": agent} | context, async_execution=is_async)
            in_order.append(tasks[name])
        if "--barriers" in flags:
            in_order.append(
                ConditionalTask(description="-", expected_output="-", agent=agent, condition=lambda _: False)
            )
    managed = {"process": Process.hierarchical, "manager_llm": llm} if "--hierarchical" in flags else {}
    return Crew(agents=list(agents.values()), tasks=in_order, tracing=False, **managed)


def split_levels(task_specs):
    """The tasks' names, in runs that have the same context."""
    return [list(names) for _, names in groupby(task_specs, lambda name: task_specs[name].get("context", name))]


if __name__ == "__main__":
    build(Path(sys.argv[1]), sys.argv[2:]).kickoff()
