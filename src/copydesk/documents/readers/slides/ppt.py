"""The binary PowerPoint 97-2003 format, after [MS-PPT].

anydoc gives no slide numbers to cite, reads hidden slides, and parts a table's cells from their headers.
"""

import io
import re
import struct
from collections.abc import Iterator

from olefile import OleFileIO

from copydesk.documents.files import Unreadable
from copydesk.documents.locator import Box
from copydesk.documents.readers.flow.elements import UNREAD_OBJECT, Element, Picture, omit
from copydesk.documents.readers.office.formats import NEEDS_PASSWORD
from copydesk.documents.readers.office.picture_store import read_picture_at
from copydesk.documents.readers.slides.layout import Setting, Shape, Slide, fit_box, read_boxes_as_table
from copydesk.documents.readers.slides.ppt_text import Record, TextReader, read_record
from copydesk.documents.readers.slides.visibility import EVERYWHERE, find_paper

_DOCUMENT_SETTINGS, _SLIDE_SETTINGS, _LIST_ENTRY, _SHOW_SETTINGS, _DRAWING = 0x3E9, 0x3EF, 0x3F3, 0x3F9, 0x40C
_SLIDE_LIST, _SLIDES, _MASTERS, _NOTES = 0xFF0, 0, 1, 2
_TEXT_HEADER, _OUTLINE_REFERENCE, _OBJECT_REFERENCE, _PLACEHOLDER = 0xF9F, 0xF9E, 0xBC1, 0xBC3
_CANVAS, _GROUP, _SHAPE, _GROUP_AREA, _TEXT_BOX, _SHAPE_DATA = 0xF002, 0xF003, 0xF004, 0xF009, 0xF00D, 0xF011
_PLACE_IN_GROUP, _PLACE_ON_SLIDE, _OPTIONS = 0xF00F, 0xF010, (0xF00B, 0xF122)
_IS_TABLE, _SHAPE_FLAGS, _HIDDEN_SHAPE, _HIDDEN_SLIDE = 0x39F, 0x3BF, 0x20002, 4
_TITLE_TEXT, _NOTES_TEXT, _COVER_TEXT = (0, 6), 2, (5, 6)
_FURNITURE = (7, 8, 10)  # the placeholders of a date, a number and a header
_SCHEME, _TAGS, _ANIMATION, _FORM, _RECTANGLES = 0x7F0, 0x1388, 0x1014, 0xF00A, (1, 2, 202)
_ROTATION, _PICTURE, _FILL_TYPE, _FILL_COLOR, _FILL_OPACITY, _FILL_FLAGS = 4, 0x104, 0x180, 0x181, 0x182, 0x1BF
_FILLED, _SOLID_FILLS, _WHITE, _SCHEME_BACKGROUND = 0x10, (0, 4, 5, 6, 7, 9), 0xFFFFFF, 0x08000000
_WRAP, _NO_WRAP, _ANCHOR, _TEXTS = 0x85, 2, 0x87, (0xFA0, 0xFA8)
_DRAWINGS, _SHARED, _PICTURE_LIST, _CROPS = 0x40B, 0xF000, 0xF001, (0x102, 0x100, 0x103, 0x101)
_EMPTY_LINE = re.compile(rb"(?:^|\r\x00?)\r")
_BEHAVIOUR = re.compile(rb"\x0f\x00\x2a\xf1")  # the head of a record that animates a shape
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
        store = file.openstream("Pictures").read() if file.exists("Pictures") else b""
    document, pages = _read_directory(stream, struct.unpack_from("<I", user, 16)[0])
    width, height = (each / _PER_POINT for each in document.find(_DOCUMENT_SETTINGS).unpack("<2i"))
    slides, masters, notes = (_list_pages(document, kind, pages) for kind in (_SLIDES, _MASTERS, _NOTES))
    listed = document.find(_DRAWINGS).find(_SHARED).find(_PICTURE_LIST).children()
    pictures = {number: read_picture_at(store, each.unpack("<28xI")[0]) for number, each in enumerate(listed, 1)}
    for page, outline in slides.values():
        master_id, notes_id = page.find(_SLIDE_SETTINGS).unpack("<12x2I")
        text = TextReader(document, master := _find_master(masters, master_id))
        painted = _find_painted([page, *filter(None, [master, masters.get(master_id, (None,))[0]])])
        reader, notes_reader = (
            _PageReader(text, outline, painted, pictures),
            _PageReader(text, [], [EVERYWHERE], {}, only=_NOTES_TEXT),
        )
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
    def __init__(
        self,
        text: TextReader,
        outline: list[list[Record]],
        painted: list[Box],
        pictures: dict[int, bytes],
        only: int | None = None,
    ) -> None:
        self.pictures = pictures
        self.text, self.outline, self.painted, self.only = text, outline, painted, only
        self.is_cover = False

    def read(self, page: Record) -> list[Shape]:
        shapes = [shape for member in _list_members(page) for shape in self._read_member(member)]
        if any(_BEHAVIOUR.search(tags.body) for tags in page.children() if tags.kind == _TAGS):
            for shape in shapes:
                shape.stays = False
        return shapes

    def _read_member(self, record: Record, group: Box | None = None) -> list[Shape]:
        """`group` is where the outermost group of the record is, if it is in one."""
        if record.kind not in (_GROUP, _SHAPE):
            return []
        own, *members = record.children() if record.kind == _GROUP else [record]
        box, options = _read_box(own), _read_options(own)
        if options.get(_SHAPE_FLAGS, 0) & _HIDDEN_SHAPE == _HIDDEN_SHAPE:
            return [Shape(box, [omit("hidden shapes")])]
        if record.kind == _SHAPE:
            shape = self._read_shape(own, box, find_paper(group or box, self.painted))
            shape.is_solid = _is_solid(own, options)
            shape.stays = not options.get(_ROTATION) and not own.find(_SHAPE_DATA).find(_ANIMATION).body
            return [shape]
        shapes = [shape for member in members for shape in self._read_member(member, group or box)]
        area = Box(*(each / _PER_POINT for each in own.find(_GROUP_AREA).unpack("<4i")))
        for shape in shapes:
            shape.box = fit_box(shape.box, area, box)
        if options.get(_IS_TABLE, 0) & 1:
            cells = [
                each for each in shapes if each.box.right - each.box.left > 1 and each.box.bottom - each.box.top > 1
            ]
            return [Shape(box, read_boxes_as_table(cells))]
        return shapes

    def _read_shape(self, record: Record, box: Box, paper: str) -> Shape:
        data, records = record.find(_SHAPE_DATA), list(record.find(_TEXT_BOX).children())
        if records and records[0].kind == _OUTLINE_REFERENCE:
            records = [each for text in self.outline[records[0].unpack("<I")[0] :][:1] for each in text]
        kind = records[0].unpack("<I")[0] if records else None
        if data.find(_PLACEHOLDER).unpack("<4xB")[0] in _FURNITURE or self.only not in (None, kind):
            return Shape(box, [])
        self.is_cover |= kind in _COVER_TEXT
        elements: list[Element] = [UNREAD_OBJECT] if data.find(_OBJECT_REFERENCE).body else []
        options = _read_options(record)
        if not elements and options.get(_PICTURE) in self.pictures:  # or it is only the object's preview
            crop = struct.unpack("<4i", struct.pack("<4I", *(options.get(side, 0) for side in _CROPS)))
            elements.append(Picture(self.pictures[options[_PICTURE]], tuple(share / 0x10000 for share in crop)))
        if kind is None:
            return Shape(box, elements)
        across, spacing = self.text.read_spacing(records, kind)
        down = {1: 0.5, 2: 1}.get(options.get(_ANCHOR, 0), 0)
        setting = Setting(across, down, options.get(_WRAP) != _NO_WRAP, spacing)
        has_gaps = any(_EMPTY_LINE.search(each.body) for each in records if each.kind in _TEXTS)
        is_known = not has_gaps and options.get(_ANCHOR, 0) <= 2
        elements += self.text.read(records, kind, paper)
        return Shape(box, elements, kind in _TITLE_TEXT, setting=setting if is_known else None)


