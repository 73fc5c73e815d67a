"""Parts of the documents as they are now: the passages around cited lines, and pictures of the pages they are on."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from copydesk.documents.files import stamp_of
from copydesk.documents.passage import Line, Passage
from copydesk.factcheck.figures.cited import split_row
from copydesk.render.originals import mark_of
from copydesk.render.pdf_pages import Mark, PagePicture, picture_pages
from copydesk.report.content import CitedLine
from copydesk.search.library import Library
from copydesk.server.core.documents import Documents
from copydesk.server.core.errors import Refused
from copydesk.text import one_line

_CANDIDATES = 50  # passages with a line's words, among which the line itself is looked for
_AROUND = 3  # passages before and after a cited one

Spot = tuple[int, int]  # a passage's place in its file, and where a line starts in it


@dataclass
class Excerpt:
    name: str
    passages: list[Passage] = field(default_factory=list)
    cited: dict[Spot, int] = field(default_factory=dict)  # the id of the cited line at each
    pictures: list[PagePicture] = field(default_factory=list)  # of a PDF, in place of the passages
    has_changed: bool = False  # some of the cited lines are no longer there
    next: int | None = None  # the `start` that gives what follows


class Excerpts:
    def __init__(self, documents: Documents) -> None:
        self._documents = documents

    def read(self, name: str, start: int = 0, page: int | None = None) -> Excerpt:
        self._open(name)
        passages, following = self._documents.passages(name, start, page)
        return Excerpt(name, passages, next=following)

    def around(self, name: str, lines: list[CitedLine]) -> Excerpt:
        """Where the lines stand. A query's total stands nowhere, so for that it is the start of the document."""
        path = self._documents.path(name)
        if path.suffix.lower() == ".pdf" and all(line.place.box for line in lines):
            marks = tuple(map(mark_of, lines))
            pictures = _picture_pages(path, stamp_of(path), marks)
            drawn = {mark for picture in pictures for mark in picture.boxes}
            return Excerpt(name, pictures=pictures, has_changed=drawn != set(marks))
        library = self._open(name)
        spots = {line.id: _find_line(library, name, line) for line in lines}
        cited = {spot: id for id, spot in spots.items() if spot}
        has_changed = any(not spots[line.id] and not line.place.query for line in lines)
        passages = {
            passage.position: passage
            for at in sorted({at for at, _ in cited} or {0})
            for passage in library.passages(name, max(0, at - _AROUND), at + _AROUND + 1)
        }
        return Excerpt(name, list(passages.values()), cited, has_changed=has_changed)

    def find_evidence(self, evidence: str) -> tuple[str, CitedLine]:
        """The document and the line that one of a verdict's `evidence` shows, as "file, place (context): text"."""
        names = [each.name for each in self._documents.list().documents if evidence.startswith(f"{each.name}, ")]
        for name in names:
            for passage, line in _lines_like(self._open(name), name, evidence.removeprefix(name)):
                is_there = evidence.startswith((f"{name}, {line.locator} (", f"{name}, {line.locator}:"))
                if is_there and evidence.endswith(f": {one_line(line.text)}"):
                    return name, CitedLine(id=0, place=line.place, passage=passage.text, start=line.start, end=line.end)
        raise Refused("not_found", "That line is no longer among the documents. Check the document again.")

    def _open(self, name: str) -> Library:
        library = self._documents.library(name)
        if not library.has(name):
            raise Refused("unreadable", f"{name} {library.unreadable.get(name, 'is empty')}.")
        return library


@lru_cache(maxsize=64)
def _picture_pages(path: Path, stamp: str, marks: tuple[Mark, ...]) -> list[PagePicture]:
    return picture_pages({path: marks})[path]


def _lines_like(library: Library, name: str, text: str) -> Iterator[tuple[Passage, Line]]:
    return ((passage, line) for passage in library.search(text, _CANDIDATES, [name]) for line in passage.lines())


def _find_line(library: Library, name: str, cited: CitedLine) -> Spot | None:
    """Of several lines with its text, the one at its place. A query's row is the one row that has all its cells."""
    candidates = _lines_like(library, name, cited.text)
    if cited.place.query:
        cells = set(split_row(cited.text))
        found = [(passage, line) for passage, line in candidates if cells <= set(split_row(line.text))]
        found = found if len(found) == 1 else []
    else:
        found = [(passage, line) for passage, line in candidates if line.text == cited.text]
        if len(found) != 1 and not any(line.place == cited.place for _, line in found):
            same = (passage for passage in library.passages(name) if cited.text in passage.text)
            found = [(passage, line) for passage in same for line in passage.lines() if line.text == cited.text]
        found.sort(key=lambda each: (each[1].place != cited.place, each[0].text != cited.passage))
    return next(((passage.position[0], line.start) for passage, line in found), None)
