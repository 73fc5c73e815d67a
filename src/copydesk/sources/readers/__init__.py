"""A file to passages. Each format's module has `blocks(path)`, and is imported when it is first needed."""

from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

from copydesk.sources.blocks import pack
from copydesk.sources.passage import Passage
from copydesk.sources.text import Unreadable, guarded

__all__ = ["READERS", "Unreadable", "read_file", "stream_file"]

READERS = {
    ".pdf": "pdf",
    ".docx": "word",
    ".pptx": "slides",
    **dict.fromkeys([".xlsx", ".xlsm", ".csv", ".tsv"], "sheets"),
    **dict.fromkeys([".html", ".htm", ".xhtml"], "html"),
    **dict.fromkeys([".json", ".jsonl"], "records"),
    **dict.fromkeys([".md", ".markdown"], "markdown"),
    **dict.fromkeys([".txt", ".text", ".rst", ".log"], "plain"),
}


def read_file(path: Path, name: str = "") -> list[Passage]:
    """The file's passages in order, under `name` or the file's own. Raises Unreadable."""
    return list(stream_file(path, name or path.name))


def stream_file(path: Path, name: str) -> Iterator[Passage]:
    reader = READERS.get(path.suffix.lower())
    if reader is None:
        raise Unreadable("is of an unsupported type; save it as PDF, DOCX, PPTX, XLSX, CSV, HTML, JSON, MD or TXT")
    module = import_module(f"{__name__}.{reader}")
    with guarded(path):
        passages = pack(name, module.blocks(path) if path.stat().st_size else [])
        first = next(passages, None)
        if first is None:
            raise Unreadable("has no text; fill it or remove it")
        yield first
        yield from passages
