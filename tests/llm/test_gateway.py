"""The gateway against providers that differ in what they accept."""

import json
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from email.utils import formatdate

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import KEY
from support.fake_provider import Answer, Drip, Failure, FakeProvider, Raw, calls, in_turn
from support.fault_helpers import busy
from support.gateway_harness import BOOK, HELLO, SHAPED, TOOL, GatewayHarness, after_tool, response_format

from copydesk.errors import ConfigError, Interrupted, LimitReached, ProviderError, ProviderUnusable, TaskFailed
from copydesk.llm import client
from copydesk.llm.catalog import model_info
from copydesk.llm.gateway import ping, preflight
from copydesk.runs.events import Waited
from copydesk.runs.step_name import StepName
from copydesk.runs.usage import money, usage


def test_a_schema_is_sent_once_and_strictly(harness, provider):
    provider.respond = lambda received: BOOK
    assert json.loads(harness().ask(**SHAPED).text) == BOOK
    (received,) = provider.requests
    assert received.body["response_format"]["json_schema"]["strict"] and received.body["messages"] == HELLO
    assert received.schema["$defs"]["Chapter"]["required"] == ["title", "pages"] and "title" not in received.schema


@pytest.mark.parametrize("refused", [["json_schema"], ["json_schema", "json_object"]])
def test_a_refused_format_gives_way_to_a_plainer_one_and_is_remembered(harness, provider, refused):
    no = Failure(400, "This response_format type is unavailable now")
    provider.respond = lambda received: no if response_format(received) in refused else BOOK
    mine = harness()
    assert mine.ask(**SHAPED).text == mine.ask("second", **SHAPED).text
    assert len(provider.requests) == len(refused) + 2 and "first" in provider.requests[-1].schema["properties"]


def test_a_schema_that_the_provider_ignores_goes_into_the_prompt(harness, provider):
    provider.respond = lambda received: BOOK if "$defs" in received.text else "A fine book."
    mine = harness()
    assert mine.ask(**SHAPED).text == mine.ask("second", **SHAPED).text and len(provider.requests) == 3


def test_a_schema_leaves_room_for_tool_calls(harness, provider):
    provider.respond = in_turn(calls(("look_up", {"word": "trà"})), BOOK)
    mine = harness()
    history = after_tool(HELLO, mine.ask(tools=[TOOL], **SHAPED))
    assert json.loads(mine.ask(messages=history, tools=[TOOL], **SHAPED).text) == BOOK
    assert all(received.schema and not response_format(received) for received in provider.requests)


@settings(max_examples=20)
@given(
    title=st.lists(st.sampled_from(["{", "}", '"', "```", "</think>", "\n", "ồ", "\\"]), max_size=8).map("".join),
    indent=st.sampled_from([None, 2]),
    around=st.sampled_from(["%s", "Sure {x}:\n```json\n%s", "%s\n```\nDone }", "Sure {x}:\n```json\n%s\n```\nDone }"]),
    data=st.data(),
)
def test_json_is_found_whole_or_not_at_all(harness, provider, title, indent, around, data):
    book = {"first": {"title": title, "pages": 1}, "rest": [BOOK["first"]]}
    text = json.dumps(book, indent=indent, ensure_ascii=False)
    provider.respond = in_turn(text[: data.draw(st.integers(1, len(text) - 1))], around % text)
    assert json.loads(harness().ask(str(len(provider.requests)), schema=SHAPED["schema"]).text) == book


def test_tools_are_emulated_for_a_model_without_them(harness, provider):
    replies = in_turn({"tool": "look_up", "arguments": {"word": "trà"}}, "It means tea.")
    provider.respond = lambda received: (
        Failure(400, "tiny does not support tools") if received.tools else replies(received)
    )
    mine = harness()
    reply = mine.ask(tools=[TOOL], require_tool=True)
    assert reply.tool_calls[0]["function"] == {"name": "look_up", "arguments": '{"word":"trà"}'}
    assert provider.requests[-1].schema["properties"]["arguments"]["properties"]["word"]["maxLength"] == 40
    assert mine.ask(messages=after_tool(HELLO, reply), tools=[TOOL]).text == "It means tea."
    assert provider.requests[-1].body["messages"][-1] == {"role": "user", "content": "Result of look_up:\nTea."}


