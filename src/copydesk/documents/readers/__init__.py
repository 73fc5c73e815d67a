"""A file to its parts. Each format's module has `read(path)`, and is imported when it is first needed."""

from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

from copydesk.documents.chunking import chunk
from copydesk.documents.files import Unreadable, catch_read_errors
from copydesk.documents.parts import WORDLESS_PICTURE, Block, Part, Table, UnreadPart
from copydesk.documents.passage import Passage
from copydesk.text import one_line

__all__ = ["READERS", "Unreadable", "read_file", "read_parts"]

EMPTY = "is empty: it has no text; fill it or remove it"
READERS = {
    ".pdf": "pdf",
    **dict.fromkeys([".docx", ".docm", ".dotx", ".doc", ".odt", ".rtf"], "word"),
    **dict.fromkeys([".pptx", ".pptm", ".ppsx", ".ppt", ".pps", ".odp"], "slides"),
    **dict.fromkeys([".eml", ".msg"], "mail"),
    **dict.fromkeys([".mht", ".mhtml"], "web_archive"),
    **dict.fromkeys([".xlsx", ".xlsm", ".xls", ".ods", ".csv", ".tsv"], "sheets"),
    **dict.fromkeys([".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".webp"], "image"),
    **dict.fromkeys([".html", ".htm", ".xhtml"], "html"),
    **dict.fromkeys([".json", ".jsonl"], "records"),
    **dict.fromkeys([".md", ".markdown"], "markdown"),
    **dict.fromkeys([".txt", ".text", ".rst", ".log"], "plain"),
}


def read_file(path: Path, name: str = "") -> list[Passage]:
    """The file's passages in order, under `name` or the file's own. Raises Unreadable."""
    return list(chunk(name or path.name, read_parts(path)))


def read_parts(path: Path) -> Iterator[Part]:
    """The file's parts, one at a time. Raises Unreadable, at the end too if there was no text."""
    reader = READERS.get(path.suffix.lower())
    if reader is None:
        raise Unreadable("is of an unsupported type; save it as PDF, DOCX, PPTX, XLSX, CSV, HTML, JSON, MD or TXT")
    has_text, cause = False, ""
    with catch_read_errors(path):
        for part in import_module(f"{__name__}.{reader}").read(path) if path.stat().st_size else []:
            has_text = has_text or _has_text(part)
            if part == WORDLESS_PICTURE:
                cause = cause or WORDLESS_PICTURE.cause
                continue
            if isinstance(part, UnreadPart):
                cause = part.cause
            yield part
    if not has_text:
        raise Unreadable(cause or EMPTY)


def _has_text(part: Part) -> bool:
    if isinstance(part, Table):
        return any(any(row.cells) for row in part.rows)
    return isinstance(part, Block) and bool(one_line(part.text))