def _list_members(page: Record) -> list[Record]:
    return [*page.find(_DRAWING).find(_CANVAS).find(_GROUP).children()][1:]


def _find_painted(pages: list[Record]) -> list[Box]:
    """Where a slide may be other than white, by its own background and shapes or its masters'."""
    painted = []
    for page in pages:
        schemes = (each.unpack("<I")[0] for each in page.children() if (each.kind, each.instance) == (_SCHEME, 1))
        background = _read_options(page.find(_DRAWING).find(_CANVAS).find(_SHAPE))
        is_plain = not background.get(_FILL_TYPE) and background.get(_FILL_COLOR, _WHITE) in (
            _WHITE,
            _SCHEME_BACKGROUND,
        )
        if not is_plain or any(color & _WHITE != _WHITE for color in schemes):
            return [EVERYWHERE]
        for member in _list_members(page):
            own = next(member.children(), member) if member.kind == _GROUP else member
            options = _read_options(own)
            if member.kind == _GROUP or _PICTURE in options or _is_filled(options):
                painted.append(EVERYWHERE if options.get(_ROTATION) else _read_box(own))
    return painted


def _is_filled(options: dict[int, int]) -> bool:
    flags = options.get(_FILL_FLAGS, 0)
    return bool(flags & _FILLED or not flags & _FILLED << 16)  # the upper half says which flags are given


def _is_solid(shape: Record, options: dict[int, int]) -> bool:
    is_box = shape.find(_FORM).instance in _RECTANGLES
    is_clear = options.get(_FILL_OPACITY, 0x10000) < 0.95 * 0x10000
    is_given = options.get(_FILL_FLAGS, 0) & _FILLED
    return bool(is_box and is_given and not is_clear and options.get(_FILL_TYPE, 0) in _SOLID_FILLS)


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
