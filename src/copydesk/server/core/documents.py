"""The project's documents: which there are, how far they have been read, and what they say."""

import builtins
import os
import threading
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from copydesk.documents.files import stamp_of
from copydesk.documents.passage import Passage
from copydesk.errors import ConfigError
from copydesk.runs.folder import storage_errors
from copydesk.search.library import Library
from copydesk.search.listing import Listing, list_documents
from copydesk.search.navigation import take_within
from copydesk.server.core.errors import Refused
from copydesk.server.core.shapes import (
    DocumentEntry,
    DocumentLine,
    DocumentList,
    DocumentText,
    FoundPassage,
    Reading,
)
from copydesk.server.core.uploads import Upload, store_uploads

CHARACTERS_AT_A_TIME = 24_000
_PASSAGES_AT_A_TIME = 400
_QUICK_READING = 0.05  # seconds: a list waits this long, so that a folder that was indexed before is not "reading"


class Documents:
    """A name is one that `list` gives. No other is turned into a path, so no hidden file or link is ever followed."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._lock, self._storing = threading.Lock(), threading.Lock()
        self._library: Library | None = None  # as of the last reading
        self._reader: threading.Thread | None = None
        self._progress: Reading | None = None
        self._read: dict[str, tuple[str, DocumentEntry]] = {}  # by name: the file's stamp, and what came of it
        self._failure: Exception | None = None

    def list(self) -> DocumentList:
        """Every document, at once. New and changed ones are read in the background: ask again while `reading`."""
        listing = self._listing()
        stamps = {name: stamp_of(path) for name, path in listing.paths.items()}
        with self._lock:
            if failure := self._failure:
                self._failure = None  # the next call tries again
                raise failure
            if not self._reader and stamps != {name: stamp for name, (stamp, _) in self._read.items()}:
                self._reader = threading.Thread(target=self._read_all, args=(stamps,), daemon=True)
                self._reader.start()
            reader = self._reader
        if reader:
            reader.join(_QUICK_READING)
        entries = [DocumentEntry(name=name, state="unreadable", cause=cause) for name, cause in listing.faults.items()]
        read = self._read
        for name, stamp in stamps.items():
            is_read = name in read and read[name][0] == stamp
            entries.append(read[name][1] if is_read else DocumentEntry(name=name, size=_size(stamp), state="reading"))
        left = sum(entry.state == "reading" for entry in entries)
        reading = (self._progress or Reading(done=0, total=left)) if left else None
        return DocumentList(documents=sorted(entries, key=lambda entry: entry.name.casefold()), reading=reading)

    def add(self, uploads: Sequence[Upload], overwrite: bool = False) -> builtins.list[str]:
        """Stores all the files or none, and returns their names. One that is there already needs `overwrite`."""
        with self._storing:
            names = store_uploads(self.folder, uploads, overwrite)
        self.list()
        return names

    def remove(self, name: str) -> None:
        """Deletes one document, and the folders that this leaves empty."""
        link = self.folder / name
        path = link if name in self._listing().faults and os.path.islink(link) else self.path(name)  # noqa: PTH114
        with storage_errors(path):
            path.unlink(missing_ok=True)
        with suppress(OSError):
            for parent in path.relative_to(self.folder).parents[:-1]:
                (self.folder / parent).rmdir()
        self.list()  # so that its text leaves the index too

    def path(self, name: str) -> Path:
        """Where the original is."""
        if path := self._listing().paths.get(unicodedata.normalize("NFC", name)):
            return Path(path)
        raise Refused("not_found", f"{name!r} is not one of the documents. Use a name from their list.")

    def read(self, name: str, start: int = 0, page: int | None = None) -> DocumentText:
        """Its lines as the crew sees them, a few pages at a time."""
        shown, following = self.passages(name, start, page)
        return DocumentText(name=name, lines=[line for each in shown for line in _lines_of(each)], next=following)

    def passages(self, name: str, start: int = 0, page: int | None = None) -> tuple[builtins.list[Passage], int | None]:
        """A few pages' worth, from passage `start` or from that page or slide, and the `start` of what follows."""
        library = self.library(name)
        if page and not start:
            pages = [passage.place.page or passage.place.slide for passage in library.passages(name)]
            if not any(pages):
                raise ConfigError(f"{name} is not read by page or by slide. Leave out the page.")
            if page > max(pages):
                raise ConfigError(f"The text of {name} ends on page {max(pages)}. Give an earlier page.")
            start = next(at for at, each in enumerate(pages) if each >= page)
        following = library.passages(name, start, start + _PASSAGES_AT_A_TIME + 1)
        shown = take_within(following[:_PASSAGES_AT_A_TIME], CHARACTERS_AT_A_TIME)
        return shown, start + len(shown) if following[len(shown) :] else None

    def search(self, query: str, limit: int = 5, files: Sequence[str] | None = None) -> builtins.list[FoundPassage]:
        self.require_any()
        return [
            FoundPassage(
                file=passage.file,
                locator=passage.locator,
                context=[*passage.shared_context],
                text=passage.text,
                start=passage.position[0],
            )
            for passage in Library(self.folder).search(query, limit, files)
        ]

    def library(self, name: str) -> Library:
        """A Library that has this document as it is now. Only if it has yet to be read does this wait for others."""
        stamp, (read_at, _) = stamp_of(self.path(name)), self._read.get(name, ("", None))
        return (self._library if stamp == read_at else None) or Library(self.folder, may_be_empty=True)

    def require_any(self) -> None:
        if not self._listing().paths:
            raise Refused("no_documents", f"There are no documents yet. Add some, or put them in {self.folder}.")

    def _listing(self) -> Listing:
        return list_documents(self.folder) if self.folder.is_dir() else Listing(self.folder, self.folder)

    def _read_all(self, stamps: dict[str, str]) -> None:
        def show(done: int, total: int) -> None:
            self._progress = Reading(done=done, total=total)

        try:
            library = self._library = Library(self.folder, show, may_be_empty=True) if self.folder.is_dir() else None
            self._read = {name: (stamp, _describe(library, name, stamp)) for name, stamp in stamps.items() if library}
        except Exception as error:
            self._failure = error
        with self._lock:
            self._reader = self._progress = None


def _describe(library: Library, name: str, stamp: str) -> DocumentEntry:
    if not library.has(name):
        cause = library.unreadable.get(name, "was removed while it was read; add it again")
        return DocumentEntry(name=name, size=_size(stamp), state="unreadable", cause=cause)
    unread, omitted = library.unread_parts(name), library.omitted.get(name, [])
    return DocumentEntry(name=name, size=_size(stamp), state="read", unread=unread, omitted=omitted)


def _size(stamp: str) -> int:
    return int(stamp.split()[0]) if stamp[0].isdigit() else 0


def _lines_of(passage: Passage) -> list[DocumentLine]:
    return [
        DocumentLine(
            text=line.text,
            locator=line.locator,
            context=[*line.context],
            page=line.place.page or line.place.slide or None,
            is_row=passage.is_table,
        )
        for line in passage.lines()
    ]
