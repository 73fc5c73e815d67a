"""The binary Word 97-2003 format, as far as it holds the text and its look. Offsets are those of [MS-DOC]."""

import struct
from bisect import bisect_right
from collections import ChainMap
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from copydesk.documents.readers.characters import BLACK, WHITE, Look

# Where the file's header points to each table.
STYLES, FOOTNOTE_MARKS, FOOTNOTE_TEXTS, RUNS, PARAGRAPHS, FONTS = 0xA2, 0xAA, 0xB2, 0xFA, 0x102, 0x112
PIECES, SHAPES, ENDNOTE_MARKS, ENDNOTE_TEXTS, DRAWINGS, BOX_TEXTS = 0x1A2, 0x1DA, 0x20A, 0x212, 0x22A, 0x25A
LIST_DEFINITIONS, LISTS = 0x2E2, 0x2EA
STORY_LENGTHS = 0x4C  # of the main text, footnotes, headers, macros, comments, endnotes and text boxes

# The codes of properties.
CHARACTER_STYLE, SYMBOL, DATA_OFFSET = 0x4A30, 0x6A09, 0x6A03
_SWITCHES = {0x0835: "bold", 0x083C: "hidden", 0x0837: "struck", 0x2A53: "struck", 0x0800: "deleted"}
_FONT, _SIZE, _SHIFT, _COLOR, _OLD_COLOR, _PEN = 0x4A4F, 0x4A43, 0x2A48, 0x6870, 0x2A42, 0x2A0C
_POSITION, _LIST, _LIST_DEPTH = 0x4845, 0x460B, 0x260A
_BACKDROPS = {0x4866, 0xCA71, 0x442D, 0xC64D, 0x2416}  # shading of a run or a paragraph, or being in a table
_OLD_COLORS = {0: "", 1: BLACK, 8: WHITE}
_OPERAND_SIZES = (1, 1, 2, 4, 2, 2, 0, 3)
_TABLE_DEFINITION = 0xD608
_AS_STYLE, _OPPOSITE_OF_STYLE = 0x80, 0x81
_PAGE, _COMPRESSED = 512, 0x40000000

Properties = dict[int, bytes]


class Piece(NamedTuple):
    """A stretch of the text, which is stored in one place."""

    start: int  # counted in characters
    end: int
    offset: int  # in bytes
    width: int  # of a character, in bytes
    modifier: int  # its own properties, after a fast save


class Stretch(NamedTuple):
    """Text that has one set of properties."""

    text: str
    start: int
    piece: Piece  # cut down to this text
    properties: Properties
    look: Look
    style_name: str
    list_number: int  # of its paragraph, from 1
    list_depth: int


class _Style(NamedTuple):
    name: str
    base: int
    properties: Properties


