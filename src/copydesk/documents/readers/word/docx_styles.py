"""The styles and the numbering of a DOCX file."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from copydesk.documents.readers.characters import BLACK, WHITE, Look, show
from copydesk.documents.readers.flow.markup import Node, to_number
from copydesk.documents.readers.flow.numbering import ListCounter, ListLevel, WordList
from copydesk.documents.readers.office.package import SHIFTS

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
VALUE = W + "val"

_SWITCHES = {W + "b": "bold", W + "vanish": "hidden", W + "strike": "struck", W + "dstrike": "struck"}
_PENS = {"black": BLACK, "white": WHITE}
_NUMERALS = {
    "bullet": "",
    "decimalZero": "01",
    "lowerLetter": "a",
    "upperLetter": "A",
    "lowerRoman": "i",
    "upperRoman": "I",
}


def get_value(node: Node | None, *path: str) -> str | None:
    """The `w:val` of the descendant at this path."""
    for name in path:
        node = None if node is None else next(node.iterchildren(W + name), None)
    return None if node is None else str(node.get(VALUE, ""))


def is_on(value: str | None) -> bool:
    return value not in (None, "0", "false", "off")


def apply_properties(look: Look, properties: Node | None) -> Look:
    """The look after a `w:rPr`."""
    changes: dict[str, object] = {}
    pen = ""
    for each in () if properties is None else properties:
        tag, value = each.tag, each.get(VALUE, "")
        if name := _SWITCHES.get(tag):
            changes[name] = changes.get(name) or is_on(value)
        elif tag == W + "sz":
            changes["size"] = to_number(value) / (1 if value.endswith("pt") else 2)
        elif tag == W + "rFonts":
            if each.get(W + "hAnsiTheme") or each.get(W + "hAnsi") or each.get(W + "ascii"):
                changes["font"] = "" if each.get(W + "hAnsiTheme") else each.get(W + "hAnsi") or each.get(W + "ascii")
        elif tag == W + "vertAlign":
            changes["shift"] = SHIFTS.get(value, 0)
        elif tag == W + "position":
            changes["lifted"] = to_number(value) > 0
        elif tag == W + "color":
            changes["color"] = "" if value == "auto" else value.upper()
        elif tag == W + "shd":
            changes["fill"] = read_fill(each, look.fill)
        elif tag == W + "highlight" and value != "none":
            pen = _PENS.get(value, value)
    look = look._replace(**changes)  # type: ignore[arg-type]
    return look.highlight(pen) if pen else look


def read_fill(shading: Node | None, behind: str) -> str:
    if shading is None or shading.get(VALUE) == "nil":
        return behind
    if shading.get(VALUE) != "clear":
        return ""  # a pattern
    fill = shading.get(W + "fill", "auto")
    return behind if fill == "auto" else str(fill).upper()


class Styles:
    def __init__(self, root: Node | None) -> None:
        styles = [] if root is None else root.findall(W + "style")
        self._styles = {style.get(W + "styleId"): style for style in styles if style.get(W + "styleId")}
        defaults = [each for each in styles if each.get(W + "type") == "paragraph" and is_on(each.get(W + "default"))]
        self.default_id: str = defaults[-1].get(W + "styleId") if defaults else ""
        self.base = apply_properties(Look(), None if root is None else root.find(f"{W}docDefaults/*/{W}rPr"))
        self.apply = cache(self._apply)
        self.get = cache(self._get)

    def name(self, style_id: str) -> str:
        return get_value(self._styles.get(style_id), "name") or ""

    def _get(self, style_id: str, *path: str) -> str | None:
        """A value that the style has or inherits."""
        values = (get_value(style, *path) for style in self._lineage(style_id))
        return next((value for value in values if value is not None), None)

    def _apply(self, look: Look, style_id: str) -> Look:
        for style in reversed(list(self._lineage(style_id))):
            look = look._replace(fill=read_fill(style.find(f"{W}pPr/{W}shd"), look.fill))
            look = apply_properties(look, style.find(W + "rPr"))
        return look

    def _lineage(self, style_id: str | None) -> Iterator[Node]:
        seen = set()
        while style_id not in seen and (style := self._styles.get(style_id)) is not None:
            seen.add(style_id)
            yield style
            style_id = get_value(style, "basedOn")


class Numbering:
    """Lists that share a definition share their count in Word. anydoc counts each apart, and so misnumbers clauses."""

    def __init__(self, root: Node | None, styles: Styles) -> None:
        nodes = [] if root is None else list(root)
        self._styles = styles
        self._definitions = {each.get(W + "abstractNumId"): each for each in nodes if each.tag == W + "abstractNum"}
        self._lists = {each.get(W + "numId"): each for each in nodes if each.tag == W + "num"}
        self._counters: dict[str | None, ListCounter] = defaultdict(ListCounter)
        self._find_list = cache(self._read_list)

    def advance(self, properties: Node | None, style_id: str) -> tuple[str, int | None]:
        """The label and the depth of the next paragraph, which has these properties. No depth if it is in no list."""
        list_id = get_value(properties, "numPr", "numId") or self._styles.get(style_id, "pPr", "numPr", "numId")
        if list_id not in self._lists:
            return "", None
        level = get_value(properties, "numPr", "ilvl") or self._styles.get(style_id, "pPr", "numPr", "ilvl")
        return self._find_list(list_id).advance(min(max(int(to_number(level)), 0), 8))

    def _read_list(self, list_id: str) -> WordList:
        shared_id = get_value(self._lists[list_id], "abstractNumId")
        if linked := get_value(self._definitions.get(shared_id), "numStyleLink"):
            shared_id = get_value(self._lists.get(self._styles.get(linked, "pPr", "numPr", "numId")), "abstractNumId")
        definition = self._definitions.get(shared_id)
        nodes = [*([] if definition is None else definition.iter(W + "lvl")), *self._lists[list_id].iter(W + "lvl")]
        levels = {int(to_number(node.get(W + "ilvl"))): _read_level(node) for node in nodes}
        restarts = {
            int(to_number(override.get(W + "ilvl"))): int(to_number(start))
            for override in self._lists[list_id].iter(W + "lvlOverride")
            if (start := get_value(override, "startOverride"))
        }
        levels |= {depth: levels[depth]._replace(start=start) for depth, start in restarts.items() if depth in levels}
        return WordList(self._counters[shared_id], levels, restarts)


def _read_level(node: Node) -> ListLevel:
    style = next((each.get(VALUE) for each in node.iter(W + "numFmt")), "decimal")
    pattern = get_value(node, "lvlText") or ""
    if style == "none":
        pattern = pattern.replace(f"%{int(to_number(node.get(W + 'ilvl'))) + 1}", "")
    return ListLevel(
        pattern=show(pattern, apply_properties(Look(), node.find(W + "rPr"))._replace(shift=0)),
        numerals=_NUMERALS.get(style, "1"),
        start=int(to_number(get_value(node, "start"))),
        is_legal=is_on(get_value(node, "isLgl")),
        restarts_after=int(to_number(get_value(node, "lvlRestart"), 99)),
    )
