"""A request in the form that one model accepts. What its provider rejects or ignores is remembered."""

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from copydesk.config.entries import EMBEDDED
from copydesk.llm.catalog import ModelInfo
from copydesk.llm.json_output import (
    Schema,
    compact,
    extract_json,
    is_closed,
    parse_text_tool_call,
    replace_surrogates,
    strict,
    strip_thinking,
)
from copydesk.llm.provider_errors import AFFORDABLE
from copydesk.llm.request import Completion, Message, Request
from copydesk.llm.schema_dialects import PLAIN, dialect_of, for_prompt, for_provider, to_grammar, tool_for_provider

REASONING_FIELDS = (
    "reasoning_content",
    "reasoning_details",
    "thinking_blocks",
    "reasoning_items",
    "provider_specific_fields",
)
FORMAT_WORDS = r"response[_ ]?(format|mime|schema)|json[_ ]?(schema|object|mode)|schema|output_(format|config)|grammar"
NOT_TAKEN = r"unsupported|not (supported|permitted|allowed)|unknown|unrecognized|unexpected"
# What CrewAI's prompt says of the answer's form, and what is left of that where a schema says it.
SAID_BY_SCHEMA = {
    "This is the expected criteria for your final answer:": "Give:",
    "\nyou MUST return the actual complete content as the final answer, not a summary.": "",
}
CLOSING = "\n\nProvide your complete response:"


class RequestAdapter:
    def __init__(self, model: ModelInfo) -> None:
        self._model = model
        self._lacks: set[str] = set()
        self._most_output = model.max_output_tokens
        self._dialect = dialect_of(model)
        if model.provider == "deepseek":  # LiteLLM's table says otherwise
            self._lacks.add("json_schema")
        if not model.native_tools:
            self._lacks.add("tools")

    def encode(self, request: Request, output_limit: int) -> dict[str, Any]:
        """LiteLLM's arguments."""
        native_tools = bool(request.tools) and "tools" not in self._lacks
        messages = list(request.messages) if native_tools else _tool_turns_as_text(request)
        messages = [{name: value for name, value in each.items() if name not in self._lacks} for each in messages]
        messages = _change_task(messages, _without_boilerplate) if request.schema else messages
        settings = {
            "temperature": request.temperature,
            "reasoning_effort": request.reasoning_effort or self._model.endpoint.reasoning_effort,
        }
        body: dict[str, Any] = {"max_tokens": min(output_limit, self._most_output or output_limit)}
        body |= {name: value for name, value in settings.items() if value is not None and name not in self._lacks}
        schema = request.schema and strict(request.schema)
        if native_tools:
            body["tools"] = [tool_for_provider(tool, self._dialect) for tool in request.tools]
            if request.require_tool and "tool_choice" not in self._lacks:
                body["tool_choice"] = "required"
        elif request.tools:
            messages = _add_to_system(messages, _describe_tools(request))
            schema = _call_schema(request.tools) if request.require_tool else schema
        # On many servers a response format leaves the model no way to call a tool.
        may_call = native_tools or (bool(request.tools) and not request.require_tool)
        native = schema and not may_call and "json_schema" not in self._lacks and for_provider(schema, self._dialect)
        if native and self._model.provider == EMBEDDED:
            body["extra_body"] = {"grammar": to_grammar(native)}
        elif native:
            wanted = {"name": "reply", "schema": native, "strict": is_closed(native)}
            body["response_format"] = {"type": "json_schema", "json_schema": wanted}
        elif schema and not may_call and "json_object" not in self._lacks:
            body["response_format"] = {"type": "json_object"}
        is_ignored = "reading schemas" in self._lacks
        if schema and (not native or is_ignored or not self._dialect.shows_schema):
            lead = "Your final answer is" if may_call else "Reply with"
            shown = for_prompt(schema, is_enforced=bool(native and self._dialect.bounds and not is_ignored))
            told = f"{lead} only a JSON object that fits this schema:\n{shown}"
            # At the end, so that requests differ only after what a prompt cache can keep.
            messages = _change_task(messages, lambda task: f"{task}\n\n{told}")
        return body | {"messages": messages}

    def rename_output_limit(self, body: dict[str, Any]) -> dict[str, Any]:
        renamed = {"max_tokens": "max_completion_tokens"} if "max_tokens" in self._lacks else {}
        return {renamed.get(name, name): value for name, value in body.items()}

    def decode(self, request: Request, message: Message, cut: bool, key: str) -> Completion:
        text = strip_thinking(replace_surrogates(message.get("content") or ""))
        if request.schema and not (text.strip() or cut or message.get("tool_calls")):
            # LM Studio holds a model that thinks to the grammar from its first token, and calls that its reasoning.
            thought = replace_surrogates(message.get("reasoning_content") or "").strip()
            text = thought if thought.startswith("{") else text
        calls = [dict(call) for call in message.get("tool_calls", [])]
        if request.tools and not calls and (written := parse_text_tool_call(text)):
            name, arguments = written
            if not request.schema or any(tool["function"]["name"] == name for tool in request.tools):
                function = {"name": name, "arguments": arguments if isinstance(arguments, str) else compact(arguments)}
                text, calls = "", [{"type": "function", "function": function}]
        used = {call["id"] for earlier in request.messages for call in earlier.get("tool_calls") or []}
        for number, call in enumerate(calls):
            if not call.get("id") or call["id"] in used:
                call["id"] = f"call_{key[-20:]}{number}"
            used.add(call["id"])
        if request.schema and not request.tools and text.strip() and not cut:
            try:
                extract_json(text, request.schema)
            except ValueError:  # the provider may take a schema and ignore it
                self._lacks.add("reading schemas")
        # LiteLLM files what it does not know under one field, but OpenRouter wants this one back where it was.
        if details := message.get("provider_specific_fields", {}).get("reasoning_details"):
            message = {"reasoning_details": details}
        reasoning = {name: message[name] for name in REASONING_FIELDS if calls and message.get(name)}
        return Completion(self._model.name, text, calls, cut, reasoning)

    def adapt(self, body: dict[str, Any], complaint: str) -> bool:
        """Learns from the provider's objection to `body`. False if there is nothing to learn."""

        def mentions(words: str) -> re.Match[str] | None:
            return re.search(words, complaint, re.IGNORECASE)

        limit: int = body["max_tokens"]
        if affordable := mentions(AFFORDABLE):
            self._most_output = int(affordable[1])
            return self._most_output < limit
        if _format(body) == "json_schema" and mentions(FORMAT_WORDS):
            sent = body["response_format"]["json_schema"]["schema"]
            if for_provider(sent, PLAIN) != sent:
                self._dialect = replace(PLAIN, shows_schema=self._dialect.shows_schema)
                return True
        fields = [name for name in REASONING_FIELDS if any(name in message for message in body["messages"])]
        suspects = {name: mentions(NOT_TAKEN) and name for name in fields} | {
            "temperature": "temperature" in body and "temperature",
            "tool_choice": "tool_choice" in body and "tool[_ ]choice",
            # For some models LiteLLM makes a forced tool call of a format.
            _format(body): "response_format" in body and f"{FORMAT_WORDS}|tool[_ ]choice|requested parameters",
            "reasoning_effort": "reasoning_effort" in body and r"effort|support.{0,30}think|thinking[._]",
            "tools": "tools" in body and r"support.{0,30}(tool|function)|(tool|function).{0,40}(support|requires)",
            "max_tokens": "max_tokens.*use.*max_completion_tokens",
        }
        for feature, words in suspects.items():
            if words and mentions(words):
                self._lacks.add(feature)
                return True
        if limit > 512 and mentions(r"max_?(completion_|output_?|new_)?tokens"):
            self._most_output = limit // 2
            return True
        return False


