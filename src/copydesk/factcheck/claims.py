"""What is checked: claims, a draft of them, and the verdict on one of someone else's."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Literal

from pydantic import BaseModel

from copydesk.factcheck.causes import Cause
from copydesk.factcheck.coverage import Coverage
from copydesk.factcheck.evidence import EvidenceLine, Failure

ClaimState = Literal["quoted", "supported", "inference", "unchecked"]
Form = Literal["prose", "bullet", "numbered"]


@dataclass(frozen=True)
class TableHead:
    """What the rows of one table share. It is checked and reviewed as a part of each."""

    caption: str
    headers: tuple[str, ...]  # the first stands over the rows' labels
    chart: Literal["bar", "line"] | None = None
    series: tuple[str, ...] = ()  # the headers or labels that are to be drawn; none means all
    is_listed: bool = False  # code made it, with a row for each document, so no writer can mend it
    left_out_columns: int = 0  # by the earlier report that it is taken from


@dataclass(frozen=True)
class Claim:
    """Anything that a model wrote and a reader would see. It has no state until it has passed its check."""

    text: str
    cites: list[str]
    role: Literal["fact", "inference", "row", "cell", "heading", "title", "gap", "conflict"] = "fact"
    working: str = ""  # the calculation behind a figure that is not in the cited lines
    state: ClaimState | None = None
    fault: str = ""
    doubts: tuple[str, ...] = ()  # what code could not settle, and points out to the reviewer
    is_reviewed: bool = False
    cause: Cause = "reviewer"  # of the fault
    detail: str = ""  # the words at fault
    form: Form = "prose"
    # Only for a row, whose text, cites, working and doubts are those of the cells that passed:
    table: TableHead | None = None
    label: str = ""
    cells: tuple["Claim | None", ...] = ()  # None where the documents give nothing

    def fail(self, cause: Cause, fault: str, detail: str = "") -> "Claim":
        return replace(self, fault=fault, cause=cause, detail=detail)

    def says_the_same(self, other: "Claim") -> bool:
        return all(getattr(self, name) == getattr(other, name) for name in ("text", "cites", "role", "working"))

    @property
    def failed_cells(self) -> list["Claim"]:
        """Each in words that say where it stood. One that counts as reviewed has been given up."""
        cells = zip(self.table.headers[1:] if self.table else (), self.cells, strict=False)
        return [
            replace(c, text=f"{self.label} — {header}: {c.text}") for header, c in cells if c and c.fault and c.text
        ]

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


def group_tables(claims: Iterable[Claim]) -> list[list[Claim]]:
    """The claims in order, each alone but for the rows of one table."""
    parts: list[list[Claim]] = []
    for claim in claims:
        if claim.table and parts and parts[-1][0].table == claim.table:
            parts[-1].append(claim)
        else:
            parts.append([claim])
    return parts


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
