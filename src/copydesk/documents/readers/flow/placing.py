"""Elements to parts, each at the place where a person would look for it."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby

from copydesk.documents.locator import Locator
from copydesk.documents.parts import WORDLESS_PICTURE, Block, Metadata, Omission, Part, Table, TableRow
from copydesk.documents.readers.flow.elements import Element, Grid, Paragraph, Picture
from copydesk.documents.readers.flow.outline import states_amount
from copydesk.documents.readers.flow.wrapping import find_items, join_lines
from copydesk.documents.sentences import spans
from copydesk.documents.tables import read_grid
from copydesk.text import one_line

_LONGEST_SECTION = 60
_ENDS_IN_PAGE_NUMBER = re.compile(r"(?:\d|\s[ivx]{1,5})\s{0,5}$")
_CLAUSE_NUMBER = re.compile(r"\s*(\d{1,2}(?:\.\d{1,2})+)\.?\s+(?=[A-ZĐ])")


@dataclass
class Places:
    """Counts paragraphs from their heading, as a person would, unless the place is a slide or a line."""

    fixed: Locator | None = None
    by_line: bool = False
    current: Locator = field(default_factory=lambda: Locator(paragraph=1))
    count: int = 0

    def open_section(self, heading: Paragraph) -> Locator:
        text = one_line(heading.text)
        section = text if len(text) <= _LONGEST_SECTION else text[: _LONGEST_SECTION - 1] + "…"
        self.count = 0
        return self._move(Locator(line=heading.lines[0]) if self.by_line else Locator(section=section))

    def next_paragraph(self, line: int, is_new: bool = True) -> Locator:
        self.count += is_new
        counted = Locator(section=self.current.section, paragraph=self.count)
        return self._move(Locator(line=line) if self.by_line else counted)

    def locate_row(self, number: int) -> Locator:
        return self._move(Locator(line=number) if self.by_line else Locator(section=self.current.section, row=number))

    def _move(self, place: Locator) -> Locator:
        self.current = self.fixed or place
        return self.current


def place(elements: Iterable[Element], places: Places) -> Iterator[Part]:
    """The parts in reading order. Footnotes, and what was left out, follow their section, so as to break no list."""
    places.current = places.fixed or (Locator(line=1) if places.by_line else places.current)
    for is_block, group in groupby(_place_each(list(elements), places), key=lambda part: isinstance(part, Block)):
        parts = list(group)
        yield from find_items(part for part in parts if isinstance(part, Block)) if is_block else parts


def relocate(part: Part, move: Callable[[Locator], Locator]) -> Part:
    if isinstance(part, Table):
        return part._replace(rows=[row._replace(locator=move(row.locator)) for row in part.rows])
    return part if isinstance(part, Metadata) else part._replace(locator=move(part.locator))


def _place_each(elements: list[Element], places: Places) -> Iterator[Part]:
    _tie_captions(elements)
    held: dict[Part, None] = {}
    has_text = any(isinstance(each, Paragraph | Grid) for each in elements)
    for element in elements:
        if isinstance(element, Grid):
            yield from _place_grid(element, places)
        elif isinstance(element, Picture):
            yield from _place_picture(element, places.current, has_text or element.is_on_sheet)
        elif not isinstance(element, Paragraph):
            held[element._replace(locator=places.current)] = None
        elif element.role == "note":
            where = Locator(line=element.lines[0]) if places.by_line and element.lines else places.current
            held[Block(element.text, where, context=element.context)] = None
        elif element.role in ("heading", "title") and not element.quoted:
            yield from held
            held = {}
            where, text = places.open_section(element), one_line(element.text)
            yield Block(text, where, "heading", max(element.level, 1))
            if states_amount(text):
                yield Block(text, where)  # a heading is cited only as the context of the lines under it
        elif not (element.role == "contents" and _ENDS_IN_PAGE_NUMBER.search(element.text)):
            yield from _place_paragraph(element, places)
    yield from held
    if not has_text and any(isinstance(each, Picture) for each in elements):
        yield WORDLESS_PICTURE


def _place_paragraph(paragraph: Paragraph, places: Places) -> Iterator[Block]:
    texts = paragraph.text.split("\n")
    numbers = [paragraph.lines[min(at, len(paragraph.lines) - 1)] if paragraph.lines else 0 for at in range(len(texts))]
    lines = [(text, Locator(line=number)) for text, number in zip(texts, numbers, strict=True) if text.strip()]
    context = paragraph.context
    if (clause := _CLAUSE_NUMBER.match(paragraph.text)) and len(lines) == 1 and len(spans(paragraph.text)) > 1:
        context += (clause[1],)  # its later sentences are of that clause too
    for index, block in enumerate(join_lines(lines)):
        kind, level = block.kind, 0
        if kind == "paragraph" and paragraph.role == "item":
            kind, level = "item", paragraph.level + (index > 0)
        elif kind == "paragraph" and paragraph.quoted:
            kind = "quotation"
        yield Block(block.text, places.next_paragraph(block.locator.line, kind != "continuation"), kind, level, context)


def _place_grid(grid: Grid, places: Places) -> Iterator[Part]:
    if grid.columns is None:
        yield from read_grid(grid.rows, places.locate_row, header_rows=grid.header_rows, caption=grid.caption)
    else:
        where = places.next_paragraph(0)
        yield Table(grid.columns, [TableRow(row.cells, where) for row in grid.rows], grid.caption)


def _place_picture(picture: Picture, where: Locator, is_beside_text: bool) -> Iterator[Part]:
    from copydesk.documents.readers.flow.pictures import read_picture  # OCR is slow to load

    return (relocate(part, lambda _: where._replace(ocr=True)) for part in read_picture(picture, is_beside_text))


def _tie_captions(elements: list[Element]) -> None:
    """A caption below a table goes with it, unless another table follows. The chunker takes those above."""
    content = [element for element in elements if not isinstance(element, Omission)]
    for above, each, below in zip(content, content[1:], [*content[2:], None], strict=False):
        is_caption = isinstance(each, Paragraph) and each.role == "caption"
        if (
            isinstance(each, Paragraph)
            and is_caption
            and isinstance(above, Grid)
            and not isinstance(below, Grid | Picture)
        ):
            above.caption = (*above.caption, one_line(each.text))