def clean_message(message: Message) -> Message:
    """A message without what providers refuse: CrewAI's own keys, half a surrogate pair, non-JSON arguments."""
    clean: Message = {key: message[key] for key in ("role", "content", "tool_call_id") if key in message}
    if clean.get("content"):
        clean["content"] = replace_surrogates(clean["content"])
    for call in message.get("tool_calls") or []:
        function = call["function"] | {"arguments": replace_surrogates(call["function"]["arguments"])}
        try:
            json.loads(function["arguments"])
        except ValueError:
            function["arguments"] = compact({"not_json": function["arguments"]} if function["arguments"] else {})
        clean.setdefault("tool_calls", []).append(call | {"function": function})
    return clean


def _format(body: dict[str, Any]) -> str:
    return str(body.get("response_format", {}).get("type", ""))


def _add_to_system(messages: list[Message], text: str) -> list[Message]:
    system = [messages[0]["content"]] if messages[0]["role"] == "system" else []
    return [{"role": "system", "content": "\n\n".join([*system, text])}, *messages[len(system) :]]


def _change_task(messages: list[Message], change: Callable[[str], str]) -> list[Message]:
    """The messages with the text of the first user message changed."""
    at = next(number for number, message in enumerate(messages) if message["role"] == "user")
    return [*messages[:at], messages[at] | {"content": change(messages[at]["content"])}, *messages[at + 1 :]]


def _without_boilerplate(task: str) -> str:
    for words, shorter in SAID_BY_SCHEMA.items():
        task = task.replace(words, shorter, 1)
    return task.removesuffix(CLOSING)


def _describe_tools(request: Request) -> str:
    lines = [
        f"- {tool['name']}: {tool.get('description', '')} Arguments: {compact(tool.get('parameters', {}))}"
        for tool in (tool["function"] for tool in request.tools)
    ]
    how = 'To use a tool, reply with only this JSON: {"tool": NAME, "arguments": {...}}'
    otherwise = "You must use a tool now." if request.require_tool else "When you need no tool, give your answer."
    return "\n".join(["Your tools:", *lines, how, otherwise])


def _call_schema(tools: Sequence[dict[str, Any]]) -> Schema:
    choices: list[Schema] = []
    definitions: Schema = {}
    for tool in (tool["function"] for tool in tools):
        arguments = strict(tool.get("parameters") or {"type": "object", "properties": {}})
        definitions |= arguments.pop("$defs", {})
        name = {"type": "string", "enum": [tool["name"]]}
        choices.append(strict({"type": "object", "properties": {"tool": name, "arguments": arguments}}))
    schema = choices[0] if len(choices) == 1 else {"type": "object", "anyOf": choices}
    return schema | ({"$defs": definitions} if definitions else {})


def _tool_turns_as_text(request: Request) -> list[Message]:
    """Tool calls and results as plain messages, for a model without tools and for a last turn that offers none."""
    messages: list[Message] = []
    names = {}
    for message in request.messages:
        role, lines = message["role"], [message.get("content") or ""]
        for call in message.get("tool_calls") or []:
            name, arguments = call["function"]["name"], call["function"]["arguments"]
            names[call["id"]] = name
            as_json = f'{{"tool":"{name}","arguments":{arguments}}}'
            lines.append(as_json if request.tools else f"I used {name} with {arguments}.")
        if role == "tool":
            role, lines = "user", [f"Result of {names.get(message['tool_call_id'], 'the tool')}:", *lines]
        if messages and messages[-1]["role"] == role:  # many chat templates need the roles to alternate
            lines.insert(0, messages.pop()["content"] + "\n")
        messages.append({"role": role, "content": "\n".join(filter(None, lines))})
    return messages
