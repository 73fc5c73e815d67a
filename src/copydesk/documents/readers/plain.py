"""Plain text, located by line."""

import re
from collections.abc import Iterator
from pathlib import Path

from copydesk.documents.encoding import read_text
from copydesk.documents.locator import Locator
from copydesk.documents.parts import Block, Part
from copydesk.documents.readers.wrapping import unwrap

_RULE = re.compile(r"\s*([=~_*-])\1{2,}\s*")


def read(path: Path) -> Iterator[Part]:
    lines: list[tuple[str, Locator]] = []
    for number, match in enumerate(re.finditer(r"(?m)^.*$", read_text(path)), 1):
        line = match[0]
        rule = _RULE.fullmatch(line)
        if rule and len(lines) == 1:  # an underlined heading
            yield Block(*lines.pop(), "heading", level=1 if rule[1] == "=" else 2)
        elif line.strip() and not rule:
            lines.append((line, Locator(line=number)))
        elif lines:
            yield from unwrap(lines)
            lines = []
    yield from unwrap(lines)
