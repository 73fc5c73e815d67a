"""Lines to paragraphs, headings and the items of lists."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise

from copydesk.documents.parts import Block, BlockKind
from copydesk.documents.readers.pdf.cell_types import BULLET, CLAUSE_NUMBER, CURRENCY, ENUMERATOR, NOTE_MARKS, is_period
from copydesk.documents.readers.pdf.layout.hyphens import Hyphens
from copydesk.documents.readers.pdf.layout.key_figures import KeyFigure
from copydesk.documents.readers.pdf.lines import TURN, Line

_CLOSED = re.compile(rf"[.!?:。！？][\"'”’)\]{NOTE_MARKS}]*$")
_LABEL = re.compile(r"[^\W\d]+(?: [\w#]+){0,3}: ")
_NUMBERED = re.compile(rf"{CLAUSE_NUMBER.pattern} ")
_DIVISION = re.compile(r"[^\W\d]{3,8} (?:\d{1,2}[A-Z]?[.:]|(?P<roman>[IVX]{1,4}\b))")  # "Item 8.", "Part II"
_SECTION = re.compile(r"\d+((?:\.\d+)+)\.? ")
_ACRONYM = re.compile(r"[A-Z&]{1,4}|\S*\d\S*")  # in capitals whatever its rank
_WORD = re.compile(r"[^\W\d]{2}")
_DAY = re.compile(r"\b\d\d?\b")
_FACT = re.compile(rf"{CURRENCY} ?\d|\d ?(?:%|{CURRENCY})|\d[.,]\d{{3}}|[☑☐]")
_IN_MARKS = re.compile(r'[“"«][^“”"«»]{30,}[”"»]\.?')
_SIZES = (1.7, 1.35, 1.12)  # times the size of the text, for headings of levels 1, 2 and 3
_LONGEST_HEADING = 160
_MOST_HEADINGS = 4  # one after another. More are the lines of a cover, which must stay quotable.


@dataclass(slots=True)
class Paragraph:
    lines: list[Line]
    kind: BlockKind = "paragraph"
    level: int = 0

    @property
    def text(self) -> str:
        return " ".join(line.text for line in self.lines)

    @property
    def is_open(self) -> bool:
        return not _CLOSED.search(self.lines[-1].text[-8:])

    def blocks(self, hyphens: Hyphens) -> Iterator[Block]:
        """One for each page or column that it is on."""
        texts = hyphens.mend([_show(line) for line in self.lines])
        if self.kind == "item" and (bullet := BULLET.match(texts[0])):
            texts[0] = texts[0][bullet.end() :]
        turns = [at for at, line in enumerate(self.lines) if at and line.gap == TURN]
        for start, end in pairwise([0, *turns, len(texts)]):
            place = self.lines[start].page.locate(cell for line in self.lines[start:end] for cell in line.cells)
            yield Block("".join(texts[start:end]).strip(), place, "continuation" if start else self.kind, self.level)


def _show(line: Line) -> str:
    """Cells that are far apart, and that are no label and its value, are not one phrase."""
    text = line.cells[0].text
    for before, cell in pairwise(line.cells):
        is_label = before.bold and not cell.bold and len(before.text) < 30
        is_apart = cell.left - before.right > 3 * line.size and (len(line.cells) > 2 or _LABEL.match(cell.text))
        if before.text[-1] in ":.☑☐" or cell.text in "☑☐":
            text += f" {cell.text}"
        else:
            text += (": " if is_label else "; " if is_apart else " ") + cell.text
    return text


def find_paragraphs(lines: list[Line], held: Paragraph | None) -> list[Paragraph]:
    """`held` is the paragraph before these lines, which the first of them may carry on."""
    paragraphs = [held] if held else []
    for at, line in enumerate(lines):
        if paragraphs and _runs_on(paragraphs[-1], line, lines, at):
            paragraphs[-1].lines.append(line)
        else:
            paragraphs.append(Paragraph([line]))
    return paragraphs[1:] if held else paragraphs


def _runs_on(paragraph: Paragraph, line: Line, lines: list[Line], at: int) -> bool:
    above, size = paragraph.lines[-1], line.size
    first, last = line.cells[0], above.cells[-1]
    if abs(above.size - size) > 0.12 * size or isinstance(first, KeyFigure) or isinstance(last, KeyFigure):
        return False
    if TURN > line.gap > 1.7 * size or (line.gap < TURN and (line.left > above.right or line.right < above.left)):
        return False
    is_open, text = paragraph.is_open, first.text
    if BULLET.match(text) and not (
        text[0] in "–—o" and is_open and len(paragraph.lines) > 1 and line.left <= above.left
    ):
        return False
    if ENUMERATOR.match(text):
        is_hanging = ENUMERATOR.match(paragraph.lines[0].text) and line.left < paragraph.lines[0].left + size
        is_flush = abs(line.left - above.left) < 1 and line.gap < 0.5 * size and text[0] not in "☑☐"
        return is_open and is_flush and not is_hanging and last.text[-1] != ";" and _is_full(paragraph, line, lines, at)
    if is_open and text[0].islower() and (first.bold == last.bold or len(last.text) > 50):
        return line.gap < 0.8 * size or _is_full(paragraph, line, lines, at)
    if first.bold != last.bold and (len(paragraph.lines) == 1 or not is_open or line.gap > 0.5 * size):
        return is_open and line.gap < 0.5 * size and len(last.text) > 70 and _is_full(paragraph, line, lines, at)
    if (_LABEL.match(text) and _LABEL.match(last.text)) or (len(above.cells) > 1 and _has_columns(above)):
        return False
    if line.gap > 0.6 * size and not _is_spaced(paragraph, line, is_open):
        return False
    if not is_open and ((line.left > above.left + 0.8 * size and len(paragraph.lines) > 1) or _NUMBERED.match(text)):
        return False
    if size > 1.25 * lines[-1].size and len(last.text) > 15 and is_open and line.gap < 0.4 * size:
        return line.size == above.size and not _NUMBERED.match(
            text
        )  # a title in large type wraps where its author likes
    return _is_full(paragraph, line, lines, at)


def _has_columns(line: Line) -> bool:
    return any(after.left - cell.right > 2.5 * line.size for cell, after in pairwise(line.cells))


def _is_spaced(paragraph: Paragraph, line: Line, is_open: bool) -> bool:
    """Whether a wide gap is only the turn of a page, or the spacing of these lines."""
    if line.gap == TURN:
        is_title = line.cells[0].italic and not paragraph.lines[-1].cells[-1].italic and len(line.text) < 60
        return is_open and not line.bold and not (is_title and not _CLOSED.search(line.text))
    if len(paragraph.lines) > 1 and paragraph.lines[-1].gap < TURN:
        return line.gap < paragraph.lines[-1].gap + 0.2 * line.size
    return is_open and not paragraph.lines[-1].bold and len(paragraph.lines[-1].text) > 55


def _is_full(paragraph: Paragraph, line: Line, lines: list[Line], at: int) -> bool:
    """Whether the paragraph's last line had no room for the first word of this one."""
    above = paragraph.lines[-1]
    right, size = above.right, above.size
    if right - above.left < 11 * size:
        return False
    near = (
        paragraph.lines[-4:-1] if line.gap == TURN else [*lines[max(at - 5, 0) : max(at - 1, 0)], *lines[at : at + 5]]
    )
    margin = max((each.right for each in near if each.left < right), default=0)
    word = min(len(line.cells[0].text.partition(" ")[0]), 20) + 3
    if margin < right - 4 * size:  # it is the longest, so only the page can say whether it was wrapped
        return right > 0.6 * above.page.width or len(above.text) > 55
    return right + 0.55 * size * word > margin and (margin - above.left > 20 * size or len(paragraph.lines) > 1)


