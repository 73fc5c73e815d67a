"""PDF, located by page."""

from collections.abc import Iterator
from pathlib import Path

import pypdfium2

from copydesk.sources.blocks import Block, unwrap


def blocks(path: Path) -> Iterator[Block]:
    for number, page in enumerate(pypdfium2.PdfDocument(path), 1):
        lines = page.get_textpage().get_text_range().replace("\ufffe", "").splitlines()
        yield from unwrap([(line, f"page {number}") for line in lines])