class WordFile:
    def __init__(self, main: bytes, table: bytes, paper: str) -> None:
        self.main, self.table, self._paper = main, table, paper
        self._modifiers, self.modifier_bytes, self._pieces = self._read_pieces()
        self._runs, self._paragraphs = self._read_pages(RUNS, 1), self._read_pages(PARAGRAPHS, 13)
        self.fonts, self._styles = list(self._read_fonts()), dict(self._read_styles())
        self._find_look = cache(self._resolve_look)

    def get_table(self, pointer: int) -> bytes:
        start, length = struct.unpack_from("<II", self.main, pointer)
        return self.table[start : start + length]

    def read_positions(self, pointer: int, item_size: int) -> tuple[list[int], list[bytes]]:
        return _split_positions(self.get_table(pointer), item_size)

    def read_stretches(self, start: int, end: int) -> Iterator[Stretch]:
        at = max(bisect_right(self._pieces, start, key=lambda piece: piece.start) - 1, 0)
        while start < end and at < len(self._pieces):
            piece = self._pieces[at]
            offset = piece.offset + (start - piece.start) * piece.width
            if start >= piece.end or not 0 <= offset < len(self.main):
                at += 1
                continue
            (run_end, run), (paragraph_end, paragraph) = _find(self._runs, offset), _find(self._paragraphs, offset)
            count = min(end - start, piece.end - start, max((min(run_end, paragraph_end) - offset) // piece.width, 1))
            raw = self.main[offset : offset + count * piece.width]
            if piece.modifier & 1 and piece.modifier >> 1 < len(self._modifiers):
                run += self._modifiers[piece.modifier >> 1]
            text = raw.decode("cp1252" if piece.width == 1 else "utf-16-le", "replace")
            cut = piece._replace(start=start, end=start + count, offset=offset)
            yield Stretch(text, start, cut, *self._find_look(run, paragraph))
            start += count

    def read_look(self, properties: bytes) -> Look:
        return self._apply(Look(), _read_properties(properties))

    def _resolve_look(self, run: bytes, paragraph: bytes) -> tuple[Properties, Look, str, int, int]:
        style = to_int(paragraph[:2])
        own, surround = _read_properties(run), _read_properties(paragraph[2:])
        layers = self._inherit(style) + self._inherit(to_int(own.get(CHARACTER_STYLE, b"\xff\xff")))
        has_backdrop = any(_BACKDROPS & layer.keys() for layer in [*layers, own, surround])
        look = Look(self.fonts[0] if self.fonts else "", 10, fill="" if has_backdrop else self._paper)
        for layer in [*layers, own]:
            look = self._apply(look, layer)
        name, around = self._styles[style].name if style in self._styles else "", ChainMap(surround, *layers[::-1])
        return own, look, name, to_int(around.get(_LIST, b"")), to_int(around.get(_LIST_DEPTH, b""))

    def _inherit(self, number: int) -> list[Properties]:
        lineage: dict[int, Properties] = {}
        while number in self._styles and number not in lineage:
            lineage[number], number = self._styles[number].properties, self._styles[number].base
        return list(reversed(lineage.values()))

    def _apply(self, look: Look, properties: Properties) -> Look:
        values = {code: to_int(operand) for code, operand in properties.items()}
        switched: dict[str, bool] = {}
        for code, name in _SWITCHES.items():
            if (value := values.get(code, _AS_STYLE)) != _AS_STYLE:
                is_on = not getattr(look, name) if value == _OPPOSITE_OF_STYLE else bool(value)
                switched[name] = switched.get(name, False) or is_on
        look = look._replace(**switched)  # type: ignore[arg-type]
        if values.get(_FONT, len(self.fonts)) < len(self.fonts):
            look = look._replace(font=self.fonts[values[_FONT]])
        if _SIZE in values:
            look = look._replace(size=values[_SIZE] / 2)
        if _SHIFT in values:
            look = look._replace(shift={1: 1, 2: -1}.get(values[_SHIFT], 0))
        if _POSITION in values:
            look = look._replace(lifted=0 < values[_POSITION] < 0x8000)
        if _COLOR in values:
            look = look._replace(
                color="" if properties[_COLOR][3:] == b"\xff" else properties[_COLOR][:3].hex().upper()
            )
        elif _OLD_COLOR in values:
            look = look._replace(color=_name_color(values[_OLD_COLOR]))
        return look.highlight(_name_color(values[_PEN])) if values.get(_PEN) else look

    def _read_pieces(self) -> tuple[list[bytes], bytes, list[Piece]]:
        data, modifiers, at = self.get_table(PIECES), [], 0
        while data[at] == 1:
            length = to_int(data[at + 1 : at + 3])
            modifiers.append(data[at + 3 : at + 3 + length])
            at += 3 + length
        positions, items = _split_positions(data[at + 5 :], 8)
        pieces = []
        for (start, end), item in zip(pairwise(positions), items, strict=True):
            offset, modifier = struct.unpack_from("<IH", item, 2)
            place = ((offset - _COMPRESSED) // 2, 1) if offset & _COMPRESSED else (offset, 2)
            pieces.append(Piece(start, end, *place, modifier))
        return modifiers, data[:at], pieces

    def _read_pages(self, pointer: int, entry_size: int) -> list[tuple[int, int, bytes]]:
        """The properties of runs or of paragraphs, with the first and last byte that each holds for."""
        found = []
        for number in {to_int(item) & 0x3FFFFF for item in self.read_positions(pointer, 4)[1]}:
            page = self.main[number * _PAGE : (number + 1) * _PAGE]
            count = page[-1] if len(page) == _PAGE else 0
            for index, (start, end) in enumerate(pairwise(struct.unpack_from(f"<{count + 1}I", page) if count else ())):
                at = 2 * page[4 * (count + 1) + index * entry_size]
                length = page[at] if pointer == RUNS else 2 * page[at] - 1
                if length < 0:
                    at, length = at + 1, 2 * page[at + 1]
                found.append((start, end, page[at + 1 : at + 1 + length] if at > 1 else b""))
        return sorted(found)

    def _read_fonts(self) -> Iterator[str]:
        data, at = self.get_table(FONTS), 4
        while at < len(data):
            yield data[at + 40 : at + 1 + data[at]].decode("utf-16-le", "replace").partition("\0")[0]
            at += 1 + data[at]

    def _read_styles(self) -> Iterator[tuple[int, _Style]]:
        data = self.get_table(STYLES)
        at, count, fixed = 2 + to_int(data[:2]), to_int(data[2:4]), to_int(data[4:6])
        for number in range(count):
            length = to_int(data[at : at + 2])
            entry, at = data[at + 2 : at + 2 + length], at + 2 + length
            kind, base = to_int(entry[2:4]) & 15, to_int(entry[2:4]) >> 4
            if kind not in (1, 2):  # a paragraph's or a run's
                continue
            name_end = fixed + 2 + 2 * to_int(entry[fixed : fixed + 2])
            rest = entry[name_end + 2 :]
            properties: Properties = {}
            for skipped in (2, 0) if kind == 1 else (0,):
                length = to_int(rest[:2])
                properties |= _read_properties(rest[2 + skipped : 2 + length])
                rest = rest[2 + length + length % 2 :]
            yield number, _Style(entry[fixed + 2 : name_end].decode("utf-16-le", "replace"), base, properties)


def _find(ranges: list[tuple[int, int, bytes]], offset: int) -> tuple[int, bytes]:
    """The properties at an offset, and the offset at which they end."""
    at = bisect_right(ranges, offset, key=lambda each: each[0])
    if at and offset < ranges[at - 1][1]:
        return ranges[at - 1][1:]
    return ranges[at][0] if at < len(ranges) else _COMPRESSED, b""


def _read_properties(data: bytes) -> Properties:
    found, at = {}, 0
    while at + 2 < len(data):
        code = to_int(data[at : at + 2])
        size = _OPERAND_SIZES[code >> 13] or 1 + to_int(data[at + 2 : at + (4 if code == _TABLE_DEFINITION else 3)])
        found[code], at = data[at + 2 : at + 2 + size], at + 2 + size
    return found


def _split_positions(data: bytes, item_size: int) -> tuple[list[int], list[bytes]]:
    """Word's commonest table: positions in the text, then an item for each but the last."""
    if len(data) < 4:
        return [], []
    count = (len(data) - 4) // (4 + item_size)
    starts = (4 * (count + 1) + index * item_size for index in range(count))
    items = [data[start : start + item_size] for start in starts]
    return list(struct.unpack_from(f"<{count + 1}I", data)), items


def _name_color(number: int) -> str:
    return _OLD_COLORS.get(number, str(number))


def to_int(data: bytes) -> int:
    return int.from_bytes(data, "little")
