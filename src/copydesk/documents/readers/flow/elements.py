"""The elements of flowing text, and how runs become paragraphs and cells become a grid."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from copydesk.documents.locator import Locator
from copydesk.documents.parts import Omission, UnreadPart
from copydesk.documents.readers.characters import Look, raise_text, show
from copydesk.documents.sentences import spans
from copydesk.documents.tables import Row
from copydesk.text import one_line

Role = Literal["paragraph", "heading", "item", "title", "caption", "note", "contents"]

UNREAD_OBJECT = UnreadPart("has an embedded chart, sheet or file; save it as PDF to have that read", Locator())
CUT_SHORT = UnreadPart("ends too early, as a broken download does; get a whole copy", Locator())
NARROWEST_PICTURE = 300  # pixels; a smaller one is an icon or a logo
_WIDEST_SPAN = 100  # and no cell spans from further right, or a few could fill the memory
_LONGEST_VALUE = 200  # a longer text, in a table with one cell to a row, is prose
_LONGEST_NOTE_CONTEXT = 300
_ROLES: list[tuple[re.Pattern[str], Role]] = [
    (re.compile(r"title"), "title"),
    (re.compile(r"caption"), "caption"),
    (re.compile(r"(?:toc|contents) \d+"), "contents"),
]
_ENDS_ITEM = (".", ",", ";", ":")
# The formula at the head of every official Vietnamese paper, in a table that only lays the letterhead out.
NATIONAL_MOTTO = re.compile(r"(?i)cộng h(?:òa|oà) xã hội chủ nghĩa việt nam|độc lập\W+tự do\W+hạnh phúc")


@dataclass(slots=True)
class Paragraph:
    text: str  # with "\n" at each line break
    role: Role = "paragraph"
    level: int = 0  # of a heading, from 1; of an item, from 0
    size: float = 0
    bold: bool = False
    indent: float = 0
    quoted: int = 0  # how many quotations it is inside
    context: tuple[str, ...] = ()
    is_aside: bool = False  # it stands in a box beside the text, and so heads none of that text
    lines: Sequence[int] = ()  # the number of each of its lines, where the file is located by line


@dataclass(slots=True)
class Grid:
    rows: list[Row]
    header_rows: int | None = None  # as `read_grid` takes it
    caption: tuple[str, ...] = ()
    quoted: int = 0
    columns: list[str] | None = None  # of a chart, whose names leave nothing to work out


class Picture(NamedTuple):
    data: bytes
    crop: tuple[float, ...] = (0, 0, 0, 0)  # the shares cut from the left, top, right and bottom
    is_on_sheet: bool = False  # so it is beside text, although that is not among the elements


Element = Paragraph | Grid | Picture | Omission | UnreadPart


class Cell(NamedTuple):
    elements: list[Element]
    columns: int = 1
    rows: int = 1


@dataclass
class ParagraphBuilder:
    """Collects one paragraph's runs, and the things that are anchored in it."""

    runs: list[tuple[list[str], Look]] = field(default_factory=list)
    anchored: list[Element] = field(default_factory=list)
    notes: list[tuple[str, list[Element]]] = field(default_factory=list)

    def add(self, text: str, look: Look) -> None:
        if look.lifted and self._is_mark(text, look):
            look = look._replace(shift=1)
        if what := look.omission:
            if text.strip():
                self.leave_out(what)
            elif not look.deleted:
                self.add(text, Look())  # a hidden space may be all that parts two words
        elif self.runs and self.runs[-1][1] == look:
            self.runs[-1][0].append(text)
        elif text:
            self.runs.append(([text], look))

    def _is_mark(self, text: str, look: Look) -> bool:
        """Whether lifted text is a superscript: it touches the text before it, and is smaller."""
        sizes = [before.size for _, before in self.runs[-3:] if not before.shift]
        is_smaller = bool(sizes) and look.size < 0.9 * sizes[-1]
        return is_smaller and not text[:1].isspace() and not self.runs[-1][0][-1][-1:].isspace()

    def leave_out(self, what: str) -> None:
        if (omission := omit(what)) not in self.anchored[-1:]:
            self.anchored.append(omission)

    def add_note(self, number: str, elements: list[Element], look: Look) -> None:
        """A footnote, whose mark stands here."""
        if what := look.omission:
            self.leave_out(what)
            return
        mark = raise_text(number) if number.isdecimal() else f"[{number}]"
        follows_raised = self.runs and (self.runs[-1][1].shift > 0 or self.runs[-1][0][-1][-1:] in "⁰¹²³⁴⁵⁶⁷⁸⁹")
        self.add(f",{mark}" if follows_raised else mark, look._replace(font="", shift=0))
        self.notes.append((mark, elements))

    def build(self, form: Paragraph, label: str = "") -> list[Element]:
        """The paragraph, with the role and level of `form` and after its number, and then what it anchors."""
        shown = [(show("".join(texts), look), look) for texts, look in self.runs]
        found: list[Element] = []
        for piece in _split_off_bold_line(shown) if form.role == "paragraph" and not form.lines else [shown]:
            text = "".join(text for text, _ in piece)
            if text.strip():
                looks = [look for text, look in piece if not look.shift and any(map(str.isalnum, text))] or [Look()]
                text = f"{label} {text.lstrip()}" if label else text
                bold, size = all(look.bold for look in looks), min(look.size for look in looks)
                found.append(replace(form, text=text, bold=bold, size=size))
        if not found and form.role == "heading" and any(map(str.isalpha, label)):
            found.append(replace(form, text=label))  # such as "Chapter 2", with its name in the next paragraph
        return found + self.anchored + self._place_notes("".join(text for text, _ in shown))

    def _place_notes(self, text: str) -> list[Element]:
        """Each note has the sentence that refers to it as its context."""
        found: list[Element] = []
        sentences = [text[start:end] for start, end in spans(text)] if self.notes else []
        at = 0
        for mark, elements in self.notes:
            while at < len(sentences) - 1 and mark not in sentences[at]:
                at += 1
            words, others = flatten(elements)
            context = one_line(sentences[at][-_LONGEST_NOTE_CONTEXT:])
            found += [Paragraph(f"{mark} {words}", "note", context=(context,)), *others] if words else others
        return found


