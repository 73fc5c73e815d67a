"""The way from each citation to its original, for run.html: a link to the place, and pictures of a PDF's pages."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from copydesk.documents.locator import Box
from copydesk.errors import CopydeskError
from copydesk.render.pdf_pages import Mark, PagePicture, picture_pages
from copydesk.report.content import Citation, CitedLine, Report
from copydesk.search.listing import list_documents

MOST_WHOLE_PAGES = 24  # with more, each is cropped to its marks
MOST_PAGES = 150  # the citations after these have only their link


class MarkedPage(NamedTuple):
    picture: int  # its place in `Originals.pictures`
    boxes: list[tuple[int, Box]]  # each with its line's id


@dataclass
class Original:
    link: str = ""  # empty if the file has gone
    pages: list[MarkedPage] = field(default_factory=list)
    has_changed: bool = False  # a PDF that no longer has all the lines on their pages


@dataclass
class Originals:
    by_citation: dict[int, Original] = field(default_factory=dict)
    pictures: list[PagePicture] = field(default_factory=list)


def mark_of(line: CitedLine) -> Mark:
    return Mark(line.place.page, line.place.box, line.text)


def find_originals(report: Report, documents: Path) -> Originals:
    """`documents` is the run's folder of documents, or its one file."""
    paths = _list_paths(documents) if report.citations else {}
    marks = _choose_marks(report, paths)
    is_cropped = sum(len({mark.page for mark in each}) for each in marks.values()) > MOST_WHOLE_PAGES
    try:
        drawn = picture_pages(marks, is_cropped)
    except CopydeskError:  # no worker can start, or the cache cannot be written; the report matters more
        drawn, marks = {}, {}
    found = Originals()
    places: dict[tuple[Path, Mark], int] = {}
    for file in marks:
        for picture in drawn[file]:
            places |= {(file, mark): len(found.pictures) for mark in picture.boxes}
            found.pictures.append(picture)
    for citation in report.citations:
        if re.match("https?://", citation.file):
            found.by_citation[citation.number] = Original(citation.file + _fragment(citation))
        elif path := paths.get(citation.file):
            original = found.by_citation[citation.number] = Original(path.as_uri() + _fragment(citation))
            boxes: dict[int, list[tuple[int, Box]]] = defaultdict(list)
            for line in citation.lines:
                if (at := places.get((path, mark_of(line)))) is not None:
                    boxes[at] += [(line.id, box) for box in found.pictures[at].boxes[mark_of(line)]]
                elif mark_of(line) in marks.get(path, []):
                    original.has_changed = True
            original.pages = [MarkedPage(*each) for each in boxes.items()]
        elif citation.file:
            found.by_citation[citation.number] = Original()
    return found


def _list_paths(documents: Path) -> dict[str, Path]:
    try:
        return {name: Path(path) for name, path in list_documents(documents).paths.items()}
    except CopydeskError:
        return {}


def _choose_marks(report: Report, paths: dict[str, Path]) -> dict[Path, list[Mark]]:
    marks: dict[Path, list[Mark]] = defaultdict(list)
    pages: set[tuple[Path, int]] = set()
    for citation in report.citations:
        if (path := paths.get(citation.file)) and path.suffix.lower() == ".pdf":
            for line in (each for each in citation.lines if each.place.page):
                if len(pages) < MOST_PAGES or (path, line.place.page) in pages:
                    pages.add((path, line.place.page))
                    marks[path].append(mark_of(line))
    return dict(marks)


def _fragment(citation: Citation) -> str:
    place = citation.place
    return f"#page={place.page}" if place.page and not place.attachment else ""
