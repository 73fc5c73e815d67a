"""Paragraphs, lists, tables and notes as anydoc finds them, filled with the text that tokens stand for."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import anydoc

from copydesk.documents.files import TOO_DEEP, Unreadable
from copydesk.documents.locator import Locator
from copydesk.documents.parts import Omission, UnreadPart
from copydesk.documents.readers.characters import Look
from copydesk.documents.readers.flow.elements import (
    UNREAD_OBJECT,
    Cell,
    Element,
    Paragraph,
    ParagraphBuilder,
    Picture,
    find_role,
    lay_out_table,
)
from copydesk.documents.readers.flow.equations import UNREAD_EQUATION
from copydesk.documents.readers.flow.numbering import write_number
from copydesk.documents.readers.flow.outline import set_aside
from copydesk.documents.readers.office.formats import NEEDS_PASSWORD

_TOKEN = re.compile(r"@(\d+);")
_HEADING_STYLE = re.compile(r"(?i)heading ([1-9])")  # in RTF, anydoc goes by outline levels alone
_NUMERALS = {"decimal": "1", "lower_alpha": "a", "upper_alpha": "A", "lower_roman": "i", "upper_roman": "I"}
_EQUATION_PROGRAM = re.compile(r"(?i)equation|math|078B7ABA")  # the last is LibreOffice Math's class
_PICTURE_PROGRAM = re.compile(r"(?i)pbrush|paint|photo|picture|clipart|wordart")


class Run(NamedTuple):
    text: str
    look: Look


class Form(NamedTuple):
    """What is known of the paragraph that this stands in."""

    style: str = ""  # its name
    label: str = ""  # the number that it shows
    depth: int | None = None  # in a list
    indent: float = 0


class BoxEdge(NamedTuple):
    """Where a text box opens or closes. It has a paragraph to itself."""

    opens: bool


class Anchored(NamedTuple):
    """Elements that follow their paragraph, such as a chart."""

    elements: list[Element]
    look: Look


class NextNote(NamedTuple):
    """What the note that is referred to next really is."""

    kind: Literal["footnote", "endnote", "text box"]
    look: Look


Aside = Run | Form | BoxEdge | Anchored | NextNote


@dataclass
class Tokens:
    asides: list[Aside] = field(default_factory=list)

    def put_aside(self, *asides: Aside) -> str:
        """The ASCII text that stands for these."""
        first = len(self.asides)
        self.asides += asides
        return "".join(f"@{number};" for number in range(first, len(self.asides)))

    def name_object(self, program: str, look: Look) -> str:
        """An object from another program shows as a picture of itself, which is not read."""
        if _PICTURE_PROGRAM.search(program):
            return ""
        if _EQUATION_PROGRAM.search(program):
            unread = UnreadPart("has an equation in an old format; convert it in Word, or save as PDF", Locator())
            return self.put_aside(Run(UNREAD_EQUATION, look._replace(font="", shift=0)), Anchored([unread], look))
        return self.put_aside(Anchored([UNREAD_OBJECT], look))


def read_structure(data: bytes, file_format: anydoc.Format, tokens: Tokens) -> list[Element]:
    try:
        document = anydoc.to_document(data, file_format)
    except anydoc.EncryptedError as error:
        raise Unreadable(NEEDS_PASSWORD) from error
    except anydoc.ResourceLimitError as error:
        too_large = "is too large to read in one piece; split it into smaller files"
        raise Unreadable(TOO_DEEP if "depth" in error.limit else too_large) from error
    return _Filler(document, tokens).read_story(document.blocks)


class _Filler:
    def __init__(self, document: anydoc.Document, tokens: Tokens) -> None:
        self.asides = tokens.asides
        self.assets = document.assets
        self.notes = {note.id: note for note in document.notes}
        self.note_counts = {"footnote": 0, "endnote": 0}

    def read_story(self, blocks: list[anydoc.Block]) -> list[Element]:
        """The main text, a cell or a note."""
        elements: list[Element] = []
        starts = []
        for each in self._read_blocks(blocks):
            if not isinstance(each, BoxEdge):
                elements.append(each)
            elif each.opens:
                starts.append(len(elements))
            elif starts:
                set_aside(elements[starts.pop() :])
        return elements

    def _read_blocks(self, blocks: list[anydoc.Block], quoted: int = 0, depth: int = 0) -> Iterator[Element | BoxEdge]:
        for block in blocks:
            if block.kind == "heading":
                yield from self._read_paragraph(block, Paragraph("", "heading", block.level or 1))
            elif block.kind == "block_quote":
                yield from self._read_blocks(block.blocks or [], quoted + 1)
            elif block.list:
                yield from self._read_list(block.list, depth)
            elif block.table:
                rows = [[slot.cell for slot in row if slot.cell] for row in block.table.grid]
                cells = [[Cell(self.read_story(c.blocks), c.col_span, c.row_span) for c in row] for row in rows]
                yield from lay_out_table(cells, self._count_header_rows(block.table))
            else:
                yield from self._read_paragraph(block, Paragraph("", quoted=quoted))

    def _count_header_rows(self, table: anydoc.Table) -> int | None:
        """anydoc guesses one header row where none is declared, so only more than one is surely the author's word."""
        return table.header_rows if 1 < table.header_rows < min(len(table.grid), 5) else None

    def _read_list(self, items: anydoc.List, depth: int) -> Iterator[Element | BoxEdge]:
        for number, item in enumerate(items.items, items.start):
            label = item.marker_label or ""
            if not label and items.marker in _NUMERALS:
                label = write_number(number, _NUMERALS[items.marker]) + "."
            for index, block in enumerate(item.blocks):
                if block.kind == "paragraph" and not index:
                    yield from self._read_paragraph(block, Paragraph("", "item", depth), label)
                else:
                    yield from self._read_blocks([block], depth=depth + 1)

    def _read_paragraph(
        self, block: anydoc.Block, paragraph: Paragraph, label: str = ""
    ) -> Sequence[Element | BoxEdge]:
        builder, next_note = ParagraphBuilder(), None
        for each in self._expand(block.content) if block.content else self._resolve(block.text or ""):
            if isinstance(each, Run):
                builder.add(*each)
            elif isinstance(each, Form):
                label, paragraph.indent = each.label or label, each.indent
                if (role := find_role(each.style)) != "paragraph":
                    paragraph.role = role
                elif heading := _HEADING_STYLE.fullmatch(each.style):
                    paragraph.role, paragraph.level = "heading", int(heading[1])
                elif each.depth is not None and paragraph.role != "heading":
                    paragraph.role, paragraph.level = "item", each.depth
            elif isinstance(each, BoxEdge):
                return [*builder.build(paragraph, label), each]
            elif isinstance(each, Anchored):
                self._anchor(builder, each)
            elif isinstance(each, NextNote):
                next_note = each
            elif note := self.notes.pop(each, None):
                kind, look = next_note or NextNote(note.kind, Look())
                self._add_note(builder, self.read_story(note.blocks), NextNote(kind, look))
                next_note = None
        return builder.build(paragraph, label)

    def _anchor(self, builder: ParagraphBuilder, anchored: Anchored) -> None:
        if anchored.look.hidden or anchored.look.deleted:
            builder.leave_out(anchored.look.omission)
            builder.anchored += [element for element in anchored.elements if isinstance(element, Omission)]
        else:
            builder.anchored += anchored.elements

    def _add_note(self, builder: ParagraphBuilder, elements: list[Element], note: NextNote) -> None:
        if note.kind == "text box":
            self._anchor(builder, Anchored(set_aside(elements), note.look))
            return
        self.note_counts[note.kind] += not (note.look.hidden or note.look.deleted)
        number = write_number(self.note_counts[note.kind], "i" if note.kind == "endnote" else "1")
        builder.add_note(number, elements, note.look)

    def _expand(self, inlines: list[anydoc.Inline]) -> Iterator[Aside | str]:
        """What the inlines stand for. A string is the id of a note."""
        for inline in inlines:
            if inline.kind == "text":
                yield from self._resolve(inline.text or "")
            elif inline.kind == "link":
                yield from self._expand(inline.content or [])
            elif inline.kind == "line_break":
                yield Run("\n", Look())
            elif inline.note_id:
                yield inline.note_id
            elif inline.source and inline.source.asset_id is not None:
                yield Anchored([Picture(self.assets[inline.source.asset_id].data)], Look())

    def _resolve(self, text: str) -> Iterator[Aside]:
        for index, piece in enumerate(_TOKEN.split(text)):
            if index % 2:
                yield self.asides[int(piece)]
            elif piece:  # anydoc's own, such as a heading's number
                yield Run(piece, Look())
