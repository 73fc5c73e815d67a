"""Which of a source's long plain numbers are amounts, and so are printed with their digits grouped.

A spreadsheet's 11600050000 may as well be an account's number. It is an amount if the report calculates with it, or
gives it grouped or on another scale. The other numbers of its column then are too.
"""

import re
from collections.abc import Sequence
from decimal import Decimal

from copydesk.report.content import Citation, Sentence

LONG_NUMBER = re.compile(r"(?<![\w.,/-])-?[1-9]\d{4,}(?:\.\d+)?(?![\w/-]|[.,]\d)")
_FIGURE = re.compile(r"\d+(?:[.,\u202f]\d+)*")


def find_amounts(citation: Citation, citing: Sequence[Sentence]) -> set[str]:
    """The amounts in the cited rows, or in a query's result, as they are written there."""
    operands = {each.value for claim in citing for step in claim.calculations for each in step.operands}
    figures = {figure for claim in citing for figure in _FIGURE.findall(claim.text)}
    cells = [cell for line in citation.lines for cell in line.cells if LONG_NUMBER.fullmatch(cell[1])]
    if citation.place.query and not cells:
        cells = [(number, number) for number in LONG_NUMBER.findall(citation.quote)]

    def is_used(number: str) -> bool:
        size = number.lstrip("-")
        return number in operands or (size not in figures and any(_stands_for(each, size) for each in figures))

    columns = {header for header, number in cells if is_used(number)}
    return {number for header, number in cells if header in columns}


def _stands_for(figure: str, number: str) -> bool:
    """Whether the figure is the number in ones, thousands, millions and so on, as "9,48" is 9479450000."""
    first, *rest = re.split(r"\D", figure)
    digits, length = "".join([first, *rest]), len(number.partition(".")[0])
    if (length - len(first)) % 3 or len(digits) > 30:
        return False
    scaled = Decimal(number).scaleb(len(digits) - length)
    return abs(scaled - int(digits)) <= (Decimal("0.5") if rest else 0)
