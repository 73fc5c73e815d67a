"""Searching a folder, from Python and from the command line."""

import json
import os
import random
import shutil
import subprocess
import sys
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from support import ROOT
from support.files import folder_of, pdf

from copydesk.cache import cache_dir
from copydesk.errors import ConfigError, StorageError
from copydesk.search import index
from copydesk.search.library import Library
from copydesk.search.terms import rank

SAMPLE = ROOT / "knowledge"
FILES = {
    "vi.md": "Doanh thu tại Đà Nẵng giảm vì lũ lụt.",
    "deep/er/en.TXT": "Baristas resigned over split shifts.",
    "zh.txt": "第四季度咖啡豆价格上涨。",
    "th.txt": "รายได้เพิ่มขึ้นในไตรมาสที่สี่",
    "ru.txt": "Выручка выросла.",
}


def library(files=FILES):
    return Library(folder_of(Path("docs"), files))


def found(library, query, limit=5):
    return [passage.file for passage in library.search(query, limit)]


def test_search_works_in_any_script_however_it_is_typed():
    documents = library()
    for query, file in {
        "da nang lu lut": "vi.md",
        unicodedata.normalize("NFD", "ĐÀ NẴNG"): "vi.md",
        "resigning barista": "deep/er/en.TXT",
        "咖啡价格": "zh.txt",
        "ไตรมาส": "th.txt",
        "ВЫРУЧКА": "ru.txt",
        'file:* AND (shifts^2 "\\ -[': "deep/er/en.TXT",
    }.items():
        assert found(documents, query) == [file]
    assert documents.search("") == documents.search("?! \udcff") == documents.search("shifts", 0) == []


def test_rank():
    both, one, neither = rank("bean prices", ["Bean prices rose.", "Prices were held.", "Staff left."])
    assert both > one > neither == 0
    assert rank("x", []) == [] and rank("x", [""]) == [0]


def test_only_changed_files_are_read_again(monkeypatch):
    library()
    read, real = [], index.load_document
    monkeypatch.setattr(index, "load_document", lambda path: read.append(path.name) or real(path))
    before = library({})
    assert read == []
    edited, times = Path("docs/deep/er/en.TXT"), Path("docs/deep/er/en.TXT").stat()
    edited.write_text("Managers resigned over split shifts.")
    os.utime(edited, ns=(times.st_atime_ns, times.st_mtime_ns))  # the same size and time, as after `cp -p`
    Path("docs/ru.txt").unlink()
    after = library({"new.md": "Rent rose."})
    assert sorted(read) == ["en.TXT", "new.md"]
    assert (found(after, "baristas Выручка"), found(after, "managers")) == ([], ["deep/er/en.TXT"])
    assert found(before, "Выручка") == ["ru.txt"]  # a run in progress keeps what it began with


def test_results_and_ties_do_not_depend_on_the_edits_that_led_to_a_folder():
    chance = random.Random(1)
    words = ["bean", "rent", "staff", "flood", "price", "app"]
    for _ in range(4):
        edited = library({f"{chance.randrange(99)}.txt": " ".join(chance.choices(words, k=4)) for _ in range(50)})
    edited = library({f"{number}.md": "same words" for number in range(200, 100, -1)})
    fresh = Library(shutil.copytree("docs", "copy"))
    queries = [*words, "bean price", "flood app rent", "same"]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(edited.search, queries)) == [fresh.search(query) for query in queries]


def test_runs_that_start_together_share_one_index():
    folder_of(Path("docs"), FILES)
    code = "from copydesk.search.library import Library; print(len(Library('docs').search('shifts')))"
    runs = [subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE, text=True) for _ in range(2)]
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(lambda _: len(Library("docs").search("shifts")), range(3))) == [1, 1, 1]
    assert [run.communicate()[0] for run in runs] == ["1\n", "1\n"]


