"""How much of a JSON schema each kind of model is sent. What is left out is still checked when the reply comes."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from copydesk.llm.catalog import ModelInfo
from copydesk.llm.json_output import Schema, compact, map_children

LENGTHS = frozenset({"minLength", "maxLength"})
COUNTS = frozenset({"minItems", "maxItems"})
RANGES = frozenset({"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"})
BOUNDS = LENGTHS | COUNTS | RANGES | {"uniqueItems", "minProperties", "maxProperties"}
ID_ENUM = re.compile(r"Choice\d+")  # the definitions that hold one request's ids, which its prompt lists anyway
SHORT_ENUM = 120  # characters
ANY = 10**9


@dataclass(frozen=True)
class Dialect:
    bounds: frozenset[str]  # those that it takes; the others are said in the description
    most_ids: int  # in all its enums of ids together
    most_properties: int = ANY  # a schema with more goes in the prompt only
    shows_schema: bool = False  # the provider puts the schema before the model, besides enforcing it


GRAMMAR = Dialect(BOUNDS, ANY)  # llama.cpp, Ollama, vLLM and LM Studio
PLAIN = Dialect(frozenset(), 0)  # what is left to try when a provider refuses a schema
# Groq and others check a reply against the bounds only once it is written, and then refuse it whole.
HOSTED = Dialect(frozenset(), 250)
BY_VENDOR = {
    # Past 250 values, OpenAI also limits the length of an enum.
    "openai": Dialect(LENGTHS | COUNTS | RANGES, 250, 5000, shows_schema=True),
    # It compiles a grammar for each schema that it has not seen that day, so ids would slow every call.
    "anthropic": Dialect(frozenset(), 0, shows_schema=True),
    # Long enums and bounded lists make "too many states".
    "google": Dialect(frozenset({"minimum", "maximum"}), 100, shows_schema=True),
}


def dialect_of(model: ModelInfo) -> Dialect:
    return BY_VENDOR.get(model.vendor) or (GRAMMAR if model.is_local or model.provider == "openai" else HOSTED)


def for_provider(schema: Schema, dialect: Dialect) -> Schema | None:
    """A strict schema in the provider's dialect, or None if it is too large for it."""
    if sum(len(node.get("properties", {})) for node in _nodes(schema)) > dialect.most_properties:
        return None
    room = dialect.most_ids

    def fits(ids: list[str]) -> bool:
        nonlocal room
        room -= len(ids)
        return room >= 0

    schema = _with_ranges(schema) if {"minimum", "maximum"} <= dialect.bounds else schema
    return _describe_bounds(_keep_ids(schema, fits), BOUNDS - dialect.bounds)


def to_grammar(schema: Schema) -> str:
    """The schema for the built-in server. Unlike a response format, it allows no indentation to spend tokens on."""
    from xllamacpp import json_schema_to_grammar

    layout = {"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": ", "lenient": True}
    return str(json_schema_to_grammar(schema | {"x-guidance": layout}))


def tool_for_provider(tool: Schema, dialect: Dialect) -> Schema:
    """A tool's declaration. Its bounds become words where a call that passed them would be refused whole."""
    if dialect != HOSTED or "parameters" not in (function := tool["function"]):
        return tool
    return tool | {"function": function | {"parameters": _describe_bounds(function["parameters"], BOUNDS)}}


def for_prompt(schema: Schema, is_enforced: bool) -> str:
    """A strict schema in few tokens, for the model to read. Bounds that a grammar enforces need not be read."""
    unsaid = BOUNDS if is_enforced else frozenset()

    def shorten(node: Schema) -> Schema:
        node = map_children({name: value for name, value in node.items() if name not in unsaid}, shorten)
        if node.get("additionalProperties") is False:
            del node["additionalProperties"]
        values = list(node.get("properties", {}).values())
        if len(values) > 3 and all(value == values[0] for value in values):  # `required` has their names
            del node["properties"]
            node["additionalProperties"] = values[0]
        return node

    return compact(shorten(_keep_ids(schema, lambda ids: len(compact(ids)) <= SHORT_ENUM)))


def _describe_bounds(node: Schema, bounds: frozenset[str]) -> Schema:
    said = [f"{name}: {value}" for name, value in node.items() if name in bounds]
    node = {name: value for name, value in node.items() if name not in bounds}
    if said:
        node["description"] = f"{node.get('description', '')} ({', '.join(said)})".lstrip()
    return map_children(node, partial(_describe_bounds, bounds=bounds))


def _keep_ids(schema: Schema, keeps: Callable[[list[str]], bool]) -> Schema:
    """The schema with any value in place of each enum of ids that is not kept. The shortest are asked about first."""
    enums = [(name, node["enum"]) for name, node in schema.get("$defs", {}).items() if _holds_ids(name, node)]
    dropped = {name for name, ids in sorted(enums, key=lambda enum: len(enum[1])) if not keeps(ids)}

    return _substitute(schema, {name: {"type": schema["$defs"][name]["type"]} for name in dropped})


def _with_ranges(schema: Schema) -> Schema:
    """The schema with the least and the greatest in place of each enum of ids that counts from one to the other."""
    ranges = {
        name: {"type": "integer", "minimum": ids[0], "maximum": ids[-1]}
        for name, node in schema.get("$defs", {}).items()
        if _holds_ids(name, node) and node["type"] == "integer"
        if (ids := node["enum"]) == list(range(ids[0], ids[-1] + 1))
    }
    return _substitute(schema, ranges)


def _substitute(schema: Schema, nodes: dict[str, Schema]) -> Schema:
    """The schema without the definitions of these names, and with the given node wherever one was referred to."""

    def substitute(node: Schema) -> Schema:
        name = node.get("$ref", "").rpartition("/")[2]
        return nodes[name] if name in nodes else map_children(node, substitute)

    kept = {name: node for name, node in schema.get("$defs", {}).items() if name not in nodes}
    rest = {key: value for key, value in schema.items() if key != "$defs"}
    return substitute(rest | ({"$defs": kept} if kept else {}))


def _holds_ids(name: str, node: Schema) -> bool:
    return bool(ID_ENUM.fullmatch(name)) and "enum" in node


def _nodes(node: Schema) -> Iterator[Schema]:
    if not isinstance(node, dict):
        return
    yield node
    for child in (*node.get("properties", {}).values(), *node.get("$defs", {}).values(), *node.get("anyOf", [])):
        yield from _nodes(child)
    if isinstance(node.get("items"), dict):
        yield from _nodes(node["items"])
