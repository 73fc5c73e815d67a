"""A file is parsed once, in a worker that it cannot use to bring down or hang the rest."""

import ast
import os
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from support import ROOT
from support.files import folder_of
from support.readings import DAMAGE, age, damage, make_workers_obey_files, parsed

from copydesk import Library
from copydesk.cache import cache_dir
from copydesk.documents.cache import versions
from copydesk.documents.document import load_document
from copydesk.documents.files import Unreadable
from copydesk.documents.locator import Box, Locator
from copydesk.documents.parts import Block, Metadata, Omission, Table, TableRow, UnreadPart
from copydesk.errors import ConfigError, CopydeskError

PAGE = "<p>Rent rose.</p>"
PLACE = Locator(attachment="a.pdf", page=3, page_label="iii", ocr=True, box=Box(1, 2.5, 3, 4))
PARTS = [
    Metadata("Lease", "3 May 2026"),
    Block("Tiền thuê \udcff", PLACE, "item", 2, ("From Lan",)),
    *[Table(["Shop", ""], [TableRow(["Huế", "5"], PLACE, ("North",))] * 300, ("In euros",), "Sales", True)] * 3,
    Omission("hidden rows", PLACE),
    UnreadPart("is a picture", PLACE),
]
HOLDS_THE_LOCK = "!re.match(r'(a+)+$', 'a' * 99 + 'b')"


def write(name, content):
    return folder_of(Path(), {name: content}) / name


def plain_reader(monkeypatch, read):
    monkeypatch.setattr("copydesk.documents.readers.plain.read", read)


def test_parts_come_back_from_the_cache_as_they_were_read(monkeypatch):
    plain_reader(monkeypatch, lambda path: iter(PARTS))
    read = parsed(monkeypatch)
    assert list(load_document(write("a.txt", "x")).parts()) == PARTS
    assert list(load_document(write("copy.TXT", "x")).tables()) == PARTS[2:5]
    assert read == ["a.txt"]


@pytest.mark.parametrize("kind", DAMAGE)
def test_a_damaged_entry_is_made_again_whenever_that_is_found(kind):
    document = load_document(write("a.csv", "Shop,Sales\n" + "".join(f"Shop {n},{n * n}\n" for n in range(99))))
    expected = list(document.tables())
    for load in (lambda: document, lambda: load_document(Path("a.csv"))):
        damage(cache_dir().rglob("*"), kind)
        assert list(load().tables()) == expected != []


def test_a_file_that_is_saved_while_it_is_read_is_not_cached_under_its_old_content(monkeypatch):
    with monkeypatch.context() as patch:
        plain_reader(patch, lambda path: [Block(write("a.txt", "Newer.").read_text(), PLACE)])
        load_document(write("a.txt", "Old."))
    assert [passage.text for passage in load_document(write("b.txt", "Old.")).passages()] == ["Old."]


@pytest.mark.parametrize(
    ("error", "cause", "tries"),
    [
        (MemoryError(), "more memory", 2),
        (RuntimeError("Memory allocation failed"), "more memory", 2),
        (RecursionError(), "nested too deeply", 1),
        (ImportError("no lxml"), "install Copydesk again", 2),
        (PermissionError(13, "Permission denied", "stack overflow.txt"), "Permission denied", 2),
        (type("PanicException", (BaseException,), {})(), "corrupt", 1),
    ],
)
def test_the_true_cause_is_named_and_kept_only_if_it_lies_in_the_file(error, cause, tries, monkeypatch):
    def fail(path):
        try:
            raise error
        except Exception:
            raise ValueError("a library's own error") from None

    plain_reader(monkeypatch, fail)
    read, path = parsed(monkeypatch), write("a.txt", "x")
    for _ in range(2):
        with pytest.raises(Unreadable, match=cause):
            load_document(path)
    assert len(read) == tries


def test_deep_json_is_not_called_corrupt():
    with pytest.raises(Unreadable, match="nested too deeply"):
        load_document(write("a.json", "[" * 200_000 + "]" * 200_000))


