"""The project's documents, over HTTP."""

import json
import time
import unicodedata
from pathlib import Path
from urllib.parse import quote

import pytest
from support.serving import serving

from copydesk.server.core import documents, uploads


def settle(api):
    """Each document by name, once all are read."""
    while (listed := api.get("/api/documents").json())["reading"]:
        time.sleep(0.02)
    return {each["name"]: each for each in listed["documents"]}


def test_an_empty_project_takes_a_folder_and_says_what_it_could_not_read():
    with serving() as api:
        assert settle(api) == {}
        assert api.post("/api/runs", json={"question": "Why?"}).json()["code"] == "no_documents"
        api.upload({"old.zip": b"PK"})
        assert "unsupported type" in settle(api)["old.zip"]["cause"]
        files = {"báo cáo/quý 4.md": "# Quý 4\n\nDoanh thu tăng.".encode(), "báo cáo/.DS_Store": b"x", "empty.md": b""}
        assert api.upload(files).json() == {"stored": ["báo cáo/quý 4.md", "empty.md"]}
        states = {name: each["state"] for name, each in settle(api).items()}
        assert states == {"báo cáo/quý 4.md": "read", "empty.md": "unreadable", "old.zip": "unreadable"}
        (line,) = api.get("/api/documents/báo cáo/quý 4.md").json()["lines"]
        assert (line["text"], line["locator"], line["context"]) == ("Doanh thu tăng.", "line 3", ["Quý 4"])
        assert "is empty" in api.get("/api/documents/empty.md").json()["error"]
        assert api.delete("/api/documents/báo cáo/quý 4.md").status_code == 204
        assert sorted(path.name for path in Path("knowledge").iterdir()) == ["empty.md", "old.zip"]


@pytest.mark.parametrize("spelling", [unicodedata.normalize("NFD", "kế hoạch.md"), "kê\u0301 hoa\u0323ch.md"])
def test_nothing_is_overwritten_without_asking(api, spelling):
    stored = Path("knowledge", spelling)
    stored.write_text("Mine.")
    files = {"new.md": b"New.", "kế hoạch.md": b"Theirs."}
    refused = api.upload(files)
    assert refused.status_code == 409 and "kế hoạch.md" in refused.json()["error"]
    assert stored.read_text() == "Mine." and not Path("knowledge/new.md").exists()
    assert api.upload(files, overwrite=True).status_code == 201
    assert api.get("/api/documents/kế hoạch.md").json()["lines"][0]["text"] == stored.read_text() == "Theirs."


def test_an_odd_name_is_kept_and_found_again(api):
    for name in ("Báo cáo (bản cuối) #2 100%.md", 'say "hi"?.md', "<b>[a]*.md", "%2e%2e%2fz.md", "-😀.md"):
        assert api.upload({name: b"A ferry."}).json() == {"stored": [name]}
        assert api.get("/api/search", params={"query": "ferry", "files": name}).json()[0]["file"] == name
        assert api.get(f"/api/originals/{quote(name)}").content == b"A ferry."
        assert api.delete(f"/api/documents/{quote(name)}").status_code == 204
    assert api.get("/api/search", params={"query": "revenue", "files": ""}).status_code == 422


def test_a_long_document_is_read_in_parts(api, monkeypatch):
    whole = api.get("/api/documents/q4-2026-board-report.md").json()
    monkeypatch.setattr(documents, "CHARACTERS_AT_A_TIME", 10)
    parts = [{"next": 0, "lines": []}]
    while parts[-1]["next"] is not None:
        parts.append(api.get("/api/documents/q4-2026-board-report.md", params={"start": parts[-1]["next"]}).json())
    assert len(parts) > 3 and [line for part in parts for line in part["lines"]] == whole["lines"]


def test_an_upload_past_the_limit_stores_nothing(api, monkeypatch):
    monkeypatch.setattr(uploads, "MAX_UPLOAD_MB", 0.001)
    assert api.upload({"a.md": b"a" * 600, "b.md": b"b" * 600}).status_code == 413
    assert api.upload({"a.md": b""} | {f"{number}.md": b"" for number in range(1000)}).status_code == 413
    assert "a.md" not in settle(api)


@pytest.fixture
def outside(project):
    Path("private").mkdir()
    Path("private/pay.md").write_text("Secret.")
    Path("knowledge/.hidden.md").write_text("Secret.")
    Path("knowledge/link.md").symlink_to("../private/pay.md")
    Path("knowledge/linked").symlink_to("../private")
    Path("knowledge/alias.md").symlink_to(".hidden.md")
    yield ["../private/pay.md", "..\\private\\pay.md", f"{Path.cwd()}/private/pay.md", "linked/pay.md", ".hidden.md"]
    assert [path.read_text() for path in (*Path("private").iterdir(), Path("knowledge/.hidden.md"))] == ["Secret."] * 2


def test_no_name_reads_or_removes_a_file_outside_the_documents(api, outside):
    for name in (*outside, "link.md", "alias.md", "\0", "x" * 5000):
        for route in ("documents", "originals", "pages"):
            assert api.get(f"/api/{route}/{quote(name, safe='')}").status_code == 404, name
    for name in outside:
        assert api.delete(f"/api/documents/{quote(name, safe='')}").status_code == 404
    assert "leads out" in settle(api)["link.md"]["cause"]
    assert api.delete("/api/documents/link.md").status_code == 204


def test_no_upload_lands_outside_the_documents_or_hides_them(api, outside):
    summary = json.dumps(dict.fromkeys(["format", "status", "question", "process", "usage"]))
    for name in (*outside, "../.env", "a/../../x.md", "x" * 300, "run.json", "journal.sqlite", "q1-2027-plan.md/x.md"):
        response = api.upload({name: summary.encode()}, overwrite=True)
        assert (response.status_code, response.json()["code"]) == (422, "bad_name"), name
    assert api.upload({"link.md": b"Mine."}).status_code == 409
    assert api.upload({"link.md": b"Mine."}, overwrite=True).status_code == 201
    assert settle(api)["link.md"]["state"] == "read"
