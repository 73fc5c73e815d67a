"""Which files of a folder are documents."""

import os
import shutil
import unicodedata
from pathlib import Path

import pytest
from support import ROOT
from support.fake_roles import competent
from support.files import folder_of, pdf

from copydesk.errors import ConfigError
from copydesk.runs.folder import claim_journal
from copydesk.search.library import Library


@pytest.mark.parametrize("removed", [[], [".lock", ".batch"], [".lock", "run.json"], [".*", "journal.sqlite"]])
def test_runs_and_batches_are_never_a_source(removed):
    shutil.unpack_archive(ROOT / "tests/released/format1/stored.zip", "unpacked")
    own = {"runs/5k.md": "Ran.", "runs/run.json": '{"status": "ok"}', "runs/summary.csv": "row,status\n1,ok\n"}
    folder = folder_of(Path("docs"), {**own, "runs/journal.sqlite": "A diary."})
    shutil.move("unpacked/runs", folder / "old work")
    folder_of(
        folder, {"old work/killed-batch/summary.csv": "row,topic,status,cost_usd,report,note\r\n1,a,done,0,,\r\n"}
    )
    (folder / "link.md").symlink_to("old work/finished-report/report.md")
    for path in [path for pattern in removed for path in (folder / "old work").glob(f"*/{pattern}")]:
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    documents = Library(folder)
    assert documents.files == sorted(own) and set(documents.unreadable) == {"link.md", "runs/journal.sqlite"}
    with pytest.raises(ConfigError, match="folder of a run"):
        Library(folder / "old work/finished-report")


def test_what_this_version_writes_among_the_documents_is_no_source(cli, provider):
    provider.respond = competent
    folder_of(Path("docs"), {"rent.html": "<p>The rent rose to $900 in March.</p>"})
    Path("rows.csv").write_text("topic\nWhat was the rent?\n")
    assert cli("run", "--topic", "What was the rent?", "--knowledge", "docs", "--output", "docs/first").code == 0
    assert cli("batch", "rows.csv", "--knowledge", "docs", "--output", "second").code == 0
    Path("second").rename("docs/second")
    assert len(list(Path("docs").rglob("report.md"))) >= 2
    documents = Library("docs")
    assert (documents.files, documents.unreadable) == (["rent.html"], {})


def test_a_running_run_and_the_cache_are_no_source(monkeypatch):
    monkeypatch.setenv("COPYDESK_CACHE", "docs/cache")
    Library(folder_of(Path("docs"), {"a.txt": "Rent."}))
    with claim_journal(folder_of(Path("docs/out"), {"outputs/draft.md": "Rent doubled."}), None, new=True):
        documents = Library("docs")
    assert (documents.files, documents.unreadable) == (["a.txt"], {})


def test_one_file_can_stand_for_a_folder():
    folder_of(Path("docs"), {"vi.md": "Lũ ở Đà Nẵng.", "en.txt": "Shifts were split.", "blank.txt": " "})
    one = Library("docs/vi.md")
    assert (one.files, one.folder, one.path("vi.md")) == (
        ["vi.md"],
        Path("docs").resolve(),
        Path("docs/vi.md").resolve(),
    )
    assert [passage.file for passage in one.search("da nang shifts")] == ["vi.md"]
    with pytest.raises(ConfigError, match=r"docs/blank\.txt is empty"):
        Library("docs/blank.txt")


def test_what_is_passed_over_and_what_is_named():
    folder_of(Path(), {"outside/secret.txt": "secret"})
    clutter = dict.fromkeys([".env", ".git/a.txt", "~$lock.docx", "Thumbs.db"], "secret")
    mixed = pdf([(72, 700, 11, "Rent rose.")], None)
    folder = folder_of(Path("docs"), {**clutter, "Huế.md": "Fine.", "mixed.pdf": mixed, "old.wpd": "secret"})
    (folder / "Huế.md").rename(folder / unicodedata.normalize("NFD", "Huế.md"))
    links = {"out.txt": "../outside/secret.txt", "dir": "../outside", "env.txt": ".env", "loop.md": "loop.md"}
    for name, target in {**links, "self": "."}.items():
        (folder / name).symlink_to(target)
    os.mkfifo(folder / "pipe.txt")
    for documents in (Library(folder), Library(folder)):
        assert documents.files == ["Huế.md", "mixed.pdf"]
        assert set(documents.unreadable) == {*links, "old.wpd", "mixed.pdf (page 2)"}
        assert documents.search("secret") == []
    assert documents.path("Huế.md").read_text() == "Fine."
    for name in ("../outside/secret.txt", ".env", "out.txt", "old.wpd"):
        with pytest.raises(ConfigError):
            documents.passages(name)
