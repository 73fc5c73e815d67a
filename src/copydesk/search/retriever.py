"""Where a run's passages come from: the user's folder, and the web if that is on."""

import threading
from itertools import zip_longest

from copydesk.config.spec import Spec
from copydesk.documents.passage import Passage
from copydesk.errors import ConfigError
from copydesk.search.library import Library
from copydesk.search.web import Web


class Retriever:
    def __init__(self, spec: Spec, library: Library | None = None) -> None:
        self._spec = spec
        self._library = library
        self._lock = threading.Lock()
        self.web: Web | None = None

    def library(self) -> Library:
        """Opened on first use, since many crews read no documents."""
        with self._lock:
            self._library = self._library or Library(self._spec.knowledge)
            return self._library

    def folder(self) -> Library | None:
        """With the web on, a run can do without documents."""
        try:
            return self.library()
        except ConfigError:
            if self._spec.options.web and not self._spec.options.knowledge:
                return None
            raise

    def search(self, query: str, limit: int) -> list[Passage]:
        found = [source.search(query, limit) for source in (self.folder(), self.web) if source]
        return [passage for rank in zip_longest(*found) for passage in rank if passage][:limit]
