"""Spreadsheets as a test needs them, and their lines as `copydesk read` gives them."""

from pathlib import Path

import openpyxl

from copydesk.documents.parts import Omission, UnreadPart
from copydesk.documents.readers import read_file, read_parts


def lines_of(name, content=None):
    if content is not None:
        Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return [line for passage in read_file(Path(name)) for line in passage.lines()]


def texts_of(name, content=None):
    return [line.text for line in lines_of(name, content)]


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
