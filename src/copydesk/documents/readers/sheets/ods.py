"""OpenDocument spreadsheets. Their cells hold text as other OpenDocument files do, already in its number format."""

import datetime
import re
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path

from copydesk.documents.files import check_unzipped_size
from copydesk.documents.readers.characters import HIDDEN, WHITE, Look
from copydesk.documents.readers.flow.elements import Element, flatten, omit
from copydesk.documents.readers.flow.markup import Node, to_number
from copydesk.documents.readers.flow.placing import Places, place
from copydesk.documents.readers.number_formats import add_unit, show_time
from copydesk.documents.readers.office.opendocument import OpenDocument
from copydesk.documents.readers.office.opendocument_styles import get_attributes
from copydesk.documents.readers.office.package import Package
from copydesk.documents.readers.sheets.sheet import Area, Cell, Sheet, StoredRow, hide_sheet, show_sheet

_MOST_COLUMNS = 16_384
_MOST_REPEATS = 10_000  # of a filled row. More is a fill that was dragged to the end of the sheet
_FIGURE = re.compile(r"(\D*?)([.,]?\d(?:[\d.,'’\s]*\d)?)(\D*)")
_MOST_UNZIPPED_MB = 100


def read_ods(path: Path) -> Iterator[Sheet]:
    check_unzipped_size(path, _MOST_UNZIPPED_MB)
    with closing(Package(path)) as package:
        document = OpenDocument(package)
        for table in document.content.iterfind("{*}body/{*}spreadsheet/{*}table"):
            own = get_attributes(table)
            if document.styles.get("table", own.get("style-name", "")).get("display") == "false":
                yield hide_sheet()
                continue
            reader = _TableReader(document, table)
            rows = list(reader.read_rows())
            sheet = show_sheet(own.get("name", ""), rows, reader.hidden_columns, reader.merged)
            sheet.rest += place(reader.others, Places(sheet.locate()))
            yield sheet


class _TableReader:
    def __init__(self, document: OpenDocument, table: Node) -> None:
        self._document, self._table = document, table
        self._page = Look(fill=WHITE if table.find("{*}conditional-formats") is None else "")
        columns = [own for node in table.iter("{*}table-column") for own in _repeat(node)][:_MOST_COLUMNS]
        self._column_styles = [own.get("default-cell-style-name", "") for own in columns]
        self.hidden_columns = {index for index, own in enumerate(columns) if _is_hidden(own)}
        self.merged: list[Area] = []
        self.others: list[Element] = []  # what is drawn on the sheet, and what its cells leave out
        for shapes in table.iterchildren("{*}shapes"):
            self.others += document.read_blocks(shapes, Look())

    def read_rows(self) -> Iterator[StoredRow]:
        number = 1
        for node in self._table.iter("{*}table-row"):
            own = get_attributes(node)
            cells = dict(self._read_cells(node, number, _is_hidden(own)))
            count = int(to_number(own.get("number-rows-repeated"), 1))
            for offset in range(min(count, _MOST_REPEATS) if cells or _is_hidden(own) else 0):
                yield StoredRow(number + offset, dict(cells), _is_hidden(own))
            number += count

    def _read_cells(self, row: Node, number: int, is_hidden: bool) -> Iterator[tuple[int, Cell]]:
        column = 0
        for node in row:
            own = get_attributes(node)
            count = min(int(to_number(own.get("number-columns-repeated"), 1)), _MOST_COLUMNS - column)
            if (len(node) or "formula" in own or "value" in own) and node.tag.endswith("}table-cell"):
                cell = self._read_cell(node, own, column, is_hidden or column in self.hidden_columns)
                yield from ((column + offset, cell) for offset in range(count))
                height, width = (int(to_number(own.get(f"number-{way}-spanned"), 1)) for way in ("rows", "columns"))
                if height * width > 1:
                    self.merged.append(
                        Area(number, column, number + height - 1, min(column + width, _MOST_COLUMNS) - 1)
                    )
            column += count

    def _read_cell(self, node: Node, own: dict[str, str], column: int, is_hidden: bool) -> Cell:
        if "formula" in own and not len(node) and "value-type" not in own:
            return Cell(())
        styles = self._document.styles
        name = own.get("style-name") or "".join(self._column_styles[column : column + 1])
        look = styles.apply(self._page, "table-cell", name)
        elements = list(self._document.read_blocks(node.findall("{*}p"), look))
        text, left_out = flatten(elements)
        if not is_hidden:
            drawn = self._document.read_blocks([each for each in node if not each.tag.endswith("}p")], Look())
            self.others += [*left_out, *drawn]
            self.others += [omit(HIDDEN)] if not (text or left_out) and to_number(own.get("value")) else []
        indent = to_number(styles.get("table-cell", name).get("margin-left"))
        return Cell([(text and _show_value(text, own), Look(bold=look.bold))], indent)


def _repeat(column: Node) -> list[dict[str, str]]:
    own = get_attributes(column)
    return [own] * min(int(to_number(own.get("number-columns-repeated"), 1)), _MOST_COLUMNS)


def _is_hidden(attributes: dict[str, str]) -> bool:
    return attributes.get("visibility", "visible") != "visible"


def _show_value(shown: str, own: dict[str, str]) -> str:
    """As in other workbooks: a date in ISO form, and a number with all its digits and the unit that is shown."""
    with suppress(ValueError, OverflowError):
        if "date-value" in own:
            has_day = len(re.findall(r"\d+|[^\W\d]+", shown)) > 2 or ":" in shown
            return show_time(datetime.datetime.fromisoformat(own["date-value"]), "" if has_day else "mmm yy")
        if "value" in own and (parts := _FIGURE.fullmatch(shown)) and not re.match(r"0\d", parts[2]):
            number = float(own["value"])
            digits = int(re.sub(r"\D", "", parts[2]))
            is_percentage = own.get("value-type") == "percentage"
            for scale in (100,) if is_percentage else (1, 1e-3, 1e-6, 1e-9):  # a format may show thousands
                if any(abs(abs(number) * scale * 10**places - digits) <= 0.501 for places in range(len(parts[2]))):
                    return add_unit(number * scale, parts[1], parts[3])
    return shown
