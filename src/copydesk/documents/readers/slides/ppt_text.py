"""The records of a binary PowerPoint file, and the formatted text that some of them hold."""

import io
import struct
from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

from copydesk.documents.readers.characters import WHITE, Look
from copydesk.documents.readers.flow.elements import Element, Paragraph, ParagraphBuilder

_ENVIRONMENT, _FONTS, _FONT, _MASTER_STYLE = 0x3F2, 0x7D5, 0xFB7, 0xFA3
_WIDE_TEXT, _NARROW_TEXT, _TEXT_STYLE = 0xFA0, 0xFA8, 0xFA1
_FALLS_BACK_ON = {5: 1, 6: 0, 7: 1, 8: 1}  # kinds of text that vary the body's or the title's style
# A format is a mask, and then each field that the mask has a bit for: (bits, size in bytes, name).
_PARAGRAPH_FIELDS = [
    *[(0xF, 2, "flags"), (0x80, 2, ""), (0x10, 2, ""), (0x40, 2, ""), (0x20, 4, "")],
    *[(0x800, 2, "align"), (0x1000, 2, ""), (0x2000, 2, "before")],
    *[(bit, 2, "") for bit in (0x4000, 0x100, 0x400, 0x8000)],
    *[(0x100000, 2, "tabs"), (0x10000, 2, ""), (0xE0000, 2, ""), (0x200000, 2, "")],
]
_RUN_FIELDS = [
    *[(0xFFFF, 2, "flags"), (0x10000, 2, "font"), (0x200000, 2, ""), (0x400000, 2, ""), (0x800000, 2, "")],
    *[(0x20000, 2, "size"), (0x40000, 4, "color"), (0x80000, 2, "shift")],
]
_FLAGS = {"on": 0x1, "struck": 0x100}  # "on" is a bullet for a paragraph, and bold for a run
_WHITES = (0xFEFFFFFF, 0)  # white itself, and the scheme's background, which is white wherever the paper is

_Format = dict[str, int]


class Record(NamedTuple):
    kind: int
    instance: int
    body: memoryview

    def children(self) -> Iterator["Record"]:
        at = 0
        while at + 8 <= len(self.body):
            yield (child := read_record(self.body, at))
            at += 8 + len(child.body)

    def find(self, kind: int) -> "Record":
        """The first child of that kind, or an empty record."""
        return next((child for child in self.children() if child.kind == kind), Record(0, 0, memoryview(b"")))

    def unpack(self, layout: str) -> tuple[int, ...]:
        """Its first fields. Those that it lacks are 0."""
        size = struct.calcsize(layout)
        return struct.unpack(layout, bytes(self.body[:size]).ljust(size, b"\0"))


def read_record(data: memoryview, at: int) -> Record:
    version, kind, length = struct.unpack_from("<HHI", data, at)
    return Record(kind, version >> 4, data[at + 8 : at + 8 + length])


