"""Replies that hosted providers are documented to give, replayed over HTTP."""

import json

import pytest
from support.crew_builder import AGENTS
from support.fake_provider import Answer, Failure, Raw, calls, in_turn
from support.fake_roles import competent
from support.fault_helpers import chain
from support.gateway_harness import BOOK, HELLO, SHAPED, TOOL, after_tool, response_format

from copydesk.errors import ConfigError, LimitReached, ProviderError, ProviderUnusable, UnusableReply
from copydesk.llm import client
from copydesk.llm.catalog import model_info
from copydesk.llm.gateway import preflight
from copydesk.runs.usage import usage

CLAUDE = "openrouter/anthropic/claude-sonnet-5.5"


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(client, "FIRST_WAIT", 0.0002)


@pytest.fixture
def hosted(harness, provider):
    def build(model, settings=None, **endpoint):
        address = provider.url.removesuffix("/v1") if model.startswith("anthropic/") else provider.url
        return harness(model, settings, base_url=address, **endpoint)

    return build


def error(status, message, /, **more):
    return Raw(json.dumps({"error": {"message": message, "code": status, **more}}), status)


def upstream(message):
    """An objection as OpenRouter passes it on."""
    raw = json.dumps({"type": "error", "error": {"type": "invalid_request_error", "message": message}})
    return error(400, "Provider returned error", metadata={"raw": raw, "provider_name": "Anthropic"})


def from_anthropic(*content):
    counts = {"input_tokens": 10, "output_tokens": 1}
    reply = {"id": "m", "model": "claude", "role": "assistant", "stop_reason": "end_turn", "usage": counts}
    return Raw(json.dumps(reply | {"content": content}))


def from_gemini(finish, text=None):
    content = {"content": {"role": "model", "parts": [{"text": text}]}} if text else {}
    counts = {"promptTokenCount": 5, "totalTokenCount": 6, "candidatesTokenCount": 1}
    return Raw(json.dumps({"candidates": [{"finishReason": finish, "index": 0, **content}], "usageMetadata": counts}))


def test_claude_through_openrouter_writes_a_report_with_no_call_refused(cli, provider, monkeypatch):
    def respond(received):
        sent = json.dumps(received.body.get("response_format"))
        refused = [word for word in ("maxItems", "minLength", "maxLength", "maximum") if f'"{word}":' in sent]
        return (
            upstream(f"For 'array' type, property '{refused[0]}' is not supported") if refused else competent(received)
        )

    monkeypatch.setenv("OPENROUTER_API_BASE", provider.url)
    monkeypatch.setenv("OPENROUTER_API_KEY", "router-key")
    provider.respond = respond
    assert cli("--model", CLAUDE, "--max-cost", "0.50").code == 0
    assert all(received.answered for received in provider.requests)


def test_an_objection_that_openrouter_wraps_is_learnt_from_or_shown(hosted, provider):
    no_choice = upstream("deepseek-reasoner does not support this tool_choice")
    provider.respond = lambda received: no_choice if "tool_choice" in received.body else calls(("look_up", {}))
    assert hosted("openrouter/deepseek/deepseek-r1").ask(tools=[TOOL], require_tool=True).tool_calls
    provider.respond = lambda received: upstream('The "moon" is in the wrong phase')
    with pytest.raises(ProviderError, match='Provider returned error: The "moon" is in the wrong phase'):
        hosted(CLAUDE).ask()


@pytest.mark.parametrize(
    ("message", "field"),
    [
        ("No endpoints found that support tool use. To learn more about provider routing, visit: ...", "tools"),
        ("No endpoints found that support the provided 'tool_choice' value.", "tool_choice"),
    ],
)
def test_a_404_for_want_of_a_feature_is_no_unknown_model(hosted, provider, message, field):
    call = {"tool": "look_up", "arguments": {"word": "trà"}}
    provider.respond = lambda received: error(404, message) if field in received.body else call
    assert hosted("openrouter/some/model").ask(tools=[TOOL], require_tool=True).tool_calls


def test_an_account_that_can_afford_a_shorter_reply_is_asked_for_that(hosted, provider):
    low = (
        "This request requires more credits, or fewer max_tokens. You requested up to 16384 tokens, but can only afford"
    )
    provider.respond = lambda received: error(402, f"{low} 3919.") if received.output_limit > 3919 else "Done."
    mine = hosted(CLAUDE)
    assert mine.ask().text == mine.ask("second").text
    assert [each.output_limit for each in provider.requests] == [16_384, 3919, 3919]
    provider.respond = lambda received: error(402, f"{low} 12.")
    with pytest.raises(ProviderUnusable, match="out of credit"):
        mine.ask("third")


