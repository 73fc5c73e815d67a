"""Pictures of text to runs and rules, by OCR."""

import math
import re
from itertools import pairwise
from statistics import median
from typing import NamedTuple

import numpy as np
from PIL import Image

from copydesk.documents.readers import ocr
from copydesk.documents.readers.ocr_languages import MissingLanguage
from copydesk.documents.readers.pdf.lines import LEADER, group_rows
from copydesk.documents.readers.pdf.page import Page, Rule, Run, merge_rules, usual_size
from copydesk.documents.readers.pdf.scanned import pixels
from copydesk.documents.readers.pdf.scanned.retry import retry_doubtful
from copydesk.documents.readers.pdf.text_layer.characters import Characters
from copydesk.documents.readers.pdf.text_layer.glyphs import UNREAD
from copydesk.documents.readers.pdf.text_layer.pdfium import Floats, View

_NO_WORDS = "OCR found no words that it could read"
_FIX = "use a sharper copy, or set COPYDESK_OCR_LANGUAGES to its language"
_SCALE, _MOST_PIXELS = 300 / 72, 25e6
_BORDER = 60  # pixels
_SURE, _DOUBTFUL = 0.8, 0.6  # a word's confidence
_TALL = re.compile(r"[^acegmnopqrsuvwxyz.,:;~=+<>\-–—_]")
_DEEP = re.compile(r"[gjpqyQ()\[\]/$@ạậặẹệịọộợụựỵ]")
_SPLIT_FIGURE = re.compile(r"\d[.,] \d.?|.?\d [.,]\d")
_SIGN = re.compile(r"[-–—−%$€£¥₫&+=<>()•*/:]+")


class Subject(NamedTuple):
    """What a scan is of, in words that follow a file's name."""

    words: str
    is_text: bool = True  # so that finding none is worth telling


SCANNED = Subject("is a scan or a picture")
PICTURED = Subject("is a picture")
UNTRUSTED = Subject("has text in a font that does not say what its letters are")
OUTLINED = Subject("has text that is drawn as shapes", is_text=False)
INSET = Subject("has a picture of text", is_text=False)


class Scan(NamedTuple):
    picture: Image.Image  # as wide as the page, in grey
    scale: float  # pixels to a point
    subject: Subject
    top: int = 0  # the rows of pixels above the picture, which had nothing to read


def capture(view: View, page: Page, subject: Subject, areas: Floats | None = None) -> Scan:
    """A picture of the page, or of some areas of it, without the text that has been read already."""
    scale = view.fit_scale(_SCALE, _MOST_PIXELS)
    grey = _draw(view, scale).copy()
    if areas is not None:
        shown, grey = grey, np.full_like(grey, 255)
        for left, top, right, bottom in (areas * scale).astype(int).tolist():
            grey[top:bottom, left:right] = shown[top:bottom, left:right]
    for run in page.runs:
        left, top, right, bottom = (max(int(edge * scale), 0) for edge in (run.left, run.top, run.right, run.bottom))
        grey[top : bottom + 2, left : right + 2] = 255
    inked = np.flatnonzero(grey.min(axis=1) < 200)
    if not page.runs or not len(inked):
        return Scan(Image.fromarray(grey), scale, subject)
    top = max(int(inked[0]) - _BORDER, 0)
    return Scan(Image.fromarray(grey[top : inked[-1] + _BORDER]), scale, subject, top)


def _draw(view: View, scale: float) -> pixels.Grey:
    grey = view.render(scale)
    return grey.reshape(grey.shape[:2])


def capture_pictures(view: View, page: Page, pictures: Floats) -> Scan | None:
    """The pictures on a page of text that hold lines of text themselves, as a pasted table does."""
    bare = [box for box in pictures.tolist() if _count_letters(page, box) < 150]  # else it is the text's background
    if not bare:
        return None
    scale = view.fit_scale(1.5, _MOST_PIXELS / 8)
    grey = _draw(view, scale)
    boxes = np.array(bare)
    patches = (grey[top:bottom, left:right] for left, top, right, bottom in (boxes * scale).astype(int).tolist())
    with_text = boxes[[pixels.has_lines_of_text(patch, scale) for patch in patches]]
    return capture(view, page, INSET, with_text) if len(with_text) else None


def _count_letters(page: Page, box: list[float]) -> int:
    left, top, right, bottom = box
    return sum(len(run.text) for run in page.runs if left < run.centre < right and top < run.baseline < bottom)