class TextReader:
    def __init__(self, document: Record, master: Record | None) -> None:
        environment = document.find(_ENVIRONMENT)
        names = (bytes(each.body[:64]) for each in environment.find(_FONTS).children() if each.kind == _FONT)
        self.fonts = dict(enumerate(name.decode("utf-16-le", "replace").partition("\0")[0] for name in names))
        records = [*environment.children(), *(master.children() if master else ())]
        self.styles = {each.instance: _read_levels(each) for each in records if each.kind == _MASTER_STYLE}

    def read(self, records: list[Record], kind: int, paper: str) -> list[Element]:
        """`paper` is the colour behind the text, if that is certain."""
        bodies = {record.kind: bytes(record.body) for record in records}
        units = bodies.get(_WIDE_TEXT) or bodies.get(_NARROW_TEXT, b"").decode("latin-1").encode("utf-16-le")
        length = len(units) // 2 + 1  # the last paragraph's mark is counted, and not stored
        stream = io.BytesIO(bodies.get(_TEXT_STYLE, b""))
        paragraphs, runs = _read_spans(stream, length, is_paragraph=True), _read_spans(stream, length)
        found: list[Element] = []
        builder, start, form = ParagraphBuilder(), 0, Paragraph("")
        ends = sorted({end for end, _ in paragraphs + runs})
        for end in ends:
            paragraph, run = (
                spans[bisect_left(spans, end, key=lambda span: span[0])][1] for spans in (paragraphs, runs)
            )
            depth = min(paragraph.get("depth", 0), 4)
            for each in (kind, _FALLS_BACK_ON.get(kind, kind)):
                for inherited, inherited_run in self.styles.get(each, [])[depth::-1]:
                    paragraph, run = inherited | paragraph, inherited_run | run
            form = Paragraph("", "item" if paragraph.get("on") or depth else "paragraph", depth)
            *ended, rest = units[2 * start : 2 * end].decode("utf-16-le", "replace").replace("\v", "\n").split("\r")
            for text in ended:
                builder.add(text, self._make_look(run, paper))
                found += builder.build(form)
                builder = ParagraphBuilder()
            builder.add(rest, self._make_look(run, paper))
            start = end
        return found + builder.build(form)

    def read_spacing(self, records: list[Record], kind: int) -> tuple[float, float]:
        """Where its first paragraph stands across its box, and the gap before a paragraph, as `Setting` has them."""
        stream = io.BytesIO(next((bytes(each.body) for each in records if each.kind == _TEXT_STYLE), b""))
        form = _read_spans(stream, 1, is_paragraph=True)[0][1]
        for each in (kind, _FALLS_BACK_ON.get(kind, kind)):
            for inherited, _ in self.styles.get(each, [])[:1]:
                form = inherited | form
        before = form.get("before", 0)  # a percentage, or if negative eighths of a point, here of type of a usual size
        return {1: 0.5, 2: 1}.get(form.get("align", 0), 0), before / 100 if before > 0 else -before / 8 / 24

    def _make_look(self, run: _Format, paper: str) -> Look:
        shift = run.get("shift", 0)
        return Look(
            font=self.fonts.get(run.get("font", 0), ""),
            size=run.get("size", 18),
            bold=bool(run.get("on")),
            shift=(shift > 0) - (shift < 0),
            struck=bool(run.get("struck")),
            color=WHITE if run.get("color", 1 << 24) & 0xFFFFFFFF in _WHITES else "",
            fill=paper,
        )


def _read_spans(stream: io.BytesIO, length: int, is_paragraph: bool = False) -> list[tuple[int, _Format]]:
    """Each format, with the position at which it ends."""
    spans, end = [], 0
    while end < length and (count := _read_number(stream, 4)) > 0:
        depth = {"depth": _read_number(stream, 2)} if is_paragraph else {}
        end = min(end + count, length)
        spans.append((end, depth | _read_format(stream, _PARAGRAPH_FIELDS if is_paragraph else _RUN_FIELDS)))
    return spans if end == length else [*spans, (length, {})]


def _read_levels(style: Record) -> list[tuple[_Format, _Format]]:
    stream, levels = io.BytesIO(style.body), []
    for _ in range(min(_read_number(stream, 2), 5)):
        stream.read(2 if style.instance in _FALLS_BACK_ON else 0)
        levels.append((_read_format(stream, _PARAGRAPH_FIELDS), _read_format(stream, _RUN_FIELDS)))
    return levels


def _read_format(stream: io.BytesIO, fields: list[tuple[int, int, str]]) -> _Format:
    mask, found = _read_number(stream, 4), {}
    for bits, size, name in fields:
        if mask & bits:
            found[name] = _read_number(stream, size)
            stream.read(4 * max(found[name], 0) if name == "tabs" else 0)
    return found | {name: found["flags"] & bit for name, bit in _FLAGS.items() if mask & bit and "flags" in found}


def _read_number(stream: io.BytesIO, size: int) -> int:
    return int.from_bytes(stream.read(size), "little", signed=True)
