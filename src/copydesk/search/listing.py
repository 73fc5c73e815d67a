"""Which files under a folder are documents: all but hidden ones, and those that Copydesk itself wrote."""

import json
import os
import unicodedata
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from copydesk.cache import cache_dir
from copydesk.errors import ConfigError

_CLUTTER = {"thumbs.db", "desktop.ini", "__macosx"}
_CONTROLS = dict.fromkeys(range(32), " ")
# The marks of a stored run or batch. They are spelt out, since they hold for every version that has written one.
_JOURNAL, _JOURNAL_COLUMNS = "journal.sqlite", b"kind TEXT, step TEXT, key TEXT"
_SUMMARY, _SUMMARY_KEYS = "run.json", {"format", "status", "question", "process", "usage"}
_BATCH_SUMMARY, _BATCH_COLUMNS = "summary.csv", (b",status,cost_usd,report,note", b"row,status,note,answer,")


@dataclass
class Listing:
    source: Path  # the folder or the file that was named
    folder: Path
    paths: dict[str, str] = field(default_factory=dict)  # by name
    faults: dict[str, str] = field(default_factory=dict)  # the cause, by the name of a link or folder not followed


def list_documents(given: Path) -> Listing:
    path = given.expanduser()
    if os.path.isfile(path):  # noqa: PTH113 - Path's own raises where access is denied
        folder = path.parent.resolve()
        return Listing(folder / path.name, folder, {_clean(path.name): str(folder / path.name)})
    if not os.path.isdir(path):  # noqa: PTH112
        raise ConfigError(
            f"The documents folder {given} does not exist. Name a folder of documents, or one file, with --knowledge."
        )
    folder = path.resolve()
    if _is_output(folder):
        raise ConfigError(
            f"{given} is the folder of a run or a batch, and what Copydesk wrote is never a source. "
            "Name the folder of your documents with --knowledge."
        )
    listing = Listing(folder, folder)
    cache = cache_dir().resolve()
    waiting = [(folder, "")]
    while waiting:
        found = _list_folder(listing, *waiting.pop())
        waiting += [each for each in found if each[0] not in (cache, cache / "index", cache / "parsed")]
    return listing


def _list_folder(listing: Listing, folder: Path, prefix: str) -> list[tuple[Path, str]]:
    """Adds the folder's files to the listing, and returns its folders, each with the start of its files' names."""
    try:
        with os.scandir(folder) as scan:
            entries = {entry.name: entry for entry in scan}
    except OSError as error:
        listing.faults[prefix.rstrip("/") or "."] = f"cannot be opened ({error.strerror}); check its permissions"
        return []
    if _is_output(folder, entries):
        return []
    folders = []
    for entry in (entries[name] for name in sorted(entries) if not _is_hidden(name)):
        name = prefix + _clean(entry.name)
        if entry.is_symlink() and not _holds(listing.folder, entry.path):
            listing.faults[name] = "is a link that leads out of the documents; copy the file in"
        elif entry.is_dir(follow_symlinks=False):
            folders.append((Path(entry.path), f"{name}/"))
        elif entry.is_file():
            listing.paths[name] = entry.path
    return folders


def _is_output(folder: Path, names: Collection[str] | None = None) -> bool:
    """Whether a folder is a run's or a batch's, going by what is in it. A copy may lack its hidden files."""
    with suppress(OSError):
        names = [path.name for path in folder.iterdir()] if names is None else names
        return _is_run(folder, names) or _is_batch(folder, names)
    return False


def _is_run(folder: Path, names: Collection[str]) -> bool:
    if _JOURNAL in names:
        # An open journal is not looked into: closing one that this process is writing would drop SQLite's locks.
        is_open = ".lock" in names or f"{_JOURNAL}-wal" in names
        if is_open or _JOURNAL_COLUMNS in _read_start(folder / _JOURNAL):
            return True
    if _SUMMARY in names and (folder / _SUMMARY).is_file():
        with suppress(ValueError, TypeError, RecursionError):
            return _SUMMARY_KEYS.issubset(json.loads((folder / _SUMMARY).read_bytes()))
    return False


def _is_batch(folder: Path, names: Collection[str]) -> bool:
    if ".batch" in names and any((folder / ".batch" / name).exists() for name in ("batch.json", "lock")):
        return True
    header = _read_start(folder / _BATCH_SUMMARY).partition(b"\r")[0] if _BATCH_SUMMARY in names else b""
    return b",cost_usd,report" in header and any(columns in header for columns in _BATCH_COLUMNS)


def _read_start(path: Path) -> bytes:
    if not path.is_file():
        return b""
    with path.open("rb") as file:
        return file.read(65_536)


def _holds(folder: Path, link: str) -> bool:
    """Whether a link leads to something that is among the documents anyway."""
    target = Path(os.path.realpath(link))
    if not target.is_relative_to(folder) or not os.path.exists(link):  # noqa: PTH110
        return False
    inner = target.relative_to(folder)
    return not any(map(_is_hidden, inner.parts)) and not any(_is_output(folder / each) for each in inner.parents)


def _clean(name: str) -> str:
    if name.isascii() and name.isprintable():
        return name
    return unicodedata.normalize("NFC", os.fsencode(name).decode(errors="backslashreplace").translate(_CONTROLS))


def _is_hidden(name: str) -> bool:
    return name.startswith((".", "~$")) or name.lower() in _CLUTTER
