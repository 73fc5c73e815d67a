"""What a page shows, however it was read. Lengths are in points from the top left corner, with the text upright."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from copydesk.documents.locator import Box, Locator
from copydesk.documents.parts import Omission, UnreadPart

ASCENT, DESCENT = 0.8, 0.2  # the shares of a type size that lie above and below the baseline


@dataclass(slots=True)
class Run:
    """Words on one baseline, with no wide gap between them."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    bold: bool = False
    italic: bool = False
    order: int = 0  # in which the file draws them
    ocr: bool = False
    pieces: tuple["Run", ...] = ()  # those that it was joined from, if their gaps may also be those of narrow columns

    @property
    def centre(self) -> float:
        return (self.left + self.right) / 2

    @property
    def top(self) -> float:
        return self.baseline - ASCENT * self.size

    @property
    def bottom(self) -> float:
        return self.baseline + DESCENT * self.size


class Rule(NamedTuple):
    """A straight line. For a horizontal one, `at` is a y and the ends are xs."""

    at: float
    start: float
    end: float


class Extent(Protocol):
    """Anything with a left and a right edge."""

    @property
    def left(self) -> float: ...

    @property
    def right(self) -> float: ...


@dataclass(slots=True)
class Page:
    number: int
    width: float
    height: float
    runs: list[Run] = field(default_factory=list)
    horizontals: list[Rule] = field(default_factory=list)
    verticals: list[Rule] = field(default_factory=list)
    label: str = ""
    turns: int = 0  # clockwise quarter turns from the page as a viewer shows it to upright
    notices: list[Omission | UnreadPart] = field(default_factory=list)

    def centres(self, left: float, right: float) -> bool:
        """Whether a line stands in its middle, clear of both margins."""
        return abs(left + right - self.width) < 0.06 * self.width and left > 0.15 * self.width

    def locate(self, runs: Iterable[Run]) -> Locator:
        """The place of some of its runs, with their box on the page as a viewer shows it."""
        left = top = float("inf")
        right = bottom = 0.0
        ocr = False
        for run in runs:  # one plain loop, since every run of a file passes through it
            if run.left < left:
                left = run.left
            if run.right > right:
                right = run.right
            if (edge := run.baseline - ASCENT * run.size) < top:
                top = edge
            if (edge := edge + run.size) > bottom:
                bottom = edge
            ocr = ocr or run.ocr
        width, height = self.width, self.height
        for _ in range(self.turns):
            left, top, right, bottom, width, height = top, width - right, bottom, width - left, height, width
        box = Box(int(left), int(top), int(right) + 1, int(bottom) + 1)
        return Locator(page=self.number, page_label=self.label, ocr=ocr, box=box)

    def omit(self, what: str) -> None:
        self.notices.append(Omission(what, Locator(page=self.number)))

    def leave_unread(self, cause: str, temporary: bool = False) -> None:
        self.notices.append(UnreadPart(cause, Locator(page=self.number), temporary))


def overlap(one: Extent, other: Extent) -> float:
    """The width that two things share. Where they share none, minus the gap between them."""
    return min(one.right, other.right) - max(one.left, other.left)


def usual_size(runs: Iterable[Run]) -> float:
    """The type size that most of the text has."""
    sizes: Counter[float] = Counter()
    for run in runs:
        sizes[run.size] += len(run.text)
    return max(sizes, key=sizes.__getitem__, default=10)


def merge_rules(rules: Iterable[Rule]) -> list[Rule]:
    """Whole lines, in order, from the pieces in which they are drawn."""
    levels: list[list[Rule]] = []
    for rule in sorted(rules):
        if levels and rule.at - levels[-1][0].at < 1.5:
            levels[-1].append(rule)
        else:
            levels.append([rule])
    merged = []
    for level in levels:
        at = level[0].at
        (start, end), *rest = sorted(rule[1:] for rule in level)
        for next_start, next_end in rest:
            if next_start > end + 1.5:
                merged.append(Rule(at, start, end))
                start = next_start
            if next_end > end:
                end = next_end
        merged.append(Rule(at, start, end))
    return merged
