"""Runs over HTTP: started, watched, stopped, resumed and followed up."""

import io
import json
import threading
from decimal import Decimal
from pathlib import Path

from PIL import Image
from support.crew_builder import echo, summary, tasks
from support.fake_follow_up import asker, editor, play
from support.fake_provider import Failure, Stall
from support.fake_roles import cast, competent, reviewer, role, sentence, writer
from support.files import pdf
from support.serving import serving

from copydesk.runs.events import RunStarted
from copydesk.runs.folder import open_journal

INVENTED = "The treasurer was investigated for stealing from the till."


def saved_spec(id):
    with open_journal(Path("runs", id)) as journal:
        return journal.events(RunStarted)[-1].spec


def test_a_section_is_sent_once_it_is_checked_and_no_draft_ever(api, provider):
    arrived, may_review = threading.Semaphore(0), threading.Semaphore(0)

    def invent(received):
        draft = writer(received)
        return draft | {"sentences": [*draft["sentences"], sentence(INVENTED, *draft["sentences"][0]["cites"])]}

    def hold(received):
        arrived.release()
        return may_review.acquire(timeout=60) and reviewer(received)

    provider.respond = cast(writer=invent, reviewer=hold)
    id, heard, allowed = api.start(), [], 0
    for name, data in api.events(id):
        heard.append((name, data))
        if not allowed and [step["state"] for step in data.get("steps", [])].count("reviewing") == 4:
            assert "sections" not in dict(heard) and api.get(f"/api/runs/{id}").json()["report"] is None
            assert data["cost_usd"] > 0
            assert all(arrived.acquire(timeout=60) for _ in range(4))
            # Only the first review to arrive, and whatever follows from it, goes on.
            provider.respond, allowed = cast(writer=invent), 1
            may_review.release()
        if name == "sections" and allowed == 1:
            assert len(data["sections"]) == 1 and INVENTED not in api.get(f"/api/runs/{id}").text
            allowed = 4
            may_review.release(3)
    run = api.get(f"/api/runs/{id}").json()
    assert dict(heard)["sections"]["sections"] == run["report"]["sections"] and len(run["report"]["sections"]) == 4
    assert any(INVENTED in request.text for request in provider.requests) and INVENTED not in json.dumps(heard)
    assert heard[-1][1]["calls"] == len(provider.requests)
    assert heard[-1][1]["cost_usd"] == summary(Path("runs", id))["usage"]["cost_usd"]


def test_a_plan_is_commented_on_edited_and_approved_after_a_restart(project, provider):
    with serving() as api:
        id = api.start(approve_plan=True)
        assert api.finish(id)["waiting"][0]["text"].count("# Results") == 1
    with serving() as api:
        assert api.post(f"/api/runs/{id}/resume").json()["code"] == "waiting"
        api.post(f"/api/runs/{id}/approve", json={"comment": "Leave out the weather."})
        assert len(api.finish(id)["waiting"]) == 1 and "Leave out the weather." in provider.requests[-1].text
        api.post(f"/api/runs/{id}/approve", json={"edited": "# Profit\nMethod: guess"})
        run = api.finish(id)
        assert run["status"] == "waiting" and "`guess` is no method" in run["error"]
        api.post(f"/api/runs/{id}/approve", json={"edited": "# Profit\nSearch: profit"})
        assert api.finish(id)["status"] == "done"
        assert Path("runs", id, "outputs/plan.md").read_text().count("# ") == 1
        assert api.post(f"/api/runs/{id}/approve").json()["code"] == "not_waiting"


def test_approving_one_text_leaves_another_waiting(api, provider, crew):
    provider.respond = echo
    crew(tasks(**{name: {"human_input": True, "context": []} for name in "ab"}))
    id = api.start()
    assert [each["step"] for each in api.finish(id)["waiting"]] == ["a", "b"]
    api.post(f"/api/runs/{id}/approve", json={"step": "b", "edited": "Mine."})
    assert api.finish(id)["waiting"] == [{"step": "a", "text": "<output of a>"}]
    api.post(f"/api/runs/{id}/approve")
    assert api.finish(id)["text"].strip() == "Mine."


def test_a_stopped_run_resumes_once_and_pays_nothing_twice(api, provider):
    asked = threading.Event()
    provider.respond = cast(writer=lambda received: asked.set() or Stall())
    id = api.start()
    assert asked.wait(60)
    assert [api.post(f"/api/runs/{id}/{verb}").status_code for verb in ("resume", "approve")] == [409, 409]
    assert api.get(f"/api/runs/{id}/report.md").json()["code"] == "not_finished"
    stopped = api.post(f"/api/runs/{id}/stop").json()
    assert (stopped["status"], stopped["error"]) == ("stopped", None)
    provider.respond = competent
    assert api.post(f"/api/runs/{id}/resume").json()["cost_usd"] >= stopped["cost_usd"] > 0
    assert api.finish(id)["calls"] == sum(request.answered for request in provider.requests)
    assert [role(request) for request in provider.requests].count("planner") == 1


