"""JSON and JSON Lines. An object is a row whose header is its keys."""

import json
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from copydesk.documents.encoding import drop_fences, normalise, open_text
from copydesk.documents.files import Unreadable
from copydesk.documents.locator import Locator
from copydesk.documents.parts import TABLE_ROWS, Block, Part, Table, TableRow
from copydesk.documents.tables import Row, read_grid
from copydesk.documents.tables.cells import kind_of

_PROSE = 200  # a value this long is quoted by the sentence
_SHORT = 60
_MOST_FIELDS = 6
_DECODER = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str, strict=False)  # figures as written


class _Place(NamedTuple):
    """Where a value is, and what the values around it say of it."""

    line: int = 0  # in JSON Lines
    path: str = ""
    name: str = ""  # the keys above it
    context: tuple[str, ...] = ()  # the fields of the objects that hold it, such as a year or a unit

    def locate(self) -> Locator:
        return Locator(key=self.path) if self.path and not self.line else Locator(line=self.line or 1)

    def at(self, index: int | str) -> "_Place":
        return self._replace(path=f"{self.path}[{index}]")


def read(path: Path) -> Iterator[Part]:
    return _join_rows(part for line, value in _read_values(path) for part in _walk(value, _Place(line)))


def _read_values(path: Path) -> Iterator[tuple[int, Any]]:
    """Each value with its line, or the only one with 0. Either kind of file is often given the other's name."""
    with open_text(path) as file:
        filled = (line for line in drop_fences(file) if line.strip())
        is_by_line = _is_by_line(list(islice(filled, 2)), path.suffix.lower() == ".jsonl")
        file.seek(0)
        if is_by_line:
            numbered = enumerate(drop_fences(file), 1)
            yield from ((number, _decode(line, number)) for number, line in numbered if line.strip())
        elif (text := "".join(drop_fences(file))).strip():
            yield 0, _decode(text, 1)


def _is_by_line(first_lines: list[str], is_named_so: bool) -> bool:
    if len(first_lines) < 2:
        return is_named_so
    try:
        _DECODER.decode(first_lines[0])
    except json.JSONDecodeError:
        return is_named_so and first_lines[0].strip() not in ("[", "{")
    return True


def _decode(text: str, line: int) -> Any:
    try:
        return _DECODER.decode(text.rstrip())
    except json.JSONDecodeError as error:
        where = f"line {line + error.lineno - 1}: {error.msg}"
        raise Unreadable(f"is corrupt: not valid JSON at {where}; mend that line") from error


def _join_rows(parts: Iterable[Part]) -> Iterator[Part]:
    """Rows with the same keys, one after another, are one table."""
    table: Table | None = None
    for part in parts:
        if table and not (isinstance(part, Table) and _can_join(table, part)):
            yield table
            table = None
        if not isinstance(part, Table):
            yield part
        elif table:
            table.rows.extend(part.rows)
        else:
            table = part
    if table:
        yield table


def _can_join(table: Table, other: Table) -> bool:
    return (table.columns, table.caption) == (other.columns, other.caption) and len(table.rows) < TABLE_ROWS


def _walk(value: Any, place: _Place) -> Iterator[Part]:
    if _is_cell(value):
        yield from _make_row({place.name: value}, place._replace(name=""))
    elif isinstance(value, str):
        context = (*place.context, place.name) if place.name else place.context
        yield from (Block(normalise(text), place.locate(), context=context) for text in value.split("\n\n"))
    elif isinstance(value, dict):
        yield from _walk_object(value, place)
    elif _is_grid(value):
        rows = (Row(index, list(map(_show, row))) for index, row in enumerate(value))
        caption = (*place.context, place.name) if place.name else place.context
        yield from read_grid(rows, lambda index: place.at(index).locate(), caption=caption, is_data=True)
    else:
        for index, item in enumerate(value):
            yield from _walk(item, place.at(index))


