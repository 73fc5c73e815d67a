"""Every file that a run's folder gets for its report."""

from typing import Any

from copydesk.config.spec import Spec
from copydesk.render.blocks import Picture
from copydesk.render.html import to_html, to_run_html
from copydesk.render.layout import lay_out
from copydesk.render.pictures import draw_picture
from copydesk.render.printed import render_printed
from copydesk.report.content import Report
from copydesk.runs.events import Event

CHART_FILES = "report-chart-*.png"


def render_files(
    spec: Spec, report: Report | None, text: str, summary: dict[str, Any], events: list[Event]
) -> dict[str, str | bytes]:
    """Each file's name and content. `text` is report.md, and `summary` is what run.json will hold.

    What the author should know of the Word file or the PDF is added to the summary's notes.
    """
    printed, notes = render_printed(spec, report, text)
    summary["notes"] += notes
    files: dict[str, str | bytes] = {
        **printed,
        "report.md": text.rstrip("\n") + "\n",
        "report.html": to_html(report, text, spec.question),
        "run.html": to_run_html(report, text, summary, events, spec.knowledge),
    }
    if report:
        files |= draw_chart_files(report)
    return files


def draw_chart_files(report: Report) -> dict[str, bytes]:
    """The pictures that report.md shows, by their names."""
    pictures = (block for block in lay_out(report) if isinstance(block, Picture))
    return {picture.file: draw_picture(picture.table, report.language, "png") for picture in pictures}
