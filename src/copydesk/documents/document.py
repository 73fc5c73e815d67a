"""A parsed file, kept in the cache under its content, so that it is read once for search, SQL and every later run."""

import gzip
import hashlib
import json
import secrets
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from copydesk.cache import cache_dir
from copydesk.documents.files import catch_read_errors
from copydesk.documents.locator import Locator
from copydesk.documents.parts import Block, Metadata, Omission, Part, Table, TableRow, UnreadPart
from copydesk.documents.readers import read_parts


@dataclass(frozen=True)
class Document:
    path: Path  # of the cache's file, which has one part a line

    def parts(self) -> Iterator[Part]:
        with gzip.open(self.path, "rt", encoding="utf-8") as file:
            for line in file:
                yield _decode(json.loads(line))

    def tables(self) -> Iterator[Table]:
        return (part for part in self.parts() if isinstance(part, Table))


def load_document(path: Path) -> Document:
    """The file as parsed, from the cache if it is there. Raises Unreadable, or OSError if the cache is full."""
    with catch_read_errors(path), path.open("rb") as file:
        content = hashlib.file_digest(file, "sha256").hexdigest()[:32]
    stored = cache_dir() / "documents" / f"{content}{path.suffix.lower()}-{reader_version()}.jsonl.gz"
    unfinished = stored.with_suffix(".unfinished")  # never looked up, so the file is parsed again
    if not stored.exists():
        stored.parent.mkdir(mode=0o700, parents=True, exist_ok=True)  # it holds the documents' text
        draft = stored.with_name(f".{secrets.token_hex(4)}.tmp")
        try:
            with gzip.open(draft, "wt", encoding="utf-8", compresslevel=1) as out:
                for part in read_parts(path):
                    out.write(json.dumps(_encode(part)) + "\n")
                    if isinstance(part, UnreadPart) and part.temporary:
                        stored = unfinished
            draft.replace(stored)
        finally:
            draft.unlink(missing_ok=True)
    return Document(stored)


@cache
def reader_version() -> str:
    """A mark of the code that parses files."""
    code = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*.py")))
    return hashlib.sha256(code).hexdigest()[:12]


def _encode(part: Part) -> list[Any]:
    if isinstance(part, Table):
        rows = [(row.cells, row.locator.to_json(), row.group) for row in part.rows]
        return ["Table", part.columns, rows, *part[2:]]
    return [type(part).__name__, *(value.to_json() if isinstance(value, Locator) else value for value in part)]


def _decode(stored: list[Any]) -> Part:
    match stored:
        case ["Block", text, place, kind, level, context]:
            return Block(text, Locator.from_json(place), kind, level, tuple(context))
        case ["Table", columns, rows, caption, name, continued]:
            rows = [TableRow(cells, Locator.from_json(place), tuple(group)) for cells, place, group in rows]
            return Table(columns, rows, tuple(caption), name, continued)
        case ["Omission", what, place]:
            return Omission(what, Locator.from_json(place))
        case ["UnreadPart", cause, place, temporary]:
            return UnreadPart(cause, Locator.from_json(place), temporary)
    return Metadata(*stored[1:])
