"""Ways to watch the reading of files, and to make it go wrong."""

import random
import time
from pathlib import Path

from copydesk.documents import document

DAMAGE = {
    "missing": None,
    "a folder": None,
    "one bit": lambda data: data[:-1] + bytes([data[-1] ^ 1]) if data else b"1",
    "lengthened": lambda data: data + b"more",
    "empty": lambda data: b"",
    "truncated": lambda data: data[: len(data) // 2],
    "zeroed": lambda data: bytes(len(data)),
    "zeroed inside": lambda data: data[:8] + bytes(len(data[8:-100])) + data[8:][-100:],
    "garbage": lambda data: random.Random(0).randbytes(len(data)),
    "a list": lambda data: b"[]",
    "an object": lambda data: b'{"version": 1, "files": [null]}',
}

# Python imports this at its start, so it reaches the workers. An .html or .txt file that starts with "!" is run.
_SITECUSTOMIZE = """
import ctypes, os, re, signal, sys, time
from functools import partial
from copydesk.documents.readers import html, plain

def obey(read, path):
    if (text := path.read_text()).startswith("!"):
        path.with_name(f".{path.stem}.pid").write_text(str(os.getpid()))
        exec(text[1:])
    return read(path)

html.read, plain.read = partial(obey, html.read), partial(obey, plain.read)
"""


def damage(paths, kind):
    """Each becomes a new file: just after an index is opened, a thread of Tantivy's may still be reading the old."""
    for path in [path for path in paths if path.is_file()]:
        data = path.read_bytes()
        path.unlink()
        if change := DAMAGE[kind]:
            path.write_bytes(change(data))
        elif kind == "a folder":
            path.mkdir()


def parsed(monkeypatch):
    """A list that gains the name of each file that is parsed in this process, as a little plain text is."""
    names, read_parts = [], document.read_parts
    monkeypatch.setattr(document, "read_parts", lambda path: names.append(path.name) or read_parts(path))
    return names


def age(monkeypatch, days):
    later = time.time() + days * 24 * 3600
    monkeypatch.setattr(time, "time", lambda: later)


def make_workers_obey_files(monkeypatch):
    """Returns the folder that a new Python needs on its path for the same."""
    folder = Path("site").resolve()
    folder.mkdir()
    (folder / "sitecustomize.py").write_text(_SITECUSTOMIZE)
    monkeypatch.syspath_prepend(folder)
    return folder
