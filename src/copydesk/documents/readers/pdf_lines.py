"""The lines of a PDF, with where they stand and how large they are."""

import math
import re
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import chain, pairwise
from pathlib import Path
from typing import NamedTuple

import pypdfium2
from pypdfium2 import raw

from copydesk.documents.files import Unreadable
from copydesk.documents.readers.wrapping import RAISED

_PDFIUM = threading.Lock()  # it is not thread-safe
_HYPHENATED = re.compile(r"\b(\w*)\ufffe(\w*)")  # how pdfium reports a hyphen at the end of a line
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"})
_LONE_ACCENTS = re.compile(r"(?<=\S )[À-ɏḀ-ỿ₫€]+(?!\S)")
_SPACE = re.compile(r"\s+")
_COUNTER = re.compile(r"(?i)(?:^|(?<=page )|(?<=trang )|(?<=[|–-] ))\d{1,4}\b")
_PAGE_NUMBER = re.compile(r"(?i)\W*(?:page|trang)?\s*\d{1,4}(?:\s*(?:/|of)\s*\d+)?\W*")


Box = tuple[float, float, float, float]  # left, top, right, bottom


class Cell(NamedTuple):
    text: str
    left: float
    right: float


@dataclass(slots=True)
class PdfLine:
    text: str
    page: int
    cells: list[Cell]  # the runs of words between wide gaps
    top: float
    bottom: float
    size: float
    in_margin: bool


def read_lines(path: Path) -> tuple[list[PdfLine], list[int]]:
    """The lines, and the numbers of the pages that are only a picture."""
    lines, pictures = [], []
    with _PDFIUM, path.open("rb") as file:
        try:
            document = pypdfium2.PdfDocument(file)
        except pypdfium2.PdfiumError as error:
            if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
                raise Unreadable("is encrypted and needs a password; save a copy without one") from error
            raise
        with closing(document):
            for number, page in enumerate(document, 1):
                with closing(page):
                    found = _rejoined(_lines(page, number))
                    if all(line.in_margin for line in found) and any(page.get_objects([raw.FPDF_PAGEOBJ_IMAGE])):
                        pictures.append(number)  # a scanner's stamp in the margin does not make it text
                    else:
                        lines += found
    return _mend_hyphens(_without_running_heads(lines)), pictures


