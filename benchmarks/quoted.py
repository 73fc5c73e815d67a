"""What Copydesk would quote from a PDF, for the benchmarks of tables. It works with release 0.1.0 too."""

import re
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple


class Quoted(NamedTuple):
    text: str
    context: str

    @property
    def cells(self) -> list[tuple[str, str]]:
        """The headers and values of `Header: value; Header: value`. A value with no header has ""."""
        return [(header, value) for header, _, value in (cell.rpartition(": ") for cell in self.text.split("; "))]


def read_pages(path: Path) -> dict[int, list[Quoted]]:
    """The lines of each page."""
    try:
        from copydesk.documents.readers import read_file

        lines = [(line, " ".join(line.context)) for passage in read_file(path) for line in passage.lines()]
    except ModuleNotFoundError:
        from copydesk.sources.readers import read_file

        lines = [(line, passage.heading) for passage in read_file(path) for line in passage.quotes()]
    pages = defaultdict(list)
    for line, context in lines:
        pages[int(re.search(r"\d+", line.locator)[0])].append(Quoted(line.text, context))
    return pages


def digits(figure: str) -> str:
    """A figure's digits and sign, without its currency, its spaces or the mark of a note."""
    number = re.sub(r"[^0-9.,]", "", figure).strip(".,")
    return f"-{number}" if number and re.match(r"[^0-9]*[(−–-]", figure) else number
