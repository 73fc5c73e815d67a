"""Tables and charts that a report would show twice, since its parts are written side by side."""

from collections.abc import Iterable

from copydesk.report.content import Cell, Report, Table

Figures = set[tuple[float | str, tuple[int, ...]]]  # each value, with the lines that it rests on


def drop_repeats(report: Report) -> None:
    """Takes out an opening's table that a later one holds whole, and a chart whose values another draws."""
    if not report.sections:
        return
    opening, *rest = report.sections
    if not opening.heading and opening.sentences:
        later = [table for section in rest for table in section.tables]
        opening.tables = [table for table in opening.tables if not any(_holds(other, table) for other in later)]
        opening.unlisted_rows *= bool(opening.tables)
    tables = [table for section in report.sections for table in section.tables]
    kept: list[tuple[str, Figures]] = []
    for table in sorted(tables, key=lambda each: -len(_drawn(each))):
        if table.chart and any(kind == table.chart.kind and _drawn(table) <= drawn for kind, drawn in kept):
            table.chart = None
        elif table.chart:
            kept.append((table.chart.kind, _drawn(table)))


def _holds(other: Table, table: Table) -> bool:
    ours, theirs = (_identify(cell for row in each.rows for cell in row.cells) for each in (table, other))
    return ours <= theirs and _drawn(table) <= _drawn(other)


def _drawn(table: Table) -> Figures:
    return _identify(cell for _, cells in table.series()[1] for cell in cells)


def _identify(cells: Iterable[Cell | None]) -> Figures:
    return {(cell.text if cell.value is None else cell.value, tuple(sorted(cell.lines))) for cell in cells if cell}
