"""A folder of documents, ready to search."""

import fnmatch
import os
import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from copydesk.documents.passage import Passage
from copydesk.errors import ConfigError
from copydesk.search.listing import list_documents
from copydesk.search.profile import Profile
from copydesk.search.retriever import Hit
from copydesk.text import one_line

if TYPE_CHECKING:
    from copydesk.search.index import Within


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

    def search(self, query: str, limit: int = 5, files: Sequence[str] | None = None) -> list[Passage]:
        """The passages that match the query's words best, best first. `files` are names, folders or patterns."""
        return [hit.passage for hit in self.retrieve(query, limit, files)]

    def retrieve(
        self, query: str, limit: int, files: Sequence[str] | None = None, first: int | None = None
    ) -> list[Hit]:
        """The same with their scores. With `first`, only so many passages of each file are searched."""
        return self._index.search(query, limit, self._within(files, stop=first))

    def count(self, query: str | None, files: Sequence[str] | None = None) -> int:
        """How many passages have any of the query's words, or how many there are."""
        return self._index.count(query, self._within(files))

    def passages(self, file: str, start: int = 0, stop: int | None = None) -> list[Passage]:
        """One of `files`, or a slice of it, in order. Any other name raises ConfigError."""
        return self._index.passages(self._within([self._resolve_name(file)], start, stop))

    def select(self, names: Sequence[str]) -> list[str]:
        """The files that these stand for: each is a file's path, its bare name, a folder, or a pattern with * and ?."""
        chosen: set[str] = set()
        for name in names:
            if self.has(name):
                chosen.add(name)
                continue
            path = _fold(name).removeprefix("./").strip("/").replace("[", "[[]")
            forms = (
                [f"{before}{path}{after}" for before in ("", "*/") for after in ("", "/*")]
                if path.strip(".")
                else ["*"]
            )
            pattern = re.compile("|".join(map(fnmatch.translate, forms)))
            chosen.update(
                file
                for file, folded in self._folded.items()
                if pattern.match(folded) or path == folded.rpartition(".")[0]
            )
        return sorted(chosen)

    def has(self, file: str) -> bool:
        return file in self._index.entries and not self._index.entries[file].fault

    def profile(self, file: str) -> Profile:
        return Profile(*self._index.entries[self._resolve_name(file)].profile)

    def summary(self, file: str) -> str:
        """The file's first headings, or its first words."""
        return self._index.entries[file].summary

    def path(self, file: str) -> Path:
        """Where one of `files` is on disk. Any other name raises ConfigError."""
        return Path(self._paths[self._resolve_name(file)])

    def outline(self, max_characters: int = 4000) -> str:
        """A line for each file. In a large folder the lines get shorter, and then the last files are left out."""
        room = max_characters - len(f"({len(self.files)} more files not listed)")
        share = max(room // len(self.files) - 1, 80)
        lines: list[str] = []
        for name in self.files:
            line = f"{name}: {self.summary(name)}"
            if len(line) > share:
                line = line[: share - 1] + "…" if len(name) < share - 10 else name
            room -= len(line) + 1
            if room < 0:
                lines.append(f"({len(self.files) - len(lines)} more files not listed)")
                break
            lines.append(line)
        return "\n".join(lines)[:max_characters]

    @cached_property
    def _folded(self) -> dict[str, str]:
        return {file: _fold(file) for file in self.files}

    def _within(self, files: Sequence[str] | None, start: int = 0, stop: int | None = None) -> "Within":
        from copydesk.search.index import Within

        if isinstance(files, str):
            files = [files]
        if files is None or files == self.files:
            return Within(None, start, stop)
        if not (chosen := self.select(files)) and files:
            raise ConfigError(f"No document matches {', '.join(files)}. Name one such as {self.files[0]!r}, or use *.")
        return Within(chosen, start, stop)

    def _resolve_name(self, file: str) -> str:
        name = unicodedata.normalize("NFC", file).removeprefix("./")
        if name in self.unreadable:
            raise ConfigError(f"{name} {self.unreadable[name]}.")
        if name not in self._index.entries:
            raise ConfigError(f"{file!r} is not one of the documents. Name one such as {self.files[0]!r}.")
        return name


def _fold(name: str) -> str:
    return one_line(name).casefold().replace("\\", "/")
