"""Brings the search index of one folder, in the user's cache directory, up to date."""

import os
import secrets
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

import tantivy

from copydesk.documents.cache.entries import cache_error, cache_errors, make_private_folder
from copydesk.documents.cache.versions import code_version, digest, reader_version
from copydesk.documents.files import Unreadable, is_panic, stamp_of
from copydesk.documents.limits import OverLimit, describe_limits
from copydesk.documents.workers.pool import Job, run_jobs
from copydesk.documents.workers.stopping import TICK, raise_if_stopped
from copydesk.search.manifest import Manifest, indexes_folder
from copydesk.search.pruning import DAY, KEEP_UNUSED, prune_cache, remove
from copydesk.search.records import Entry, IndexDamage, Record, make_records

OnProgress = Callable[[int, int], None]  # takes how many files have been read, and how many are to be read in all

_LOCK = "lock"
SCHEMA = (
    tantivy.SchemaBuilder()
    .add_text_field("file", stored=True, tokenizer_name="raw", index_option="basic")
    .add_text_field("terms", stored=True, tokenizer_name="whitespace", index_option="freq")
    .add_unsigned_field("order", stored=True, fast=True)
    .add_unsigned_field("position", indexed=True, fast=True)
    .add_bytes_field("passage", stored=True)
    .build()
)


class Snapshot(NamedTuple):
    """An index as it was when it was opened, which other runs cannot disturb."""

    searcher: tantivy.Searcher
    entries: dict[str, Entry]
    mapped: dict[str, str]  # the stamp of each file that the searcher has mapped into memory, by path

    def check(self) -> None:
        """To read a mapped file that was cut short would end the process. One that was removed stays readable."""
        if any(stamp_of(path) not in (stamp, "gone") for path, stamp in self.mapped.items()):
            raise IndexDamage("a file has changed")


def open_index(source: Path, files: Mapping[str, str], on_progress: OnProgress, rebuild: bool) -> Snapshot:
    """The index of `files`, which are paths by name. It is built afresh if it has any damage, or with `rebuild`."""
    home = indexes_folder() / digest(b"source " + bytes(source))
    version_of = cache(reader_version)
    stamps = {name: f"{stamp_of(path)} {version_of(name[name.rfind('.') :])}" for name, path in files.items()}
    with cache_errors(home):
        make_private_folder(home)
        os.utime(home)  # it is in use, and not to be pruned
        snapshot = None if rebuild else _open_unchanged(home, stamps)
        if snapshot is None:
            with _lock(home, on_progress, len(files)):
                manifest = None if rebuild else Manifest.load(home)
                if manifest and _is_usable(home, manifest):
                    with suppress(IndexDamage):
                        snapshot = _update(home, manifest, files, stamps, on_progress)
                try:
                    snapshot = snapshot or _update(home, _start_afresh(home, source), files, stamps, on_progress)
                except IndexDamage as error:
                    raise cache_error(home, str(error)) from error
    prune_cache()
    return snapshot


@contextmanager
def tantivy_errors() -> Iterator[None]:
    try:
        yield
    except BaseException as error:
        if isinstance(error, ValueError) or is_panic(error):
            raise IndexDamage(str(error)) from error
        raise


def _open_unchanged(home: Path, stamps: dict[str, str]) -> Snapshot | None:
    """The usual case, which needs no lock: no file has changed, and no other run writes while the index is opened."""
    manifest = Manifest.load(home)
    if manifest and _is_usable(home, manifest) and not _find_changes(manifest.entries, stamps):
        with suppress(IndexDamage):
            snapshot = _take_snapshot(home, manifest)
            return snapshot if _is_usable(home, manifest) else None
    return None


@contextmanager
def _lock(home: Path, on_progress: OnProgress, total: int) -> Iterator[None]:
    """Another run may be reading the same files for minutes, so a wait for it is shown as reading."""
    from filelock import FileLock, Timeout  # slow to import

    if (home / _LOCK).is_dir():
        remove(home / _LOCK)
    lock = FileLock(home / _LOCK, mode=0o600)
    with ExitStack() as held:
        try:
            held.enter_context(lock.acquire(blocking=False))
        except Timeout:
            on_progress(0, total)
            while not lock.is_locked:
                raise_if_stopped()
                with suppress(Timeout):
                    held.enter_context(lock.acquire(timeout=TICK))
            on_progress(total, total)
        yield


def _is_usable(home: Path, manifest: Manifest) -> bool:
    """Tantivy only marks a passage as deleted, so an index that has such passages is in time built again."""
    keeps_old_text = manifest.first_deletion is not None and manifest.first_deletion < time.time() - KEEP_UNUSED
    is_intact = all(stamp_of(home / manifest.data / name) == stamp for name, stamp in manifest.stamps.items())
    return manifest.version == code_version(__name__) and is_intact and not keeps_old_text


