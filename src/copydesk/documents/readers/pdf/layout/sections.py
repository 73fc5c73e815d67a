"""Where a section ends. Type alone can mislead, so a heading's number counts too, and a caption heads no section."""

import math
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from copydesk.documents.locator import Locator
from copydesk.documents.parts import Block, Part, Table

_CAPTION = re.compile(
    r"(?i)(?:tab(?:le|leau|elle|la|ela)|fig(?:\.|ure|ura)|abbildung|chart|graph|bảng|hình|biểu đồ|sơ đồ)"
    r" [A-Z]{0,3}\.?\d"
)
_NAMED = re.compile(r"([^\W\d]{3,10}) (?:\d{1,3}[A-Z]?|[IVX]{1,5})(?:[.:]| ?[-–—]|$)(?!\d)")  # "Item 7A.", "Điều 3:"
_DECIMAL = re.compile(r"(\d{1,2}(?:\.\d{1,2})+)\.? ")
_PLAIN_BOLD = 7  # the level of a heading in bold type of the text's size
_FULL_PAGE = 0.8  # of the lowest line so far


class _Open(NamedTuple):
    rank: int  # the level that its type gives it
    level: int
    text: str
    opens_page: bool
    follows_break: bool  # and the page before had room for it


class Sections:
    """The headings that are open, from page to page."""

    def __init__(self) -> None:
        self._open: list[_Open] = []
        self._page, self._top = 0, math.inf
        self._was_short = False  # the page before had room left
        self._bottom = self._lowest = 0.0  # how far down the text goes, on this page and on any

    def relevel(self, parts: Iterable[Part]) -> Iterator[Part]:
        """The same, with each heading at a level that ends all the sections that it follows."""
        for part in parts:
            if isinstance(part, Table):
                for row in part.rows:
                    self._advance(row.locator)
            elif isinstance(part, Block):
                opens_page = self._advance(part.locator)
                if part.kind == "heading" and _CAPTION.match(part.text):
                    part = part._replace(kind="paragraph", level=0)
                elif part.kind == "heading":
                    heading = _Open(part.level, part.level, part.text, opens_page, opens_page and self._was_short)
                    part = part._replace(level=self._open_section(heading))
            yield part

    def _advance(self, place: Locator) -> bool:
        """Goes on to a place. True if nothing so far is higher on its page: a line from its foot may come first."""
        if place.page > self._page:
            self._was_short = self._bottom < _FULL_PAGE * self._lowest
            self._page, self._top, self._bottom = place.page, math.inf, 0
        if not place.box or place.page != self._page:
            return False
        self._top, self._bottom = min(self._top, place.box.top), max(self._bottom, place.box.bottom)
        self._lowest = max(self._lowest, self._bottom)
        return place.box.top == self._top

    def _open_section(self, heading: _Open) -> int:
        depth = next((at for at, each in enumerate(self._open) if _ends(heading, each)), len(self._open))
        level = min(each.level for each in (heading, *self._open[depth:]))
        self._open[depth:] = [heading._replace(level=level)]
        return level


def _ends(heading: _Open, earlier: _Open) -> bool:
    """Two that each begin a page of their own, and differ only in their capitals, are of one rank."""
    are_peers = heading.follows_break and earlier.opens_page and earlier.rank + 1 == heading.rank == _PLAIN_BOLD
    return earlier.rank >= heading.rank or are_peers or _follows(heading.text, earlier.text)


def _follows(heading: str, earlier: str) -> bool:
    """Whether their numbers show that one is no part of the other, as "Item 2" after "Item 1", or "6.1" after "5.2"."""
    if (named := _NAMED.match(heading)) and (other := _NAMED.match(earlier)):
        return named[1].lower() == other[1].lower()
    if (number := _DECIMAL.match(heading)) and (other := _DECIMAL.match(earlier)):
        return not number[1].startswith(f"{other[1]}.")
    return False
