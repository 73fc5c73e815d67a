"""A folder of documents, ready to search."""

import os
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from copydesk.documents.passage import Passage
from copydesk.errors import ConfigError
from copydesk.search.retriever import Hit

_CLUTTER = {"thumbs.db", "desktop.ini", "__macosx"}


class Library:
    """The folder as it was when the Library was made. Threads and runs may share one."""

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        from copydesk.search.index import Index

        self.folder = Path(folder).expanduser().resolve()
        if not self.folder.is_dir():
            problem = "is a file, not a folder" if self.folder.exists() else "does not exist"
            raise ConfigError(f"The documents folder {folder} {problem}. Name a folder of documents with --knowledge.")
        self.unreadable: dict[str, str] = {}
        self._paths = dict(self._walk(self.folder))
        self._index = Index(self.folder, self._paths)
        entries = self._index.entries
        self.files = sorted(name for name, entry in entries.items() if not entry.fault)
        faults = self.unreadable | {name: entry.fault for name, entry in entries.items() if entry.fault}
        for name, entry in entries.items():
            faults |= {f"{name} ({_list_pages(places)})": cause for cause, places in entry.unread.items()}
        self.unreadable = dict(sorted(faults.items()))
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
        return self._paths[self._resolve_name(file)]

    def outline(self, max_characters: int = 4000) -> str:
        """A line for each file. In a large folder the lines get shorter, and then the last files are left out."""
        room = max_characters - len(f"({len(self.files)} more files not listed)")
        share = max(room // len(self.files) - 1, 80)
        lines: list[str] = []
        for name in self.files:
            entry = self._index.entries[name]
            line = f"{name}: {'; '.join(entry.headings) or entry.opening}"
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

    def _walk(self, folder: Path) -> Iterator[tuple[str, Path]]:
        try:
            paths = sorted(path for path in folder.iterdir() if not _is_hidden(path.name))
            kinds = [(path, path.is_symlink(), path.is_dir()) for path in paths]
        except OSError as error:
            self.unreadable[self._name(folder)] = f"cannot be opened ({error.strerror}); check its permissions"
            return
        for path, is_link, is_folder in kinds:
            if is_link and not self._holds(path):
                self.unreadable[self._name(path)] = "is a link that leads out of the documents; copy the file in"
            elif is_folder and not is_link:
                yield from self._walk(path)
            elif path.is_file():
                yield self._name(path), path

    def _holds(self, link: Path) -> bool:
        target = Path(os.path.realpath(link))
        is_inside = target.is_relative_to(self.folder) and target.exists()
        return is_inside and not any(map(_is_hidden, target.relative_to(self.folder).parts))

    def _name(self, path: Path) -> str:
        name = os.fsencode(path.relative_to(self.folder).as_posix()).decode(errors="backslashreplace")
        return unicodedata.normalize("NFC", "".join(c if c >= " " else " " for c in name))


def _list_pages(pages: list[str]) -> str:
    return ", ".join(pages[:5]) + (f" and {len(pages) - 5} more" if len(pages) > 5 else "")


def _is_hidden(name: str) -> bool:
    return name.startswith((".", "~$")) or name.lower() in _CLUTTER
