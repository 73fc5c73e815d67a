"""`copydesk read`: a file's lines as the crew sees them, so that a person can check the reading."""

import re
import textwrap
from collections.abc import Iterable, Iterator
from itertools import groupby, islice
from pathlib import Path
from typing import Annotated

import typer

from copydesk.cli.reading_progress import reading_progress
from copydesk.cli.terminal import say, to_json
from copydesk.documents.passage import HEADING_SEPARATOR, Line
from copydesk.errors import ConfigError

_PAGES = re.compile(r"\s*(\d{1,9})\s*(?:[-–]\s*(\d{1,9})\s*)?")
_AT_A_TIME = 1000  # lines, since a large file has millions


def read(
    file: Annotated[Path, typer.Argument(help="A document of any type that Copydesk reads.")],
    pages: Annotated[str | None, typer.Option(metavar="A-B", help="Only these pages or slides, such as 3-5.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print a JSON list of the lines.")] = False,
) -> None:
    """Show a file as the crew sees it. Each line comes with its place and its context."""
    from copydesk.config.project import open_project
    from copydesk.documents.chunking import chunk
    from copydesk.documents.document import load_document
    from copydesk.documents.files import Unreadable
    from copydesk.documents.gaps import Gaps
    from copydesk.search.pruning import prune_cache

    open_project()
    wanted, gaps = _parse_pages(pages) if pages is not None else None, Gaps()
    try:
        with reading_progress() as on_progress:
            on_progress(0, 1)
            parts = load_document(file.expanduser()).parts()
    except Unreadable as error:
        raise ConfigError(f"{file} {error}.") from error
    every = (line for passage in chunk(file.name, gaps.collect(parts)) for line in passage.lines())
    lines = _keep_pages(every, wanted, file) if wanted else every
    output = _as_json(lines) if as_json else _lay_out(lines)
    while printed := list(islice(output, _AT_A_TIME)):
        say("\n".join(printed))
    for what in gaps.omitted():
        say(f"Left out: {what}.", err=True)
    for places, cause in gaps.unread().items():
        say(f"Not read: {file.name} ({places}) {cause}.", err=True)
    prune_cache()


def _parse_pages(text: str) -> range:
    found = _PAGES.fullmatch(text)
    if not found or not 1 <= int(found[1]) <= int(found[2] or found[1]):
        raise ConfigError(f"--pages takes one page or a range, such as 3 or 3-5, not {text!r}.")
    return range(int(found[1]), int(found[2] or found[1]) + 1)


def _keep_pages(lines: Iterable[Line], pages: range, file: Path) -> Iterator[Line]:
    last = 0
    for line in lines:
        page = line.place.page or line.place.slide
        last = max(last, page)
        if page in pages:
            yield line
    if not last:
        raise ConfigError(f"{file} is not read by page or by slide. Leave out --pages.")
    if last < pages.start:
        raise ConfigError(f"The text of {file} ends on page {last}. Give --pages from 1 to {last}.")


def _as_json(lines: Iterable[Line]) -> Iterator[str]:
    held = "["
    for line in lines:
        yield held if held == "[" else f"{held},"
        held = textwrap.indent(to_json({"text": line.text, "locator": line.locator, "context": line.context}), "  ")
    yield f"{held}\n]"


def _lay_out(lines: Iterable[Line]) -> Iterator[str]:
    """Lines that share a context stand under it, and lines that share a place stand under that."""
    for number, (context, alike) in enumerate(groupby(lines, key=lambda line: line.context)):
        if number:
            yield ""
        if context:
            yield f"[{HEADING_SEPARATOR.join(context)}]"
        for locator, together in groupby(alike, key=lambda line: line.locator):
            label = f"  {locator}: "
            for line in together:
                yield label + line.text
                label = " " * min(len(label), 12)