def classify(paragraphs: list[Paragraph], body_size: float, is_body_bold: bool, indents: list[float]) -> None:
    """Sets each one's kind and level. `indents` are those of the open lists, and is updated."""
    for at, paragraph in enumerate(paragraphs):
        first = paragraph.lines[0]
        level = _find_heading_level(paragraph, body_size, is_body_bold)
        is_dateline = level and at and first.page.number == 1 and _DAY.search(first.text) and is_period(first.text)
        if level and not (is_dateline and paragraphs[at - 1].kind == "heading" and len(paragraph.text) < 70):
            paragraph.kind, paragraph.level = "heading", level
            indents.clear()
        elif BULLET.match(first.text) or ENUMERATOR.match(first.text):
            while indents and indents[-1] > first.left - 0.6 * first.size:
                indents.pop()
            paragraph.kind, paragraph.level = "item", len(indents)
            indents.append(first.left)
        elif not indents or first.left < indents[0] + 1:
            indents.clear()
            if _is_in_marks(paragraph) or (at and _is_quotation(paragraph, paragraphs[at - 1])):
                paragraph.kind = "quotation"
    for is_heading, group in groupby(paragraphs, lambda paragraph: paragraph.kind == "heading"):
        if is_heading:
            _nest(list(group))


def _nest(headings: list[Paragraph]) -> None:
    """Of headings that follow one another, none takes the place of the one before."""
    if len(headings) > _MOST_HEADINGS:
        top = min(headings, key=lambda heading: heading.level)
        for heading in headings[:-1]:
            if heading is not top:
                heading.kind, heading.level = "paragraph", 0
        headings = [heading for heading in headings if heading.kind == "heading"]
    levels = [heading.level for heading in headings]
    for at in range(1, len(headings)):
        if levels[at] == levels[at - 1]:
            headings[at].level = headings[at - 1].level + 1


