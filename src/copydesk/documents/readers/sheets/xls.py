"""The workbooks of Excel 97 to 2003, through xlrd."""

import io
import struct
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any

import xlrd

from copydesk.documents.files import Unreadable
from copydesk.documents.locator import Locator
from copydesk.documents.parts import WORDLESS_PICTURE, UnreadPart
from copydesk.documents.readers.characters import WHITE, Look
from copydesk.documents.readers.flow.elements import Picture
from copydesk.documents.readers.number_formats import read_stored_number, show_value
from copydesk.documents.readers.office.formats import NEEDS_PASSWORD
from copydesk.documents.readers.office.picture_store import find_pictures
from copydesk.documents.readers.sheets.sheet import Area, Cell, Sheet, StoredRow, hide_sheet, show_sheet

_SHIFTS = {1: 1, 2: -1}
_DRAWINGS, _CONTINUED, _END = 0xEB, 0x3C, 0x0A
_UNREAD_PICTURE = UnreadPart("has a picture of text; save it as XLSX to have that read", Locator())


def read_xls(path: Path) -> Iterator[Sheet]:
    try:
        book = xlrd.open_workbook(path, logfile=io.StringIO(), formatting_info=True, on_demand=True, ragged_rows=True)
    except xlrd.XLRDError as error:
        if "encrypted" in str(error) or "EncryptedPackage".encode("utf-16-le") in path.read_bytes():
            raise Unreadable(NEEDS_PASSWORD) from None
        raise
    with book:
        for index in range(book.nsheets):
            sheet = book.sheet_by_index(index)
            hidden = {column for column, info in sheet.colinfo_map.items() if info.hidden or not info.width}
            merged = [Area(top + 1, left, bottom, right - 1) for top, bottom, left, right in sheet.merged_cells]
            yield hide_sheet() if sheet.visibility else show_sheet(sheet.name, _read_rows(sheet), hidden, merged)
            book.unload_sheet(index)
        if pictures := list(find_pictures(_read_drawings(book))):
            from copydesk.documents.readers.flow.pictures import shows_print  # it is slow to load

            # xlrd does not say where a picture stands, or whether it is hidden or cropped, so none is read.
            has_print = any(shows_print(Picture(data)) for data in pictures)
            yield Sheet("", rest=[_UNREAD_PICTURE if has_print else WORDLESS_PICTURE])


def _read_drawings(book: Any) -> bytes:
    """What the workbook's drawings share, which it stores in pieces before its sheets."""
    pieces, at, kind, is_drawing = [], book.base, 0, False
    while kind != _END and at + 4 <= len(book.mem):
        kind, length = struct.unpack_from("<2H", book.mem, at)
        if is_drawing := kind == _DRAWINGS or (is_drawing and kind == _CONTINUED):
            pieces.append(book.mem[at + 4 : at + 4 + length])
        at += 4 + length
    return b"".join(pieces)


def _read_rows(sheet: Any) -> Iterator[StoredRow]:
    book = sheet.book

    @cache
    def get_look(style_index: int, font_index: int) -> Look:
        font, behind = book.font_list[font_index], book.xf_list[style_index].background
        fills = {0: WHITE, 1: _read_color(book, behind.pattern_colour_index)}  # none, and solid
        return Look(
            font.name,
            bold=font.weight >= 600,
            shift=_SHIFTS.get(font.escapement, 0),
            struck=bool(font.struck_out),
            color=_read_color(book, font.colour_index),
            fill=fills.get(behind.fill_pattern, ""),
        )

    def make_cell(row: int, column: int, cell: Any) -> Cell:
        style = book.xf_list[cell.xf_index]
        code = getattr(book.format_map.get(style.format_key), "format_str", None) or "General"
        if changes := sheet.rich_text_runlist_map.get((row, column)):
            edges = pairwise([(0, style.font_index), *changes, (None, 0)])
            runs = [
                show_value(cell.value[start:end], code, get_look(cell.xf_index, font))
                for (start, font), (end, _) in edges
            ]
        else:
            runs = [show_value(_read_value(book, cell, code), code, get_look(cell.xf_index, style.font_index))]
        return Cell(runs, style.alignment.indent_level)

    for row in range(sheet.nrows):
        cells = {column: make_cell(row, column, cell) for column, cell in enumerate(sheet.row(row)) if cell.value != ""}
        info = sheet.rowinfo_map.get(row)
        yield StoredRow(row + 1, cells, bool(info and info.hidden))


def _read_color(book: Any, index: int) -> str:
    return bytes(book.colour_map.get(index) or ()).hex().upper()


def _read_value(book: Any, cell: Any, code: str) -> object:
    if cell.ctype == xlrd.XL_CELL_DATE:
        return read_stored_number(cell.value, code, counts_from_1904=bool(book.datemode))
    if cell.ctype == xlrd.XL_CELL_ERROR:
        return xlrd.error_text_from_code.get(cell.value, "#N/A")
    return bool(cell.value) if cell.ctype == xlrd.XL_CELL_BOOLEAN else cell.value