def _lines(page: pypdfium2.PdfPage, number: int) -> Iterator[PdfLine]:
    textpage, height = page.get_textpage(), page.get_height()
    text = textpage.get_text_range()
    bounds, matrix = raw.FS_RECTF(), raw.FS_MATRIX()
    is_aligned = len(text) == textpage.count_chars()

    def index(offset: int) -> int:
        if is_aligned:
            return offset
        return int(raw.FPDFText_GetCharIndexFromTextIndex(textpage.raw, len(text[:offset].encode("utf-16-le")) // 2))

    def box(offset: int) -> Box:
        raw.FPDFText_GetLooseCharBox(textpage.raw, index(offset), bounds)
        return bounds.left, bounds.top, bounds.right, bounds.bottom

    for match in re.finditer(r"\S(?:[^\r\n]*\S)?", text):
        start, end = match.span()
        middle = index(start + len(text[start : (start + end + 1) // 2].rstrip()) - 1)
        raw.FPDFText_GetMatrix(textpage.raw, middle, matrix)
        size = round(raw.FPDFText_GetFontSize(textpage.raw, middle) * math.hypot(matrix.c, matrix.d), 1)
        line, offsets = _left_to_right(match, box, size) if matrix.a > 0 else (match[0], range(start, end))
        (left, top, _, _), (_, _, right, bottom) = box(offsets[0]), box(offsets[-1])
        cells, start = [], 0
        if right - left > 0.5 * size * len(line):  # wide for its letters, so it may have columns
            for gap in _SPACE.finditer(line):
                before, after = box(offsets[gap.start() - 1])[2], box(offsets[gap.end()])[0]
                if after - before > 0.8 * size:
                    cells.append(Cell(line[start : gap.start()], left, before))
                    start, left = gap.end(), after
        cells.append(Cell(line[start:], left, right))
        in_margin = bottom > 0.91 * height or top < 0.09 * height or (top < height / 5 and line == str(number))
        yield PdfLine(line.translate(_LIGATURES), number, cells, top, bottom, size, in_margin)


def _left_to_right(line: re.Match[str], box: Callable[[int], Box], size: float) -> tuple[str, Sequence[int]]:
    """The line, and where each of its characters is in the page's text.

    Letters that a font lacks are drawn after the rest, in another font, so that "Hà Nội" comes as "Hà N i ộ".
    """
    text, offsets = line.string, range(*line.span())
    lone = (match.start() for match in _LONE_ACCENTS.finditer(text, *line.span()))
    if "\ufffe" in line[0] or not any(box(at)[0] < box(at - 2)[0] - 1 for at in lone):
        return line[0], offsets
    letters = sorted((box(at), at) for at in offsets if not text[at].isspace())
    order = [letters[0][1]]
    for (before, _), (after, at) in pairwise(letters):
        order += [-1, at] if after[0] - before[2] > 0.15 * size else [at]
    return "".join(" " if at < 0 else text[at] for at in order), order


def _rejoined(lines: Iterator[PdfLine]) -> list[PdfLine]:
    """pdfium breaks a line at a superscript."""
    whole: list[PdfLine] = []
    for line in lines:
        last = whole[-1] if whole else line
        gap = line.cells[0].left - last.cells[-1].right
        if not (whole and -1 < gap < 0.8 * last.size and line.top > last.bottom + 2 and line.bottom < last.top - 2):
            whole.append(line)
            continue
        glue = " " if gap > 0.15 * last.size else ""
        if line.size < 0.85 * last.size and line.text.isdigit() and line.bottom > last.bottom:
            line.text = line.text.translate(RAISED)
            line.cells[0] = line.cells[0]._replace(text=line.text)
        last.text += glue + line.text
        end, (first, *rest) = last.cells.pop(), line.cells
        last.cells += [Cell(end.text + glue + first.text, end.left, first.right), *rest]
    return whole


def _without_running_heads(lines: list[PdfLine]) -> list[PdfLine]:
    """Page numbers go, and a line repeated in the margin is kept once, up front, where it splits no sentence."""
    kept = dict(enumerate(lines))
    alike: dict[tuple[int, str], list[int]] = {}
    for index, line in enumerate(lines):
        if line.in_margin and _PAGE_NUMBER.fullmatch(line.text):
            del kept[index]
        elif line.in_margin and len(line.cells) < 4:
            unnumbered = _COUNTER.sub(lambda number: str(int(number[0]) - line.page), line.text)  # noqa: B023
            for text in {line.text, unnumbered}:
                alike.setdefault((round(line.top), text), []).append(index)
    repeated = [indexes for indexes in alike.values() if len(indexes) > 1]
    for index in chain.from_iterable(repeated):
        kept.pop(index, None)
    return [replace(lines[indexes[0]], size=0) for indexes in repeated] + list(kept.values())


def _mend_hyphens(lines: list[PdfLine]) -> list[PdfLine]:
    """The rest of the document says whether "long-/term" and "re-/venue" keep their hyphens."""
    text = " ".join(line.text for line in lines).lower()
    if "\ufffe" not in text:
        return lines
    words = set(re.findall(r"\w+(?:-\w+)?", _HYPHENATED.sub(" ", text)))
    breaks = [left + right for left, right in _HYPHENATED.findall(text)]
    splits_words = len(breaks) > len(lines) / 50 or any(word in words for word in breaks)  # as TeX does, and Word not

    def mend(match: re.Match[str]) -> str:
        left, right = match[1].lower(), match[2].lower()
        are_words = left in words and right in words and min(len(left), len(right)) > 3
        is_compound = are_words or f"{left}-{right}" in words or not splits_words or not match[2].islower()
        is_word = (left + right).isalpha() and (left + right in words or not is_compound)
        return match[1] + ("" if is_word else "-") + match[2]

    return [replace(line, text=_HYPHENATED.sub(mend, line.text).replace("\ufffe", "-")) for line in lines]
