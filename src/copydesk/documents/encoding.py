"""Bytes to text, in whichever encoding a person saved them."""

import unicodedata
from pathlib import Path

from copydesk.documents.files import Unreadable, catch_read_errors

_ENCODINGS = [  # Unicode and the Windows code pages
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp874", "cp932", "cp949", "gb18030", "big5"),
    *(f"cp{page}" for page in range(1250, 1259)),
]


def read_text(path: Path) -> str:
    """The file's text, in NFC and with `\\n` line ends, whatever its encoding. Raises Unreadable."""
    with catch_read_errors(path):
        data = path.read_bytes()
    text = data.decode("utf-8-sig", "replace")
    beyond_ascii = len(text.encode()) - len(text.encode("ascii", "ignore"))
    if "\0" not in text and beyond_ascii >= 5 * text.count("\ufffd"):
        return normalise(text)  # chardet would drop UTF-8 for one stray byte, and is slow to load
    import chardet

    encoding = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS)["encoding"]
    if encoding is None:
        raise Unreadable("is not text; save it again as UTF-8")
    return normalise(data.decode(encoding, "replace"))


def normalise(text: str) -> str:
    return unicodedata.normalize("NFC", text).replace("\r\n", "\n").replace("\r", "\n")
