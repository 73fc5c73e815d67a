"""The type of a table's column in SQL, with figures as numbers and dates in order however people wrote them."""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cache
from itertools import filterfalse
from typing import NamedTuple

from copydesk.documents.tables.cells import CURRENCY_CODE

_ENOUGH_CELLS = 2000  # to tell what most of a column is
_BLANK = {"", "-", "–", "—", "n/a", "#n/a", "na", "nan", "null"}
_UNIT = re.compile(rf"%|[A-Z]{{0,3}}[$£¥฿₠-₿]|(?<=[\d ])(?:đ|{CURRENCY_CODE})$|(?<![^-(]){CURRENCY_CODE}(?= )")
_MEASURE = re.compile(r"(?<=\d)(?: [^\W\d]\D{0,15}|[kKmMx]|kg|km|bn|°[CF]?)$")
_RAISED = re.compile("[⁰¹²³⁴-⁹]")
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
    places: int = 0  # the most decimals that any of its figures has

    def __str__(self) -> str:
        return f"{quote_name(self.name)} {'REAL' if self.is_numeric else 'TEXT'}"  # REAL, so that 3 / 4 is not 0


class TypedColumn(NamedTuple):
    column: Column
    convert: Callable[[str], str | float | None]  # a cell to its value


def quote_name(name: str) -> str:
    """Not in double quotes, where SQLite takes a misspelt name for a string."""
    return f"`{name.replace('`', '``')}`"


def find_marks(cells: Collection[str]) -> list[str]:
    """The decimal marks with which all the different cells of a column read as numbers."""
    measure = _find_measure(cells)
    return [
        mark
        for mark, form in _NOTATIONS.items()
        if all(form.fullmatch(_strip_unit(cell, measure)) for cell in cells if not _is_blank(cell))
    ]


def type_column(name: str, cells: Collection[str], marks: list[str], habit: str | None) -> TypedColumn:
    """`cells` are its different cells in order, `marks` those that fit them, and `habit` that of the other columns."""
    cells = [cell for cell in cells if not _is_blank(cell)]
    measure = _find_measure(cells)
    units = {unit for cell in cells for unit in _UNIT.findall(cell.removesuffix(measure))} if marks else set()
    if cells and len(units) < 2 and (mark := _decimal_mark(cells, marks, habit, units)):
        plain = str.maketrans({" ": "", ",": "", ".": ""} | {mark: "."})

        def to_number(cell: str) -> float | None:
            return None if _is_blank(cell) else float(_strip_unit(cell, measure).translate(plain))

        unit = " ".join([*measure.split(), *units])
        figures = [f"{to_number(cell):.15g}" for cell in cells]
        places = max(map(_count_places, figures))
        return TypedColumn(Column(name, _sample(figures), True, unit, places=places), to_number)
    column = Column(name, _sample(cells))
    readings = _as_dates(cells)
    if len(readings) == 1:
        fault = "holds dates. Use julianday()."
        return TypedColumn(Column(name, _sample(readings[0].values()), fault=fault), readings[0].get)
    if readings:
        fault = f"has dates such as {cells[0]!r}, whose day and month cannot be told apart. Use substr()."
        return TypedColumn(replace(column, fault=fault, misleads=True), _keep)
    odd = next(filterfalse(_is_number, cells), "".join(cells[:1]))
    fault = f"is text, since {odd[:40]!r} is not one clear number. Use REPLACE and CAST."
    some = cells[:: 1 + len(cells) // _ENOUGH_CELLS]
    return TypedColumn(replace(column, fault=fault, misleads=2 * sum(map(_is_number, some)) >= len(some)), _keep)


def _count_places(figure: str) -> int:
    digits, _, exponent = figure.partition("e")
    return max(len(digits.partition(".")[2]) - int(exponent or 0), 0)


def _is_number(cell: str) -> bool:
    return any(form.fullmatch(_strip_unit(cell)) for form in _NOTATIONS.values())


def _keep(cell: str) -> str | None:
    return cell or None


def _is_blank(cell: str) -> bool:
    return cell.lower() in _BLANK


def _find_measure(cells: Collection[str]) -> str:
    """What every figure of a column ends in, other than a currency."""
    first = next((cell for cell in cells if not _is_blank(cell)), "")
    found = _MEASURE.search(first)
    is_shared = found and not _UNIT.search(found[0]) and all(c.endswith(found[0]) or _is_blank(c) for c in cells)
    return found[0] if found and is_shared else ""


def _strip_unit(cell: str, measure: str = "") -> str:
    if not cell.strip("0123456789.,-"):  # most cells, and far quicker
        return cell
    text = _RAISED.sub("^", cell.removesuffix(measure))  # or 10⁶ would become 106
    text = _UNIT.sub("", unicodedata.normalize("NFKC", text)).replace("−", "-").replace("- ", "-").strip()
    return f"-{text[1:-1].strip()}" if text.startswith("(") and text.endswith(")") else text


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


def _sample(column: Iterable[str]) -> str:
    """All of a few values, so that a query spells them right; else the first and the last."""
    distinct = list(dict.fromkeys(column))
    shown = [repr(cell[:40]) for cell in (distinct if len(distinct) <= 8 else [*distinct[:2], distinct[-1]])]
    return ", ".join(shown if len(distinct) <= 8 else [*shown[:2], "…", shown[-1]])
