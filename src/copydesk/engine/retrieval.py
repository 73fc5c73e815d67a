"""Searches for a step, journalled so that a resumed run finds the same, and fitted to the model's window."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import accumulate
from typing import Any

from copydesk.agents.passages import show_passages
from copydesk.documents.passage import Passage
from copydesk.engine.graph import run_parallel
from copydesk.engine.step import Step
from copydesk.llm.catalog import estimate_tokens
from copydesk.runs.journal import fingerprint
from copydesk.search.retriever import Retriever

RANK_DAMPING = 10
SHARE_OF_WINDOW = 0.6  # the rest is for the task's own words
OWN_WORDS = 1700  # tokens that those need even in a small window


@dataclass(frozen=True)
class Searcher:
    retriever: Retriever
    at_once: int = 1  # queries; more than one only pays where they wait for the network
    is_web_only: bool = False  # so that a change in the documents does not touch its results

    def search(self, step: Step, query: str, limit: int) -> list[Passage]:
        def find() -> list[dict[str, Any]]:
            return [hit.passage.to_json() for hit in self.retriever.retrieve(query, limit)]

        name = f"{'web' if self.is_web_only else 'search'} {fingerprint([query, limit])}"
        found = step.once(name, find, inherit=False, expires=not self.is_web_only)
        return [Passage.from_json(passage) for passage in found]

    def search_all(self, step: Step, queries: Sequence[str], limit: int) -> list[Passage]:
        """The results of several queries as one ranking."""
        searches = [partial(self.search, step, query, limit) for query in dict.fromkeys(queries) if query.strip()]
        return fuse_rankings(run_parallel(searches, self.at_once) if self.at_once > 1 else [f() for f in searches])


def fuse_rankings(rankings: Sequence[Sequence[Passage]]) -> list[Passage]:
    """Reciprocal rank fusion, after each ranking's best: what only one query finds must not sink under the rest."""
    scores: Counter[Passage] = Counter()
    for ranking in rankings:
        scores.update({passage: 1 / (RANK_DAMPING + rank) for rank, passage in enumerate(ranking)})
    firsts = [ranking[0] for ranking in rankings if ranking]
    return list(dict.fromkeys([*firsts, *(passage for passage, _ in scores.most_common())]))


def room_for_evidence(step: Step) -> int:
    room = step.prompt_room()
    return max(min(int(room * SHARE_OF_WINDOW), room - OWN_WORDS), room // 4)


def fit_to_window(step: Step, passages: Sequence[Passage]) -> list[Passage]:
    """The best passages that fit the model's window.

    They come in reading order, not by rank, so that an edit elsewhere in the folder leaves the prompt as it was and
    `refresh` need not pay for it again.
    """
    sizes = list(accumulate(estimate_tokens(show_passages([passage])) for passage in passages))
    kept = passages[: max(1, bisect_right(sizes, room_for_evidence(step)))]
    if len(kept) < len(passages):
        step.note(f"The {len(passages) - len(kept)} lowest-ranked passages did not fit the model's window.")
    return sorted(kept, key=reading_order)


def reading_order(passage: Passage) -> tuple[str, tuple[int, ...], str]:
    return passage.file, passage.position, passage.text
