"""Printing. Text from documents and models can hold escape sequences, and none may reach the terminal."""

import re
import sys

# Control characters other than tab and newline, the overrides that reorder a line, and lone surrogates.
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """The text with each control character spelt out, such as `\\x1b`."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text.replace("\r\n", "\n"))


def say(text: str, err: bool = False) -> None:
    """Print a line as it is written: no markup, no wrapping, and no failure on a console that lacks a letter."""
    stream = sys.stderr if err else sys.stdout
    encoding = stream.encoding or "utf-8"
    stream.write(printable(text).encode(encoding, "backslashreplace").decode(encoding) + "\n")
    stream.flush()