def test_a_version_changes_with_the_readers_own_code_libraries_and_settings(monkeypatch):
    def marks():
        for cached in (versions._survey, versions._locate, versions._library_version):
            cached.cache_clear()
        return {suffix: versions.reader_version(suffix) for suffix in (".txt", ".md")}

    def changed_by(file, line="# changed"):
        before = marks()
        with Path("copydesk", file).open("a") as source:
            source.write(f"\n{line}\n")
        return [suffix for suffix, mark in marks().items() if mark != before[suffix]]

    installed = marks()
    with monkeypatch.context() as patch:
        patch.setattr(versions, "_ROOT", Path(shutil.copytree(ROOT / "src/copydesk", "copydesk")).resolve().parent)
        assert marks() == installed
        for elsewhere in ("search/index.py", "documents/passage.py", "documents/readers/__init__.py", "errors.py"):
            assert changed_by(elsewhere) == []
        assert changed_by("documents/readers/markdown.py", "os.environ.get('COPYDESK_FLAVOUR')") == [".md"]
        assert changed_by("documents/parts.py") == [".txt", ".md"]
        before, version = marks(), versions.metadata.version
        patch.setenv("COPYDESK_FLAVOUR", "plain")
        with_setting = marks()
        patch.setattr(versions.metadata, "version", lambda name: "99" if name == "markdown-it-py" else version(name))
        assert len({each[".md"] for each in (before, with_setting, marks())}) == 3
        assert marks()[".txt"] == before[".txt"]
        changed_by("documents/readers/plain.py", "from copydesk.documents.readers import read_parts")  # as a mail does
        assert changed_by("documents/readers/markdown.py") == [".txt", ".md"]
    assert marks() == installed


def test_every_import_of_the_readers_counts_towards_their_versions():
    for path in (ROOT / "src/copydesk/documents").rglob("*.py"):
        source = path.read_text(encoding="utf-8")
        found = list(versions._find_imports(source))
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Import | ast.ImportFrom):
                assert not getattr(node, "level", 0), f"{path} has a relative import"
                module = getattr(node, "module", None) or node.names[0].name
                assert any(each.startswith(module) for each in found), (path, module)
        for library in {name.partition(".")[0] for name in found} - sys.stdlib_module_names:
            assert versions.metadata.version(versions._PACKAGES.get(library, library))


def test_a_bad_file_is_named_with_its_cause_and_the_rest_go_on(monkeypatch):
    make_workers_obey_files(monkeypatch)
    monkeypatch.setenv("COPYDESK_READ_WORKERS", "2")
    bad = {
        "crash.html": ("!ctypes.string_at(0)", "crash (Segmentation fault"),
        "exit.html": ("!os._exit(3)", "crash (exit status 3)"),
        "killed.html": ("!os.kill(os.getpid(), signal.SIGKILL)", "lack of memory"),
        "abort.html": ("!os.write(2, b'memory allocation of 8 bytes failed'); os.abort()", "more memory"),
        "greedy.html": ("!bytes(2**60)", "more memory"),
    }
    good = {"noisy.html": "!print('Rent', flush=True); sys.stdin.read()", "a.html": PAGE, "b.txt": "Rent fell."}
    library = Library(folder_of(Path("docs"), good | {name: code for name, (code, _) in bad.items()}))
    assert library.files == sorted(good) and len(library.search("rent")) == 3
    for name, (_, cause) in bad.items():
        assert cause in library.unreadable[name]


def test_a_file_that_hangs_is_stopped_and_not_tried_at_every_search(monkeypatch):
    make_workers_obey_files(monkeypatch)
    monkeypatch.setenv("COPYDESK_READ_SECONDS", "2")
    library = Library(folder_of(Path("docs"), {"hang.html": HOLDS_THE_LOCK, "a.html": PAGE}))
    assert library.files == ["a.html"] and "took too long" in library.unreadable["hang.html"]
    assert not is_running(int(Path("docs/.hang.pid").read_text()))

    def is_tried():
        calls = []
        Library("docs", lambda *counts: calls.append(counts))
        return bool(calls)

    assert not is_tried()
    monkeypatch.setenv("COPYDESK_READ_SECONDS", "0.2")
    assert is_tried() and not is_tried()
    age(monkeypatch, days=2)
    assert is_tried()


