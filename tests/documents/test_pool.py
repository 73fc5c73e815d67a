"""Files are read in workers, which no file can use to bring down or hang the rest."""

import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from support.files import folder_of
from support.readings import age, make_workers_obey_files

from copydesk import Library
from copydesk.documents.document import load_document
from copydesk.errors import ConfigError, CopydeskError

PAGE = "<p>Rent rose.</p>"
HOLDS_THE_LOCK = "!re.match(r'(a+)+$', 'a' * 99 + 'b')"


def write(name, content):
    return folder_of(Path(), {name: content}) / name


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


def test_a_crash_among_many_small_files_costs_only_its_own(monkeypatch):
    make_workers_obey_files(monkeypatch)
    notes = {f"{number}.txt": f"Shop{number} pays rent." + " So it is." * number for number in range(100)}
    library = Library(folder_of(Path("docs"), notes | {"a.html": PAGE, "crash.txt": "!os._exit(3)" + " " * 500}))
    assert list(library.unreadable) == ["crash.txt"] and library.count("pays") == 100
    assert all(library.passages(name)[0].text.startswith(text[:10]) for name, text in notes.items())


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
