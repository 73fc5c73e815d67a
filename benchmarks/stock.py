"""The baseline: stock CrewAI on the same two YAML files, with its telemetry off.

python benchmarks/stock.py CONFIG [--hierarchical] [--litellm]
"""

import os
import sys
from pathlib import Path

os.environ.update(CREWAI_DISABLE_TELEMETRY="true", CREWAI_TRACING_ENABLED="false", LITELLM_LOCAL_MODEL_COST_MAP="True")

import yaml
from crewai import LLM, Agent, Crew, Process, Task


def build(config, hierarchical=False, litellm=False):
    agent_specs, task_specs = (yaml.safe_load((config / f"{name}.yaml").read_bytes()) for name in ("agents", "tasks"))
    llm = LLM(model=os.environ["MODEL"], is_litellm=litellm)
    agents = {name: Agent(**spec, llm=llm) for name, spec in agent_specs.items()}
    tasks = {}
    for name, spec in task_specs.items():
        context = {"context": [tasks[other] for other in spec["context"]]} if "context" in spec else {}
        tasks[name] = Task(**spec | {"agent": agents[spec["agent"]]} | context)
    managed = {"process": Process.hierarchical, "manager_llm": llm} if hierarchical else {}
    return Crew(agents=list(agents.values()), tasks=list(tasks.values()), tracing=False, **managed)


if __name__ == "__main__":
    build(Path(sys.argv[1]), "--hierarchical" in sys.argv, "--litellm" in sys.argv).kickoff()
