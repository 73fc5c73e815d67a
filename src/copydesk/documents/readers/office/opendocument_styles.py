"""The styles of an OpenDocument file: the look of text, and the numbering of lists."""

import re
from collections.abc import Iterable
from functools import cache

from copydesk.documents.readers.characters import Look, show
from copydesk.documents.readers.flow.markup import Node, local_name, to_number
from copydesk.documents.readers.flow.numbering import ListLevel

OUTLINE = ""  # the name under which the numbering of headings is kept


def get_attributes(node: Node) -> dict[str, str]:
    """By their local names, which are distinct wherever they are used here."""
    return {name.rpartition("}")[2]: value for name, value in node.items()}


class Styles:
    def __init__(self, roots: Iterable[Node]) -> None:
        self._styles: dict[tuple[str, str], Node] = {}
        self._fonts: dict[str, str] = {}
        self._lists: dict[str, Node] = {}
        for root in roots:
            for node in root.iter("{*}style", "{*}default-style", "{*}font-face", "{*}list-style", "{*}outline-style"):
                own = get_attributes(node)
                match local_name(node):
                    case "font-face":
                        self._fonts[own.get("name", "")] = own.get("font-family", "")
                    case "list-style":
                        self._lists[own.get("name", "?")] = node
                    case "outline-style":
                        self._lists[OUTLINE] = self._lists[own.get("name", OUTLINE)] = node
                    case _:
                        self._styles[own.get("family", ""), own.get("name", "")] = node
        self.get = cache(self._inherit)
        self.apply = cache(self._apply)
        self.get_levels = cache(self._read_levels)

    def _inherit(self, family: str, name: str) -> dict[str, str]:
        """All of a style's properties. Its "name" is that of the nearest style that a person chose."""
        lineage: dict[str, Node] = {}
        while name not in lineage and (node := self._styles.get((family, name))) is not None:
            lineage[name], name = node, get_attributes(node).get("parent-style-name", "")
        properties: dict[str, str] = {}
        for name, node in reversed(lineage.items()):
            properties |= {key: value for key, value in get_attributes(node).items() if key == "list-style-name"}
            for group in node:
                own = get_attributes(group)
                if own.get("font-size", "").endswith("%") and "font-size" in properties:
                    own["font-size"] = f"{to_number(own['font-size']) * to_number(properties['font-size']) / 100}pt"
                if local_name(group) == "text-properties" and "background-color" in own:
                    own["pen"] = own.pop("background-color")
                if local_name(group) == "text-properties":
                    own.pop("opacity", None)  # that of the letters, which must not pass for that of the fill
                properties |= own
            if local_name(node.getparent()) != "automatic-styles":
                properties["name"] = name.replace("_20_", " ")
        return properties

    def _apply(self, look: Look, family: str, name: str) -> Look:
        style = self.get(family, name)
        if font := self._fonts.get(style.get("font-name", ""), style.get("font-family")):
            look = look._replace(font=font.strip("'\""))
        if size := style.get("font-size"):
            look = look._replace(size=to_number(size) * (look.size / 100 if size.endswith("%") else 1))
        if weight := style.get("font-weight"):
            look = look._replace(bold=weight == "bold" or to_number(weight) >= 600)
        if position := style.get("text-position"):
            height = to_number(position.replace("super", "1").replace("sub", "-1"))
            is_smaller = to_number(position.partition(" ")[2], 58) < 100
            look = look._replace(shift=(height > 0) - (height < 0) if is_smaller else 0, lifted=height > 0)
        if display := style.get("display"):
            look = look._replace(hidden=display == "none")
        if line := style.get("text-line-through-style") or style.get("text-line-through-type"):
            look = look._replace(struck=line != "none")
        if "color" in style or "use-window-font-color" in style:
            is_automatic = style.get("use-window-font-color") == "true"
            look = look._replace(color="" if is_automatic else style.get("color", "").lstrip("#").upper())
        if style.get("background-color", "transparent") != "transparent" or style.get("fill", "none") != "none":
            look = look._replace(fill="")
        if style.get("pen", "transparent") != "transparent":
            look = look.highlight(style["pen"].lstrip("#").upper())
        return look

    def _read_levels(self, name: str) -> dict[int, ListLevel]:
        levels = {}
        for node in self._lists.get(name, ()):
            own = get_attributes(node)
            number = min(int(to_number(own.get("level"), 1)), 10)
            if "bullet-char" in own:
                fonts = (get_attributes(each) for each in node.iterchildren("{*}text-properties"))
                font = next((self._fonts.get(e.get("font-name", ""), e.get("font-family", "")) for e in fonts), "")
                levels[number - 1] = ListLevel(show(own["bullet-char"], Look(font.strip("'\""))))
            elif local_name(node).endswith("image"):
                levels[number - 1] = ListLevel("•")
            elif numerals := own.get("num-format"):
                first = max(number - int(to_number(own.get("display-levels"), 1)) + 1, 1)
                chain = ".".join(f"%{level}" for level in range(first, number + 1))
                pattern = own.get("num-list-format") or own.get("num-prefix", "") + chain + own.get("num-suffix", "")
                pattern = re.sub(r"(%\d+)%", r"\1", pattern) if "num-list-format" in own else pattern
                start = int(to_number(own.get("start-value"), 1))
                levels[number - 1] = ListLevel(pattern, numerals.partition(",")[0], start)
        return levels
