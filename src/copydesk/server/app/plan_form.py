"""The plan as a form, and the form as the outline's text again."""

from contextlib import suppress
from typing import NamedTuple, get_args

from pydantic import ValidationError
from starlette.datastructures import FormData

from copydesk.report.sections import (
    Column,
    ColumnType,
    Method,
    PlannedSection,
    format_outline,
    parse_outline,
    tidy_section,
)
from copydesk.server.core.errors import Refused
from copydesk.server.core.shapes import Approval
from copydesk.text import one_line


class Plan(NamedTuple):
    sections: list[PlannedSection]
    title: str
    language: str


def parse_plan(text: str) -> Plan | None:
    """None for any other text that waits for a person, which a form could not give back as it was."""
    with suppress(ValueError):
        sections, names = parse_outline(text)
        plan = Plan(sections, names.get("title", ""), names.get("language", ""))
        if sections and format_outline(*plan).split() == text.split():
            return plan
    return None


def read_approval(form: FormData) -> Approval:
    """The text as it was edited, or else the plan from its fields, and any comment."""
    edited = str(form["edited"]).replace("\r\n", "\n") if "edited" in form else _read_plan(form)
    try:
        return Approval(step=str(form.get("step")), edited=edited, comment=str(form.get("comment", "")).strip())
    except ValidationError:
        raise Refused("too_large", "The text is too long. Shorten it.") from None


def _read_plan(form: FormData) -> str:
    """Each `section` field has the prefix of one section's fields, and they come in the page's order."""
    sections = [section for key in form.getlist("section") if (section := _read_section(form, str(key)))]
    if not sections:
        raise Refused("invalid", "The plan has no section. Add one, and give it a heading.")
    title, language = (one_line(str(form.get(name, ""))) for name in ("title", "language"))
    return format_outline(sections, title, language)


def _read_section(form: FormData, key: str) -> PlannedSection | None:
    def read_all(name: str) -> list[str]:
        return [str(value).strip() for value in form.getlist(f"{key}.{name}")]

    def read(name: str) -> str:
        return "".join(read_all(name))

    if not (heading := read("heading") or read("question")):
        return None
    types: dict[str, ColumnType] = {each: each for each in get_args(ColumnType)}
    methods: dict[str, Method] = {each: each for each in get_args(Method)}
    columns = [
        Column(name=name or question, question=question or name, type=types.get(type, "text"))
        for name, question, type in zip(*map(read_all, ("column", "asks", "type")), strict=False)
        if name or question
    ]
    section = PlannedSection(
        heading=heading,
        question=read("question") or heading,
        files=[] if read("scope") == "all" else read_all("files"),
        method=methods.get(read("method"), "search"),
        queries=read("queries").splitlines(),
        columns=columns,
    )
    return tidy_section(section)
