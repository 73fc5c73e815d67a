"""DOCX, by way of HTML: tracked changes count as accepted, and text boxes and footnotes are read."""

from collections.abc import Iterator
from pathlib import Path

import mammoth

from copydesk.documents.parts import Part
from copydesk.documents.readers.html import html_parts

_STYLES = "\n".join(
    [
        "p[style-name='Title'] => h1:fresh",
        *(f"p[style-name='heading {level}'] => h{level + 1}:fresh" for level in range(1, 6)),
        *(f"p[style-name='toc {level}'] => !" for level in range(1, 6)),
    ]
)


def read(path: Path) -> Iterator[Part]:
    with path.open("rb") as file:
        converted = mammoth.convert_to_html(file, style_map=_STYLES, convert_image=lambda image: [])
    return html_parts(converted.value)
