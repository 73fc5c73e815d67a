"""The binary PowerPoint 97-2003 format, after [MS-PPT].

anydoc gives no slide numbers to cite, reads hidden slides, and parts a table's cells from their headers.
"""

import io
import struct
from collections.abc import Iterator

from olefile import OleFileIO

from copydesk.documents.files import Unreadable
from copydesk.documents.locator import Box
from copydesk.documents.readers.flow.elements import UNREAD_OBJECT, Element, omit
from copydesk.documents.readers.office.formats import NEEDS_PASSWORD
from copydesk.documents.readers.slides.layout import Shape, Slide, fit_box, read_boxes_as_table
from copydesk.documents.readers.slides.ppt_text import Record, TextReader, read_record

_DOCUMENT_SETTINGS, _SLIDE_SETTINGS, _LIST_ENTRY, _SHOW_SETTINGS, _DRAWING = 0x3E9, 0x3EF, 0x3F3, 0x3F9, 0x40C
_SLIDE_LIST, _SLIDES, _MASTERS, _NOTES = 0xFF0, 0, 1, 2
_TEXT_HEADER, _OUTLINE_REFERENCE, _OBJECT_REFERENCE, _PLACEHOLDER = 0xF9F, 0xF9E, 0xBC1, 0xBC3
_CANVAS, _GROUP, _SHAPE, _GROUP_AREA, _TEXT_BOX, _SHAPE_DATA = 0xF002, 0xF003, 0xF004, 0xF009, 0xF00D, 0xF011
_PLACE_IN_GROUP, _PLACE_ON_SLIDE, _OPTIONS = 0xF00F, 0xF010, (0xF00B, 0xF122)
_IS_TABLE, _SHAPE_FLAGS, _HIDDEN_SHAPE, _HIDDEN_SLIDE = 0x39F, 0x3BF, 0x20002, 4
_TITLE_TEXT, _NOTES_TEXT, _COVER_TEXT = (0, 6), 2, (5, 6)
_FURNITURE = (7, 8, 10)  # the placeholders of a date, a number and a header
_ENCRYPTED = b"\xdf\xc4\xd1\xf3"
_PER_POINT = 8


def read_ppt(data: bytes) -> Iterator[Slide]:
    with OleFileIO(io.BytesIO(data)) as file:
        user = file.openstream("Current User").read() if file.exists("Current User") else b""
        if user[12:16] == _ENCRYPTED:
            raise Unreadable(NEEDS_PASSWORD)
        if file.exists("Header") or file.exists("PP40"):
            raise Unreadable("is from PowerPoint 95 or earlier; open it and save it as PPTX")
        stream = memoryview(file.openstream("PowerPoint Document").read())
    document, pages = _read_directory(stream, struct.unpack_from("<I", user, 16)[0])
    width, height = (each / _PER_POINT for each in document.find(_DOCUMENT_SETTINGS).unpack("<2i"))
    slides, masters, notes = (_list_pages(document, kind, pages) for kind in (_SLIDES, _MASTERS, _NOTES))
    for page, outline in slides.values():
        master_id, notes_id = page.find(_SLIDE_SETTINGS).unpack("<12x2I")
        text = TextReader(document, _find_master(masters, master_id))
        reader, notes_reader = _PageReader(text, outline), _PageReader(text, [], only=_NOTES_TEXT)
        shapes, spoken = reader.read(page), notes_reader.read(notes[notes_id][0]) if notes_id in notes else []
        is_hidden = bool(page.find(_SHOW_SETTINGS).unpack("<10xH")[0] & _HIDDEN_SLIDE)
        yield Slide(width, height, shapes, [e for shape in spoken for e in shape.elements], is_hidden, reader.is_cover)


def _read_directory(stream: memoryview, edit: int) -> tuple[Record, dict[int, Record]]:
    """The document's record, and every page by its number. Their older versions, which stay, are not read."""
    offsets: dict[int, int] = {}
    document_id = read_record(stream, edit).unpack("<16xI")[0]
    while edit:
        earlier, directory = read_record(stream, edit).unpack("<8x2I")
        entries = (number for (number,) in struct.iter_unpack("<I", read_record(stream, directory).body))
        for head in entries:
            for number in range(head & 0xFFFFF, (head & 0xFFFFF) + (head >> 20)):
                offsets.setdefault(number, next(entries, 0))
        edit = earlier if earlier < edit else 0
    pages = {number: read_record(stream, offset) for number, offset in offsets.items() if offset + 8 <= len(stream)}
    return pages[document_id], pages


