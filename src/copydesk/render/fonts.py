"""Which of this machine's fonts have which characters. DejaVu Sans comes with matplotlib, so it is always there."""

import unicodedata
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import typst
from fontTools.ttLib import TTFont  # type: ignore[import-untyped]

SANS = ("Arial", "Liberation Sans", "DejaVu Sans")


@cache
def load_fonts() -> typst.Fonts:
    package = find_spec("matplotlib")  # found, not imported: that takes half a second
    assert package and package.origin
    return typst.Fonts(font_paths=[Path(package.origin).parent / "mpl-data" / "fonts" / "ttf"])


def choose_fonts(text: str, with_bitmaps: bool = False) -> tuple[list[typst.FontInfo], set[str]]:
    """Sans-serif fonts that between them set the text, best first, and the characters that no font has.

    Fonts of coloured emoji are bitmaps, which Typst can set and matplotlib cannot.
    """
    wanted = {char for char in text if _needs_glyph(char)}
    faces = _regular_faces()
    usual = [faces[family] for family in SANS if family in faces]
    chosen = [next((face for face in usual if wanted <= _characters(face.path, face.index, with_bitmaps)), usual[-1])]
    wanted -= _characters(chosen[0].path, chosen[0].index, with_bitmaps)
    for face in sorted(faces.values(), key=lambda face: ("Sans" not in face.family, face.family)):
        if wanted and (found := wanted & _characters(face.path, face.index, with_bitmaps)):
            chosen.append(face)
            wanted -= found
    return chosen, wanted


def _needs_glyph(char: str) -> bool:
    is_unseen = unicodedata.category(char) in ("Cc", "Cf") or "\ufe00" <= char <= "\ufe0f"
    return not (is_unseen or char.isspace())


def spell_out(text: str, missing: set[str]) -> str:
    """The text with a code point for each missing character, which says more than an empty box."""
    return text.translate({ord(char): f"<U+{ord(char):04X}>" for char in missing})


def _regular_faces() -> dict[str, typst.FontInfo]:
    """By family. A "last resort" font has a box for every character, so it is left out."""
    faces = [face for face in load_fonts().fonts() if face.path and "lastresort" not in _squeeze(face.family)]
    faces.sort(key=lambda f: (f.style != "normal", abs(f.weight - 400), abs(f.stretch - 1), f.path), reverse=True)
    return {face.family: face for face in faces}


def _squeeze(name: str) -> str:
    return name.lower().replace(" ", "")


@cache
def _characters(path: str, index: int, with_bitmaps: bool) -> frozenset[str]:
    try:
        with TTFont(path, fontNumber=index, lazy=True) as font:
            has_outlines = any(table in font for table in ("glyf", "CFF ", "CFF2")) and "sbix" not in font
            font.setGlyphOrder([str(number) for number in range(font["maxp"].numGlyphs)])  # names are slow to read
            return frozenset(map(chr, font.getBestCmap() or {})) if has_outlines or with_bitmaps else frozenset()
    except Exception:  # fontTools raises many kinds for a damaged font
        return frozenset()
