"""Read-only SQL over the folder's spreadsheets. A result is evidence only if all of it came out of a table."""

import re
import sqlite3
import threading
import time
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import closing
from typing import NamedTuple

import sqlglot
from sqlglot import exp

from copydesk.documents.locator import Locator
from copydesk.documents.passage import Passage
from copydesk.errors import ConfigError
from copydesk.language import wording
from copydesk.search.library import Library
from copydesk.search.profile import is_spreadsheet
from copydesk.search.sql_columns import quote_name
from copydesk.search.sql_tables import LoadedTable, load_tables

MAX_ROWS = 100
MAX_SECONDS = 10
MAX_CELL_BYTES = 1_000_000
MAX_DESCRIPTION = 6000
CITABLE = (
    "A result can be cited if it reads one table and selects only columns, substr() and + - * / of columns, and SUM, "
    "AVG, MIN, MAX or COUNT with every other column under GROUP BY."
)
_READING = {sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE}
_AGGREGATES = (exp.Sum, exp.Avg, exp.Min, exp.Max, exp.Count)
_ARITHMETIC = (exp.Add, exp.Sub, exp.Mul, exp.Div)
_RANKING = (exp.GT, exp.GTE, exp.LT, exp.LTE, exp.Between, exp.Min, exp.Max, exp.Ordered)
_PLAIN = (*_AGGREGATES, *_ARITHMETIC, exp.Column, exp.Identifier, exp.Star, exp.Distinct, exp.Paren, exp.Round)


class QueryResult(NamedTuple):
    passage: Passage
    used: int  # the rows that its WHERE let through
    total: int