def test_an_interrupted_update_is_finished_by_the_next(monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    library()
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(index, "load_document", interrupt)
        library({"ru.txt": "Rent rose."})
    assert found(library({}), "rent Выручка") == ["ru.txt"]


@pytest.mark.parametrize("damaged", ["files.json", "meta.json", "*.store", "*.term"])
def test_a_damaged_index_is_rebuilt(damaged):
    library()
    for path in cache_dir().rglob(damaged):
        path.write_text("{")
    assert found(library({}), "shifts") == ["deep/er/en.TXT"]


def test_a_cache_that_cannot_be_written_names_the_fix(monkeypatch):
    monkeypatch.setenv("COPYDESK_CACHE", str(folder_of(Path(), {"file": ""}) / "file"))
    with pytest.raises(StorageError, match="COPYDESK_CACHE"):
        library()


def test_what_is_passed_over_and_what_is_named():
    folder_of(Path(), {"outside/secret.txt": "secret"})
    clutter = dict.fromkeys([".env", ".git/a.txt", "~$lock.docx", "Thumbs.db"], "secret")
    mixed = pdf([(72, 700, 11, "Rent rose.")], None)
    folder = folder_of(Path("docs"), {**clutter, "Huế.md": "Fine.", "mixed.pdf": mixed, "old.doc": "secret"})
    (folder / "Huế.md").rename(folder / unicodedata.normalize("NFD", "Huế.md"))
    links = {"out.txt": "../outside/secret.txt", "dir": "../outside", "env.txt": ".env", "loop.md": "loop.md"}
    for name, target in {**links, "self": "."}.items():
        (folder / name).symlink_to(target)
    os.mkfifo(folder / "pipe.txt")
    for documents in (Library(folder), Library(folder)):
        assert documents.files == ["Huế.md", "mixed.pdf"]
        assert set(documents.unreadable) == {*links, "old.doc", "mixed.pdf (page 2)"}
        assert documents.search("secret") == []
    assert documents.path("Huế.md").read_text() == "Fine."
    for name in ("../outside/secret.txt", ".env", "out.txt", "old.doc"):
        with pytest.raises(ConfigError):
            documents.passages(name)


def test_a_file_that_fails_halfway_leaves_nothing_behind():
    documents = library({"a.jsonl": '{"topic": "beans"}\n' * 500 + "{", "b.txt": "Rent."})
    assert "line 501" in documents.unreadable["a.jsonl"] and documents.search("beans") == []


@pytest.mark.parametrize(
    ("files", "message"), [({}, "does not exist"), ({".env": "x"}, "is empty"), ({"a.pdf": pdf(None)}, "is a scan")]
)
def test_a_folder_with_nothing_to_read_is_refused(files, message):
    with pytest.raises(ConfigError, match=message):
        library(files)


def test_passages_come_in_order_and_the_outline_is_bounded():
    long = "".join(f"## Part {number}\n\nText.\n\n" for number in range(30))
    documents = library({"a.md": f"# Plan\n{long}", **{f"note{number}.txt": "A note." for number in range(50)}})
    assert [passage.heading for passage in documents.passages("a.md")] == [f"Plan › Part {n}" for n in range(30)]
    *listed, rest = (outline := documents.outline(300)).splitlines()
    assert len(outline) <= 300 and listed[0].startswith("a.md: Plan; Part 0") and listed[1] == "note0.txt: A note."
    assert rest == f"({51 - len(listed)} more files not listed)"


def test_the_sample_disagrees_with_itself_and_quotes_no_disclaimer():
    sample = Library(SAMPLE)
    text = " ".join(quote.text for file in sample.files for each in sample.passages(file) for quote in each.lines())
    assert "lost sales at VND 0.9 billion" in text and "do lũ là 1,3 tỷ đồng" in text
    assert "fictional" not in text.lower() and not sample.unreadable


def test_search_command(cli):
    folder_of(Path("knowledge"), {**FILES, "scan.pdf": pdf(None)})
    result = cli("search", "da nang")
    assert result.code == 0 and result.out.startswith(f"1. vi.md, line 1\n   {FILES['vi.md']}")
    assert "scan.pdf is a scan" in result.err
    listed = json.loads(cli("search", "da nang", "--knowledge", "knowledge", "--json").out)
    assert listed == [{"file": "vi.md", "locator": "line 1", "heading": "", "text": FILES["vi.md"]}]
    assert cli("search", "x", "--knowledge", "nowhere").code == 2
