"""As much of a page's own CSS as tells what is seen. A linked stylesheet is never fetched."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise
from typing import NamedTuple
from xml.etree.ElementTree import Element as Node

from copydesk.documents.readers.characters import BLACK, WHITE, Look
from copydesk.documents.readers.package import to_number

Style = dict[str, str]

_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)|<!--|-->", re.DOTALL)
_BRACE = re.compile(r"([{}])")
_ON_SCREEN = re.compile(
    r"@layer\b.*|@media\s+(?:only\s+)?(?:screen|all)(?:\s+and\s+|\s*$)?(?:\(\s*min-width[^)]*\))?|@media\s*\(\s*min-width[^)]*\)"
)
_COMPOUND = re.compile(r"(?:[\w-]+|\*)?(?:[.#][\w-]+|\[[\w-]+(?:=[\"']?[\w-]*[\"']?)?\])*")
_CONDITION = re.compile(r"\[[^\]]*\]|[.#]?[\w-]+")
_USED = re.compile(
    r"display|visibility|opacity|color|background.*|font(?:-size|-weight|-family)?|text-(?:decoration.*|indent)|clip.*"
    r"|vertical-align|white-space|position|left|top|overflow.*|(?:max-)?height|(?:margin|padding)-left|list-style.*"
)
_FAR_OFF = -999
_NEAREST_ANCESTORS = 50
_NAMED_COLORS = {"white": WHITE, "black": BLACK}
_POINTS = {"px": 0.75, "pt": 1, "rem": 12}


class _Rule(NamedTuple):
    weight: tuple[int, ...]  # its specificity, then its place
    steps: list[
        tuple[frozenset[str], bool]
    ]  # outwards from the element: conditions, and whether the next is its parent
    style: Style


class Stylesheet:
    """Selectors of tags, classes, ids and attributes, alone or nested. Other selectors are passed over."""

    def __init__(self, page: Node) -> None:
        self._rules: dict[str, list[_Rule]] = defaultdict(list)
        self.is_whole = not any("stylesheet" in link.get("rel", "").lower() for link in page.iter("link"))
        sheets = (
            each.text or ""
            for each in page.iter("style")
            if "print" not in each.get("media", "") or "screen" in each.get("media", "")
        )
        for place, (selectors, declarations, is_on_screen) in enumerate(_split_rules("\n".join(sheets))):
            style = parse_style(declarations)
            for selector in selectors.split(",") if style else ():
                if is_on_screen and (rule := _compile(selector, place, style)):
                    self._rules[
                        min(rule.steps[0][0], key=lambda name: (name[0] not in "#.", name), default="*")
                    ].append(rule)
                elif any(name.startswith("background") for name in style):
                    self.is_whole = False

    def find_style(self, node: Node, ancestors: Sequence[frozenset[str]], own: frozenset[str]) -> Style:
        """What is declared for an element itself. `own` and `ancestors` are what `describe` gives."""
        inline = parse_style(node.get("style", "")) if "style" in node.attrib else {}
        if not self._rules:
            return _merge([inline]) if inline else inline
        rules = [rule for name in ("*", *own) for rule in self._rules.get(name, ()) if _matches(rule, own, ancestors)]
        return _merge([*(rule.style for rule in sorted(rules, key=lambda rule: rule.weight)), inline])

    def describe(self, node: Node) -> frozenset[str]:
        """The conditions that an element meets."""
        if not self._rules:
            return frozenset()
        attributes = (text for name, value in node.items() for text in (f"[{name}]", f"[{name}={value}]"))
        classes = (f".{name}" for name in node.get("class", "").split())
        return frozenset([node.tag, f"#{node.get('id', '')}", *classes, *attributes])


def parse_style(declarations: str) -> Style:
    pairs = (each.partition(":") for each in _COMMENT.sub("", declarations).split(";"))
    return {name.strip().lower(): value.strip() for name, _, value in pairs if _USED.fullmatch(name.strip().lower())}


def is_removed(style: Style) -> bool:
    """Whether the element is out of sight together with all that is inside it."""
    is_placed = style.get("position") in ("absolute", "fixed")
    is_flat = min(to_number(style.get(name), 2) for name in ("height", "max-height")) == 0
    offsets = ("text-indent", "margin-left", "left", "top") if is_placed else ("text-indent", "margin-left")
    return (
        style.get("display") == "none"
        or (to_number(style.get("opacity"), 1) == 0)
        or (is_flat and "hidden" in (style.get("overflow"), style.get("overflow-y")))
        or any(to_number(style.get(name)) <= _FAR_OFF for name in offsets)
        or (is_placed and bool(re.fullmatch(r"rect\((?:[01](?:px)?[ ,]*){4}\)", style.get("clip", ""))))
    )


def apply_style(look: Look, style: Style) -> Look:
    for name, value in style.items():
        if name == "visibility":
            look = look._replace(hidden=value in ("hidden", "collapse"))
        elif name.startswith("text-decoration") and "line-through" in value:
            look = look._replace(struck=True)
        elif name == "vertical-align" and value in ("super", "sub"):
            look = look._replace(shift=1 if value == "super" else -1)
        elif name == "font-weight":
            look = look._replace(bold=value.startswith("bold") or to_number(value) >= 600)
        elif name == "font-family":
            look = look._replace(font=value.partition(",")[0].strip("'\" "))
        elif name == "font-size":
            look = look._replace(size=_read_size(value, look.size))
        elif name == "font":
            size = re.search(r"[\d.]+(?:p[xt]|r?em|%)", value)
            look = look._replace(bold="bold" in value, size=_read_size(size[0], look.size) if size else 12)
        elif name == "color" and value not in ("", "inherit"):
            look = look._replace(color=_read_color(value))
        elif name in ("background", "background-color") and value not in ("", "none", "transparent"):
            look = look._replace(fill=_read_color(value))
    is_over_something = style.get("position") in ("absolute", "fixed") or "background-image" in style
    return look._replace(fill="") if is_over_something else look


def _read_size(value: str, outer: float) -> float:
    unit = value.lstrip("0123456789.")
    if unit == value:
        return outer if value in ("inherit", "smaller", "larger") else 12
    scale = {"em": outer, "%": outer / 100}.get(unit) or _POINTS.get(unit, 0.75 if not unit else 12)
    return max(to_number(value) * scale, 0.1)  # since 0 means that it is not known


def _read_color(value: str) -> str:
    if re.fullmatch(r"#(?:[0-9a-f]{3}){1,2}", value):
        return (value[1:] if len(value) == 7 else "".join(digit * 2 for digit in value[1:])).upper()
    if channels := re.fullmatch(r"rgb\((\d+)[ ,]+(\d+)[ ,]+(\d+)\)", value):
        return "".join(f"{int(channel):02X}" for channel in channels.groups())
    return _NAMED_COLORS.get(value, "")


def _merge(styles: list[Style]) -> Style:
    """Later ones win, unless an earlier one is important. Only a font's name keeps its capitals."""
    merged: Style = {}
    for style in styles:
        merged |= {name: value for name, value in style.items() if "!" in value or "!" not in merged.get(name, "")}
    plain = {name: value.partition("!")[0].strip() for name, value in merged.items()}
    return {name: value if name == "font-family" else value.lower() for name, value in plain.items()}


