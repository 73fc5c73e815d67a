"""Small documents, made as a test needs them."""

from pathlib import Path

from support import pdfs

_PICTURE = "612 0 0 792 0 0 cm BI /W 1 /H 1 /CS /G /BPC 8 ID x EI"


def folder_of(folder: Path, files: dict) -> Path:
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def pdf(*pages) -> bytes:
    """A page is a list of (x, y, size, text), with y from its foot, or None for one that is only a picture."""
    drawn = ("".join(pdfs.text(x, pdfs.HEIGHT - y, words, size) for x, y, size, words in page or []) for page in pages)
    return pdfs.document(*(content or _PICTURE for content in drawn))
