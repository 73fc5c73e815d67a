"""The folder's spreadsheets as SQLite tables. They are the parsed tables that search reads too."""

import re
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, groupby
from math import isclose
from pathlib import PurePosixPath

from copydesk.documents.document import load_document
from copydesk.documents.parts import Table, TableRow
from copydesk.search.library import Library
from copydesk.search.profile import is_queryable, is_spreadsheet
from copydesk.search.sql_columns import Column, TypedColumn, find_marks, quote_name, type_column

_TOTAL = re.compile(r"(?i)(?:(?:grand |sub-?)?totals?|tổng(?: cộng)?|cộng):?")  # such a row would be summed twice
_MAY_BE_TOTAL = re.compile(r"(?i)(?:all|overall|total|tổng|toàn|tất cả|cả)\b")  # or "All Saints": its figures tell
_DELIMITED = (".csv", ".tsv")
_MOST_COLUMNS = 1990  # SQLite takes 2,000
_WRITTEN = "temp.`as written`"  # a table's cells as text, while their types are worked out


@dataclass(frozen=True)
class LoadedTable:
    file: str
    title: str
    columns: dict[str, Column]  # by the name in lower case
    description: str
    rows: int


def load_tables(library: Library, files: Iterable[str], db: sqlite3.Connection) -> dict[str, LoadedTable]:
    """By the table's name, which is the file's, and the sheet's too where the file has several."""
    loaded: dict[str, LoadedTable] = {}
    taken: Counter[str] = Counter()
    for file in files:
        path, document = PurePosixPath(file), load_document(library.path(file))
        has_several = path.suffix.lower() not in _DELIMITED and len(library.profile(file).tables) > 1
        for first, pieces in _join_pieces(document.tables()):
            all_pieces = pieces if is_spreadsheet(file) else list(pieces)
            if is_queryable(file, first, 0 if all_pieces is pieces else sum(len(each.rows) for each in all_pieces)):
                words = re.findall(r"\w+", (f"{path.stem} {first.name}" if has_several else path.stem).lower())
                name = _make_unique(re.sub(r"^(?=\d|sqlite_|$)", "t_", "_".join(words)), taken)
                loaded[name] = _load(db, name, file, first, all_pieces)
    return loaded


def _join_pieces(pieces: Iterable[Table]) -> Iterator[tuple[Table, Iterator[Table]]]:
    """Each table's first piece, and all its pieces."""
    number = 0
    numbered = ((number := number + (not piece.continued), piece) for piece in pieces if piece.rows)
    for _, group in groupby(numbered, key=lambda each: each[0]):
        same = (piece for _, piece in group)
        first = next(same)
        yield first, chain([first], same)


def _load(db: sqlite3.Connection, name: str, file: str, first: Table, pieces: Iterable[Table]) -> LoadedTable:
    db.execute("BEGIN")
    headers = _write_cells(db, pieces, len(first.columns))
    left_out = _drop_totals(db)
    is_exact = is_spreadsheet(file) and PurePosixPath(file).suffix.lower() not in _DELIMITED
    typed = _type_columns(db, headers, is_exact)
    if _ends_in_its_sum(db, typed):
        left_out += db.execute(f"DELETE FROM {_WRITTEN} WHERE rowid = (SELECT MAX(rowid) FROM {_WRITTEN})").rowcount
        typed = _type_columns(db, headers, is_exact)
    columns = {column.name.lower(): column for column, _ in typed.values()}
    db.execute(f"CREATE TABLE {quote_name(name)} ({', '.join(map(str, columns.values()))})")
    rows = db.executemany(
        f"INSERT INTO {quote_name(name)} VALUES ({', '.join('?' * len(columns))})",
        (
            [convert(cell) for (_, convert), cell in zip(typed.values(), row, strict=True)]
            for row in db.execute(f"SELECT {', '.join(typed)} FROM {_WRITTEN}")
        ),
    ).rowcount
    db.execute(f"DROP TABLE {_WRITTEN}")
    db.execute("COMMIT")
    title = " ".join(first.caption)[:300]
    source = f"{rows} rows of {file}{', without its totals' if left_out else ''}"
    shown = "".join(f"\n  {column}: {column.sample} {column.unit}".rstrip() for column in columns.values())
    return LoadedTable(file, title, columns, f"{name} ({source}) {title}{shown}", rows)


