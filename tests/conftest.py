import os
import signal
import socket
import sys
from dataclasses import dataclass
from itertools import count
from textwrap import dedent

import pytest
from hypothesis import HealthCheck, settings
from support import KEY
from support.crew_builder import AGENTS
from support.fake_provider import FakeProvider

LOOPBACK = {"127.0.0.1", "::1", "localhost"}

network_blocked = False

# Property tests try the same examples in every run, and share their fixtures among them.
settings.register_profile("seeded", derandomize=True, database=None, deadline=None, suppress_health_check=HealthCheck)
settings.load_profile("seeded")


def refuse_network(event, args):
    if network_blocked and event in ("socket.connect", "socket.getaddrinfo"):
        address = args[1] if event == "socket.connect" else args
        if isinstance(address, tuple) and address[0] and os.fsdecode(address[0]) not in LOOPBACK:
            raise socket.gaierror(f"Tests may not reach {address[0]}.")


sys.addaudithook(refuse_network)
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores Ctrl-C, and tests send it


@pytest.fixture(autouse=True)
def isolated(tmp_path, tmp_path_factory, monkeypatch):
    """Each test has an empty working folder, cache and data, no real key, and no network beyond loopback."""
    global network_blocked
    before = dict(os.environ)
    monkeypatch.chdir(tmp_path)
    home = tmp_path_factory.mktemp("home")
    for name in before:
        if name == "MODEL" or name.upper().endswith(("_API_KEY", "_BASE_URL", "_API_BASE", "_PROXY")):
            del os.environ[name]
    os.environ.update(COPYDESK_CACHE=str(home / "cache"), COPYDESK_DATA=str(home / "data"))
    network_blocked = True
    yield
    network_blocked = False
    monkeypatch.undo()
    os.environ.clear()  # a test may have loaded a .env
    os.environ.update(before)


@pytest.fixture
def provider(isolated, monkeypatch):
    with FakeProvider() as fake:
        monkeypatch.setenv("OPENAI_BASE_URL", fake.url)
        monkeypatch.setenv("OPENAI_API_KEY", KEY)
        monkeypatch.setenv("MODEL", "openai/gpt-4.1")
        yield fake


@dataclass
class Result:
    code: int
    out: str
    err: str


@pytest.fixture
def cli(capsys):
    """Runs the command line in this process."""

    def invoke(*args):
        from copydesk.cli import main
        from copydesk.llm.provider import warm_up

        warm_up()  # in this process, behind the network guard
        capsys.readouterr()
        code = main([str(arg) for arg in args])
        return Result(code, *capsys.readouterr())

    return invoke


@pytest.fixture
def crew(tmp_path):
    """Writes YAML text to a config folder: `config` in the working folder, then `config2` and so on."""
    numbers = count(1)

    def write(tasks, agents=None, crew=None):
        number = next(numbers)
        folder = tmp_path / ("config" if number == 1 else f"config{number}")
        folder.mkdir(exist_ok=True)
        for name, text in {"tasks": tasks, "agents": agents or AGENTS, "crew": crew}.items():
            if text is not None:
                (folder / f"{name}.yaml").write_text(dedent(text), encoding="utf-8")
        return folder

    return write
