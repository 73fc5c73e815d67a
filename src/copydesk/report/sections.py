"""A planned section: its question, and where and how its evidence is to be found."""

import re
from collections.abc import Sequence
from typing import Annotated, Literal, get_args

from pydantic import BaseModel, Field

from copydesk.engine.reply_schema import at_most
from copydesk.language import language_name
from copydesk.text import one_line

MAX_QUERIES = 6
MAX_COLUMNS = 8
MAX_NAMES = 40

Method = Literal["search", "query", "each"]
ColumnType = Literal["text", "number", "date", "yes or no"]
Query = Annotated[str, Field(json_schema_extra=at_most(characters=120))]
Question = Annotated[str, Field(json_schema_extra=at_most(characters=400))]
FileName = Annotated[str, Field(json_schema_extra=at_most(characters=300))]

_HEADING_MARK = re.compile(r"^(#+|[-*]\s|\d+[.)]\s)\s*")
_COLUMN = re.compile(rf"(?P<name>.+?)(?: \((?P<type>{'|'.join(get_args(ColumnType))})\))?(?:: (?P<question>.*))?")


class Column(BaseModel):
    name: str = Field(
        min_length=1, description="A short header, in the report's language.", json_schema_extra=at_most(characters=60)
    )
    question: Question
    type: ColumnType = "text"


class ResearchPlan(BaseModel):
    question: Question
    files: list[FileName] = Field(
        [],
        description="Names, folders or patterns with *. Empty means every document.",
        json_schema_extra=at_most(items=MAX_NAMES),
    )
    method: Method = "search"
    queries: list[Query] = Field(json_schema_extra=at_most(items=MAX_QUERIES))
    columns: list[Column] = Field(
        [], description="Only for `each`: what to ask of every document.", json_schema_extra=at_most(items=MAX_COLUMNS)
    )


class Headed(BaseModel):
    heading: str = Field(min_length=1, json_schema_extra=at_most(characters=120))


class PlannedSection(ResearchPlan, Headed):  # in this order of bases, the heading is the first field
    pass


class SectionPlan(PlannedSection):
    """One section of the outline, as the tasks that follow are given it."""

    others: str = ""  # the other sections' headings
    title: str = ""  # the report's
    language: str = ""  # the report's, as a code
    is_fixed: bool = False  # the heading is a template's: the author's own words, unchecked, and always printed
    brief: str = ""  # what the template says belongs under it

    def __str__(self) -> str:
        others = f"\nOther sections, not to be repeated here: {self.others}" if self.others else ""
        brief = f"\nThe author wants under this heading: {self.brief}" if self.brief else ""
        return f"{self.heading}\nThis section answers: {self.question}{brief}{others}"


def tidy_section(section: PlannedSection) -> SectionPlan:
    """The section within its bounds, and with every text on one line, as the outline's text will give it back."""
    columns = [
        Column(name=one_line(column.name.replace(":", " ")), question=one_line(column.question), type=column.type)
        for column in section.columns[:MAX_COLUMNS]
        if one_line(column.name).strip(": ") and section.method == "each"
    ]
    return SectionPlan(
        heading=one_line(section.heading) or "?",
        question=one_line(section.question),
        files=list(dict.fromkeys(filter(None, map(one_line, section.files)))),
        method=section.method,
        queries=list(dict.fromkeys(filter(None, map(one_line, section.queries))))[:MAX_QUERIES],
        columns=columns,
    )


def format_outline(sections: Sequence[PlannedSection], title: str = "", language: str = "") -> str:
    names = [f"{label}: {text}" for label, text in (("Title", title), ("Language", language_name(language))) if text]
    blocks = [
        [
            f"# {section.heading}",
            f"Answers: {section.question}",
            *(f"In: {name}" for name in section.files),
            *([f"Method: {section.method}"] if section.method != "search" else []),
            *(f"Ask: {column.name} ({column.type}): {column.question}" for column in section.columns),
            *(f"Search: {query}" for query in section.queries),
        ]
        for section in sections
    ]
    return "\n\n".join("\n".join(lines) for lines in [names, *blocks] if lines)


def parse_outline(text: str) -> tuple[list[PlannedSection], dict[str, str]]:
    """An outline as a person may have typed it: its sections, and its `title` and `language` if it has those lines.

    Only the headings are needed. Raises ValueError.
    """
    sections: list[PlannedSection] = []
    names: dict[str, str] = {}
    for line in filter(None, map(str.strip, text.splitlines())):
        label, colon, rest = (part.strip() for part in line.lstrip("-* ").partition(":"))
        if colon and label.casefold() in ("title", "language"):
            names[label.casefold()] = one_line(rest)
            continue
        match label.casefold() if sections else "":
            case "answers":
                sections[-1].question = rest
            case "search":
                sections[-1].queries.append(rest)
            case "in":
                sections[-1].files.append(rest)
            case "method":
                sections[-1].method = _parse_method(rest)
            case "ask" if found := _COLUMN.fullmatch(rest):
                question = found["question"] or found["name"]
                sections[-1].columns.append(Column(name=found["name"], question=question, type=found["type"] or "text"))
                sections[-1].method = "each"
            case _ if heading := _HEADING_MARK.sub("", line):
                sections.append(PlannedSection(heading=heading, question=heading, queries=[]))
    return sections, names


def _parse_method(text: str) -> Method:
    methods: tuple[Method, ...] = get_args(Method)
    if found := next((method for method in methods if method == text.casefold()), None):
        return found
    raise ValueError(f"`{text}` is no method. Write one of: {', '.join(methods)}.")
