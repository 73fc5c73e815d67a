"""A piece of a document, small enough to rank and to show."""

import re
from dataclasses import dataclass, field

from copydesk.documents.sentences import spans


@dataclass(frozen=True)
class Quote:
    """One sentence, list item or table row: `passage.text[start:end]`."""

    text: str
    start: int
    end: int
    locator: str


@dataclass(frozen=True)
class Passage:
    """Its fields are plain JSON values, so `Passage(**asdict(passage))` survives the journal."""

    file: str  # relative to the folder, with forward slashes; for a web page, its address
    locator: str
    text: str
    heading: str = ""  # the document's title and the headings above the passage, joined by " › "
    body: int = 0  # the first passage under a heading opens with it; what can be quoted starts here
    is_table: bool = False  # each line of the body is a row
    places: dict[str, int] = field(default_factory=dict, hash=False)  # where in `text` each line, row or page starts

    def quotes(self) -> list[Quote]:
        body = self.text[self.body :]
        found = [row.span() for row in re.finditer(r".+", body)] if self.is_table else spans(body)
        return [
            Quote(body[start:end], self.body + start, self.body + end, self._locate(self.body + start))
            for start, end in found
            if any(map(str.isalnum, body[start:end]))
        ]

    def _locate(self, position: int) -> str:
        begun = [place for place, start in self.places.items() if start <= position]
        return max(begun, key=self.places.__getitem__, default=self.locator)
