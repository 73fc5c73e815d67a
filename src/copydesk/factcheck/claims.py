"""What is checked: claims, a draft of them, and the verdict on one of someone else's."""

from dataclasses import dataclass, field
from typing import Literal

from pydantic import BaseModel

from copydesk.factcheck.coverage import Coverage
from copydesk.factcheck.evidence import EvidenceLine, Failure

ClaimState = Literal["quoted", "supported", "inference", "unchecked"]
Cause = Literal[
    "reviewer",  # who gave a reason, in the report's language
    "unsupported",  # the reviewer gave none
    "untrusted",
    "not_reviewed",
    "conclusion",  # in a heading
    "no_citation",
    "unknown_id",
    "named_id",
    "too_long",
    "misquotation",
    "figure",  # it is neither cited nor worked out
    "column",  # the figure is another column's
    "scale",
    "table",  # its row or its table failed
]


@dataclass(frozen=True)
class Claim:
    """Anything that a model wrote and a reader would see. It has no state until it has passed its check."""

    text: str
    cites: list[str]
    role: Literal["fact", "inference", "row", "heading", "gap", "conflict"] = "fact"
    working: str = ""  # the calculation behind a figure that is not in the cited lines
    state: ClaimState | None = None
    fault: str = ""
    doubts: tuple[str, ...] = ()  # what code could not settle, and points out to the reviewer
    is_reviewed: bool = False

    @property
    def is_sentence(self) -> bool:
        return self.role in ("fact", "inference", "row")

    @property
    def pending(self) -> bool:
        return not self.state and not self.fault

    @property
    def needs_review(self) -> bool:
        """Whether a reviewer has yet to judge it. A quotation is a claim too: its context may deny it."""
        return not self.fault and not self.is_reviewed


@dataclass(frozen=True)
class Draft:
    claims: list[Claim]
    evidence: dict[str, EvidenceLine]  # by id
    removed: list[Claim] = field(default_factory=list)
    quotes_only: bool = False
    unresolved: list[str] = field(default_factory=list)
    coverage: list[Coverage] = field(default_factory=list)
    seen: frozenset[str] = frozenset()  # the files of which a researcher was shown something
    is_whole_report: bool = False  # the only section, which stands in for the opening and has no heading
    selected_rows: int = 0  # how many rows a complete list would print
    spare: Claim | None = None  # never printed: the sentence that tests the reviewer is made from it
    twin: str = ""  # the writer's false version of the spare
    rejected: frozenset[str] = frozenset()  # the texts of the lines under sentences that the reviewer rejected
    title: str = ""  # the report's, if it needs no check. A model's is a claim
    language: str = ""
    fixed_heading: str = ""  # the author's own words, printed even if nothing was found
    failure: Failure | None = None
    is_final: bool = False  # a step failed, so no further review or revision is tried


class ClaimVerdict(BaseModel):
    """What `copydesk verify` found of one claim."""

    locator: str
    text: str
    state: ClaimState | Literal["failed", "untrusted"]  # "untrusted": its reviewer passed the decoy, or failed
    reason: str
    evidence: list[str]
