"""A document's passages, laid out to look like the document again: headings, paragraphs and tables."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby

from copydesk.documents.locator import Locator
from copydesk.documents.passage import Line, Passage
from copydesk.factcheck.figures.cited import split_row
from copydesk.language import wording
from copydesk.render.blocks import Grid
from copydesk.render.sources import join_context, tabulate_rows
from copydesk.report.content import CitedLine
from copydesk.server.core.excerpts import Excerpt

NOT_CITED = -1  # as a line's id

Paragraph = list[tuple[str, int]]  # its pieces, each with its line's id


@dataclass
class Part:
    """A passage, or all the passages of a table. It has only the place, headings and context that are new with it."""

    place: str
    page: int  # if one begins here
    is_after_gap: bool
    headings: list[str]
    context: str
    paragraphs: list[Paragraph] = field(default_factory=list)
    tables: list[Grid] = field(default_factory=list)


def lay_out_passages(excerpt: Excerpt, language: str) -> list[Part]:
    parts: list[Part] = []
    before = Passage("", Locator(), "")
    for passages in _join_tables(excerpt.passages):
        first = passages[0]
        lines = [(passage, line) for passage in passages for line in passage.lines()]
        shared = [
            entry for entry in (lines[0][1].context if lines else ()) if all(entry in e.context for _, e in lines)
        ]
        said = {*first.headings, *before.shared_context, first.title}
        said |= {entry for line in before.lines()[-1:] for entry in (line.text, *line.context)}
        is_turned = _surface(first) != _surface(before)
        part = Part(
            place=_surface(first).describe(wording(language)["locators"]) if is_turned else "",
            page=first.place.page if is_turned and not first.place.attachment else 0,
            is_after_gap=bool(before.position) and first.position[0] > before.position[0] + 1,
            headings=[heading for heading in first.headings if heading not in (*before.headings, first.place.sheet)],
            context=join_context((entry for entry in shared if entry not in said), language),
        )
        if first.is_table and lines:
            rows = [_make_row(passage, line, excerpt) for passage, line in lines]
            part.tables = list(tabulate_rows(rows, shared))
        else:
            part.paragraphs = _split_paragraphs(first, excerpt)
        parts.append(part)
        before = passages[-1]
    return parts


def _surface(passage: Passage) -> Locator:
    """The page, slide, sheet or attachment that it is on."""
    place = passage.place
    return Locator(place.attachment, place.page, place.page_label, place.slide, place.notes, place.sheet, ocr=place.ocr)


def _join_tables(passages: list[Passage]) -> Iterator[list[Passage]]:
    def table_of(numbered: tuple[int, Passage]) -> object:
        at, passage = numbered
        return (passage.position[0] - at, passage.shared_context, _surface(passage)) if passage.is_table else at

    return ([passage for _, passage in group] for _, group in groupby(enumerate(passages), table_of))


def _make_row(passage: Passage, line: Line, excerpt: Excerpt) -> CitedLine:
    return CitedLine(
        id=excerpt.cited.get((passage.position[0], line.start), NOT_CITED),
        place=line.place,
        passage=passage.text,
        start=line.start,
        end=line.end,
        context=list(line.context),
        cells=split_row(line.text),
    )


def _split_paragraphs(passage: Passage, excerpt: Excerpt) -> list[Paragraph]:
    paragraphs: list[Paragraph] = [[]]
    at = passage.body
    for line in passage.lines():
        end_of_last, *starts = re.split(r"\n\n+", passage.text[at : line.start])
        paragraphs[-1].append((end_of_last, NOT_CITED))
        paragraphs += [[(start, NOT_CITED)] for start in starts]
        paragraphs[-1].append((line.text, excerpt.cited.get((passage.position[0], line.start), NOT_CITED)))
        at = line.end
    paragraphs[-1].append((passage.text[at:], NOT_CITED))
    return paragraphs
