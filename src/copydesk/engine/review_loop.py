"""The one loop of draft, review and revise. Reviews, guardrails, people's comments and Reflexion all use it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar


class Approvable(Protocol):
    @property
    def approved(self) -> bool: ...


D = TypeVar("D")
V = TypeVar("V", bound=Approvable)


@dataclass(frozen=True)
class Round(Generic[D, V]):
    draft: D
    verdict: V


def review_loop(
    draft: D, review: Callable[[D, int], V], revise: Callable[[D, V, int], D], max_revisions: int
) -> list[Round[D, V]]:
    """Every draft with its verdict, up to approval or the bound. Both callbacks get the round's number, from 1."""
    rounds = [Round(draft, review(draft, 1))]
    while not rounds[-1].verdict.approved and len(rounds) <= max_revisions:
        draft = revise(draft, rounds[-1].verdict, len(rounds))
        rounds.append(Round(draft, review(draft, len(rounds) + 1)))
    return rounds