GEMINI_QUOTA = (
    "You exceeded your current quota, please check your plan and billing details. For more information on this error, "
    "head to: https://ai.google.dev/gemini-api/docs/rate-limits. To monitor your current usage, head to: "
    "https://ai.dev/usage?tab=rate-limit.\n* Quota exceeded for metric: generativelanguage.googleapis.com/"
    "generate_content_free_tier_requests, limit: 20, model: gemini-2.5-flash\nPlease retry in 2.140386s."
)


@pytest.mark.parametrize(
    ("model", "fault", "words"),
    [
        ("openrouter/a/b:free", error(429, "Rate limit exceeded: free-models-per-day."), "free-models-per-day"),
        (
            "gemini/gemini-2.5-flash",
            error(429, GEMINI_QUOTA, details=[{"violations": [{"quotaId": "GenerateRequestsPerDayPerProject"}]}]),
            "limit: 20",
        ),
    ],
)
def test_a_daily_quota_says_so_at_once(hosted, provider, model, fault, words):
    provider.respond = lambda received: fault
    with pytest.raises(ProviderUnusable, match=f"daily quota.*{words}.*Resume tomorrow"):
        hosted(model).ask()
    assert len(provider.requests) == 1


def test_geminis_429_is_a_wait_of_at_least_a_second_whatever_digits_it_holds(hosted, provider):
    busy = error(429, GEMINI_QUOTA, status="RESOURCE_EXHAUSTED", details=[{"retryDelay": "0s"}])
    provider.respond = lambda received: busy
    with pytest.raises(LimitReached, match="would have to wait 1 s"):
        hosted("gemini/gemini-2.5-flash", {"limits": {"timeout": 0.99}}).ask()


@pytest.mark.parametrize(("model", "status", "plan"), [("groq/openai/gpt-oss-120b", 413, 8000), ("gpt-5", 429, 10_000)])
def test_a_request_too_large_for_a_minute_is_made_smaller_for_good(hosted, provider, model, status, plan):
    def respond(received):
        size = received.prompt_tokens + received.output_limit
        words = f"Request too large for model on tokens per minute (TPM): Limit {plan}, Requested {size}, please reduce"
        return Failure(status, words, "tokens", "rate_limit_exceeded") if size > plan else "Done."

    provider.respond = respond
    mine = hosted(model)
    assert mine.ask().text == mine.ask("second", max_tokens=32_768).text == "Done."
    assert len(provider.requests) == 3 and mine.gateway.room("mine") < plan


@pytest.mark.parametrize("code", ["json_validate_failed", "tool_use_failed"])
def test_one_generation_that_groq_rejects_is_tried_again_and_three_cost_only_the_step(hosted, provider, code):
    bad = Failure(400, "Generated JSON does not match the expected schema. Please adjust your prompt.", code=code)
    provider.respond = in_turn(bad, BOOK, bad)
    mine = hosted("groq/openai/gpt-oss-120b")
    assert json.loads(mine.ask(**SHAPED).text) == BOOK and provider.requests[0].body == provider.requests[1].body
    with pytest.raises(UnusableReply):
        mine.ask("second", **SHAPED)


def test_a_reply_that_gemini_stops_as_recitation_is_tried_again(hosted, provider):
    provider.respond = in_turn(from_gemini("RECITATION"), from_gemini("STOP", "Done."))
    assert hosted("gemini/gemini-2.5-flash").ask().text == "Done."


def thinker(received):
    """Thinks for 5,000 tokens, and does not count them apart."""
    if (limit := received.output_limit) <= 5000:
        return Answer("", "length", {"reasoning_content": "Hm."}, {"completion_tokens": limit})
    return Answer("Done.", fields={"reasoning_content": "Hm."}, usage={"completion_tokens": 5002})


@pytest.mark.parametrize("window", [None, 16_384])
def test_a_model_that_turns_out_to_think_gets_room_from_then_on(harness, provider, window):
    provider.respond = thinker
    mine = harness("openai/qwen3", context_window=window)
    assert [mine.ask(step).text for step in "abc"] == ["Done."] * 3
    assert type(mine)(mine.spec, mine.journal.run_dir).ask("resumed").text == "Done."
    assert len(provider.requests) == 5 and not any("shorter" in received.text for received in provider.requests)
    assert usage(mine.journal.events())["reasoning_tokens"] > 4 * 4900


