"""The elements of a flow. Their text is plain."""

from dataclasses import dataclass, field
from typing import Literal

from copydesk.render.blocks import Picture

LIST_LEVELS = 5  # as many as Word has styles for

Look = Literal["strong", "em", "s", "code", "mark", "tag", "soft"]
Alignment = Literal["left", "center", "right"]
Style = Literal[
    "title", "date", "heading", "appendix", "answer", "paragraph", "notice", "aside", "caption",
    "small", "source", "excerpt", "quote", "code", "rule",
]  # fmt: skip


@dataclass(frozen=True)
class Run:
    text: str  # "\n" breaks the line
    looks: tuple[Look, ...] = ()
    target: str = ""  # the anchor that it leads to
    url: str = ""


Cell = list[Run]


@dataclass(frozen=True)
class Paragraph:
    style: Style
    runs: list[Run]
    level: int = 1  # of a heading
    anchor: str = ""
    keeps_with_next: bool = False

    @property
    def text(self) -> str:
        return text_of(self.runs)


@dataclass(frozen=True)
class Listing:
    items: list[list["Element"]]
    start: int | None = None  # None for bullets


@dataclass(frozen=True)
class Tabular:
    header: list[Cell]  # may be empty
    rows: list[list[Cell]]
    alignments: list[Alignment]
    is_excerpt: bool = False  # cited rows, set small under their source
    # `columns.fit_tables` fills in the rest.
    widths: list[float] = field(default_factory=list)  # in points
    size: float = 0  # of its type
    has_tall_rows: bool = False  # which must be free to run over a page's end
    is_short: bool = False  # so it stays on one page


@dataclass(frozen=True)
class Landscape:
    """Pages turned on their side, for a wide table."""

    elements: list["Element"]


Element = Paragraph | Listing | Tabular | Picture | Landscape


def text_of(runs: list[Run]) -> str:
    return "".join(run.text for run in runs)
