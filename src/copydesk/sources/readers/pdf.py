"""PDF, located by page. A PDF has only lines, so paragraphs, headings and tables are told from their geometry."""

import ctypes
import math
import re
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import pypdfium2
from pypdfium2 import raw

from copydesk.sources.blocks import Block, unwrap
from copydesk.sources.sentences import BULLET
from copydesk.sources.tables import is_names, row_blocks
from copydesk.sources.text import Unreadable

_PDFIUM = threading.Lock()  # it is not thread-safe
_HYPHENATED = re.compile(r"(\w{0,40})\ufffe(\w*)")  # how pdfium reports a hyphen at the end of a line
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"})
_PAGE_NUMBER = re.compile(r"(?i)\W*(?:page|trang)?\s*\d{1,4}(?:\s*(?:/|of)\s*\d+)?\W*")


class Cell(NamedTuple):
    text: str
    left: float
    right: float


@dataclass(slots=True)
class Line:
    text: str
    page: int
    cells: list[Cell]  # the runs of words between wide gaps
    top: float
    bottom: float
    size: float
    in_margin: bool


def blocks(path: Path) -> Iterator[Block]:
    lines, pictures = _read(path)
    yield from (Block("", f"page {number}", "picture") for number in pictures)
    lines = _mend_hyphens(_without_running_heads(lines))
    sizes: Counter[float] = Counter()
    for line in lines:
        sizes[line.size] += len(line.text)
    body_size = max(sizes, key=sizes.__getitem__, default=0)
    header: list[Cell] = []
    in_prose = False
    for index, line in enumerate(lines):
        place = f"page {line.page}"
        if line.size > 1.12 * body_size and _may_be_heading(line):
            is_wrapped = index > 0 and _may_be_heading(lines[index - 1]) and _is_next_line(lines[index - 1], line)
            yield Block(line.text, place, "continuation" if is_wrapped else "heading", max(60 - round(line.size), 0))
            header, in_prose = [], False
        elif row := _under(header, line):
            yield from row_blocks(row, place)
            in_prose = False
        elif _is_header(line, lines[index + 1 : index + 3]):
            header, in_prose = line.cells, False
        else:
            if in_prose and _runs_on(lines, index):
                yield Block(line.text, place, "continuation")
            else:
                yield from unwrap([(line.text, place)])
            header, in_prose = header if len(line.text) < 40 and len(line.cells) == 1 else [], True


def _read(path: Path) -> tuple[list[Line], list[int]]:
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
                    found = list(_lines(page, number))
                    if all(line.in_margin for line in found) and any(page.get_objects([raw.FPDF_PAGEOBJ_IMAGE])):
                        pictures.append(number)  # a scanner's stamp in the margin does not make it text
                    else:
                        lines += found
    return lines, pictures