def test_the_options_reach_the_run_which_sees_only_the_chosen_documents(api, provider):
    Path("knowledge/layoffs.md").write_text("Revenue and profit missed the quarter target, so Zebedee goes.")
    id = api.start(files=["q4-2026-board-report.md"], words=200, language="vi", process="hierarchical", max_cost=0.9)
    assert {citation["file"] for citation in api.finish(id)["report"]["citations"]} == {"q4-2026-board-report.md"}
    assert not any("Zebedee" in request.text or "layoffs" in request.text for request in provider.requests)
    options = saved_spec(id)["options"]
    assert [options[key] for key in ("words", "language", "process", "max_cost")] == [200, "vi", "hierarchical", "0.9"]
    refused = api.post("/api/runs", json={"question": "Why?", "files": ["../layoffs.md"]})
    assert "not one of the documents" in (refused.json()["error"] or api.finish(refused.json()["id"])["error"])


def test_a_report_is_asked_about_revised_and_downloaded(api, provider):
    first = api.finish(api.start())["id"]
    before = {path: path.read_bytes() for path in Path("runs", first).glob("r*")}
    play(provider, asker=asker("What was the revenue?", "evenue"), editor=editor({"Results": {"action": "drop"}}))
    asked = api.finish(api.post(f"/api/runs/{first}/ask", json={"question": "What was the revenue?"}).json()["id"])
    revised = api.finish(api.post(f"/api/runs/{first}/revise", json={"instruction": "Shorter."}).json()["id"])
    assert [run["status"] for run in (asked, revised)] == ["done", "done"] and asked["report"]["citations"]
    assert len(revised["report"]["sections"]) == 3 and "Results" in " ".join(revised["changes"])
    told = [
        (run["kind"], run["question"], run["follows"])
        for run in api.get(f"/api/runs/{asked['id']}/conversation").json()
    ]
    assert told[1:] == [("ask", "What was the revenue?", first), ("revise", "Shorter.", first)]
    starts = {"md": before[Path("runs", first, "report.md")], "html": b"<!", "docx": b"PK", "pdf": b"%PDF"}
    for format, start in starts.items():
        response = api.get(f"/api/runs/{first}/report.{format}")
        assert response.content.startswith(start) and response.headers["content-disposition"].endswith(f'.{format}"')
    assert before == {path: path.read_bytes() for path in Path("runs", first).glob("r*")}


def test_a_citation_opens_its_page_with_the_line_marked(api):
    pages = ["Nothing to see here.", "Revenue and profit beat the quarter target."]
    Path("knowledge/year.pdf").write_bytes(pdf(*([(72, 500, 12, words)] for words in pages)))
    id = api.finish(api.start(files=["year.pdf"]))["id"]

    def has_colour(address):
        picture = Image.open(io.BytesIO(api.get(address).content))
        return any(red - blue > 100 for _, (red, _, blue) in picture.getcolors(10**6))

    assert has_colour(f"/api/runs/{id}/citations/1/page") and not has_colour("/api/pages/year.pdf?page=2")
    assert api.get(f"/api/runs/{id}/citations/1/original").content == Path("knowledge/year.pdf").read_bytes()
    assert api.get("/api/documents/year.pdf?page=2").json()["lines"][0]["page"] == 2


def test_an_uploaded_document_is_verified_without_joining_the_documents(api, provider):
    Path("knowledge/pier.md").write_text("The north pier was closed for 9 days.")
    provider.respond = lambda received: Failure(401)
    text = b"The north pier was closed for 9 days. The north pier was closed for 77 days."
    id = api.post("/api/verify", files={"file": ("../memo.md", text)}, data={"max_cost": 1}).json()["id"]
    assert api.finish(id)["status"] == "failed"
    provider.respond = competent
    api.post(f"/api/runs/{id}/resume")
    run = api.finish(id)
    assert (run["kind"], run["question"]) == ("verify", "memo.md")
    assert [verdict["state"] == "failed" for verdict in run["verdicts"]] == [False, True]
    assert api.post("/api/verify", files={"file": ("empty.md", b"")}).json()["code"] == "unreadable"
    assert [path.parts[0] for path in Path().rglob("memo.md")] == ["runs"] and not [*Path().rglob("empty.md")]


def test_nothing_raises_the_cap(project, provider):
    with serving() as api:
        done = api.finish(api.start(files=["q1-2027-plan.md"]))["id"]
        stopped = api.finish(api.start(max_cost=0.012))
        assert stopped["status"] == "partial" and stopped["cost_usd"] <= 0.012
    with serving(max_cost=Decimal(1)) as api:
        for path, order in {
            "/api/runs": {"question": "Why?"},
            f"/api/runs/{stopped['id']}/resume": {},
            f"/api/runs/{done}/ask": {"question": "Why?"},
            f"/api/runs/{done}/revise": {"instruction": "Shorter."},
        }.items():
            assert api.post(path, json=order | {"max_cost": 1.01}).json()["code"] == "over_cap"
            id = api.post(path, json=order).json()["id"]
            assert float(saved_spec(id)["crew"]["limits"]["max_cost"]) <= 1
            api.post(f"/api/runs/{id}/stop")
        response = api.post("/api/verify", files={"file": ("a.md", b"A.")}, data={"max_cost": 2})
        assert response.json()["code"] == "over_cap"


def test_a_request_names_no_path_and_no_python(api, crew, provider):
    for key in ("config", "knowledge", "output", "model", "environment", "project", "allow_side_effects"):
        assert api.post("/api/runs", json={"question": "Why?", key: "x"}).status_code == 422
    crew("a: {agent: writer, description: Write., expected_output: Text., guardrail: '{topic}'}")
    assert api.post("/api/runs", json={"question": "json:dumps"}).json()["code"] == "outside_project"
    assert not provider.requests
