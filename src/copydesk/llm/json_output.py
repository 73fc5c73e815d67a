"""JSON schemas as providers want them, and JSON as models really write it."""

import contextlib
import itertools
import json
import re
from collections.abc import Callable
from typing import Any

Schema = dict[str, Any]

THINKING = re.compile(r"\A\s*<(think|thinking)>.*?(</\1>\s*|\Z)|\A(?:(?!<think>).)*?^</think>\s*$\s*", re.S | re.M)
MARKDOWN_FENCE = re.compile(r"(`{3,})(?:markdown|md)\n(.*)\n\1", re.S)


def compact(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def replace_surrogates(text: str) -> str:
    """Replaces each half of a surrogate pair, which a model can write and UTF-8 cannot."""
    return text.encode(errors="replace").decode()


def map_children(node: Schema, change: Callable[[Schema], Schema]) -> Schema:
    """A copy of a schema's node, with each schema directly under it changed."""

    def changed(child: Any) -> Any:
        return change(child) if isinstance(child, dict) else child  # `true` is a schema too

    node = dict(node)
    for key in node.keys() & {"properties", "$defs"}:
        node[key] = {name: changed(child) for name, child in node[key].items()}
    for key in node.keys() & {"anyOf", "prefixItems"}:
        node[key] = [changed(child) for child in node[key]]
    if "items" in node:
        node["items"] = changed(node["items"])
    return node


def strict(schema: Schema) -> Schema:
    """The schema with every property required, no other allowed, and none of the keywords that only cost tokens."""
    if "$ref" in schema:
        return {"$ref": schema["$ref"]}
    node = {key: value for key, value in schema.items() if key not in ("title", "default", "discriminator")}
    if "oneOf" in node:
        node["anyOf"] = node.pop("oneOf")
    node = map_children(node, strict)
    if "properties" in node:
        node |= {"required": list(node["properties"]), "additionalProperties": False}
    return node


def is_closed(node: Schema) -> bool:
    """Whether OpenAI's strict mode takes it: it has no free-form object and no value of any type."""
    children = [*node.get("properties", {}).values(), *node.get("$defs", {}).values(), *node.get("anyOf", [])]
    children += [node["items"]] if "items" in node else []
    typed = bool(node.keys() & {"type", "$ref", "anyOf", "enum", "const"})
    return typed and (node.get("type") != "object" or "properties" in node) and all(map(is_closed, children))


def strip_thinking(text: str) -> str:
    """The reply without the reasoning at its start, whose opening tag some servers leave out."""
    return THINKING.sub("", text, count=1) if "think" in text else text


def unwrap_markdown(text: str) -> str:
    fenced = MARKDOWN_FENCE.fullmatch(text.strip())
    return fenced[2] if fenced and f"\n{fenced[1]}markdown" not in fenced[2] else text.strip()


def extract_json(text: str, schema: Schema) -> str:
    """The reply's JSON object, without fences or words around it. The ValueError's words are for the model."""
    decoder, problem, read_to = json.JSONDecoder(strict=False), "It holds no JSON object.", 0
    for start in itertools.islice((found.start() for found in re.finditer(r"\{", text)), 200):
        if start < read_to:  # a part of a broken object must not pass for the whole
            continue
        try:
            value, read_to = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            problem = f"It is not valid JSON: {error}."
            if text[start + 1 :].lstrip().startswith('"'):
                break
            continue
        if not (missing := [name for name in schema.get("required", []) if name not in value]):
            return replace_surrogates(json.dumps(value, ensure_ascii=False))
        problem = f"Its JSON lacks {', '.join(missing)}."
    raise ValueError(problem)


def parse_text_tool_call(text: str) -> tuple[str, Any] | None:
    """The name and arguments, if the text is a tool call written out: bare, fenced or in <tool_call> tags."""
    tagged = re.search(r"<tool_call>(.*?)(</tool_call>|\Z)", text, re.S)
    bare = tagged[1] if tagged else re.sub(r"\A```\w*|```\Z", "", text.strip())
    with contextlib.suppress(ValueError):
        match json.loads(bare, strict=False):
            case {"tool": str(name), "arguments": arguments} | {"name": str(name), "arguments": arguments}:
                return name, arguments
            case {"name": str(name), "parameters": arguments}:
                return name, arguments
    return None
