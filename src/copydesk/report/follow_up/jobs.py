"""What a follow-up is to do: the parts of its report in order, each of them kept as it is or a job for the crew."""

from dataclasses import dataclass, field
from typing import Literal

from pydantic import InstanceOf

from copydesk.factcheck.claims import Claim, Draft
from copydesk.factcheck.evidence import Evidence
from copydesk.language import is_language, language_code, wording
from copydesk.report.sections import SectionPlan
from copydesk.runs.events import Note


class Job(SectionPlan):
    """A section that is to be written, or to have its heading or the report's title checked."""

    before: InstanceOf[Draft] = Draft([], {})  # what stands if the job fails
    known: InstanceOf[Evidence] = Evidence([])  # what its writer has without research
    research: Literal["none", "planned", "unplanned"] = "none"
    instruction: str = ""  # for its writer. With none, its text is kept
    words: int = 0
    is_new: bool = False  # the report did not have it
    is_update: bool = False  # its question repeats what the documents no longer say, and so must not be printed
    is_translated: bool = False
    keeps_length: bool = False  # it is only translated, and `words` are those of the other language
    new_heading: str = ""  # a model's words, which are printed only if they pass their check
    new_title: str = ""


@dataclass(frozen=True)
class FollowUpPlan:
    parts: list[Draft | Job]
    language: str
    title: str = ""  # one that needs no check
    open_points: Draft = field(default_factory=lambda: Draft([], {}))  # earlier disagreements and open questions

    @property
    def jobs(self) -> list[Job]:
        return [part for part in self.parts if isinstance(part, Job)]


def without_labels(draft: Draft) -> list[Claim]:
    return [claim for claim in draft.claims if claim.role not in ("heading", "title")]


def read_language(named: str) -> str:
    """The code of the language that a model named, or "" if that is none."""
    return code if is_language(code := language_code(named)) else ""


def write_note(language: str, kind: str, name: str = "") -> Note:
    """One of wording.toml's `follow_up`. `name` is a heading or a title, and the opening answer has none."""
    words = wording(language)["follow_up"]
    text = words[kind].format(name=f"“{name}”" if name else words["answer"])
    return Note(key=f"note:{text}", text=text)