def _walk_object(members: dict[str, Any], place: _Place) -> Iterator[Part]:
    tied, records = _tie_columns(members, place) or _name_rows(members) or (set(), {})
    fields = {key: value for key, value in members.items() if key not in tied and _is_cell(value)}
    yield from _make_row(fields, place)
    if len(fields) == len(members):
        return
    short = [(key, text) for key, value in fields.items() if 0 < len(text := _show(value)) < _SHORT][:_MOST_FIELDS]
    if short:
        place = place._replace(context=(*place.context[-2:], "; ".join(f"{key}: {text}" for key, text in short)))
    for index, record in records.items():
        yield from _make_row(record, place.at(index))
    owner = short[0][1] if short and place.path else ""  # a record's first field names it
    for key, value in members.items():
        if key not in tied and key not in fields:
            name = " ".join(f"{place.name} {owner} {key}".split())[-_PROSE:]
            yield from _walk(value, place._replace(path=f"{place.path}.{key}" if place.path else key, name=name))


_Records = tuple[set[str], dict[Any, dict[str, Any]]]  # the keys that hold a table, and its rows by index


def _tie_columns(members: dict[str, Any], place: _Place) -> _Records | None:
    """The rows of a table that is stored by column: as lists of one length, or as objects with the keys 0, 1, 2…"""
    columns = {
        key: value if isinstance(value, dict) else dict(enumerate(value))
        for key, value in members.items()
        if isinstance(value, list) or (isinstance(value, dict) and "0" in value)
    }
    columns = {key: column for key, column in columns.items() if column and all(map(_is_scalar, column.values()))}
    first = next(iter(columns.values()), {})
    if len(columns) < 2 or len(first) < 2 or any(column.keys() != first.keys() for column in columns.values()):
        return None
    # A record's tags and its authors may be equally many by chance.
    texts = [[_show(value) for value in column.values()] for column in columns.values()]
    has_figures = any("figure" in map(kind_of, each) and "words" not in map(kind_of, each) for each in texts)
    is_record = bool(place.line) or place.path.endswith("]")
    is_all = len(columns) == len(members)
    if not ((is_all or not is_record) if has_figures else (is_all and not place.path and not is_record)):
        return None
    return set(columns), {index: {key: column[index] for key, column in columns.items()} for index in first}


def _name_rows(members: dict[str, Any]) -> _Records | None:
    """The rows of a table whose header is stored beside them: {"columns": [...], "data": [[...], ...]}."""
    grids = [key for key, value in members.items() if _is_grid(value)]
    header = next((key for key in members if key.lower() in ("columns", "header", "headers", "fields")), None)
    if len(grids) != 1 or header is None or not _is_grid([members[header], *members[grids[0]]]):
        return None
    names, rows = list(map(_show, members[header])), members[grids[0]]
    if len(set(names)) < len(names):
        return None
    records = [dict(zip(names, row, strict=True)) for row in rows]
    if isinstance(labels := members.get("index"), list) and len(labels) == len(rows) and all(map(_is_scalar, labels)):
        records = [{"index": label} | record for label, record in zip(labels, records, strict=True)]
        return {header, grids[0], "index"}, dict(enumerate(records))
    return {header, grids[0]}, dict(enumerate(records))


def _make_row(fields: dict[str, Any], place: _Place) -> Iterator[Table]:
    cells = {key: text for key, value in fields.items() if (text := _show(value))}
    if cells:
        first, *rest = map(normalise, cells)
        columns = [f"{place.name} – {first}" if place.name else first, *rest]
        # With no caption at all, the prose of the record before would be taken for one.
        yield Table(columns, [TableRow(list(cells.values()), place.locate())], place.context or ("",))


def _is_scalar(value: Any) -> bool:
    return not isinstance(value, dict | list)


def _is_cell(value: Any) -> bool:
    if isinstance(value, list):
        return len(value) <= 20 and all(isinstance(item, str) and len(item) < 40 for item in value)
    return len(value) < _PROSE if isinstance(value, str) else not isinstance(value, dict)


def _is_grid(value: Any) -> bool:
    """Whether a value is a list of rows, all of one length."""
    if not isinstance(value, list) or not value or not isinstance(value[0], list) or len(value[0]) < 2:
        return False
    return all(isinstance(row, list) and len(row) == len(value[0]) and all(map(_is_scalar, row)) for row in value)


def _show(value: Any) -> str:
    if isinstance(value, list):
        value = ", ".join(value)
    return json.dumps(value) if isinstance(value, bool) else normalise(value or "").strip()
