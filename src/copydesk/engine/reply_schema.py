"""The JSON schema of one request, narrowed so that a server with a grammar cannot give a wrong reply.

Only the schema is narrowed. A reply from a model with no grammar is read as leniently as its shape allows.
"""

import json
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator

Schema = dict[str, Any]
Choices = Mapping[str, Iterable[str] | range]
T = TypeVar("T")


def _key_by_number(reply: object) -> object:
    """A list of objects that each carry their number, as a model with no grammar may give, keyed by it."""
    if not isinstance(reply, list) or not all(isinstance(each, dict) for each in reply):
        return reply
    numbers = [next((value for value in each.values() if type(value) is int), at) for at, each in enumerate(reply, 1)]
    if len(set(numbers)) < len(numbers):
        raise ValueError("Give one entry for each number")
    return dict(zip(map(str, numbers), reply, strict=True))


Numbered = Annotated[dict[str, T], BeforeValidator(_key_by_number)]  # its `choices` are `number_keys`


def number_keys(count: int) -> list[str]:
    return [str(number) for number in range(1, count + 1)]


def in_order(what: str, answers: Mapping[str, T], count: int) -> list[T]:
    """The answers to the numbers from 1 to `count`. Raises ValueError, for the model, unless it gave just those."""
    if count and answers.keys() != set(number_keys(count)):
        raise ValueError(f"Give exactly one entry for each {what}, numbered 1 to {count}.")
    return [answers[key] for key in number_keys(count)]


def at_most(*, items: int = 0, characters: int = 0) -> Schema:
    """A field's `json_schema_extra`: a bound that keeps a small model from running on, and refuses no reply."""
    return {name: bound for name, bound in (("maxItems", items), ("maxLength", characters)) if bound}


def narrow(shape: type[BaseModel], choices: Choices) -> Schema:
    """The shape's schema. A field that `choices` names takes only those values; a dict has exactly them as keys."""
    schema: Schema = json.loads(_write_schema(shape))
    enums: Schema = {}
    for model in (schema, *schema.get("$defs", {}).values()):
        for name, field in list(model.get("properties", {}).items()):
            if name in choices:
                _limit(field, list(dict.fromkeys(choices[name])), enums)
                if field.get("properties") == {} and name not in model.get("required", []):
                    del model["properties"][name]  # some providers refuse an object with no keys
    defined, rest = schema.pop("$defs", {}) | enums, json.dumps(schema)
    used = {name: each for name, each in defined.items() if f'"#/$defs/{name}"' in rest + json.dumps(defined)}
    return {"$defs": used} | schema if used else schema


@lru_cache(maxsize=256)
def _write_schema(shape: type[BaseModel]) -> str:
    return json.dumps(shape.model_json_schema())


def _limit(field: Schema, values: list[str | int], enums: Schema) -> None:
    if "additionalProperties" in field:
        field |= {"properties": dict.fromkeys(values, field.pop("additionalProperties")), "required": values}
    elif "items" in field:
        _limit(field["items"], values, enums)
        if not values:
            field["maxItems"] = 0
    elif values:
        # Fields that take the same values share one definition.
        enum = {"type": "integer" if isinstance(values[0], int) else "string", "enum": values}
        name = next((name for name, known in enums.items() if known == enum), f"Choice{len(enums) + 1}")
        enums[name] = enum
        field.clear()
        field["$ref"] = f"#/$defs/{name}"
