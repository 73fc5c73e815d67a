"""Slides, located by number: their text, tables, the figures behind charts, and the speaker's notes.

`pptx`, `ppt` and `odp` each give the shapes on a slide, `visibility` leaves out what others cover, and `layout` puts
the rest in the order that a person reads them.
"""

from collections.abc import Iterable, Iterator
from pathlib import Path
from zipfile import is_zipfile

from copydesk.documents.locator import Locator
from copydesk.documents.parts import Metadata, Omission, Part
from copydesk.documents.readers.flow.columns import find_typed_tables
from copydesk.documents.readers.flow.elements import Paragraph, flatten, omit
from copydesk.documents.readers.flow.placing import Places, place
from copydesk.documents.readers.office.formats import find_format
from copydesk.documents.readers.slides.layout import Slide, arrange, take_title
from copydesk.documents.readers.slides.odp import read_odp
from copydesk.documents.readers.slides.ppt import read_ppt
from copydesk.documents.readers.slides.visibility import leave_out_covered

_MOST_UNZIPPED_MB = 100


def read(path: Path) -> Iterator[Part]:
    """The first slide's title holds for all, if it is a cover."""
    deck, is_first, has_had_title = Metadata(), True, False
    for number, slide in enumerate(_read_slides(path), 1):
        where = Locator(slide=number)
        if slide.is_hidden:
            yield Omission("hidden slides", where)
            continue
        leave_out_covered(slide.shapes)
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
    found = find_format(path, ("pptx", "ppt", "odp"), _MOST_UNZIPPED_MB)
    if found == "odp":
        return read_odp(path)
    if is_zipfile(path) and found != "ppt":
        from copydesk.documents.readers.slides.pptx import read_pptx  # python-pptx is slow to load

        return read_pptx(path)
    return read_ppt(path.read_bytes())
