"""What a chart shows: a table's figures as series, with periods in time's order."""

import math
from dataclasses import dataclass
from decimal import Decimal, localcontext

from babel import Locale
from babel.numbers import format_decimal

from copydesk.render.charts.periods import place_in_time
from copydesk.render.formats import locale_of
from copydesk.report.content import Cell, Table
from copydesk.text import one_line


@dataclass(frozen=True)
class Series:
    name: str
    values: list[float]  # NaN where the documents give nothing


@dataclass(frozen=True)
class Plot:
    is_line: bool
    labels: list[str]
    times: list[float] | None  # of the labels, if they are periods
    series: list[Series]
    unit: str
    locale: Locale

    @classmethod
    def of(cls, table: Table, language: str) -> "Plot":
        assert table.chart
        locale, is_line = locale_of(language), table.chart.kind == "line"
        categories, cells = table.series()
        labels, names = [one_line(each) for each in categories], [one_line(name) for name, _ in cells]
        grid = [[_value(cell) for cell in each] for _, each in cells]
        times, series_times = place_in_time(labels, locale), place_in_time(names, locale)
        if series_times and not times and (is_line or len(labels) == 1):  # time runs along the axis
            labels, names, times, series_times = names, labels, series_times, None
            grid = [list(values) for values in zip(*grid, strict=True)]
        across, down = _order(times, len(labels)), _order(series_times, len(names))
        series = [Series(names[each], [grid[each][place] for place in across]) for each in down]
        labels = [labels[place] for place in across]
        return cls(is_line, labels, times and sorted(times), series, one_line(table.chart.unit), locale)

    @property
    def values(self) -> list[float]:
        return [value for series in self.series for value in series.values if not math.isnan(value)]

    def write(self, values: list[float], like: list[float]) -> list[str]:
        """Figures in the language's format, each with as many decimals as any of `like` has."""
        exponents = (Decimal(f"{value:.12g}").normalize().as_tuple().exponent for value in like)
        smallest = min((abs(value) for value in like if value), default=1)
        decimals = min(max([0, *(-int(each) for each in exponents)]), max(3, 2 - math.floor(math.log10(smallest))))
        pattern = f"#,##0.{'0' * decimals}".rstrip(".")
        with localcontext(prec=700):  # enough for any float; the default fails at 28 digits
            return [
                "–" if math.isnan(value) else format_decimal(value + 0.0, pattern, self.locale).replace("-", "−")
                for value in values
            ]


def _value(cell: Cell | None) -> float:
    return cell.value if cell and cell.value is not None and math.isfinite(cell.value) else math.nan


def _order(times: list[float] | None, count: int) -> list[int]:
    return sorted(range(count), key=times.__getitem__) if times else list(range(count))
