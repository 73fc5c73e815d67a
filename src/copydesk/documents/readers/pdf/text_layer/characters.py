"""The characters of a page's text layer, as arrays."""

import ctypes
import re
from collections import Counter
from ctypes import c_double, c_void_p
from dataclasses import dataclass, fields
from typing import NamedTuple

import numpy as np

from copydesk.documents.readers.pdf.text_layer import pdfium
from copydesk.documents.readers.pdf.text_layer.pdfium import Floats, Integers, Mask, View

_BOLD = re.compile(r"(?i)bold|black|heavy|demi|-medi(?!um)|(?:cm|sf|ec)(?:ss)?bx|[-,]bd?i?t?$")
_ITALIC = re.compile(r"(?i)ital|obli|-\w*it$|(?:cm|sf|ec)(?:bx)?ti")
_ITALIC_FLAG, _BOLD_FLAG = 1 << 6, 1 << 18
_FILL_AND_STROKE = 2  # the render mode with which a font that has no bold is made bold
_LINE_END_HYPHEN = 0xFFFE  # PDFium's mark
_IS_SPACE = np.array([chr(code).isspace() and code not in range(0x1C, 0x20) for code in range(0x3002)])
_IS_SPACE[[0x200B, 0x0B, 0x0C]] = True, False, False


class Font(NamedTuple):
    name: str
    bold: bool
    italic: bool


class TextObjects(NamedTuple):
    """The strings that a page draws, each in one font and colour and on one baseline."""

    handles: list[int]
    font: Integers  # an index into `fonts`
    fonts: list[Font]
    bold: Mask
    angle: Floats  # degrees anticlockwise from upright, from -180 to 180
    mode: Integers  # PDF's text render mode
    colour: Integers  # red, green, blue and opacity, from 0 to 255
    unmapped: Mask  # its font does not say what its first glyph means


@dataclass(slots=True)
class Characters:
    """Every character but the spaces, in the order of drawing. Each field has an entry for each character."""

    code: Integers
    index: Integers  # in PDFium's text page
    owner: Integers  # its text object
    spaced: Mask  # a space comes before it
    left: Floats
    right: Floats
    baseline: Floats
    size: Floats

    def __len__(self) -> int:
        return len(self.code)

    def select(self, chosen: Mask | Integers) -> "Characters":
        return Characters(*(getattr(self, each.name)[chosen] for each in fields(self)))

    def without(self, dropped: Mask) -> "Characters":
        """The rest. What followed a dropped character does not join the word before it."""
        if not dropped.any():
            return self
        self.spaced[1:] |= dropped[:-1]
        return self.select(~dropped)

    @property
    def text(self) -> str:
        return decode(self.code)

    @property
    def middle(self) -> Floats:
        """The y that a line through small letters has."""
        return self.baseline - 0.3 * self.size


def decode(codes: Integers) -> str:
    return codes.astype("<u4").tobytes().decode("utf-32-le", "replace")


def read_codes(text_page: int) -> Integers:
    """The code point at each of the text page's indexes."""
    count = max(pdfium.by_handle("FPDFText_CountChars", [text_page])[0], 0)
    units = np.zeros(2 * count + 2, np.uint16)
    written = pdfium.bind("FPDFText_GetText")(c_void_p(text_page), 0, count, c_void_p(units.ctypes.data))
    codes = units[:count].astype(np.int64)
    if written != count + 1 or (codes >> 11 == 0x1B).any():  # it left out control codes, or wrote surrogate pairs
        codes = np.array(pdfium.by_index("FPDFText_GetUnicode", text_page, range(count)), np.int64)
        marks = np.flatnonzero(codes == 2)
        codes[marks[np.array(pdfium.by_index("FPDFText_IsHyphen", text_page, marks.tolist())) == 1]] = ord("-")
        pairs = np.flatnonzero((codes[:-1] >> 10 == 0x36) & (codes[1:] >> 10 == 0x37))
        codes[pairs] = 0x10000 + ((codes[pairs] & 0x3FF) << 10) + (codes[pairs + 1] & 0x3FF)
        codes[pairs + 1] = -1
    codes[codes == _LINE_END_HYPHEN] = ord("-")
    return codes


