"""Limits on money, tokens, time and rate hold, however many calls run at once."""

import shutil
import threading
import time
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.crew_builder import AGENTS, summary
from support.fake_provider import Answer, Drip, Stall
from support.fake_roles import competent
from support.fault_helpers import (
    asked,
    busy,
    chain,
    healthy,
    printed_command,
    reported_cost,
    reported_tokens,
    second_gets,
)

import copydesk
from copydesk.errors import LimitReached


def run_parallel(count, text="Write."):
    return "".join(
        f"t{n}: {{description: {text}, expected_output: Text., agent: writer, context: []}}\n" for n in range(count)
    )


@pytest.mark.parametrize("process", ["sequential", "hierarchical"])
@pytest.mark.parametrize(
    ("flag", "limit", "spent"), [("--max-cost", 0.03, reported_cost), ("--max-tokens", 5000, reported_tokens)]
)
def test_a_limit_stops_the_run_and_the_printed_command_finishes_it(cli, crew, provider, process, flag, limit, spent):
    whole = "".join(f"{number:04d} " for number in range(1600))

    def respond(received):
        so_far = [
            message.get("content") or "" for message in received.body["messages"] if message["role"] == "assistant"
        ]
        return healthy(received) if received.tools else whole.removeprefix("".join(so_far))

    provider.respond = respond
    result = cli("--config", crew(chain()), "--process", process, "--output", "out", flag, limit)
    assert result.code == 3 and limit / 3 < spent(provider) <= limit
    assert summary()["status"] == "partial"

    sent = len(provider.requests)
    assert cli("resume", "out").code == 3 and len(provider.requests) == sent  # earlier spending counts

    assert cli(*printed_command(result)).code == 0
    assert Path("out/report.md").read_text().strip() == whole.strip()
    assert len(asked(provider, "ONE")) == 1
    assert summary()["usage"]["cost_usd"] == pytest.approx(reported_cost(provider))


def test_a_report_stopped_at_a_limit_resumes_to_the_same_report(cli, provider):
    provider.respond = competent
    whole = copydesk.run(output="whole")
    limit = reported_tokens(provider) * 3 // 4
    provider.requests.clear()
    result = cli("--output", "out", "--max-tokens", limit)
    assert result.code == 3 and reported_tokens(provider) <= limit
    assert cli(*printed_command(result)).code == 0
    assert Path("out/report.md").read_text() == whole.path.read_text()


