"""`copydesk read`."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from support.files import folder_of, pdf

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


@pytest.mark.parametrize("command", [["read", "knowledge/note.md"], ["search", "da nang"]])
def test_json_is_valid_in_an_ascii_locale(command):
    folder_of(Path("knowledge"), {"note.md": NOTE})
    program = [sys.executable, "-c", "from copydesk.cli import main; main()", *command, "--json"]
    printed = subprocess.check_output(program, env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert "Đà Nẵng" in json.loads(printed)[0]["text"]
