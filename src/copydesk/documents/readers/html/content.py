"""What single elements of a page show: form fields, equations, and the furniture that is no part of its text."""

import base64
import io
import re
from itertools import islice
from xml.etree.ElementTree import Element as Node

from copydesk.documents.readers.characters import show_tick
from copydesk.documents.readers.flow.elements import NARROWEST_PICTURE, Picture
from copydesk.documents.readers.flow.equations import UNREAD_EQUATION, read_mathml
from copydesk.text import one_line

_NOT_TEXT = {"head", "title", "script", "style", "noscript", "template", "svg", "iframe", "rt", "rp", "datalist", "xml"}
_NOT_TEXT |= {
    "video",
    "audio",
    "canvas",
    "object",
    "noembed",
}  # their text is for browsers that lack them
_NOT_FILLED_IN = {"hidden", "password", "submit", "reset", "button", "image", "search", "file"}
_NOTE_MARK = re.compile(r"\[[^\]]{1,20}\]|↑")  # "[12]", "[edit]"
_SHORTEST_MENU, _LONGEST_MENU_ENTRY = 5, 40
_SMALL = 12  # elements in something that is looked at as a whole


def is_not_text(node: Node) -> bool:
    return node.tag in _NOT_TEXT


def is_furniture(node: Node, in_cell: bool) -> bool:
    """Whether it is a menu, a button, or a link to a note."""
    if node.tag == "nav" or node.get("role") == "navigation":
        return True
    if node.tag == "button" or (node.tag == "input" and node.get("role") == "button"):
        return "aria-expanded" not in node.attrib  # one that unfolds a section is that section's name
    if node.tag in ("sup", "a", "span") and _NOTE_MARK.fullmatch(_read_small(node)):
        return node.tag == "sup" or next(node.iter("a"), None) is not None
    return node.tag == "ul" and len(node) >= _SHORTEST_MENU and not in_cell and all(map(_is_short_link, node))


def read_whole(node: Node, in_cell: bool) -> str | None:
    """The text of an element that shows something other than its content. None for any other element."""
    kind = node.get("type", "").lower()
    if node.tag == "input" and kind in ("checkbox", "radio"):
        return f" {show_tick('checked' in node.attrib)} "
    if node.tag == "input":
        return "" if kind in _NOT_FILLED_IN else f" {node.get('value', '')} "
    if node.tag == "select":
        return f" {', '.join(each.text or '' for each in node.iter('option') if 'selected' in each.attrib)} "
    if node.tag == "img":  # in a cell, a small picture may be the value: a tick, a cross, "Yes"
        return node.get("alt", "") if in_cell and len(node.get("alt", "")) <= 3 else ""
    if node.tag == "math":
        try:
            return read_mathml(node)
        except RecursionError:
            return UNREAD_EQUATION
    return None


def read_embedded_picture(node: Node) -> Picture | None:
    """The picture that an <img> holds in its address, unless it is an icon. Any other is a file of its own."""
    head, _, encoded = node.get("src", "").partition(";base64,")
    if not (head.startswith("data:image/") and encoded):
        return None
    from PIL import Image

    try:
        data = base64.b64decode(encoded)
        with Image.open(io.BytesIO(data), formats=["PNG", "JPEG", "WEBP", "BMP"]) as picture:
            return Picture(data) if picture.width >= NARROWEST_PICTURE else None
    except (OSError, ValueError, Image.DecompressionBombError):
        return None


def has_text(node: Node) -> bool:
    return any(
        text.strip()
        for each in node.iter()
        if not is_not_text(each)
        for text in [each.text or "", *(child.tail or "" for child in each)]
    )


def _is_short_link(item: Node) -> bool:
    link = item.find("a")
    return link is not None and 0 < len(_read_small(item)) == len(_read_small(link)) < _LONGEST_MENU_ENTRY


def _read_small(node: Node) -> str:
    is_small = next(islice(node.iter(), _SMALL, None), None) is None
    return one_line("".join(node.itertext())) if is_small else ""
