"""DOC: its text is put aside, and anydoc reads a copy that has the same paragraph marks around tokens.

On the file itself, anydoc reads hidden and deleted text, makes 106 of 10⁶, and drops ticks and text boxes.
"""

import io
import re
import struct
from collections.abc import Iterator
from itertools import accumulate, pairwise
from typing import Literal

from olefile import OleFileIO

from copydesk.documents.files import Unreadable
from copydesk.documents.readers.characters import WHITE, Look, show_tick
from copydesk.documents.readers.flow.elements import Element, omit
from copydesk.documents.readers.office.formats import NEEDS_PASSWORD
from copydesk.documents.readers.word import doc_format
from copydesk.documents.readers.word.compound_file import write_compound_file
from copydesk.documents.readers.word.doc_format import Piece, Stretch, WordFile, to_int
from copydesk.documents.readers.word.doc_lists import read_lists
from copydesk.documents.readers.word.structure import Anchored, Aside, Form, NextNote, Run, Tokens, read_structure

_TOO_OLD = "is from Word 95 or earlier; open it and save it as DOCX"
_WORD_97, _ENCRYPTED, _SECOND_TABLE = 0xC0, 0x100, 0x200
_SPECIAL = re.compile(r"([\x00-\x08\x0c-\x1d])")
_CHARACTERS = str.maketrans("\x0b\x1e\x1f", "\n-\xad")
_PICTURE, _COMMENT, _FIELD_START, _FIELD_RESULT, _FIELD_END = "\x01\x05\x13\x14\x15"
_PARAGRAPH_MARKS = "\r\x07\x0c\x0e"
_CHECK_BOX, _DROP_DOWN, _NO_RESULT = 1, 2, 25
_WATERMARKS = [name.encode("utf-16-le") for name in ("WaterMarkObject", "WordPictureWatermark")]

_Story = tuple[Literal["footnote", "endnote", "text box"], int, int]  # with its first and last position


def read_doc(data: bytes) -> list[Element]:
    if data.startswith((b"\xdb\xa5", b"\x9b\xa5", b"\x31\xbe")):
        raise Unreadable(_TOO_OLD)
    with OleFileIO(io.BytesIO(data)) as file:
        main = file.openstream("WordDocument").read()
        version, flags = to_int(main[2:4]), to_int(main[10:12])
        if version < _WORD_97 or flags & _ENCRYPTED:
            raise Unreadable(_TOO_OLD if version < _WORD_97 else NEEDS_PASSWORD)
        table_name = "1Table" if flags & _SECOND_TABLE else "0Table"
        table = file.openstream(table_name).read()
        extras = file.openstream("Data").read() if file.exists("Data") else b""
        equations = {path[1] for path in file.listdir() if path[2:] == ["Equation Native"]}
    has_shapes = to_int(main[doc_format.SHAPES + 4 : doc_format.SHAPES + 8]) > 0
    word, tokens = WordFile(main, table, paper="" if has_shapes else WHITE), Tokens()
    main, table = _Copy(word, extras, equations, tokens).write()
    elements = read_structure(
        write_compound_file({"WordDocument": main, table_name: table, "Data": extras}), "doc", tokens
    )
    has_watermark = any(name in word.get_table(doc_format.DRAWINGS) for name in _WATERMARKS)
    return [omit("watermarks"), *elements] if has_watermark else elements


