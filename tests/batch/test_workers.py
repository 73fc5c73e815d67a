"""`copydesk batch` and real worker processes, on a real PostgreSQL of the tests' own."""

import contextlib
import os
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
import threading
import time
from pathlib import Path

import pytest
from support import KEY, child_process
from test_batch import PRICED, TASKS, a_cent, answered, asked, reports, rows_file, summary

PASSWORD = secrets.token_hex(8)


class Postgres:
    def __init__(self, programs, home):
        self.programs, self.home = programs, home
        self.user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
        with socket.socket() as free:
            free.bind(("127.0.0.1", 0))
            self.port = free.getsockname()[1]
        self.url = f"postgresql://tests:{PASSWORD}@127.0.0.1:{self.port}/postgres"
        (home / "password").write_text(PASSWORD)
        if self.user:
            shutil.chown(home, self.user)
        self.run(
            "initdb", "-D", "data", "-U", "tests", "--pwfile=password", "-A", "password", "-E", "UTF8", "--no-sync"
        )

    def run(self, program, *args):
        done = subprocess.run([self.programs / program, *args], user=self.user, cwd=self.home, capture_output=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.decode()

    def control(self, action):
        settings = f"-p {self.port} -h 127.0.0.1 -k '' -F"
        self.run("pg_ctl", action, "-D", "data", "-l", "log", "-o", settings, "-m", "fast")


@pytest.fixture(scope="module")
def postgres():
    initdb = max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=shutil.which("initdb"))
    if not initdb or os.name != "posix":
        pytest.skip("PostgreSQL is not installed (on Debian: apt-get install postgresql).")
    with tempfile.TemporaryDirectory() as home:
        server = Postgres(Path(initdb).resolve().parent, Path(home))
        server.control("start")
        yield server
        server.control("stop")


@pytest.fixture
def start(postgres, provider, crew, monkeypatch):
    """Starts `copydesk ARGS`. Each process has a key of its own, by which the provider knows it."""
    crew(TASKS, crew=PRICED)
    monkeypatch.setenv("COPYDESK_DATABASE_URL", postgres.url)
    monkeypatch.delenv("OPENAI_API_KEY")
    processes = []

    def launch(name, *args, **limits):
        Path(name).mkdir()
        with contextlib.chdir(name), monkeypatch.context() as own:
            own.setenv("OPENAI_API_KEY", f"{KEY}-{name}")
            processes.append(child_process.start(*args, **limits))
        return processes[-1]

    yield launch
    for process in processes:
        process.kill()
        process.join()


def said(name):
    log = Path(name, "child.log")
    return log.read_text() if log.exists() else ""


def sender(received):
    return received.headers["authorization"].rpartition("-")[2]


def until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, [log.read_text() for log in Path().glob("*/child.log")]
        time.sleep(0.05)