def _start_afresh(home: Path, source: Path) -> Manifest:
    for path in home.iterdir():
        if path.name != _LOCK:
            remove(path)
    # A new name, since Windows cannot remove the files that another run is still searching.
    manifest = Manifest(code_version(__name__), str(source), data=secrets.token_hex(4))
    make_private_folder(home / manifest.data)
    with tantivy_errors():
        tantivy.Index(SCHEMA, str(home / manifest.data))
    return manifest


def _update(
    home: Path, manifest: Manifest, files: Mapping[str, str], stamps: dict[str, str], on_progress: OnProgress
) -> Snapshot:
    """If the process dies before the commit, nothing has changed. If it dies after it, the stamps no longer match."""
    changed = _find_changes(manifest.entries, stamps)
    if changed or not manifest.stamps:
        with _writing(home / manifest.data) as writer:
            for name in changed:
                if (entry := manifest.entries.pop(name, None)) and not entry.fault:
                    manifest.first_deletion = manifest.first_deletion or time.time()
                    _delete(writer, name)
            jobs = {Job(Path(files[name]), name): stamps[name] for name in changed if name in files}
            manifest.entries |= _add_files(writer, jobs, on_progress)
        manifest.stamps = _protect(home / manifest.data)
        manifest.save(home)
    return _take_snapshot(home, manifest)


def _take_snapshot(home: Path, manifest: Manifest) -> Snapshot:
    data = home / manifest.data
    mapped = {str(data / name): stamp for name, stamp in manifest.stamps.items() if name != "meta.json"}
    with tantivy_errors():
        return Snapshot(_open(data).searcher(), manifest.entries, mapped)


def _open(data: Path) -> tantivy.Index:
    index = tantivy.Index.open(str(data))
    index.config_reader("manual")
    return index


def _find_changes(entries: dict[str, Entry], stamps: dict[str, str]) -> list[str]:
    """The files that are gone, new, or to be read again."""
    gone = [name for name in entries if name not in stamps]
    return gone + [name for name, stamp in stamps.items() if not _is_current(entries.get(name), stamp)]


def _is_current(entry: Entry | None, stamp: str) -> bool:
    if entry is None or entry.expires is None:
        return entry is not None and entry.stamp == stamp
    return entry.stamp == stamp + describe_limits() and time.time() < entry.expires


@contextmanager
def _writing(data: Path) -> Iterator[tantivy.IndexWriter]:
    with tantivy_errors():
        writer = _open(data).writer(heap_size=150_000_000, num_threads=1)
    try:
        yield writer
        with tantivy_errors():
            writer.commit()
    except BaseException:
        with suppress(IndexDamage), tantivy_errors():
            writer.wait_merging_threads()
        raise
    with tantivy_errors():
        writer.wait_merging_threads()


def _add_files(writer: tantivy.IndexWriter, stamps: dict[Job, str], on_progress: OnProgress) -> dict[str, Entry]:
    entries: dict[str, Entry] = {}
    added: Counter[str] = Counter()
    if stamps:
        on_progress(0, len(stamps))
    with closing(run_jobs(make_records, list(stamps))) as results:
        for job, result in results:
            if isinstance(result, list):
                _add_records(writer, job.name, added[job.name], result)
                added[job.name] += len(result)
                continue
            entry = result if isinstance(result, Entry) else _entry_for(result)
            if entry.fault and added[job.name]:
                _delete(writer, job.name)
            entries[job.name] = entry._replace(stamp=stamps[job] + (describe_limits() if entry.expires else ""))
            on_progress(len(entries), len(stamps))
    return entries


def _entry_for(fault: Unreadable) -> Entry:
    if isinstance(fault, OverLimit):
        return Entry(fault=str(fault), expires=time.time() + DAY)
    return Entry(fault=str(fault), expires=0 if fault.temporary else None)


def _add_records(writer: tantivy.IndexWriter, name: str, first: int, records: list[Record]) -> None:
    """`order` settles ties between passages, and depends on nothing but the file."""
    with tantivy_errors():
        start = int(digest(name.encode())[:8], 16) << 30
        for position, (terms, passage) in enumerate(records, first):
            document = tantivy.Document()
            document.add_text("file", name)
            document.add_text("terms", terms)
            document.add_unsigned("order", start + position)
            document.add_unsigned("position", position)
            document.add_bytes("passage", passage)
            writer.add_document(document)


def _delete(writer: tantivy.IndexWriter, name: str) -> None:
    with tantivy_errors():
        writer.delete_documents_by_term("file", name)


def _protect(data: Path) -> dict[str, str]:
    """Makes Tantivy's new files private, and returns the stamps by which a change to any of its files is seen."""
    paths = [path for path in data.iterdir() if not path.name.startswith(".")]
    for path in paths:
        status = path.stat()
        if status.st_mode & 0o077 and os.name == "posix":
            path.chmod(0o600)
            os.utime(path, (status.st_atime, status.st_mtime - 2))  # or a change in this tick of the clock goes unseen
    return {path.name: stamp_of(path) for path in paths}
