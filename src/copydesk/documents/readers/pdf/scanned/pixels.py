"""Making a picture fit for OCR: even light, level lines, letters of a good size, and no rules."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFilter, ImageOps

from copydesk.documents.readers.pdf.page import Rule
from copydesk.documents.readers.pdf.text_layer.pdfium import Integers, Mask

Grey = NDArray[np.uint8]
_INK = 165  # darker than this, on paper made white
_DARK = 110  # a ground for light text
_LINE_HEIGHT = 36  # pixels, at which Tesseract reads best
_MOST_PIXELS = 25e6
_STEEPEST = 8  # degrees of tilt that are put right


class Prepared(NamedTuple):
    picture: Image.Image
    horizontals: list[Rule]  # in its pixels
    verticals: list[Rule]
    zoom: float


def flatten(picture: Image.Image) -> Image.Image:
    """Dark text on white paper, whatever the light and the shading were."""
    factor = max(min(picture.size) // 150, 1)
    levels = np.asarray(picture.reduce(factor))
    if np.median(levels) >= _DARK:
        picture = _invert_dark_bands(picture)
    elif np.median(levels) < levels.mean():  # light text on a dark screen
        picture = ImageOps.invert(picture)
    small = picture.reduce(factor)
    paper = small.filter(ImageFilter.MaxFilter(7)).filter(ImageFilter.BoxBlur(3))
    light = np.maximum(np.asarray(paper.resize(picture.size, Image.Resampling.BILINEAR)), 60)
    return Image.fromarray(np.minimum(np.asarray(picture).astype(np.uint16) * 255 // light, 255).astype(np.uint8))


def _invert_dark_bands(picture: Image.Image) -> Image.Image:
    """A table's header is often white on a dark band."""
    grey, factor = np.array(picture), max(max(picture.size) // 700, 1)
    closed = picture.reduce(factor).filter(ImageFilter.MinFilter(3)).filter(ImageFilter.MaxFilter(7))
    for blot in find_blots(np.asarray(closed.filter(ImageFilter.MinFilter(5))) < _DARK, shortest=40):
        left, top, right, bottom = (edge * factor for edge in blot)
        band = grey[top:bottom, left:right]
        if (ground := np.median(band)) < _DARK and (band < ground + 30).mean() > 0.7:
            # The paper around it may have got into the box, and turns black too. As a thin line, it is a rule.
            band[:] = np.clip((255 - band.astype(float)) * 255 / (255 - ground), 0, 255)
    return Image.fromarray(grey)


def has_ink(picture: Image.Image) -> bool:
    return sum(picture.histogram()[:200]) > 30


def _ink(picture: Image.Image, longest: int) -> tuple[Mask, int]:
    """Where a reduced copy is dark, and by how much it is reduced."""
    factor = max(max(picture.size) // longest, 1)
    return np.asarray(picture.reduce(factor)) < 200, factor


def _stretches(mask: Mask) -> tuple[Integers, Integers, Integers]:
    """The row, the start and the end of each unbroken stretch along the rows."""
    edges = np.diff(mask, axis=1, prepend=False, append=False)
    rows, columns = np.divmod(np.flatnonzero(edges), edges.shape[1])  # many times quicker than `nonzero`
    return rows[::2], columns[::2], columns[1::2]


def guess_turns(picture: Image.Image) -> list[int]:
    """The clockwise quarter turns to try, likeliest first. Along a line of text, the gaps in the ink are shorter."""
    ink, _ = _ink(picture, 1000)
    near = []
    for mask in (ink, ink.T):
        rows, starts, ends = _stretches(mask)
        near.append(np.count_nonzero((rows[1:] == rows[:-1]) & (starts[1:] - ends[:-1] <= 3)))
    return [1, 3, 0, 2] if near[1] > 1.15 * near[0] else [0, 2, 1, 3]


def straighten(picture: Image.Image) -> Image.Image:
    """Turned to the angle at which its ink falls most sharply into rows."""
    ys, xs = np.nonzero(_ink(picture, 1000)[0])
    step = len(ys) // 60_000 + 1
    ys, xs = ys[::step], xs[::step]
    if len(ys) < 200:
        return picture

    def sharpness(angle: float) -> float:
        rows = np.round(ys - xs * np.tan(np.radians(angle))).astype(int)
        return float((np.bincount(rows - rows.min()).astype(float) ** 2).sum())

    rough = max(np.arange(-_STEEPEST, _STEEPEST + 0.1, 0.5).tolist(), key=sharpness)
    angle = max((rough + np.arange(-0.4, 0.41, 0.05)).tolist(), key=sharpness)
    if sharpness(angle) < 1.02 * sharpness(0):
        return picture
    return picture.rotate(angle, Image.Resampling.BICUBIC, fillcolor=255)


def _line_height(ink: Mask) -> float:
    """The usual height of the bands of ink in narrow strips of a picture, or 0."""
    width = max(ink.shape[1] // 12, 1)
    strips = 0.04 * width < np.add.reduceat(ink, np.arange(0, ink.shape[1], width), axis=1, dtype=np.int32).T
    _, starts, ends = _stretches(strips)
    heights = (ends - starts)[ends - starts > 4]
    return float(np.median(heights)) if len(heights) else 0


def prepare(picture: Image.Image) -> Prepared:
    """Rules are taken out, since Tesseract loses the words that touch them, and are kept for finding tables."""
    height = _line_height(np.asarray(picture) < _INK) or _LINE_HEIGHT
    zoom = 1.0 if 0.75 < height / _LINE_HEIGHT < 1.6 else min(max(_LINE_HEIGHT / height, 0.3), 4)
    zoom = min(zoom, float((_MOST_PIXELS / (picture.width * picture.height)) ** 0.5))
    if zoom != 1:
        size = max(round(picture.width * zoom), 1), max(round(picture.height * zoom), 1)
        picture = picture.resize(size, Image.Resampling.LANCZOS)
    grey, height = np.array(picture), height * zoom
    ink = grey < 200
    horizontals = _take_rules(grey, ink, 3 * height, height / 3.5)
    verticals = _take_rules(grey.T, ink.T, 2 * height, height / 5)
    return Prepared(Image.fromarray(grey), horizontals, verticals, zoom)


def _take_rules(grey: Grey, ink: Mask, shortest: float, thickest: float) -> list[Rule]:
    """Finds the long, thin strokes along the rows, and paints them white."""
    rules = []
    for left, top, right, bottom in find_blots(ink, shortest):
        if bottom - top <= thickest:
            grey[max(top - 1, 0) : bottom + 1, left:right] = 255
            rules.append(Rule((top + bottom) / 2, left, right))
    return rules


def find_blots(ink: Mask, shortest: float = 0) -> list[list[int]]:
    """The boxes of the stretches of ink that touch from row to row. Shorter stretches do not count."""
    rows, starts, ends = _stretches(ink)
    long = ends - starts > shortest
    blots: list[list[int]] = []
    active: list[list[int]] = []
    for row, start, end in zip(rows[long].tolist(), starts[long].tolist(), ends[long].tolist(), strict=True):
        active = [blot for blot in active if blot[3] >= row]
        touched = [blot for blot in active if start < blot[2] + 3 and end > blot[0] - 3]
        lefts, tops, rights, _ = zip((start, row, end, row), *touched, strict=True)
        for blot in touched[1:]:
            blot[:] = 0, 0, 0, -1  # it is part of the first from here on
        if not touched:
            touched = [[]]
            active += touched
            blots += touched
        touched[0][:] = min(lefts), min(tops), max(rights), row + 1
    return [blot for blot in blots if blot[3] > 0]


def has_lines_of_text(grey: Grey, scale: float) -> bool:
    """Whether most of a picture's ink is in rows of the height of print, which cross many short strokes."""
    if not grey.size:
        return False
    ink = np.abs(grey.astype(np.int16) - np.median(grey)) > 60
    rows, starts, ends = _stretches(ink)
    is_stroke = ends - starts < 6 * scale
    busy = np.bincount(rows[is_stroke], minlength=len(ink)) > 12
    _, tops, bottoms = _stretches(busy[None])
    is_line = (bottoms - tops > 2.5 * scale) & (bottoms - tops < 24 * scale)
    lines = list(zip(tops[is_line].tolist(), bottoms[is_line].tolist(), strict=True))
    return len(lines) >= 2 and sum(bottom - top for top, bottom in lines) > 0.17 * len(ink)
