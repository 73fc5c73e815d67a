"""The planner's reply to an instruction: what is to be done to each section, and to the report as a whole."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field

from copydesk.agents.turn import Output
from copydesk.config.outputs import MAX_SECTIONS
from copydesk.engine.reply_schema import at_most
from copydesk.engine.retrieval import room_for_evidence
from copydesk.engine.step import Step
from copydesk.language import language_name
from copydesk.report.content import Report, Section
from copydesk.report.follow_up.background import cut, show_section
from copydesk.report.follow_up.jobs import read_language
from copydesk.report.follow_up.prompts import PROMPTS
from copydesk.report.sections import Question
from copydesk.text import one_line

START = "0"  # what a new first section comes after
CHARACTERS_A_TOKEN = 3
QUOTE_CHARACTERS = 200

Label = Annotated[str, Field(json_schema_extra=at_most(characters=120))]


class SectionEdit(BaseModel):
    action: Literal["keep", "rewrite", "drop"]
    change: Question = ""
    words: int = 0
    look_for: Question = ""
    new_heading: Label = ""


class NewSection(BaseModel):
    heading: Label = Field(min_length=1)
    question: Question
    after: str
    words: int = 0

    model_config = {"coerce_numbers_to_str": True}


class Edits(BaseModel):
    translate_to: str = Field("", json_schema_extra=at_most(characters=30))
    new_title: Label = ""
    sections: dict[str, SectionEdit]
    added: list[NewSection] = Field([], json_schema_extra=at_most(items=MAX_SECTIONS))
    order: list[str] = Field([], json_schema_extra=at_most(items=2 * MAX_SECTIONS))
    settled: list[str] = Field([], json_schema_extra=at_most(items=2 * MAX_SECTIONS))
    open_questions: list[Question] = Field([], json_schema_extra=at_most(items=MAX_SECTIONS))
    remark: Question = ""

    model_config = {"coerce_numbers_to_str": True}

    def of(self, number: str) -> SectionEdit:
        return self.sections.get(number) or SectionEdit(action="keep")

    def translates(self, report: Report) -> bool:
        return read_language(self.translate_to) not in ("", report.language)


def ask_for_edits(step: Step, report: Report, request: str) -> Edits:
    sections = number_sections(report)
    asked = step.with_task(
        description=PROMPTS["edit"].format(request=request), expected_output=PROMPTS["edit_result"], tools=[]
    ).with_context(Output("the report", _show(report, CHARACTERS_A_TOKEN * room_for_evidence(step))))
    choices = {"sections": list(sections), "order": list(sections), "after": [START, *sections]}
    choices["settled"] = list(name_open_points(report))
    return asked.ask_structured(Edits, lambda edits: _check(edits, report), choices)


def number_sections(report: Report) -> dict[str, Section]:
    return {str(number): section for number, section in enumerate(report.sections, 1)}


def name_open_points(report: Report) -> dict[str, str]:
    """The disagreements and then the unanswered questions, in the order in which they are restored."""
    quotes = {citation.number: cut(one_line(citation.quote), QUOTE_CHARACTERS) for citation in report.citations}
    points = [f"These disagree: {' / '.join(quotes[number] for number in each)}" for each in report.disagreements]
    points += [f"Open question: {question}" for question in report.not_found]
    return {f"P{number}": text for number, text in enumerate(points, 1)}


def count_words(section: Section) -> int:
    return sum(len(sentence.text.split()) for sentence in section.sentences)


def _show(report: Report, room: int) -> str:
    lines = [f"Title: {report.title}", f"Question: {report.question}"]
    lines.append(f"Language: {language_name(report.language)} ({report.language})")
    for number, section in number_sections(report).items():
        heading = section.heading or "(the opening answer, which has no heading)"
        text = cut(show_section(section), room // len(report.sections)) or "Nothing was found."
        lines.append(f"\nSection {number}: {heading} ({count_words(section)} words)\n{text}")
    return "\n".join([*lines, "", *(f"Point {name}. {text}" for name, text in name_open_points(report).items())])


def _check(edits: Edits, report: Report) -> None:
    sections = number_sections(report)
    kept = [number for number in sections if edits.of(number).action != "drop"]
    named = [*edits.sections, *edits.order, *(new.after for new in edits.added if new.after != START)]
    if unknown := [number for number in named if number not in sections]:
        raise ValueError(f"There is no section {unknown[0]!r}. Give only the numbers 1 to {len(sections)}.")
    if edits.order and not set(kept) <= set(edits.order):
        raise ValueError(f"`order` needs every one of {', '.join(kept)}, or none.")
    if sections and not kept and not edits.added:
        raise ValueError("That would leave no section. Keep them, and say so in `remark`.")
    if edits.translates(report):
        if untranslated := [n for n in kept if sections[n].heading and not edits.of(n).new_heading.strip()]:
            raise ValueError(f"Translate the heading of section {', '.join(untranslated)} too, as `new_heading`.")
        if report.title and not edits.new_title.strip():
            raise ValueError("Translate the title too, as `new_title`.")
        questions = list(name_open_points(report))[len(report.disagreements) :]
        if len(edits.open_questions) < min(len(set(questions) - set(edits.settled)), MAX_SECTIONS):
            raise ValueError("Translate each open question too, under `open_questions`.")
