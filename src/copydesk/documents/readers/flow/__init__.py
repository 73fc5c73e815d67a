"""Text that flows, as in Word, HTML, mail and a slide's boxes, and what those formats share in reading it.

A format's reader makes `elements`, with a `ParagraphBuilder` for its runs of text, and with `numbering`, `equations`
and `figures` for what those show. Then `columns` finds the tables that are only typed, and `outline` the headings and
the title. `placing` turns it all into parts, with `wrapping` for typed lines and lists, and `pictures` for OCR.
"""

from collections.abc import Iterator

from copydesk.documents.parts import Metadata, Part
from copydesk.documents.readers.flow.columns import find_typed_tables
from copydesk.documents.readers.flow.elements import Element
from copydesk.documents.readers.flow.outline import find_outline
from copydesk.documents.readers.flow.placing import Places, place


def read_flow(elements: list[Element], declared: Metadata | None = None, by_line: bool = False) -> Iterator[Part]:
    """A whole document's parts. `declared` is the title and date that the file gives apart from its text."""
    elements = list(find_typed_tables(elements))
    title, declared = find_outline(elements), declared or Metadata()
    yield Metadata(declared.title or title, declared.date)
    yield from place(elements, Places(by_line=by_line))
