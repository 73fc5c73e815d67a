"""A file to passages. Each format's module has `blocks(path)`, and is imported when it is first needed."""

from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

from copydesk.documents.blocks import Block, pack
from copydesk.documents.passage import Passage
from copydesk.documents.text import Unreadable, catch_read_errors

__all__ = ["READERS", "SCANNED", "Unreadable", "read_file", "stream_file"]

SCANNED = "is a scan or a picture, with no text layer; run OCR on it"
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
    return list(stream_file(path, name or path.name, []))


def stream_file(path: Path, name: str, pictures: list[str]) -> Iterator[Passage]:
    """The passages, one at a time. Pages that are only a picture are noted in `pictures`."""

    def text_blocks() -> Iterator[Block]:
        for block in import_module(f"{__name__}.{reader}").blocks(path):
            if block.kind == "picture":
                pictures.append(block.locator)
            else:
                yield block

    reader = READERS.get(path.suffix.lower())
    if reader is None:
        raise Unreadable("is of an unsupported type; save it as PDF, DOCX, PPTX, XLSX, CSV, HTML, JSON, MD or TXT")
    with catch_read_errors(path):
        passages = pack(name, text_blocks() if path.stat().st_size else [])
        first = next(passages, None)
        if first is None:
            raise Unreadable(SCANNED if pictures else "is empty: it has no text; fill it or remove it")
        yield first
        yield from passages
