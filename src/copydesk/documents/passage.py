"""A passage, which is what search finds, and its lines, which are what a report cites."""

import re
from bisect import bisect_right
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from copydesk.documents.locator import Locator
from copydesk.documents.sentences import spans

HEADING_SEPARATOR = " › "


@dataclass(frozen=True)
class Line:
    """One sentence, list item or table row: `passage.text[start:end]`."""

    text: str
    start: int
    end: int
    place: Locator
    context: tuple[str, ...] = ()  # what it needs to stand alone: title, headings, date, caption, lead-in, row group

    @property
    def locator(self) -> str:
        return str(self.place)


class Segment(NamedTuple):
    """From `start` on, a passage's text is at this place, and has this context beyond the passage's own."""

    start: int
    place: Locator
    context: tuple[str, ...] = ()


@dataclass(frozen=True)
class Passage:
    """A piece of a document, small enough to rank and to show."""

    file: str  # relative to the folder, with forward slashes; for a web page, its address
    place: Locator
    text: str
    headings: tuple[str, ...] = ()  # the document's title, then the headings above the passage
    context: tuple[str, ...] = ()  # what else holds for all its lines: the document's date, a table's caption
    body: int = 0  # the first passage under a heading opens with it; its lines start here
    is_table: bool = False  # each line of the body is a row
    segments: tuple[Segment, ...] = field(default=(), hash=False)
    position: tuple[int, ...] = ()  # sorts the passages of one file in reading order
    title: str = ""  # what the document's opening shows as one, where the reader gave none to `headings`

    @property
    def locator(self) -> str:
        return str(self.place)

    @property
    def heading(self) -> str:
        return HEADING_SEPARATOR.join(self.headings)

    @property
    def shared_context(self) -> tuple[str, ...]:
        """What holds for all its lines: the title, the headings, the date and a table's caption."""
        title = (self.title,) if self.title and self.title not in self.headings else ()
        return (*title, *self.headings, *(entry for entry in self.context if entry not in (*title, *self.headings)))

    def lines(self) -> list[Line]:
        body = self.text[self.body :]
        segments = self.segments or (Segment(0, self.place),)
        starts = [segment.start for segment in segments]
        shared, lines = self.shared_context, []
        for start, end in [row.span() for row in re.finditer(r".+", body)] if self.is_table else spans(body):
            if any(map(str.isalnum, text := body[start:end])):
                segment = segments[max(bisect_right(starts, self.body + start) - 1, 0)]
                context = tuple(each for each in dict.fromkeys([*shared, *segment.context]) if each != text)
                lines.append(Line(text, self.body + start, self.body + end, segment.place, context))
        return lines

    def to_json(self) -> dict[str, Any]:
        """The form in which the index and a run's journal store it."""
        segments = [(start, place.to_json(), context) for start, place, context in self.segments]
        return vars(self) | {"place": self.place.to_json(), "segments": segments}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> "Passage":
        segments = [Segment(start, Locator.from_json(place), tuple(more)) for start, place, more in data["segments"]]
        return cls(
            file=data["file"],
            place=Locator.from_json(data["place"]),
            text=data["text"],
            headings=tuple(data["headings"]),
            context=tuple(data["context"]),
            body=data["body"],
            is_table=data["is_table"],
            segments=tuple(segments),
            position=tuple(data["position"]),
            title=data.get("title", ""),
        )
