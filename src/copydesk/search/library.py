"""A folder of documents, ready to search."""

import copy
import fnmatch
import json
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
    A folder with no readable document raises ConfigError, unless it `may_be_empty`.
    """

    folder: Path  # for one file, the folder that it is in
    files: list[str]  # relative to the folder
    unreadable: dict[str, str]  # the cause, by file or part of a file
    omitted: dict[str, list[str]]  # by file, what was left out since its pages do not show it

    def __init__(
        self,
        folder: str | os.PathLike[str],
        on_progress: Callable[[int, int], None] | None = None,
        may_be_empty: bool = False,
    ) -> None:
        from copydesk.search.index import Index

        listing = list_documents(Path(folder))
        self.folder, self._paths = listing.folder, listing.paths
        self._index = Index(listing.source, self._paths, on_progress)
        entries = self._entries = self._index.entries
        self.files = sorted(name for name, entry in entries.items() if not entry.fault)
        self.omitted = dict(sorted((name, entry.omitted) for name, entry in entries.items() if entry.omitted))
        faults = listing.faults | {name: entry.fault for name, entry in entries.items() if entry.fault}
        self.unreadable = dict(sorted((faults | self._name_unread_parts()).items()))
        if may_be_empty:
            return
        if not self.files and listing.source != self.folder:
            raise ConfigError(f"{folder} {self.unreadable.popitem()[1]}.")
        if not self.files:
            causes = "".join(f"\n  {name} {cause}" for name, cause in list(self.unreadable.items())[:20])
            raise ConfigError(
                f"The documents folder {folder} {'has no readable document' if causes else 'is empty'}. "
                f"Put documents in it, or name another folder with --knowledge.{causes}"
            )

    def only(self, names: Sequence[str]) -> "Library":
        """The same as if the folder held just the files that these stand for. It shares the index."""
        if unknown := [name for name in names if not self.select([name])]:
            self._resolve_name(unknown[0])
        if not names:
            raise ConfigError("No document was chosen. Choose at least one, or leave the choice out to use them all.")
        part = copy.copy(self)
        part.files = self.select(names)
        part._entries = {name: self._entries[name] for name in part.files}
        part._folded = {name: _fold(name) for name in part.files}
        part.omitted = {name: what for name, what in self.omitted.items() if name in part._entries}
        part.unreadable = part._name_unread_parts()
        return part

    def unread_parts(self, file: str) -> dict[str, str]:
        """The cause, by the places in one of `files` that could not be read."""
        return dict(self._entries[file].unread or {})

    def search(self, query: str, limit: int = 5, files: Sequence[str] | None = None) -> list[Passage]:
        """The passages that match the query's words best, best first. `files` are names, folders or patterns."""
        return [hit.passage for hit in self.retrieve(query, limit, files)]

    def retrieve(self, query: str, limit: int, files: Sequence[str] | None = None) -> list[Hit]:
        """The same with their scores."""
        return self._index.search(query, limit, self._within(files))

    def find_files(self, query: str, limit: int, first: int | None = None) -> list[str]:
        """The files of the `limit` best passages, best first. With `first`, only so many of each file are searched."""
        return self._index.find_files(query, limit, self._within(None, stop=first))

    def count(self, query: str | None, files: Sequence[str] | None = None) -> int:
        """How many passages have any of the query's words, or how many there are."""
        return self._index.count(query, self._within(files))

    def passages(self, file: str, start: int = 0, stop: int | None = None) -> list[Passage]:
        """One of `files`, or a slice of it, in order. Any other name raises ConfigError."""
        return self._index.passages(self._within([self._resolve_name(file)], start, stop))

    def openings(self, files: Sequence[str], size: int) -> list[Passage]:
        """The first `size` passages of each of these files."""
        return self._index.passages(self._within(files, stop=size))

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
            literal = max(re.split(r"[*?]|\[\[\]", path.strip(".")), key=len)  # far quicker to look for
            chosen.update(
                file
                for file, folded in self._folded.items()
                if literal in folded and (pattern.match(folded) or path == folded.rpartition(".")[0])
            )
        return sorted(chosen)

    def has(self, file: str) -> bool:
        return file in self._entries and not self._entries[file].fault

    def profile(self, file: str) -> Profile:
        return Profile(*json.loads(self._entries[self._resolve_name(file)].profile))

    def version(self, file: str) -> str:
        """A name for the content of one of `files`, which changes when that does."""
        return self._entries[self._resolve_name(file)].parsed

    def summary(self, file: str) -> str:
        """The file's first headings, or its first words."""
        return self._entries[file].summary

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

    def _name_unread_parts(self) -> dict[str, str]:
        partly = (file for file, entry in self._entries.items() if entry.unread)
        return {f"{file} ({at})": cause for file in partly for at, cause in self.unread_parts(file).items()}

    def _within(self, files: Sequence[str] | None, start: int = 0, stop: int | None = None) -> "Within":
        from copydesk.search.index import Within

        if isinstance(files, str):
            files = [files]
        if files is None or files == self.files:
            return Within(None if self._entries is self._index.entries else self.files, start, stop)
        if not (chosen := self.select(files)) and files:
            raise ConfigError(f"No document matches {', '.join(files)}. Name one such as {self.files[0]!r}, or use *.")
        return Within(chosen, start, stop)

    def _resolve_name(self, file: str) -> str:
        name = unicodedata.normalize("NFC", file).removeprefix("./")
        if name in self.unreadable:
            raise ConfigError(f"{name} {self.unreadable[name]}.")
        if name not in self._entries:
            raise ConfigError(f"{file!r} is not one of the documents. Name one such as {self.files[0]!r}.")
        return name


def _fold(name: str) -> str:
    return one_line(name).casefold().replace("\\", "/")
