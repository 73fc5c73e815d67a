"""A finished report, as `run.json` stores it and the renderers read it. Every string in it is plain text."""

from typing import Annotated

from pydantic import BaseModel, PlainSerializer, computed_field

from copydesk.documents.locator import Locator
from copydesk.factcheck.claims import ClaimState
from copydesk.factcheck.coverage import Coverage


class Citation(BaseModel):
    number: int
    file: str
    place: Annotated[Locator, PlainSerializer(Locator.to_json)]
    passage: str
    start: int
    end: int
    context: list[str] = []  # of the quoted line: its title, date, headings, lead-in, caption and row group

    @computed_field  # type: ignore[prop-decorator]
    @property
    def locator(self) -> str:
        return str(self.place)

    @property
    def quote(self) -> str:
        return self.passage[self.start : self.end]


class Sentence(BaseModel):
    text: str
    state: ClaimState  # "unchecked" only where the crew has no review
    citations: list[int]
    working: str = ""  # the arithmetic that code redid, when a figure is not in the cited text
    is_row: bool = False  # one document's answers, which code lists under the prose


class Section(BaseModel):
    heading: str  # empty for the opening answer
    sentences: list[Sentence]
    quotes_only: bool = False  # the reviewer passed the decoy twice, so its verdicts don't count
    unresolved: list[str] = []  # criteria that the last review still found unmet
    coverage: list[Coverage] = []
    unlisted_rows: int = 0  # selected, but not among the sentences


class Removed(BaseModel):
    section: str
    text: str
    reason: str


class Report(BaseModel):
    question: str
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
    omitted: dict[str, list[str]] = {}  # by file, what was left out because its pages do not show it
