"""A planned section, and how passages are shared among the sections."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate

from copydesk.documents.passage import Passage

ALWAYS_OWN = 3  # a section keeps its very best passages even if another has them too
SHORT_PASSAGE = 500  # characters


@dataclass(frozen=True)
class SectionPlan:
    """One section of the outline, with the passages that code gave it, best first."""

    heading: str
    question: str
    queries: list[str]
    passages: list[Passage]
    others: str = field(default="", kw_only=True)  # the other sections' headings

    def __str__(self) -> str:
        others = f"\nOther sections, not to be repeated here: {self.others}" if self.others else ""
        return f"{self.heading}\nThis section answers: {self.question}{others}"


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
