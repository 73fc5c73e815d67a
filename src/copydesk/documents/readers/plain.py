"""Plain text, located by line."""

import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from copydesk.documents.encoding import read_text
from copydesk.documents.legacy_fonts import convert, guess_font
from copydesk.documents.parts import Part
from copydesk.documents.readers.flow import read_flow
from copydesk.documents.readers.flow.elements import Element, Paragraph

_RULE = re.compile(r"\s*([=~_*^-])\1{2,}\s*")
_QUOTE_MARKS = re.compile(r"(?!>>> \w+[ .(].*[=(])(?: ?>(?![=\d]))+ ?")  # not ">5 years", nor a Python prompt
_GUTTER = re.compile(r"\S(?: {3,}|\t| \| )\s*\S")


def read(path: Path) -> Iterator[Part]:
    return read_flow(read_lines(read_text(path)), by_line=True)


def read_lines(text: str) -> list[Element]:
    """A paragraph for each run of lines that are quoted as deeply, and a heading for a line that is underlined."""
    lines = enumerate(convert(text, guess_font(text)).split("\n"), 1)
    elements: list[Element] = []
    for quoted, run in groupby(((number, *_unquote(line)) for number, line in lines), key=lambda line: line[1]):
        texts: list[str] = []
        first = 0
        for number, _, line in [*run, (0, 0, "")]:
            rule = _RULE.fullmatch(line)
            if rule and texts and _GUTTER.search(texts[-1]):  # it is part of a table
                texts.append(line)
            elif line.strip() and not rule:
                first = first if texts else number
                texts.append(line)
            elif texts:
                paragraph = Paragraph("\n".join(texts), quoted=quoted, lines=range(first, first + len(texts)))
                if rule and len(texts) == 1:
                    paragraph.role, paragraph.level = "heading", {"=": 1, "*": 1, "-": 2}.get(rule[1], 3)
                elements.append(paragraph)
                texts = []
    return elements


def _unquote(line: str) -> tuple[int, str]:
    marks = _QUOTE_MARKS.match(line)
    return (marks[0].count(">"), line[marks.end() :]) if marks else (0, line)
