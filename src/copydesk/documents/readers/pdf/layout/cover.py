"""What a PDF's first page says of the whole: its title, its date and whose it is."""

import re

from copydesk.documents.parts import Block, Metadata, Part, Table
from copydesk.documents.readers.pdf.layout.margins import Sheet

_DATE_ROW = re.compile(r"(?i)(?:(?:invoice |report |issue )?dated?|ngày(?: lập)?): .{0,20}\d{4}.{0,6}")
# A name with its legal form, which most languages put last and Vietnamese first.
_COMPANY = re.compile(
    r"(?:(?:[A-Z\d&][\w&.,'’-]*|and|of) ){1,6}(?i:inc|incorporated|corp|corporation|company|co|plc|ltd|limited|llc"
    r"|l\.?l?\.?p|gmbh|ag|se|s\.?a|s\.p\.a|n\.?v|b\.?v|ab|asa|oyj|jsc|berhad|tbk)\.?"
    r"|(?i:(?:tổng )?công ty|tập đoàn|ngân hàng)(?: [\w&.-]+){2,12}"
)


def find_issuer(sheet: Sheet) -> str:
    """The company whose name stands by itself in the middle of the page, if only one does."""
    centred = (row[0].text for row in sheet.rows if len(row) == 1 and sheet.page.centres(row[0].left, row[0].right))
    names = {text.casefold(): text for text in centred if _COMPANY.fullmatch(text)}
    return names.popitem()[1] if len(names) == 1 else ""


def find_metadata(parts: list[Part], issuer: str) -> Metadata:
    """A title that no other heading rivals, and a date in a table of facts. The chunker finds those in plain lines."""
    headings = [part for part in parts if isinstance(part, Block) and part.kind == "heading"]
    title = min(headings, key=lambda heading: heading.level, default=None)
    is_title = title and title.locator.page == 1 and title.level <= 2 and not title.text[0].isdigit()
    if not title or not is_title or sum(heading.level == title.level for heading in headings) > 1:
        title = None
    facts = (row for part in parts[:12] if isinstance(part, Table) for row in part.rows if row.locator.page == 1)
    date = next((row.cells[0] for row in facts if _DATE_ROW.fullmatch(row.cells[0])), "")
    return Metadata(title.text if title else "", date, issuer)
