"""What a worker process does for `pdf_pages.py`: it finds the cited lines again, and draws their pages."""

import io
import math
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path

import numpy as np
import pypdfium2
from PIL import Image

from copydesk.documents.chunking import chunk
from copydesk.documents.document import Parsing
from copydesk.documents.files import Unreadable, catch_read_errors
from copydesk.documents.locator import Box
from copydesk.documents.readers.pdf.scanned import pixels
from copydesk.documents.readers.pdf.text_layer import pdfium
from copydesk.documents.readers.pdf.text_layer.characters import find_direction, read_codes
from copydesk.documents.readers.pdf.text_layer.pdfium import Floats, View
from copydesk.render.pdf_pages import Mark, PagePicture

SCALE, MOST_PIXELS = 1.5, 1.3e6  # pixels to a point, at which small print can still be read
MOST_BYTES = 90_000  # without loss; a page that needs more is a scan or has photographs
SHADES = 12
NEAR = 150  # pixels kept above and below the marks of a cropped page
PADDING = 2  # pixels around a mark


def draw_marked_pages(path: Path, marks: Sequence[Mark], is_cropped: bool) -> Iterator[PagePicture]:
    places = _find_again(path, marks)
    with catch_read_errors(path), pdfium.LOCK, closing(pypdfium2.PdfDocument(path)) as document:
        document.init_forms()
        for number in sorted({mark.page for mark in places}):
            if not 1 <= number <= len(document):
                raise Unreadable(f"has no page {number}; its last is {len(document)}")
            with closing(document[number - 1]) as page:
                picture, boxes = _draw(page, {mark: box for mark, box in places.items() if mark.page == number})
            if is_cropped:
                picture, boxes = _crop(picture, boxes)
            yield PagePicture(number, _compress(picture), picture.width, picture.height, boxes)


def _find_again(path: Path, marks: Sequence[Mark]) -> dict[Mark, Box | None]:
    """Where the file has each line now. An unchanged file is not read again, since the cache holds it."""
    places = {mark: mark.box for mark in marks if not mark.text}
    pages = {mark.page for mark in marks if mark.text}
    found: dict[tuple[int, str], list[Box]] = defaultdict(list)
    for passage in chunk(path.name, Parsing(path).parts()) if pages else []:
        if pages & {passage.place.page, *(segment.place.page for segment in passage.segments)}:
            for line in passage.lines():
                found[line.place.page, line.text] += [line.place.box] if line.place.box else []
    for mark in marks:
        if boxes := found[mark.page, mark.text]:
            places[mark] = min(boxes, key=lambda box: math.dist(box, mark.box or box))
    return places


def _draw(page: pypdfium2.PdfPage, places: dict[Mark, Box | None]) -> tuple[Image.Image, dict[Mark, list[Box]]]:
    """The page with its text upright, and the marks in its pixels."""
    shown = View.of(page, page.get_rotation() // 90)
    with closing(page.get_textpage()) as text_page:
        codes = read_codes(pdfium.address(text_page.raw))
        direction = find_direction(pdfium.address(text_page.raw), codes)
        view = shown if direction is None else View.of(page, direction)
        areas = {
            mark: _narrow(mark.text, _turn(box, shown, view.turns), view, text_page, codes.tolist()) if box else []
            for mark, box in places.items()
        }
    scale = view.fit_scale(SCALE, MOST_PIXELS)
    picture = page.render(scale, rotation=90 * view.turns).to_pil().convert("RGB")
    margin = np.array([-PADDING, -PADDING, PADDING, PADDING])
    boxes = {
        mark: [Box(*(np.array(box) * scale + margin).round().astype(int).tolist()) for box in each]
        for mark, each in areas.items()
    }
    return picture if (codes > ord(" ")).any() else _straighten(picture), boxes


def _turn(box: Box, shown: View, turns: int) -> Box:
    """A box on the page as a viewer shows it, after some clockwise quarter turns."""
    width, height = shown.width, shown.height
    for _ in range(turns):
        box, width, height = Box(height - box.bottom, box.left, height - box.top, box.right), height, width
    return box


def _narrow(text: str, box: Box, view: View, text_page: pypdfium2.PdfTextPage, codes: list[int]) -> list[Box]:
    """A sentence's own lines within its paragraph's box. For a row, or a page with no text, it is the box."""
    letters = [(index, letter) for index, code in enumerate(codes) if code > 0 for letter in _letters(chr(code))]
    page, wanted = "".join(letter for _, letter in letters), _letters(text)
    start = page.find(wanted) if wanted else -1
    while start >= 0:
        first, last = letters[start][0], letters[start + len(wanted) - 1][0]
        rectangles = [text_page.get_rect(at) for at in range(text_page.count_rects(first, last - first + 1))]
        lines = _join_lines(pdfium.transform(rectangles, view.matrix))
        if lines and all(_holds(box, line) for line in lines):
            return lines
        start = page.find(wanted, start + 1)
    return [box]


def _letters(text: str) -> str:
    """What the reader's text has in common with the page's, whatever it did to spaces, hyphens and ligatures."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text)))


def _join_lines(rectangles: Floats) -> list[Box]:
    lines: list[Box] = []
    for box in (Box(*edges) for edges in rectangles.tolist()):
        if lines and box.top < lines[-1].bottom and box.bottom > lines[-1].top and box.left >= lines[-1].left:
            last = lines.pop()
            box = Box(last.left, min(last.top, box.top), max(last.right, box.right), max(last.bottom, box.bottom))
        lines.append(box)
    return lines


def _holds(box: Box, line: Box) -> bool:
    return (
        box.left <= (line.left + line.right) / 2 <= box.right and box.top <= (line.top + line.bottom) / 2 <= box.bottom
    )


def _straighten(scan: Image.Image) -> Image.Image:
    """A tilted scan was straightened for OCR, so its boxes fit only a picture that is straightened alike."""
    flat = pixels.flatten(scan.convert("L"))
    angle = 90 * (pixels.guess_turns(flat)[0] % 2)
    turned = flat.rotate(angle, expand=True)
    straight = pixels.straighten(turned)
    return scan if straight is turned else straight.rotate(-angle, expand=True).convert("RGB")


def _crop(picture: Image.Image, boxes: dict[Mark, list[Box]]) -> tuple[Image.Image, dict[Mark, list[Box]]]:
    edges = [int(edge) for each in boxes.values() for box in each for edge in (box.top, box.bottom)]
    top, bottom = max(min(edges, default=0) - NEAR, 0), min(max(edges, default=0) + NEAR, picture.height)
    if top >= bottom:
        return picture, boxes
    moved = {
        mark: [box._replace(top=box.top - top, bottom=box.bottom - top) for box in each] for mark, each in boxes.items()
    }
    return picture.crop((0, top, picture.width, bottom)), moved


def _compress(picture: Image.Image) -> bytes:
    """Print is smallest and sharpest in a few shades, without loss. Grain and photographs are not."""
    sharp, lossy = io.BytesIO(), io.BytesIO()
    picture.quantize(SHADES, Image.Quantize.FASTOCTREE).save(sharp, "WEBP", lossless=True, method=1, quality=20)
    if sharp.tell() <= MOST_BYTES * picture.width * picture.height / MOST_PIXELS:
        return sharp.getvalue()
    picture.save(lossy, "WEBP", quality=35, method=2)
    return min(sharp.getvalue(), lossy.getvalue(), key=len)
