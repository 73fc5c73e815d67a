"""Small helpers for plain text."""

import os
import re
import shlex
import unicodedata
from collections.abc import Iterable

_INVISIBLE = re.compile(
    "\x1b\\[[0-9;]*m|[\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u200b\u202a-\u202e\u2060-\u2069\ufeff\ud800-\udfff\ufffe\uffff]"
)


def visible(text: str) -> str:
    """The text without control characters, which Word refuses, and the overrides that reorder a line."""
    return _INVISIBLE.sub(lambda found: " " if found[0].isspace() else "", text)


def one_line(text: str) -> str:
    """One line of NFC text, without control characters."""
    if not text.isprintable() or "  " in text:
        text = " ".join(visible(text).split())
    return unicodedata.normalize("NFC", text.strip())


def shell_word(text: str) -> str:
    """The text as one word of a command for the user to type. On Windows, cmd.exe knows only double quotes."""
    if os.name != "nt":
        return shlex.quote(text)
    return text if re.fullmatch(r"[\w.:/\\~-]+", text) else '"{}"'.format(text.replace('"', '""'))


def numbered(lines: Iterable[str]) -> str:
    return "\n".join(f"{number}. {line}" for number, line in enumerate(lines, 1))