def test_reasoning_goes_back_with_its_tool_call_even_after_a_resume(harness, provider):
    turn = calls(("look_up", {"word": "trà"}))
    turn.fields["reasoning_content"] = "I should look."
    turn.fields["tool_calls"][0]["extra_content"] = {"google": {"thought_signature": "abc"}}
    provider.respond = in_turn(turn, "Tea.")
    first = harness()
    first.ask(tools=[TOOL])
    resumed = GatewayHarness(first.spec, first.journal.run_dir)
    resumed.ask(messages=after_tool(HELLO, resumed.ask(tools=[TOOL])), tools=[TOOL])
    sent = provider.requests[1].body["messages"][2]
    assert sent["reasoning_content"] == "I should look." and sent["tool_calls"] == turn.fields["tool_calls"]


@pytest.mark.parametrize(
    ("complaint", "accepts"),
    [
        ("Unsupported value: 'temperature'", lambda body: "temperature" not in body),
        ("Thinking mode does not support this tool_choice", lambda body: "tool_choice" not in body),
        ("'max_tokens' is not supported. Use 'max_completion_tokens' instead", lambda body: "max_tokens" not in body),
        ("max_tokens is too large", lambda body: body["max_tokens"] <= 1024),
    ],
)
def test_a_refused_parameter_is_mended(harness, provider, complaint, accepts):
    provider.respond = lambda received: calls(("look_up", {})) if accepts(received.body) else Failure(400, complaint)
    assert harness("openai/home-made").ask(tools=[TOOL], require_tool=True, temperature=0.2).tool_calls


def test_the_output_limit_is_clamped_to_the_models(harness, provider):
    harness().ask(max_tokens=1_000_000)
    assert provider.requests[0].body["max_tokens"] == 32_768


def test_ollama_is_given_its_window_and_may_not_truncate(harness, provider):
    reply = {"model": "q", "message": {"role": "assistant", "content": "Hi."}, "done": True, "done_reason": "stop"}
    provider.respond = lambda received: Raw(json.dumps(reply | {"prompt_eval_count": 9, "eval_count": 2}))
    mine = harness("ollama/q", base_url=provider.url.removesuffix("/v1"))
    assert mine.ask().text == "Hi." and usage(mine.journal.events())["cost_usd"] == 0
    body = provider.requests[0].body
    assert body["options"]["num_ctx"] == 16_384 and body["truncate"] is False


def test_ollama_at_its_openai_address_is_reached_through_its_own_api(harness):
    model = model_info(harness("openai/q", base_url="http://localhost:11434/v1").spec, "mine")
    assert (model.provider, model.address) == ("ollama_chat", "http://localhost:11434")


def test_anthropic_gets_a_cache_mark_and_its_thinking_back(harness, provider):
    thinking = {"type": "thinking", "thinking": "I should look.", "signature": "abc"}
    use = {"type": "tool_use", "id": "toolu_1", "name": "look_up", "input": {"word": "trà"}}
    counts = {
        "input_tokens": 10,
        "cache_read_input_tokens": 100,
        "cache_creation_input_tokens": 1000,
        "output_tokens": 1,
    }
    reply = {"id": "m", "model": "claude-sonnet-4-5", "role": "assistant", "stop_reason": "tool_use", "usage": counts}
    provider.respond = in_turn(busy(529), Raw(json.dumps(reply | {"content": [thinking, use]})))
    mine = harness("claude-sonnet-4-5", base_url=provider.url.removesuffix("/v1"))
    history = after_tool(HELLO, mine.ask(tools=[TOOL]))
    spent = usage(mine.journal.events())
    assert (spent["prompt_tokens"], spent["cost_usd"]) == (1110, (10 * 3 + 100 * 0.3 + 1000 * 3.75 + 15) / 1e6)
    assert mine.journal.events(Waited)[0].seconds == 0
    mine.ask(messages=history, tools=[TOOL])
    body = provider.requests[-1].body
    assert "cache_control" in body["system"][0] and body["messages"][1]["content"] == [thinking, use]


def test_deepseek_is_asked_for_a_json_object(harness, provider):
    provider.respond = in_turn("   ", BOOK)
    assert json.loads(harness("deepseek/deepseek-chat", base_url=provider.url).ask(**SHAPED).text) == BOOK
    assert {response_format(received) for received in provider.requests} == {"json_object"}


def gemini_429(detail):
    return Raw(json.dumps([{"error": {"code": 429, "message": "Exhausted", "details": [detail]}}]), 429)


@pytest.mark.parametrize(
    ("model", "fault"),
    [
        ("openai/gpt-4.1", lambda: busy(wait=formatdate(time.time() + 46, usegmt=True))),
        ("openai/gpt-4.1", lambda: Failure(503, headers={"retry-after-ms": 45_000})),
        ("deepseek/deepseek-chat", lambda: busy(wait=45)),
        ("openai/gemini", lambda: gemini_429({"retryDelay": "45.8s"})),
        ("gemini/gemini-2.5-pro", lambda: gemini_429({"retryDelay": "45.8s"})),
    ],
)
def test_each_way_of_asking_for_a_wait_is_understood(harness, provider, model, fault):
    provider.respond = lambda received: fault()
    with pytest.raises(LimitReached, match=r"wait 4\d s"):
        harness(model, {"limits": {"timeout": 30}}, base_url=provider.url).ask()


