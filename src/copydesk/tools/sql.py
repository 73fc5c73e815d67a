"""Read-only SQL over the folder's spreadsheets. A result is evidence only if all of it came out of a table."""

import sqlite3
import threading
import time
import unicodedata
from contextlib import closing

import sqlglot
from sqlglot import exp

from copydesk.errors import ConfigError
from copydesk.sources.library import Library
from copydesk.sources.passage import Passage
from copydesk.tools.tables import Loaded, load_tables, quoted

MAX_ROWS = 100
MAX_SECONDS = 10
MAX_CELL_BYTES = 1_000_000
MAX_DESCRIPTION = 6000
CITABLE = (
    "A result can be cited if it reads one table and selects only columns, + - * / of columns, and SUM, AVG, MIN, MAX "
    "or COUNT with every other column under GROUP BY. Select the columns that you filter by too."
)
_READING = {sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE}
_AGGREGATES = (exp.Sum, exp.Avg, exp.Min, exp.Max, exp.Count)
_ARITHMETIC = (exp.Add, exp.Sub, exp.Mul, exp.Div)
_PLAIN = (*_AGGREGATES, *_ARITHMETIC, exp.Column, exp.Identifier, exp.Star, exp.Distinct, exp.Paren, exp.Round)


class Database:
    def __init__(self, library: Library) -> None:
        self._lock = threading.Lock()
        self._db = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
        self._tables = load_tables(library, self._db)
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
        query = unicodedata.normalize("NFC", query)
        try:
            tree = sqlglot.parse_one(query, "sqlite")
        except sqlglot.errors.SqlglotError as error:
            raise ValueError(f"The query cannot be read: {str(error).splitlines()[0]}") from None
        if not isinstance(tree, exp.Query):
            raise ValueError("Only one SELECT is allowed: the tables are read-only.")
        named = {table.name.lower() for table in tree.find_all(exp.Table)}
        tables = [table for name, table in self._tables.items() if name in named]
        _refuse_sums_of_text(tree, tables)
        names, rows = self._rows(query)
        if len(rows) > MAX_ROWS:
            return f"Only the first {MAX_ROWS} rows: filter or aggregate.\n{_lines(names, rows[:MAX_ROWS])}"
        if all(value is None for row in rows for value in row):
            return "No rows match."
        if len(tables) != 1 or not isinstance(tree, exp.Select) or not (labels := _labels(tree, tables[0])):
            return f"{_lines(names, rows)}\n(This cannot be cited. {CITABLE})"
        locator = _without_aliases(tree, tables[0]).sql("sqlite", comments=False)
        return [Passage(tables[0].file, locator, _lines(labels, rows), tables[0].title, is_table=True)]

    def _rows(self, query: str) -> tuple[list[str], list[tuple[object, ...]]]:
        for token in reversed(sqlglot.tokenize(query, "sqlite")):
            if token.token_type == sqlglot.TokenType.IDENTIFIER:
                query = query[: token.start] + quoted(token.text) + query[token.end + 1 :]
        with self._lock:
            deadline = time.monotonic() + MAX_SECONDS
            self._db.set_progress_handler(lambda: time.monotonic() > deadline, 10_000)
            try:
                with closing(self._db.execute(query)) as cursor:
                    return [column[0] for column in cursor.description], cursor.fetchmany(MAX_ROWS + 1)
            except sqlite3.Error as error:
                slow = time.monotonic() > deadline
                raise ValueError(f"The query took over {MAX_SECONDS} s. Simplify it." if slow else error) from None


def _refuse_sums_of_text(tree: exp.Expression, tables: list[Loaded]) -> None:
    """SQLite would count the text as 0, or as its first digits, and say nothing."""
    for column in tree.find_all(exp.Column):
        use = column.parent
        compared = isinstance(use, exp.GT | exp.GTE | exp.LT | exp.LTE | exp.Between)
        numeric = isinstance(use, (exp.Sum, exp.Avg, *_ARITHMETIC))
        if use and (numeric or (compared and any(each.is_number for each in use.iter_expressions()))):
            for table in tables:
                if cell := table.texts.get(column.name.lower()):
                    raise ValueError(
                        f"{column.name} is text, since {cell!r} is not one clear number. Look at its values, "
                        "then convert them with CAST(REPLACE(...) AS REAL)."
                    )


def _labels(select: exp.Select, table: Loaded) -> list[str]:
    """What each result column really is, whatever the model called it. Empty if the model could have made one up."""
    source = select.args.get("from_")
    if not source or not isinstance(source.this, exp.Table) or select.args.get("joins") or select.args.get("with_"):
        return []
    selected = [each.unalias() for each in select.expressions]
    real = {name.lower(): name for name in table.columns}
    loose = set()
    for node in (node for each in selected for node in each.walk()):
        places = isinstance(node.parent, exp.Round) and node.arg_key == "decimals" and node.sql() in list("0123456")
        whole_division = isinstance(node, exp.Div) and not node.find(exp.Sum, exp.Avg) and node.find(exp.Count)
        if not (isinstance(node, _PLAIN) or places) or whole_division:
            return []
        if isinstance(node, exp.Column | exp.Star) and not node.find_ancestor(*_AGGREGATES):
            loose.add(node.name.lower())
    if select.args.get("group") or any(each.find(*_AGGREGATES) for each in selected):
        # SQLite would put a value from any one row beside the total of them all.
        keys = select.args["group"].expressions if select.args.get("group") else []
        keys = [selected[int(key.name) - 1] if key.is_int and "*" not in loose else key for key in keys]
        if loose - {key.name.lower() for key in keys if isinstance(key, exp.Column)}:
            return []

    def spelt(node: exp.Expression) -> exp.Expression:
        return exp.var(real.get(node.name.lower(), "rowid")) if isinstance(node, exp.Column) else node

    spellings = (table.columns if e.is_star else [e.transform(spelt).sql("sqlite", comments=False)] for e in selected)
    return [label for labels in spellings for label in labels]


def _without_aliases(select: exp.Select, table: Loaded) -> exp.Expression:
    """The same query with no name of the model's own, since readers and the reviewer see it."""
    aliases = {each.alias.lower(): each.unalias() for each in select.expressions if each.alias}
    real = {name.lower() for name in table.columns}

    def plain(node: exp.Expression) -> exp.Expression:
        if isinstance(node, exp.Alias) and node.parent and node.parent.parent is None:
            return node.unalias()
        is_alias = isinstance(node, exp.Column) and not node.table and node.name.lower() in aliases
        if is_alias and (node.name.lower() not in real or isinstance(node.parent, exp.Ordered)):
            return aliases[node.name.lower()].copy()
        return node

    return select.transform(plain)


def _lines(names: list[str], rows: list[tuple[object, ...]]) -> str:
    def shown(value: object) -> str:
        return f"{value:.15g}" if isinstance(value, float) else " ".join(str(value).split())

    cells = ((f"{name}: {shown(v)}" for name, v in zip(names, row, strict=True) if v is not None) for row in rows)
    return "\n".join(map("; ".join, cells))
