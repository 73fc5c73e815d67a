"""The blocks that a report is laid out in. Their text is plain, on one line, and in the report's language."""

from dataclasses import dataclass, field
from typing import Literal

from copydesk.factcheck.claims import ClaimState
from copydesk.report.content import Table

TextKind = Literal["title", "date", "notice", "answer", "heading", "appendix", "paragraph", "aside"]


@dataclass(frozen=True)
class Span:
    """A stretch of text, then its tag, then its marks."""

    text: str
    state: ClaimState | None = None
    tag: str = ""  # such as "inference"
    marks: list[int] = field(default_factory=list)  # the numbers of sources, to print
    sources: list[int] = field(default_factory=list)  # those that it rests on, though a later mark may stand for them
    lines: list[int] = field(default_factory=list)  # the ids of the cited lines that it rests on, or is from
    figures: list[tuple[str, int]] = field(default_factory=list)  # each calculated figure, and its Working's number


@dataclass(frozen=True)
class Text:
    """A paragraph or a heading. `appendix` is the heading of a part that follows the report itself."""

    kind: TextKind
    spans: list[Span]
    label: str = ""  # set in bold before the spans


@dataclass(frozen=True)
class Items:
    items: list[Text]
    is_numbered: bool = False
    is_small: bool = False  # under an appendix


@dataclass(frozen=True)
class Grid:
    """A table. The marks of its cells are in its caption or, if they are many, on the rows' labels."""

    caption: Span | None  # None within a Source
    headers: list[str]  # may be none at all; otherwise as many as each row has cells
    rows: list[list[Span]]
    is_numeric: list[bool]  # for each column: whether to set it flush right


@dataclass(frozen=True)
class Picture:
    """The chart of the table before it."""

    table: Table  # what `charts.draw_chart` takes
    file: str  # its name beside report.md
    description: str  # for those who cannot see it


@dataclass(frozen=True)
class Working:
    """How a figure was calculated."""

    number: int  # for links; it is not printed
    label: str  # the figure, and where it stands
    formula: Span  # with its result
    operands: list[Span]  # such as "Revenue, Q4: 8.4", with its mark


@dataclass(frozen=True)
class Source:
    """What a mark leads to."""

    number: int
    label: str  # the file and the place
    context: str  # the title, headings, caption and unit that its lines stand under
    excerpts: list[Span | Grid]  # the cited sentences, and the cited rows under their headers


Block = Text | Items | Grid | Picture | Working | Source
