"""How lines and cells stand to each other, as the search for a table and for its header both ask."""

import re
from itertools import pairwise

from copydesk.documents.readers.pdf.cell_types import is_figure
from copydesk.documents.readers.pdf.lines import Line
from copydesk.documents.readers.pdf.page import Run

MOST_LABELS = 7  # lines with no values, one after another, inside a table
SENTENCE_END = re.compile(r"[^\W\d]{3}[.!?][”\")]?$")


def is_justified(line: Line) -> bool:
    """Whether its gaps are only the stretched spaces of prose."""
    has_words = sum(len(cell.text) for cell in line.cells if not is_figure(cell.text)) > 25
    return has_words and all(after.left - cell.right < 1.1 * line.size for cell, after in pairwise(line.cells))


def is_tight(line: Line) -> bool:
    return line.gap < 0.5 * line.size


def lines_up(cell: Run, other: Run) -> bool:
    slack = 0.5 * cell.size
    return (
        abs(cell.left - other.left) < slack
        or abs(cell.right - other.right) < slack
        or abs(cell.centre - other.centre) < slack
    )