def _list_pages(document: Record, kind: int, pages: dict[int, Record]) -> dict[int, tuple[Record, list[list[Record]]]]:
    """In order and by id, each with the texts that the outline view keeps for it."""
    found: dict[int, tuple[Record, list[list[Record]]]] = {}
    texts: list[list[Record]] = []
    lists = (each for each in document.children() if (each.kind, each.instance) == (_SLIDE_LIST, kind))
    for record in (record for each in lists for record in each.children()):
        if record.kind == _LIST_ENTRY:
            number, page_id = record.unpack("<I8xI")
            texts = []
            if number in pages:
                found[page_id] = (pages[number], texts)
        elif record.kind == _TEXT_HEADER:
            texts.append([record])
        elif texts:
            texts[-1].append(record)
    return found


def _find_master(masters: dict[int, tuple[Record, list[list[Record]]]], master_id: int) -> Record | None:
    """A title master has no styles of its own, and refers to the main one."""
    if master_id not in masters:
        return None
    master = masters[master_id][0]
    return masters.get(master.find(_SLIDE_SETTINGS).unpack("<12xI")[0], (master,))[0]


class _PageReader:
    def __init__(self, text: TextReader, outline: list[list[Record]], only: int | None = None) -> None:
        self.text, self.outline, self.only = text, outline, only
        self.is_cover = False

    def read(self, page: Record) -> list[Shape]:
        _, *members = [*page.find(_DRAWING).find(_CANVAS).find(_GROUP).children()] or [page]
        return [shape for member in members for shape in self._read_member(member)]

    def _read_member(self, record: Record) -> list[Shape]:
        if record.kind not in (_GROUP, _SHAPE):
            return []
        own, *members = record.children() if record.kind == _GROUP else [record]
        box, options = _read_box(own), _read_options(own)
        if options.get(_SHAPE_FLAGS, 0) & _HIDDEN_SHAPE == _HIDDEN_SHAPE:
            return [Shape(box, [omit("hidden shapes")])]
        if record.kind == _SHAPE:
            return [self._read_shape(own, box)]
        shapes = [shape for member in members for shape in self._read_member(member)]
        area = Box(*(each / _PER_POINT for each in own.find(_GROUP_AREA).unpack("<4i")))
        for shape in shapes:
            shape.box = fit_box(shape.box, area, box)
        if options.get(_IS_TABLE, 0) & 1:
            cells = [
                each for each in shapes if each.box.right - each.box.left > 1 and each.box.bottom - each.box.top > 1
            ]
            return [Shape(box, read_boxes_as_table(cells))]
        return shapes

    def _read_shape(self, record: Record, box: Box) -> Shape:
        data, records = record.find(_SHAPE_DATA), list(record.find(_TEXT_BOX).children())
        if records and records[0].kind == _OUTLINE_REFERENCE:
            records = [each for text in self.outline[records[0].unpack("<I")[0] :][:1] for each in text]
        kind = records[0].unpack("<I")[0] if records else None
        if data.find(_PLACEHOLDER).unpack("<4xB")[0] in _FURNITURE or self.only not in (None, kind):
            return Shape(box, [])
        self.is_cover |= kind in _COVER_TEXT
        elements: list[Element] = [UNREAD_OBJECT] if data.find(_OBJECT_REFERENCE).body else []
        return Shape(box, elements + (self.text.read(records, kind) if kind is not None else []), kind in _TITLE_TEXT)


def _read_box(shape: Record) -> Box:
    if (place := shape.find(_PLACE_IN_GROUP)).body:
        left, top, right, bottom = place.unpack("<4i")
    else:
        place = shape.find(_PLACE_ON_SLIDE)
        top, left, right, bottom = place.unpack("<4i" if len(place.body) == 16 else "<4h")
    return Box(*(each / _PER_POINT for each in (left, top, right, bottom)))


def _read_options(shape: Record) -> dict[int, int]:
    tables = (each.body[: 6 * each.instance] for each in shape.children() if each.kind in _OPTIONS)
    return {code & 0x3FFF: value for table in tables for code, value in struct.iter_unpack("<HI", table)}
