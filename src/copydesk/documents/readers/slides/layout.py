"""The order in which a person reads a slide's boxes, and which of them belong together."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from statistics import median
from typing import Literal, NamedTuple

from copydesk.documents.locator import Box
from copydesk.documents.readers.flow.elements import Cell, Element, Grid, Paragraph, flatten, lay_out_table
from copydesk.documents.readers.flow.figures import can_label, is_figure, join_card, label_figure
from copydesk.documents.readers.flow.outline import is_label

_Side = Literal["above", "below", "left", "right"]

_MOST_SHAPES = 300  # with more, as on a map, boxes are only read from top to bottom
_LONGEST_HEADER = 60
_ENDS = (".", "!", "?", ":", ";")
_IN_LINE = 4  # points by which edges may differ


class Setting(NamedTuple):
    """How text is set in its box."""

    across: float  # 0 at the left, 0.5 in the middle, 1 at the right
    down: float  # the same, from the top
    wraps: bool
    spacing: float  # between paragraphs, in the size of their type


@dataclass(eq=False)
class Shape:
    box: Box
    elements: list[Element]
    is_title: bool = False
    is_solid: bool = False  # it hides what was drawn before it
    setting: Setting | None = None
    stays: bool = True  # it neither comes nor goes during the show

    @property
    def paragraphs(self) -> list[Paragraph]:
        return [each for each in self.elements if isinstance(each, Paragraph)]

    @property
    def text(self) -> str:
        return " ".join(each.text for each in self.paragraphs)

    def absorb(self, other: "Shape") -> None:
        self.box = Box(*map(min, self.box[:2], other.box[:2]), *map(max, self.box[2:], other.box[2:]))
        self.elements, other.elements = self.elements + other.elements, []


class Slide(NamedTuple):
    width: float
    height: float
    shapes: list[Shape]
    notes: list[Element]
    is_hidden: bool = False
    is_cover: bool = False

    def shows(self, shape: Shape) -> bool:
        left, top, right, bottom = shape.box
        return right >= 0 and bottom >= 0 and left < self.width and top < self.height


def fit_box(box: Box, inner: Box, outer: Box) -> Box:
    """Where a member of a group is, when the group's `inner` area is drawn at `outer`."""
    across = (outer.right - outer.left) / ((inner.right - inner.left) or 1)
    down = (outer.bottom - outer.top) / ((inner.bottom - inner.top) or 1)
    left, right = (outer.left + (x - inner.left) * across for x in (box.left, box.right))
    top, bottom = (outer.top + (y - inner.top) * down for y in (box.top, box.bottom))
    return Box(left, top, right, bottom)


def take_title(shapes: list[Shape]) -> tuple[list[Element], list[Shape]]:
    """The title, and the other shapes. Without a title's own box, it is a line above all others, in larger type."""
    title = next((shape for shape in shapes if shape.is_title and shape.text), None)
    texts = sorted((shape for shape in shapes if shape.text), key=lambda shape: shape.box.top)
    if title is None and texts and len(texts[0].paragraphs) == 1 and can_label(texts[0].text):
        size, middle = texts[0].paragraphs[0].size, (texts[0].box.top + texts[0].box.bottom) / 2
        others = [each for shape in texts[1:] for each in shape.paragraphs if not is_figure(each.text)]
        if others and all(each.size < size for each in others) and texts[1].box.top > middle:
            title = texts[0]
    return title.elements if title else [], [shape for shape in shapes if shape is not title]


def arrange(shapes: list[Shape]) -> list[Element]:
    shapes = sorted((shape for shape in shapes if shape.elements), key=lambda shape: (shape.box.top, shape.box.left))
    for shape in shapes:
        shape.elements = join_card(_join_broken_sentences(shape.elements))
        _head_own_box(shape.paragraphs)
    if len(shapes) <= _MOST_SHAPES:
        for join in (_join_tables, _label_figures, _head_columns):
            join([shape for shape in shapes if shape.elements])
        shapes = _order([shape for shape in shapes if shape.elements])
    return [element for shape in shapes for element in shape.elements]


