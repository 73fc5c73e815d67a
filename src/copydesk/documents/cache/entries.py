"""Parsed files in the cache. An entry is a checksum, then gzipped lines of JSON, each a list of parts."""

import gzip
import hashlib
import io
import json
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, Self

from copydesk.cache import cache_dir
from copydesk.documents.files import Unreadable
from copydesk.documents.locator import Box, Locator
from copydesk.documents.parts import Block, Metadata, Omission, Part, Table, TableRow, UnreadPart
from copydesk.errors import StorageError

ENTRY_NAME = re.compile(r"[0-9a-f]{32}\.\w+")  # a finished entry, one that holds for now only, or a draft
_FOLDER = "parsed"
_FORMAT = 1  # raise it when the encoding below changes
_CHECKSUM_SIZE = 32
_PARTS_IN_A_LINE = 500


def store_folder() -> Path:
    return cache_dir() / _FOLDER


def entry_path(content: str, suffix: str, version: str) -> Path:
    """Where the parts of a file are kept, by the digest of its content and the version of its reader."""
    key = hashlib.sha256(f"{content} {suffix.lower()} {version} {_FORMAT}".encode()).hexdigest()
    return cache_dir().joinpath(_FOLDER, f"{key[:32]}.parts")


def open_entry(entry: Path) -> io.BufferedReader | None:
    """The entry, ready for `read_entry`. None if it is missing or has any damage."""
    with suppress(OSError), ExitStack() as stack:
        file = stack.enter_context(entry.open("rb"))
        if file.read(_CHECKSUM_SIZE) == _checksum(file, entry):
            with suppress(OSError):
                os.utime(entry)  # it is in use, and not to be pruned
            file.seek(_CHECKSUM_SIZE)
            stack.pop_all()
            return file
    return None


def read_entry(file: io.BufferedReader) -> Iterator[Part]:
    """Raises Unreadable if the reader did."""
    with file, gzip.GzipFile(fileobj=file) as lines:
        for line in lines:
            for kind, fields in json.loads(line):
                yield _decode(kind, fields)


class Draft:
    """An entry that is being written. Nobody sees it until it is kept."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._path = folder, folder / f"{os.urandom(16).hex()}.draft"
        self._waiting: list[tuple[str, Any]] = []
        self._size = 0
        with cache_errors(folder):
            if not folder.is_dir():
                make_private_folder(folder)
            self._file = open(self._path, "x+b", opener=open_private)  # noqa: SIM115
            self._file.write(bytes(_CHECKSUM_SIZE))
            self._lines = gzip.GzipFile("", "wb", compresslevel=1, fileobj=self._file, mtime=0)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        for close in (self._lines.close, self._file.close, self._path.unlink):
            with suppress(OSError):
                close()

    def add(self, part: Part | Unreadable) -> None:
        self._waiting.append(
            ("Unreadable", [str(part)]) if isinstance(part, Unreadable) else (type(part).__name__, part)
        )
        self._size += 1 + len(part.rows) if isinstance(part, Table) else 1
        if self._size >= _PARTS_IN_A_LINE:
            self._flush()

    def keep(self, entry: Path) -> None:
        self._flush()
        with cache_errors(self._folder):
            self._lines.close()
            self._file.seek(_CHECKSUM_SIZE)
            checksum = _checksum(self._file, entry)
            self._file.seek(0)
            self._file.write(checksum)
            self._file.close()
            if entry.is_dir():
                shutil.rmtree(entry)
            # The cache may have been cleared meanwhile. On Windows, another run may be reading the same entry.
            with suppress(FileNotFoundError, PermissionError):
                self._path.replace(entry)

    def _flush(self) -> None:
        with cache_errors(self._folder):
            self._lines.write(json.dumps(self._waiting, separators=(",", ":"), check_circular=False).encode() + b"\n")
        self._waiting, self._size = [], 0


def make_private_folder(folder: Path) -> None:
    """A folder in the cache. It will hold people's text, so only its owner may open it."""
    if folder != cache_dir():
        if folder.parent != cache_dir():
            make_private_folder(folder.parent)
        if folder.is_file():
            folder.unlink()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)


def open_private(path: str | os.PathLike[str], flags: int) -> int:
    return os.open(path, flags, 0o600)


@contextmanager
def cache_errors(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise cache_error(folder, error.strerror or str(error)) from error


def cache_error(folder: Path, cause: str) -> StorageError:
    return StorageError(
        f"The cache in {folder} cannot be written ({cause}). "
        "Free some space, or set COPYDESK_CACHE to a folder that you can write to."
    )


def _checksum(file: io.BufferedReader | io.BufferedRandom, entry: Path) -> bytes:
    """Of the rest of the file and of its name, so that one entry cannot pass for another."""
    return hashlib.file_digest(file, lambda: hashlib.sha256(entry.name.encode())).digest()


def _decode(kind: str, fields: list[Any]) -> Part:
    match kind, fields:
        case "Block", [text, place, block_kind, level, context, *rest]:
            return Block(text, _locator(place), block_kind, level, tuple(context), *rest)
        case "Table", [columns, rows, caption, *rest]:
            rows = [TableRow(cells, _locator(place), tuple(group)) for cells, place, group in rows]
            return Table(columns, rows, tuple(caption), *rest)
        case "Omission", [what, place]:
            return Omission(what, _locator(place))
        case "UnreadPart", [cause, place, temporary]:
            return UnreadPart(cause, _locator(place), temporary)
        case "Metadata", _:
            return Metadata(*fields)
    raise Unreadable(*fields)


def _locator(fields: list[Any]) -> Locator:
    place = Locator._make(fields)
    return place._replace(box=Box(*place.box)) if place.box else place
