"""Lines quoted word for word, under their context.

Code cannot tell which heading changes a line's meaning, so it prints them all. Only the section's own heading, which
stands above the line already, is left out.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from copydesk.language import wording
from copydesk.render.blocks import Block, Items, Span, Text
from copydesk.render.formats import plain
from copydesk.render.sources import describe_place, join_context, tabulate_rows
from copydesk.report.content import Citation, CitedLine
from copydesk.text import one_line

SHORT_CONTEXT = 80  # characters; a longer one would drown its quotation, and gets a line of its own


class Quotation(NamedTuple):
    text: str
    source: Citation
    lines: list[CitedLine]  # of that source
    marks: list[int]
    heading: str = ""  # of its section

    @property
    def context(self) -> list[str]:
        return list(dict.fromkeys(entry for line in self.lines for entry in line.context if entry != self.heading))

    @property
    def is_row(self) -> bool:
        return len(self.lines) == len(self.marks) == 1 and bool(self.lines[0].cells) and self.text == self.lines[0].text


def quote(quotation: Quotation, language: str, has_context: bool = True) -> Span:
    words, context = wording(language), join_context(quotation.context, language) if has_context else ""
    under = words["under"].format(context=context) + " " if context else ""
    text = plain(under + words["quotation"].format(text=one_line(quotation.text)))
    lines = [line.id for line in quotation.lines]
    return Span(text, "quoted", marks=quotation.marks, sources=quotation.marks, lines=lines)


def list_quotations(quotations: Sequence[Quotation], language: str) -> Iterator[Block]:
    """A list. Quotations in a row that share a context have it once, and a table's rows are a table again."""

    def shared(each: Quotation) -> tuple[int, list[str]]:
        return (each.source.number, []) if each.is_row else (0, each.context)

    groups = [list(group) for _, group in groupby(quotations, key=shared)]
    is_shared = any(len(group) > 1 and (group[0].is_row or group[0].context) for group in groups)
    if not is_shared and all(len("".join(each.context)) <= SHORT_CONTEXT for each in quotations):
        yield Items([Text("paragraph", [quote(each, language)]) for each in quotations])
        return
    for group in groups:
        yield from _tabulate(group, language) if group[0].is_row else _list_under_context(group, language)


def _list_under_context(group: list[Quotation], language: str) -> Iterator[Block]:
    # With no line above them, they would seem to stand under the context of those before.
    context = join_context(group[0].context, language) or ", ".join(dict.fromkeys(each.source.file for each in group))
    yield _under(context, language)
    yield Items([Text("paragraph", [quote(each, language, has_context=False)]) for each in group])


def _under(context: str, language: str) -> Text:
    return Text("aside", [Span(plain(wording(language)["under"].format(context=context)))])


def _tabulate(group: list[Quotation], language: str) -> Iterator[Block]:
    ids, marks = {each.lines[0].id for each in group}, group[0].marks
    source = group[0].source.model_copy(update={"lines": [line for line in group[0].source.lines if line.id in ids]})
    context = join_context((entry for entry in source.context if entry != group[0].heading), language)
    caption = Span(describe_place(source, language), "quoted", marks=marks, sources=marks, lines=sorted(ids))
    if context:
        yield _under(context, language)
    for grid in tabulate_rows(source.lines, source.context):
        rows = [[row[0], *(replace(cell, state="quoted", sources=marks) for cell in row[1:])] for row in grid.rows]
        yield replace(grid, caption=caption, rows=rows)