class TableDatabase:
    """The tables of `files`, or of all the folder's spreadsheets."""

    def __init__(self, library: Library, files: Iterable[str] | None = None) -> None:
        self._lock = threading.Lock()
        # With no name, the database is private, and moves from memory to a temporary file as it grows.
        self._db = sqlite3.connect("", isolation_level=None, check_same_thread=False)
        self._tables = load_tables(library, filter(is_spreadsheet, library.files) if files is None else files, self._db)
        if not self._tables:
            raise ConfigError(f"The sql tool found no table in {library.folder}. Add a CSV or XLSX file, or drop it.")
        self._db.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, MAX_CELL_BYTES)
        self._db.set_authorizer(lambda action, *_: sqlite3.SQLITE_OK if action in _READING else sqlite3.SQLITE_DENY)

    @property
    def description(self) -> str:
        tables = "\n".join(table.description for table in self._tables.values())
        if len(tables) > MAX_DESCRIPTION:
            tables = f"{', '.join(self._tables)[:MAX_DESCRIPTION]}\nFor their columns: SELECT sql FROM sqlite_master"
        return f"Run one SQLite SELECT on the user's spreadsheets. {CITABLE} The tables:\n{tables}"

    def query(self, query: str) -> str | list[Passage]:
        result = self.run(query)
        return result if isinstance(result, str) else [result.passage]

    def run(self, query: str, language: str = "en") -> str | QueryResult:
        """The rows as a passage or, if they cannot be cited, as text that says why. Raises ValueError."""
        query = unicodedata.normalize("NFC", query)
        try:
            tree = sqlglot.parse_one(query, "sqlite")
        except sqlglot.errors.SqlglotError as error:
            raise ValueError(f"The query cannot be read: {str(error).splitlines()[0]}") from None
        if not isinstance(tree, exp.Query):
            raise ValueError("Only one SELECT is allowed: the tables are read-only.")
        named = {table.name.lower() for table in tree.find_all(exp.Table)}
        tables = [table for name, table in self._tables.items() if name in named]
        _refuse_text_as_numbers(tree, tables)
        names, rows = self._rows(query)
        if len(rows) > MAX_ROWS:
            return f"Only the first {MAX_ROWS} rows: filter or aggregate.\n{_lines(names, rows[:MAX_ROWS])}"
        if all(value is None for row in rows for value in row):
            return "No rows match."
        if len(tables) != 1 or not isinstance(tree, exp.Select) or not _is_grounded(tree):
            return f"{_lines(names, rows)}\n(This cannot be cited. {CITABLE})"
        table = tables[0]
        plain = _without_aliases(tree, table)
        if words := self._own_words(plain, table):
            return f"{_lines(names, rows)}\n(This cannot be cited, since {words!r} is not in the table.)"
        phrases = wording(language)["table"]
        headings = tuple(filter(None, [table.title, self._scope(plain, table, phrases)]))
        text = _lines([*_headings(tree, table)], _round_sums(tree, table, rows))
        counting = exp.select("COUNT(*)").from_(plain.args["from_"].this.copy())
        counting.set("where", plain.args.get("where") and plain.args["where"].copy())
        used = int(str(self._rows(counting.sql("sqlite"))[1][0][0]))
        place = Locator(query=plain.sql("sqlite", comments=False))
        counts = phrases["all_counted" if used == table.rows else "some_counted"].format(used=used, rows=table.rows)
        return QueryResult(Passage(table.file, place, text, headings, (counts,), is_table=True), used, table.rows)

    def _own_words(self, select: exp.Expr, table: LoadedTable) -> str:
        """A name or a string that is the model's and not the table's. A citation prints the query."""
        known = {*table.columns, *self._tables, "rowid"}
        in_a_cell = ", ".join(f"{quote_name(column.name)} LIKE ?1" for column in table.columns.values())
        # A chain of OR would be too deep for SQLite at 1,000 columns.
        search = f"SELECT 1 FROM {quote_name(select.args['from_'].this.name)} WHERE 1 IN ({in_a_cell}) LIMIT 1"
        for node in select.find_all(exp.Identifier, exp.Literal):
            is_own = node.name.lower() not in known and len(re.findall(r"[^\W\d_]", node.name)) > 3
            if is_own and not self._rows(search, f"%{node.name}%")[1]:
                return node.name
        return ""

    def _scope(self, select: exp.Expr, table: LoadedTable, phrases: dict[str, str]) -> str:
        """Which rows a filter let through, lest a part pass for the whole. It is in their words, not the query's."""
        if not (where := select.args.get("where")):
            return ""
        spans = []
        for name in dict.fromkeys(node.name.lower() for node in where.find_all(exp.Column)):
            if column := table.columns.get(name):
                ends = f"SELECT MIN({quote_name(column.name)}), MAX({quote_name(column.name)})"
                ((low, high),) = self._rows(f"{ends} {select.args['from_'].sql('sqlite')} {where.sql('sqlite')}")[1]
                first, last = (_format_value(end, column.unit) for end in (low, high))
                span = first if low == high else phrases["span"].format(low=first, high=last)
                spans.append(f"{column.name}: {span}")
        return phrases["some_rows"].format(spans="; ".join(spans))

    def _rows(self, query: str, *values: str) -> tuple[list[tuple[str, str]], list[tuple[object, ...]]]:
        for token in reversed(sqlglot.tokenize(query, "sqlite")):
            if token.token_type == sqlglot.TokenType.IDENTIFIER:
                query = query[: token.start] + quote_name(token.text) + query[token.end + 1 :]
        with self._lock:
            deadline = time.monotonic() + MAX_SECONDS
            self._db.set_progress_handler(lambda: time.monotonic() > deadline, 10_000)
            try:
                with closing(self._db.execute(query, values)) as cursor:
                    return [(column[0], "") for column in cursor.description], cursor.fetchmany(MAX_ROWS + 1)
            except sqlite3.Error as error:
                slow = time.monotonic() > deadline
                raise ValueError(f"The query took over {MAX_SECONDS} s. Simplify it." if slow else error) from None


def _refuse_text_as_numbers(tree: exp.Expr, tables: list[LoadedTable]) -> None:
    """SQLite would count the text as 0, or put 9 above 10, and say nothing."""
    for node in tree.find_all(exp.Column):
        for column in filter(None, (table.columns.get(node.name.lower()) for table in tables)):
            summed = isinstance(node.parent, (exp.Sum, exp.Avg, *_ARITHMETIC))
            if not column.is_numeric and (summed or (column.misleads and isinstance(node.parent, _RANKING))):
                raise ValueError(f"{node.name} {column.fault}")