def files(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def test_the_rows_of_a_killed_and_of_a_paused_worker_are_taken_over(start, provider, postgres, cli):
    workers = {name: start(name, "worker", "--lease", "3") for name in ("killed", "paused", "healthy")}
    until(lambda: all("waiting for rows" in said(name) for name in workers))
    fates = {"killed": signal.SIGKILL, "paused": signal.SIGSTOP}
    stuck, woken = set(), threading.Event()

    def respond(received):
        name, (task, branch) = sender(received), asked(received)
        if task == "Polish" and name != "healthy":
            stuck.add(branch)
            until(lambda: len(stuck) == 4)
            if fate := fates.pop(name, None):
                os.kill(workers[name].pid, fate)
            woken.wait(120)
            return "Stale."
        if name == "healthy":
            until(lambda: len(stuck) == 4)
        return a_cent(received)

    provider.respond = respond
    rows_file(*"ABCDEFGH")
    command = ["batch", "rows.csv", "--output", "out", "--model", "priced", "--parallel", 2, "--max-cost", 100]
    try:
        result = cli(*command)
        assert result.code == 0, result.err
        assert reports() == [f"Polish {branch}" for branch in "ABCDEFGH"]
        assert len(answered(provider)) == 16 and set(answered(provider).values()) == {1}
        assert {line["cost_usd"] for line in summary()} == {"0.020000"}
        assert "$0.20 spent" in result.err  # with the four calls that were cut off
    finally:
        woken.set()

    published, calls = files("out"), len(provider.requests)
    os.kill(workers["paused"].pid, signal.SIGCONT)
    until(lambda: said("paused").count(": interrupted") == 2)
    workers["paused"].terminate()
    workers["paused"].join()
    assert workers["paused"].exitcode == 130
    assert files("out") == published and len(provider.requests) == calls

    # The cap is kept across workers and rounds, and a restart of the server is waited out.
    postgres.control("restart")
    provider.respond = a_cent
    rows_file(*"ABCDEFGHIJ")
    assert cli(*command[:-1], 0.235).code == 3 and len(provider.requests) == calls + 3

    dump = postgres.run("pg_dump", postgres.url)
    assert "copydesk_batches" in dump and KEY not in dump and "pickle" not in dump
    assert not any(PASSWORD.encode() in path.read_bytes() for path in Path().rglob("*") if path.is_file())


def test_workers_go_on_without_the_command_which_can_be_run_again(start, provider, cli):
    rows_file(*"ABC")
    go_on = threading.Event()
    provider.respond = lambda received: go_on.wait(120) and a_cent(received)
    command = [
        "batch",
        Path("rows.csv").resolve(),
        "--output",
        Path("out").resolve(),
        "--config",
        Path("config").resolve(),
        "--parallel",
        2,
    ]
    first, _ = start("first", *command), start("worker", "worker")
    until(lambda: len(provider.requests) == 2)
    assert "Another `copydesk batch`" in cli(*command).err
    first.kill()
    first.join()
    threading.Timer(1.5, go_on.set).start()
    assert cli(*command).code == 0
    assert reports() == ["Polish A", "Polish B", "Polish C"]
    assert len(provider.requests) == 6 and {sender(request) for request in provider.requests} == {"worker"}


def test_a_stopped_worker_hands_over_and_one_without_a_key_halts_the_batch(start, provider, cli):
    rows_file("A")
    leaving = start("leaving", "worker", "--lease", 600)

    def respond(received):
        if sender(received) == "leaving":
            leaving.terminate()
            until(lambda: "Stopping" in said("leaving"))
            start("next", "worker", "--lease", 2)
        return a_cent(received)

    provider.respond = respond
    assert cli("batch", "rows.csv", "--output", "out").code == 0
    assert [(sender(r), asked(r)[0]) for r in provider.requests] == [("leaving", "Draft"), ("next", "Polish")]

    rows_file("B", "C")
    Path("config/crew.yaml").write_text("models: {other: {model: openai/gpt-4.1, api_key_env: OTHER_KEY}}")
    result = cli("batch", "rows.csv", "--output", "out", "--model", "other")
    assert result.code == 1 and socket.gethostname() in result.err and "Set OTHER_KEY" in result.err
    assert [line["status"] for line in summary()] == ["not started"] * 2


def test_a_worker_whose_disk_is_full_halts_the_batch_and_another_finishes_it(start, provider, cli):
    rows_file(*"AB")
    provider.respond = a_cent
    full = start("full", "worker", largest_file=60_000)
    result = cli("batch", "rows.csv", "--output", "out")
    assert result.code == 1 and "space" in result.err and "same command" in result.err
    full.kill()
    start("roomy", "worker")
    assert cli("batch", "rows.csv", "--output", "out").code == 0 and reports() == ["Polish A", "Polish B"]


@pytest.mark.parametrize(
    "address",
    [
        "postgresql://tests:hunter2@127.0.0.1:{port}/postgres",
        "postgresql://tests:x@hunter2@127.0.0.1:{port}/postgres",
        "postgresql://tests:hunter2",
        "hunter2",
    ],
)
def test_a_wrong_address_is_told_without_its_password(postgres, cli, monkeypatch, address):
    monkeypatch.setenv("COPYDESK_DATABASE_URL", address.format(port=postgres.port))
    result = cli("worker")
    assert result.code and "COPYDESK_DATABASE_URL" in result.err and "hunter2" not in result.err
