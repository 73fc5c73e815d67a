"""A finished report, as `run.json` stores it and the renderers read it. Every string in it is plain text."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field, PlainSerializer, computed_field

from copydesk.documents.locator import Locator
from copydesk.factcheck.causes import Cause
from copydesk.factcheck.claims import ClaimState, Form
from copydesk.factcheck.coverage import Coverage


class CitedLine(BaseModel):
    """A sentence or table row of a document: `passage[start:end]`. The rest of the passage is for the author alone."""

    id: int  # no other line of the report has it
    place: Annotated[Locator, PlainSerializer(Locator.to_json)]
    passage: str
    start: int
    end: int
    context: list[str] = []  # its title, date, headings, lead-in, caption with its unit, and row group
    cells: list[tuple[str, str]] = []  # of a row: each header, with its value

    @property
    def text(self) -> str:
        return self.passage[self.start : self.end]


class Citation(BaseModel):
    """One mark in the text: the lines that the report cites from one passage or table."""

    number: int
    file: str  # empty for a count made by code
    lines: list[CitedLine] = Field(min_length=1)  # in reading order

    @property
    def place(self) -> Locator:
        return self.lines[0].place.extend_to(self.lines[-1].place) if self.lines[1:] else self.lines[0].place

    @property
    def quote(self) -> str:
        return "\n".join(line.text for line in self.lines)

    @property
    def context(self) -> list[str]:
        """What holds for all its lines."""
        return [entry for entry in self.lines[0].context if all(entry in line.context for line in self.lines)]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def locator(self) -> str:
        return str(self.place)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def passage(self) -> str:
        """With `start` and `end`, the first line."""
        return self.lines[0].passage

    @computed_field  # type: ignore[prop-decorator]
    @property
    def start(self) -> int:
        return self.lines[0].start

    @computed_field  # type: ignore[prop-decorator]
    @property
    def end(self) -> int:
        return self.lines[0].end


class Operand(BaseModel):
    value: str  # as the expression has it
    name: str = ""  # its row and column, or the words around it; empty for a constant
    citation: int | None = None


class Calculation(BaseModel):
    """Arithmetic that code redid. Its numbers have a decimal point and no grouping."""

    figure: str  # the result as the text has it, or "" if the text does not
    expression: str
    operands: list[Operand]
    result: str


class Sentence(BaseModel):
    """A sentence, an item of a list or a cell of a table."""

    text: str
    state: ClaimState  # "unchecked" only where the crew has no review
    citations: list[int]
    lines: list[int] = []  # the ids of the lines of those citations that it rests on
    working: str = ""  # the writer's arithmetic, when a figure is not in the cited text
    calculations: list[Calculation] = []
    form: Form = "prose"


class Cell(Sentence):
    value: float | None = None  # if it is one number: that, on the scale that its column shares


class Row(BaseModel):
    label: str
    cells: list[Cell | None]  # None where the documents give nothing, or the cell failed its check
    left_out: list[int] = []  # the indexes of the cells that failed


class Chart(BaseModel):
    """A picture of those cells of a table that share one unit. `Table.series` gives its data."""

    kind: Literal["bar", "line"]
    columns: list[int]  # indexes into a row's cells
    rows: list[int] | None = None  # None for all
    by_row: bool = False  # each row is a series and each column a category or period, instead of the reverse
    unit: str = ""


class Table(BaseModel):
    caption: str  # with its unit; it may be empty
    headers: list[str]  # the first stands over the rows' labels
    rows: list[Row]
    after: int  # how many of the section's sentences come before it
    chart: Chart | None = None
    is_listed: bool = False  # code made it, with a row for each document
    left_out_columns: int = 0  # those in which every cell failed. No reviewer saw their headers, so they have no name

    def series(self) -> tuple[list[str], list[tuple[str, list[Cell | None]]]]:
        """The chart's categories, and each series' name with its cell in each."""
        if not (chart := self.chart):
            return [], []
        rows = self.rows if chart.rows is None else [self.rows[at] for at in chart.rows]
        if chart.by_row:
            series = [(row.label, [row.cells[at] for at in chart.columns]) for row in rows]
            return [self.headers[at + 1] for at in chart.columns], series
        series = [(self.headers[at + 1], [row.cells[at] for row in rows]) for at in chart.columns]
        return [row.label for row in rows], series


class Section(BaseModel):
    heading: str  # empty for the opening answer
    sentences: list[Sentence]  # with no table either, it is a heading of the template for which nothing was found
    tables: list[Table] = []
    quotes_only: bool = False  # it had no review that counts: the reviewer passed the decoy twice, or `failure`
    failure: Literal["research", "writing", "review"] | None = None  # the step that got no usable reply
    unresolved: list[str] = []  # criteria that the last review still found unmet
    coverage: list[Coverage] = []
    unlisted_rows: int = 0  # rows of its tables that failed their check, or that there was no room for


Outcome = Literal[
    "answered", "not_covered", "nothing_found", "no_match", "nothing_written", "nothing_passed", "untrusted"
]


class Removed(BaseModel):
    section: str
    text: str
    reason: str  # the reviewer's words, or code's, which are English
    cause: Cause = "reviewer"  # unless it is "reviewer", enough to say the reason in any language
    detail: str = ""  # the figure, quotation or id at fault


class Report(BaseModel):
    question: str
    title: str = ""  # short; empty if no model gave one that passed its check
    date: str = ""  # YYYY-MM-DD
    language: str  # an ISO 639-1 code
    digest: bool = False  # written in quotes-only mode
    partial: bool = False  # the run stopped before every section was finished
    has_evidence: bool = False  # so a report with no section is the writer's failing, not the documents'
    reviewed: bool = True  # false if any of a model's words, even a heading, had no reviewer
    sections: list[Section] = []  # none at all when the documents don't cover the question
    disagreements: list[list[int]] = []  # citations that contradict each other
    not_found: list[str] = []
    removed: list[Removed] = []
    citations: list[Citation] = []
    coverage: list[Coverage] = []  # of all the research
    unused_files: list[str] = []  # not cited
    seen_files: list[str] = []  # those of them of which an agent was shown something
    unreadable_files: dict[str, str] = {}  # file: cause
    failed_searches: int = 0  # web searches that could not be made
    omitted: dict[str, list[str]] = {}  # by file, what was left out because its pages do not show it

    @property
    def has_text(self) -> bool:
        return any(section.sentences or section.tables for section in self.sections)

    @property
    def outcome(self) -> Outcome:
        """Whether it has an answer that counts, or why not."""
        if said := [section for section in self.sections if section.sentences or section.tables]:
            is_untrusted = not self.digest and all(section.quotes_only and not section.failure for section in said)
            return "untrusted" if is_untrusted else "answered"
        if self.removed:
            return "nothing_passed"
        if self.has_evidence or any(section.failure for section in self.sections):
            return "nothing_written"
        if self.digest:
            return "no_match"
        return "not_covered" if any(each.is_complete for each in self.coverage) else "nothing_found"
