"""The parts of a document, as a reader yields them in reading order."""

from typing import Literal, NamedTuple

from copydesk.documents.locator import Locator

TABLE_ROWS = 2000  # a reader yields a longer table in pieces, so that it is never in memory whole

BlockKind = Literal[
    "heading",
    "paragraph",
    "item",  # of a list
    "quotation",  # a paragraph that is set off as someone else's words
    "continuation",  # the next line of the block before it
]


class Metadata(NamedTuple):
    """What a document says of itself. It comes before the text, and holds for all of it."""

    title: str = ""
    date: str = ""  # as the document shows it, never the file system's
    issuer: str = ""  # the company whose document it is, which a title such as "Annual report" does not say


class Block(NamedTuple):
    """A run of text."""

    text: str
    locator: Locator
    kind: BlockKind = "paragraph"
    level: int = 0  # of a heading, from 1; of a list item, its depth from 0
    context: tuple[str, ...] = ()  # what only the reader can know, such as a mail's sender or a figure's label


class TableRow(NamedTuple):
    cells: list[str]  # as many as the table has columns
    locator: Locator
    group: tuple[str, ...] = ()  # the rows above that it falls under, such as "Liabilities"


class Table(NamedTuple):
    """Rows under their column headers. Search and SQL both read this.

    Where it is not sure which header a cell has, every header is "", and `caption` holds the header's lines.
    """

    columns: list[str]  # each header with its levels joined by spaces; "" for a column that has none
    rows: list[TableRow]
    caption: tuple[str, ...] = ()  # its title, its unit, and other notes that hold for every row
    name: str = ""  # a sheet's name
    continued: bool = False  # more rows of the table before it
    labelled: bool = False  # it has no header, and each row is a label and its value


class Omission(NamedTuple):
    """Something that the file holds and its page does not show, and that was therefore left out."""

    what: str  # such as "hidden columns". Never the hidden words themselves
    locator: Locator


class UnreadPart(NamedTuple):
    """Something that the page shows and that could not be read."""

    cause: str  # with the fix, in words that follow the file's name
    locator: Locator
    temporary: bool = False  # the cause may pass, as missing OCR languages do, so the file is read again next time


Part = Metadata | Block | Table | Omission | UnreadPart

# It counts only in a file that has no text, since a photograph or a logo beside text is no loss.
WORDLESS_PICTURE = UnreadPart("has only pictures, and no words were read in them; save it as PDF to try OCR", Locator())
