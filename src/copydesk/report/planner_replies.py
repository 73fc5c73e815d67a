"""The shapes of a planner's reply. A request's shape has only what the folder and the report have room for."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal

from pydantic import Field, create_model
from pydantic.json_schema import SkipJsonSchema

from copydesk.config.outputs import MAX_SECTIONS
from copydesk.config.template import FixedHeading
from copydesk.engine.reply_schema import at_most
from copydesk.report import template
from copydesk.report.sections import MAX_COLUMNS, Column, FileName, Method, PlannedSection, Query, ResearchPlan

LONGEST_TITLE = 120  # characters
MAX_FILE_SEARCHES = 4


@dataclass(frozen=True)
class Wanted:
    """What the planner is asked for."""

    names: tuple[Literal["language", "title"], ...] = ()  # the language first, since the rest is written in it
    most_sections: int = 1
    headings: tuple[FixedHeading, ...] = ()
    least_sections: int = 0


@lru_cache(maxsize=64)
def make_shape(wanted: Wanted, most_files: int, methods: tuple[Method, ...], may_search: bool) -> Any:
    longest = {"language": 30, "title": LONGEST_TITLE}
    fields: dict[str, Any] = {
        name: (str, Field("", json_schema_extra=at_most(characters=longest[name]))) for name in wanted.names
    }
    section: Any = _make_section_type(not wanted.headings, most_files, methods)
    if wanted.headings:
        fields["sections"] = (template.make_sections_type(wanted.headings, section), ...)
    else:
        bound = at_most(items=wanted.most_sections) | (
            {"minItems": wanted.least_sections} if wanted.least_sections else {}
        )
        fields["sections"] = (list[section], Field(max_length=MAX_SECTIONS, json_schema_extra=bound))
    if may_search:
        use = "Instead of sections: keywords by which to list other documents. Else empty."
        bound = at_most(items=MAX_FILE_SEARCHES)
        fields["find_files"] = (list[Query], Field([], description=use, json_schema_extra=bound))
    return create_model("Outline", **fields)


def _make_section_type(has_heading: bool, most_files: int, methods: tuple[Method, ...]) -> Any:
    """A section that searches or queries, or one that asks each document. Only the second has `columns`."""
    known = (PlannedSection if has_heading else ResearchPlan).model_fields
    fields: dict[str, Any] = {name: (field.annotation, field) for name, field in known.items() if name != "columns"}
    fields["files"] = (list[FileName], Field([], json_schema_extra=at_most(items=most_files)))
    offered: dict[str, Any] = {"enum": [method for method in methods if method != "each"]}
    searching: dict[str, Any] = {"method": (Literal["search", "query"], Field("search", json_schema_extra=offered))}
    each: dict[str, Any] = {
        "method": (Literal["each"], Field(json_schema_extra=_as_enum)),
        "columns": (list[Column], Field([], json_schema_extra=at_most(items=MAX_COLUMNS))),
    }
    of_each: Any = create_model("SectionOfEach", **(fields | each))
    of_each = of_each if "each" in methods else SkipJsonSchema[of_each]  # type: ignore[misc]
    return create_model("Section", **(fields | searching)) | of_each


def _as_enum(schema: dict[str, Any]) -> None:
    """Not every provider reads `const`."""
    schema["enum"] = [schema.pop("const")]
