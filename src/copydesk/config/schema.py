"""JSON Schemas of the three YAML files, for editors. `python -m copydesk.config.schema` rewrites schemas/."""

import json
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from copydesk.config.crewai_keys import refused_keys
from copydesk.config.entries import AgentSpec, CrewSpec, TaskSpec
from copydesk.config.parse import strategy_models


def schema_files() -> dict[str, str]:
    """The text of each, by its path in a project."""
    shapes: dict[str, Any] = {"agents": dict[str, AgentSpec], "tasks": dict[str, TaskSpec], "crew": CrewSpec}
    agents, tasks, crew = (TypeAdapter(shape).json_schema() for shape in shapes.values())
    agent, task = agents["$defs"]["AgentSpec"]["properties"], tasks["$defs"]["TaskSpec"]["properties"]

    # The short forms that the loader spells out.
    task["strategy"]["anyOf"].insert(0, {"enum": list(strategy_models())})
    task["sources"]["type"] = ["integer", "boolean"]
    task["context"]["type"] = agent["tools"]["type"] = ["array", "string", "null"]
    crew["properties"]["inputs"]["additionalProperties"] = True
    for model, keys in ((AgentSpec, agent), (TaskSpec, task), (CrewSpec, crew["properties"])):
        for key, advice in refused_keys(model).items():
            keys[key] = {"doNotSuggest": True, "deprecationMessage": f"Copydesk does not honour this key. {advice}"}

    draft = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    schemas = zip(shapes, (agents, tasks, crew), strict=True)
    return {f"schemas/{name}.json": json.dumps(draft | schema, indent=2) + "\n" for name, schema in schemas}


def editor_hint(name: str) -> str:
    """The first line of config/NAME.yaml."""
    return f"# yaml-language-server: $schema=../schemas/{name}.json\n"


if __name__ == "__main__":
    for path, text in schema_files().items():
        Path(path).write_text(text, encoding="utf-8")
