"""A parsed file, kept in the cache under its content, so that it is read once for search, SQL and every later run."""

import hashlib
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from copydesk.documents.cache.entries import Draft, entry_path, open_entry, read_entry
from copydesk.documents.cache.versions import reader_version
from copydesk.documents.chunking import chunk
from copydesk.documents.files import TemporarilyUnreadable, Unreadable, catch_read_errors, stamp_of
from copydesk.documents.linked_sheets import read_linked_sheets
from copydesk.documents.parts import Part, Table, UnreadPart
from copydesk.documents.passage import Passage
from copydesk.documents.readers import READERS, read_parts
from copydesk.documents.workers.pool import Job, run_jobs


@dataclass(frozen=True)
class Document:
    path: Path
    entry: Path  # in the cache

    def parts(self) -> Iterator[Part]:
        """In reading order. If the cache has lost them, the file is parsed again."""
        file = open_entry(self.entry) or open_entry(_parse_in_worker(self.path))
        if file is None:
            raise TemporarilyUnreadable("was removed from the cache while it was read; try again")
        return read_entry(file)

    def tables(self) -> Iterator[Table]:
        return (part for part in self.parts() if isinstance(part, Table))

    def passages(self) -> Iterator[Passage]:
        return chunk(self.path.name, self.parts())


def load_document(path: Path) -> Document:
    """One file, from the cache or parsed in a worker, so that no file can crash or hang the caller.

    Raises Unreadable, or StorageError if the cache cannot be written.
    """
    parsing = Parsing(path)
    if file := open_entry(parsing.entry):
        with file:
            next(read_entry(file), None)  # a fault is the first thing in its entry
        return Document(path, parsing.entry)
    return Document(path, _parse_in_worker(path))


class Parsing:
    """The reading of one file in this process, through the cache. It is for workers: others call `load_document`."""

    def __init__(self, path: Path) -> None:
        self._path, self._stamp = path, stamp_of(path)
        self.is_final = True  # false if the result holds for now only
        if path.suffix.lower() not in READERS and os.path.isfile(path):  # noqa: PTH113 - never raises
            next(read_parts(path))  # which says what to do about it
        with catch_read_errors(path), path.open("rb") as file:
            content = hashlib.file_digest(file, "sha256")
            for sheet in read_linked_sheets(path).values() if READERS.get(path.suffix.lower()) == "html" else ():
                content.update(sheet)  # it decides what the page shows
        self.entry = entry_path(content.hexdigest(), path.suffix, reader_version(path.suffix))

    def parts(self) -> Iterator[Part]:
        """Raises Unreadable. Once they have all been taken, `entry` holds them."""
        file = open_entry(self.entry)
        return read_entry(file) if file else self._parse()

    def _parse(self) -> Iterator[Part]:
        try:
            with Draft(self.entry.parent) as draft:
                for part in read_parts(self._path):
                    draft.add(part)
                    if isinstance(part, UnreadPart) and part.temporary:
                        self.is_final = False
                    yield part
                self._keep(draft)
        except Unreadable as fault:
            self.is_final = self.is_final and not fault.temporary
            if self.is_final:  # a photograph with no words takes as long to read as any other
                with Draft(self.entry.parent) as draft:
                    draft.add(fault)
                    self._keep(draft)
            raise

    def _keep(self, draft: Draft) -> None:
        if stamp_of(self._path) != self._stamp:  # it was saved again meanwhile, so this is not what was hashed
            self.is_final = False
        if not self.is_final:
            self.entry = self.entry.with_suffix(".unfinished")  # a name that nobody looks up
        draft.keep(self.entry)


def _parse_in_worker(path: Path) -> Path:
    ((_, result),) = run_jobs(_fill_cache, [Job(path)])
    if isinstance(result, Unreadable):
        raise result
    return result


def _fill_cache(job: Job) -> Iterator[Path]:
    parsing = Parsing(job.path)
    for _ in parsing.parts():
        pass
    yield parsing.entry
