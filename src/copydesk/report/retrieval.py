"""Finding passages for a task, and sharing them out among sections."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from itertools import accumulate
from typing import Any

from copydesk.documents.passage import Passage
from copydesk.engine.graph import run_parallel
from copydesk.engine.step import Step
from copydesk.llm.catalog import estimate_tokens
from copydesk.runs.journal import fingerprint

ALWAYS_OWN = 3  # a section keeps its very best passages even if another has them too
RANK_DAMPING = 10
SHORT_PASSAGE = 500  # characters
SHARE_OF_WINDOW = 0.6  # the rest is for the task's own words


def search(step: Step, query: str, limit: int) -> list[Passage]:
    """The best passages, from the web too if that is on. A resumed run gets the same ones."""

    def find() -> list[dict[str, Any]]:
        return [hit.passage.to_json() for hit in step.run.shelves.retrieve(query, limit)]

    found = step.run.journal.once(step.name, f"search {fingerprint([query, limit])}", find, inherit=False)
    return [Passage.from_json(passage) for passage in found]


def search_all(step: Step, queries: Sequence[str], limit: int) -> list[Passage]:
    """The results of several queries as one ranking."""
    searches = [partial(search, step, query, limit) for query in dict.fromkeys(queries) if query.strip()]
    rankings = run_parallel(searches, 4) if step.run.spec.options.web else [find() for find in searches]
    scores: Counter[Passage] = Counter()
    for ranking in rankings:
        scores.update({passage: 1 / (RANK_DAMPING + rank) for rank, passage in enumerate(ranking)})
    # What only one query finds, such as the one in another language, must not sink under what all of them find.
    return list(
        dict.fromkeys([*(ranking[0] for ranking in rankings if ranking), *(p for p, _ in scores.most_common())])
    )


def allocate_passages(rankings: Sequence[Sequence[Passage]], limit: int) -> list[list[Passage]]:
    """Up to `limit` passages for each ranking. Beyond the very best, a passage goes to whoever ranks it highest."""
    shares = [list(ranking[: min(ALWAYS_OWN, limit)]) for ranking in rankings]
    taken = {passage for share in shares for passage in share}
    for rank in range(ALWAYS_OWN, max(map(len, rankings), default=0)):
        for ranking, share in zip(rankings, shares, strict=True):
            if rank < len(ranking) and len(share) < limit and ranking[rank] not in taken:
                share.append(ranking[rank])
                taken.add(ranking[rank])
    # In a small folder there is not enough to go round, and a fact that only the wrong section saw would be lost.
    return [top_passages([*share, *ranking], limit) for ranking, share in zip(rankings, shares, strict=True)]


def top_passages(passages: Sequence[Passage], limit: int) -> list[Passage]:
    """The first `limit` distinct ones. A short passage counts as half, or a document of many headings would starve."""
    distinct = list(dict.fromkeys(passages))
    sizes = accumulate(0.5 if len(passage.text) < SHORT_PASSAGE else 1 for passage in distinct)
    return [passage for passage, size in zip(distinct, sizes, strict=True) if size <= limit]


def room_for_evidence(step: Step) -> int:
    agent = step.run.spec.agents[step.agent]
    return int(step.run.team.gateway.room(str(agent.llm), agent.max_tokens) * SHARE_OF_WINDOW)


def fit_to_window(step: Step, passages: Sequence[Passage]) -> list[Passage]:
    """Drops the lowest ranks until the rest fit the model's window.

    The rest come in the order of their sources, not of rank, so that an edit elsewhere in the folder leaves the
    prompt as it was and `refresh` need not pay for it again.
    """
    room, kept = room_for_evidence(step), list(passages)
    while len(kept) > 1 and sum(estimate_tokens(passage.text) for passage in kept) > room:
        kept.pop()
    if len(kept) < len(passages):
        step.record(
            "note", text=f"The {len(passages) - len(kept)} lowest-ranked passages did not fit the model's window."
        )
    return sorted(kept, key=reading_order)


def reading_order(passage: Passage) -> tuple[str, tuple[int, ...], str]:
    return passage.file, place_of(passage), passage.text


def place_of(passage: Passage) -> tuple[int, ...]:
    return passage.position
