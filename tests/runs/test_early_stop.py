"""A run that is killed or stopped before its first call, while its documents are being read."""

import os
import signal
import time
from pathlib import Path

import pytest
from support import child_process
from support.crew_builder import summary
from support.fake_roles import competent
from support.files import folder_of
from support.readings import make_workers_obey_files
from support.serving import Client, serving

import copydesk
from copydesk.server.core import runs

QUESTION = "Did revenue and profit beat the quarter target?"
FACT = "Revenue and profit beat the quarter target."
SLOW, READER = Path("knowledge/slow.html"), Path("knowledge/.slow.pid")


@pytest.fixture(autouse=True)
def slow_folder(provider, monkeypatch):
    provider.respond = competent
    make_workers_obey_files(monkeypatch)
    folder_of(Path("knowledge"), {"year.md": FACT, SLOW.name: "!time.sleep(99)"})


def wait_for(find):
    deadline = time.monotonic() + 60
    while not (found := find()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


def find_reader():
    return int(wait_for(lambda: READER.exists() and READER.read_text()))


@pytest.mark.parametrize(("stop", "status"), [(signal.SIGKILL, "running"), (signal.SIGINT, "interrupted")])
def test_the_command_is_resumed_with_its_question_and_options(cli, stop, status):
    process = child_process.start("run", "--topic", QUESTION, "--format", "docx")
    try:
        find_reader()
        os.kill(process.pid, stop)
        process.join(30)
    finally:
        process.kill()
    (folder,) = Path("runs").iterdir()
    assert summary(folder)["status"] == status and QUESTION in cli("show", folder).out
    assert stop == signal.SIGKILL or f"copydesk resume {folder}" in Path("child.log").read_text()
    SLOW.unlink()
    assert cli("resume", folder).code == 0
    assert summary(folder)["report"]["citations"] and (folder / "report.docx").exists()
    assert not summary(folder)["notes"]


def test_a_killed_server_keeps_the_question(monkeypatch):
    monkeypatch.setenv("COPYDESK_TOKEN", token := "t" * 20)
    process = child_process.start("serve", "--port", 0, "--no-browser")
    try:
        address = wait_for(lambda: Path("child.log").exists() and Path("child.log").read_text()).partition("/?")[0]
        with Client(base_url=address, headers={"Authorization": f"Bearer {token}"}, timeout=60) as api:
            id = api.start(QUESTION)
    finally:
        process.kill()
        process.join(30)
    SLOW.unlink()
    with serving() as api:
        (run,) = api.get("/api/runs").json()["runs"]
        assert (run["id"], run["question"], run["status"]) == (id, QUESTION, "stopped")
        api.post(f"/api/runs/{id}/resume")
        assert api.finish(id)["report"]["citations"]


def test_an_uploaded_file_that_is_slow_to_read_has_a_run_that_can_be_stopped(monkeypatch):
    monkeypatch.setattr(runs, "_SECONDS_TO_BEGIN_A_CHECK", 0)
    with serving() as api:
        id = api.post("/api/verify", files={"file": ("scan.html", SLOW.read_bytes())}, timeout=20).json()["id"]
        stopped = api.post(f"/api/runs/{id}/stop").json()
    assert (stopped["status"], stopped["question"]) == ("stopped", "scan.html") and [*Path("runs").rglob("scan.html")]


def test_cancel_ends_the_reading_and_the_wait_for_another_run_that_reads(provider):
    reading = copydesk.start(QUESTION)
    reader, told = find_reader(), []
    waiting = copydesk.start(QUESTION, hooks=copydesk.Hooks(on_reading=lambda *counts: told.append(counts)))
    wait_for(lambda: told)
    checking = copydesk.start_verify(SLOW)
    for handle in (waiting, reading, checking):
        handle.cancel()
        assert handle.future.exception(10).run_dir == handle.run_dir
        assert summary(handle.run_dir)["status"] == "interrupted"
    with pytest.raises(ProcessLookupError):
        os.kill(reader, 0)
    again = copydesk.start_resume(reading.run_dir)
    again.cancel()
    assert again.future.exception(10).run_dir == reading.run_dir and not provider.requests


def test_a_run_that_is_refused_leaves_its_folder_as_it_was(cli, crew, monkeypatch):
    SLOW.unlink()
    Path("mine").mkdir()
    broken = crew("a: {agent: writer, description: Write., expected_output: Text., callback: 'gone:call'}")
    broken = broken.rename("broken")
    for flags in (["--file", "other.md"], ["--config", broken]):
        for output in ([], ["--output", "mine"]):
            assert cli("run", "--topic", QUESTION, *flags, *output).code == 2
    monkeypatch.delenv("OPENAI_API_KEY")
    monkeypatch.delenv("OPENAI_BASE_URL")
    assert "needs a key" in cli("run", "--topic", QUESTION).err
    assert not Path("runs").exists() and not [*Path("mine").iterdir()]