def find_direction(text_page: int, codes: Integers) -> int | None:
    """The clockwise quarter turns that bring most of the text upright, or None if no way is shared by most."""
    letters = np.flatnonzero(codes > ord(" "))
    sample = letters[:: len(letters) // 12 + 1].tolist()
    matrices = pdfium.structs_by_index("FPDFText_GetMatrix", text_page, sample, 2)
    signs = np.sign(pdfium.by_index("FPDFText_GetFontSize", text_page, sample, c_double))
    quarters = np.arctan2(matrices[:, 1] * signs, matrices[:, 0] * signs) / (np.pi / 2)
    votes = Counter(round(quarter) % 4 for quarter in quarters.tolist() if abs(quarter - round(quarter)) < 0.1)
    return next((quarter for quarter, count in votes.items() if count > 0.6 * len(sample)), None)


def read_characters(text_page: int, codes: Integers, view: View) -> tuple[Characters, TextObjects]:
    is_space = _IS_SPACE.take(codes, mode="clip")
    index = np.flatnonzero(~is_space & (codes >= 0))
    code = codes[index]
    boxes = pdfium.structs_by_index("FPDFText_GetLooseCharBox", text_page, index.tolist(), 4)
    left, top, right, bottom = pdfium.transform(boxes, view.matrix).T
    # PDFium also breaks a line where the baseline shifts, or at every letter, so only the gap says if that is a space.
    is_break = (codes[index - 1] == ord("\n")) & (codes.take(index - 2, mode="clip") == ord("\r"))
    spaced = is_space[index - 1] & ~is_break
    spaced[1:] |= is_break[1:] & (left[1:] - right[:-1] > 0.1 * (bottom - top)[1:])

    # Asking every character for its object takes too long. Ask where one is likely to begin, and at every digit.
    asked = is_space[index - 1] | ((code >= ord("0")) & (code <= ord("9"))) | (code < ord(" ")) | (code > 0x2100)
    asked[1:] |= (np.abs(bottom[1:] - bottom[:-1]) > 0.05) | (np.abs(left[1:] - right[:-1]) > 2)
    asked[:1] = True
    askers = np.flatnonzero(asked)
    answers = pdfium.by_index("FPDFText_GetTextObject", text_page, index[askers].tolist(), ctypes.c_size_t)
    handles, firsts, owners = np.unique(np.array(answers, np.uint64), return_index=True, return_inverse=True)
    owner = owners[np.cumsum(asked) - 1]

    objects, baseline, size = _read_objects(text_page, handles.tolist(), index[askers[firsts]].tolist(), view)
    characters = Characters(code, index, owner, spaced, left, right, baseline[owner], size[owner])
    _measure_odd_sizes(characters, objects, bottom - top)
    turned = np.abs(objects.angle) > 0.2
    if turned.any():  # the start of such an object says little of where its characters are
        characters.baseline = np.where(turned[owner], (top + bottom) / 2 + 0.3 * characters.size, characters.baseline)
    return characters, objects


def _read_objects(
    text_page: int, handles: list[int], firsts: list[int], view: View
) -> tuple[TextObjects, Floats, Floats]:
    """The objects, their baselines and their type sizes. `firsts` has the index of a character of each."""
    a, b, c, d, e, f = pdfium.structs_by_index("FPDFText_GetMatrix", text_page, firsts, 6).T
    nominal = np.array(pdfium.by_index("FPDFText_GetFontSize", text_page, firsts, c_double))
    g, h, i, j, _, k = view.matrix
    length = np.maximum(np.hypot(a, b), 1e-9)
    size = np.round(np.abs(nominal * (a * d - b * c)) / length, 1)
    angle = np.degrees(np.arctan2(-(a * h + b * j) * nominal, (a * g + b * i) * nominal))
    font_handles = pdfium.by_handle("FPDFTextObj_GetFont", handles, c_void_p)
    numbers = {handle: number for number, handle in enumerate(dict.fromkeys(font_handles))}
    fonts = [_read_font(handle) for handle in numbers]
    font = np.array(list(map(numbers.__getitem__, font_handles)), int)
    mode = np.array(pdfium.by_handle("FPDFTextObj_GetTextRenderMode", handles), int)
    bold = np.array([each.bold for each in fonts], bool)[font] | (mode == _FILL_AND_STROKE)
    colour = pdfium.outputs_by_handle("FPDFPageObj_GetFillColor", handles, 4, np.int32)
    unmapped = np.array(pdfium.by_index("FPDFText_HasUnicodeMapError", text_page, firsts)) == 1
    return TextObjects(handles, font, fonts, bold, angle, mode, colour, unmapped), e * h + f * j + k, size


def _read_font(handle: int | None) -> Font:
    written = ctypes.create_string_buffer(256)
    pdfium.bind("FPDFFont_GetBaseFontName")(c_void_p(handle), written, ctypes.c_size_t(len(written)))
    name = written.value.decode(errors="replace")
    flags = max(pdfium.bind("FPDFFont_GetFlags")(c_void_p(handle)), 0)
    return Font(
        name, bool(flags & _BOLD_FLAG or _BOLD.search(name)), bool(flags & _ITALIC_FLAG or _ITALIC.search(name))
    )


def _measure_odd_sizes(characters: Characters, objects: TextObjects, heights: Floats) -> None:
    """A Type 3 font has a scale of its own, so its size is taken from its letters."""
    odd = (heights > 4 * characters.size) & (characters.size < 4)
    if odd.any():
        font = objects.font[characters.owner]
        for each in np.unique(font[odd]):
            characters.size[font == each] = round(float(np.percentile(heights[font == each], 80)) / 0.75, 1)
    np.maximum(characters.size, 0.1, out=characters.size)