def _write_cells(db: sqlite3.Connection, pieces: Iterable[Table], width: int) -> dict[str, str]:
    """Fill _WRITTEN. Returns the header of each of its columns that holds cells or the rows' groups."""
    keys = "".join(f", c{at} DEFAULT ''" for at in range(min(width, _MOST_COLUMNS)))
    db.execute(f"CREATE TABLE {_WRITTEN} (label, is_total, row_group{keys})")
    headers: dict[str, str] = {}
    has_groups = False
    for piece in pieces:
        for header in piece.columns[len(headers) : _MOST_COLUMNS]:
            if len(headers) >= width:  # a late row is wider
                db.execute(f"ALTER TABLE {_WRITTEN} ADD c{len(headers)} DEFAULT ''")
            headers[f"c{len(headers)}"] = header or f"column {len(headers) + 1}"
        has_groups = has_groups or any(row.group for row in piece.rows)
        db.executemany(
            f"INSERT INTO {_WRITTEN} VALUES ({', '.join('?' * (3 + len(headers)))})",
            ([*_describe_row(row), *row.cells[:_MOST_COLUMNS]] for row in piece.rows),
        )
    return headers | {"row_group": "Section"} if has_groups else headers


def _describe_row(row: TableRow) -> tuple[str, bool, str]:
    """Its label, whether it is the total of the table or of its group, and that group."""
    label = rest = next(filter(None, row.cells), "")
    for group in reversed(row.group):
        rest = rest.casefold().replace(group.casefold(), "").strip()
    return label, bool(_TOTAL.fullmatch(rest)), " › ".join(row.group)


def _drop_totals(db: sqlite3.Connection) -> int:
    return db.execute(f"DELETE FROM {_WRITTEN} WHERE is_total AND (SELECT NOT MIN(is_total) FROM {_WRITTEN})").rowcount


def _type_columns(db: sqlite3.Connection, headers: dict[str, str], is_exact: bool) -> dict[str, TypedColumn]:
    """One column at a time is in memory. `is_exact` is for workbooks, whose numbers always have a decimal point."""

    def read_cells(key: str) -> list[str]:
        return list(dict.fromkeys(cell for (cell,) in db.execute(f"SELECT {key} FROM {_WRITTEN}")))

    fits = {key: find_marks(read_cells(key)) for key in headers}
    certain = {"."} if is_exact else {marks[0] for marks in fits.values() if len(marks) == 1}
    habit = certain.pop() if len(certain) == 1 else None
    typed: dict[str, TypedColumn] = {}
    taken: Counter[str] = Counter()
    for key, header in headers.items():
        typed[key] = type_column(_make_unique(header, taken), read_cells(key), fits[key], habit)
    return typed


def _ends_in_its_sum(db: sqlite3.Connection, typed: dict[str, TypedColumn]) -> bool:
    labels = db.execute(f"SELECT label FROM {_WRITTEN} ORDER BY rowid DESC LIMIT 3").fetchall()
    if len(labels) < 3 or not _MAY_BE_TOTAL.match(labels[0][0]):
        return False
    for key, (column, convert) in typed.items():
        if column.is_numeric:
            *others, last = (float(convert(cell) or 0) for (cell,) in db.execute(f"SELECT {key} FROM {_WRITTEN}"))
            if last and isclose(sum(others), last, rel_tol=0.005):
                return True
    return False


def _make_unique(name: str, taken: Counter[str]) -> str:
    """The name, or else name_2, name_3 and so on. `taken` counts how often each was tried, in lower case."""
    unique = name
    while unique.lower() in taken:
        taken[name.lower()] += 1
        unique = f"{name}_{taken[name.lower()]}"
    taken[unique.lower()] = 1
    return unique
