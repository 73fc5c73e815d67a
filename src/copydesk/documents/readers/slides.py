"""PPTX, located by slide: text, tables, the figures behind charts, and the speaker's notes."""

from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path
from typing import Any

from pptx import Presentation

from copydesk.documents.locator import Locator
from copydesk.documents.parts import Block, Part
from copydesk.documents.readers.wrapping import unwrap
from copydesk.documents.tables import Row, make_table, single_row, table_parts


def read(path: Path) -> Iterator[Part]:
    for number, slide in enumerate(Presentation(str(path)).slides, 1):
        place, title = Locator(slide=number), slide.shapes.title
        yield Block(title.text if title is not None else "", place, "heading", level=int(number > 1))
        yield from _shapes([shape for shape in slide.shapes if shape != title], place)
        if slide.has_notes_slide and slide.notes_slide.notes_text_frame is not None:
            yield from _text(slide.notes_slide.notes_text_frame, place._replace(notes=True))


def _shapes(shapes: Any, place: Locator) -> Iterator[Part]:
    for shape in sorted(shapes, key=lambda shape: (shape.top or 0, shape.left or 0)):
        if hasattr(shape, "shapes"):
            yield from _shapes(shape.shapes, place)
        elif shape.has_text_frame:
            yield from _text(shape.text_frame, place)
        elif getattr(shape, "has_table", False):
            yield from table_parts(make_table("", _grid(shape.table)), lambda _: place)
        elif getattr(shape, "has_chart", False):
            yield from _chart(shape.chart, place)


def _text(frame: Any, place: Locator) -> Iterator[Part]:
    for paragraph in frame.paragraphs:
        yield from unwrap([(line, place) for line in paragraph.text.split("\v")])


def _grid(table: Any) -> list[Row]:
    grid = [[cell.text for cell in row.cells] for row in table.rows]
    for top, row in enumerate(table.rows):
        for left, cell in enumerate(row.cells):
            for covered in grid[top : top + cell.span_height] if cell.is_merge_origin else []:
                covered[left : left + cell.span_width] = [cell.text] * cell.span_width
    return [Row(*row) for row in enumerate(grid, 1)]


def _chart(chart: Any, place: Locator) -> Iterator[Part]:
    title = chart.chart_title.text_frame.text if chart.has_title else ""
    try:
        plots = [(list(plot.categories), [(each.name, each.values) for each in plot.series]) for plot in chart.plots]
    except (NotImplementedError, ValueError):  # python-pptx cannot read some kinds, such as 3-D bars
        plots = []
    for categories, series in plots:
        for category, *values in zip_longest(categories, *(values for _, values in series)):
            cells = [
                (name, f"{value:.15g}") for (name, _), value in zip(series, values, strict=True) if value is not None
            ]
            if category and cells:
                yield single_row([(title, category), *cells], place)