def _split_rules(css: str) -> Iterator[tuple[str, str, bool]]:
    """Selectors, declarations, and whether they hold on a wide screen."""
    heads: list[str] = []
    pieces = _BRACE.split(_COMMENT.sub("", css))
    for text, brace in zip(pieces[::2], pieces[1::2], strict=False):
        if brace == "{":
            heads.append(text.rpartition(";")[2].strip())
        elif heads:
            selectors = heads.pop()
            yield selectors, text, len(heads) < 3 and all(map(_ON_SCREEN.fullmatch, heads))


def _compile(selector: str, place: int, style: Style) -> _Rule | None:
    words = selector.replace(">", " > ").split()[::-1]
    if not words or words[0] == ">" or not all(word == ">" or _COMPOUND.fullmatch(word) for word in words):
        return None
    steps = []
    for word, outer in zip(words, [*words[1:], ""], strict=True):
        if word != ">":
            names = _CONDITION.findall(re.sub("[\"']", "", word))
            steps.append((frozenset(name if name[0] in ".#[" else name.lower() for name in names), outer == ">"))
    marks = [name[0] for names, _ in steps for name in names]
    return _Rule((marks.count("#"), marks.count(".") + marks.count("["), len(marks), place), steps, style)


def _matches(rule: _Rule, own: frozenset[str], ancestors: Sequence[frozenset[str]]) -> bool:
    if not rule.steps[0][0] <= own:
        return False
    outwards = iter(ancestors[: -_NEAREST_ANCESTORS - 1 : -1] if len(rule.steps) > 1 else ())
    for (_, needs_parent), (conditions, _) in pairwise(rule.steps):
        if not any(conditions <= each for each in islice(outwards, 1 if needs_parent else None)):
            return False
    return True
