"""A piece of a document, small enough to rank and to show."""

from dataclasses import dataclass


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

    def quotes(self) -> list[Quote]:
        raise NotImplementedError
