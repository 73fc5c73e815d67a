"""Cuts a document's parts into passages, and gives each line its context."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import count
from typing import NamedTuple

from copydesk.documents.chunking.context import add_context, bound, shorten
from copydesk.documents.chunking.opening import Opening, mark_openings
from copydesk.documents.paragraphs import Paragraph, is_same_surface, join_blocks
from copydesk.documents.parts import Part, Table
from copydesk.documents.passage import Passage, Segment
from copydesk.documents.sentences import spans
from copydesk.text import one_line

PASSAGE_SIZE = 1000
LONGEST = 1500  # a paragraph or a row up to this size stays whole
_MOST_HEADINGS = 6


class _Unit(NamedTuple):
    """A paragraph, heading or row of bounded size, which no passage cuts."""

    text: str
    segments: list[Segment]
    heading_level: int | None = None
    caption: tuple[str, ...] | None = None  # set for a table's row, and only for that


class _PassageBuilder:
    """A passage ends at a heading, a new page or slide, the edge of a table, or about PASSAGE_SIZE characters."""

    def __init__(self, file: str) -> None:
        self._file = file
        self._positions = count()
        self._opening = Opening()
        self._headings: dict[int, str] = {}  # by level
        self._text = ""
        self._body = 0
        self._caption: tuple[str, ...] | None = None
        self._segments: list[Segment] = []

    def start_document(self, opening: Opening) -> None:
        self._opening, self._headings = Opening(*(shorten(one_line(each)) for each in opening)), {}

    def is_ended_by(self, unit: _Unit) -> bool:
        if len(self._text) == self._body:  # so far it has only headings, and takes a lower one too
            return bool(self._text) and unit.heading_level is not None and unit.heading_level <= max(self._headings)
        if unit.heading_level is not None or unit.caption != self._caption:
            return True
        here, there = self._segments[-1].place, unit.segments[0].place
        is_turned = here.page != there.page or not is_same_surface(here, there)
        return is_turned or len(self._text) + len(unit.text) > PASSAGE_SIZE

    def add(self, unit: _Unit) -> None:
        has_body = len(self._text) > self._body
        if not has_body:
            self._segments = []  # a passage is located by its body, if it has one
        if self._text:
            self._text += "\n" if has_body and unit.caption is not None else "\n\n"
        segments, offset = self._segments, len(self._text)
        for start, place, context in unit.segments:
            if not segments or segments[-1].place != place or segments[-1].context != context:
                segments.append(Segment(offset + start, place, context))
        self._text += unit.text
        self._caption = unit.caption
        if unit.heading_level is not None:
            self._headings = {level: text for level, text in self._headings.items() if level < unit.heading_level}
            self._headings[unit.heading_level] = unit.text
            self._body = len(self._text)

    def finish(self) -> Iterator[Passage]:
        """The passage so far, if there is one."""
        if not self._text:
            return
        headings = list(self._headings.values())
        if len(self._text) == self._body:  # a heading with nothing under it is a line, so that it can be cited
            self._body -= len(headings.pop())
        del headings[2 : 2 - _MOST_HEADINGS]
        yield Passage(
            file=self._file,
            place=self._segments[0].place.extend_to(self._segments[-1].place),
            text=self._text,
            headings=tuple(dict.fromkeys(filter(None, [self._opening.title, *headings]))),
            context=tuple(filter(None, [self._opening.date, *(self._caption or ())])),
            body=self._body,
            is_table=self._caption is not None,
            segments=tuple(self._segments),
            position=(next(self._positions),),
            title=self._opening.shown_title,
        )
        self._text, self._body = "", 0


def chunk(file: str, parts: Iterable[Part]) -> Iterator[Passage]:
    """The passages of a file, in order. Only a few of its parts are in memory at a time."""
    builder = _PassageBuilder(file)
    for piece in add_context(mark_openings(join_blocks(parts))):
        if isinstance(piece, Opening):
            yield from builder.finish()
            builder.start_document(piece)
            continue
        for unit in _table_units(piece) if isinstance(piece, Table) else _paragraph_units(piece):
            if builder.is_ended_by(unit):
                yield from builder.finish()
            builder.add(unit)
    yield from builder.finish()


def _split_text(text: str) -> Iterator[tuple[int, int]]:
    """Where to cut a long text: between sentences, and an endless sentence between words."""
    if len(text) <= LONGEST:
        yield 0, len(text)
        return
    first = last = 0
    for start, end in spans(text):
        if last > first and end - first > PASSAGE_SIZE:
            yield first, last
            first = start
        while end - first > LONGEST:
            cut = text.rfind(" ", first + 1, first + PASSAGE_SIZE)
            yield first, cut if cut > 0 else first + PASSAGE_SIZE
            first = cut + 1 if cut > 0 else first + PASSAGE_SIZE
        last = end
    yield first, last


def _paragraph_units(paragraph: Paragraph) -> Iterator[_Unit]:
    """The paragraph, or its pieces if it is long."""
    text, segments = paragraph.text, _segments(paragraph)
    if len(text) <= LONGEST:
        yield _Unit(text, segments, paragraph.level if paragraph.kind == "heading" else None)
        return
    starts = [segment.start for segment in segments]
    for start, end in _split_text(text):
        within = segments[bisect_right(starts, start) - 1 : bisect_right(starts, end - 1)]
        yield _Unit(text[start:end], [Segment(max(at - start, 0), place, context) for at, place, context in within])


def _segments(paragraph: Paragraph) -> list[Segment]:
    """One for each change of place or of context."""
    shared = bound(paragraph.context) + paragraph.frame if paragraph.context else paragraph.frame
    if not paragraph.sentence_frames:
        return [Segment(start, place, shared) for start, place in paragraph.places]
    places, frames = dict(paragraph.places), dict(paragraph.sentence_frames)
    segments, place, context = [], paragraph.place, shared
    for start in sorted(places.keys() | frames.keys()):
        place = places.get(start, place)
        context = shared + bound(frames[start]) if start in frames else context
        segments.append(Segment(start, place, context))
    return segments


def _table_units(table: Table) -> Iterator[_Unit]:
    labels = [f"{shorten(name)}: " if name else "" for name in table.columns]
    group: tuple[str, ...] = ()
    context = group
    for row in table.rows:
        if row.group != group:
            group, context = row.group, bound(row.group)
        cells = row.cells
        if table.labelled and all(cells[:2]):
            cells = [f"{cells[0].rstrip(': ')}: {cells[1]}", "", *cells[2:]]
        for text in _row_texts(labels, cells):
            yield _Unit(text, [Segment(0, row.locator, context)], None, table.caption)


def _row_texts(labels: list[str], cells: list[str]) -> Iterator[str]:
    """`Header: value; Header: value`. A row too long for a passage becomes several, each led by its first cell."""
    line = "; ".join([label + value for label, value in zip(labels, cells, strict=True) if value])
    if len(line) > LONGEST:
        filled = [(label, value) for label, value in zip(labels, cells, strict=True) if value]
        line, *rest = (label + value[start:end] for label, value in filled for start, end in _split_text(value))
        lead = f"{line}; " if len(line) < 100 else ""
        for piece in rest:
            if len(line) + len(piece) > LONGEST:
                yield one_line(line)
                line = lead + piece
            else:
                line += f"; {piece}"
    if line := one_line(line):
        yield line
