"""Where a run's passages come from: the user's folder, and the web if that is on."""

import threading
from collections.abc import Callable, Sequence
from itertools import zip_longest
from pathlib import Path

from copydesk.errors import ConfigError
from copydesk.search.library import Library
from copydesk.search.retriever import Hit
from copydesk.search.web import Web


class Sources:
    """A Retriever over both. With `optional`, a folder that is missing or empty is no error."""

    def __init__(
        self,
        knowledge: Path,
        optional: bool = False,
        library: Library | None = None,
        on_reading: Callable[[int, int], None] | None = None,
        files: Sequence[str] | None = None,
    ) -> None:
        self._files = files
        self._on_reading = on_reading
        self._knowledge = knowledge
        self._optional = optional
        self._library = library
        self._lock = threading.Lock()
        self.web: Web | None = None

    def library(self) -> Library:
        """The folder, opened on first use, since many crews read no documents."""
        with self._lock:
            self._library = self._library or Library(self._knowledge, self._on_reading)
            if self._files is not None:
                self._library, self._files = self._library.only(self._files), None
            return self._library

    def folder(self) -> Library | None:
        """The same, or None where the run can do without it."""
        try:
            return self.library()
        except ConfigError:
            if self._optional and self._files is None:
                return None
            raise

    def count_failed_searches(self) -> int:
        return self.web.count_failed_searches() if self.web else 0

    def retrieve(self, query: str, limit: int) -> list[Hit]:
        """The folder's hits and the web's in turn."""
        found = [source.retrieve(query, limit) for source in (self.folder(), self.web) if source]
        return [hit for rank in zip_longest(*found) for hit in rank if hit][:limit]
