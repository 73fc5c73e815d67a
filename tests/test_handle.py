"""`copydesk.start`: a run that can be watched and cancelled, in a project of the caller's choice."""

import os
import shutil
import threading
from pathlib import Path

import pytest
from support.crew_builder import echo, sent, summary, task_of, tasks
from support.fake_provider import FakeProvider, Stall

import copydesk
from copydesk.runs.events import TaskFinished, TaskStarted


def test_a_run_is_named_at_once_and_watched_from_its_first_event(provider, crew):
    go_on = threading.Event()
    provider.respond = lambda received: go_on.wait(30) and echo(received)
    handle = copydesk.start(config=crew(tasks(a={}, b={})))
    assert Path("runs", handle.id).samefile(handle.run_dir)
    assert next(event for event in handle.events() if isinstance(event, TaskStarted)).step == "a"
    with pytest.raises(TimeoutError):
        handle.result(timeout=0.01)
    go_on.set()
    assert [event.text for event in handle.events() if isinstance(event, TaskFinished)] == [
        "<output of a>",
        "<output of b>",
    ]
    assert handle.result().text == "<output of b>"


def test_a_cancelled_run_keeps_its_work_and_resumes(provider, crew):
    asked = threading.Event()
    provider.respond = lambda received: (asked.set() or Stall()) if task_of(received) == "b" else echo(received)
    handle = copydesk.start(config=crew(tasks(a={}, b={})))
    assert asked.wait(60)
    handle.cancel()
    with pytest.raises(copydesk.Interrupted):
        handle.result(30)
    assert summary(handle.run_dir)["status"] == "interrupted"
    provider.respond = echo
    assert copydesk.resume(handle.run_dir).text == "<output of b>"
    assert len(sent(provider, "a")) == 1


def test_cancelling_ends_the_wait_for_a_person(provider, crew):
    class Absent:
        asked = threading.Event()

        def review(self, subject, text):
            self.asked.set()
            threading.Event().wait(60)

    handle = copydesk.start(config=crew(tasks(a={"human_input": True})), hooks=copydesk.Hooks(person=Absent()))
    assert Absent.asked.wait(60)
    handle.cancel()
    with pytest.raises(copydesk.Interrupted):
        handle.result(10)


def test_wrong_yaml_is_raised_at_once(provider, crew):
    with pytest.raises(copydesk.ConfigError, match="no agent `nobody`"):
        copydesk.start(config=crew(tasks(a={"agent": "nobody"})))
    assert not Path("runs").exists()


def test_runs_of_two_projects_keep_their_own_folders_and_keys(crew):
    config, before = crew(tasks(a={})), dict(os.environ)
    with FakeProvider() as first, FakeProvider() as second:
        for name, fake in (("first", first), ("second", second)):
            shutil.copytree(config, f"{name}/config")
            Path(name, ".env").write_text(f"MODEL=openai/gpt-4.1\nOPENAI_BASE_URL={fake.url}\nOPENAI_API_KEY={name}\n")
        handles = [
            copydesk.start(project="first"),
            copydesk.start(project="second", environment={"OPENAI_API_KEY": "2"}),
        ]
        folders = [handle.result(60).run_dir.parent for handle in handles]
    assert folders == [Path(name, "runs").resolve() for name in ("first", "second")]
    assert [fake.requests[0].headers["authorization"] for fake in (first, second)] == ["Bearer first", "Bearer 2"]
    assert os.environ.get("MODEL") == before.get("MODEL")


def test_a_resume_leaves_no_report_file_that_it_did_not_write_again(provider, crew):
    provider.respond = echo
    run_dir = copydesk.run(config=crew(tasks(a={}))).run_dir
    for name in ("report-chart-3.png", "report-mine.pdf"):
        (run_dir / name).write_bytes(b"old")
    copydesk.start_resume(run_dir).result(60)
    assert sorted(path.name for path in run_dir.glob("report*")) == ["report-mine.pdf", "report.html", "report.md"]