def is_blank_under(view: View, characters: Characters) -> bool:
    """Whether a layer of unseen text lies mostly where the picture has no ink, and so is no reading of the picture."""
    scale = view.fit_scale(1, _MOST_PIXELS / 8)
    grey = _draw(view, scale)
    sample = characters.select(np.arange(0, len(characters), len(characters) // 60 + 1))
    boxes = np.column_stack([sample.left - 2, sample.baseline - sample.size, sample.right + 2, sample.baseline + 2])
    patches = [grey[top:bottom, left:right] for left, top, right, bottom in np.maximum(boxes * scale, 0).astype(int)]
    return sum(bool(patch.size and np.ptp(patch) > 30) for patch in patches) < len(patches) / 2


def read_scan(page: Page, scan: Scan) -> None:
    """Adds what OCR finds to the page, or says why it found nothing."""
    try:
        reading = _read_any_way_up(scan.picture, may_turn=not page.runs)
    except MissingLanguage as error:
        page.leave_unread(f"{scan.subject.words}, and {error}", temporary=True)
        return
    if not reading.is_legible:
        if scan.subject.is_text:
            page.leave_unread(f"{scan.subject.words}, and {_NO_WORDS}; {_FIX}")
        return
    scale = scan.scale * reading.zoom
    if reading.turns:
        page.turns = (page.turns + reading.turns) % 4
        page.width, page.height = (page.height, page.width) if reading.turns % 2 else (page.width, page.height)
        page.horizontals, page.verticals = [], []
    runs = [run for word in reading.words if (run := _make_run(word, scale))]
    down = scan.top / scan.scale
    for run in runs:
        run.baseline += down
    level_words(runs)
    runs = _join_split_figures(runs)
    _match_neighbours(runs, page.runs, largest=math.inf if scan.subject is INSET else 1.3)
    page.runs += runs
    level = (Rule(y / scale + down, left / scale, right / scale) for y, left, right in reading.horizontals)
    upright = (Rule(x / scale, top / scale + down, bottom / scale + down) for x, top, bottom in reading.verticals)
    page.horizontals, page.verticals = (
        merge_rules([*page.horizontals, *level]),
        merge_rules([*page.verticals, *upright]),
    )


class _Reading(NamedTuple):
    words: list[ocr.Word]
    horizontals: list[Rule]
    verticals: list[Rule]
    zoom: float
    turns: int

    @property
    def sure_letters(self) -> int:
        return sum(
            sum(map(str.isalnum, word.text)) for word in self.words if word.confidence > _SURE and len(word.text) > 1
        )

    @property
    def is_legible(self) -> bool:
        """In a photograph, or in another script, Tesseract finds scraps, and is sure of few."""
        letters = sum(len(word.text) for word in self.words)
        longest = max((len(word.text) for word in self.words if word.confidence > _SURE), default=0)
        return self.sure_letters >= max(6, 0.45 * letters) and longest > 3

    @property
    def is_sideways(self) -> bool:
        """Tesseract also reads lines that run down the page, but their words would then be taken across the lines."""
        boxes = [word.box for word in self.words if len(word.text) > 3]
        return 2 * sum(box.bottom - box.top > box.right - box.left for box in boxes) > len(boxes)


def _read_any_way_up(picture: Image.Image, may_turn: bool) -> _Reading:
    best = _Reading([], [], [], 1, 0)
    picture = pixels.flatten(picture)
    if not pixels.has_ink(picture):
        return best
    for turns in pixels.guess_turns(picture) if may_turn else [0]:
        turned = picture.rotate(-90 * turns, expand=True)
        prepared = pixels.prepare(pixels.straighten(turned) if may_turn else turned)
        reading = _Reading(ocr.recognise(prepared.picture), *prepared[1:], turns)
        if reading.is_legible and not (may_turn and reading.is_sideways):
            return reading._replace(words=retry_doubtful(prepared.picture, reading.words))
    return best


def _make_run(word: ocr.Word, scale: float) -> Run | None:
    """A word's type size and baseline follow from its box and from whether it has tall or deep letters."""
    left, top, right, bottom = (edge / scale for edge in word.box)
    text = LEADER.sub("", word.text).strip("|_")
    if not any(map(str.isalnum, text)) and not _SIGN.fullmatch(text):
        return None
    right = left + (right - left) * len(text) / len(word.text) if LEADER.search(word.text[1:]) else right
    depth = 0.21 if _DEEP.search(text) else 0.1 if "," in text else 0
    size = (bottom - top) / ((0.72 if _TALL.search(text) else 0.5) + depth)
    if not any(map(str.isalnum, text)):  # a sign says little of its line
        size = max(size, right - left, 6)
        return Run(text, left, right, (top + bottom) / 2 + 0.3 * size, size, ocr=True)
    if word.confidence < _DOUBTFUL and any(map(str.isdigit, text)):
        text = UNREAD  # a wrong figure would be quoted as a fact
    return Run(text, left, right, bottom - depth * size, size, ocr=True)


def level_words(runs: list[Run]) -> None:
    """Gives the words of a line one baseline and one size, since OCR measures each a little differently."""
    usual = median(run.size for run in runs) if runs else 0
    for row in group_rows(runs):
        words = [run for run in row if any(map(str.isalnum, run.text))] or row
        size, baseline = median(run.size for run in words), median(run.baseline for run in words)
        size = round(usual if 0.72 < size / usual < 1.3 else size, 1)
        for run in row:
            if run.size < 2 * size or size == round(usual, 1):
                run.size, run.baseline = size, baseline


def _join_split_figures(runs: list[Run]) -> list[Run]:
    """In typewriter type, the room around a decimal point is taken for a space, though spaces are wider."""
    pairs = [pair for row in group_rows(runs) for pair in pairwise(row)]
    gaps = [run.left - before.right for before, run in pairs if before.text.isalpha() and run.text.isalpha()]
    space = median(gaps) if gaps else 0
    for before, run in reversed(pairs):
        if _SPLIT_FIGURE.fullmatch(f"{before.text[-2:]} {run.text[:2]}") and run.left - before.right < 0.7 * space:
            before.text, before.right, run.text = before.text + run.text, run.right, ""
    return [run for run in runs if run.text]


def _match_neighbours(runs: list[Run], known: list[Run], largest: float) -> None:
    """Gives them the size of the page's other text, so that large words in an illustration head no section."""
    usual = usual_size(known)
    for run in runs if known else []:
        if 0.72 < run.size / usual < largest:
            run.size = usual
