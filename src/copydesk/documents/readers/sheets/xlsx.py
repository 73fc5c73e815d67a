"""XLSX and XLSM, through openpyxl.

Its public ways either hold a whole sheet in memory or do not tell what is hidden or merged, so this uses the parser
that both are built on.
"""

import re
import warnings
from collections.abc import Iterator
from contextlib import closing
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.cell.rich_text import CellRichText
from openpyxl.cell.text import InlineFont
from openpyxl.reader.excel import ExcelReader
from openpyxl.utils.escape import unescape
from openpyxl.worksheet._reader import FORMULA_TAG, WorkSheetParser

from copydesk.documents.encoding import normalise
from copydesk.documents.readers.characters import WHITE, Look
from copydesk.documents.readers.flow.placing import Places, place
from copydesk.documents.readers.number_formats import show_value
from copydesk.documents.readers.office.package import SHIFTS, TRUE, Package
from copydesk.documents.readers.sheets.drawn import read_drawn
from copydesk.documents.readers.sheets.sheet import Area, Cell, Sheet, StoredRow, hide_sheet, show_sheet
from copydesk.documents.spool import Spool

_NOT_CALCULATED = re.compile(rb'fullCalcOnLoad="(?:1|true)"')

_Values = list[tuple[int, Any, int, bool]]  # of a row's cells: the column, value, style, and whether it is a formula


class _Style(NamedTuple):
    look: Look
    number_format: str
    indent: float


class _Parser(WorkSheetParser):  # type: ignore[misc]
    has_results = False  # some formula has a value other than 0

    def parse_cell(self, element: Any) -> tuple[int, Any, int, bool]:
        cell = super().parse_cell(element)
        is_formula = element.find(FORMULA_TAG) is not None and element.get("t") != "str"
        self.has_results |= is_formula and bool(cell["value"])
        return cell["column"] - 1, cell["value"], cell["style_id"] or 0, is_formula


def read_xlsx(path: Path) -> Iterator[Sheet]:
    warnings.filterwarnings("ignore", module="openpyxl")  # of what it could not write back
    with path.open("rb") as file, closing(Package(path)) as package:
        reader = ExcelReader(file, read_only=True, data_only=True, keep_links=False, rich_text=True)
        reader.read()
        # Programs that cannot calculate save 0 for each formula, and ask Excel to do it.
        may_lack_results = bool(_NOT_CALCULATED.search(reader.archive.read(reader.parser.workbook_part_name)))
        worksheets = {worksheet.title: worksheet for worksheet in reader.wb.worksheets}
        for entry, link in reader.parser.find_sheets():
            if entry.state != "visible":
                yield hide_sheet()
                continue
            with closing(Spool[tuple[int, _Values, bool]]()) as spool:  # merged cells are listed after the rows
                sheet = Sheet(normalise(entry.name))
                if worksheet := worksheets.get(entry.name):  # or it is only a chart
                    parser = _parse(worksheet, spool)
                    rows = _style_rows(worksheet, parser, spool, may_lack_results and not parser.has_results)
                    sheet = show_sheet(entry.name, rows, _find_hidden_columns(parser), _find_merged(parser))
                sheet.rest += place(read_drawn(package, link.target), Places(sheet.locate()))
                yield sheet


def _parse(worksheet: Any, spool: Spool[tuple[int, _Values, bool]]) -> _Parser:
    book = worksheet.parent
    with worksheet._get_source() as source:
        dates = (book.epoch, book._date_formats, book._timedelta_formats)
        parser = _Parser(source, worksheet._shared_strings, True, *dates, rich_text=True)
        for number, cells in parser.parse():
            filled = [cell for cell in cells if cell[1] not in (None, "") or cell[3]]
            spool.append((number, filled, _is_hidden(parser.row_dimensions.pop(str(number), {}), "ht")))
    return parser


def _is_hidden(attributes: dict[str, str], size: str) -> bool:
    return attributes.get("hidden") in TRUE or float(attributes.get(size, 1)) == 0


def _find_hidden_columns(parser: _Parser) -> set[int]:
    hidden = [each for each in parser.column_dimensions.values() if _is_hidden(each, "width")]
    return {column for each in hidden for column in range(int(each["min"]) - 1, min(int(each["max"]), 16_384))}


def _find_merged(parser: _Parser) -> list[Area]:
    areas = parser.merged_cells.mergeCell if parser.merged_cells else []
    return [Area(area.min_row, area.min_col - 1, area.max_row, area.max_col - 1) for area in areas]


def _style_rows(
    worksheet: Any, parser: _Parser, spool: Spool[tuple[int, _Values, bool]], lacks_results: bool
) -> Iterator[StoredRow]:
    are_colors_sure = not (parser.formatting or parser.tables.tablePart)  # a rule or a table's style may paint a cell

    @cache
    def get_style(style_id: int) -> _Style:
        cell = ReadOnlyCell(worksheet, 1, 1, None, style_id=style_id)
        try:
            look = _apply_font(Look(fill=_read_fill(cell.fill) if are_colors_sure else ""), cell.font)
            return _Style(look, cell.number_format, cell.alignment.indent)
        except IndexError:  # some programs write no styles
            return _Style(Look(), "General", 0)

    for number, values, is_hidden in spool:
        cells = {
            column: Cell(())
            if is_formula and (value is None or lacks_results)
            else _make_cell(value, get_style(style_id))
            for column, value, style_id, is_formula in values
        }
        yield StoredRow(number, cells, is_hidden)


def _make_cell(value: Any, style: _Style) -> Cell:
    runs = []
    for run in value if isinstance(value, CellRichText) else [value]:
        look = _apply_font(style.look, run.font) if hasattr(run, "font") else style.look
        text, look = show_value(getattr(run, "text", run), style.number_format, look)
        runs.append((unescape(text) if "_x" in text else text, look))
    return Cell(runs, style.indent)


def _apply_font(look: Look, font: Any) -> Look:
    return look._replace(
        font=(font.rFont if isinstance(font, InlineFont) else font.name) or look.font,
        bold=bool(font.b),
        struck=bool(font.strike),
        shift=SHIFTS.get(font.vertAlign, 0),
        color=_read_color(font.color),
    )


def _read_fill(fill: Any) -> str:
    pattern = getattr(fill, "patternType", "gradient")
    return WHITE if pattern is None else _read_color(fill.fgColor) if pattern == "solid" else ""


def _read_color(color: Any) -> str:
    """A name that is the same for the same colour, or "" for an automatic one."""
    if color is None or color.type == "auto" or (color.type == "indexed" and color.value > 63):
        return ""
    if color.type == "rgb" and not color.tint:
        return str(color.value)[-6:].upper()
    is_white = (color.type, color.value, color.tint) in (("theme", 0, 0), ("indexed", 9, 0))
    return WHITE if is_white else f"{color.type} {color.value} {color.tint}"
