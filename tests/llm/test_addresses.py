"""A password or key in an address reaches its server and nothing else."""

import base64
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from crewai import LLM
from crewai.tools import BaseTool
from support.fake_provider import Failure, calls
from support.fault_helpers import chain, healthy, second_gets

from copydesk.config.load import load
from copydesk.config.options import Options
from copydesk.crew import CopydeskCrew
from copydesk.errors import ProviderError

SECRET = "hunter2-hunter2"
BASIC = base64.b64encode(f"me:{SECRET}".encode()).decode()


@pytest.fixture(params=["userinfo", "query"])
def address(request, provider):
    return (
        provider.url.replace("//", f"//me:{SECRET}@") if request.param == "userinfo" else f"{provider.url}?t={SECRET}"
    )


def echo(status):
    return lambda received: Failure(status, f"No: {received.path} {received.headers['authorization']} {SECRET}")


def assert_kept_secret(provider, *results):
    stored = [path for path in Path().rglob("*") if path.is_file() and path.name != "crew.yaml"]
    everything = b"".join(map(Path.read_bytes, stored)) + "".join(r.out + r.err for r in results).encode()
    assert SECRET.encode() not in everything and BASIC.encode() not in everything
    assert all(SECRET in each.path or BASIC in each.headers["authorization"] for each in provider.requests)


@pytest.fixture
def config(crew, address):
    return crew(chain(), crew=f"models: {{mine: {{model: openai/gpt-4.1, base_url: '{address}'}}}}")


def test_a_resume_finds_the_secret_in_crew_yaml_or_in_a_variable(cli, config, provider, address, monkeypatch):
    provider.respond = second_gets(echo(500), echo(401))
    failed = cli("--config", config, "--model", "mine", "--output", "out")
    again = cli("resume", "out")
    (config / "crew.yaml").unlink()
    lost = cli("resume", "out")
    assert (failed.code, again.code, lost.code) == (1, 1, 2) and "any variable" in lost.err
    monkeypatch.setenv("OFFICE", address)
    provider.respond = healthy
    assert cli("resume", "out").code == 0
    assert_kept_secret(provider, failed, again, lost, cli("show", "out"))


def test_an_llm_given_in_python_keeps_its_secret_and_its_effort_through_a_resume(crew, provider, address):
    def build():
        mine = CopydeskCrew(config=config, output="out")
        for name in ("writer", "editor"):
            mine.agent(name).llm = LLM(model="openai/gpt-5.5", base_url=address, api_key="k", reasoning_effort="low")
        return mine

    config, provider.respond = crew(chain()), second_gets(echo(401), healthy)
    with pytest.raises(ProviderError):
        build().crew().kickoff()
    assert build().crew().replay("out").raw == "Finished THREE."
    assert_kept_secret(provider)
    assert {received.body["reasoning_effort"] for received in provider.requests} == {"low"}


def test_a_batch_stores_no_secret(cli, config, provider):
    (config / "tasks.yaml").write_text("one: {description: 'Write on {topic}.', expected_output: Text, agent: writer}")
    Path("rows.csv").write_text("topic\ntea\n")
    result = cli("batch", "rows.csv", "--config", config, "--model", "mine", "--output", "out")
    assert result.code == 0 and provider.requests
    assert_kept_secret(provider, result)


def test_a_password_that_breaks_the_address_is_refused_unquoted(cli, crew, provider):
    address = provider.url.replace("//", f"//me:{SECRET}/x@")
    config = crew(chain(), crew=f"models: {{mine: {{model: openai/b, base_url: '{address}'}}}}")
    result = cli("--config", config, "--model", "mine")
    assert result.code == 2 and "%2F" in result.err and SECRET not in result.err


def test_an_mcp_servers_address_is_kept_secret_too(cli, crew, provider):
    config = crew(chain("tools: [far]"), crew=f"tools: {{far: {{mcp: {{url: '{provider.url}/mcp?t={SECRET}'}}}}}}")
    assert SECRET not in load(Options(config=config)).model_dump_json()
    result = cli("--config", config)
    assert result.code == 2 and "did not start" in result.err and SECRET not in result.err


@pytest.mark.parametrize(
    "entry",
    [
        f"crewai: Any, args: {{api_key: {SECRET}}}",
        f"crewai: Any, args: {{config: {{login: {{Password: {SECRET}}}}}}}",
        f"crewai: Any, args: {{headers: {{X-Firm: {SECRET}}}}}",
        f"crewai: Any, args: {{db_uri: 'postgresql+psycopg://me:{SECRET}@db/sales'}}",
        f"crewai: Any, args: {{source: 'Server=db;Pwd={SECRET}'}}",
        f"mcp: {{command: run, args: [--token, {SECRET}]}}",
        f"mcp: {{command: run, args: [--api-key={SECRET}]}}",
    ],
)
def test_a_secret_among_a_tools_arguments_is_not_saved(crew, provider, entry):
    config = crew(chain("tools: [far]"), crew=f"tools: {{far: {{{entry}}}}}")
    assert SECRET not in load(Options(config=config)).model_dump_json()


def test_a_resume_reads_a_tools_secret_from_crew_yaml(cli, crew, provider, monkeypatch):
    class Locked(BaseTool):
        name: str = "locked"
        description: str = "Looks things up."
        api_key: str
        max_tokens: int

        def _run(self):
            keys.append((self.api_key, self.max_tokens))
            raise ValueError(f"{self.api_key} is refused")

    keys, entry = [], f"tools: {{far: {{crewai: Locked, args: {{api_key: {SECRET}, max_tokens: 5}}}}}}"
    monkeypatch.setitem(sys.modules, "crewai_tools", SimpleNamespace(Locked=Locked))
    config = crew(chain("tools: [far]"), crew=entry)
    provider.respond = second_gets(Failure(401), calls(("far", {})), healthy)
    assert cli("--config", config, "--output", "out").code == 1
    (config / "crew.yaml").write_text(entry.replace("5", "6"))
    changed = cli("resume", "out")
    assert changed.code == 2 and "tools.far.args" in changed.err
    (config / "crew.yaml").write_text(entry)
    assert cli("resume", "out").code == 0 and keys == [(SECRET, 5)]
    assert not any(SECRET.encode() in path.read_bytes() for path in Path("out").rglob("*") if path.is_file())
