"""Searching a folder, from Python and from the command line."""

import json
import os
import random
import shutil
import subprocess
import sys
import threading
import time
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from support import ROOT
from support.files import folder_of, pdf
from support.readings import DAMAGE, age, damage, parsed

from copydesk.cache import cache_dir
from copydesk.documents.locator import Locator
from copydesk.documents.parts import Block, Omission, UnreadPart
from copydesk.errors import ConfigError, StorageError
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
    read = parsed(monkeypatch)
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


def test_a_moved_or_copied_file_is_not_parsed_again(monkeypatch):
    library({**FILES, "blank.txt": " "})
    read = parsed(monkeypatch)
    moved = Path("docs").rename("moved")
    shutil.copy(moved / "vi.md", moved / "copy.md")
    documents = Library(moved)
    assert sorted(found(documents, "da nang")) == ["copy.md", "vi.md"] and "blank.txt" in documents.unreadable
    assert read == []


def test_progress_counts_the_files_that_are_read():
    calls = []
    for _ in range(2):
        Library(folder_of(Path("docs"), {} if calls else FILES), lambda *counts: calls.append(counts))
    assert calls == [(done, 5) for done in range(6)]


def test_a_wait_for_another_run_that_reads_the_same_files_is_shown():
    calls, is_waiting = [], threading.Event()

    def hold(done, total):
        if not done:
            other.submit(Library, "docs", lambda *counts: (calls.append(counts), is_waiting.set()))
            assert is_waiting.wait(30)

    with ThreadPoolExecutor(1) as other:
        Library(folder_of(Path("docs"), FILES), hold)
    assert calls == [(0, 5), (5, 5)]


def test_an_interrupted_update_is_finished_by_the_next():
    def interrupt(done, total):
        if done:
            raise KeyboardInterrupt

    library()
    with pytest.raises(KeyboardInterrupt):
        Library(folder_of(Path("docs"), {"ru.txt": "Rent rose."}), interrupt)
    assert found(library({}), "rent Выручка") == ["ru.txt"]


@pytest.mark.parametrize("kind", DAMAGE)
def test_a_damaged_index_is_rebuilt_whenever_the_damage_is_found(kind, monkeypatch):
    expected = library().search("shifts")
    read = parsed(monkeypatch)
    for pattern in ["manifest", "meta.json", ".managed.json", "*.store", "*.term", "*.idx", "*.fast", "*.fieldnorm"]:
        opened = library({})
        damage((cache_dir() / "index").rglob(pattern), kind)
        assert opened.search("shifts") == opened.passages("deep/er/en.TXT") == expected
        damage((cache_dir() / "index").rglob(pattern), kind)
        assert library({}).search("shifts") == expected
    assert read == []


@pytest.mark.parametrize("kind", DAMAGE)
def test_a_cache_that_is_damaged_throughout_is_rebuilt(kind):
    opened = library()
    damage(cache_dir().rglob("*"), kind)
    assert found(opened, "shifts") == found(library({}), "shifts") == ["deep/er/en.TXT"]


def test_an_index_that_is_cut_short_while_it_is_open_does_not_end_the_process():
    opened = library()
    time.sleep(0.5)  # for Tantivy's own thread, as in `damage`
    for path in (cache_dir() / "index").glob("*/*/*"):
        os.truncate(path, 0)
    assert found(opened, "shifts") == ["deep/er/en.TXT"]


def test_damage_that_no_stamp_shows_cannot_change_a_figure(monkeypatch):
    monkeypatch.setattr("copydesk.search.indexing.stamp_of", lambda path: "the same")
    library({"a.txt": "Rent is 4100."})
    (store,) = cache_dir().rglob("*.store")
    assert b"4100" in store.read_bytes()
    with store.open("r+b") as file:
        file.write(store.read_bytes().replace(b"4100", b"9100"))
    assert library({}).search("rent")[0].text == "Rent is 4100."


def test_the_cache_is_private():
    library()
    holding_text = [path for path in cache_dir().rglob("*") if not path.name.startswith(".")]
    assert len(holding_text) > 10 and not [path for path in holding_text if path.stat().st_mode & 0o077]


def test_text_that_nothing_uses_is_removed_in_time(monkeypatch):
    library({"kept.txt": "Rent rose.", "deleted.txt": "Salaries fell."})
    Library(folder_of(Path("gone"), {"a.txt": "Bonuses fell."}))
    shutil.rmtree("gone")
    Path("docs/deleted.txt").unlink()
    library({})
    own = folder_of(cache_dir(), {"parsed/mine.txt": "x", "index/mine/a.txt": "x"})
    assert len(list(own.glob("parsed/*.parts"))) == 3
    age(monkeypatch, days=31)
    read = parsed(monkeypatch)
    assert found(library({}), "rent") == ["kept.txt"] and read == []
    assert len(list(own.glob("parsed/*.parts"))) == 1
    stored = b"".join(path.read_bytes() for path in own.rglob("*.store"))
    assert b"Rent" in stored and b"Salaries" not in stored and b"Bonuses" not in stored
    assert (own / "parsed/mine.txt").exists() and (own / "index/mine/a.txt").exists()


def test_a_passage_is_found_by_its_context():
    items = "".join(f"- Thing number {number}\n" for number in range(200))
    documents = library({"a.txt": f"Heater manual\n\nNever attempt these:\n\n{items}"})
    for query in ("heater", "attempt"):
        assert len(documents.search(query, 99)) == len(documents.passages("a.txt")) > 2


def test_what_was_left_out_is_told(cli, monkeypatch):
    def read(path):
        yield Block("Rent rose.", Locator(line=1))
        yield from (Omission("hidden columns", Locator(sheet="Pay", row=row)) for row in (1, 2))

    monkeypatch.setattr("copydesk.documents.readers.plain.read", read)
    assert library({"a.txt": "x", "b.md": "Fine."}).omitted == {"a.txt": ["hidden columns (sheet Pay)"]}
    assert cli("search", "rent", "--knowledge", "docs").err == "Left out of a.txt: hidden columns (sheet Pay).\n"
    assert cli("read", "docs/a.txt").err == "Left out: hidden columns (sheet Pay).\n"


@pytest.mark.parametrize("text", ["", "Rent rose."])
def test_a_part_that_may_be_read_later_is_tried_again(text, monkeypatch):
    parts = [Block(text, Locator(page=1)), UnreadPart("needs a language file", Locator(page=2), temporary=True)]
    monkeypatch.setattr("copydesk.documents.readers.plain.read", lambda path: iter(parts))
    assert list(library({"a.txt": "x", "b.md": "Fine."}).unreadable.values()) == ["needs a language file"]
    parts[1] = Block("Pay fell.", Locator(page=2))
    documents = library({})
    assert found(documents, "pay") == ["a.txt"] and not documents.unreadable


def test_a_cache_that_cannot_be_written_names_the_fix(monkeypatch):
    monkeypatch.setenv("COPYDESK_CACHE", str(folder_of(Path(), {"file": ""}) / "file"))
    with pytest.raises(StorageError, match="COPYDESK_CACHE"):
        library()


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


def test_search_shows_a_row_with_its_unit(cli):
    rows = "".join(f"| Shop {number} | {number} |\n" for number in range(200))
    folder_of(Path("knowledge"), {"a.md": f"# Sales\n\n(in millions)\n\n| Shop | 2026 |\n|---|---|\n{rows}"})
    shown = cli("search", "199", "--limit", "1").out
    assert "\n   [Sales › (in millions)]\n" in shown and "Shop: Shop 199; 2026: 199" in shown