def test_a_daily_quota_is_not_retried(harness, provider):
    provider.respond = lambda received: gemini_429({"violations": [{"quotaId": "GenerateRequestsPerDayPerProject"}]})
    with pytest.raises(ProviderUnusable, match="daily quota"):
        harness("gemini/gemini-2.5-pro", base_url=provider.url).ask()
    assert len(provider.requests) == 1


def test_a_server_that_is_not_there_is_reported_soon(harness, monkeypatch):
    monkeypatch.setattr(client, "FIRST_WAIT", 0.001)
    with FakeProvider() as gone:
        pass
    with pytest.raises(ProviderError, match=r"cannot be reached.*Tried 4 times"):
        harness(base_url=gone.url).ask()


def test_fallbacks_are_tried_in_order_noted_and_replayed(harness, provider):
    provider.respond = lambda received: {"gpt-4.1": busy(503), "b": Failure(401), "c": "From c."}[received.model]
    mine = harness(fallbacks=["openai/b", "openai/c"])
    assert (
        mine.ask().text
        == mine.ask("second").text
        == GatewayHarness(mine.spec, mine.journal.run_dir).ask().text
        == "From c."
    )
    assert [received.model for received in provider.requests] == ["gpt-4.1", "gpt-4.1", "b", "c", "c"]
    assert "Used the fallback 'openai/c'" in mine.notes()


def test_a_long_conversation_keeps_its_task_and_latest_turn(harness, provider):
    def respond(received):
        assert received.prompt_tokens + received.body["max_tokens"] <= 4000 or received.model == "cheap"
        return "I looked things up." if received.model == "cheap" else calls(("look_up", {"word": "trà"}))

    provider.respond = respond
    mine, history = harness(settings={"summary_llm": "openai/cheap"}, context_window=4000), HELLO
    for turn in range(12):
        history = after_tool(history, mine.ask(messages=history, tools=[TOOL]), f"Turn {turn}. " + "word " * 400)
    last = provider.requests[-1].text
    assert all(words in last for words in ("Hello.", "I looked things up.", "Turn 10.")) and "Turn 0." not in last
    assert "Summarised" in mine.notes() and sum(received.model == "cheap" for received in provider.requests) <= 5


def test_an_unknown_window_is_learnt_from_the_providers_refusal(harness, provider):
    def respond(received):
        if received.prompt_tokens > 1500:
            return Failure(400, "prompt is too long: 1600 tokens > 1500 maximum")
        return calls(("look_up", {})) if received.tools else "In short."

    provider.respond = respond
    mine, history = harness("openai/home-made"), HELLO
    for _ in range(8):
        history = after_tool(history, mine.ask(messages=history, tools=[TOOL]), "word " * 300)
    assert sum(not received.answered for received in provider.requests) == 1


def test_a_first_prompt_that_cannot_fit_is_not_sent(harness, provider):
    with pytest.raises(ProviderError, match="takes 1,000 in all"):
        harness(context_window=1000).ask(messages=[{"role": "user", "content": "word " * 1000}])
    assert not provider.requests


def test_a_prompt_that_only_our_estimate_finds_too_long_is_left_to_the_provider(harness):
    assert harness("openai/gpt-4").ask(messages=[{"role": "user", "content": "Cà phê sữa đá. " * 800}]).text == "Done."


def test_a_failure_that_its_task_survived_replays_the_same(harness, provider):
    first = harness()
    for mine in (first, GatewayHarness(first.spec, first.journal.run_dir)):
        with mine.gateway.task_scope(StepName("first"), "writer"), pytest.raises(TaskFailed):
            mine.ask(**SHAPED)
    assert len(provider.requests) == 3


def test_an_earlier_runs_reply_is_free(harness, provider):
    first = harness()
    first.ask()
    second = GatewayHarness(first.spec, earlier=first.journal)
    assert second.ask().text == GatewayHarness(first.spec, second.journal.run_dir).ask().text == "Done."
    assert len(provider.requests) == 1 and usage(second.journal.events())["calls"] == 0


