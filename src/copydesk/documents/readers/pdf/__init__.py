"""PDF, located by page and box.

A PDF records only where each character is drawn, so it is read in two stages:

1. `loading` finds what each page shows, as a `page.Page` of runs of words and rules. It takes them from the
   `text_layer`, or by OCR from what is `scanned`.
2. `layout` tells from their geometry what they are: `lines`, then prose or `tables`. Pictures go through this too.

liteparse is used for OCR alone. Its own text includes what is struck out or under a black box, and leaves a font with
no Unicode map as gibberish. Its tables often take the first row of figures for the header, and leave the years above.
"""

from collections.abc import Iterator
from pathlib import Path

from copydesk.documents.parts import Part
from copydesk.documents.readers.pdf.layout.flow import lay_out
from copydesk.documents.readers.pdf.loading import load_pages


def read(path: Path) -> Iterator[Part]:
    return lay_out(load_pages(path))
