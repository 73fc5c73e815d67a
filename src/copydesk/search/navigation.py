"""Moving about in a document: a whole table, a page, a section, an exact phrase, and what comes next."""

import re
from collections.abc import Iterable, Sequence
from itertools import accumulate, takewhile

from copydesk.documents.passage import Passage
from copydesk.search.library import Library
from copydesk.text import one_line

LONGEST_TABLE = 12_000  # characters; a longer one is for SQL
_REACH = 12  # passages before and after
_PHRASE_CANDIDATES = 300


def whole_table(library: Library, passage: Passage) -> list[Passage]:
    """The passage with the rest of its table, if it is a part of one that is not too long."""
    if not passage.is_table:
        return [passage]

    def is_same_table(other: Passage) -> bool:
        return other.is_table and other.shared_context == passage.shared_context

    at = passage.position[0]
    around = library.passages(passage.file, max(0, at - _REACH), at + _REACH + 1)
    before = takewhile(is_same_table, (each for each in reversed(around) if each.position[0] < at))
    after = takewhile(is_same_table, (each for each in around if each.position[0] > at))
    table = [*reversed(list(before)), passage, *after]
    return table if size_of(table) <= LONGEST_TABLE else [passage]


def read_next(library: Library, passage: Passage, room: int) -> list[Passage]:
    at = passage.position[0]
    return take_within(library.passages(passage.file, at + 1, at + 1 + 3 * _REACH), room)


def read_pages(library: Library, file: str, pages: str) -> list[Passage]:
    """The passages of a page or slide, or of a range such as 12-13. Raises ValueError."""
    if not (numbers := [int(digits) for digits in re.findall(r"\d{1,6}", pages)]):
        raise ValueError("Give the page as a number, or a range such as 12-13.")
    return [
        each for each in library.passages(file) if numbers[0] <= (each.place.page or each.place.slide) <= numbers[-1]
    ]


def read_section(library: Library, file: str, heading: str) -> list[Passage]:
    """The passages under each heading that has these words."""
    return [each for each in library.passages(file) if _fold(heading) in _fold(each.heading)]


def find_phrase(library: Library, phrase: str, files: Sequence[str] | None) -> list[Passage]:
    """The passages that have these very words, whatever their case."""
    candidates = library.search(phrase, _PHRASE_CANDIDATES, files)
    return [each for each in candidates if _fold(phrase.strip('"“”')) in _fold(each.text)]


def size_of(passages: Iterable[Passage]) -> int:
    """About how many characters they take in a prompt."""
    return sum(len(passage.text) + len(passage.heading) + sum(map(len, passage.context)) for passage in passages)


def take_within(passages: Sequence[Passage], room: int) -> list[Passage]:
    """The first passages that fit in `room` characters, and at least one."""
    sizes = accumulate(size_of([passage]) for passage in passages)
    return [passage for at, (passage, size) in enumerate(zip(passages, sizes, strict=True)) if size <= room or not at]


def _fold(text: str) -> str:
    return one_line(text).casefold().replace("’", "'")
