"""Cuts a document's parts into passages, and gives each line its context."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from copydesk.documents.parts import Block, BlockKind, Metadata, Part, Table, TableRow
from copydesk.documents.passage import Passage, Segment
from copydesk.documents.sentences import spans
from copydesk.text import one_line

PASSAGE_SIZE = 1000
LONGEST = 1500  # a paragraph or a row up to this size stays whole
LONGEST_HEADING = 200
_NO_SPACE_AFTER = re.compile(r"[\u3000-\u30ff\u3400-\u9fff\uff01-\uff5e]$|\w-$")


class _Unit(NamedTuple):
    """A paragraph, heading or row of bounded size, which no passage cuts."""

    text: str
    segments: list[Segment]
    kind: BlockKind | None  # None for a table's row
    level: int = 0
    caption: tuple[str, ...] = ()


@dataclass
class _PassageBuilder:
    text: str = ""
    body: int = 0
    is_table: bool = False
    caption: tuple[str, ...] = ()
    segments: list[Segment] = field(default_factory=list)

    @property
    def has_body(self) -> bool:
        return len(self.text) > self.body

    def add(self, unit: _Unit) -> None:
        if not self.has_body:
            self.segments = []  # a passage is located by its body, if it has one
        self.is_table, self.caption = unit.kind is None, unit.caption
        if self.text:
            self.text += "\n" if self.is_table and self.has_body else "\n\n"
        for start, place, context in unit.segments:
            if not self.segments or self.segments[-1][1:] != (place, context):
                self.segments.append(Segment(len(self.text) + start, place, context))
        self.text += unit.text

    def is_ended_by(self, unit: _Unit) -> bool:
        """Whether a body must end here: it is full, or the page, the slide or the table changes."""
        here, there = self.segments[-1].place, unit.segments[0].place
        is_turned = (here.page, here.slide, here.notes) != (there.page, there.slide, there.notes)
        is_other_table = (self.is_table, self.caption) != (unit.kind is None, unit.caption)
        return len(self.text) + len(unit.text) > PASSAGE_SIZE or is_turned or is_other_table


def chunk(file: str, parts: Iterable[Part]) -> Iterator[Passage]:
    """A passage ends at a heading, a new page or slide, the edge of a table, or about PASSAGE_SIZE characters."""
    builder, about, count = _PassageBuilder(), Metadata(), 0
    headings: dict[int, str] = {}

    def finish() -> Passage:
        return Passage(
            file=file,
            place=builder.segments[0].place.extend_to(builder.segments[-1].place),
            text=builder.text,
            headings=tuple(dict.fromkeys(filter(None, [about.title, *headings.values()]))),
            context=tuple(filter(None, [about.date, *builder.caption])),
            body=builder.body,
            is_table=builder.is_table,
            segments=tuple(builder.segments),
            position=(count,),
        )

    for unit in _units(parts):
        if isinstance(unit, Metadata):
            about = Metadata(one_line(unit.title), one_line(unit.date))
            continue
        is_heading = unit.kind == "heading" and len(unit.text) <= LONGEST_HEADING
        if builder.has_body:
            ends = is_heading or builder.is_ended_by(unit)
        else:
            ends = bool(builder.text) and is_heading and unit.level <= max(headings)
        if ends:
            yield finish()
            builder, count = _PassageBuilder(), count + 1
        builder.add(unit)
        if is_heading:
            headings = {level: text for level, text in headings.items() if level < unit.level}
            headings[unit.level] = unit.text
            builder.body = len(builder.text)
    if builder.text:
        yield finish()


def split_text(text: str, size: int = PASSAGE_SIZE) -> Iterator[tuple[int, int]]:
    """Where to cut a long text: between sentences, and an endless sentence between words."""
    if len(text) <= LONGEST:
        yield 0, len(text)
        return
    first = last = 0
    for start, end in spans(text):
        if last > first and end - first > size:
            yield first, last
            first = start
        while end - first > LONGEST:
            cut = text.rfind(" ", first + 1, first + size)
            yield first, cut if cut > 0 else first + size
            first = cut + 1 if cut > 0 else first + size
        last = end
    yield first, last


def _units(parts: Iterable[Part]) -> Iterator[_Unit | Metadata]:
    lines: list[Block] = []
    for part in parts:
        if isinstance(part, Block) and not (part := part._replace(text=one_line(part.text))).text:
            continue
        is_continuation = isinstance(part, Block) and part.kind == "continuation"
        if lines and isinstance(part, Block | Table) and not is_continuation:
            yield from _join_lines(lines)
            lines = []
        if isinstance(part, Block):
            lines.append(part)
        elif isinstance(part, Table):
            caption = tuple(filter(None, map(one_line, part.caption)))
            for row in part.rows:
                segments = [Segment(0, row.locator, tuple(map(one_line, row.group)))]
                yield from (_Unit(text, segments, None, caption=caption) for text in _row_texts(part.columns, row))
        elif isinstance(part, Metadata):
            yield part
    if lines:
        yield from _join_lines(lines)


def _join_lines(lines: list[Block]) -> Iterator[_Unit]:
    """One paragraph, or a few if it is long, with the place at which each of its lines starts."""
    texts = [line.text + ("" if _NO_SPACE_AFTER.search(line.text[-2:]) else " ") for line in lines]
    text, first = "".join(texts).rstrip(), lines[0]
    index = offset = 0
    for start, end in split_text(text):
        while offset + len(texts[index]) <= start:
            offset += len(texts[index])
            index += 1
        segments = [Segment(0, lines[index].locator, first.context)]
        while offset + len(texts[index]) < end:
            offset += len(texts[index])
            index += 1
            segments.append(Segment(offset - start, lines[index].locator, first.context))
        yield _Unit(text[start:end], segments, first.kind, first.level)


def _row_texts(columns: list[str], row: TableRow) -> Iterator[str]:
    """`Header: value; Header: value`. A row too long for a passage becomes several, each led by its first cell."""
    filled = [(f"{name}: " if name else "", value) for name, value in zip(columns, row.cells, strict=True) if value]
    line = "; ".join(label + value for label, value in filled)
    if len(line) > LONGEST:
        line, *rest = (label + value[start:end] for label, value in filled for start, end in split_text(value))
        lead = f"{line}; " if len(line) < 100 else ""
        for piece in rest:
            if len(line) + len(piece) > LONGEST:
                yield one_line(line)
                line = lead + piece
            else:
                line += f"; {piece}"
    if line := one_line(line):
        yield line
