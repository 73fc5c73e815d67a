"""The firm's outline: its headings are fixed, and a planner or a person only says how each is researched."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any

from pydantic import BeforeValidator

from copydesk.config.template import FixedHeading, fold_heading
from copydesk.factcheck.figures.numerals import unnumbered
from copydesk.report.sections import PlannedSection, ResearchPlan, SectionPlan, tidy_section


def list_keys(headings: Sequence[FixedHeading]) -> list[str]:
    return [f"heading_{number}" for number in range(1, len(headings) + 1)]


def show_headings(headings: Sequence[FixedHeading]) -> str:
    return "\n".join(
        f"{key}: {each.heading}" + (f" (under it: {each.brief})" if each.brief else "")
        for key, each in zip(list_keys(headings), headings, strict=True)
    )


def make_sections_type(headings: Sequence[FixedHeading], section: Any) -> Any:
    """A reply's `sections`, by `list_keys`. A model with no grammar may list them under their headings instead."""
    keys = {fold_heading(each.heading): key for key, each in zip(list_keys(headings), headings, strict=True)}

    def key_by_heading(sections: object) -> object:
        if not isinstance(sections, list):
            return sections
        named = {fold_heading(str(each.get("heading"))): each for each in sections if isinstance(each, dict)}
        return {key: named[heading] for heading, key in keys.items() if heading in named}

    return Annotated[dict[str, section], BeforeValidator(key_by_heading)]


def fill_template(headings: Sequence[FixedHeading], planned: Mapping[str, Any], question: str) -> list[SectionPlan]:
    """A section for each heading. One that was not planned is searched for in its own words, and the question's."""
    sections = []
    for key, (heading, brief) in zip(list_keys(headings), headings, strict=True):
        own = ResearchPlan(question=f"{heading}. {brief}".strip(), queries=[heading, brief, question])
        plan = planned[key] if key in planned and planned[key].question.strip() else own
        sections.append(tidy_section(PlannedSection(heading=heading, **dict(plan))))
    return mark_fixed(headings, sections)


def mark_fixed(headings: Sequence[FixedHeading], sections: Sequence[SectionPlan]) -> list[SectionPlan]:
    """The sections, among which all the headings must stand in order. Raises ValueError, for whoever edited them."""
    marked, waiting = [], list(headings)
    for section in sections:
        is_next = waiting and _fold(section.heading) == _fold(waiting[0].heading)
        marked.append(section.model_copy(update={**waiting.pop(0)._asdict(), "is_fixed": True}) if is_next else section)
    if waiting:
        heading = waiting[0].heading
        raise ValueError(f"the template's heading “{heading}” is missing or out of order. Put it back.")
    return marked


def _fold(heading: str) -> str:
    """Without its number, which an outline's text takes for the mark of a list."""
    return fold_heading(unnumbered(heading))