def test_replay_and_the_catalogue_do_not_import_litellm(harness):
    mine = harness()
    mine.ask()
    script = f"""
import sys
from pathlib import Path
from copydesk.llm.gateway import Gateway, Journal, Request, Spec, preflight
preflight(spec := Spec.model_validate_json({mine.spec.model_dump_json()!r}))
reply = Gateway(spec, Journal(Path({str(mine.journal.run_dir)!r}))).complete(Request("first", "", "", "mine", {HELLO}))
print(reply.text, "litellm" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "Done. False\n"


def test_stop_ends_a_call_and_closes_its_connection(harness, provider):
    mine = harness()
    provider.respond = lambda received: threading.Timer(0.1, mine.gateway.stop).start() or Drip()
    with pytest.raises(Interrupted):
        mine.ask()
    for _ in range(500):
        time.sleep(0 if provider.requests[0].ended else 0.02)
    assert provider.requests[0].ended


def test_the_clock_ends_a_tool_but_stops_for_a_person(harness):
    gateway = harness(settings={"limits": {"timeout": 0.4}}).gateway
    with gateway.paused():
        time.sleep(0.45)
    assert gateway.within_deadline(lambda: "in time") == "in time"
    with pytest.raises(LimitReached, match=r"time limit of 0\.4 s"):
        gateway.within_deadline(threading.Event().wait)


def test_calls_in_flight_keep_to_the_concurrency(harness, provider):
    provider.respond = lambda received: time.sleep(0.05) or "Done."
    spec = harness().spec
    mine = GatewayHarness(spec.model_copy(update={"options": spec.options.model_copy(update={"concurrency": 3})}))
    with ThreadPoolExecutor(12) as pool:
        list(pool.map(mine.ask, "abcdefghijkl"))
    assert len(provider.requests) == 12 and provider.peak <= 3


def test_a_purse_is_asked_before_each_call_and_told_its_cost(harness, provider):
    class SharedBudget(list):
        def reserve(self, cost):
            self.append(cost)
            return len(self) > 1

        def settle(self, reserved, spent):
            self.extend([reserved, spent])

    provider.respond = lambda received: Answer("Done.", usage={"prompt_tokens": 10, "completion_tokens": 10})
    harness(shared_budget=(shared_budget := SharedBudget())).ask()
    assert shared_budget == [shared_budget[0]] * 3 + [Decimal("0.0001")] and shared_budget[0] > 4096 * 8e-6


def test_a_model_on_this_machine_is_not_reached_through_a_proxy(harness, provider, monkeypatch):
    with FakeProvider() as proxy:
        monkeypatch.setenv("HTTP_PROXY", proxy.url.removesuffix("/v1"))
        harness(base_url=provider.url.replace("127.0.0.1", "localhost")).ask()
    assert (len(provider.requests), len(proxy.requests)) == (1, 0)


def test_an_endpoint_gets_only_the_key_that_it_names(harness, provider, monkeypatch):
    monkeypatch.setenv("OTHER_KEY", " other-key\n")
    harness(base_url=provider.url).ask()
    harness(base_url=provider.url, api_key_env="OTHER_KEY").ask()
    unnamed, named = (received.headers["authorization"] for received in provider.requests)
    assert KEY not in unnamed and named == "Bearer other-key"


@pytest.mark.parametrize(
    ("endpoint", "words"),
    [
        ({"model": "claude-sonnet-4-5"}, "Set ANTHROPIC_API_KEY"),
        ({"api_key_env": "WORK_KEY"}, "Set WORK_KEY"),
        ({"fallbacks": ["gemini/gemini-2.5-pro"]}, "Set GEMINI_API_KEY"),
        ({"api_key_env": "PASTED_KEY"}, "curly quote"),
    ],
)
def test_a_missing_key_is_reported_before_any_work(harness, monkeypatch, endpoint, words):
    monkeypatch.setenv("PASTED_KEY", "“sk-123”")
    with pytest.raises(ConfigError, match=words):
        preflight(harness(**endpoint).spec)


def test_ping_tries_each_model_with_one_tiny_call(harness, provider):
    provider.respond = lambda received: Failure(503) if received.model == "b" else "OK"
    problems = ping(harness(fallbacks=["openai/b"]).spec)
    assert problems["mine"] is None and "503" in problems["openai/b"]
    assert [received.body["max_tokens"] for received in provider.requests] == [16, 16]


@pytest.mark.parametrize(
    ("cost", "currency", "text"),
    [
        (None, ("VND", 25_000), "unknown"),
        (0, None, "$0.00"),
        (0.5, None, "$0.50"),
        (0.000012, None, "$0.000012"),
        (1234.5, ("VND", Decimal(25_000)), "$1,234.50 (30,862,500 VND)"),
        (0.0123, ("EUR", 0.9), "$0.0123 (0.0111 EUR)"),
    ],
)
def test_money_never_shows_something_as_nothing(cost, currency, text):
    assert money(cost, currency) == text
