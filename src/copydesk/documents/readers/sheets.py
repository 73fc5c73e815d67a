"""CSV and XLSX, located by sheet and row."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from copydesk.documents.locator import Locator
from copydesk.documents.parts import Block, Part
from copydesk.documents.tables import read_tables, table_parts


def read(path: Path) -> Iterator[Part]:
    for grid in read_tables(path):
        sheet = grid.name if path.suffix.lower().startswith(".xls") else ""
        yield Block(sheet, _locate(sheet, grid.header_row), "heading", level=1)
        yield from table_parts(grid, partial(_locate, sheet))


def _locate(sheet: str, row: int) -> Locator:
    return Locator(sheet=sheet, row=row)
