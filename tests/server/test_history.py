"""The history is the run folders, whoever made them, and a saved run gets no further than the project allows."""

import json
import shutil
import sqlite3
import threading
from contextlib import closing
from pathlib import Path

import pytest
from support import ROOT, child_process
from support.crew_builder import echo, sent, task_of, tasks
from support.fake_provider import Failure, Stall
from support.serving import serving

import copydesk


def statuses(api, **params):
    return {run["id"]: run["status"] for run in api.get("/api/runs", params=params).json()["runs"]}


def test_a_run_of_the_command_line_is_watched_and_resumed_once_its_process_is_killed(api, provider, crew):
    asked = threading.Event()
    provider.respond = lambda received: (asked.set() or Stall()) if task_of(received) == "b" else echo(received)
    crew(tasks(a={}, b={}))
    process = child_process.start("run", "--output", "runs/mine")
    try:
        assert asked.wait(90)
        assert statuses(api) == {"mine": "running"}
        assert [api.post(f"/api/runs/mine/{verb}").json()["code"] for verb in ("stop", "resume")] == ["running"] * 2
        events = api.events("mine")
        assert [step["state"] for step in next(events)[1]["steps"]] == ["done", "working"]
    finally:
        process.kill()
    assert [(name, run["status"], run["calls"]) for name, run in events][-1] == ("end", "stopped", 1)
    assert statuses(api) == {"mine": "stopped"}
    provider.respond = echo
    api.post("/api/runs/mine/resume")
    assert api.finish("mine")["text"].strip() == "<output of b>" and len(sent(provider, "a")) == 1


def test_runs_of_format_1_are_listed_downloaded_and_resumed(project):
    shutil.copytree(ROOT / "tests/released/format1", ".", dirs_exist_ok=True)
    shutil.unpack_archive("stored.zip")
    with serving() as api:
        listed = statuses(api)
        assert listed["finished-report"] == "done" and "stopped-report" in listed
        assert api.get("/api/runs/finished-report").json()["report"]["citations"][0]["lines"]
        assert "north pier" in api.get("/api/runs/finished-report/report.html").text
        assert api.get("/api/runs/finished-report/citations/1/original").status_code == 200
        assert api.post("/api/runs/stopped-report/resume").status_code == 200
        assert api.finish("stopped-report")["status"] == "done"


def test_the_history_is_paged_and_searched_and_survives_a_damaged_run(api, provider, crew):
    provider.respond = echo
    crew(tasks(a={}))
    for name, question in (("first", "Chi phí quý 4?"), ("second", "Revenue?")):
        copydesk.run(question, output=f"runs/{name}")
    assert list(statuses(api)) == ["second", "first"] and list(statuses(api, limit=1, offset=1)) == ["first"]
    assert list(statuses(api, words="QUY chi phi")) == ["first"]
    Path("runs/first/run.json").write_text('{"status": "done", "usage": 3}')
    Path("runs/notes").mkdir()
    assert statuses(api) == {"first": "failed", "second": "done"}
    assert api.post("/api/runs/first/resume").status_code == 200 and api.finish("first")["status"] == "done"


def test_no_id_or_link_leads_out_of_the_runs(api, provider, crew):
    provider.respond = echo
    crew(tasks(a={}))
    copydesk.run("Secret?", output="elsewhere")
    shutil.copytree("elsewhere", "runs/sent")
    Path("runs/linked").symlink_to("../elsewhere")
    Path("runs/sent/report.md").unlink()
    Path("runs/sent/report.md").symlink_to("../../elsewhere/report.md")
    for id in ("linked", "sent", "%2e%2e", "..%2Felsewhere", "..%5Celsewhere", "%00", "x" * 300):
        for route in ("", "/events", "/report.md", "/conversation"):
            assert api.get(f"/api/runs/{id}{route}").status_code in (403, 404), id
    assert statuses(api) == {}


REACHES = {
    "documents": lambda spec: (
        spec["tasks"]["a"].update(sources=3),
        [each.update(knowledge=str(Path("config").resolve())) for each in (spec, spec["options"])],
    ),
    "document": lambda spec: spec.update(document=str(Path("config/tasks.yaml").resolve())),
    "python": lambda spec: spec["tasks"]["a"].update(callback="json:dumps"),
    "program": lambda spec: spec["crew"].update(tools={"t": {"mcp": {"command": "true"}}}),
    "key": lambda spec: spec["crew"].update(models={"m": {"model": "m", "api_key_env": "OPENAI_API_KEY"}}),
    "file": lambda spec: spec["tasks"]["a"].update(output_file="../../.env"),
    "template": lambda spec: spec["crew"].update(report={"reference_docx": "../pay.docx"}),
    "run": lambda spec: spec.update(follow_up={"kind": "ask", "earlier": str(Path.cwd()), "request": "Why?"}),
    "actions": lambda spec: spec["options"].update(allow_side_effects=True),
}


def test_a_saved_run_reaches_no_further_than_the_projects_own_yaml(api, provider, crew):
    provider.respond = lambda received: Failure(401)
    crew(tasks(a={}))
    with pytest.raises(copydesk.ProviderError):
        copydesk.run(output="runs/stopped")
    provider.requests.clear()
    for name, change in REACHES.items():
        shutil.copytree("runs/stopped", f"runs/{name}")
        with closing(sqlite3.connect(f"runs/{name}/journal.sqlite")) as journal, journal:
            setup = json.loads(journal.execute("SELECT data FROM events WHERE kind = 'setup'").fetchone()[0])
            change(setup["spec"])
            journal.execute("UPDATE events SET data = ? WHERE kind = 'setup'", [json.dumps(setup)])
        assert api.post(f"/api/runs/{name}/resume").json().get("code") == "outside_project", name
    assert not provider.requests


def test_a_run_that_failed_on_its_model_goes_on_with_the_one_chosen_since(api, provider, crew, monkeypatch):
    provider.respond = lambda received: Failure(404, code="model_not_found") if "4.1" in received.model else "Done."
    crew(tasks(a={}))
    id = api.start()
    assert api.finish(id)["status"] == "failed"
    monkeypatch.delenv("MODEL")
    api.put("/api/model", json={"model": "openai/gpt-4o"})
    api.post(f"/api/runs/{id}/resume")
    assert api.finish(id)["status"] == "done"
