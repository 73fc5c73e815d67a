"""What the tasks of a cited report hand to each other."""

from dataclasses import dataclass, field
from typing import Literal

from copydesk.documents.passage import Line, Passage
from copydesk.report.content import ClaimState


@dataclass(frozen=True)
class SectionPlan:
    """One section of the outline, with the passages that code shared out to it, best first."""

    heading: str
    question: str
    queries: list[str]
    passages: list[Passage]
    others: str = field(default="", kw_only=True)  # the other sections' headings

    def __str__(self) -> str:
        others = f"\nOther sections, not to be repeated here: {self.others}" if self.others else ""
        return f"{self.heading}\nThis section answers: {self.question}{others}"


@dataclass(frozen=True)
class EvidenceLine:
    """A quote that can be cited, under the id that models see."""

    id: str
    passage: Passage
    quote: Line


@dataclass(frozen=True)
class Evidence:
    exhibits: list[EvidenceLine]  # best first
    conflicts: list[list[str]] = field(default_factory=list)  # ids of exhibits that contradict each other
    missing: list[str] = field(default_factory=list)  # questions that the passages left open


@dataclass(frozen=True)
class Claim:
    """Anything that a model wrote and a reader would see. It has no state until it has passed its check."""

    text: str
    cites: list[str]
    role: Literal["fact", "inference", "heading", "gap", "conflict"] = "fact"
    working: str = ""
    state: ClaimState | None = None
    fault: str = ""

    @property
    def is_sentence(self) -> bool:
        return self.role in ("fact", "inference")

    @property
    def pending(self) -> bool:
        return not self.state and not self.fault


@dataclass(frozen=True)
class Draft:
    claims: list[Claim]
    exhibits: dict[str, EvidenceLine]
    removed: list[Claim] = field(default_factory=list)
    quotes_only: bool = False
    unresolved: list[str] = field(default_factory=list)
    spare: Claim | None = None  # never printed: the planted sentence is made from it