@settings(max_examples=8)
@given(
    text=st.builds(str.__mul__, st.sampled_from(["Write.", "Viết về cà phê. ", "1 2 3 4 5 "]), st.integers(1, 300)),
    limit=st.fixed_dictionaries({"max_cost": st.floats(0.02, 0.12)})
    | st.fixed_dictionaries({"max_tokens": st.integers(5000, 20_000)}),
    concurrency=st.integers(2, 16),
    chance=st.randoms(use_true_random=True),  # the provider's threads draw from it
)
def test_parallel_calls_never_pass_a_limit(crew, provider, text, limit, concurrency, chance):
    def respond(received):
        time.sleep(chance.random() / 100)
        most = received.body["max_tokens"]
        return chance.choice([busy(503), *(Answer("Done.", usage={"completion_tokens": n}) for n in (most, most // 2))])

    provider.respond = respond
    provider.requests.clear()
    shutil.rmtree("out", ignore_errors=True)
    with pytest.raises(LimitReached):
        copydesk.run(config=crew(run_parallel(16, text)), output="out", concurrency=concurrency, **limit)
    usage = summary()["usage"]
    spent = usage["cost_usd"] if "max_cost" in limit else usage["prompt_tokens"] + usage["completion_tokens"]
    assert usage["calls"] == sum(received.answered for received in provider.requests)
    assert 0 < spent <= next(iter(limit.values()))


def test_a_call_that_does_not_fit_yet_waits_for_those_in_flight(crew, provider):
    provider.respond = lambda received: time.sleep(0.05) or "Done."
    copydesk.run(config=crew(run_parallel(6)), max_tokens=10_000)  # room for two worst cases
    assert len(provider.requests) == 6 and provider.peak <= 2


@pytest.mark.parametrize("limit", ["max_cost: 0.0001", "max_tokens: 100"])
def test_a_tasks_own_limit_stops_it_and_can_be_lifted(cli, crew, provider, limit):
    provider.respond = healthy
    result = cli("--config", crew(chain(f"limits: {{{limit}}}")), "--output", "out")
    assert result.code == 3 and "Task 'second'" in result.err and len(provider.requests) == 1
    assert cli(*printed_command(result)).code == 0


@pytest.mark.parametrize(
    ("fault", "second", "agents", "flags"),
    [
        (Stall(), "", AGENTS, ["--timeout", 1]),
        (Drip(), "limits: {timeout: 0.3}", AGENTS, []),
        (Stall(), "", AGENTS + "  max_execution_time: 0.3\n", ["--process", "hierarchical"]),
    ],
    ids=["run", "task", "agent"],
)
def test_a_deadline_ends_a_call_that_never_would(cli, crew, provider, fault, second, agents, flags):
    provider.respond = second_gets(fault)
    result = cli("--config", crew(chain(second), agents), "--output", "out", *flags)
    assert result.code == 3 and "time limit" in result.err
    provider.respond = second_gets(lambda received: time.sleep(0.35) or "Slow, but done.")
    assert cli(*printed_command(result)).code == 0


def test_fifty_tasks_at_once_all_get_through_a_rate_limit(crew, provider):
    lock, served = threading.Lock(), []

    def three_in_a_tenth_of_a_second(received):
        with lock:
            if sum(at > time.monotonic() - 0.1 for at in served) >= 3:
                return busy(wait=0.1)
            served.append(time.monotonic())
        return "Done."

    provider.respond = three_in_a_tenth_of_a_second
    assert len(copydesk.run(config=crew(run_parallel(50)), concurrency=50).outputs) == 50
    assert 50 < len(provider.requests) < 150


def test_retry_after_holds_back_every_call_to_the_endpoint(crew, provider):
    told_to_wait = threading.Event()

    def respond(received):
        if "Write." in received.text and not told_to_wait.is_set():
            while len(provider.requests) < 2:
                time.sleep(0.01)
            return busy(wait=0.6)
        assert told_to_wait.wait(30)
        return "Done."

    provider.respond = respond
    hooks = copydesk.Hooks(on_event=lambda event: event.kind == "wait" and told_to_wait.set())
    copydesk.run(config=crew(chain() + run_parallel(1)), hooks=hooks)
    refused = next(received for received in provider.requests if not received.answered)
    assert all(received.started >= refused.ended + 0.6 for received in provider.requests[2:])


@pytest.mark.parametrize(
    ("agents", "settings"),
    [(AGENTS.replace("editor:", "  max_rpm: 2\neditor:"), ""), (AGENTS, ", max_rpm: 2")],
    ids=["agent", "endpoint"],
)
def test_requests_a_minute_can_be_capped(crew, provider, agents, settings):
    config = crew(run_parallel(3), agents, f"models: {{mine: {{model: openai/gpt-4.1{settings}}}}}")
    with pytest.raises(LimitReached, match="would have to wait"):
        copydesk.run(config=config, model="mine", timeout=30)
    assert len(provider.requests) == 2


def test_cost_follows_what_the_provider_reported(cli, crew, provider):
    details = {"prompt_tokens_details": {"cached_tokens": 600}, "completion_tokens_details": {"reasoning_tokens": 50}}
    provider.respond = lambda received: Answer(
        "Done.", usage={"prompt_tokens": 1000, "completion_tokens": 200, **details}
    )
    settings = """
        currency: {code: VND, per_usd: 25100}
        models: {own: {model: openai/gpt-4.1, prices: {input: 1, output: 10, cached_input: 0.1}}}
    """
    result = cli("--config", crew(chain(), AGENTS + "  llm: own\n", settings), "--output", "out")
    usage = summary()["usage"]
    assert (usage["calls"], usage["cached_tokens"], usage["reasoning_tokens"]) == (3, 1800, 150)
    assert usage["by_task"]["first"]["cost_usd"] == (400 * 2 + 600 * 0.5 + 200 * 8) / 1e6
    assert usage["by_agent"]["editor"] == usage["by_model"]["own"]
    assert usage["by_model"]["own"]["cost_usd"] == (400 * 1 + 600 * 0.1 + 200 * 10) / 1e6
    assert "$0.0079 (197 VND)" in result.out
