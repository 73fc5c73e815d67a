"""Joins a reader's blocks into whole paragraphs, each of which knows where its lines were."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from copydesk.documents.locator import Locator
from copydesk.documents.parts import Block, BlockKind, Metadata, Part, Table
from copydesk.text import one_line

LONGEST_HEADING = 200  # a longer one is a paragraph in large type
_LONGEST_PARAGRAPH = 1_000_000  # a log can run on for ever, and must not be in memory whole
_NO_SPACE_AFTER = re.compile(r"[\u3000-\u30ff\u3400-\u9fff\uff01-\uff5e]$|\w-$")
_FULL_STOP = re.compile(r"""[.!?…。！？]["'”’»)\]」』]*[⁰¹²³⁴⁵⁶⁷⁸⁹]*$""")


@dataclass(slots=True)
class Paragraph:
    """A block with its continuations: a heading, a paragraph, an item or a quotation."""

    text: str
    kind: BlockKind
    level: int
    places: list[tuple[int, Locator]]  # from each offset on, the text is at that place
    context: tuple[str, ...]  # the reader's
    frame: tuple[str, ...] = ()  # what the text around it adds: a lead-in, parent items, an attribution
    sentence_frames: Sequence[tuple[int, tuple[str, ...]]] = ()  # and what it adds from each of these offsets on

    @property
    def place(self) -> Locator:
        return self.places[0][1]

    @property
    def is_sentence(self) -> bool:
        """Whether it ends as a sentence does, which a title or a label does not."""
        return bool(_FULL_STOP.search(self.text[-8:]))

    @property
    def introduces(self) -> bool:
        return self.text.endswith((":", "：", ":-"))


Content = Metadata | Paragraph | Table


def join_blocks(parts: Iterable[Part]) -> Iterator[Content]:
    """The parts that hold text, with each run of blocks that makes one paragraph joined."""
    first: Block | None = None
    lines: list[str] = []
    places: list[tuple[int, Locator]] = []
    length = 0
    for part in parts:
        if isinstance(part, Block):
            if not (text := one_line(part.text)):
                continue
            if first is None or part.kind != "continuation" or length > _LONGEST_PARAGRAPH:
                if first:
                    yield _paragraph(first, lines, places)
                first, lines, places, length = part, [], [], 0
            elif not _NO_SPACE_AFTER.search(lines[-1][-2:]):
                lines.append(" ")
                length += 1
            if not places or places[-1][1] != part.locator:
                places.append((length, part.locator))
            lines.append(text)
            length += len(text)
        elif isinstance(part, Metadata) or (isinstance(part, Table) and part.rows):
            if first:
                yield _paragraph(first, lines, places)
            first = None
            yield part
    if first:
        yield _paragraph(first, lines, places)


def is_same_surface(one: Locator, other: Locator) -> bool:
    """Whether text can run on from one place to the other, as it does over a page but not to another slide or sheet."""
    return (
        one.slide == other.slide
        and one.sheet == other.sheet
        and one.notes == other.notes
        and one.attachment == other.attachment
    )


def _paragraph(first: Block, lines: list[str], places: list[tuple[int, Locator]]) -> Paragraph:
    text = "".join(lines)
    is_plain = first.kind == "continuation" or (first.kind == "heading" and len(text) > LONGEST_HEADING)
    return Paragraph(text, "paragraph" if is_plain else first.kind, first.level, places, tuple(first.context))
