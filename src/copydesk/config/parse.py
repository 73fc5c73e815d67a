"""One agent, task or crew as it was written, checked key by key.

A bad key is reported and then corrected or left out, so that the checks across entries still run.
"""

import re
from typing import Any, TypeVar, get_args, get_origin

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from copydesk.config.crewai_keys import changes_nothing, refused_keys
from copydesk.config.entries import DEFAULT_SOURCES, ReportTemplate, TaskSpec
from copydesk.config.inputs import as_text
from copydesk.config.template import spell_out_entry
from copydesk.config.yamlfile import Where, YamlFile, clean_name, closest, suggest

M = TypeVar("M", bound=BaseModel)

_NAMES = {"agent", "context", "for_each", "tools", "manager", "draft", "review", "revise"}
_LARGE_NUMBERS = {"max_tokens", "max_output_tokens", "context_window", "per_usd", "timeout", "max_rpm"}
_MEANT = {"depends_on": "context", "dependencies": "context", "model": "llm", "api_key": "api_key_env"}


def read_entries(file: YamlFile, model: type[M]) -> dict[str, M]:
    if not file.data:
        file.reject((), f"The file is empty. Add a name, with {_required(model)} indented below it.")
    return {name: read_entry(file, (name,), written, model) for name, written in file.data.items()}


def read_entry(file: YamlFile, where: Where, written: Any, model: type[M]) -> M:
    """One entry, checked. After a problem, the result is fit only for finding more problems."""
    if not isinstance(written, dict):
        file.reject(where, f"This needs keys indented below it: {_required(model)}.")
        written = {}
    values = {}
    for key, value in written.items():
        field = key if key in model.model_fields else _unknown_key(file, (*where, key), value, model)
        if field and (field == key or field not in written):
            values[field] = _value(file, (*where, key), field, value, model)
    values = {key: value for key, value in values.items() if value is not None}
    try:
        return model.model_validate(values)
    except ValidationError as failure:
        for error in failure.errors():
            file.reject((*where, *error["loc"]), _explain(error))
            values.pop(str(error["loc"][0]), None)
    stand_ins = {key: "0" for key, field in model.model_fields.items() if field.is_required()}
    return model.model_validate(stand_ins | values)


def _unknown_key(file: YamlFile, where: Where, value: Any, model: type[BaseModel]) -> str | None:
    """Reports the key, and returns the one that was probably meant."""
    key, fields = str(where[-1]), model.model_fields
    if advice := refused_keys(model).get(key):
        if not changes_nothing(key, value):
            file.reject(where, f"Copydesk does not honour this CrewAI key. {advice}")
        return None
    meant = _MEANT[key] if _MEANT.get(key) in fields else closest(key, fields)
    file.reject(where, f"Unknown key. {suggest(meant or key, fields)}")
    return meant


def _value(file: YamlFile, where: Where, key: str, value: Any, model: type[BaseModel]) -> Any:
    """Spells out the short forms, and reads the entries that lie within this one."""
    annotation = model.model_fields[key].annotation
    if value is None:
        return [] if key == "context" else None  # CrewAI reads an empty `context:` as no context
    if isinstance(value, str):
        if key in _LARGE_NUMBERS and re.fullmatch(r"[1-9]\d{0,2}([.,]\d{3})+", value):
            file.reject(where, f"`{value}` can be read in two ways. Write it with no thousands separator.")
            return None
        if key == "sources":
            return {"true": DEFAULT_SOURCES, "yes": DEFAULT_SOURCES, "false": 0, "no": 0}.get(value.lower(), value)
        if list[str] in (annotation, *get_args(annotation)):
            value = value.split(",") if key in _NAMES else [value]
    if key in _NAMES and isinstance(value, str):
        return clean_name(value)
    if key in _NAMES and isinstance(value, list):
        value = [clean_name(name) if isinstance(name, str) else name for name in value]
    if key == "inputs" and isinstance(value, dict):
        return {name: as_text(text) for name, text in value.items() if text is not None}
    if model is ReportTemplate and key == "outline" and isinstance(value, list):
        return list(map(spell_out_entry, value))
    if model is TaskSpec and key == "strategy":
        return _strategy(file, where, value)
    inner = next(iter(_models_in(annotation)), None)
    if inner and get_origin(annotation) is list and isinstance(value, list):
        return [read_entry(file, (*where, number), item, inner) for number, item in enumerate(value)]
    if inner and get_origin(annotation) is dict and isinstance(value, dict):
        return {name: read_entry(file, (*where, name), item, inner) for name, item in value.items()}
    if inner and get_origin(annotation) not in (list, dict):
        return read_entry(file, where, value, inner)
    return value


def _strategy(file: YamlFile, where: Where, value: Any) -> BaseModel | None:
    strategies = strategy_models()
    written = value if isinstance(value, dict) else {"name": value}
    name = str(written.get("name", ""))
    if name in strategies:
        return read_entry(file, where, written, strategies[name])
    problem = f"There is no strategy `{name}`." if name else "The options need a `name` beside them."
    file.reject(where, f"{problem} {suggest(name, strategies)}")
    return None


def strategy_models() -> dict[str, type[BaseModel]]:
    models = _models_in(TaskSpec.model_fields["strategy"].annotation)
    return {get_args(model.model_fields["name"].annotation)[0]: model for model in models}


def _models_in(annotation: Any) -> list[type[BaseModel]]:
    if hasattr(annotation, "model_fields"):
        return [annotation]
    return [model for inner in get_args(annotation) for model in _models_in(inner)]


def _required(model: type[BaseModel]) -> str:
    required = [key for key, field in model.model_fields.items() if field.is_required()]
    return ", ".join(required or model.model_fields)


def _explain(error: ErrorDetails) -> str:
    kind, value = error["type"], error["input"]
    if kind in ("missing", "string_too_short"):
        return "This is required. Add it, with its text."
    if kind == "literal_error":
        return f"`{value}` is not a choice. " + suggest(str(value), re.findall(r"'(\w+)'", error["msg"]))
    if kind == "string_type" and error["loc"] == ("llm",):
        return "Write the model's name here, and its settings on the agent or under `models` in crew.yaml."
    if kind == "string_type":
        return "This must be text. Put it in quotes, or indented below `key: >`."
    rule = error["msg"].replace("Input should be", "This must be").split(", unable")[0].replace("dictionary", "mapping")
    return f"{rule}, not `{value}`." if isinstance(value, str) else f"{rule}."
