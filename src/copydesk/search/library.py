"""A folder of documents, ready to search."""

import os
import unicodedata
from collections.abc import Callable
from pathlib import Path

from copydesk.documents.passage import Passage
from copydesk.errors import ConfigError
from copydesk.search.listing import list_documents
from copydesk.search.retriever import Hit


class Library:
    """A folder, or one file, as it was when the Library was made. Threads and runs may share one.

    `on_progress(done, total)` is called while new and changed files are read, and not at all if there are none.
    """

    folder: Path  # for one file, the folder that it is in
    files: list[str]  # relative to the folder
    unreadable: dict[str, str]  # the cause, by file or part of a file
    omitted: dict[str, list[str]]  # by file, what was left out since its pages do not show it

    def __init__(self, folder: str | os.PathLike[str], on_progress: Callable[[int, int], None] | None = None) -> None:
        from copydesk.search.index import Index

        listing = list_documents(Path(folder))
        self.folder, self._paths = listing.folder, listing.paths
        self._index = Index(listing.source, self._paths, on_progress)
        entries = self._index.entries
        self.files = sorted(name for name, entry in entries.items() if not entry.fault)
        self.omitted = dict(sorted((name, entry.omitted) for name, entry in entries.items() if entry.omitted))
        faults = listing.faults | {name: entry.fault for name, entry in entries.items() if entry.fault}
        for name, entry in entries.items():
            if entry.unread:
                faults |= {f"{name} ({places})": cause for places, cause in entry.unread.items()}
        self.unreadable = dict(sorted(faults.items()))
        if not self.files and listing.source != self.folder:
            raise ConfigError(f"{folder} {self.unreadable.popitem()[1]}.")
        if not self.files:
            causes = "".join(f"\n  {name} {cause}" for name, cause in list(self.unreadable.items())[:20])
            raise ConfigError(
                f"The documents folder {folder} {'has no readable document' if causes else 'is empty'}. "
                f"Put documents in it, or name another folder with --knowledge.{causes}"
            )

    def search(self, query: str, limit: int = 5) -> list[Passage]:
        """The passages that match the query's words best, best first."""
        return [hit.passage for hit in self.retrieve(query, limit)]

    def retrieve(self, query: str, limit: int) -> list[Hit]:
        return self._index.search(query, limit)

    def passages(self, file: str) -> list[Passage]:
        """One of `files`, in order. Any other name raises ConfigError."""
        return self._index.passages(self._resolve_name(file))

    def path(self, file: str) -> Path:
        """Where one of `files` is on disk. Any other name raises ConfigError."""
        return Path(self._paths[self._resolve_name(file)])

    def outline(self, max_characters: int = 4000) -> str:
        """A line for each file. In a large folder the lines get shorter, and then the last files are left out."""
        room = max_characters - len(f"({len(self.files)} more files not listed)")
        share = max(room // len(self.files) - 1, 80)
        lines: list[str] = []
        for name in self.files:
            line = f"{name}: {self._index.entries[name].summary}"
            if len(line) > share:
                line = line[: share - 1] + "…" if len(name) < share - 10 else name
            room -= len(line) + 1
            if room < 0:
                lines.append(f"({len(self.files) - len(lines)} more files not listed)")
                break
            lines.append(line)
        return "\n".join(lines)[:max_characters]

    def _resolve_name(self, file: str) -> str:
        name = unicodedata.normalize("NFC", file).removeprefix("./")
        if name in self.unreadable:
            raise ConfigError(f"{name} {self.unreadable[name]}.")
        if name not in self._index.entries:
            raise ConfigError(f"{file!r} is not one of the documents. Name one such as {self.files[0]!r}.")
        return name
