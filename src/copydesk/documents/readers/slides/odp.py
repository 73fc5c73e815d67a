"""OpenDocument slides. anydoc gives no slide numbers to cite, and reads hidden slides."""

import re
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from copydesk.documents.locator import Box
from copydesk.documents.readers.characters import Look
from copydesk.documents.readers.flow.markup import Node, local_name, to_number
from copydesk.documents.readers.office.opendocument import OpenDocument
from copydesk.documents.readers.office.opendocument_styles import get_attributes
from copydesk.documents.readers.office.package import Package
from copydesk.documents.readers.slides.layout import Shape, Slide

_POINTS = {"cm": 72 / 2.54, "mm": 72 / 25.4, "in": 72, "pc": 12, "px": 0.75}
_TRANSLATION = re.compile(r"translate ?\(([^ ,)]+)[ ,]+([^ )]+)")
_FURNITURE = ("page-number", "date-time", "header")


def read_odp(path: Path) -> Iterator[Slide]:
    with closing(Package(path)) as package:
        document = OpenDocument(package)
        sizes = _read_page_sizes(document.shared)
        for page in document.content.iterfind("{*}body/*/{*}page"):
            own = get_attributes(page)
            classes = [get_attributes(node).get("class") for node in page]
            frames = page.iterfind("{*}notes/{*}frame")
            notes = [frame for frame in frames if get_attributes(frame).get("class") in ("notes", None)]
            yield Slide(
                *sizes.get(own.get("master-page-name", ""), (float("inf"), float("inf"))),
                shapes=list(_read_shapes(page, document)),
                notes=[element for frame in notes for element in document.read_shape(frame, Look())],
                is_hidden=document.styles.get("drawing-page", own.get("style-name", "")).get("visibility") == "hidden",
                is_cover="subtitle" in classes,
            )


def _read_shapes(parent: Node, document: OpenDocument) -> Iterator[Shape]:
    for node in parent:
        own = get_attributes(node)
        if local_name(node) in ("g", "a") and own.get("display", "always") in ("always", "screen"):
            yield from _read_shapes(node, document)
        elif "drawing" in node.tag and own.get("class") not in _FURNITURE and own.get("placeholder") != "true":
            moved = _TRANSLATION.search(own.get("transform", ""))
            left, top = map(
                _to_points, moved.groups() if moved else (own.get("x", own.get("x1")), own.get("y", own.get("y1")))
            )
            box = Box(left, top, left + _to_points(own.get("width")), top + _to_points(own.get("height")))
            yield Shape(box, list(document.read_shape(node, Look())), own.get("class") == "title")


def _read_page_sizes(root: Node | None) -> dict[str, tuple[float, float]]:
    """By the name of the master page."""
    if root is None:
        return {}
    layouts = {
        get_attributes(node.getparent())["name"]: get_attributes(node)
        for node in root.iterfind(".//{*}page-layout/{*}page-layout-properties")
    }
    return {
        master["name"]: (_to_points(layout["page-width"]), _to_points(layout["page-height"]))
        for master in map(get_attributes, root.iter("{*}master-page"))
        if "page-width" in (layout := layouts.get(master.get("page-layout-name", ""), {}))
    }


def _to_points(length: str | None) -> float:
    return to_number(length) * _POINTS.get((length or "")[-2:], 1)
