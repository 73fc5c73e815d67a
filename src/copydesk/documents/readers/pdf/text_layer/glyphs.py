"""Glyphs whose codes are not what they show: symbol fonts, fonts with no Unicode map, and legacy Vietnamese."""

import re
from ctypes import c_void_p

import numpy as np

from copydesk.documents import legacy_fonts
from copydesk.documents.readers.characters import Look, show
from copydesk.documents.readers.pdf.text_layer import pdfium
from copydesk.documents.readers.pdf.text_layer.characters import Characters, TextObjects, decode
from copydesk.documents.readers.pdf.text_layer.pdfium import Mask, View

UNREAD = "\ufffd"
_SIGN_FONT = re.compile(r"(?i)(wingdings)[- ]?([23])?|webdings|dingbats|(?:open)?symbol")
_ZAPF_DINGBATS = dict(zip("opqr345678", "☐☐☐☐✓✓✗✗✗✗", strict=True))  # PDF's own font, which no other format has
_NOISE = re.compile(r"""[!"#&*+;<=>?@\[\\\]^`{|}~]""")
_FEWEST_TO_JUDGE = 12  # characters of one font


def mend_glyphs(view: View, text_page: int, characters: Characters, objects: TextObjects) -> Mask:
    """Gives symbols their Unicode, and marks single glyphs as unread. Returns the text that cannot be trusted."""
    code = characters.code
    font = objects.font[characters.owner]
    for number, each in enumerate(objects.fonts):
        _map_symbols(code, font, number, each.name)
    odd = (code < 0x20) | ((code >= 0x7F) & (code < 0xA0)) | ((code >= 0xE000) & (code < 0xF900)) | (code == 0xFFFD)
    unmapped = objects.unmapped[characters.owner]
    untrusted = np.zeros(len(code), bool)
    for number in range(len(objects.fonts)):
        own = font == number
        count = np.count_nonzero(own)
        if count >= _FEWEST_TO_JUDGE and _is_gibberish(decode(code[own][:400]), odd[own], unmapped[own]):
            untrusted |= own
        elif count and unmapped[own].all() and not _is_plain(decode(code[own][:400])):
            odd |= own
    for at in np.flatnonzero(odd & ~untrusted).tolist():
        code[at] = ord(_guess_from_shape(view, text_page, characters, at))
    return untrusted


def restore_double_f(
    view: View, text_page: int, characters: Characters, objects: TextObjects, drawn: list[int]
) -> None:
    """Two italic f's overlap so much that PDFium drops the second as a copy, and reads "affect" as "af ect"."""
    is_italic = np.array([font.italic for font in objects.fonts], bool)[objects.font[characters.owner]]
    for at in np.flatnonzero((is_italic & (characters.code == ord("f")))[:-1] & characters.spaced[1:])[:200].tolist():
        own, after = pdfium.by_index(
            "FPDFText_GetTextObject", text_page, characters.index[at : at + 2].tolist(), c_void_p
        )
        pair = drawn[drawn.index(own) :][:2] if own in drawn else []
        if len(pair) == 2 and after not in pair:
            bounds = pdfium.object_bounds(pair)
            first, second = pdfium.transform(bounds, view.matrix)
            shift = second[0] - first[0]
            if 0 < shift < characters.size[at] / 2 and np.allclose(second - first, [shift, 0, shift, 0], atol=0.05):
                characters.code[at] = ord("ﬀ")
                characters.right[at] += shift
                characters.spaced[at + 1] = characters.left[at + 1] > characters.right[at]


def find_legacy_fonts(characters: Characters, objects: TextObjects) -> dict[int, str]:
    """For each of the page's fonts that holds legacy Vietnamese, a name by which it is converted."""
    found = {number: font.name for number, font in enumerate(objects.fonts) if legacy_fonts.is_legacy(font.name)}
    if np.count_nonzero((characters.code > 0xA0) & (characters.code < 0x100)) >= 5:  # a font's name is often lost
        font = objects.font[characters.owner]
        for number in set(range(len(objects.fonts))) - set(found):
            own = characters.select(font == number)
            if name := legacy_fonts.guess_font(decode(np.insert(own.code, np.flatnonzero(own.spaced), ord(" ")))):
                found[number] = name
    return found


def _map_symbols(code: pdfium.Integers, font: pdfium.Integers, number: int, name: str) -> None:
    if not (found := _SIGN_FONT.search(name)):
        return
    family = " ".join(filter(None, found.groups() if found[1] else [found[0]])).lower()
    for at in np.flatnonzero(font == number).tolist():
        is_private = 0xE000 <= code[at] < 0xF900  # a symbol font's codes are often moved there
        if is_private or (code[at] < 0x100 and "symbol" not in family):
            key = chr(code[at] & 0xFF)
            if family in ("dingbats", "opensymbol"):
                code[at] = ord(_ZAPF_DINGBATS.get(key, "•") if family == "dingbats" else "•")
            else:
                code[at] = ord(show(key, Look(family)))


def _is_gibberish(sample: str, odd: Mask, unmapped: Mask) -> bool:
    """Whether a font's text is its glyphs' numbers, not their letters."""
    if len(set(sample)) < 6:  # ornaments, or the pieces of large brackets
        return False
    if np.count_nonzero(odd) > 0.15 * len(odd):
        return True
    if np.count_nonzero(unmapped) > len(unmapped) / 2:
        return not _is_plain(sample)
    noise = _NOISE.findall(sample)
    return len(noise) > 0.25 * len(sample) and len(set(noise)) > 7


def _is_plain(sample: str) -> bool:
    """Whether codes that have no map read as they stand, as those of old TeX files do: small letters, with vowels."""
    small = sum(map(str.islower, sample))
    return sample.isascii() and small > 0.6 * len(sample) and sum(map(sample.count, "aeiou")) > 0.28 * small


def _guess_from_shape(view: View, text_page: int, characters: Characters, at: int) -> str:
    """A glyph with no meaning is a space if it has no ink, and a minus if it is a bar at half height."""
    box = pdfium.tight_box(text_page, int(characters.index[at]))
    left, top, right, bottom = pdfium.transform(box, view.matrix)[0] / characters.size[at]
    rise = characters.baseline[at] / characters.size[at] - (top + bottom) / 2
    if right - left < 0.02 or bottom - top < 0.005:
        return " "
    if bottom - top < 0.13 and right - left > 0.2 and 0.15 < rise < 0.45:
        return "−"
    is_first = at == 0 or abs(characters.baseline[at - 1] - characters.baseline[at]) > characters.size[at] / 2
    is_apart = at + 1 < len(characters) and characters.left[at + 1] - characters.right[at] > 0.4 * characters.size[at]
    return "•" if is_first and is_apart and bottom - top < 0.5 else UNREAD