def omit(what: str) -> Omission:
    """An omission that gets its place from where it stands among the elements."""
    return Omission(what, Locator())


def find_role(style_name: str) -> Role:
    """What a word processor's built-in style makes of a paragraph."""
    return next((role for name, role in _ROLES if name.fullmatch(style_name.lower())), "paragraph")


def flatten(elements: Iterable[Element]) -> tuple[str, list[Element]]:
    """The paragraphs as one line, and the elements that cannot be part of a line."""
    texts: list[str] = []
    others: list[Element] = []
    was_item = False
    for element in elements:
        if isinstance(element, Paragraph) and element.role != "note":
            if was_item and element.role == "item" and not texts[-1].endswith(_ENDS_ITEM):
                texts[-1] += ","
            texts.append(element.text.strip())
            was_item = element.role == "item"
        else:
            others.append(element)
    return one_line(" ".join(texts)), others


def lay_out_table(
    rows: Sequence[Sequence[Cell]],
    header_rows: int | None = None,
    caption: tuple[str, ...] = (),
    numbers: Sequence[int] = (),
) -> list[Element]:
    """A table as a grid, or as its cells' own elements if it only lays the page out. Covered cells are not given."""
    if _is_layout(rows):
        content = [element for row in rows for cell in row for element in cell.elements]
        return [*(Paragraph(text, "caption") for text in caption), *content]
    texts: list[dict[int, str]] = [{} for _ in rows]
    merged: list[list[tuple[int, int]]] = [[] for _ in rows]
    grid: list[Row] = []
    after: list[Element] = []
    for index, row in enumerate(rows):
        column, filled = 0, []
        for cell in row:
            while column in texts[index]:
                column += 1
            text, others = flatten(cell.elements)
            for inner in others:
                if isinstance(inner, Grid) and (label := texts[index].get(0) or text):
                    inner.caption = (label[:_LONGEST_NOTE_CONTEXT], *inner.caption)
            after += others
            filled += [each for each in cell.elements if isinstance(each, Paragraph) and each.role != "note"]
            width, height = (min(cell.columns, _WIDEST_SPAN), cell.rows) if column < _WIDEST_SPAN else (1, 1)
            for covered in range(index, min(index + height, len(rows))):
                texts[covered].update(dict.fromkeys(range(column, column + width), text))
                merged[covered] += [(column, column + width - 1)] if width > 1 else []
            column += width
        cells = [texts[index].get(at, "") for at in range(max(texts[index], default=0) + 1)]
        number, is_bold = numbers[index] if numbers else index + 1, bool(filled) and all(each.bold for each in filled)
        grid.append(Row(number, cells, tuple(sorted(merged[index])), is_bold, filled[0].indent if filled else 0))
    return [Grid(grid, header_rows, caption), *after]


def _is_layout(rows: Sequence[Sequence[Cell]]) -> bool:
    filled = [cells for row in rows if (cells := [cell for cell in row if any(map(_has_text, cell.elements))])]
    if max(map(len, filled), default=0) < 2:
        if any(_is_section(cell) or len(flatten(cell.elements)[0]) > _LONGEST_VALUE for (cell,) in filled):
            return True
        if not any(cell.columns > 1 for (cell,) in filled):
            return max(map(len, rows), default=0) < 2 or len(filled) < 3
    opening = (each for cell in filled[0] for each in cell.elements[:3] if isinstance(each, Paragraph))
    if len(filled) < 4 and any(NATIONAL_MOTTO.search(paragraph.text) for paragraph in opening):
        return True
    if len(filled) == 1:
        return any(sum(map(_has_text, cell.elements)) > 1 or _is_section(cell) for cell in filled[0])
    plain_rows = sum(len(row) > 1 and not any(map(_is_section, row)) for row in filled)
    return plain_rows < 2 and any(_is_section(cell) for row in filled for cell in row)


def _has_text(element: Element) -> bool:
    return isinstance(element, Grid) or (isinstance(element, Paragraph) and element.role != "note")


def _is_section(cell: Cell) -> bool:
    """Whether a cell holds a part of the page: a table, or a heading with text under it."""
    has_heading = any(isinstance(each, Paragraph) and each.role == "heading" for each in cell.elements[:-1])
    return has_heading or any(isinstance(each, Grid) for each in cell.elements)


def _split_off_bold_line(runs: list[tuple[str, Look]]) -> list[list[tuple[str, Look]]]:
    """A bold first line over plain ones is a paragraph of its own, so that it can be taken for a heading."""
    for index, (text, look) in enumerate(runs):
        line, is_broken, rest = text.partition("\n")
        if line.strip() and not look.bold:
            break
        if is_broken:
            below = [(rest, look), *runs[index + 1 :]]
            is_plain = any(text.strip() and not look.bold for text, look in below)
            return [[*runs[:index], (line, look)], below] if is_plain else [runs]
    return [runs]
