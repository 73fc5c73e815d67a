"""Spreadsheets, located by sheet and row.

`delimited`, `xlsx`, `xls` and `ods` each give a file's sheets. `sheet` keeps the cells that a person sees, and
`documents.tables` finds the tables in them.
"""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from copydesk.documents.files import Unreadable
from copydesk.documents.parts import Block, Part, Table
from copydesk.documents.readers.sheets.delimited import read_delimited
from copydesk.documents.readers.sheets.sheet import Sheet
from copydesk.documents.tables import read_grid


def read(path: Path) -> Iterator[Part]:
    if path.suffix.lower() == ".xls" and _is_web_page(path):
        from copydesk.documents.readers import html

        yield from html.read(path)
        return
    for sheet in read_sheets(path):
        is_headed = not sheet.name
        for part in chain(read_grid(sheet.rows, sheet.locate, name=sheet.name, is_data=True), sheet.rest):
            if not is_headed and isinstance(part, Block | Table):  # an empty sheet has no heading
                yield Block(sheet.name, sheet.locate(), "heading", level=1)
                is_headed = True
            yield part


def _is_web_page(path: Path) -> bool:
    """Banks and accounting programs export HTML under the name .xls, since Excel opens it."""
    with path.open("rb") as file:
        start = file.read(2000).replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
    return start.startswith(b"<") and b"<Workbook" not in start


def read_sheets(path: Path) -> Iterator[Sheet]:
    """Take a sheet's rows before asking for the next. The content tells the format, as exports are often misnamed."""
    with path.open("rb") as file:
        start = file.read(100)
    if start.startswith(b"PK") and (path.suffix.lower() == ".ods" or b"opendocument" in start):
        from copydesk.documents.readers.sheets.ods import read_ods

        return read_ods(path)
    if start.startswith(b"PK\3\4"):
        from copydesk.documents.readers.sheets.xlsx import read_xlsx

        return read_xlsx(path)
    if start.startswith(b"\xd0\xcf\x11\xe0"):
        from copydesk.documents.readers.sheets.xls import read_xls

        return read_xls(path)
    if path.suffix.lower() == ".ods" or (path.suffix.lower() == ".xls" and start.lstrip().startswith(b"<")):
        raise Unreadable(f"is not a {path.suffix.lower()} file, though it is named so; open it and save it as XLSX")
    return iter([Sheet("", read_delimited(path))])
