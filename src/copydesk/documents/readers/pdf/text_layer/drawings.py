"""What a page draws besides text: rules, filled shapes and pictures."""

import ctypes
from collections.abc import Iterator
from ctypes import c_float, c_void_p
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
from pypdfium2 import raw

from copydesk.documents.readers.pdf.page import Rule, merge_rules
from copydesk.documents.readers.pdf.text_layer import pdfium
from copydesk.documents.readers.pdf.text_layer.pdfium import Floats, Mask, Matrix, View

_THICKEST_RULE = 3.2
_MOST_SEGMENTS = 20_000  # of a page's outlines are followed. A map has millions, and no table.
_DEEPEST_FORM = 16
_WHITE = 245
PICTURE = (-1, -1, -1)  # in place of a colour


@dataclass(slots=True)
class Drawings:
    """Each box is left, top, right and bottom."""

    handles: list[int] = field(default_factory=list)  # of every object, text too, in the order of drawing
    matrices: list[tuple[int, Matrix]] = field(default_factory=list)  # from each place in `handles` on, to the view
    horizontals: list[Rule] = field(default_factory=list)
    verticals: list[Rule] = field(default_factory=list)
    areas: Floats = field(default_factory=lambda: np.empty((0, 8)))  # a box, the place in `handles`, and a colour
    strokes: Floats = field(default_factory=lambda: np.empty((0, 4)))  # the boxes of outlines that are no mere rule
    curves: int = 0  # filled shapes with many corners, such as letters that were turned into outlines

    @property
    def pictures(self) -> Floats:
        return self.areas[self.areas[:, 5] < 0, :4]


def read_drawings(view: View) -> Drawings:
    drawings = Drawings()
    thin, areas, strokes = [np.empty((0, 7))], [drawings.areas], [drawings.strokes]
    page = pdfium.address(view.page.raw)
    for handles, kinds, matrix in _walk("FPDFPage", page, view.matrix, 0):
        first = len(drawings.handles)
        drawings.matrices.append((first, matrix))
        drawings.handles += handles
        places = np.flatnonzero(kinds != raw.FPDF_PAGEOBJ_TEXT)
        if not len(places):
            continue
        shapes = [handles[place] for place in places.tolist()]
        boxes = pdfium.transform(pdfium.object_bounds(shapes), matrix)
        filled, stroked = pdfium.outputs_by_handle("FPDFPath_GetDrawMode", shapes, 2, np.int32).T > 0
        colours = pdfium.outputs_by_handle("FPDFPageObj_GetFillColor", shapes, 4, np.int32)
        filled &= colours[:, 3] > 0
        is_picture = kinds[places] != raw.FPDF_PAGEOBJ_PATH
        colours[is_picture, :3] = PICTURE
        is_thin = np.minimum(boxes[:, 2] - boxes[:, 0], boxes[:, 3] - boxes[:, 1]) <= _THICKEST_RULE
        is_area = ~is_thin & (filled | is_picture)
        areas.append(np.column_stack([boxes, places + first, colours[:, :3]])[is_area])
        colours[stroked] = 0
        thin.append(np.column_stack([boxes, colours[:, :3]])[is_thin & (filled | stroked | is_picture)])
        strokes.append(boxes[stroked & ~is_thin])
        outlines = np.flatnonzero(~is_thin & (filled | stroked)).tolist()
        counts = pdfium.by_handle("FPDFPath_CountSegments", [shapes[each] for each in outlines])
        budget = _MOST_SEGMENTS
        for each, count in zip(outlines, counts, strict=True):
            if (count > 5 or stroked[each]) and (budget := budget - count) > 0:
                sides = _straight_sides(shapes[each], count, matrix, bool(stroked[each]))
                thin.append(np.array([(*side, *colours[each, :3]) for side in sides]).reshape(-1, 7))
            drawings.curves += count > 8 and not stroked[each]
    drawings.areas, drawings.strokes = np.concatenate(areas), np.concatenate(strokes)
    _add_rules(drawings, np.concatenate(thin))
    return drawings