def read_boxes_as_table(shapes: Sequence[Shape]) -> list[Element]:
    """A table whose cells are boxes that meet at their edges."""
    lefts, tops = (sorted({round(shape.box[side]) for shape in shapes}) for side in (0, 1))
    rows: list[list[Cell]] = [[] for _ in tops]
    for shape in sorted(shapes, key=lambda shape: shape.box.left):
        column, row = bisect_left(lefts, round(shape.box.left)), bisect_left(tops, round(shape.box.top))
        width, height = bisect_left(lefts, shape.box.right - 2) - column, bisect_left(tops, shape.box.bottom - 2) - row
        rows[row].append(Cell(shape.elements, max(width, 1), max(height, 1)))
    return lay_out_table(rows)


def _join_broken_sentences(elements: list[Element]) -> list[Element]:
    """People press Enter to wrap a line in a box."""
    joined: list[Element] = []
    for element in elements:
        above = joined[-1] if joined else None
        if (
            isinstance(above, Paragraph)
            and isinstance(element, Paragraph)
            and above.role == element.role == "paragraph"
        ):
            is_alike = (above.size, above.bold) == (element.size, element.bold)
            if is_alike and element.text.lstrip()[:1].islower() and not above.text.rstrip().endswith(_ENDS):
                above.text += "\n" + element.text
                continue
        joined.append(element)
    return joined


def _join_tables(shapes: list[Shape]) -> None:
    """Rows of boxes that each hold a name and several figures, with the row of names above them, are a table."""
    texts = [shape for shape in shapes if shape.text]
    rows: list[list[Shape]] = []
    for shape in texts:
        if not rows or shape.box.top - rows[-1][0].box.top > _IN_LINE:
            rows.append([])
        rows[-1].append(shape)
    rows = [sorted(row, key=lambda shape: shape.box.left) for row in rows]
    body = [row for row in rows if len(row) > 2 and can_label(row[0].text) and all(is_figure(s.text) for s in row[1:])]
    if not body or not (at := rows.index(body[0])) or rows[at : at + len(body)] != body:
        return
    table = rows[at - 1 : at + len(body)]
    columns = body[0][1:]
    for row in table:
        if not 0 <= len(row) - len(columns) <= 1 or not all(map(_is_stacked, row[-len(columns) :], columns)):
            return
    cells = [[Cell([])] * (len(body[0]) - len(row)) + [Cell(shape.elements) for shape in row] for row in table]
    first, *others = (shape for row in table for shape in row)
    for other in others:
        first.absorb(other)
    first.elements = lay_out_table(cells)


def _label_figures(shapes: list[Shape]) -> None:
    """Labels are on the side where most figures have one of their own, since a slide's cards are alike."""
    figures = [shape for shape in shapes if is_figure(shape.text)]
    sides: dict[_Side, dict[Shape, Shape]] = {}
    for side in ("above", "below", "left", "right"):
        nearest = {figure: _find_neighbour(figure, shapes, side) for figure in figures}
        taken = list(nearest.values())
        sides[side] = {
            figure: label
            for figure, label in nearest.items()
            if label and taken.count(label) == 1 and can_label(label.text) and len(label.paragraphs) < 3
        }

    def rank(side: _Side) -> tuple[float, float]:
        return -len(sides[side]), median([_gap(*pair, side) for pair in sides[side].items()] or [0])

    first = min(sides, key=rank)
    is_between = first in ("above", "below") and sides["above"].keys() == sides["below"].keys()
    is_between = is_between and not set(sides["above"].values()) & set(sides["below"].values())
    for side in sorted(sides, key=rank):
        for figure, label in sides[side].items():
            pair = (label, None) if side in ("above", "left") else (None, label)
            if is_between and side == first:
                pair = (sides["above"][figure], sides["below"][figure])  # type: ignore[assignment]
            if label.elements and is_figure(figure.text):
                text = label_figure(figure.text, *(shape.text if shape else "" for shape in pair))
                for shape in filter(None, pair):
                    figure.absorb(shape)
                figure.elements = [Paragraph(text), *flatten(figure.elements)[1]]


