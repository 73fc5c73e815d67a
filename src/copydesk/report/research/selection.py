"""The second half of the method `each`: code filters, sorts, counts and adds the table of answers."""

import operator
from collections import defaultdict
from collections.abc import Callable, Sequence
from decimal import Decimal
from typing import Any, Literal

from pydantic import BaseModel, Field

from copydesk.documents.locator import Locator
from copydesk.documents.passage import Passage
from copydesk.engine.reply_schema import at_most
from copydesk.language import without_accents, wording
from copydesk.report.research.extraction import DocumentRow, fits_type
from copydesk.report.sections import Column

_TESTS: dict[str, Callable[[Any, Any], bool]] = {
    "=": operator.eq,
    "≠": operator.ne,
    "<": operator.lt,
    "≤": operator.le,
    ">": operator.gt,
    "≥": operator.ge,
}


class Condition(BaseModel):
    column: int
    test: Literal["=", "≠", "<", "≤", ">", "≥", "contains", "is empty", "is not empty"]
    value: str = Field(
        "",
        description="A date may be a year or a month: = 2031 matches every day of 2031.",
        json_schema_extra=at_most(characters=120),
    )

    model_config = {"coerce_numbers_to_str": True}


class Selection(BaseModel):
    conditions: list[Condition] = Field([], json_schema_extra=at_most(items=8))
    group_by: int = 0
    sort_by: int = 0
    descending: bool = False
    first: int = Field(0, description="How many rows to keep after sorting, or 0 for all.")
    list_rows: bool = True

    def check(self, columns: Sequence[Column]) -> None:
        numbers = [self.group_by or 1, self.sort_by or 1, *(condition.column for condition in self.conditions)]
        if not all(1 <= number <= len(columns) for number in numbers):
            raise ValueError(f"The columns are numbered 1 to {len(columns)}.")
        for condition in self.conditions:
            column = columns[condition.column - 1]
            if condition.test in _TESTS and not (condition.value and fits_type(condition.value, column)):
                raise ValueError(f"{condition.value!r} is not in the form of a {column.type}.")


def select_rows(selection: Selection, rows: Sequence[DocumentRow], columns: Sequence[Column]) -> list[DocumentRow]:
    """All the rows that meet the conditions, in order. Those with nothing to sort by come last."""
    chosen = [row for row in rows if all(_holds(each, row, columns) for each in selection.conditions)]
    if not (at := selection.sort_by):
        return chosen
    filled = [row for row in chosen if row.cells[at - 1].value]
    filled.sort(key=lambda row: _comparable(row.cells[at - 1].value, columns[at - 1]), reverse=selection.descending)
    return [*filled, *(row for row in chosen if not row.cells[at - 1].value)]


def spell(value: object, column: Column, language: str) -> str:
    """A value as the report's language writes it. A short number may be a year or a code, so it is not grouped."""
    text, words = str(value), wording(language)
    if column.type == "yes or no":
        return str(words["table"].get(text, text))
    if column.type != "number" or not fits_type(text, column) or not text:
        return text
    return with_separators(f"{Decimal(text):,f}" if abs(Decimal(text)) >= 100_000 else text, language)


def with_separators(number: str, language: str) -> str:
    """A number that has English separators, with those of the language."""
    thousands = wording(language)["coverage"]["thousands"]
    return number if thousands == "," else number.translate(str.maketrans({",": thousands, ".": ","}))


def sum_up(selection: Selection, rows: Sequence[DocumentRow], columns: Sequence[Column], language: str) -> Passage:
    """The selection's counts and totals as lines to cite."""
    words = wording(language)["table"]
    chosen = select_rows(selection, rows, columns)
    lines = [f"{words['matching']}: {len(chosen)}; {words['rows']}: {len(rows)}"]
    for at in dict.fromkeys(each.column - 1 for each in selection.conditions if "empty" not in each.test):
        if unknown := sum(not row.cells[at].value for row in rows):
            lines.append(f"{words['empty'].format(column=columns[at].name)}: {unknown}")
    lines += _totals(chosen, columns, language)
    groups: dict[Any, list[DocumentRow]] = defaultdict(list)
    for row in chosen if (by := selection.group_by) else []:
        value = row.cells[by - 1].value
        groups[value and _comparable(value, columns[by - 1])].append(row)
    for group in sorted(groups.values(), key=len, reverse=True):
        label = f"{columns[by - 1].name}: {spell(group[0].cells[by - 1].value, columns[by - 1], language) or '–'}"
        lines += [
            f"{label}; {text}" for text in [f"{words['matching']}: {len(group)}", *_totals(group, columns, language)]
        ]
    tested = [(each, columns[each.column - 1]) for each in selection.conditions]
    conditions = [f"{on.name} {words.get(c.test, c.test)} {spell(c.value, on, language)}" for c, on in tested]
    query = "; ".join(map(str.strip, conditions)) or words["all"]
    return Passage("", Locator(query=query), "\n".join(lines), (words["title"],), is_table=True)


def _totals(rows: Sequence[DocumentRow], columns: Sequence[Column], language: str) -> list[str]:
    lines, words = [], wording(language)["table"]
    for at, column in enumerate(columns):
        values = [_comparable(row.cells[at].value, column) for row in rows if row.cells[at].value]
        if len(values) < 2 or column.type not in ("number", "date"):
            continue
        figures = {"values": len(values), "lowest": min(values), "highest": max(values)}
        if column.type == "number":
            figures |= {"total": sum(values), "mean": f"{round(Decimal(sum(values)) / len(values), 2).normalize():f}"}
        said = "; ".join(f"{words[name]} {spell(value, column, language)}" for name, value in figures.items())
        lines.append(f"{column.name}: {said}")
    return lines


def _holds(condition: Condition, row: DocumentRow, columns: Sequence[Column]) -> bool:
    column, value = columns[condition.column - 1], row.cells[condition.column - 1].value
    if "empty" in condition.test or not value:
        return condition.test == ("is not empty" if value else "is empty")
    if condition.test == "contains":
        return without_accents(condition.value) in without_accents(value)
    value = value[: len(condition.value)] if column.type == "date" else value
    return _TESTS[condition.test](_comparable(value, column), _comparable(condition.value, column))


def _comparable(value: str, column: Column) -> Any:
    return Decimal(value) if column.type == "number" else value.casefold()
