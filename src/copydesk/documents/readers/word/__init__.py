"""Word-processor files, located by heading. Tracked changes count as accepted.

anydoc finds the structure of DOCX, DOC and RTF, but does not tell hidden text, superscripts or fonts. So a module for
each format puts the runs of text aside with their look, and gives anydoc the file with tokens in their place.
`structure` then puts the text back. ODT is read by `office.opendocument`.
"""

import codecs
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path

from copydesk.documents.parts import Part
from copydesk.documents.readers.flow import read_flow
from copydesk.documents.readers.office.formats import find_format
from copydesk.documents.readers.office.opendocument import OpenDocument
from copydesk.documents.readers.office.package import Package
from copydesk.documents.readers.word.doc import read_doc
from copydesk.documents.readers.word.docx import read_docx
from copydesk.documents.readers.word.rtf import read_rtf

_MOST_UNZIPPED_MB = 50


def read(path: Path) -> Iterator[Part]:
    """Goes by the content, since programs save all of these formats, and web pages too, under the name .doc."""
    found = find_format(path, ("docx", "doc", "odt", "rtf"), _MOST_UNZIPPED_MB)
    data = path.read_bytes()
    if data.startswith(b"PK"):
        with closing(Package(path)) as package:
            return read_flow(OpenDocument(package).read_text() if found == "odt" else read_docx(package))
    if found is None and (reader := _find_text_reader(data)):
        return reader(path)
    return read_flow(read_rtf(data) if found == "rtf" else read_doc(data))


def _find_text_reader(data: bytes) -> Callable[[Path], Iterator[Part]] | None:
    from copydesk.documents.readers import html, plain, web_archive

    opening = (data[:2000].replace(b"\0", b"") if data.startswith(codecs.BOM_UTF16_LE) else data[:2000]).lower()
    if min(opening) < ord("\t") or b"<?mso-application" in opening:
        return None
    if b"mime-version:" in opening:
        return web_archive.read
    if b"<html" in opening or b"<!doctype html" in opening:
        return html.read
    return None if opening.lstrip().startswith(b"<") else plain.read
