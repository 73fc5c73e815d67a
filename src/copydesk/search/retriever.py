"""The one interface of everything that finds passages."""

from typing import NamedTuple, Protocol

from copydesk.documents.passage import Passage


class Hit(NamedTuple):
    passage: Passage
    score: float  # higher is better. Only the scores of one search can be compared


class Retriever(Protocol):
    def retrieve(self, query: str, limit: int) -> list[Hit]:
        """At most `limit` hits, best first."""
