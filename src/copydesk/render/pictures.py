"""The pictures of a report's charts that its Markdown and its pages show. Each is drawn once."""

from functools import lru_cache
from typing import Literal, get_args

from copydesk.report.content import Report, Table
from copydesk.text import one_line

NARROW_CHART = 260  # points, on a phone

Form = Literal["png", "svg", "narrow svg"]


def draw_picture(table: Table, language: str, form: Form) -> bytes:
    return _draw(table.model_dump_json(), language, form)


def drop_failed_charts(report: Report) -> list[str]:
    """Takes each chart that cannot be drawn out of the report, and gives a note on it. Its table stays."""
    notes = []
    for number, table in enumerate((table for section in report.sections for table in section.tables), 1):
        try:
            for form in get_args(Form) if table.chart else ():
                draw_picture(table, report.language, form)
        except Exception as error:  # the run's work is done and paid for by now
            table.chart = None
            cause = one_line(f"{type(error).__name__}: {error}")[:200]
            notes.append(f"The chart of table {number} could not be drawn, so the table stands alone ({cause}).")
    return notes


@lru_cache(maxsize=48)
def _draw(table_json: str, language: str, form: Form) -> bytes:
    from copydesk.render.charts import WIDTH, draw_chart

    width = NARROW_CHART if form == "narrow svg" else WIDTH
    return draw_chart(Table.model_validate_json(table_json), language, "png" if form == "png" else "svg", width)
