"""Choosing the model, and keeping its key."""

import os
import stat
from pathlib import Path

import pytest
from dotenv import dotenv_values
from support import KEY
from support.fake_provider import Failure, FakeProvider
from support.serving import serving

from copydesk.server.core.model_settings import export_other_settings

MODEL = "openai/gpt-4.1"


@pytest.fixture
def api():
    with serving() as client:
        client.choose = lambda model=MODEL, **more: client.put("/api/model", json={"model": model, **more})
        yield client


def test_a_key_is_saved_privately_tried_and_never_sent_back(api):
    assert api.get("/api/model").json()["model"] == "embedded"
    kept = '# Mine.\nNOTE="two\nlines"\n\n'
    Path(".env").write_text(f"{kept}export MODEL=old\nOTHER=1\nMODEL=older\nLAST=1")
    assert "OPENAI_API_KEY" in api.choose().json()["problem"]
    with FakeProvider() as provider:
        seen = [api.choose(key=f" {KEY}\n", base_url=provider.url), api.get("/api/model"), api.post("/api/model/try")]
        assert seen[1].json()["has_key"] and seen[2].json() == [{"model": MODEL, "problem": None}]
        assert provider.requests[0].headers["authorization"] == f"Bearer {KEY}"
        provider.respond = lambda received: Failure(401, f"Incorrect API key provided: {KEY}")
        seen += [api.post("/api/model/try"), api.choose(key=[KEY]), api.choose(key=f"{KEY} x")]
        assert seen[3].json()[0]["problem"]
    assert not any(KEY in response.text for response in seen)
    assert Path(".env").read_text().startswith(f"{kept}export MODEL={MODEL}\nOTHER=1\nLAST=1\n")
    assert stat.S_IMODE(Path(".env").stat().st_mode) == 0o600
    assert not api.choose(key="").json()["has_key"] and KEY not in Path(".env").read_text()


def test_no_value_sets_or_reads_another_variable(api):
    for text in ("a\nPYTHONPATH=x", "a\rB=x", "${HOME}", "a'b", 'a"b', "a #b", "a\0", "a\u2028B=x"):
        for choice in ({"model": f"openai/{text}"}, {"key": text}, {"base_url": f"http://localhost/{text}"}):
            assert api.choose(**choice).status_code == 422, choice
    assert api.choose("copydesk_database/x", base_url="http://localhost").status_code == 422
    assert api.choose("aws_secret/x", key="x").status_code == 422
    assert not Path(".env").exists()


def test_a_saved_key_does_not_follow_a_new_address(api, crew):
    first, second = "http://localhost:1/v1", "http://localhost:2/v1"
    api.choose(key=KEY, base_url=first)
    for model, address in ((MODEL, second), (MODEL, ""), ("mine", second)):
        assert api.choose(model, base_url=address).json().get("code") == "key_needed", address
    assert api.choose("openai/gpt-4o", base_url=first).json()["has_key"]
    assert api.choose(base_url=second, key="").status_code == 200
    assert dotenv_values(".env") == {"MODEL": MODEL, "OPENAI_BASE_URL": second}
    crew("a: {agent: writer, description: A., expected_output: A.}", crew="models: {b: {model: b, api_key_env: FIRM}}")
    assert api.choose("b", key=KEY).json()["key_name"] == "FIRM"
    assert "FIRM" in api.choose(base_url=first, key="another").json()["error"]


def test_what_the_environment_would_override_is_not_saved(api, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    assert api.choose(base_url="http://localhost:1/v1", key="another").json()["code"] == "set_elsewhere"
    assert api.choose().json()["has_key"]


def test_the_model_can_be_changed_after_a_start_that_read_the_file(api):
    Path(".env").write_text(f"MODEL=openai/gpt-4o\nOPENAI_API_KEY={KEY}\nSEARXNG_URL=http://localhost:1\n")
    export_other_settings(Path())
    assert os.environ["SEARXNG_URL"] and api.choose(key="another").json()["model"] == MODEL


def test_an_address_as_it_is_shown_can_be_sent_back_and_changes_nothing(api):
    for address in ("http://me:hunter2@localhost:1/v1?key=hunter2", "http://localhost:11434/v1"):
        Path(".env").write_text(text := f"MODEL=openai/qwen\nOPENAI_BASE_URL={address}\nOPENAI_API_KEY={KEY}\n")
        shown = api.get("/api/model").json()["base_url"]
        assert "hunter2" not in shown and api.choose("openai/qwen", base_url=shown).status_code == 200
        assert Path(".env").read_text() == text
