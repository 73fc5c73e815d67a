"""Chooses the cells of a checked table that a chart may show: numbers that share one unit."""

from collections import Counter
from collections.abc import Sequence
from decimal import Decimal

from copydesk.factcheck.claims import TableHead
from copydesk.factcheck.tables.cell_check import Amount
from copydesk.report.content import Chart, Table

Amounts = Sequence[Sequence[Amount | None]]  # by row and column
Unit = tuple[bool, bool, str, str]


def add_values_and_chart(table: Table, head: TableHead, amounts: Amounts, language: str) -> None:
    """Gives each number its value, on the commonest scale of its unit, and the table the chart that was asked for."""
    scales: dict[Unit | None, Counter[Decimal]] = {}
    for each in (amount for row in amounts for amount in row if amount):
        scales.setdefault(_unit_of(each), Counter())[each.scale] += 1
    shared = {unit: counts.most_common(1)[0][0] for unit, counts in scales.items()}
    for row, of_row in zip(table.rows, amounts, strict=True):
        for cell, amount in zip(row.cells, of_row, strict=True):
            if cell and amount:
                cell.value = float(amount.number * amount.scale / shared[_unit_of(amount)])
    if head.chart and (chosen := _choose_cells(table, head, amounts)):
        rows, columns, by_row = chosen
        drawn = (amounts[row][column] for row in rows for column in columns)
        typical = min(filter(None, drawn), key=lambda each: (each.scale != shared[_unit_of(each)], not each.unit))
        unit = _name_unit(typical, shared[_unit_of(typical)], language)
        table.chart = Chart(kind=head.chart, columns=columns, rows=rows, by_row=by_row, unit=unit)


def _unit_of(amount: Amount | None) -> Unit | None:
    """An amount with no currency or measure is like another only if both have a scale, or neither."""
    if not amount:
        return None
    is_named = bool(amount.currency or amount.measure)
    return amount.scale < 1, amount.scale > 1 and not is_named, amount.currency, amount.measure


def _choose_cells(table: Table, head: TableHead, amounts: Amounts) -> tuple[list[int], list[int], bool] | None:
    """The rows and columns of the largest block of one unit among the named series, and whether those are rows."""
    names = {name.casefold() for name in head.series}
    named_rows = [at for at, row in enumerate(table.rows) if row.label.casefold() in names]
    named_columns = [at for at, header in enumerate(table.headers[1:]) if header.casefold() in names]
    rows, columns = named_rows or range(len(table.rows)), named_columns or range(len(table.headers) - 1)
    units = [[_unit_of(amount) for amount in row] for row in amounts]

    def block(unit: Unit) -> tuple[int, list[int], list[int]]:
        across = [c for c in columns if any(units[r][c] == unit for r in rows)]
        down = [r for r in rows if {units[r][c] for c in across} - {None} == {unit}]
        return sum(units[r][c] == unit for r in down for c in across), down, across

    blocks = map(block, dict.fromkeys(filter(None, (units[r][c] for r in rows for c in columns))))
    points, down, across = max(blocks, key=lambda each: each[0], default=(0, [], []))
    by_row = len(across) > 1 and (len(down) == 1 or bool(named_rows and not named_columns))
    return (down, across, by_row) if points > 1 else None


def _name_unit(amount: Amount, scale: Decimal, language: str) -> str:
    """Such as "$ million", or "tỷ VND"."""
    from babel import UnknownLocaleError
    from babel.numbers import format_compact_decimal

    if scale < 1:
        return "%" if scale == Decimal("0.01") else amount.unit
    if amount.scale == scale and amount.unit:
        return amount.unit.split(", ")[0]  # without "except per share"
    try:
        size = format_compact_decimal(scale, format_type="long", locale=language)
    except (ValueError, UnknownLocaleError):
        size = format_compact_decimal(scale, format_type="long", locale="en")
    size, what = size.removeprefix("1 ") if scale > 1 else "", amount.currency or amount.measure
    return " ".join(filter(None, [what, size] if amount.currency and language == "en" else [size, what]))