def test_a_file_that_takes_ever_more_memory_is_stopped(monkeypatch):
    make_workers_obey_files(monkeypatch)
    monkeypatch.setenv("COPYDESK_READ_MEGABYTES", "200")
    library = Library(
        folder_of(Path("docs"), {"a.html": PAGE, "big.html": "!held = b'x' * 300_000_000; time.sleep(99)"})
    )
    assert library.files == ["a.html"] and "too much memory to read (over 200 MB)" in library.unreadable["big.html"]


def test_the_time_limit_starts_again_at_each_picture(monkeypatch):
    make_workers_obey_files(monkeypatch)
    monkeypatch.setenv("COPYDESK_READ_SECONDS", "2")
    scan = """!
from copydesk.documents import limits
for page in range({pages}):
    limits.restart_clock()
    time.sleep({seconds})"""
    files = {"long.html": scan.format(seconds=0.3, pages=10), "stuck.html": scan.format(seconds=99, pages=1)}
    library = Library(folder_of(Path("docs"), files))
    assert library.files == ["long.html"] and "took too long" in library.unreadable["stuck.html"]


def test_one_file_is_as_safe_as_a_folder(cli, monkeypatch):
    make_workers_obey_files(monkeypatch)
    result = cli("read", write("a.html", "!os.abort()"))
    assert result.code == 2 and result.err.startswith("a.html made its reader crash")


def test_files_are_read_side_by_side(monkeypatch):
    make_workers_obey_files(monkeypatch)
    monkeypatch.setenv("COPYDESK_READ_WORKERS", "2")
    waits = "!while not os.path.exists('docs/.{}.pid'): time.sleep(0.01)"
    assert len(Library(folder_of(Path("docs"), {"a.html": waits.format("b"), "b.html": waits.format("a")})).files) == 2


def test_workers_start_from_threads_and_from_a_script_with_no_guard():
    folder_of(Path(), {"one/a.html": PAGE, "two/a.html": PAGE * 2, "three/a.html": PAGE * 3})
    with ThreadPoolExecutor(2) as threads:
        assert [library.files for library in threads.map(Library, ["one", "two"])] == [["a.html"]] * 2
    write("pickle.py", "raise SystemExit('A file in the working folder was run.')")
    script = write("bin/script.py", "import copydesk\nprint('once', copydesk.Library('three').files)")
    assert subprocess.check_output([sys.executable, script], text=True) == "once ['a.html']\n"


def test_bad_settings_name_the_fix(monkeypatch):
    monkeypatch.setattr(sys, "executable", "/no/python")
    with pytest.raises(CopydeskError, match="cannot start /no/python"):
        load_document(write("a.html", PAGE))
    monkeypatch.setenv("COPYDESK_READ_WORKERS", "many")
    with pytest.raises(ConfigError, match="COPYDESK_READ_WORKERS must be a number"):
        load_document(Path("a.html"))


def is_running(pid):
    state = subprocess.run(["ps", "-o", "state=", "-p", str(pid)], capture_output=True, text=True).stdout
    return bool(state.strip()) and not state.startswith("Z")


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_no_worker_outlives_its_parent(stop, monkeypatch):
    site = make_workers_obey_files(monkeypatch)
    folder_of(Path("knowledge"), {"a.html": HOLDS_THE_LOCK if sys.platform == "linux" else "!time.sleep(99)"})
    code = f"import sys; sys.path.insert(0, {str(site)!r}); from copydesk.cli import main; main()"
    with subprocess.Popen([sys.executable, "-c", code, "search", "x"], stderr=subprocess.PIPE, text=True) as parent:
        pid = Path("knowledge/.a.pid")
        wait_until(lambda: pid.exists() and pid.read_text())
        os.kill(parent.pid, stop)
        assert "Traceback" not in parent.communicate(timeout=30)[1]
    wait_until(lambda: not is_running(int(pid.read_text())))