def _walk(kind: str, owner: int, matrix: Matrix, depth: int) -> Iterator[tuple[list[int], pdfium.Integers, Matrix]]:
    """The objects of a page or a form, and of the forms in it, in stretches that share a matrix."""
    count = pdfium.by_handle(f"{kind}_CountObjects", [owner])[0]
    handles = pdfium.by_index(f"{kind}_GetObject", owner, range(count), c_void_p)
    kinds = np.array(pdfium.by_handle("FPDFPageObj_GetType", handles), int)
    start = 0
    for form in np.flatnonzero(kinds == raw.FPDF_PAGEOBJ_FORM).tolist():
        yield handles[start:form], kinds[start:form], matrix
        if depth < _DEEPEST_FORM:
            inner = pdfium.compose(pdfium.object_matrix(handles[form]), matrix)
            yield from _walk("FPDFFormObj", handles[form], inner, depth + 1)
        start = form + 1
    yield handles[start:], kinds[start:], matrix


def read_points(segments: list[int], matrix: Matrix) -> list[tuple[float, float]]:
    a, b, c, d, e, f = matrix
    x, y = c_float(), c_float()
    get_point, outputs = pdfium.bind("FPDFPathSegment_GetPoint"), (ctypes.byref(x), ctypes.byref(y))
    points = []
    for segment in segments:
        get_point(c_void_p(segment), *outputs)
        points.append((a * x.value + c * y.value + e, b * x.value + d * y.value + f))
    return points


def _straight_sides(path: int, count: int, matrix: Matrix, is_stroked: bool) -> Iterator[tuple[float, ...]]:
    """The boxes of the rules in a path: its level and upright sides, or the thin bars that it fills."""
    segments = pdfium.by_index("FPDFPath_GetPathSegment", path, range(count), c_void_p)
    kinds = pdfium.by_handle("FPDFPathSegment_GetType", segments)
    if not is_stroked and raw.FPDF_SEGMENT_BEZIERTO in kinds:
        return
    points = read_points(segments, pdfium.compose(pdfium.object_matrix(path), matrix))
    if is_stroked:
        pieces = [points[at - 1 : at + 1] for at in range(1, count) if kinds[at] == raw.FPDF_SEGMENT_LINETO]
    else:
        starts = [at for at, kind in enumerate(kinds) if kind == raw.FPDF_SEGMENT_MOVETO]
        pieces = [points[start:end] for start, end in pairwise([*starts, count])]
    for piece in pieces:
        xs, ys = zip(*piece, strict=True)
        if min(max(xs) - min(xs), max(ys) - min(ys)) <= (0.5 if is_stroked else _THICKEST_RULE):
            yield min(xs), min(ys), max(xs), max(ys)


def _add_rules(drawings: Drawings, thin: Floats) -> None:
    """`thin` has a box and a colour for each thin shape."""
    if not len(thin):
        return
    left, top, right, bottom = thin[:, :4].T
    shown = ~_is_background(thin, drawings.areas)
    width, height = right - left, bottom - top
    level = np.column_stack([(top + bottom) / 2, left, right])[shown & (width > height)]
    upright = np.column_stack([(left + right) / 2, top, bottom])[shown & (height > width) & (height > _THICKEST_RULE)]
    drawings.horizontals = [rule for rule in merge_rules(map(Rule._make, level.tolist())) if rule.end - rule.start > 3]
    drawings.verticals = [rule for rule in merge_rules(map(Rule._make, upright.tolist())) if rule.end - rule.start > 5]


def _is_background(thin: Floats, areas: Floats) -> Mask:
    """Which thin shapes are no line to the eye: the margin of a shaded cell, or white on white."""
    colours, shades = thin[:, 4:] @ [65536, 256, 1], areas[:, 5:] @ [65536, 256, 1]
    is_white = thin[:, 4:].min(axis=1) > _WHITE
    is_shading = np.isin(colours, shades) & (thin[:, 4:].sum(axis=1) > 3 * 128) & ~is_white
    if is_white.any():
        tinted = areas[areas[:, 5:].min(axis=1) <= _WHITE][:500]
        x, y = (thin[is_white, 0:1] + thin[is_white, 2:3]) / 2, (thin[is_white, 1:2] + thin[is_white, 3:4]) / 2
        is_on = (x > tinted[:, 0] - 2) & (x < tinted[:, 2] + 2) & (y > tinted[:, 1] - 2) & (y < tinted[:, 3] + 2)
        is_white[is_white] = ~is_on.any(axis=1)
    return np.asarray(is_white | is_shading)