def _lines(page: pypdfium2.PdfPage, number: int) -> Iterator[Line]:
    textpage, height = page.get_textpage(), page.get_height()
    text = textpage.get_text_range()
    box, matrix = raw.FS_RECTF(), raw.FS_MATRIX()
    is_aligned = len(text) == textpage.count_chars()

    def measure(offset: int) -> int:
        """Put the character's bounds in `box`."""
        if not is_aligned:
            offset = raw.FPDFText_GetCharIndexFromTextIndex(textpage.raw, len(text[:offset].encode("utf-16-le")) // 2)
        raw.FPDFText_GetLooseCharBox(textpage.raw, offset, ctypes.byref(box))
        return offset

    def size(offset: int) -> float:
        index = measure(offset)
        raw.FPDFText_GetMatrix(textpage.raw, index, ctypes.byref(matrix))
        return round(float(raw.FPDFText_GetFontSize(textpage.raw, index)) * math.hypot(matrix.c, matrix.d), 1)

    for match in re.finditer(r"\S(?:[^\r\n]*\S)?", text):
        start, end = match.span()
        last_size, right, bottom = size(end - 1), box.right, box.bottom
        first_size, left, top = size(start), box.left, box.top
        cells = []
        if len(match[0]) < 200 and right - left > 0.53 * first_size * len(match[0]):  # too wide for its letters
            for gap in re.finditer(r"\s+", match[0]):
                measure(match.start() + gap.start() - 1)
                before = box.right
                measure(match.start() + gap.end())
                if box.left - before > 0.8 * first_size:
                    cells.append(Cell(text[start : match.start() + gap.start()], left, before))
                    start, left = match.start() + gap.end(), box.left
        cells.append(Cell(text[start:end], left, right))
        in_margin = bottom > 0.91 * height or top < 0.1 * height
        line_size = (
            first_size if end - match.start() > 120 else min(first_size, size(max(match.start(), end - 2)) or last_size)
        )
        yield Line(match[0].translate(_LIGATURES), number, cells, top, bottom, line_size, in_margin)


def _without_running_heads(lines: list[Line]) -> list[Line]:
    """Drop page numbers, and the repeats of a line in the margin, which would land in mid-sentence."""
    seen, kept = set(), []
    for line in lines:
        if line.in_margin and len(line.cells) < 4:
            key = (
                round(line.top),
                re.sub(rf"(?i)(?:^|(?<=page )|(?<=trang )|(?<=[|–-] )){line.page}\b", "", line.text),
            )
            if key in seen or _PAGE_NUMBER.fullmatch(line.text):
                continue
            seen.add(key)
        kept.append(line)
    return kept


def _mend_hyphens(lines: list[Line]) -> list[Line]:
    """The rest of the document says whether "long-/term" and "re-/venue" keep their hyphens."""
    words = set(re.findall(r"\w+(?:-\w+)?", _HYPHENATED.sub(" ", " ".join(line.text for line in lines)).lower()))

    def mend(match: re.Match[str]) -> str:
        left, right = match[1].lower(), match[2].lower()
        are_words = left in words and right in words and min(len(left), len(right)) > 3
        keeps = f"{left}-{right}" in words or are_words or not match[2][:1].islower() or not left.isalpha()
        return match[1] + ("-" if keeps and (left + right not in words or right.isdigit()) else "") + match[2]

    return [replace(line, text=_HYPHENATED.sub(mend, line.text)) if "\ufffe" in line.text else line for line in lines]


def _may_be_heading(line: Line) -> bool:
    return len(line.text) < 120 and line.text[-1] not in ".,;" and bool(re.search(r"[^\W\d]{2}", line.text))


def _is_next_line(above: Line, line: Line) -> bool:
    gap = above.bottom - line.top
    return above.page == line.page and abs(above.size - line.size) < 1 and -line.size < gap < 0.8 * line.size


def _runs_on(lines: list[Line], index: int) -> bool:
    above, line = lines[index - 1 : index + 1]
    if BULLET.match(line.text) and not (line.text[0].isdigit() and above.text[-1].islower() and len(above.text) > 60):
        return False
    left, right = above.cells[0].left, above.cells[-1].right
    margin = max(
        each.cells[-1].right for each in lines[max(index - 5, 0) : index + 4] if abs(each.cells[0].left - left) < 40
    )
    word = len(line.text.partition(" ")[0][:20]) + 4
    is_full = right - left > 14 * above.size and right + 0.55 * line.size * word > margin
    is_open = above.text[-1] not in ".!?:。"
    if is_open and line.text[0].islower() and abs(above.size - line.size) < 1:
        return True
    if len(above.cells) > 1 and len(line.cells) > 1 and not is_names([cell.text for cell in above.cells[1:]]):
        return False
    is_spaced = above.page == line.page and 0 < above.bottom - line.top < 1.6 * line.size  # double-spaced text
    turns = line.page > above.page or line.top > above.top + 100  # to the next page or column
    return is_full and (_is_next_line(above, line) or (is_open and (turns or is_spaced) and above.size == line.size))


def _is_header(line: Line, below: list[Line]) -> bool:
    names = [cell.text for cell in line.cells]
    is_short = len(names) > 1 and max(map(len, names)) < 40 and not any(":" in name or len(name) < 2 for name in names)
    return (
        is_short
        and is_names(names)
        and bool(below)
        and all(_under(line.cells, each) for each in below[: 1 + (len(names) < 3)])
    )


def _under(header: list[Cell], line: Line) -> list[tuple[str, str]]:
    """The line's cells with their columns' names, if it has a figure and each cell is under one name of its own."""
    if not header or len(line.cells) < 2 or is_names([cell.text for cell in line.cells]):
        return []
    columns = [[name for name in header if name.left < cell.right and cell.left < name.right] for cell in line.cells]
    if len(header) == len(line.cells) and all(
        found in ([], [name]) for found, name in zip(columns, header, strict=True)
    ):
        columns = [[name] for name in header] if any(columns) else columns  # figures set right, under names set left
    elif not columns[0] and line.cells[0].right < header[0].left:
        columns[0] = [Cell("", 0, 0)]  # the labels' column has no name
    if any(len(found) != 1 for found in columns) or len({found[0] for found in columns}) < len(columns):
        return []
    return [(found[0].text, cell.text) for found, cell in zip(columns, line.cells, strict=True)]
