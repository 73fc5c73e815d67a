"""Pictures of text inside a document, such as a scanned page or a screenshot of a table."""

import io
from collections.abc import Iterator
from functools import lru_cache

import numpy as np
from PIL import Image

from copydesk.documents.parts import Block, Part, Table, UnreadPart
from copydesk.documents.readers import image
from copydesk.documents.readers.flow.elements import NARROWEST_PICTURE, Picture
from copydesk.documents.readers.pdf.layout.flow import lay_out
from copydesk.documents.readers.pdf.scanned import pixels, scans

_TEXT_WIDTH = 468  # points; a picture is judged as if it filled the width of a page's text


def read_picture(picture: Picture, is_beside_text: bool) -> Iterator[Part]:
    """What OCR reads in the part that is shown. Beside text, only a picture that looks like print is tried."""
    for part in _recognise(picture, is_beside_text):
        if isinstance(part, Block) and part.kind == "heading":
            part = part._replace(kind="paragraph", level=0)  # it heads nothing outside the picture
        if isinstance(part, Block | Table | UnreadPart):
            yield part


def shows_print(picture: Picture) -> bool:
    shown = _open(picture)
    return shown is not None and _looks_like_print(shown)


@lru_cache(maxsize=8)  # a banner may be on every slide
def _recognise(picture: Picture, is_beside_text: bool) -> list[Part]:
    shown = _open(picture)
    if shown is None or (is_beside_text and not _looks_like_print(shown)):
        return []
    return list(lay_out([image.recognise_page(shown, 1, scans.INSET)]))


def _open(picture: Picture) -> Image.Image | None:
    """The part that is shown, if it is large enough to hold text."""
    try:
        with Image.open(io.BytesIO(picture.data), formats=image.FORMATS) as file:
            left, top, right, bottom = (max(share, 0) for share in picture.crop)
            area = (left * file.width, top * file.height, (1 - right) * file.width, (1 - bottom) * file.height)
            shown = image.as_shown(file.crop(area))
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):  # a drawing, or damaged
        return None
    return shown if shown.width >= NARROWEST_PICTURE else None


def _looks_like_print(picture: Image.Image) -> bool:
    grey = np.asarray(picture)
    has_ink = np.ptp(grey, axis=1) > 60
    without_gaps = grey[has_ink | np.roll(has_ink, 1)]  # since a scanned page may be mostly blank
    return pixels.has_lines_of_text(without_gaps, picture.width / _TEXT_WIDTH)
