"""Slides, located by number: their text, tables, the figures behind charts, and the speaker's notes."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import anydoc

from copydesk.documents.locator import Locator
from copydesk.documents.parts import Metadata, Omission, Part
from copydesk.documents.readers.flow.columns import find_typed_tables
from copydesk.documents.readers.flow.elements import Paragraph, flatten, omit
from copydesk.documents.readers.flow.placing import Places, place
from copydesk.documents.readers.slides.layout import Slide, arrange, take_title


def read(path: Path) -> Iterator[Part]:
    """The first slide's title holds for all, if it is a cover."""
    deck, is_first, has_had_title = Metadata(), True, False
    for number, slide in enumerate(_read_slides(path), 1):
        where = Locator(slide=number)
        if slide.is_hidden:
            yield Omission("hidden slides", where)
            continue
        shapes = [shape for shape in slide.shapes if slide.shows(shape)]
        is_cut = any(flatten(shape.elements) != ("", []) for shape in slide.shapes if not slide.shows(shape))
        heading, shapes = take_title(shapes)
        title, left_out = flatten(heading)
        elements = [*left_out, *find_typed_tables(arrange(shapes))]
        if is_first and (slide.is_cover or not flatten(elements)[0]):
            deck = Metadata(title)
        if is_first:
            yield deck
        elif not title and has_had_title:
            title = deck.title or f"Slide {number}"  # or the title of the slide before would hold for this one
        is_first, has_had_title = False, has_had_title or bool(title)
        elements += [omit("shapes off the slide")] if is_cut else []
        yield from place([Paragraph(title, "heading", 1), *elements] if title else elements, Places(where))
        yield from place(slide.notes, Places(where._replace(notes=True)))


def _read_slides(path: Path) -> Iterable[Slide]:
    data = path.read_bytes()
    if anydoc.format_from_bytes(data) == "odp":
        from copydesk.documents.readers.slides.odp import read_odp

        return read_odp(path)
    if data.startswith(b"PK"):
        from copydesk.documents.readers.slides.pptx import read_pptx

        return read_pptx(path)
    from copydesk.documents.readers.slides.ppt import read_ppt

    return read_ppt(data)
