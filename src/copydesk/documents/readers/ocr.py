"""Words from a picture, by the Tesseract that liteparse holds."""

import io
from typing import NamedTuple

from PIL import Image

from copydesk.documents.limits import restart_clock
from copydesk.documents.locator import Box
from copydesk.documents.readers.ocr_languages import chosen_languages, find_folder

_DPI = 300  # what Tesseract is told. Callers scale a picture so that its letters are as large as at about that.


class Word(NamedTuple):
    text: str
    box: Box  # in pixels
    confidence: float  # from 0 to 1


def recognise(picture: Image.Image) -> list[Word]:
    """The words of an upright picture. Raises MissingLanguage."""
    from liteparse import LiteParse

    restart_clock()
    languages = chosen_languages()
    parser = LiteParse(
        ocr_enabled=True,
        ocr_backend="tesseract",
        ocr_language="+".join(languages),
        tessdata_path=str(find_folder(languages)),  # liteparse would download, unchecked, a file that is not there
        dpi=_DPI,
        num_workers=1,
        emit_word_boxes=True,
        preserve_very_small_text=True,
        quiet=True,
    )
    file = io.BytesIO()
    picture.save(file, "PNG", dpi=(_DPI, _DPI), compress_level=0)
    page = parser.parse(file.getvalue()).pages[0]
    scale = picture.width / page.width
    words = []
    for item in page.text_items:
        for word in item.words or [item]:
            edges = word.x, word.y, word.x + word.width, word.y + word.height
            words.append(Word(word.text.strip(), Box(*(edge * scale for edge in edges)), item.confidence or 0))
    return [word for word in words if word.text]
