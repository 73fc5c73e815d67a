"""Word-processor files, located by heading. Tracked changes count as accepted.

anydoc finds the structure of DOCX, DOC and RTF, but does not tell hidden text, superscripts or fonts. So a module for
each format puts the runs of text aside with their look, and gives anydoc the file with tokens in their place.
"""

import codecs
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path

import anydoc

from copydesk.documents.parts import Part
from copydesk.documents.readers.flow import read_flow
from copydesk.documents.readers.flow.elements import Element
from copydesk.documents.readers.office.opendocument import OpenDocument
from copydesk.documents.readers.office.package import Package
from copydesk.documents.readers.word.compound_file import SIGNATURE
from copydesk.documents.readers.word.doc import read_doc
from copydesk.documents.readers.word.docx import read_docx
from copydesk.documents.readers.word.rtf import read_rtf


def read(path: Path) -> Iterator[Part]:
    """Goes by the content, since programs save all of these formats, and web pages too, under the name .doc."""
    data = path.read_bytes()
    elements: list[Element]
    match anydoc.format_from_bytes(data):
        case "rtf":
            elements = read_rtf(data)
        case "odt":
            with closing(Package(path)) as package:
                elements = OpenDocument(package).read_text()
        case _ if data.startswith(b"PK"):
            with closing(Package(path)) as package:
                elements = read_docx(package)
        case None if reader := _find_text_reader(data):
            yield from reader(path)
            return
        case _:
            elements = read_doc(data)
    yield from read_flow(elements)


def _find_text_reader(data: bytes) -> Callable[[Path], Iterator[Part]] | None:
    from copydesk.documents.readers import html, plain, web_archive

    opening = (data[:2000].replace(b"\0", b"") if data.startswith(codecs.BOM_UTF16_LE) else data[:2000]).lower()
    if data.startswith(SIGNATURE) or b"<?mso-application" in opening:
        return None
    if b"mime-version:" in opening:
        return web_archive.read
    if b"<html" in opening or b"<!doctype html" in opening:
        return html.read
    is_text = opening and min(opening) >= ord("\t") and not opening.lstrip().startswith(b"<")
    return plain.read if is_text else None
