"""The JSON schema of one request, narrowed so that a server with a grammar cannot give a wrong reply.

Only the schema is narrowed. A reply from a model with no grammar is read as leniently as its shape allows.
"""

from collections.abc import Iterable, Mapping
from typing import Any

from pydantic import BaseModel

Schema = dict[str, Any]
Choices = Mapping[str, Iterable[str]]


def at_most(*, items: int = 0, characters: int = 0) -> Schema:
    """A field's `json_schema_extra`: a bound that keeps a small model from running on, and refuses no reply."""
    return {name: bound for name, bound in (("maxItems", items), ("maxLength", characters)) if bound}


def narrow(shape: type[BaseModel], choices: Choices) -> Schema:
    """The shape's schema. A field that `choices` names takes only those strings; a dict has exactly them as keys."""
    schema = shape.model_json_schema()
    enums: Schema = {}
    for model in (schema, *schema.get("$defs", {}).values()):
        for name, field in model.get("properties", {}).items():
            if name in choices:
                _limit(field, list(dict.fromkeys(choices[name])), enums)
    return schema | {"$defs": schema.get("$defs", {}) | enums} if enums else schema


def _limit(field: Schema, values: list[str], enums: Schema) -> None:
    if "additionalProperties" in field:
        field |= {"properties": dict.fromkeys(values, field.pop("additionalProperties")), "required": values}
    elif "items" in field:
        _limit(field["items"], values, enums)
        if not values:
            field["maxItems"] = 0
    elif values:
        # Fields that take the same strings share one definition.
        enum = {"type": "string", "enum": values}
        name = next((name for name, known in enums.items() if known == enum), f"Choice{len(enums) + 1}")
        enums[name] = enum
        field.clear()
        field["$ref"] = f"#/$defs/{name}"