@pytest.mark.parametrize("model", ["openai/gpt-5.5", "openai/qwen3", "openrouter/some/model", "azure/deployment"])
def test_reasoning_effort_is_sent_and_an_agents_own_wins(cli, crew, provider, model):
    agents = AGENTS + "  reasoning_effort: high\n"
    models = {"mine": {"model": model, "base_url": provider.url, "reasoning_effort": "low"}}
    assert cli("--config", crew(chain(), agents, json.dumps({"models": models})), "--model", "mine").code == 0
    assert [received.body["reasoning_effort"] for received in provider.requests] == ["low", "high", "low"]
    assert provider.requests[0].output_limit == 16_384


def test_reasoning_effort_is_dropped_for_a_model_that_refuses_it(harness, provider):
    no = Failure(400, "Unrecognized request argument supplied: reasoning_effort")
    provider.respond = lambda received: no if "reasoning_effort" in received.body else "Done."
    assert harness("openai/plain", reasoning_effort="low").ask().text == "Done."


def test_openrouter_gets_its_reasoning_details_back_on_the_message(hosted, provider):
    turn = calls(("look_up", {}))
    turn.fields["reasoning_details"] = [{"type": "reasoning.encrypted", "data": "abc"}]
    provider.respond = in_turn(turn, "Tea.")
    mine = hosted("openrouter/google/gemini-3.1-pro-preview")
    mine.ask(messages=after_tool(HELLO, mine.ask(tools=[TOOL])), tools=[TOOL])
    assert provider.requests[1].body["messages"][2]["reasoning_details"] == turn.fields["reasoning_details"]


def test_reasoning_is_kept_from_a_provider_that_refuses_it(hosted, provider):
    turn = calls(("look_up", {}))
    turn.fields["reasoning_content"] = "I should look."
    no = Failure(400, "messages.2.assistant.reasoning_content: property 'reasoning_content' is unsupported")
    replies = in_turn(turn, "Tea.")
    provider.respond = lambda received: no if "reasoning_content" in json.dumps(received.body) else replies(received)
    mine = hosted("cerebras/gpt-oss-120b")
    assert mine.ask(messages=after_tool(HELLO, mine.ask(tools=[TOOL])), tools=[TOOL]).text == "Tea."


@pytest.mark.parametrize("model", ["anthropic/claude-sonnet-5-5", CLAUDE])
def test_claude_caches_the_history_of_a_turn_with_tools(hosted, provider, model):
    provider.respond = lambda received: "Hi." if model == CLAUDE else from_anthropic({"type": "text", "text": "Hi."})
    mine = hosted(model)
    mine.ask(tools=[TOOL])
    mine.ask("second")
    assert ["cache_control" in json.dumps(each.body["messages"][-1]) for each in provider.requests] == [True, False]
    assert "cache_control" not in json.dumps(HELLO) + str(mine.journal.events())


def test_a_claude_that_refuses_a_forced_tool_gets_the_schema_in_its_prompt(hosted, provider):
    no = error(400, 'tool_choice: type "tool" and "any" are not supported for this model.')
    answer = from_anthropic({"type": "text", "text": json.dumps(BOOK)})
    provider.respond = lambda received: no if "tool_choice" in received.body else answer
    assert json.loads(hosted("anthropic/claude-next-9").ask(**SHAPED).text) == BOOK
    assert len(provider.requests) == 2 and not response_format(provider.requests[1]) and provider.requests[1].schema


@pytest.mark.parametrize(
    ("name", "expected"),
    [("gemini-2.5-flash", "gemini"), ("google/gemini-2.5-flash", "gemini"), ("claude/claude-sonnet-5-5", "anthropic")],
)
def test_crewais_names_for_providers_are_understood(harness, name, expected):
    model = model_info(harness(name).spec, "mine")
    assert model.provider == expected and model.prices


def test_azure_needs_its_address_and_key_before_any_work(harness, provider, monkeypatch):
    for variable, value in {"AZURE_API_BASE": provider.url, "AZURE_API_KEY": "azure-key"}.items():
        with pytest.raises(ConfigError, match=f"Set {variable}"):
            preflight(harness("azure/deployment").spec)
        monkeypatch.setenv(variable, value)
    assert harness("azure/deployment").ask().text == "Done." and provider.requests[0].headers["api-key"] == "azure-key"


def test_a_model_past_its_end_date_is_named_by_check_and_by_the_404(cli, hosted, provider):
    assert "end date of 'openai/o3-mini' is 2026-10-23" in cli("check", "--model", "openai/o3-mini").out
    provider.respond = lambda received: error(404, "model: claude-sonnet-4-5")
    with pytest.raises(ProviderUnusable, match="end date is 2026-11-30"):
        hosted("anthropic/claude-sonnet-4-5").ask()
