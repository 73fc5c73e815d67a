"""Characters to runs of words."""

import re
import unicodedata
from itertools import pairwise

import numpy as np

from copydesk.documents import legacy_fonts
from copydesk.documents.readers.pdf.lines import FIGURE_GAP, LEADER, WIDE_GAP, WORD_GAP
from copydesk.documents.readers.pdf.page import Rule, Run
from copydesk.documents.readers.pdf.text_layer.characters import Characters, TextObjects, decode
from copydesk.documents.readers.pdf.text_layer.glyphs import find_legacy_fonts
from copydesk.documents.readers.pdf.text_layer.pdfium import Floats, Mask

_TIGHT_GAP = 0.22  # of the type size. A wider gap is a space even where PDFium saw none.
_TO_MEND = re.compile("[\xad☒🗹🗷🗸✔⬜\ufb00-\ufdff\ufe70-\ufeff]|█[█ ]*█")
_SAME_AS = {"\xad": "-", "☒": "☑", "🗹": "☑", "🗷": "☑", "🗸": "✓", "✔": "✓", "⬜": "☐"}


def make_runs(characters: Characters, objects: TextObjects, verticals: list[Rule], ocr: bool = False) -> list[Run]:
    leaders = np.zeros(len(characters), bool)
    for leader in LEADER.finditer(characters.text):
        start, end = leader.span()
        is_decimal_point = characters.spaced[end - 1] and end < len(characters) and not characters.spaced[end]
        leaders[start : end - int(is_decimal_point and characters.left[end] - characters.right[end - 1] < 0.5)] = True
    characters = characters.without(leaders | (characters.code == ord(" ")))
    if not len(characters):
        return []
    characters = _swap_ligatures(_put_back_late_letters(characters))
    legacy = find_legacy_fonts(characters, objects)
    font = objects.font[characters.owner]
    begins, spaced = _find_breaks(characters, objects, verticals)
    if legacy:
        names = np.array([legacy.get(number, "") for number in range(len(objects.fonts))])[font]
        begins[1:] |= names[1:] != names[:-1]

    woven = np.zeros(2 * len(characters), np.uint32)
    woven[0::2] = np.where(begins, ord("\n"), spaced * ord(" "))
    woven[1::2] = characters.code
    texts = decode(woven[woven > 0]).split("\n")[1:]
    starts = np.flatnonzero(begins)
    if legacy:
        texts = [legacy_fonts.convert(text, name) for text, name in zip(texts, names[starts].tolist(), strict=True)]
    texts = _TO_MEND.sub(_mend, "\n".join(texts)).split("\n")

    counts = np.diff(starts, append=len(characters))
    italic = np.array([each.italic for each in objects.fonts], bool)[font]
    columns = (
        np.minimum.reduceat(characters.left, starts),
        np.maximum.reduceat(characters.right, starts),
        characters.baseline[starts + counts // 2],
        np.maximum.reduceat(characters.size, starts),
        np.add.reduceat(objects.bold[characters.owner], starts, dtype=int) > 0.85 * counts,
        np.add.reduceat(italic, starts, dtype=int) > 0.85 * counts,
        characters.index[starts],
        np.full(len(starts), ocr),
    )
    return _join_initials(list(map(Run, texts, *(column.tolist() for column in columns))))


def _mend(found: re.Match[str]) -> str:
    return _SAME_AS.get(found[0]) or unicodedata.normalize("NFKC", found[0][0] * min(len(found[0]), 3))


def _gaps(characters: Characters) -> Floats:
    """Between each character and the next, whichever way the script runs."""
    return np.maximum(characters.left[1:] - characters.right[:-1], characters.left[:-1] - characters.right[1:])


def _find_breaks(characters: Characters, objects: TextObjects, verticals: list[Rule]) -> tuple[Mask, Mask]:
    """Which characters begin a run, and which a word."""
    size = np.minimum(characters.size[1:], characters.size[:-1])
    gap = _gaps(characters) / size
    shift = np.abs(characters.baseline[1:] - characters.baseline[:-1]) / size
    begins, spaced = np.ones(len(characters), bool), characters.spaced.copy()
    spaced[1:] |= gap > _TIGHT_GAP
    begins[1:] = (shift > 0.15) | (gap > FIGURE_GAP)
    begins[1:] |= np.maximum(characters.size[1:], characters.size[:-1]) > 1.8 * size
    turned = np.abs(objects.angle) > 8
    if turned.any():  # such text is one run for as long as it keeps its direction and its characters are near
        is_turned = turned[characters.owner]
        is_far = (np.maximum(gap, 0) > WIDE_GAP) | (shift > 1.6)
        begins[1:] = np.where(is_turned[1:] & is_turned[:-1], is_far, begins[1:] | (is_turned[1:] != is_turned[:-1]))
    if verticals:
        words = np.flatnonzero(~begins[1:] & (gap > WORD_GAP))
        at, start, end = np.array(verticals[:500]).T
        y = characters.middle[words, None]
        is_between = (at > characters.right[words, None] - 0.5) & (at < characters.left[words + 1, None] + 0.5)
        begins[words[(is_between & (y > start) & (y < end)).any(axis=1)] + 1] = True
    return begins, spaced


def _put_back_late_letters(characters: Characters) -> Characters:
    """Letters that a font lacks are drawn after the rest, in another font, so that "Hà Nội" comes as "Hà N i ộ"."""
    left, right, size = characters.left, characters.right, characters.size
    is_level = np.abs(np.diff(characters.baseline)) < 0.1 * size[1:]
    is_late = is_level & (right[1:] < left[:-1] + 0.1 * size[1:]) & (characters.code[1:] > 0x7F)
    is_late &= ~_is_right_to_left(characters)[1:]
    if not is_late.any():
        return characters
    order = np.arange(len(characters))
    for start, end in pairwise([0, *(np.flatnonzero(~is_level) + 1).tolist(), len(characters)]):
        if is_late[start : end - 1].any():
            line = start + np.argsort(left[start:end], kind="stable")
            gaps = (left[line[1:]] - right[line[:-1]]) / size[line[1:]]
            if gaps.min() > -0.35 and not _is_right_to_left(characters.select(line)).any():
                order[start:end] = line
                characters.spaced[line[1:]] = gaps > WORD_GAP
    return characters.select(order)


def _is_right_to_left(characters: Characters) -> Mask:
    code = characters.code
    return ((code >= 0x590) & (code < 0x900)) | ((code >= 0xFB1D) & (code < 0xFF00))


def _swap_ligatures(characters: Characters) -> Characters:
    """In turning right-to-left text round, PDFium also turns the letters of one glyph, such as lam-alef."""
    leftward = _is_right_to_left(characters)
    if not leftward.any():
        return characters
    is_same_glyph = leftward[1:] & leftward[:-1] & (np.diff(characters.left) == 0) & (np.diff(characters.right) == 0)
    for start, end in np.flatnonzero(np.diff(is_same_glyph, prepend=False, append=False)).reshape(-1, 2).tolist():
        characters.code[start : end + 1] = characters.code[start : end + 1][::-1].copy()
    return characters


def _join_initials(runs: list[Run]) -> list[Run]:
    """A large first letter, dropped beside several lines, belongs to the first of them."""
    for letter, run in pairwise(runs):
        if len(letter.text) == 1 and letter.size > 1.8 * run.size and letter.text.isupper():
            is_beside = abs(run.left - letter.right) < run.size and letter.top < run.baseline <= letter.baseline + 1
            if is_beside:
                run.text, run.left, letter.text = letter.text + run.text, letter.left, ""
    return [run for run in runs if run.text]
