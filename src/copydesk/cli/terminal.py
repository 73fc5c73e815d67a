"""Printing. Text from documents and models can hold escape sequences, and none may reach the terminal."""

import json
import os
import re
import sys
from pathlib import Path

from copydesk.errors import StorageError

# Control characters other than tab and newline, the overrides that reorder a line, and lone surrogates.
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """The text with each control character spelt out, such as `\\x1b`."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text.replace("\r\n", "\n"))


def to_json(value: object) -> str:
    """JSON that `say` prints unchanged. It has JSON's own escapes for what `say` would spell out in Python's."""
    text = json.dumps(value, ensure_ascii=(sys.stdout.encoding or "utf-8").lower() != "utf-8", indent=2, default=str)
    return _CONTROL.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def say(text: str, err: bool = False) -> None:
    """Print a line as it is written: no markup, no wrapping, and no failure on a console that lacks a letter."""
    stream = sys.stderr if err else sys.stdout
    encoding = stream.encoding or "utf-8"
    try:
        print(printable(text).encode(encoding, "backslashreplace").decode(encoding), file=stream, flush=True)
    except OSError as error:
        with Path(os.devnull).open("wb") as nowhere:  # or Python would fail on the same bytes at exit
            os.dup2(nowhere.fileno(), stream.fileno())
        if not err and not isinstance(error, BrokenPipeError):  # a reader that has had enough is no failure
            raise StorageError(f"Cannot print the result: {error.strerror}. Send it somewhere else.") from None
