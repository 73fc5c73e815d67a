"""What callers send and are given. The API's description and MCP's schemas are made from these."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from copydesk.api import LONGEST_REQUEST
from copydesk.config.entries import Process
from copydesk.factcheck.claims import ClaimVerdict
from copydesk.report.content import Outcome, Report

Status = Literal["running", "waiting", "stopped", "partial", "failed", "done"]
Kind = Literal["report", "ask", "revise", "verify"]
Format = Literal["md", "html", "docx", "pdf"]

Words = Annotated[str, Field(min_length=1, max_length=20_000)]
Request = Annotated[str, Field(min_length=1, max_length=LONGEST_REQUEST)]  # of a follow-up
Length = Annotated[int | None, Field(ge=50, le=20_000, description="The report's length, in words.")]
Language = Annotated[str | None, Field(max_length=40, description="A name or a code. Default: the question's.")]
Cost = Annotated[float | None, Field(gt=0, allow_inf_nan=False, description="US dollars, up to the server's cap.")]
Name = Annotated[str, Field(pattern=r"\S", max_length=1000)]  # a blank one would stand for every document
Files = Annotated[
    list[Name] | None,
    Field(min_length=1, description="The documents to use: names, folders or patterns. Default: all."),
]


class Order(BaseModel):
    """What a caller asks for. An unknown key is refused, since it may be a limit that was misspelt."""

    model_config = ConfigDict(extra="forbid")


class NewRun(Order):
    question: Words
    words: Length = None
    language: Language = None
    process: Process | None = None
    max_cost: Cost = None
    files: Files = None
    approve_plan: bool = Field(False, description="Wait after the outline, for `approve`.")
    quotes_only: bool = Field(False, description="A digest of quotations, with no prose.")
    inputs: dict[str, str] = Field({}, description="Values for the {variables} of the project's YAML.")


class Approval(Order):
    """With neither an edit nor a comment, the text is accepted as it is."""

    step: str | None = Field(None, description="Which of the run's `waiting` texts. Default: the first.")
    edited: str = Field("", max_length=200_000, description="The text to use in its place.")
    comment: str = Field("", max_length=20_000, description="What its author should change. You are then asked again.")


class ModelChoice(Order):
    model: str = Field(max_length=200, description="As LiteLLM or crew.yaml names it, or `embedded` or `local`.")
    key: str | None = Field(None, max_length=4000, repr=False, description='Left out: kept. "": removed.')
    base_url: str | None = Field(None, max_length=2000, description='Left out: kept. "": the provider\'s own.')


class ModelState(BaseModel):
    model: str
    base_url: str | None = None
    key_name: str | None = Field(None, description="The variable that holds its key, if it can take one.")
    has_key: bool = False
    needs_key: bool = False
    overridden: dict[str, str] = Field({}, description="By agent: another model, which agents.yaml names.")
    problem: str | None = Field(None, description="Why it cannot be used, as far as is known without calling it.")


class Trial(BaseModel):
    model: str
    problem: str | None = Field(description="Null if it answered.")


class Reading(BaseModel):
    """How many of the new and changed files have been read."""

    done: int
    total: int


class DocumentEntry(BaseModel):
    name: str = Field(description="Its path among the documents, with forward slashes.")
    size: int = Field(0, description="Bytes.")
    state: Literal["reading", "read", "unreadable"]
    cause: str = Field("", description="Why it is unreadable, and the fix. It follows the name.")
    unread: dict[str, str] = Field({}, description="The cause, by the places in it that could not be read.")
    omitted: list[str] = Field([], description="What was left out, since its pages do not show it.")


class DocumentList(BaseModel):
    documents: list[DocumentEntry]
    reading: Reading | None = Field(description="Null once all have been read.")


class DocumentLine(BaseModel):
    text: str
    locator: str
    context: list[str] = Field(description="What it stands under: title, headings, caption, lead-in.")
    page: int | None = Field(description="Its page or slide.")
    is_row: bool


class DocumentText(BaseModel):
    name: str
    lines: list[DocumentLine]
    next: int | None = Field(description="The `start` that gives what follows, or null at the end.")


class FoundPassage(BaseModel):
    file: str
    locator: str
    context: list[str]
    text: str
    start: int = Field(description="Where to read the file from, to go on from here.")


class StepState(BaseModel):
    name: str = Field(description="Such as `plan` or `write[2]`.")
    task: str
    title: str = Field(description="An item's heading in the plan.")
    state: Literal["working", "reviewing", "revising", "done"] = "working"
    delay: str = Field("", description="Why it is held up, such as a provider's rate limit.")


class Waiting(BaseModel):
    step: str
    text: str


class RunEntry(BaseModel):
    id: str = Field(description="The name of its folder under runs/.")
    kind: Kind
    question: str = Field(description="Or the instruction of a revision, or the name of the file that is verified.")
    title: str = ""
    follows: str | None = Field(None, description="The run that it asks about or revises.")
    status: Status = Field(description="`partial`: at a limit. `stopped`: by a person, or its process was killed.")
    updated: datetime
    cost_usd: float | None = Field(0, description="Null if the model's price is unknown.")


class RunList(BaseModel):
    runs: list[RunEntry]
    total: int


class RunProgress(RunEntry):
    """A run without its words."""

    error: str | None = None
    calls: int = 0
    tokens: int = 0
    reading: Reading | None = None
    stopping: bool = Field(False, description="It has been told to stop, and is saving its work.")
    steps: list[StepState] = Field([], description="While it runs.")
    notes: list[str] = []
    waiting: list[Waiting] = Field([], description="What a person has to approve.")


class RunState(RunProgress):
    report: Report | None = Field(None, description="While it runs: the sections that have been checked.")
    outcome: Outcome | None = None
    text: str = Field("", description="The Markdown of a crew that writes no cited report.")
    verdicts: list[ClaimVerdict] = []
    changes: list[str] | None = Field(None, description="What a revision or a refresh changed.")
    formats: list[Format] = Field([], description="What can be downloaded.")
