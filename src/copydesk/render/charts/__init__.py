"""A table's chart, as a picture. The caption is left to the page around it."""

# ruff: noqa: E402
import io
import logging
import re
import threading
import warnings
from dataclasses import replace
from typing import Literal

logging.getLogger("matplotlib").setLevel(logging.ERROR)  # on import it may talk of its font cache

import matplotlib.style
from matplotlib.font_manager import fontManager

from copydesk.render.charts.drawing import STYLE, draw
from copydesk.render.charts.series import Plot
from copydesk.render.fonts import SANS, choose_fonts, spell_out
from copydesk.report.content import Table

WIDTH = 454  # points: the text of an A4 page

_drawing = threading.Lock()  # matplotlib's settings are the whole process's


def draw_chart(
    table: Table, language: str, format: Literal["svg", "png"], width: float = WIDTH, is_set_here: bool = False
) -> bytes:
    """The picture of a table that has a `chart`. An SVG is set in its reader's fonts, unless `is_set_here`."""
    plot, file = Plot.of(table, language), io.BytesIO()
    fonts, missing = choose_fonts("".join([plot.unit, *plot.labels, *(each.name for each in plot.series), "0−–…"]))
    if format == "png" or is_set_here:
        plot = _spell_out(plot, missing)
    with _drawing, warnings.catch_warnings(action="ignore"):
        settings = {**STYLE, "font.family": [_register(font.path or "") for font in fonts]}
        with matplotlib.style.context(["default", settings]):
            about = dict.fromkeys(["Date", "Creator", "Format", "Type"] if format == "svg" else ["Software"])
            draw(plot, width).savefig(file, format=format, dpi=220, metadata=about)
    return _tidy_svg(file.getvalue(), [font.family for font in fonts]) if format == "svg" else file.getvalue()


def _register(path: str) -> str:
    """matplotlib's name for a font, which its cache lacks if the font is newer."""
    if not any(entry.fname == path for entry in fontManager.ttflist):
        fontManager.addfont(path)
    return next(entry.name for entry in fontManager.ttflist if entry.fname == path)


def _spell_out(plot: Plot, missing: set[str]) -> Plot:
    series = [replace(each, name=spell_out(each.name, missing)) for each in plot.series]
    labels = [spell_out(label, missing) for label in plot.labels]
    return replace(plot, labels=labels, series=series, unit=spell_out(plot.unit, missing))


def _tidy_svg(svg: bytes, chosen: list[str]) -> bytes:
    """Names fonts that a reader has, and drops the prologue and a style that would leak into a page around it."""
    text = re.sub(r"<style.*?</style>", "", svg[svg.index(b"<svg") :].decode(), count=1)
    families = ", ".join([*(f"'{name}'" for name in dict.fromkeys([*chosen, *SANS])), "sans-serif"])
    return re.sub(r'(<text style="[^"]*?font-family: )[^;"]*', rf"\1{families}", text).encode()
