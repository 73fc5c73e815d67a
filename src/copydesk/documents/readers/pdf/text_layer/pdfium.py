"""PDFium: its lock, its coordinates, and a way to ask it about thousands of characters or objects at once.

It answers for one character a call. Through pypdfium2's wrappers a call takes three times as long as it does here,
which is more than all the rest of reading a page.
"""

import ctypes
import threading
from collections import deque
from collections.abc import Sequence
from ctypes import c_double, c_int, c_void_p
from functools import cache
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np
import pypdfium2
from numpy.typing import NDArray
from pypdfium2 import raw

LOCK = threading.RLock()  # PDFium is not thread-safe, even across documents

Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]
Matrix = tuple[float, float, float, float, float, float]

_BATCH, _WIDEST = 4096, 6
_buffer = np.zeros((_BATCH, _WIDEST), np.float32)  # where PDFium writes its answers, under LOCK
_slots = [c_void_p.from_param(_buffer.ctypes.data + row * _buffer.strides[0]) for row in range(_BATCH)]


def address(handle: Any) -> int:
    return ctypes.cast(handle, c_void_p).value or 0


@cache
def bind(name: str, result: Any = c_int, *arguments: Any) -> Any:
    """One of PDFium's functions, with addresses as plain integers. With no `arguments`, none is converted."""
    function = ctypes.PYFUNCTYPE(result, *arguments)(address(getattr(raw, name)))
    if not arguments:
        function.argtypes = None  # type: ignore[assignment]
    return function


def by_index(name: str, owner: int, indexes: Sequence[int], result: Any = c_int) -> list[Any]:
    """`name(owner, index)` for each index."""
    return list(map(bind(name, result), repeat(c_void_p.from_param(owner)), indexes))


def structs_by_index(name: str, owner: int, indexes: Sequence[int], width: int) -> Floats:
    """A row for each index, of the floats that `name(owner, index, &struct)` writes."""
    found = np.empty((len(indexes), width))
    for start in range(0, len(indexes), _BATCH):
        batch = indexes[start : start + _BATCH]
        _buffer[: len(batch)] = 0
        deque(map(bind(name), repeat(c_void_p.from_param(owner)), batch, _slots), maxlen=0)
        found[start : start + _BATCH] = _buffer[: len(batch), :width]
    return np.nan_to_num(found, copy=False, posinf=0, neginf=0) if not np.isfinite(found.sum()) else found


def by_handle(name: str, handles: Sequence[int], result: Any = c_int) -> list[Any]:
    """`name(handle)` for each handle."""
    return list(map(bind(name, result, c_void_p), handles))


def outputs_by_handle(name: str, handles: Sequence[int], width: int, dtype: Any) -> Any:
    """A row for each handle, of the values that `name(handle, &first, &second, ...)` writes."""
    found = np.zeros((len(handles), width), dtype)
    if handles:
        start, step = found.ctypes.data, found.strides[0]
        columns = [range(start + column * found.itemsize, start + found.nbytes, step) for column in range(width)]
        deque(map(bind(name, c_int, *[c_void_p] * (width + 1)), handles, *columns), maxlen=0)
    return found


def tight_box(text_page: int, index: int) -> tuple[float, float, float, float]:
    """The left, bottom, right and top of a character's ink, in PDF space."""
    left, right, bottom, top = edges = [c_double() for _ in range(4)]
    bind("FPDFText_GetCharBox")(c_void_p(text_page), index, *map(ctypes.byref, edges))
    return left.value, bottom.value, right.value, top.value


def object_bounds(handles: Sequence[int]) -> Any:
    """A row for each object: its left, bottom, right and top, in the space of its page or form."""
    return outputs_by_handle("FPDFPageObj_GetBounds", handles, 4, np.float32)


def object_matrix(handle: int) -> Matrix:
    matrix = (ctypes.c_float * 6)()
    bind("FPDFPageObj_GetMatrix")(c_void_p(handle), matrix)
    a, b, c, d, e, f = matrix
    return a, b, c, d, e, f


def compose(first: Matrix, then: Matrix) -> Matrix:
    a, b, c, d, e, f = first
    g, h, i, j, k, m = then
    return a * g + b * i, a * h + b * j, c * g + d * i, c * h + d * j, e * g + f * i + k, e * h + f * j + m


def transform(boxes: Any, matrix: Matrix) -> Floats:
    """Boxes, each given as two opposite corners, as left, top, right and bottom after a transformation."""
    a, b, c, d, e, f = matrix
    corners = np.asarray(boxes, float).reshape(-1, 4) @ [[a, b, 0, 0], [c, d, 0, 0], [0, 0, a, b], [0, 0, c, d]]
    x0, y0, x1, y1 = corners.T
    edges = [np.minimum(x0, x1) + e, np.minimum(y0, y1) + f, np.maximum(x0, x1) + e, np.maximum(y0, y1) + f]
    return np.array(edges).T


class View(NamedTuple):
    """A page, turned so that its text is upright."""

    page: pypdfium2.PdfPage
    matrix: Matrix  # from PDF space to points from the top left corner
    width: float
    height: float
    turns: int  # clockwise quarter turns, beyond those that a viewer makes

    @classmethod
    def of(cls, page: pypdfium2.PdfPage, quarters: int) -> "View":
        """`quarters` is the clockwise turns from PDF space."""
        left, bottom, right, top = page.get_bbox()
        matrices: list[Matrix] = [
            (1, 0, 0, -1, -left, top),
            (0, 1, 1, 0, -bottom, -left),
            (-1, 0, 0, 1, right, -bottom),
            (0, -1, -1, 0, top, right),
        ]
        width, height = (top - bottom, right - left) if quarters % 2 else (right - left, top - bottom)
        return cls(page, matrices[quarters], width, height, (quarters - page.get_rotation() // 90) % 4)

    def render(self, scale: float, grey: bool = True, rows: tuple[float, float] | None = None) -> NDArray[np.uint8]:
        """`rows` is the top and the bottom of a strip, if no more is wanted."""
        crop = (0, max(self.height - rows[1], 0), 0, rows[0]) if rows else (0, 0, 0, 0)
        bitmap = self.page.render(scale, rotation=90 * self.turns, crop=crop, grayscale=grey)
        try:
            return np.array(bitmap.to_numpy())
        finally:
            bitmap.close()

    def fit_scale(self, wanted: float, most_pixels: float) -> float:
        """The wanted pixels to a point, or fewer for a page as large as a poster."""
        return min(wanted, float((most_pixels / max(self.width * self.height, 1)) ** 0.5))