def _find_heading_level(paragraph: Paragraph, body_size: float, is_body_bold: bool) -> int:
    """0 for what is no heading. A heading cannot be quoted, so a sentence or a fact is never one."""
    first = paragraph.lines[0]
    level = next((level for level, ratio in enumerate(_SIZES, 1) if first.size >= ratio * body_size), 0)
    is_bold = not is_body_bold and all(line.bold for line in paragraph.lines)
    is_italic = len(paragraph.lines) == 1 and first.cells[0].italic and first.gap > 0.4 * first.size
    is_centred = first.page.centres(first.left, first.right)
    is_plain_title = first.cells[0].ocr or (is_centred and len(paragraph.lines) == 1)  # OCR does not see bold
    is_capitals = is_plain_title and first.text.isupper() and len(first.text) > 8
    is_row = _has_columns(first) and not (len(first.cells) == 2 and _DIVISION.fullmatch(first.cells[0].text))
    if not (level or is_bold or is_italic or is_capitals) or len(paragraph.lines) > 3 or is_row:
        return 0
    text = paragraph.text
    if len(text) > _LONGEST_HEADING or not _WORD.search(text) or _FACT.search(text) or BULLET.match(text):
        return 0
    words = text.split()
    is_title_case = sum(word[0].islower() for word in words) <= len(words) / 3
    is_labelled = ": " in text and not _NUMBERED.match(text) and not level
    if text[-1] in ",;" or (text[-1] in ".!" and not is_title_case) or text[0] == "(" == _opening(text) or is_labelled:
        return 0
    if (text[0].islower() and not ENUMERATOR.match(text)) or isinstance(first.cells[0], KeyFigure):
        return 0
    if not level:
        if not (is_bold or is_capitals) and (len(words) > 8 or not is_title_case or text[-1] in ".:"):
            return 0
        heads_page = is_bold and is_centred and first.gap == TURN
        level = (
            6
            if heads_page or (text.isupper() and not _ACRONYM.fullmatch(text))
            else 9
            if not is_bold
            else 8
            if first.cells[0].italic
            else 7
        )
        if (division := _DIVISION.match(text)) and level < 9:
            level = 4 if division["roman"] else 5
    section = _SECTION.match(text)
    return level + (section[1].count(".") if section else 0)


def _opening(text: str) -> str:
    """ "(" for a note that is all in brackets, such as a unit."""
    return "(" if text.endswith(")") and not ENUMERATOR.match(text) else ""


def _is_in_marks(paragraph: Paragraph) -> bool:
    return paragraph.lines[0].text[0] in '“"«' and bool(_IN_MARKS.fullmatch(paragraph.text))


def _is_quotation(paragraph: Paragraph, before: Paragraph) -> bool:
    """Whether it is set in from the text before it, and marked further by italics, quotation marks or both margins."""
    if before.kind != "paragraph" or paragraph.lines[0].gap == TURN:
        return False
    first = paragraph.lines[0]
    inset = min(line.left for line in paragraph.lines) - min(line.left for line in before.lines)
    if not 1.5 * first.size < inset < 8 * first.size or len(first.text) < 30:
        return False
    is_narrow = max(line.right for line in paragraph.lines) < max(line.right for line in before.lines) - 0.8 * inset
    return first.cells[0].italic or (is_narrow and len(paragraph.lines) > 2)
