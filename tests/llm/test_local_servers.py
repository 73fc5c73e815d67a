"""Models on the user's own hardware: keyless, slow, one call at a time, and blind to the schema that binds them."""

import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.crew_builder import summary
from support.fake_provider import Answer, Failure, Raw, Stall
from support.fake_roles import competent
from support.fault_helpers import chain
from support.gateway_harness import BOOK, SHAPED

from copydesk.errors import ProviderError
from copydesk.llm import client, embedded
from copydesk.llm.catalog import limits_in_force, model_info
from copydesk.runs.usage import usage


def test_the_model_named_local_writes_prose_for_nothing(cli, provider, monkeypatch):
    served = {"local": embedded.EmbeddedEndpoint("openai/local", provider.url, "its-own-key", 16_384)}
    monkeypatch.setattr(embedded, "endpoint", served.__getitem__)
    provider.respond = competent
    assert cli("--model", "local", "--output", "out").code == 0
    assert {received.headers["authorization"] for received in provider.requests} == {"Bearer its-own-key"}
    assert summary()["usage"]["cost_usd"] == 0 and "writer" in summary()["usage"]["by_agent"]


def test_a_crews_own_model_named_local_wins(cli, crew, provider):
    assert cli("--config", crew(chain(), crew="models: {local: {model: openai/b}}"), "--model", "local").code == 0
    assert provider.requests[0].model == "b"


@pytest.mark.parametrize("variable", ["OPENAI_BASE_URL", "OPENAI_API_BASE"])
def test_a_compatible_server_needs_no_key(cli, crew, provider, monkeypatch, variable):
    monkeypatch.delenv("OPENAI_API_KEY")
    monkeypatch.delenv("OPENAI_BASE_URL")
    flags = ["--config", crew(chain()), "--model", "openai/qwen3-8b"]
    assert "Set OPENAI_API_KEY" in cli(*flags).err
    monkeypatch.setenv(variable, provider.url)
    assert cli(*flags).code == 0 and len(provider.requests) == 3


@pytest.mark.parametrize(
    ("model", "address", "is_local"),
    [
        ("local", None, True),
        ("ollama/llama3.1", None, True),
        ("lm_studio/qwen", None, True),
        ("hosted_vllm/qwen", "https://models.example.com/v1", True),
        ("openai/qwen", "http://192.168.1.20:8000/v1", True),
        ("openai/qwen", "http://[::1]:8000/v1", True),
        ("openai/qwen", "http://gpu-box:8000/v1", True),
        ("openai/qwen", "https://models.example.com/v1", False),
        ("openai/gpt-4.1", "http://localhost:4000/v1", False),
        ("openrouter/qwen/qwen3-8b", "http://localhost:4000/v1", False),
    ],
)
def test_only_a_local_model_has_no_default_time_limit(harness, model, address, is_local):
    spec = harness(model, base_url=address).spec
    assert model_info(spec, "mine").is_local == is_local == (limits_in_force(spec).timeout is None)


def test_time_in_a_local_servers_queue_is_not_the_calls_own(harness, provider, monkeypatch):
    slot = threading.Lock()

    def one_at_a_time(received):
        with slot:
            time.sleep(0.25)
        return "Done."

    harness().ask()  # the first call of a process is slow
    provider.respond = one_at_a_time
    mine = harness("openai/qwen", call_timeout=1.2)
    with ThreadPoolExecutor(7) as pool:
        list(pool.map(mine.ask, "abcdefg"))
    assert len(provider.requests) == 1 + 7

    monkeypatch.setattr(client, "FIRST_WAIT", 0.001)
    provider.respond = lambda received: Stall()
    with pytest.raises(ProviderError, match="no answer within"):
        harness("openai/qwen", call_timeout=0.05).ask()


def test_json_that_lm_studio_files_under_reasoning_is_the_reply(harness, provider):
    provider.respond = lambda received: Answer("", fields={"reasoning_content": json.dumps(BOOK)})
    assert json.loads(harness("lm_studio/qwen3.5", base_url=provider.url).ask(**SHAPED).text) == BOOK
    assert len(provider.requests) == 1


def test_ollama_is_recognised_on_any_port_and_its_table_rows_are_ignored(harness, provider):
    provider.pages["/"] = "Ollama is running"
    reply = {"model": "q", "message": {"role": "assistant", "content": "Hi."}, "done": True, "done_reason": "stop"}
    provider.respond = lambda received: Raw(json.dumps(reply))
    harness("openai/llama3.1", reasoning_effort="none").ask()
    harness("ollama/llama3.1", base_url=provider.url).ask()
    assert [each.path for each in provider.requests] == ["/api/chat"] * 2 and provider.requests[0].body[
        "think"
    ] is False
    assert all(each.body["options"] == {"num_ctx": 16_384, "num_predict": 4096} for each in provider.requests)


@pytest.mark.parametrize(
    "pages",
    [
        {"/props": {"default_generation_settings": {"n_ctx": 4096}}},
        {"/v1/models": {"data": [{"id": "other", "max_model_len": 9}, {"id": "qwen", "max_model_len": 4096}]}},
        {"/props": "<html>", "/api/v0/models": {"data": [{"id": "qwen", "loaded_context_length": 4096}]}},
    ],
    ids=["llama.cpp", "vLLM", "LM Studio"],
)
def test_a_server_is_asked_for_its_window_and_is_then_known_to_be_free(harness, provider, pages):
    provider.pages = pages
    mine = harness("openai/qwen")
    mine.ask()
    assert mine.gateway.room("mine") == 4096 - 1024
    assert usage(mine.journal.events())["cost_usd"] == 0 and not mine.notes()


@pytest.mark.parametrize(
    "words",
    [
        "request (9000 tokens) exceeds the available context size (4096 tokens), try increasing it",
        "This model's maximum context length is 4096 tokens. However, you requested 9000 tokens",
        "Trying to keep the first 9000 tokens. However, the model is loaded with context length of only 4096 tokens",
        "the input length exceeds the context length",
    ],
    ids=["llama.cpp", "vLLM", "LM Studio", "no figure"],
)
def test_evidence_is_fitted_again_to_a_window_that_an_error_names(cli, crew, provider, tmp_path, words):
    (tmp_path / "knowledge").mkdir()
    for number in range(40):
        (tmp_path / f"knowledge/{number}.md").write_text(f"Tea of lot {number} is green. " * 30)
    provider.respond = lambda each: (
        Failure(400, words) if each.prompt_tokens + each.body["max_tokens"] > 4096 else "Ok."
    )
    config = crew("one: {description: Is tea green?, expected_output: Text., agent: writer, sources: 40}")
    result = cli("--config", config, "--model", "openai/qwen", "--output", "out")
    assert result.code == 0 and "is now kept to" in result.err and "is green" in provider.requests[-1].text
    sent = len(provider.requests)
    assert cli("resume", "out").code == 0 and len(provider.requests) == sent
