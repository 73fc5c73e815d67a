"""What a page's CSS does to the text that is seen.

tinycss2 parses the rules and cssselect2 matches them. This module knows what the properties mean.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import groupby, pairwise
from typing import Any

import cssselect2
import tinycss2
from tinycss2.color3 import RGBA, parse_color

from copydesk.documents.readers.characters import Look
from copydesk.documents.readers.flow.markup import Node, to_number

Style = dict[str, str]
_Declaration = tuple[str, str, bool]  # a name, a value, and whether it is important

_TAG_STYLES = {
    **dict.fromkeys(["b", "strong", "th"], "font-weight: bold"),
    **dict.fromkeys(["s", "strike", "del"], "text-decoration: line-through"),
    **dict.fromkeys(["pre", "textarea"], "white-space: pre"),
    "a": "color: blue",
    "small": "font-size: smaller",
    "sup": "vertical-align: super",
    "sub": "vertical-align: sub",
}
_ATTRIBUTES = {
    "face": "font-family",
    "color": "color",
    "text": "color",
    "bgcolor": "background",
    "background": "background-image",
}
_USED = re.compile(
    r"display|visibility|opacity|color|background.*|font(?:-size|-weight|-family)?|text-(?:decoration.*|indent)|clip.*"
    r"|vertical-align|white-space|position|left|top|bottom|overflow.*|(?:max-)?(?:height|width)|(?:margin|padding)-left"
    r"|list-style.*|content"
)
_WIDE_SCREEN = re.compile(r"(?i)\s*(?:only\s+)?(?:screen|all)?(?:\s+and\s+)?(?:\(\s*min-width[^)]*\))?\s*")
_SLOW = re.compile(r"-of-type|:has\(")  # these look at every sibling, as of each row in a long table
_HIDING = re.compile(r"display|visibility|text-decoration")
_SIGN = re.compile(r'"([−+$€£¥☐☑☒✓✔✗✘]\s?)"')
_FAR_OFF = -999
_NEAREST = 50
_POINTS = {"px": 0.75, "pt": 1, "rem": 12}


class Stylesheet:
    def __init__(self, page: Node) -> None:
        # Whether every colour is known, so that text with none is surely black on white.
        self.is_whole = not any("stylesheet" in link.get("rel", "").lower() for link in page.iter("link"))
        self._classes = {name for node in page.iter() for name in node.get("class", "").split()}
        self._matcher = cssselect2.Matcher()
        for sheet in page.iter("style"):
            if _is_on_screen(sheet.get("media", "")):
                self._add_rules(tinycss2.parse_stylesheet(sheet.text or "", skip_comments=True))
        roots = map(_Element.from_html_root, page if self._matcher.order else ())
        elements = (element for root in roots for element in root.iter_subtree())
        self._matches = {each.etree_element: found for each in elements if (found := self._matcher.match(each))}

    def find_style(self, node: Node) -> Style:
        """What is declared for an element itself. Later declarations win, unless an earlier one is important."""
        declarations = [*_parse_declarations(_TAG_STYLES.get(node.tag, ""))]
        for attribute, name in _ATTRIBUTES.items():
            declarations += _parse_declarations(f"{name}: {node.get(attribute)}") if attribute in node.attrib else ()
        for *_, pseudo_element, matched in self._matches.get(node, ()):
            prefix = f"::{pseudo_element} " if pseudo_element else ""
            declarations += ((prefix + name, value, is_important) for name, value, is_important in matched)
        declarations += _parse_declarations(node.get("style", ""))
        return {name: value for name, value, _ in sorted(declarations, key=lambda each: each[2])}

    def _add_rules(self, rules: Iterable[Any]) -> None:
        for rule in rules:
            if rule.type == "qualified-rule":
                for is_comma, selector in groupby(rule.prelude, lambda token: token == ","):
                    if not is_comma and self._may_match(tokens := list(selector)):
                        self._add_selector(tokens, _read_declarations(rule.content))
            elif rule.type == "at-rule":
                is_media = rule.lower_at_keyword == "media" and _is_on_screen(tinycss2.serialize(rule.prelude))
                if is_media or rule.lower_at_keyword in ("layer", "supports"):
                    self._add_rules(tinycss2.parse_rule_list(rule.content or [], skip_comments=True))
                self.is_whole &= rule.lower_at_keyword != "import"

    def _may_match(self, selector: list[Any]) -> bool:
        """Most of a site's rules are for classes that this page does not have."""
        classes = (name.value for dot, name in pairwise(selector) if dot == "." and name.type == "ident")
        return self._classes.issuperset(classes)

    def _add_selector(self, tokens: list[Any], declarations: tuple[_Declaration, ...]) -> None:
        names = " ".join(name for name, *_ in declarations)
        selectors = []
        if names and (_HIDING.search(names) or not _SLOW.search(tinycss2.serialize(tokens))):
            with suppress(cssselect2.SelectorError):  # a browser drops such a rule too
                selectors = cssselect2.compile_selector_list(tokens)
        for selector in selectors:
            self._matcher.add_selector(selector, declarations)
        if not selectors or selectors[0].pseudo_element:
            self.is_whole &= "background" not in names and (bool(selectors) or "color" not in names)


