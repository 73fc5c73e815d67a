"""Bytes to text, in whichever encoding a person saved them."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TextIO

from copydesk.documents.files import Unreadable, catch_read_errors

_ENCODINGS = [  # Unicode and the Windows code pages
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp874", "cp932", "cp949", "gb18030", "big5"),
    *(f"cp{page}" for page in range(1250, 1259)),
]
_SAMPLE_BYTES = 200_000
_FENCE = re.compile(r"```\w*\s*")
# A byte that is €, £ or ¥ in Western Europe, and is no part of a word.
_CURRENCY_SIGN = re.compile(rb"(?<![A-Za-z\x80-\xff])[\x80\xa3\xa5](?=(?:[km]|bn)?(?![A-Za-z\x80-\xff]))")


def read_text(path: Path) -> str:
    """The file's text, in NFC and with `\\n` line ends, whatever its encoding. Raises Unreadable."""
    with catch_read_errors(path), open_text(path) as file:
        return normalise(file.read())


def decode_text(data: bytes) -> str:
    """The same for text from inside a file, such as a mail's body that names no encoding."""
    return normalise(data.decode(_detect_encoding(data), "replace"))


def open_text(path: Path) -> TextIO:
    """The file, to be read a line at a time."""
    return path.open(encoding=_detect_encoding(_take_sample(path)), errors="replace")


def drop_fences(lines: Iterable[str]) -> Iterator[str]:
    """Data that was pasted from a chat stands between Markdown's fences. They become empty lines."""
    rest = iter(lines)
    first = next(rest, "")
    if not _FENCE.fullmatch(first):
        return chain([first], rest)
    return ("\n" if _FENCE.fullmatch(line) else line for line in chain([first], rest))


def normalise(text: str) -> str:
    return unicodedata.normalize("NFC", text).replace("\r\n", "\n").replace("\r", "\n")


def _take_sample(path: Path) -> bytes:
    """The file's start, and its first lines that are not ASCII, since only those tell encodings apart."""
    with path.open("rb") as file:
        sample = file.read(_SAMPLE_BYTES)
        if b"\0" in sample:  # UTF-16 cannot be cut at a line feed
            return sample
        file.seek(0)
        lines = bytearray()
        for line in iter(partial(file.readline, _SAMPLE_BYTES), b""):
            if not line.isascii():
                lines += line
            if len(lines) > _SAMPLE_BYTES:
                break
        return bytes(lines)


def _detect_encoding(sample: bytes) -> str:
    text = sample.decode("utf-8-sig", "replace")
    beyond_ascii = len(text.encode()) - len(text.encode("ascii", "ignore"))
    may_be_utf16 = "\0" in text and ("\ufffd" in text or text.count("\0") > len(text) / 40)  # one NUL may be a stray
    if not may_be_utf16 and beyond_ascii >= 5 * text.count("\ufffd"):
        return "utf-8-sig"  # chardet would drop UTF-8 for one stray byte, and is slow to load
    import chardet

    # chardet goes by letters, and in a list of prices would read £5 as Ł5.
    signs = b"" if "\0" in text else b"".join(set(_CURRENCY_SIGN.findall(sample)))
    fitting = [name for name in _ENCODINGS if signs.decode(name, "replace") == signs.decode("cp1252")]
    encoding = chardet.detect(sample, max_bytes=len(sample) + 1, include_encodings=fitting)["encoding"]
    if encoding is None:
        raise Unreadable("is not text; save it again as UTF-8")
    return encoding
