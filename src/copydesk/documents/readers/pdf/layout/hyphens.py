"""Joining the lines of a paragraph. The pages around say whether "long-/term" and "re-/venue" keep their hyphens."""

import re
from collections.abc import Callable, Iterable
from functools import cached_property

_BROKEN = re.compile(r"([^\W\d]+)-$")
_WORD = re.compile(r"\w+(?:-\w+)?")
_SPLIT_WORD = re.compile(r"(\w+)-\n(\w+)")
_NO_SPACE_AFTER = re.compile(r"[\u3000-\u30ff\u3400-\u9fff\uff01-\uff5e]|(?<=\w)-")


class Hyphens:
    def __init__(self, read_lines: Callable[[], Iterable[str]]) -> None:
        self._read_lines = read_lines  # called only if a word is broken

    def mend(self, lines: list[str]) -> list[str]:
        """Each line with what joins it to the next: a space, a hyphen or nothing. A broken word moves up whole."""
        mended = list(lines)
        for at in range(len(lines) - 1):
            line = mended[at]
            if line.endswith("-") and (left := _BROKEN.search(line[-40:])) and (right := _WORD.match(mended[at + 1])):
                if self._is_one_word(left[1], right[0].partition("-")[0]):
                    line = line[:-1]
                mended[at], mended[at + 1] = line + right[0], mended[at + 1][right.end() :]
                if mended[at + 1][:1] == " " or not mended[at + 1]:
                    continue
                word, space, rest = mended[at + 1].partition(" ")
                mended[at], mended[at + 1] = mended[at] + word, space + rest
            elif not line or not _NO_SPACE_AFTER.match(line, len(line) - 1):
                mended[at] = line + " "
        return mended

    @cached_property
    def _text(self) -> str:
        return "\n".join(self._read_lines()).lower()

    @cached_property
    def _splits_words(self) -> bool:
        """Whether the document breaks words at all, as TeX does and Word does not."""
        ends = [found.start() for found in re.finditer("-\n", self._text)][:200]
        breaks = [found for end in ends if (found := _SPLIT_WORD.search(self._text[max(end - 30, 0) : end + 30]))]
        is_frequent = len(breaks) > self._text.count("\n") / 40
        return is_frequent or any(self._has(found[1] + found[2]) for found in breaks[:20])

    def _has(self, word: str) -> bool:
        at = self._text.find(word)
        while at >= 0:
            before, after = self._text[at - 2 : at], self._text[at + len(word) : at + len(word) + 2]
            if not (before[-1:].isalpha() or after[:1].isalpha() or "-\n" in (before, after)):
                return True
            at = self._text.find(word, at + 1)
        return False

    def _is_one_word(self, left: str, right: str) -> bool:
        if not right.isalpha() or (not right.islower() and not left.isupper()):
            return False
        left, right = left.lower(), right.lower()
        if self._has(left + right):
            return True
        if self._has(f"{left}-{right}") or not self._splits_words:
            return False
        return not (min(len(left), len(right)) > 3 and self._has(left) and self._has(right))
