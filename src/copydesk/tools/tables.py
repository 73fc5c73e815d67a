"""The folder's spreadsheets as SQLite tables, with figures as numbers however people wrote them."""

import re
import sqlite3
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import PurePosixPath

from copydesk.sources.library import Library
from copydesk.sources.tables import Table, read_tables

_BLANK = {"", "-", "–", "—", "n/a", "#n/a", "na", "null"}
_UNIT = re.compile(r"[$€£¥₫%]|(?<=[\d ])(?:đ|VN[DĐ]|USD|EUR)$|^(?:VND|USD|EUR)(?= )")
# By decimal mark. A leading zero or a sixteenth digit makes a code, which stays text.
_NOTATIONS = {
    mark: re.compile(
        rf"[-+]?(?:(?:[1-9]\d{{0,2}}(?:[{group} ]\d{{3}}){{1,4}}|[1-9]\d{{0,14}}|0)(?:[{mark}]\d+(?:e-\d+)?)?)"
    )
    for mark, group in ((".", ","), (",", "."))
}


@dataclass(frozen=True)
class Loaded:
    file: str
    title: str
    columns: list[str]
    texts: dict[str, str]  # each column that is not numeric, in lower case, with a cell that made it so
    description: str


def load_tables(library: Library, db: sqlite3.Connection) -> dict[str, Loaded]:
    """By the table's name, which is the file's, and the sheet's too where the file has several."""
    loaded: dict[str, Loaded] = {}
    for file in library.files:
        path = PurePosixPath(file)
        if path.suffix.lower() in (".csv", ".tsv", ".xlsx", ".xlsm"):
            tables = [table for table in read_tables(library.path(file)) if table.rows]
            for table in tables:
                words = f"{path.stem} {table.name}" if len(tables) > 1 else path.stem
                name = _unique(re.sub(r"^(?=\d|sqlite_|$)", "t_", "_".join(re.findall(r"\w+", words.lower()))), loaded)
                loaded[name] = _load(db, name, file, table, exact=path.suffix.lower().startswith(".xls"))
    return loaded


def quoted(name: str) -> str:
    """Not in double quotes, where SQLite takes a misspelt name for a string."""
    return f"`{name.replace('`', '``')}`"


def _load(db: sqlite3.Connection, name: str, file: str, table: Table, exact: bool) -> Loaded:
    cells = list(zip(*(row.cells for row in table.rows), strict=True))
    figures = [{cell: _bare(cell) for cell in column if cell.lower() not in _BLANK} for column in cells]
    fits = [[m for m, form in _NOTATIONS.items() if all(map(form.fullmatch, each.values()))] for each in figures]
    certain = {marks[0] for marks in fits if len(marks) == 1}
    columns: list[str] = []
    texts, values, lines = {}, [], []
    for header, column, bare, marks in zip(table.header, cells, figures, fits, strict=True):
        units = {unit for cell in bare for unit in _UNIT.findall(cell)} if marks else set()
        mark = _decimal_mark(bare.values(), marks, certain, units, exact) if bare and len(units) < 2 else None
        unit = "".join(f" ({unit})" for unit in units if mark and unit not in header)
        columns.append(_unique((header or f"column {len(columns) + 1}") + unit, columns))
        if mark:
            group = "," if mark == "." else "."
            numbers = {cell: float(re.sub(f"[{group} ]", "", text).replace(",", ".")) for cell, text in bare.items()}
            values.append([numbers.get(cell) for cell in column])
        else:
            values.append([cell or None for cell in column])
            odd = (cell for cell, text in bare.items() if not _NOTATIONS["."].fullmatch(text))
            texts[columns[-1].lower()] = next(odd, column[0])[:40]
        lines.append(f"{quoted(columns[-1])} REAL" if mark else f"{quoted(columns[-1])} TEXT")
    db.execute(f"CREATE TABLE {quoted(name)} ({', '.join(lines)})")
    db.executemany(f"INSERT INTO {quoted(name)} VALUES ({', '.join('?' * len(columns))})", zip(*values, strict=True))
    title = " ".join(dict.fromkeys(cell for row in table.above for cell in row.cells if cell))[:300]
    shown = "".join(f"\n  {line}: {_sample(column)}" for line, column in zip(lines, cells, strict=True))
    return Loaded(file, title, columns, texts, f"{name} ({len(table.rows)} rows of {file}) {title}{shown}")


def _bare(cell: str) -> str:
    text = _UNIT.sub("", unicodedata.normalize("NFKC", cell)).replace("−", "-").strip()
    return f"-{text[1:-1].strip()}" if text.startswith("(") and text.endswith(")") else text


def _decimal_mark(
    texts: Iterable[str], marks: list[str], certain: set[str], units: set[str], exact: bool
) -> str | None:
    """None where the column is not numeric, or where nothing tells whether 1.500 is a thousand and a half."""
    if len(marks) < 2:
        return next(iter(marks), None)
    if exact or not any("." in text or "," in text for text in texts):
        return "."
    if len(certain) == 1:
        return next(iter(certain))
    if not any("." in text for text in texts):
        return "."
    return "," if units & {"₫", "đ", "VND", "VNĐ"} else None


def _sample(column: Sequence[str]) -> str:
    """All of a few values, so that a query spells them right; else the ends, where a row of totals would show."""
    distinct = [repr(cell[:40]) for cell in dict.fromkeys(column) if cell]
    return ", ".join(distinct if len(distinct) <= 8 else [*distinct[:2], "…", distinct[-1]])


def _unique(name: str, taken: Iterable[str]) -> str:
    lower = {each.lower() for each in taken}
    return next(each for n in count(1) if (each := name if n == 1 else f"{name}_{n}").lower() not in lower)
