"""Pictures of text, read by OCR. Each frame of a TIFF is a page."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps, ImageSequence

from copydesk.documents.files import Unreadable
from copydesk.documents.parts import Part
from copydesk.documents.readers.pdf.layout.flow import lay_out
from copydesk.documents.readers.pdf.page import Page
from copydesk.documents.readers.pdf.scanned import scans

FORMATS = ("PNG", "JPEG", "TIFF", "BMP", "WEBP", "GIF")  # Pillow would run Ghostscript on some others
_MOST_PIXELS = 150_000_000
_TOO_LARGE = f"is too large (the limit is {_MOST_PIXELS // 10**6} megapixels); save a smaller copy"


def read(path: Path) -> Iterator[Part]:
    return lay_out(_load_pages(path))


def _load_pages(path: Path) -> Iterator[Page]:
    try:
        file = Image.open(path, formats=FORMATS)
    except Image.DecompressionBombError as error:
        raise Unreadable(_TOO_LARGE) from error
    with file:
        for number, frame in enumerate(ImageSequence.Iterator(file) if file.format == "TIFF" else [file], 1):
            if frame.width * frame.height > _MOST_PIXELS:
                raise Unreadable(_TOO_LARGE)
            yield recognise_page(as_shown(frame), number, scans.PICTURED)


def recognise_page(picture: Image.Image, number: int, subject: scans.Subject) -> Page:
    scale = max(min(picture.size) / 612, 1)  # as if it were a sheet of paper, which the layout is made for
    page = Page(number, picture.width / scale, picture.height / scale)
    scans.read_scan(page, scans.Scan(picture, scale, subject))
    return page


def as_shown(frame: Image.Image) -> Image.Image:
    """In grey, on white, the way up that the camera was held, and with square pixels, which a fax has not."""
    across, down = frame.info.get("dpi") or (1, 1)
    picture = ImageOps.exif_transpose(frame)
    if picture.mode.startswith(("I", "F")):
        levels = np.asarray(picture, np.float32)
        picture = Image.fromarray((levels * (255 / max(float(levels.max()), 1))).astype(np.uint8))
    elif picture.has_transparency_data:
        picture = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture.convert("RGBA"))
    picture = picture.convert("L")
    if down and 1.5 < across / down < 2.5:
        picture = picture.resize((picture.width, round(picture.height * across / down)))
    return picture
