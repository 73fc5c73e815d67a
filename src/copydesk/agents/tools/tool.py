"""A tool, whatever its origin."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from pydantic import ConfigDict, ValidationError, create_model
from pydantic_core import to_json

from copydesk.config.user_code import call
from copydesk.documents.passage import Passage


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    parameters: dict[str, Any]  # a JSON Schema
    run: Callable[[dict[str, Any]], str | list[Passage]]  # passages can be cited as evidence
    side_effects: bool = False


def from_function(name: str, function: Callable[..., Any], /, description: str = "", **supplied: Any) -> Tool:
    """A function as a tool.

    The model sees the docstring and the parameters, but not those named in `supplied`, which it cannot set.
    """
    signature = inspect.signature(function, eval_str=True)
    fields: dict[str, Any] = {
        key: (
            str if each.annotation is each.empty else each.annotation,
            ... if each.default is each.empty else each.default,
        )
        for key, each in signature.parameters.items()
        if key not in supplied and each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)
    }
    shape = create_model(name, __config__=ConfigDict(extra="forbid", coerce_numbers_to_str=True), **fields)

    def run(arguments: dict[str, Any]) -> str | list[Passage]:
        try:
            checked = dict(shape.model_validate(arguments))
        except ValidationError as error:
            faults = "; ".join(f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors())
            raise ValueError(f"Bad arguments ({faults}). {name} takes: {', '.join(fields) or 'none'}.") from None
        return as_result(call(function, offered=checked | supplied))

    return Tool(name, description or inspect.getdoc(function) or name, shape.model_json_schema(), run)


def as_result(value: Any) -> str | list[Passage]:
    if isinstance(value, str) or (isinstance(value, list) and all(isinstance(each, Passage) for each in value)):
        return value
    return "Done." if value is None else to_json(value, fallback=str).decode()
