"""What a reader yields, and how that is packed into passages."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from copydesk.documents.passage import Passage
from copydesk.documents.sentences import BULLET, spans

PASSAGE_SIZE = 1000
LONGEST = 1500  # a paragraph or a row up to this size stays whole
LONGEST_HEADING = 200
RAISED = str.maketrans("0123456789-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻")
_INVISIBLE = re.compile(
    "\x1b\\[[0-9;]*m|[\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u200b\u202a-\u202e\u2060-\u2069\ufeff\ud800-\udfff\ufffe\uffff]"
)
_LABEL = re.compile(r"\w+(?: \w+){0,2}: ")
_NO_SPACE_AFTER = re.compile(r"[\u3000-\u30ff\u3400-\u9fff\uff01-\uff5e]$|\w-$")
_COUNTED = re.compile(r"(.*)\b(line|row|page|paragraph) (\d+)")


class Block(NamedTuple):
    text: str
    locator: str
    kind: Literal["paragraph", "continuation", "row", "heading", "picture"] = "paragraph"
    level: int = 0  # of a heading; 0 is the document's title


def visible(text: str) -> str:
    """Without control characters, which Word refuses, and the overrides that reorder a line."""
    return _INVISIBLE.sub(lambda found: " " if found[0].isspace() else "", text)


def one_line(text: str) -> str:
    """One line of NFC text, without control characters."""
    if not text.isprintable() or "  " in text:
        text = " ".join(visible(text).split())
    return unicodedata.normalize("NFC", text.strip())


def unwrap(lines: Sequence[tuple[str, str]], width: int = 0) -> Iterator[Block]:
    """Tell lines that were wrapped at a margin from lines that stand alone. Each is (text, locator)."""
    width = width or max((len(text) for text, _ in lines), default=0)
    previous, in_list = "", False
    for text, locator in lines:
        is_full = width >= 40 and len(previous) + len(text.lstrip().partition(" ")[0]) >= 0.8 * width
        bullet = BULLET.match(text)
        if bullet and (in_list or not is_full or not previous[-1:].isalpha() or bullet[0].strip() in "•●▪"):
            in_list = True
            yield Block(text[bullet.end() :], locator)
        elif previous and _runs_on(previous.strip(), text.lstrip(), is_full):
            yield Block(text, locator, "continuation")
        else:
            yield Block(text, locator)
        previous = text


def _runs_on(previous: str, line: str, is_full: bool) -> bool:
    if _LABEL.match(line) and _LABEL.match(previous):  # "From: ..." and "To: ..."
        return False
    return is_full or line[:1].islower() or previous.endswith((",", "，", "、"))


def pieces(text: str, size: int = PASSAGE_SIZE) -> Iterator[tuple[int, int]]:
    """Cut a long text between sentences, and an endless sentence between words."""
    if len(text) <= LONGEST:
        yield 0, len(text)
        return
    first = last = 0
    for start, end in spans(text):
        if last > first and end - first > size:
            yield first, last
            first = start
        while end - first > LONGEST:
            cut = text.rfind(" ", first + 1, first + size)
            yield first, cut if cut > 0 else first + size
            first = cut + 1 if cut > 0 else first + size
        last = end
    yield first, last


@dataclass
class _PassageBuilder:
    """A passage being filled."""

    text: str = ""
    body: int = 0
    is_table: bool = False
    places: dict[str, int] = field(default_factory=dict)

    def add(self, text: str, places: dict[str, int]) -> None:
        if self.text:
            self.text += "\n" if self.is_table and self.has_body() else "\n\n"
        for place, start in places.items():
            self.places.setdefault(place, len(self.text) + start)
        self.text += text

    def has_body(self) -> bool:
        return len(self.text) > self.body

    def finish(self, file: str, headings: dict[int, str]) -> Passage:
        heading = " › ".join(dict.fromkeys(headings.values()))
        return Passage(file, _span(list(self.places)), self.text, heading, self.body, self.is_table, self.places)


def pack(file: str, blocks: Iterable[Block]) -> Iterator[Passage]:
    """A passage ends at a heading, a new page or slide, the edge of a table, or about PASSAGE_SIZE characters."""
    draft = _PassageBuilder()
    headings: dict[int, str] = {}
    for block, places in _paragraphs(blocks):
        is_heading = block.kind == "heading" and len(block.text) <= LONGEST_HEADING
        if draft.has_body():
            is_full = len(draft.text) + len(block.text) > PASSAGE_SIZE
            turned = block.locator.startswith(("page", "slide")) and block.locator not in draft.places
            ends = is_heading or is_full or turned or draft.is_table != (block.kind == "row")
        else:
            ends = bool(draft.text) and is_heading and block.level <= max(headings)
        if ends:
            yield draft.finish(file, headings)
            draft = _PassageBuilder()
        draft.is_table = block.kind == "row"
        if not draft.has_body():
            draft.places = {}  # a passage is located by its body, if it has one
        draft.add(block.text, places)
        if is_heading:
            headings = {level: text for level, text in headings.items() if level < block.level}
            headings[block.level] = block.text
            draft.body = len(draft.text)
    if draft.text:
        yield draft.finish(file, headings)


def _paragraphs(blocks: Iterable[Block]) -> Iterator[tuple[Block, dict[str, int]]]:
    """Whole paragraphs of bounded size, each with the offsets at which its lines start."""
    lines: list[Block] = []
    for block in blocks:
        if text := one_line(block.text):
            if lines and block.kind != "continuation":
                yield from _join(lines)
                lines = []
            lines.append(Block(text, *block[1:]))
    if lines:
        yield from _join(lines)


def _join(lines: list[Block]) -> Iterator[tuple[Block, dict[str, int]]]:
    parts = [line.text + ("" if _NO_SPACE_AFTER.search(line.text[-2:]) else " ") for line in lines]
    text = "".join(parts).rstrip()
    index = offset = 0
    for start, end in [(0, len(text))] if lines[0].kind == "row" else pieces(text):
        while offset + len(parts[index]) <= start:
            offset += len(parts[index])
            index += 1
        locator = lines[index].locator
        places = {locator: 0}
        while offset + len(parts[index]) < end:
            offset += len(parts[index])
            index += 1
            places.setdefault(lines[index].locator, offset - start)
        yield Block(text[start:end], locator, *lines[0][2:]), places


def _span(places: list[str]) -> str:
    """From "line 3" to "line 9" is "lines 3-9"."""
    first, last = _COUNTED.fullmatch(places[0]), _COUNTED.fullmatch(places[-1])
    if first and last and len(places) > 1 and first.group(1, 2) == last.group(1, 2):
        return f"{first[1]}{first[2]}s {first[3]}-{last[3]}"
    return places[0]
