"""The folder's spreadsheets as SQLite tables, with figures as numbers however people wrote them."""

import re
import sqlite3
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cache
from itertools import count
from math import isclose
from pathlib import PurePosixPath
from typing import Any

from copydesk.documents.tables import Grid, read_tables
from copydesk.search.library import Library

_BLANK = {"", "-", "–", "—", "n/a", "#n/a", "na", "nan", "null"}
_UNIT = re.compile(r"[$€£¥₫%]|(?<=[\d ])(?:đ|VN[DĐ]|USD|EUR)$|^(?:VND|USD|EUR)(?= )")
_TOTAL = re.compile(r"(?i)(?:(?:grand |sub-?)?totals?|tổng(?: cộng)?|cộng):?")  # such a row would be summed twice
_MAY_BE_TOTAL = re.compile(r"(?i)(?:all|overall|total|tổng|toàn|tất cả|cả)\b")  # or "All Saints": its figures tell
_DATE = re.compile(r"(\d{1,4}[-/. ]\w{1,9}[-/. ]\d{1,4}|[A-Za-z]{3,9} \d\d?, \d{4})(.*)")  # and the time after it
_DATE_FORMS = ["%Y %m %d", "%d %m %Y", "%m %d %Y", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y"]
_DATE_FORMS += ["%d %m %y", "%m %d %y", "%d %b %y"]
# By decimal mark. A leading zero or a sixteenth digit makes a code, which stays text.
_NOTATIONS = {
    mark: re.compile(
        rf"[-+]?(?:(?:[1-9]\d{{0,2}}(?:[{group} ]\d{{3}}){{1,4}}|[1-9]\d{{0,14}}|0)(?:[{mark}]\d+)?(?:[eE][-+]\d\d?)?)"
    )
    for mark, group in ((".", ","), (",", "."))
}


@dataclass(frozen=True)
class Column:
    name: str
    sample: str
    is_numeric: bool = False
    unit: str = ""
    fault: str = ""  # why a text column cannot be summed, with the fix
    misleads: bool = False  # its cells are figures or dates, which as text have the wrong order

    def __str__(self) -> str:
        return f"{quote_name(self.name)} {'REAL' if self.is_numeric else 'TEXT'}"  # REAL, so that 3 / 4 is not 0


@dataclass(frozen=True)
class LoadedTable:
    file: str
    title: str
    columns: dict[str, Column]  # by the name in lower case
    description: str


def load_tables(library: Library, db: sqlite3.Connection) -> dict[str, LoadedTable]:
    """By the table's name, which is the file's, and the sheet's too where the file has several."""
    loaded: dict[str, LoadedTable] = {}
    for file in library.files:
        path = PurePosixPath(file)
        if path.suffix.lower() in (".csv", ".tsv", ".xlsx", ".xlsm"):
            tables = [table for table in read_tables(library.path(file)) if table.rows]
            for table in tables:
                words = f"{path.stem} {table.name}" if len(tables) > 1 else path.stem
                name = _make_unique(
                    re.sub(r"^(?=\d|sqlite_|$)", "t_", "_".join(re.findall(r"\w+", words.lower()))), loaded
                )
                loaded[name] = _load(db, name, file, table, exact=path.suffix.lower().startswith(".xls"))
    return loaded


def quote_name(name: str) -> str:
    """Not in double quotes, where SQLite takes a misspelt name for a string."""
    return f"`{name.replace('`', '``')}`"


def _load(db: sqlite3.Connection, name: str, file: str, table: Grid, exact: bool) -> LoadedTable:
    rows = [row.cells for row in table.rows if not _TOTAL.fullmatch(next(filter(None, row.cells)))]
    rows = rows or [row.cells for row in table.rows]
    columns, values = _infer_types(table.header, rows, exact)
    if len(rows) > 2 and _MAY_BE_TOTAL.match(next(filter(None, rows[-1]))) and any(map(_ends_in_its_sum, values)):
        rows = rows[:-1]
        columns, values = _infer_types(table.header, rows, exact)
    db.execute(f"CREATE TABLE {quote_name(name)} ({', '.join(map(str, columns.values()))})")
    db.executemany(
        f"INSERT INTO {quote_name(name)} VALUES ({', '.join('?' * len(columns))})", zip(*values, strict=True)
    )
    title = " ".join(dict.fromkeys(cell for row in table.above for cell in row.cells if cell))[:300]
    left_out = ", without its totals" if len(rows) < len(table.rows) else ""
    shown = "".join(f"\n  {column}: {column.sample} {column.unit}".rstrip() for column in columns.values())
    return LoadedTable(file, title, columns, f"{name} ({len(rows)} rows of {file}{left_out}) {title}{shown}")


def _infer_types(names: list[str], rows: list[list[str]], exact: bool) -> tuple[dict[str, Column], list[list[Any]]]:
    """The columns, and the values of each."""
    cells = list(zip(*rows, strict=True))
    figures = [
        {cell: _strip_unit(cell) for cell in dict.fromkeys(each) if cell.lower() not in _BLANK} for each in cells
    ]
    fits = [[m for m, form in _NOTATIONS.items() if all(map(form.fullmatch, each.values()))] for each in figures]
    certain = {"."} if exact else {marks[0] for marks in fits if len(marks) == 1}
    habit = certain.pop() if len(certain) == 1 else None  # the decimal mark, if the other columns show it
    columns: dict[str, Column] = {}
    values: list[list[Any]] = []
    for header, written, bare, marks in zip(names, cells, figures, fits, strict=True):
        column, converted = _column(_make_unique(header or f"column {len(columns) + 1}", columns), bare, marks, habit)
        values.append([converted.get(cell) if converted else cell or None for cell in written])
        columns[column.name.lower()] = column
    return columns, values


def _ends_in_its_sum(values: list[Any]) -> bool:
    return isinstance(values[-1], float) and isclose(sum(filter(None, values[:-1])), values[-1] or -1, rel_tol=0.005)


def _strip_unit(cell: str) -> str:
    text = _UNIT.sub("", unicodedata.normalize("NFKC", cell)).replace("−", "-").strip()
    return f"-{text[1:-1].strip()}" if text.startswith("(") and text.endswith(")") else text


def _column(name: str, bare: dict[str, str], marks: list[str], habit: str | None) -> tuple[Column, dict[str, Any]]:
    """The column, and the value of each cell that is not kept as written. `marks` are the decimal marks that fit."""
    column = Column(name, _sample([*bare]))
    units = {unit for cell in bare for unit in _UNIT.findall(cell)} if marks else set()
    if bare and len(units) < 2 and (mark := _decimal_mark(bare.values(), marks, habit, units)):
        plain = str.maketrans({" ": "", ",": "", ".": ""} | {mark: "."})
        numbers = {cell: float(text.translate(plain)) for cell, text in bare.items()}
        return Column(name, _sample([f"{n:.15g}" for n in numbers.values()]), True, "".join(units)), numbers
    readings = _as_dates(bare)
    if len(readings) == 1:
        return Column(name, _sample([*readings[0].values()]), fault="holds dates. Use julianday()."), readings[0]
    if readings:
        fault = f"has dates such as {next(iter(bare))!r}, whose day and month cannot be told apart. Use substr()."
        return replace(column, fault=fault, misleads=True), {}
    odd = [cell for cell, text in bare.items() if not any(form.fullmatch(text) for form in _NOTATIONS.values())]
    fault = f"is text, since {next(iter(odd or bare), '')[:40]!r} is not one clear number. Use REPLACE and CAST."
    return replace(column, fault=fault, misleads=2 * len(odd) <= len(bare)), {}


def _decimal_mark(texts: Iterable[str], marks: list[str], habit: str | None, units: set[str]) -> str | None:
    """None where the column is not numeric, or where nothing tells whether 1.500 is a thousand and a half."""
    if len(marks) < 2:
        return next(iter(marks), None)
    has_dots = any("." in text for text in texts)
    if units & {"₫", "đ", "VND", "VNĐ"}:  # it has no fractions
        return "," if has_dots else "."
    return habit or (None if has_dots else ".")


def _as_dates(cells: Collection[str]) -> list[dict[str, str]]:
    """Each different way to read all the cells as dates, in ISO form, which sorts."""

    def iso(cell: str, form: str) -> str:
        if not (found := _DATE.fullmatch(cell)):
            raise ValueError
        return day(re.sub(r"\W+", " ", found[1]), form) + found[2]

    day = cache(lambda text, form: datetime.strptime(text, form).date().isoformat())
    readings: list[dict[str, str]] = []
    for form in _DATE_FORMS if cells else []:
        with suppress(ValueError):
            if (reading := {cell: iso(cell, form) for cell in cells}) not in readings:
                readings.append(reading)
    return readings


def _sample(column: Sequence[str]) -> str:
    """All of a few values, so that a query spells them right; else the first and the last."""
    distinct = [repr(cell[:40]) for cell in dict.fromkeys(column) if cell]
    return ", ".join(distinct if len(distinct) <= 8 else [*distinct[:2], "…", distinct[-1]])


def _make_unique(name: str, taken: Iterable[str]) -> str:
    lower = {each.lower() for each in taken}
    return next(each for n in count(1) if (each := name if n == 1 else f"{name}_{n}").lower() not in lower)