def _is_grounded(select: exp.Select) -> bool:
    """Whether each value is a cell of one table, or follows from its cells alone."""
    source = select.args.get("from_")
    if not source or not isinstance(source.this, exp.Table) or select.args.get("joins") or select.args.get("with_"):
        return False
    selected = [each.unalias() for each in select.expressions]
    loose = set()
    for node in (node for each in selected for node in each.walk()):
        places = isinstance(node.parent, exp.Round) and node.arg_key == "decimals" and node.sql() in list("0123456")
        whole_division = isinstance(node, exp.Div) and not node.find(exp.Sum, exp.Avg) and node.find(exp.Count)
        within_a_row = isinstance(node, exp.Min | exp.Max) and node.expressions
        is_slice = isinstance(node, exp.Substring) or (node.is_int and isinstance(node.parent, exp.Substring))
        if not (isinstance(node, _PLAIN) or places or is_slice) or whole_division or within_a_row:
            return False
        if isinstance(node, exp.Column | exp.Star | exp.Substring) and not node.find_ancestor(
            *_AGGREGATES, exp.Substring
        ):
            loose.add(_key_of(node))
    keys = select.args["group"].expressions if select.args.get("group") else []
    if not keys and not any(each.find(*_AGGREGATES) for each in selected):
        return True
    # Beside a total, SQLite shows an ungrouped column from any one row; and a subtotal needs its group's name.
    keys = [selected[int(key.name) - 1] if key.is_int and "*" not in loose else key for key in keys]
    aliases = {each.alias.lower(): each.unalias() for each in select.expressions if each.alias}
    keys = [aliases.get(_key_of(key), key) if _key_of(key) not in loose else key for key in keys]
    return all(isinstance(key, exp.Column | exp.Substring) for key in keys) and loose == set(map(_key_of, keys))


def _key_of(node: exp.Expr) -> str:
    """The same for a column, or a slice of one, however it is quoted."""
    if isinstance(node, exp.Substring):
        return " ".join(each.name.lower() for each in node.find_all(exp.Column, exp.Literal))
    return node.name.lower()


def _headings(select: exp.Select, table: LoadedTable) -> Iterator[tuple[str, str]]:
    """What each result column really is, whatever the model called it, and its unit."""

    def spell(node: exp.Expr) -> exp.Expr:
        column = table.columns.get(node.name.lower())
        return exp.var(column.name if column else "rowid") if isinstance(node, exp.Column) else node

    for each in (each.unalias() for each in select.expressions):
        if each.is_star:
            yield from ((column.name, column.unit) for column in table.columns.values())
            continue
        units = {column.unit for node in each.find_all(exp.Column) if (column := table.columns.get(node.name.lower()))}
        unit = "" if len(units) != 1 or each.find(exp.Mul, exp.Div, exp.Count) else units.pop()
        yield each.transform(spell).sql("sqlite", comments=False), unit


def _round_sums(select: exp.Select, table: LoadedTable, rows: list[tuple[object, ...]]) -> list[tuple[object, ...]]:
    """A sum or a difference has no more decimals than its terms. Any further ones are the error of floating point."""
    places: list[int | None] = []
    for each in select.expressions:
        columns = [table.columns.get(node.name.lower()) for node in each.find_all(exp.Column)]
        is_sum = each.find(exp.Sum, exp.Add, exp.Sub) and not each.find(exp.Div, exp.Avg)
        terms = [column.places for column in columns if column]
        most = sum(terms) if each.find(exp.Mul) else max(terms, default=0)
        places += [None] * len(table.columns) if each.is_star else [most if is_sum else None]
    return [
        tuple(
            round(value, most) + 0.0 if isinstance(value, float) and most is not None else value  # and not -0
            for value, most in zip(row, places, strict=True)
        )
        for row in rows
    ]


def _without_aliases(select: exp.Select, table: LoadedTable) -> exp.Expr:
    """The same query with no name of the model's own, since readers and the reviewer see it."""
    aliases: dict[str, exp.Expr] = {each.alias.lower(): each.unalias() for each in select.expressions if each.alias}

    def plain(node: exp.Expr) -> exp.Expr:
        if isinstance(node, exp.Alias) and node.parent and node.parent.parent is None:
            return node.unalias()
        is_alias = isinstance(node, exp.Column) and not node.table and node.name.lower() in aliases
        if is_alias and (node.name.lower() not in table.columns or isinstance(node.parent, exp.Ordered)):
            return aliases[node.name.lower()].copy()
        return node

    return select.transform(plain)


def _lines(headings: list[tuple[str, str]], rows: list[tuple[object, ...]]) -> str:
    return "\n".join(
        "; ".join(f"{name}: {_format_value(value, unit)}" for (name, unit), value in zip(headings, row, strict=True))
        for row in rows
    )


def _format_value(value: object, unit: str) -> str:
    if isinstance(value, float):
        return f"{value:.15g}{unit if unit == '%' else f' {unit}'}".rstrip()
    return "(empty)" if value is None else " ".join(str(value).split())
