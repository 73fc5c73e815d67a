"""The tools' arguments and results. The docstring of a tool's arguments is its description."""

from pydantic import BaseModel, Field

from copydesk.config.entries import Process
from copydesk.factcheck.claims import ClaimState, ClaimVerdict
from copydesk.report.content import Outcome
from copydesk.server.core.shapes import (
    Cost,
    DocumentEntry,
    DocumentLine,
    Files,
    FoundPassage,
    Language,
    Length,
    Order,
    Request,
    Words,
)


class Search(Order):
    """Finds the passages of the documents that match some keywords best. No model is called."""

    query: str = Field(min_length=1, max_length=2000, description="Keywords, in the documents' language.")
    limit: int = Field(5, ge=1, le=50)
    files: Files = None


class Read(Order):
    """Gives a document's lines, each with its place and context, a few pages at a time. With no `file`, lists them."""

    file: str | None = Field(None, description="Its name, as `search` or the list gives it.")
    page: int | None = Field(None, ge=1, description="Begin at this page or slide.")
    start: int = Field(0, ge=0, le=10**9, description="The `next` of the part before, or the `start` of a passage.")


class WriteReport(Order):
    """Researches a question in the documents, and writes a report whose every sentence is cited and checked."""

    question: Words | None = Field(None, description="Needed, unless `resume` is given.")
    words: Length = None
    language: Language = None
    process: Process | None = None
    files: Files = None
    max_cost: Cost = None
    inputs: dict[str, str] = Field({}, description="Values for the {variables} of the project's YAML, if it has any.")
    resume: str | None = Field(
        None, description="The `run` of a call that was cut short: finish that one instead, paying nothing twice."
    )


class Ask(Order):
    """Answers a further question about a finished report, from its evidence and from more research if it must."""

    run: str = Field(description="The `run` that `report` or `ask` returned.")
    question: Request
    max_cost: Cost = None


class Verify(Order):
    """Checks each claim of a text against the documents. Give `text`, or `file` for one of the documents."""

    text: str | None = Field(None, min_length=1, max_length=500_000, description="Plain text or Markdown.")
    file: str | None = None
    files: Files = None
    max_cost: Cost = None


class Found(BaseModel):
    passages: list[FoundPassage]


class Contents(BaseModel):
    lines: list[DocumentLine] = []
    documents: list[DocumentEntry] = []
    next: int | None = Field(None, description="The `start` that gives what follows, or null at the end.")


class Source(BaseModel):
    number: int = Field(description="As in the text's marks, such as [2].")
    file: str
    locator: str
    page: int | None
    context: list[str]
    quote: str


class CheckedSentence(BaseModel):
    section: str
    text: str
    state: ClaimState
    citations: list[int]


class Finished(BaseModel):
    run: str
    cost_usd: float | None
    notes: list[str]
    text: str = Field("", description="The report, in Markdown.")
    outcome: Outcome | None = None
    sentences: list[CheckedSentence] = Field([], description="The report's sentences and the cells of its tables.")
    citations: list[Source] = []
    verdicts: list[ClaimVerdict] = Field([], description="Of `verify`: one for each claim, in order.")
