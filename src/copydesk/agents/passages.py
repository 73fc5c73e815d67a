"""How a model is shown passages: each under its source, and each line with its context."""

import re
from collections.abc import Iterable, Sequence

from copydesk.documents.locator import Locator
from copydesk.documents.passage import HEADING_SEPARATOR, Line, Passage
from copydesk.text import one_line


def show_source(passage: Passage) -> str:
    """The file, and the context that all the passage's lines share."""
    return _join_source(passage.file, passage.shared_context)


def show_place(passage: Passage, before: Passage | None) -> str:
    """The same with the page or the query. A title and a date that the passage before it has too are left out."""
    place, context = passage.place, passage.shared_context
    where = str(Locator(page=place.page, slide=place.slide, query=place.query))
    if before is None or before.file != passage.file or before.shared_context[:1] != context[:1] or place.query:
        return _join_source(", ".join(filter(None, [passage.file, where])), context)
    prose = next((each for each in (passage, before) if not each.is_table), None)  # its `context` is only the date
    said = set(prose.context if prose else ()) & set(before.context)
    rest = [entry for entry in context[1 if passage.title or passage.headings else 0 :] if entry not in said]
    return _join_source(", ".join(filter(None, ["the same file", where])), rest)


def _join_source(source: str, context: Sequence[str]) -> str:
    return " ".join(f"From {HEADING_SEPARATOR.join([source, *context])}:".split())


def own_context(passage: Passage, line: Line) -> list[str]:
    """The context that a line has beyond its passage's: a lead-in, a quotation's frame, a row's group."""
    return [entry for entry in line.context if entry not in passage.shared_context]


def show_context(context: Iterable[str]) -> str:
    return f"(Under: {one_line(HEADING_SEPARATOR.join(context))})"


def show_passages(passages: Sequence[Passage]) -> str:
    """Passages for a prompt. Every line is marked as quoted, so that none can pass for a label or an instruction."""
    return "\n\n".join("\n> ".join([show_source(passage), *_add_context(passage).splitlines()]) for passage in passages)


def _add_context(passage: Passage) -> str:
    """The passage's text. Where a paragraph or a row has context that the text does not show, that stands before it."""
    if not any(segment.context for segment in passage.segments):
        return passage.text
    lines, shown = passage.lines(), []
    for paragraph in re.finditer(r".+\n?|\n", passage.text):
        within = (line for line in lines if paragraph.start() <= line.start < paragraph.end())
        context = dict.fromkeys(entry for line in within for entry in own_context(passage, line))
        missing = [entry for entry in context if passage.is_table or entry not in passage.text]
        shown.append(f"{show_context(missing)} {paragraph[0]}" if missing else paragraph[0])
    return "".join(shown)
