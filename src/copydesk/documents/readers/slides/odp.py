"""OpenDocument slides. anydoc gives no slide numbers to cite, and reads hidden slides."""

import re
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from copydesk.documents.locator import Box
from copydesk.documents.readers.characters import Look
from copydesk.documents.readers.flow.elements import Element, Picture
from copydesk.documents.readers.flow.markup import Node, local_name, to_number
from copydesk.documents.readers.office.opendocument import OpenDocument
from copydesk.documents.readers.office.opendocument_styles import get_attributes
from copydesk.documents.readers.office.package import Package
from copydesk.documents.readers.slides.layout import Setting, Shape, Slide
from copydesk.documents.readers.slides.visibility import EVERYWHERE, find_paper, is_opaque_picture

_POINTS = {"cm": 72 / 2.54, "mm": 72 / 25.4, "in": 72, "pc": 12, "px": 0.75}
_TRANSLATION = re.compile(r"translate ?\(([^ ,)]+)[ ,]+([^ )]+)")
_RECTANGLES = ("rectangle", "round-rectangle", "ooxml-rect", "ooxml-roundRect")
_ALIGNMENTS = {"center": 0.5, "middle": 0.5, "end": 1, "right": 1, "bottom": 1}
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
                shapes=list(map(_PageReader(page, document).read, _list_shapes(page))),
                notes=[element for frame in notes for element in document.read_shape(frame, Look())],
                is_hidden=document.styles.get("drawing-page", own.get("style-name", "")).get("visibility") == "hidden",
                is_cover="subtitle" in classes,
            )


class _PageReader:
    def __init__(self, page: Node, document: OpenDocument) -> None:
        self._document = document
        self._animated = {get_attributes(node).get("targetElement") for node in page.iterfind("{*}par//*")} - {None}
        masters = () if document.shared is None else document.shared.iter("{*}master-page")
        name = get_attributes(page).get("master-page-name")
        pages = [page, *(master for master in masters if get_attributes(master).get("name") == name)]
        styles = (document.styles.get("drawing-page", get_attributes(each).get("style-name", "")) for each in pages)
        is_white = all(
            style.get("fill", "none") == "none" or (style["fill"], style.get("fill-color")) == ("solid", "#ffffff")
            for style in styles
        )
        painted = (node for each in pages for node in _list_shapes(each) if self._is_painted(node))
        self._painted = [EVERYWHERE if _is_turned(node) else _read_box(node) for node in painted]
        self._painted += [] if is_white else [EVERYWHERE]

    def read(self, node: Node) -> Shape:
        own, box = get_attributes(node), _read_box(node)
        elements = list(self._document.read_shape(node, Look(), find_paper(box, self._painted)))
        stays = not any(get_attributes(each).get("id") in self._animated for each in (node, *node.iterancestors()))
        setting = self._read_setting(node)
        is_solid = self._is_solid(node, elements)
        return Shape(box, elements, own.get("class") == "title", is_solid, setting, stays and not _is_turned(node))

    def _read_setting(self, node: Node) -> Setting | None:
        style, paragraphs = self._find_style(node), list(node.iter("{*}p"))
        is_stretched = style.get("textarea-horizontal-align", "justify") == "justify"
        if not paragraphs or not is_stretched or not all("".join(each.itertext()) for each in paragraphs[:-1]):
            return None
        style |= self._document.styles.get("paragraph", get_attributes(paragraphs[0]).get("style-name", ""))
        across, down = (_ALIGNMENTS.get(style.get(name, ""), 0) for name in ("text-align", "textarea-vertical-align"))
        gap = _to_points(style.get("margin-top")) + _to_points(style.get("margin-bottom"))
        return Setting(across, down, style.get("wrap-option") != "no-wrap", gap / to_number(style.get("font-size"), 24))

    def _find_style(self, node: Node) -> dict[str, str]:
        name, styles = get_attributes(node).get("style-name", ""), self._document.styles
        return styles.get("graphic", name) | styles.get("presentation", name)

    def _is_painted(self, node: Node) -> bool:
        has_content = any(local_name(child) in ("image", "object", "object-ole", "table") for child in node)
        return (
            has_content or self._find_style(node).get("fill", "none" if local_name(node) == "frame" else "") != "none"
        )

    def _is_solid(self, node: Node, elements: list[Element]) -> bool:
        style = self._find_style(node)
        is_clear = any(to_number(style.get(name), 100) < 95 for name in ("opacity", "image-opacity"))
        if is_clear or style.get("opacity-name") or get_attributes(node).get("display") in ("none", "printer"):
            return False
        if pictures := [each for each in elements if isinstance(each, Picture)]:
            return is_opaque_picture(pictures[0].data)
        forms = [get_attributes(each).get("type") for each in node.iterchildren("{*}enhanced-geometry")]
        is_box = local_name(node) in ("rect", "frame") or any(form in _RECTANGLES for form in forms)
        return is_box and style.get("fill") in ("solid", "gradient")


def _list_shapes(parent: Node) -> Iterator[Node]:
    """In the order in which they are drawn."""
    for node in parent:
        own = get_attributes(node)
        if local_name(node) in ("g", "a") and own.get("display", "always") in ("always", "screen"):
            yield from _list_shapes(node)
        elif "drawing" in node.tag and own.get("class") not in _FURNITURE and own.get("placeholder") != "true":
            yield node


def _is_turned(node: Node) -> bool:
    return "transform" in get_attributes(node)


def _read_box(node: Node) -> Box:
    own = get_attributes(node)
    moved = _TRANSLATION.search(own.get("transform", ""))
    left, top = map(_to_points, moved.groups() if moved else (own.get("x", own.get("x1")), own.get("y", own.get("y1"))))
    return Box(left, top, left + _to_points(own.get("width")), top + _to_points(own.get("height")))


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
