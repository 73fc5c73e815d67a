"""The numbers and bullets that a word processor draws before list items."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

_ROMAN = {1000: "m", 900: "cm", 500: "d", 400: "cd", 100: "c", 90: "xc", 50: "l", 40: "xl", 10: "x", 9: "ix", 5: "v"}
_ROMAN |= {4: "iv", 1: "i"}
_LARGEST_SPELT = 3999
_PLACEHOLDER = re.compile(r"%(\d+)")
_BULLETS_WITH_MEANING = "☐☑☒✗✘"


class ListLevel(NamedTuple):
    pattern: str = ""  # such as "Article %1.%2", where each % stands for the number of that level; or a bullet
    numerals: str = ""  # how 1 is written: "1", "01", "a", "A", "i" or "I"; "" for a bullet
    start: int = 1
    is_legal: bool = False  # the levels above are shown in digits too
    restarts_after: int = 99  # it starts again after an item of a level above this one


@dataclass
class ListCounter:
    """The running numbers of one list, by level from 0."""

    values: dict[int, int] = field(default_factory=dict)

    def advance(self, levels: Mapping[int, ListLevel], depth: int, start: int | None = None) -> str:
        """Counts one more item, and gives the label that it shows."""
        level = levels.get(depth, ListLevel())
        for above in range(depth):
            self.values.setdefault(above, levels.get(above, ListLevel()).start)
        self.values[depth] = self.values.get(depth, level.start - 1) + 1 if start is None else start
        for below in [each for each in self.values if each > depth]:
            if depth < levels.get(below, ListLevel()).restarts_after:
                del self.values[below]
        if not level.numerals or not any(map(str.isalnum, level.pattern)):
            return keep_bullet(level.pattern)

        def write(found: re.Match[str]) -> str:
            at = int(found[1]) - 1
            shown = levels.get(at, ListLevel())
            return write_number(self.values.get(at, shown.start), "1" if level.is_legal else shown.numerals)

        return _PLACEHOLDER.sub(write, level.pattern).strip()


class WordList(NamedTuple):
    """A list in Word. Lists that share a definition share their counter."""

    counter: ListCounter
    levels: dict[int, ListLevel]
    restarts: dict[int, int]  # the numbers at which it starts these levels again when it is first used

    def advance(self, depth: int) -> tuple[str, int | None]:
        """The label and the depth of its next paragraph. No depth if that level shows neither number nor bullet."""
        label = self.counter.advance(self.levels, depth, self.restarts.pop(depth, None))
        return label, depth if self.levels.get(depth, ListLevel()).pattern else None


def write_number(number: int, numerals: str) -> str:
    if numerals.lower() not in ("a", "i") or not 0 < number <= _LARGEST_SPELT:
        return str(number).zfill(len(numerals))
    text = ""
    if numerals.lower() == "a":
        text = chr(ord("a") + (number - 1) % 26) * ((number - 1) // 26 + 1)
    else:
        for value, letters in _ROMAN.items():
            count, number = divmod(number, value)
            text += letters * count
    return text.upper() if numerals.isupper() else text


def keep_bullet(bullet: str) -> str:
    """A bullet is dropped, unless it is a tick box or a cross."""
    return bullet.strip() if bullet.strip() in _BULLETS_WITH_MEANING else ""
