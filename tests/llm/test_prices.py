"""A cap on money holds whatever is known of the price, and whatever becomes of a call."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import child_process
from support.crew_builder import summary
from support.fake_provider import Answer, Failure, FakeProvider, Reset, Stall
from support.fault_helpers import busy, chain, healthy, printed_command, second_gets
from support.gateway_harness import GatewayHarness

from copydesk.errors import Interrupted, LimitReached, ProviderError
from copydesk.llm import client
from copydesk.llm.catalog import model_info
from copydesk.runs.usage import usage


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(client, "FIRST_WAIT", 0.0002)


def ask_until_stopped(mine, calls, text="Write."):
    def ask(number):
        with suppress(LimitReached, ProviderError):
            return mine.ask(f"{time.monotonic()} {number}", [{"role": "user", "content": text}])

    with ThreadPoolExecutor(8) as pool:
        return list(pool.map(ask, range(calls)))


@pytest.mark.parametrize(
    ("reported", "cost"),
    [
        ({"cost": 0.0123}, 0.0123),
        ({"cost": 0}, 0),
        ({"cost": 0.001, "is_byok": True, "cost_details": {"upstream_inference_cost": 0.02}}, 0.021),
        ({"cost": 0.02, "is_byok": False, "cost_details": {"upstream_inference_cost": 0.02}}, 0.02),
        ({"cost": -1}, (10 * 2 + 10 * 8) / 1e6),
        ({}, (10 * 2 + 10 * 8) / 1e6),
    ],
)
def test_the_cost_that_a_provider_reports_is_charged(harness, provider, reported, cost):
    provider.respond = lambda received: Answer("Hi.", usage={"prompt_tokens": 10, "completion_tokens": 10, **reported})
    mine = harness("openrouter/openai/gpt-4.1", base_url=provider.url)
    mine.ask()
    assert usage(mine.journal.events())["cost_usd"] == cost


@settings(max_examples=12)
@given(
    model=st.sampled_from(["openrouter/some/model", "openrouter/openai/gpt-4.1"]),
    price=st.floats(0.1, 10),
    ratio=st.integers(1, 8),
    fee=st.sampled_from([0, 0, 0.11]),
    words=st.integers(1, 2000),
    chance=st.randoms(use_true_random=True),
)
def test_parallel_calls_keep_to_the_cap_at_a_price_that_only_replies_give(
    harness, provider, model, price, ratio, fee, words, chance
):
    billed = []

    def respond(received):
        time.sleep(chance.random() / 100)
        output = chance.randint(1, received.output_limit)
        billed.append(cost := fee or price * (received.prompt_tokens + ratio * output) / 1e6)
        return Answer("Done.", usage={"completion_tokens": output, "cost": cost})

    provider.respond = respond
    mine = harness(model, {"limits": {"max_cost": 0.5}}, base_url=provider.url)
    ask_until_stopped(mine, 8, "word " * words)
    ask_until_stopped(GatewayHarness(mine.spec, mine.journal.run_dir), 8, "word " * words)
    assert 0 < sum(billed) <= 0.5 and usage(mine.journal.events())["cost_usd"] == pytest.approx(sum(billed))


def test_a_model_with_no_price_is_bound_by_tokens_and_the_run_says_so(cli, crew, provider):
    provider.respond = lambda received: Answer("Done.", usage={"completion_tokens": received.output_limit})
    result = cli("--config", crew(chain()), "--model", "openai/home-made", "--output", "out", "--max-cost", 0.05)
    assert result.code == 3 and "may use 5,000 tokens" in result.err.partition("first: done")[0]
    spent = summary()["usage"]
    assert spent["cost_usd"] is None and 4000 < spent["prompt_tokens"] + spent["completion_tokens"] <= 5000
    assert "cost unknown" in cli(*printed_command(result)).out


def test_an_assumed_price_does_not_undercut_a_limit_on_tokens(harness, provider):
    provider.respond = lambda received: Answer("Done.", usage={"completion_tokens": 600_000})
    mine = harness("openai/home-made", {"limits": {"max_tokens": 2_000_000}})
    assert mine.ask().text == mine.ask("second").text


@pytest.mark.parametrize(
    ("model", "start", "short", "long"), [("gpt-5.5", 272_000, 30, 45), ("dashscope/qwen-flash", 256_000, "0.4", 2)]
)
def test_the_long_prompt_price_is_only_for_a_prompt_that_can_reach_it(harness, model, start, short, long):
    info = model_info(harness(model).spec, "mine")
    assert (info.max_prices(start - 1).output, info.max_prices(start + 1).output) == (Decimal(short), Decimal(long))


@pytest.mark.parametrize("model", ["openai/gpt-5.5", "openrouter/anthropic/claude-opus-5.5"])
def test_a_dear_model_works_side_by_side_under_a_small_cap(harness, provider, model):
    mine, together = harness(model, {"limits": {"max_cost": 0.5}}, base_url=provider.url), threading.Barrier(3)
    mine.ask()
    provider.respond = lambda received: str(together.wait(20))
    assert all(ask_until_stopped(mine, 3, "word " * 1000))


def test_a_model_that_thinks_gets_no_call_too_short_to_finish_in(harness, provider):
    def respond(received):
        output = min(received.output_limit, 3100)
        counts = {"completion_tokens": output, "completion_tokens_details": {"reasoning_tokens": min(output, 3000)}}
        return Answer("Done.", usage=counts) if output > 3000 else Answer("", "length", usage=counts)

    provider.respond = respond
    mine = harness("openai/gpt-5.5", {"limits": {"max_cost": 0.45}})
    assert len(list(filter(None, ask_until_stopped(mine, 8)))) == len(provider.requests) == 4


@settings(max_examples=12)
@given(
    cap=st.floats(0.02, 0.3),
    words=st.integers(1, 1500),
    resumes=st.integers(1, 3),
    chance=st.randoms(use_true_random=True),
)
def test_calls_that_are_cut_off_never_take_the_bill_past_the_cap(harness, provider, cap, words, resumes, chance):
    billed, lost = [], []

    def respond(received):
        whole = Answer("Done.", usage={"completion_tokens": received.output_limit})
        reply = chance.choice([Reset(), Failure(504), busy(503), whole])
        if reply != busy(503):
            (billed if reply is whole else lost).append((2 * received.prompt_tokens + 8 * received.output_limit) / 1e6)
        return reply

    provider.respond = respond
    mine = harness(settings={"limits": {"max_cost": cap}})
    for _ in range(resumes):
        ask_until_stopped(GatewayHarness(mine.spec, mine.journal.run_dir), 4, "word " * words)
    spent = usage(mine.journal.events())
    assert spent["cost_usd"] == pytest.approx(sum(billed)) and spent["lost_calls"] == len(lost)
    assert 0 < sum(billed + lost) <= spent["charged_usd"] + 1e-9 <= cap + 2e-9


def test_a_request_that_never_arrived_costs_nothing(harness):
    with FakeProvider() as gone:
        pass
    mine = harness(base_url=gone.url)
    with pytest.raises(ProviderError):
        mine.ask()
    assert usage(mine.journal.events())["charged_usd"] == 0


def test_interrupting_again_and_again_does_not_pass_the_cap(harness, provider):
    first = harness(settings={"limits": {"max_cost": 0.08}})
    provider.respond = lambda received: mine.gateway.stop() or Stall()
    with pytest.raises(LimitReached, match=r"spent \$0.00 of its \$0.08, with \$0.0\d+ more counted for calls that"):
        for _ in range(7):
            with suppress(Interrupted):
                (mine := GatewayHarness(first.spec, first.journal.run_dir)).ask()
    assert sum(2 * each.prompt_tokens + 8 * each.output_limit for each in provider.requests) / 1e6 <= 0.08


def test_a_call_in_flight_when_the_process_is_killed_is_shown_apart(cli, crew, provider):
    provider.respond = second_gets(lambda received: process.kill() or Stall())
    process = child_process.start("--config", crew(chain()), "--output", "out")
    process.join(200)
    provider.respond = healthy
    assert "for 1 call with no reply" in cli("resume", "out").out
    spent = summary()["usage"]
    assert (spent["calls"], spent["lost_calls"]) == (3, 1) and spent["cost_usd"] < 0.01 < spent["lost_cost_usd"]
    assert spent["by_task"]["second"]["lost_cost_usd"] == spent["lost_cost_usd"]
    assert cli("show", "out").out.count("call with no reply: editor") == 1
