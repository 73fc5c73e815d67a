"""Spreadsheets as a test needs them, and what is left out of them."""

from pathlib import Path

import openpyxl

from copydesk.documents.parts import Omission, UnreadPart
from copydesk.documents.readers import read_parts


def gaps_of(name):
    """What was left out, and why something could not be read."""
    return {part[0] for part in read_parts(Path(name)) if isinstance(part, Omission | UnreadPart)}


def make_sheet(*rows, merged=()):
    """Save it with `sheet.parent.save`."""
    sheet = openpyxl.Workbook().active
    sheet.title = "Sales"
    for row in rows:
        sheet.append(row)
    for area in merged:
        sheet.merge_cells(area)
    return sheet
