"""The cells of an XLSX file, as text."""

import datetime
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import openpyxl
from openpyxl.utils import range_boundaries

from copydesk.documents.encoding import normalise

_CURRENCY = re.compile(r"(?<![\[_])[$€£¥₫]|\b(?:VN[DĐ]|USD|EUR|đ)\b")  # "[$-409]" is a locale, and "_€" a space


def sheets(path: Path) -> Iterator[tuple[str, dict[int, list[str]]]]:
    """Each visible sheet's name, and its filled rows by number. A merged cell's text fills its area."""
    with path.open("rb") as file:
        for sheet in openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False).worksheets:
            if sheet.sheet_state == "visible":
                yield normalise(sheet.title), _grid(sheet)


def _grid(sheet: Any) -> dict[int, list[str]]:
    sheet.reset_dimensions()  # some programs record a wrong size
    shown = ((number, [_shown(cell) for cell in cells]) for number, cells in enumerate(sheet.iter_rows(), 1))
    grid = {number: cells for number, cells in shown if any(cells)}
    with sheet._get_source() as source:  # a streamed sheet does not list its merged cells
        merged = re.findall(rb'mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"', source.read())
    for area in merged:
        left, top, right, bottom = range_boundaries(area.decode())
        value = "".join(grid.get(top, [])[left - 1 : left])
        for number in filter(grid.__contains__, range(top, bottom + 1)):
            grid[number] += [""] * (left - 1 - len(grid[number]))
            grid[number][left - 1 : right] = [value] * (right - left + 1)
    return grid


def _shown(cell: Any) -> str:
    value = cell.value
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        if re.fullmatch("00+", cell.number_format):  # a code with leading zeros
            return f"{value:0{len(cell.number_format)}.0f}"
        if re.search(r"[0#]\s?%", cell.number_format):
            return f"{value * 100:.12g}%"
        unit = found[0] if (found := _CURRENCY.search(cell.number_format)) else ""
        if unit in ("$", "€", "£", "¥"):
            return f"{'-' * (value < 0)}{unit}{abs(value):.15g}"
        return f"{value:.15g} {unit}".rstrip()
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ", "seconds").removesuffix(" 00:00:00")
    return "" if value is None else normalise(str(value).replace("_x000D_", ""))