class _Element(cssselect2.ElementWrapper):  # type: ignore[misc]
    """Sees only its nearest ancestors and siblings, or a page of unclosed tags would take quadratic time."""

    @property
    def ancestors(self) -> Iterator["_Element"]:
        return self._follow("parent")

    @property
    def previous_siblings(self) -> Iterator["_Element"]:
        return self._follow("previous")

    def _follow(self, link: str) -> Iterator["_Element"]:
        element = self
        for _ in range(_NEAREST):
            if (element := getattr(element, link)) is None:
                return
            yield element


def is_removed(style: Style) -> bool:
    """Whether the element is out of sight together with all that is inside it."""
    is_placed = style.get("position") in ("absolute", "fixed")
    is_flat = min(to_number(style.get(name), 2) for name in ("height", "max-height", "width", "max-width")) == 0
    offsets = ("text-indent", "margin-left", "left", "top") if is_placed else ("text-indent", "margin-left")
    return (
        style.get("display") == "none"
        or (to_number(style.get("opacity"), 1) == 0)
        or (is_flat and "hidden" in (style.get("overflow"), style.get("overflow-y")))
        or any(to_number(style.get(name)) <= _FAR_OFF for name in offsets)
        or (is_placed and bool(re.fullmatch(r"rect\((?:[01](?:px)?[ ,]*){4}\)", style.get("clip", ""))))
    )


def find_sign(style: Style) -> str:
    """A sign or a tick box that a rule draws before the element's text."""
    found = _SIGN.fullmatch(style.get("::before content", ""))
    return found[1] if found else ""


def is_lifted(style: Style) -> bool:
    """Whether text within a line is set above the baseline, as filings set their footnote marks."""
    height = style.get("vertical-align", "")
    is_moved = style.get("position") == "relative" and to_number(style.get("top"), -to_number(style.get("bottom"))) < 0
    return is_moved or height.endswith("top") or to_number(height) > 0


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
        elif name == "color" and getattr(parse_color(value), "alpha", 1) == 0:
            look = look._replace(hidden=not any(each.startswith("background") for each in style))  # it may show through
        elif name == "color" and value not in ("", "inherit"):
            look = look._replace(color=_read_color(value))
        elif name in ("background", "background-color") and value not in ("", "none", "transparent"):
            look = look._replace(fill=_read_color(value))
    is_over_something = style.get("position") in ("absolute", "fixed") or "background-image" in style
    return look._replace(fill="") if is_over_something else look


def _read_size(value: str, outer: float) -> float:
    unit = value.lstrip("0123456789.")
    if unit == value:
        return {"inherit": outer, "smaller": outer / 1.2, "larger": outer * 1.2}.get(value, 12)
    scale = {"em": outer, "%": outer / 100}.get(unit) or _POINTS.get(unit, 0.75 if not unit else 12)
    return max(to_number(value) * scale, 0.1)  # since 0 means that it is not known


def _read_color(value: str) -> str:
    color = parse_color(value)
    is_opaque = isinstance(color, RGBA) and color.alpha == 1
    return "".join(f"{round(255 * share):02X}" for share in color[:3]) if is_opaque else ""


def _is_on_screen(media: str) -> bool:
    return any(map(_WIDE_SCREEN.fullmatch, media.split(",")))


@lru_cache(maxsize=4096)
def _parse_declarations(text: str) -> tuple[_Declaration, ...]:
    return _read_declarations(tinycss2.parse_component_value_list(text, skip_comments=True))


def _read_declarations(tokens: list[Any]) -> tuple[_Declaration, ...]:
    """Those that bear on the text. Only a font's name keeps its capitals."""
    found = []
    for each in tinycss2.parse_blocks_contents(tokens):
        if each.type == "declaration" and _USED.fullmatch(name := each.lower_name):
            value = tinycss2.serialize(each.value).strip()
            found.append((name, value if name == "font-family" else value.lower(), each.important))
    return tuple(found)
