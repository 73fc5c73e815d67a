"""What the catalogue knows of a document without opening it."""

from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath
from typing import NamedTuple

from copydesk.documents.parts import Part, Table
from copydesk.documents.passage import HEADING_SEPARATOR, Passage
from copydesk.documents.readers import READERS

LONG_TABLE = 100  # rows; outside a spreadsheet, a shorter table is read rather than queried
_MOST_TABLES = 12
_MOST_COLUMNS = 40


class Profile(NamedTuple):
    title: str = ""  # with the date, and for a mail its sender
    pages: int = 0  # or slides
    characters: int = 0
    tables: tuple[tuple[str, list[str], int], ...] = ()  # the name, columns and number of rows of each that SQL reads


def is_spreadsheet(file: str) -> bool:
    return READERS.get(PurePosixPath(file).suffix.lower()) == "sheets"


def is_queryable(file: str, first: Table, rows: int) -> bool:
    """Whether SQL reads the table that begins with this piece. A chart's figures have no row, and repeat the cells."""
    return bool(first.rows[0].locator.row) if is_spreadsheet(file) else rows >= LONG_TABLE and any(first.columns)


class Profiler:
    """Makes a file's Profile while its parts and passages go by."""

    def __init__(self, file: str) -> None:
        self._file = file
        self._title: str | None = None
        self._pages = self._characters = 0
        self._tables: list[tuple[Table, int]] = []

    def collect(self, parts: Iterable[Part]) -> Iterator[Part]:
        for part in parts:
            if isinstance(part, Table) and part.rows:
                first, rows = (
                    self._tables.pop() if part.continued and self._tables else (part._replace(rows=part.rows[:1]), 0)
                )
                self._tables.append((first, rows + len(part.rows)))
            yield part

    def add(self, passage: Passage) -> None:
        if self._title is None:
            self._title = HEADING_SEPARATOR.join(passage.shared_context)
        self._pages = max(self._pages, passage.place.page, passage.place.slide)
        self._characters += len(passage.text)

    def profile(self) -> Profile:
        tables = [
            (first.name, first.columns[:_MOST_COLUMNS], rows)
            for first, rows in self._tables
            if is_queryable(self._file, first, rows)
        ]
        return Profile(self._title or "", self._pages, self._characters, tuple(tables[:_MOST_TABLES]))
