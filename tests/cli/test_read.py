"""`copydesk read`."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest
from support.files import folder_of, pdf

from copydesk.cli.reading_progress import reading_progress

NOTE = "# Chi phí\n\nTiền thuê ở Đà Nẵng tăng. Lương giữ nguyên.\n"


def test_each_line_has_its_place_and_context(cli):
    folder_of(Path(), {"note.md": NOTE})
    assert json.loads(cli("read", "note.md", "--json").out) == [
        {"text": "Tiền thuê ở Đà Nẵng tăng.", "locator": "line 3", "context": ["Chi phí"]},
        {"text": "Lương giữ nguyên.", "locator": "line 3", "context": ["Chi phí"]},
    ]
    assert "[Chi phí]\n  line 3: Tiền thuê ở Đà Nẵng tăng.\n" in cli("read", "note.md").out


def test_pages(cli):
    folder_of(Path(), {"a.pdf": pdf(*([(72, 700, 11, f"{word} rose.")] for word in ("Rent", "Pay", "Tax")))})
    assert [line["text"] for line in json.loads(cli("read", "a.pdf", "--pages", "2-3", "--json").out)] == [
        "Pay rose.",
        "Tax rose.",
    ]
    assert cli("read", "a.pdf", "--pages", "3-2").code == 2


@pytest.mark.parametrize("encoding", ["ascii", "cp1252"])
@pytest.mark.parametrize("command", [["read", "knowledge/note.md"], ["search", "da nang"]])
def test_json_is_valid_in_any_locale(command, encoding):
    folder_of(Path("knowledge"), {"note.md": NOTE})
    program = [sys.executable, "-c", "from copydesk.cli import main; main()", *command, "--json"]
    printed = subprocess.check_output(program, env=os.environ | {"PYTHONIOENCODING": encoding})
    assert "Đà Nẵng" in json.loads(printed)[0]["text"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.pdf"], "missing.pdf cannot be opened"),
        (["folder"], "folder is not a file"),
        (["a.zip"], "unsupported type"),
        (["note.md", "--pages", "1"], "Leave out --pages"),
        (["a.pdf", "--pages", "4-9"], "ends on page 1"),
        (["a.pdf", "--pages", "two"], "such as 3 or 3-5"),
    ],
)
def test_bad_input_gets_its_cause(cli, arguments, message):
    folder_of(Path(), {"note.md": NOTE, "folder/a.md": NOTE, "a.zip": "x", "a.pdf": pdf([(72, 700, 11, "Rent rose.")])})
    result = cli("read", *arguments, "--json")
    assert result.code == 2 and message in result.err and message in json.loads(result.out)["error"]


def test_json_of_many_lines_or_none(cli):
    folder_of(Path(), {"many.txt": "Rent rose.\n\n" * 2500, "none.txt": "?!"})
    assert [len(json.loads(cli("read", name, "--json").out)) for name in ("many.txt", "none.txt")] == [2500, 0]


@pytest.mark.parametrize(
    ("is_terminal", "expected"), [(False, "Reading files: 3 of 10 done.\n"), (True, "3 of 10 files")]
)
def test_progress_shows_only_if_the_reading_is_slow(is_terminal, expected, capsys, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys.stderr, "isatty", lambda: is_terminal)
    with reading_progress() as on_progress:
        on_progress(0, 10)
    assert capsys.readouterr().err == ""
    monkeypatch.setattr("copydesk.cli.reading_progress.QUIET_SECONDS", 0)
    shown, deadline = "", time.monotonic() + 30
    with reading_progress() as on_progress:
        on_progress(3, 10)
        while expected not in shown and time.monotonic() < deadline:
            time.sleep(0.02)
            shown += capsys.readouterr().err
    assert expected in shown and ("\x1b[" in shown) == is_terminal


@pytest.mark.parametrize("command", [("read", "knowledge/note.md"), ("search", "thuê")])
def test_the_cache_that_env_names_is_used(cli, monkeypatch, command):
    folder_of(Path(), {"knowledge/note.md": NOTE, ".env": "COPYDESK_CACHE=own\n"})
    monkeypatch.delenv("COPYDESK_CACHE")
    assert cli(*command).code == 0 and any(Path("own").iterdir())
