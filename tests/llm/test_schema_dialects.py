"""Each provider is sent as much of a request's schema as it accepts, and each model gets to read it."""

import json
from typing import Literal

import pytest
from pydantic import BaseModel, Field
from support.fake_provider import Failure
from support.gateway_harness import HELLO, TOOL, response_format

from copydesk.engine.reply_schema import narrow


class Ruling(BaseModel):
    cites: list[str] = Field(min_length=1, max_length=3, description="The lines that bear on it.")
    reason: str = Field(max_length=200)
    mood: Literal["sure", "unsure"]


class Rulings(BaseModel):
    rulings: dict[str, Ruling]


REPLY = {"rulings": {}}


def schema_with(ids):
    return narrow(Rulings, {"cites": [f"B{n}" for n in range(ids)], "rulings": list("12345")})


@pytest.fixture
def sent(harness, provider):
    def send(model, ids=60):
        provider.respond = lambda received: REPLY
        harness(model, base_url=provider.url).ask(schema=schema_with(ids))
        return provider.requests[-1]

    return send


@pytest.mark.parametrize(
    ("model", "ids", "has_ids", "has_bounds", "is_in_prompt"),
    [
        ("openai/qwen3", 2000, True, True, True),
        ("hosted_vllm/qwen3", 2000, True, True, True),
        ("lm_studio/qwen3", 2000, True, True, True),
        ("openai/gpt-4.1", 200, True, True, False),
        ("openai/gpt-4.1", 2000, False, True, False),
        ("openrouter/openai/gpt-4.1", 200, True, True, False),
        ("openrouter/anthropic/claude-sonnet-5.5", 5, False, False, False),
        ("openrouter/google/gemini-2.5-pro", 60, True, False, False),
        ("openrouter/google/gemini-2.5-pro", 200, False, False, False),
        ("groq/openai/gpt-oss-120b", 60, True, False, True),
    ],
)
def test_a_schema_is_sent_as_far_as_its_provider_accepts(sent, model, ids, has_ids, has_bounds, is_in_prompt):
    received = sent(model, ids)
    cites = received.schema["$defs"]["Ruling"]["properties"]["cites"]
    assert ('"B1"' in json.dumps(received.schema)) == has_ids == ("$ref" in cites["items"])
    assert ("maxItems" in cites) == has_bounds != ("maxItems: 3" in cites["description"])
    assert ("The lines that bear on it." in received.text) == is_in_prompt
    assert received.schema["properties"]["rulings"]["required"] == list("12345") and "unsure" in str(received.schema)


def test_the_schema_ends_the_prompt_without_what_the_grammar_enforces(sent):
    received = sent("openai/qwen3")
    assert received.text.startswith("\n".join(message["content"] for message in HELLO))
    assert "unsure" in received.text and not any(word in received.text for word in ("B59", "maxItems", "maxLength"))


def test_claude_gets_one_schema_whatever_the_ids(sent):
    assert sent("openrouter/anthropic/claude-sonnet-5.5", 5).schema == sent("openrouter/anthropic/claude-5", 9).schema


def test_a_refused_schema_is_first_tried_without_its_bounds(harness, provider):
    no = Failure(400, "Failed to parse grammar: number of repetitions exceeds sane defaults")
    provider.respond = lambda received: no if '"maxLength":' in json.dumps(received.schema) else REPLY
    harness("openai/qwen3").ask(schema=schema_with(5))
    assert list(map(response_format, provider.requests)) == ["json_schema"] * 2
    assert '"maxLength":200' in provider.requests[1].text


def test_a_provider_that_would_refuse_a_long_argument_is_only_told_of_the_bound(harness, provider):
    harness("groq/openai/gpt-oss-120b", base_url=provider.url).ask(tools=[TOOL])
    (tool,) = provider.requests[0].body["tools"]
    assert tool["function"]["parameters"]["properties"]["word"] == {"type": "string", "description": "(maxLength: 40)"}


@pytest.mark.parametrize(
    ("model", "sent_as"),
    [
        ("openai/gpt-4.1", {"type": "integer", "minimum": 1, "maximum": 60}),
        ("openai/qwen3", {"type": "integer", "minimum": 1, "maximum": 60}),
        ("groq/openai/gpt-oss-120b", {"$ref": "#/$defs/Choice1"}),
        ("openrouter/anthropic/claude-sonnet-5.5", {"type": "integer"}),
    ],
)
def test_numbered_ids_are_a_range_where_the_provider_holds_a_reply_to_one(harness, provider, model, sent_as):
    provider.respond = lambda received: {"cites": [1], "reason": "", "mood": "sure"}
    harness(model, base_url=provider.url).ask(schema=narrow(Ruling, {"cites": range(1, 61)}))
    assert provider.requests[0].schema["properties"]["cites"]["items"] == sent_as
