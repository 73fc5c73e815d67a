"""A second try at the words that OCR missed or doubted.

Tesseract guesses at a page's layout first, and in a table it takes some cells for pictures or for upright text. Cut out
and set side by side, as if they were prose, they are read.
"""

from statistics import median

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

from copydesk.documents.locator import Box
from copydesk.documents.readers import ocr
from copydesk.documents.readers.pdf.scanned import pixels

_SURE = 0.9  # a word's confidence
_MOST_CUTTINGS = 400
_REDUCTION = 3
_SHEET_WIDTH = 2000


def retry_doubtful(picture: Image.Image, words: list[ocr.Word]) -> list[ocr.Word]:
    """The words, with the surer of two readings wherever there is a second."""
    height = int(median(word.box.bottom - word.box.top for word in words))
    sure = [word for word in words if word.confidence > _SURE and word.box.bottom - word.box.top < 1.7 * height]
    rest = picture.copy()
    for left, top, right, bottom in (word.box for word in sure):
        ImageDraw.Draw(rest).rectangle((left - 3, top - 3, right + 3, bottom + 3), 255)
    boxes = _find_words(rest, height)
    if not 0 < len(boxes) <= _MOST_CUTTINGS:
        return words
    sheet, places = _set_as_prose([rest.crop(box) for box in boxes], height)
    found = ocr.recognise(sheet)
    for box, place in zip(boxes, places, strict=True):
        first = [word for word in words if _is_in(word, box) and word not in sure]
        second = [word for word in found if _is_in(word, place)]
        if _confidence(second) > (_confidence(first) or _SURE):
            words = [word for word in words if word not in first] + [_move(word, place, box) for word in second]
    return words


def _find_words(picture: Image.Image, height: int) -> list[Box]:
    """The boxes of the ink that is as high as a word."""
    small = picture.reduce(_REDUCTION).point(lambda level: 255 * (level < 190))
    smeared = small.filter(ImageFilter.BoxBlur((0.3 * height / _REDUCTION, 0)))
    boxes = (Box(*(edge * _REDUCTION for edge in blot)) for blot in pixels.find_blots(np.asarray(smeared) > 0))
    words = (
        box for box in boxes if 0.6 < (box.bottom - box.top) / height < 1.8 and box.right - box.left < _SHEET_WIDTH / 2
    )
    return [
        box._replace(top=max(box.top - _REDUCTION, 0), bottom=min(box.bottom + _REDUCTION, picture.height))
        for box in words
    ]


def _set_as_prose(cuttings: list[Image.Image], height: int) -> tuple[Image.Image, list[Box]]:
    places = []
    x = y = 3 * height
    for cutting in cuttings:
        if x + cutting.width > _SHEET_WIDTH - height:
            x, y = 3 * height, y + 3 * height
        places.append(Box(x, y, x + cutting.width, y + cutting.height))
        x += cutting.width + height // 2
    sheet = Image.new("L", (_SHEET_WIDTH, y + 5 * height), 255)
    for cutting, place in zip(cuttings, places, strict=True):
        sheet.paste(cutting, (int(place.left), int(place.top)))
    return sheet, places


def _is_in(word: ocr.Word, box: Box) -> bool:
    left, top, right, bottom = word.box
    return box.left < (left + right) / 2 < box.right and box.top < (top + bottom) / 2 < box.bottom


def _confidence(words: list[ocr.Word]) -> float:
    return min((word.confidence for word in words), default=0)


def _move(word: ocr.Word, place: Box, home: Box) -> ocr.Word:
    shift = np.tile(np.subtract(home[:2], place[:2]), 2)
    return word._replace(box=Box(*(shift + word.box).tolist()))