class _Copy:
    """Tokens are added at the end of the main stream. Notes and text boxes all become the copy's footnotes."""

    def __init__(self, word: WordFile, extras: bytes, equations: set[str], tokens: Tokens) -> None:
        self.word, self.extras, self.equations, self.tokens = word, extras, equations, tokens
        self.main = bytearray(word.main + bytes(len(word.main) % 2))
        self.pieces: list[Piece] = []
        self.length = 0
        self.starts = list(accumulate(struct.unpack_from("<7I", word.main, doc_format.STORY_LENGTHS), initial=0))
        self.lists = dict(enumerate(read_lists(word), 1))
        self.boxes = self._find_boxes()
        self.stories = self._find_stories()
        self.referred: list[tuple[int, _Story]] = []
        self.open_fields: list[list[str] | None] = []  # the instruction so far, or None once the result has begun

    def write(self) -> tuple[bytes, bytes]:
        """The main stream and the table stream."""
        self._copy(0, self.starts[1])
        for start, end in self.boxes.values():  # those in a group, which no one position anchors
            self._copy(start, end)
        main_length, self.stories, bounds = self.length, {}, [0]
        for _, (_, start, end) in self.referred:
            self._copy(start, end)
            bounds.append(self.length - main_length)
        struct.pack_into("<8I", self.main, doc_format.STORY_LENGTHS, main_length, bounds[-1], *[0] * 6)
        pieces = _pack([*(piece.start for piece in self.pieces), self.length]) + b"".join(map(_pack_piece, self.pieces))
        table = self.word.table
        for pointer, content in {
            doc_format.PIECES: self.word.modifier_bytes + b"\x02" + _pack([len(pieces)]) + pieces,
            doc_format.FOOTNOTE_MARKS: _pack([*(at for at, _ in self.referred), 0]) + bytes(2 * len(self.referred)),
            doc_format.FOOTNOTE_TEXTS: _pack(bounds),
            **dict.fromkeys([doc_format.ENDNOTE_MARKS, doc_format.LIST_DEFINITIONS, doc_format.LISTS], b""),
        }.items():
            struct.pack_into("<II", self.main, pointer, len(table), len(content))
            table += content
        return bytes(self.main), table

    def _find_boxes(self) -> dict[bytes, tuple[int, int]]:
        """Where the text of each text box is, by its shape's id. The last entry, and those marked so, are spare."""
        bounds, items = self.word.read_positions(doc_format.BOX_TEXTS, 22)
        boxes = zip(pairwise(bounds), items[:-1], strict=False)
        return {
            item[14:18]: (self.starts[6] + a, self.starts[6] + b) for (a, b), item in boxes if not to_int(item[8:10])
        }

    def _find_stories(self) -> dict[int, _Story]:
        """The notes and text boxes, by the position that refers to each."""
        stories: dict[int, _Story] = {}
        for marks, texts, first in (
            (doc_format.FOOTNOTE_MARKS, doc_format.FOOTNOTE_TEXTS, self.starts[1]),
            (doc_format.ENDNOTE_MARKS, doc_format.ENDNOTE_TEXTS, self.starts[5]),
        ):
            bounds = pairwise(self.word.read_positions(texts, 0)[0])
            for at, (start, end) in zip(self.word.read_positions(marks, 2)[0][:-1], bounds, strict=False):
                stories[at] = (
                    "endnote" if marks == doc_format.ENDNOTE_MARKS else "footnote",
                    first + start,
                    first + end,
                )
        for at, shape in zip(*self.word.read_positions(doc_format.SHAPES, 26), strict=False):
            if box := self.boxes.pop(shape[:4], None):
                stories[at] = ("text box", *box)
        return stories

    def _copy(self, start: int, end: int) -> None:
        self.open_fields = []
        for stretch in self.word.read_stretches(start, end):
            at = stretch.start
            for text in filter(None, _SPECIAL.split(stretch.text)):
                if story := self.stories.pop(at, None):
                    self._add(NextNote(story[0], stretch.look))
                    self.referred.append((self.length, story))
                    self._add_tokens(" ")
                elif _SPECIAL.match(text):
                    self._follow_special(text, at, stretch)
                elif self.open_fields and (instruction := self.open_fields[-1]) is not None:
                    instruction.append(text)
                elif not any(self.open_fields):
                    self._add(self._read_run(text, stretch))
                at += len(text.encode("utf-16-le", "replace")) // 2

    def _read_run(self, text: str, stretch: Stretch) -> Run:
        if symbol := stretch.properties.get(doc_format.SYMBOL):
            font = "".join(self.word.fonts[to_int(symbol[:2]) :][:1])
            return Run(chr(to_int(symbol[2:])) * len(text), stretch.look._replace(font=font))
        return Run(text.translate(_CHARACTERS), stretch.look)

    def _follow_special(self, character: str, at: int, stretch: Stretch) -> None:
        instruction = "".join(self.open_fields[-1] or []).split() if self.open_fields else []
        offset = to_int(stretch.properties.get(doc_format.DATA_OFFSET, b""))  # or an embedded object's number
        if character in _PARAGRAPH_MARKS:
            if character != "\r" or not stretch.look.deleted:
                numbered = None if stretch.look.hidden else self.lists.get(stretch.list_number)
                self._add(Form(stretch.style_name, *(numbered.advance(stretch.list_depth) if numbered else ("", None))))
                self._keep(at, stretch)
        elif character == _FIELD_START:
            self.open_fields.append([""])
        elif character == _FIELD_RESULT and instruction[:1] == ["EMBED"]:  # its result is only a picture of it
            program = "Equation" if f"_{offset}" in self.equations else " ".join(instruction[1:])
            self._add_tokens(self.tokens.name_object(program, stretch.look))
        elif character in (_FIELD_RESULT, _FIELD_END) and self.open_fields:
            self.open_fields[-1:] = [None] if character == _FIELD_RESULT else []
        elif character == _PICTURE and instruction[:1] in (["FORMCHECKBOX"], ["FORMDROPDOWN"]):
            settings = self.extras[offset : offset + to_int(self.extras[offset : offset + 4])]
            self._add(Run(_read_form_field(settings), stretch.look._replace(font="", hidden=False)))
        elif character == _PICTURE and not any(self.open_fields) and not stretch.look.omission:
            self._keep(at, stretch)
        elif character == _COMMENT:
            self._add(Anchored([omit("comments")], Look()))

    def _keep(self, at: int, stretch: Stretch) -> None:
        """One character stays where it is stored, since its properties are found by that place."""
        piece = stretch.piece
        offset = piece.offset + (at - piece.start) * piece.width
        self.pieces.append(piece._replace(start=self.length, end=self.length + 1, offset=offset))
        self.length += 1

    def _add(self, aside: Aside) -> None:
        self._add_tokens(self.tokens.put_aside(aside))

    def _add_tokens(self, text: str) -> None:
        self.pieces.append(Piece(self.length, self.length + len(text), len(self.main), 2, 0))
        self.main += text.encode("utf-16-le")
        self.length += len(text)


def _read_form_field(data: bytes) -> str:
    """The state of a tick box, or the choice in a drop-down list."""
    stream = io.BytesIO(data[to_int(data[4:6]) + 4 :])

    def read_strings(count: int, ending: int) -> Iterator[str]:
        for _ in range(count):
            yield stream.read(2 * to_int(stream.read(2)) + ending).decode("utf-16-le", "replace")

    flags = to_int(stream.read(6)[:2])
    list(read_strings(1, ending=2))  # its name
    default, result = to_int(stream.read(2)), flags >> 2 & 31
    chosen = default if result == _NO_RESULT else result
    if flags & 3 != _DROP_DOWN:
        return show_tick(bool(chosen)) if flags & 3 == _CHECK_BOX else ""
    list(read_strings(5, ending=2))  # its format, help texts and macros
    return "".join(list(read_strings(min(to_int(stream.read(6)[2:4]), _NO_RESULT), ending=0))[chosen:][:1])


def _pack(numbers: list[int]) -> bytes:
    return struct.pack(f"<{len(numbers)}I", *numbers)


def _pack_piece(piece: Piece) -> bytes:
    return struct.pack("<HIH", 0, piece.offset if piece.width == 2 else 2 * piece.offset + 0x40000000, piece.modifier)
