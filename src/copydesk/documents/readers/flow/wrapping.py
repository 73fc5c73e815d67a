"""Typed text: telling lines that were wrapped at a margin from lines that stand alone, and list items from both."""

import re
from collections.abc import Iterable, Iterator, Sequence

from copydesk.documents.locator import Locator
from copydesk.documents.parts import Block
from copydesk.documents.sentences import BULLET

_LABEL = re.compile(r"\w+(?: \w+){0,2}: ")  # "From: ..." and "To: ..."
_SETTING = re.compile(r"[\w.-]+ ?= ?\S")
_TIMESTAMP = re.compile(r".{0,30}\d\d:\d\d:\d\d|\W?\d{4}-\d\d-\d\d")  # of a log's entry
_CLAUSE_NUMBER = re.compile(r"\s*(?:\d{1,2}(?:\.\d{1,2})+\.?|[a-zđ]\.|\((?:[ivx]+|đ)\)|đ\))\s+(?=(?P<next>\w))")
_TICK = re.compile(r"\s*(?:[-*+]\s+)?(?:\[(?P<state>[ xX✓])\]\s+|(?=[☐☑☒]))")
_SIGNED_FIGURE = re.compile(r"\s*([-+–])\s+(?=[$€£¥₫]?\d)")
_PLAINLY_BULLETS = "•●▪"
_ORDINAL = re.compile(r"\d+|[^\W\d]+")


def join_lines(lines: Sequence[tuple[str, Locator]]) -> Iterator[Block]:
    """Each line as a paragraph, or as the continuation of the line before it."""
    width = max((len(text) for text, _ in lines), default=0)
    previous, in_list = "", False
    for text, locator in lines:
        is_full = width >= 40 and len(previous) + len(text.lstrip().partition(" ")[0]) >= 0.8 * width
        marker = _find_marker(text)
        if marker and (in_list or not is_full or not previous[-1:].isalpha() or marker[0].strip() in _PLAINLY_BULLETS):
            in_list = True
            yield Block(text, locator)
        elif previous and _runs_on(previous.strip(), text.lstrip(), is_full):
            yield Block(text, locator, "continuation")
        else:
            yield Block(text, locator)
        previous = text


def find_items(blocks: Iterable[Block]) -> Iterator[Block]:
    """Makes items of the paragraphs that open with a typed bullet, number or tick box. Only a bullet is dropped."""
    items: list[Block] = []
    for block in blocks:
        if (block.kind in ("paragraph", "quotation") and _find_marker(block.text)) or (
            items and block.kind == "continuation"
        ):
            items.append(block)
        else:
            yield from _read_list(items) if items else ()
            items = []
            yield block
    yield from _read_list(items)


def _read_list(blocks: list[Block]) -> Iterator[Block]:
    """An item's depth goes by its indent and its kind of marker: one not met above it opens a deeper level."""
    openings = [block.text for block in blocks if block.kind != "continuation"]
    if len(openings) == 1 and blocks[0].kind == "quotation":
        yield from blocks  # "– Its author" is no list
        return
    bullets = {text.lstrip()[0] for text in openings if not _SIGNED_FIGURE.match(text)}
    signs = {found[1] for text in openings if (found := _SIGNED_FIGURE.match(text))} - bullets
    levels: list[tuple[int, str]] = []
    for block in blocks:
        marker = _find_marker(block.text) if block.kind != "continuation" else None
        if not marker:
            yield block
            continue
        mark, rest = marker[0].strip(), block.text[marker.end() :]
        shape = _ORDINAL.sub(lambda found: "1" if found[0].isdigit() else "a", mark)
        if marker.re is _TICK:
            box = {None: "", " ": "☐ "}.get(marker["state"], "☑ ")
            shape, text = "☐", box + rest
        elif mark in signs and "+" in signs and len(signs) > 1:
            shape, text = "±", ("+" if mark == "+" else "−") + rest
        else:  # a dash before nothing but figures may be a sign, so it stays as it was typed
            text = f"{mark} {rest}" if mark in signs or any(map(str.isalnum, mark)) else rest
        indent = 0 if shape[:1] == "1" else len(block.text) - len(block.text.lstrip())  # numbers line up at the right
        if (indent, shape) in levels:
            del levels[levels.index((indent, shape)) :]
        levels = [*(level for level in levels if level[0] <= indent or shape[:1] == "1"), (indent, shape)][:9]
        yield block._replace(text=text, kind="item", level=len(levels) - 1)


def _find_marker(text: str) -> re.Match[str] | None:
    if marker := _TICK.match(text) or BULLET.match(text):
        return marker
    clause = _CLAUSE_NUMBER.match(text)
    return clause if clause and (clause["next"].isupper() or ")" in clause[0]) else None  # not "4.2 million"


def _runs_on(previous: str, line: str, is_full: bool) -> bool:
    if any(opening.match(line) and opening.match(previous) for opening in (_LABEL, _SETTING, _TIMESTAMP)):
        return False
    return is_full or line[:1].islower() or previous.endswith((",", "，", "、"))
