"""`copydesk read`: a file's lines as the crew sees them, so that a person can check the reading."""

import json
import re
import sys
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path
from typing import Annotated

import typer

from copydesk.cli.terminal import printable, say
from copydesk.documents.locator import Locator
from copydesk.documents.parts import Omission, Part, UnreadPart
from copydesk.documents.passage import HEADING_SEPARATOR, Line
from copydesk.errors import ConfigError

_PAGES = re.compile(r"\s*(\d{1,9})\s*(?:[-–]\s*(\d{1,9})\s*)?")


def read(
    file: Annotated[Path, typer.Argument(help="A document of any type that Copydesk reads.")],
    pages: Annotated[str | None, typer.Option(metavar="A-B", help="Only these pages or slides, such as 3-5.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print a JSON list of the lines.")] = False,
) -> None:
    """Show the lines of a file as the crew sees them, each with its place and its context."""
    from copydesk.documents.chunking import chunk
    from copydesk.documents.files import Unreadable
    from copydesk.documents.readers import read_parts

    wanted = _parse_pages(pages) if pages else None
    try:
        parts = list(read_parts(file))
    except Unreadable as error:
        raise ConfigError(f"{file} {error}.") from error
    lines = [line for passage in chunk(file.name, parts) for line in passage.lines() if _is_on(line.place, wanted)]
    if as_json:
        say_json([{"text": line.text, "locator": line.locator, "context": line.context} for line in lines])
    else:
        say("\n".join(_lay_out(lines)))
    for note in dict.fromkeys(_notes(file, parts)):
        say(note, err=True)


def say_json(value: object) -> None:
    """Print JSON, with escapes where the console lacks a letter."""
    text = json.dumps(value, ensure_ascii=False, indent=2)
    is_safe = (sys.stdout.encoding or "utf-8").lower() == "utf-8" and printable(text) == text
    say(text if is_safe else json.dumps(value, indent=2))


def _parse_pages(text: str) -> range:
    found = _PAGES.fullmatch(text)
    if not found or not 1 <= int(found[1]) <= int(found[2] or found[1]):
        raise ConfigError(f"--pages takes one page or a range, such as 3 or 3-5, not {text!r}.")
    return range(int(found[1]), int(found[2] or found[1]) + 1)


def _is_on(place: Locator, pages: range | None) -> bool:
    return pages is None or (place.page or place.slide) in pages


def _lay_out(lines: Iterable[Line]) -> Iterator[str]:
    for context, alike in groupby(lines, key=lambda line: line.context):
        yield f"\n[{HEADING_SEPARATOR.join(context)}]" if context else ""
        yield from (f"  {line.locator}: {line.text}" for line in alike)


def _notes(file: Path, parts: Iterable[Part]) -> Iterator[str]:
    for part in parts:
        if isinstance(part, Omission):
            yield f"Left out: {part.what} ({part.locator})."
        elif isinstance(part, UnreadPart):
            yield f"Not read: {file.name} ({part.locator}) {part.cause}."
