"""What a slide's other shapes do to a shape's text: they may cover it, or give white letters something to lie on."""

import io
import math
from collections.abc import Iterable, Iterator

from copydesk.documents.locator import Box
from copydesk.documents.readers.characters import WHITE
from copydesk.documents.readers.flow.elements import Element, Grid, Paragraph, omit
from copydesk.documents.readers.slides.layout import Setting, Shape, overlap

EVERYWHERE = Box(-math.inf, -math.inf, math.inf, math.inf)
COVERED = "text under a shape"
_INSET = 7.2  # points between a box's side and its text, and half that at the top
_LETTER = 0.45  # the mean width of a letter, in its size
_LINE = 1.2


def find_paper(box: Box, drawn: Iterable[Box]) -> str:
    """WHITE if nothing is drawn where a box is, else "", which says that the colour is not known."""
    return "" if any(_meet(box, other) for other in drawn) else WHITE


def is_opaque_picture(data: bytes) -> bool:
    from PIL import Image

    try:
        with Image.open(io.BytesIO(data), formats=["JPEG", "PNG", "BMP", "GIF", "TIFF"]) as picture:
            return not picture.has_transparency_data
    except (OSError, ValueError, Image.DecompressionBombError):
        return False


def leave_out_covered(shapes: list[Shape]) -> None:
    """`shapes` are in the order in which they are drawn. A solid one hides what lies under it, unless either moves."""
    solid = [(at, shape) for at, shape in enumerate(shapes) if shape.is_solid and shape.stays]
    for at, shape in enumerate(shapes):
        covers = [cover for above, cover in solid if above > at and _meet(shape.box, cover.box)]
        if not covers or not shape.stays:
            continue
        if any(_hides(cover.box, shape.box) for cover in covers):
            is_text = any(isinstance(each, Paragraph | Grid) for each in shape.elements)
            shape.elements = [omit(COVERED)] if is_text else []
        elif shape.setting:
            hidden = {
                id(paragraph)
                for paragraph, area in _lay_out(shape, shape.setting)
                if any(_hides(cover.box, area) or _blacks_out(cover, area, paragraph.size or 18) for cover in covers)
            }
            kept: list[Element] = [each for each in shape.elements if id(each) not in hidden]
            shape.elements = [*kept, omit(COVERED)] if hidden else kept


def _lay_out(shape: Shape, setting: Setting) -> Iterator[tuple[Paragraph, Box]]:
    """About where the middle of each paragraph's letters is. The file does not say, so this goes by their size."""
    box, (across, down, wraps, spacing) = shape.box, setting
    room = max(box.right - box.left - 2 * _INSET, 1)
    extents = []
    for each in shape.paragraphs:
        size = each.size or 18
        widths = [len(line) * _LETTER * size for line in each.text.split("\n")]
        lines = sum(max(math.ceil(width / room), 1) if wraps else 1 for width in widths)
        extents.append((each, size, min(max(widths), room) if wraps else max(widths), lines * _LINE * size))
    total = sum(height + spacing * size for _, size, _, height in extents) - (spacing * extents[0][1] if extents else 0)
    top = box.top + _INSET / 2 + down * (box.bottom - box.top - _INSET - total)
    for each, size, width, height in extents:
        left = box.left + _INSET + across * (room - width)
        yield each, Box(left, top + size / 3, left + width, top + height - size / 3)
        top += height + spacing * size


def _hides(cover: Box, area: Box) -> bool:
    across, down = area.right - area.left, area.bottom - area.top
    return overlap(area, cover, 0) > 0.8 * across and overlap(area, cover, 1) > 0.9 * down


def _blacks_out(cover: Shape, area: Box, size: float) -> bool:
    """Whether an empty bar lies on some words of a paragraph. Which ones cannot be told, so all of it is left out."""
    height = cover.box.bottom - cover.box.top
    is_bar = not cover.elements and 0.7 * size < height < 2.5 * size
    return is_bar and overlap(area, cover.box, 0) > size and overlap(area, cover.box, 1) > size / 2


def _meet(one: Box, other: Box) -> bool:
    return overlap(one, other, 0) >= 0 and overlap(one, other, 1) >= 0
