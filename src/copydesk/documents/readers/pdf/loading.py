"""A PDF file to its pages: the text layer where it can be trusted, and OCR for the rest."""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import numpy as np
import pypdfium2
from pypdfium2 import raw

from copydesk.documents.files import Unreadable
from copydesk.documents.readers.pdf.page import Page
from copydesk.documents.readers.pdf.scanned import scans
from copydesk.documents.readers.pdf.scanned.scans import Scan
from copydesk.documents.readers.pdf.text_layer import pdfium, visibility
from copydesk.documents.readers.pdf.text_layer.annotations import place_entries, read_annotations, read_drawn_ticks
from copydesk.documents.readers.pdf.text_layer.characters import Characters, find_direction, read_characters, read_codes
from copydesk.documents.readers.pdf.text_layer.drawings import Drawings, read_drawings
from copydesk.documents.readers.pdf.text_layer.glyphs import mend_glyphs, restore_double_f
from copydesk.documents.readers.pdf.text_layer.pdfium import Floats, View
from copydesk.documents.readers.pdf.text_layer.runs import make_runs

_PAGES_A_SITTING = 250  # PDFium keeps all that it has parsed until the document is closed
_DAMAGED = "is damaged; open it and save it again"
_LARGE_PICTURE = 0.04  # of the page


def load_pages(path: Path) -> Iterator[Page]:
    """The pages, one at a time. PDFium's lock is free while the caller has one, and during OCR."""
    content, first, count = path.read_bytes(), 0, 1
    while first < count:
        with pdfium.LOCK:
            document = _open(content)
            count = len(document)
        try:
            yield from _load_range(document, range(first, min(first + _PAGES_A_SITTING, count)))
        finally:
            with pdfium.LOCK:
                document.close()
        first += _PAGES_A_SITTING


def _open(content: bytes) -> pypdfium2.PdfDocument:
    try:
        document = pypdfium2.PdfDocument(content)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise Unreadable("is encrypted and needs a password; save a copy without one") from error
        raise
    document.init_forms()
    return document


def _load_range(document: pypdfium2.PdfDocument, indexes: range) -> Iterator[Page]:
    for index in indexes:
        with pdfium.LOCK:
            try:
                with closing(document[index]) as source:
                    page, scan = _read_page(source, index + 1)
                page.label = document.get_page_label(index)
            except pypdfium2.PdfiumError:
                page, scan = Page(index + 1, 0, 0), None
                page.leave_unread(_DAMAGED)
        if scan:
            scans.read_scan(page, scan)
        yield page


def _read_page(source: pypdfium2.PdfPage, number: int) -> tuple[Page, Scan | None]:
    """What the page's text layer holds, and a picture of what is left for OCR."""
    with closing(source.get_textpage()) as opened:
        text_page = pdfium.address(opened.raw)
        codes = read_codes(text_page)
        direction = find_direction(text_page, codes)
        view = View.of(source, source.get_rotation() // 90 if direction is None else direction)
        drawings, added = read_drawings(view), read_annotations(view)
        page = Page(number, view.width, view.height, [], drawings.horizontals, drawings.verticals, turns=view.turns)
        pictures = _large_pictures(view, drawings)
        characters, objects = read_characters(text_page, codes, view)

        if len(pictures) and len(characters):
            layer = visibility.find_ocr_layer(characters, objects, drawings, pictures)
            if layer.mean() > 0.5 and not scans.is_blank_under(view, characters.select(layer)):
                page.runs = make_runs(characters.select(layer), objects, page.verticals, ocr=True)
                scans.level_words(page.runs)
                characters = characters.without(layer)
        characters = visibility.drop_watermarks(page, characters, objects)
        if added.covers:
            drawings.areas = np.concatenate([drawings.areas, added.covers])
        if len(characters):
            characters = visibility.drop_unseen(page, view, text_page, characters, objects, drawings)
        characters = visibility.drop_struck(page, characters, added.strikes)
        restore_double_f(view, text_page, characters, objects, drawings.handles)
        untrusted = mend_glyphs(view, text_page, characters, objects)
        garbled = characters.select(untrusted) if untrusted.any() else None
        page.runs += make_runs(characters.without(untrusted), objects, page.verticals)
    if entries := added.entries + read_drawn_ticks(drawings, page.runs):
        page.runs += place_entries(entries, page.runs)
    return page, _find_scan(page, view, drawings, pictures, garbled)


def _large_pictures(view: View, drawings: Drawings) -> Floats:
    """A scan may be stored as strips or tiles, so many pictures count as one."""
    if not len(drawings.pictures):
        return drawings.pictures
    pictures = np.clip(drawings.pictures, 0, [view.width, view.height] * 2)
    shares = (pictures[:, 2] - pictures[:, 0]) * (pictures[:, 3] - pictures[:, 1]) / max(view.width * view.height, 1)
    return pictures if shares.sum() > 0.5 else pictures[shares > _LARGE_PICTURE]


def _find_scan(page: Page, view: View, drawings: Drawings, pictures: Floats, garbled: Characters | None) -> Scan | None:
    if garbled is not None:
        return scans.capture(view, page, scans.UNTRUSTED)
    has_body = any(0.09 * page.height < run.baseline < 0.92 * page.height for run in page.runs)
    if len(pictures) and not has_body:  # a scanner's stamp in the margin does not make it text
        return scans.capture(view, page, scans.SCANNED)
    if drawings.curves > 20 + sum(len(run.text) for run in page.runs):
        return scans.capture(view, page, scans.OUTLINED)
    return scans.capture_pictures(view, page, pictures) if len(pictures) else None