def _head_columns(shapes: list[Shape]) -> None:
    """A short line over a box of its own width heads it, and the boxes that follow down the column."""
    below = {shape: _find_neighbour(shape, shapes, "below") for shape in shapes}
    headers = [shape for shape in shapes if (body := below[shape]) and _heads(shape, body)]
    for header in headers:
        name, width, body = header.text, _extent(header.box, 0), below[header]
        has_peers = any(each is not header and abs(each.box.top - header.box.top) <= _IN_LINE for each in headers)
        while header.elements and body and body.elements and _extent(body.box, 0) < 2 * width:
            if body in headers and body is not below[header]:
                break
            for element in body.elements:
                _add_context(element, name)
            header.absorb(body)
            body = below[body] if has_peers else None


def _head_own_box(paragraphs: list[Paragraph]) -> None:
    """A line in bold or larger type heads the plain ones below it in its box. Items have their lead-in anyway."""
    header = None
    for paragraph, following in zip(paragraphs, [*paragraphs[1:], None], strict=False):
        if header and _stands_out(header, paragraph):
            paragraph.context = (header.text,)
        else:
            is_header = following and paragraph.role != "item" and is_label(paragraph.text, _LONGEST_HEADER)
            header = paragraph if is_header else None


def _heads(header: Shape, body: Shape) -> bool:
    if len(header.paragraphs) != 1 or not is_label(header.text, _LONGEST_HEADER) or ": " in header.text:
        return False
    if not body.paragraphs:
        return any(isinstance(each, Grid) for each in body.elements)
    is_prose = len(body.paragraphs) > 1 or not is_label(body.text, _LONGEST_HEADER)
    has_figure = any(map(str.isdigit, body.text)) and not any(map(str.isdigit, header.text))
    return is_prose or has_figure or _stands_out(header.paragraphs[0], body.paragraphs[0])


def _stands_out(header: Paragraph, body: Paragraph) -> bool:
    return header.size > body.size > 0 or (header.bold and not body.bold)


def _add_context(element: Element, name: str) -> None:
    if isinstance(element, Paragraph):
        element.context = (name, *element.context)
    elif isinstance(element, Grid):
        element.caption = (name, *element.caption)


def _find_neighbour(shape: Shape, shapes: list[Shape], side: _Side) -> Shape | None:
    """The nearest shape on that side that is in line with this one. Above or below, it must also be close."""
    across = 0 if side in ("above", "below") else 1
    reach = max(1.5 * _extent(shape.box, 1), 36) if across == 0 else float("inf")
    found = [
        (gap, other)
        for other in shapes
        if other is not shape
        and (other.text or any(isinstance(each, Grid) for each in other.elements))
        and _share(shape.box, other.box, across) > 0.5
        and -min(_extent(shape.box, 1 - across), _extent(other.box, 1 - across)) * 0.9
        < (gap := _gap(shape, other, side))
        <= reach
    ]
    return min(found, key=lambda pair: pair[0])[1] if found else None


def _gap(shape: Shape, other: Shape, side: _Side) -> float:
    first, second = (other.box, shape.box) if side in ("above", "left") else (shape.box, other.box)
    return second.top - first.bottom if side in ("above", "below") else second.left - first.right


def _is_stacked(one: Shape, other: Shape) -> bool:
    return _share(one.box, other.box, 0) > 0.5


def overlap(one: Box, other: Box, axis: int) -> float:
    """What they have in common, across (0) or down (1). It is negative if they are apart."""
    return min(one[axis + 2], other[axis + 2]) - max(one[axis], other[axis])


def _share(one: Box, other: Box, axis: int) -> float:
    """The share of the smaller that the two have in common, across (0) or down (1)."""
    return overlap(one, other, axis) / (min(_extent(one, axis), _extent(other, axis)) or 1)


def _extent(box: Box, axis: int) -> float:
    return box[axis + 2] - box[axis]


def _order(shapes: list[Shape]) -> list[Shape]:
    """Cuts the slide at its widest empty band, across or down, and each part again in the same way."""
    best: tuple[float, list[Shape], int] | None = None
    for axis in (1, 0):
        line = sorted(shapes, key=lambda shape: shape.box[axis])
        for at, end in enumerate(accumulate((shape.box[axis + 2] for shape in line[:-1]), max), 1):
            gap = line[at].box[axis] - end
            if gap > -_IN_LINE and (best is None or gap > best[0] + _IN_LINE):
                best = (gap, line, at)
    return _order(best[1][: best[2]]) + _order(best[1][best[2] :]) if best else shapes
