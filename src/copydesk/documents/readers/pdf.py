"""PDF, located by page. A PDF has only lines, so paragraphs, headings and tables are told from their geometry."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from copydesk.documents.locator import Locator
from copydesk.documents.parts import Block, Part, UnreadPart
from copydesk.documents.readers.pdf_lines import Cell, PdfLine, read_lines
from copydesk.documents.readers.wrapping import unwrap
from copydesk.documents.sentences import BULLET
from copydesk.documents.tables import is_names, single_row

SCANNED = "is a scan or a picture, with no text layer; run OCR on it"
_FIGURE = re.compile(r"(?!(?:19|20)\d\d$)(?:[A-Z]{3} )?[-+−($€£¥]{0,2}\d")  # "6,2 tỷ" or "USD 40", but not a year


def read(path: Path) -> Iterator[Part]:
    lines, pictures = read_lines(path)
    yield from (UnreadPart(SCANNED, Locator(page=number)) for number in pictures)
    headings = _headings(lines)
    header: list[Cell] = []
    in_prose, index = False, 0
    while index < len(lines):
        line, place = lines[index], Locator(page=lines[index].page)
        if index in headings:
            is_wrapped = index - 1 in headings and _is_next_line(lines[index - 1], line)
            yield Block(line.text, place, "continuation" if is_wrapped else "heading", max(60 - round(line.size), 0))
            header, in_prose = [], False
        elif _is_row(header, line):
            row = _under(header, line)
            while index + 1 < len(lines) and (rest := _wrapped_cells(header, *lines[index : index + 2])):
                row.update({name: f"{row.get(name, '')} {text}".strip() for name, text in rest.items()})
                index += 1
            yield single_row([(name.text, text) for name, text in row.items()], place)
            in_prose = False
        elif _is_header(line, lines[index + 1 : index + 4]):
            header, in_prose = line.cells, False
        elif in_prose and _runs_on(lines, index):
            yield Block(line.text, place, "continuation")
            header = []
        else:
            yield from unwrap([(line.text, place)])
            is_label = len(line.text) < 30 and len(line.cells) == 1 and not line.text.endswith((".", ":"))
            header, in_prose = header if is_label else [], True
        index += 1


def _headings(lines: list[PdfLine]) -> set[int]:
    """The indexes of short runs of lines in larger type than the text's."""
    sizes: Counter[float] = Counter()
    runs: list[list[int]] = []
    for index, line in enumerate(lines):
        sizes[line.size] += len(line.text)
        if index and _is_next_line(lines[index - 1], line):
            runs[-1].append(index)
        else:
            runs.append([index])
    most = max(sizes.values(), default=0)
    text_size = max((size for size, count in sizes.items() if count >= min(most, max(most / 3, 200))), default=0)
    found: set[int] = set()
    for run in runs:
        if len(run) <= 3 and all(lines[i].size > 1.1 * text_size and not _has_columns(lines[i]) for i in run):
            text = " ".join(lines[index].text for index in run)
            if len(text) < 150 and text[-1] not in ".,;" and re.search(r"[^\W\d]{2}", text):
                found.update(run)
    return found


def _has_columns(line: PdfLine) -> bool:
    return len(line.cells) > 1 + (len(line.cells[0].text) < 6)  # a section's number or a bullet is no column


def _is_next_line(above: PdfLine, line: PdfLine) -> bool:
    gap = above.bottom - line.top
    return above.page == line.page and abs(above.size - line.size) < 1 and -line.size < gap < 0.8 * line.size


def _runs_on(lines: list[PdfLine], index: int) -> bool:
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
    if _has_columns(above) and (_has_columns(line) or above.text[-1].isdigit()):
        return False
    is_spaced = above.page == line.page and 0 < above.bottom - line.top < 1.6 * line.size  # double-spaced text
    turns = line.page > above.page or line.top > above.top + 100  # to the next page or column
    return is_full and (_is_next_line(above, line) or (is_open and (turns or is_spaced) and above.size == line.size))


def _is_header(line: PdfLine, below: list[PdfLine]) -> bool:
    names = [cell.text for cell in line.cells]
    if len(names) < 2 or not is_names(names) or not all(1 < len(name) < 40 and ":" not in name for name in names):
        return False
    rows = [each for each in below if _is_row(line.cells, each)]
    return len(rows) > (len(names) == 2) and rows[0] is below[0] and _has_figure(below[0])


def _has_figure(line: PdfLine) -> bool:
    return any(_FIGURE.match(cell.text) for cell in line.cells[1:])


def _is_row(header: list[Cell], line: PdfLine) -> bool:
    """A line with no figure could be the next table's header, so it is not put under this one."""
    return bool(header) and _has_figure(line) and bool(_under(header, line))


def _wrapped_cells(header: list[Cell], above: PdfLine, line: PdfLine) -> dict[Cell, str]:
    is_rest = all(cell.text[0].islower() for cell in line.cells) or line.cells[0].left > header[0].right
    is_words = not any(_FIGURE.match(cell.text) for cell in line.cells)
    return _under(header, line) if is_rest and is_words and _is_next_line(above, line) else {}


def _under(header: list[Cell], line: PdfLine) -> dict[Cell, str]:
    """The line's cells by their columns' names, if each is under one name of its own."""
    columns = [[name for name in header if name.left < cell.right and cell.left < name.right] for cell in line.cells]
    is_whole = len(header) == len(line.cells) and any(columns)
    if is_whole and all(found in ([], [name]) for found, name in zip(columns, header, strict=True)):
        columns = [[name] for name in header]  # figures set right may miss names set left
    elif line.cells[0].right < header[0].left:
        columns[0] = [Cell("", 0, 0)]  # the labels' column has no name
    row = {found[0]: cell.text for found, cell in zip(columns, line.cells, strict=True) if len(found) == 1}
    return row if len(row) == len(line.cells) else {}
