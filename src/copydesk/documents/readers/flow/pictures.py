"""Pictures of text inside a document, such as a scanned page or a screenshot of a table."""

from collections.abc import Iterator

from copydesk.documents.locator import Locator
from copydesk.documents.parts import Part
from copydesk.documents.readers.flow.elements import Picture


def read_picture(picture: Picture, place: Locator) -> Iterator[Part]:
    yield from ()
