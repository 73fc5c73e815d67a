"""A web page saved as one file, which is laid out as a mail is."""

from collections.abc import Iterator
from pathlib import Path

from copydesk.documents.parts import Part
from copydesk.documents.readers.html import read_page
from copydesk.documents.readers.mail.eml import parse, read_body_text


def read(path: Path) -> Iterator[Part]:
    texts = [
        (part.get_content_subtype(), read_body_text(part))
        for part in parse(path.read_bytes()).walk()
        if part.get_content_type() in ("text/html", "text/css")
    ]
    page = next((text for kind, text in texts if kind == "html"), "")
    return read_page(page + "".join(f"<style>{text}</style>" for kind, text in texts if kind == "css"))
