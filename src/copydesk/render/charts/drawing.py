"""Lays out a chart's bars or lines, its axis and its key. Lengths are in points."""

import math
import textwrap
from itertools import pairwise
from typing import Any, Literal

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path
from matplotlib.ticker import MaxNLocator

from copydesk.render.charts.series import Plot

HEIGHT, TALLEST = 190, 560
BESIDE_PLOT = 60  # for the axis
MOST_TURNED = 8  # bars of periods that are laid on their side to make room for their figures
SIZE, LINE = 8.5, 10.5  # of type
INK, SOFT, RULE = "#1f2328", "#5c636b", "#e3e5e8"
# Each has its own lightness, so they differ in grey and to the colour-blind. Patterns take over after four.
COLOURS = ["#17455e", "#e8a33d", "#4587a8", "#c9d3d9"]
LINE_COLOURS = ["#17455e", "#d98a14", "#4587a8", "#7a3e65", "#8b9299"]
HATCHES, MARKERS, DASHES = ["", "////", "....", "xxxx", "\\\\\\\\"], "osD^vPX", ["-", "-", "--", "-.", ":", "--"]
FIGURE: dict[str, Any] = {"fontsize": SIZE * 0.9, "bbox": {"color": "white", "pad": 0.4, "linewidth": 0}}
STYLE = {
    "font.size": SIZE,
    "text.color": INK,
    "text.parse_math": False,
    "text.hinting": "no_hinting",
    "svg.fonttype": "none",
    "svg.hashsalt": "copydesk",
    "axes.axisbelow": True,
    "grid.color": RULE,
    "hatch.linewidth": 0.6,
    **{f"axes.spines.{side}": False for side in ("top", "right", "bottom", "left")},
    **{f"{axis}tick.major.size": 0 for axis in "xy"},
}


def draw(plot: Plot, width: float) -> Figure:
    """Call it with STYLE in force."""
    figure = Figure((width / 72, HEIGHT / 72), layout="constrained")
    axes = figure.add_subplot()
    slot = _plot_width(axes) / max(1, len(plot.labels))
    fit_below = all(_width(word) < slot - 6 for label in plot.labels for word in label.split()) and all(
        _wrap(label, slot - 6, 3).count("\n") < 2 for label in plot.labels
    )
    if plot.is_line and plot.values:
        _draw_lines(axes, plot)
    elif (fit_below and _figures_fit(axes, plot)) or (plot.times and len(plot.labels) * len(plot.series) > MOST_TURNED):
        _draw_columns(axes, plot)
    else:
        _draw_bars(axes, plot)
    _add_key(figure, axes, plot)
    return figure


def _figures_fit(axes: Axes, plot: Plot) -> bool:
    room = 0.75 * _plot_width(axes) / max(1, len(plot.labels) * len(plot.series))
    return all(_width(text) * 0.9 < room for text in plot.write(plot.values, plot.values))


def _draw_columns(axes: Axes, plot: Plot) -> None:
    _add_bars(axes, plot, axes.bar, _figures_fit(axes, plot))
    _scale(axes, plot, "y")
    margin = 0.5 + max(0, 3 - len(plot.labels)) / 2
    axes.set_xlim(-margin, len(plot.labels) - 1 + margin)
    _label_below(axes, plot, list(range(len(plot.labels))))


def _draw_bars(axes: Axes, plot: Plot) -> None:
    count = len(plot.labels)
    lines = max(_wrap(label, 0.42 * _plot_width(axes), 3).count("\n") + 1 for label in plot.labels)
    room = min(max(lines * LINE + 4, 13 * len(plot.series) + 8), (TALLEST - 60) / count)
    labels = [_wrap(label, 0.42 * _plot_width(axes), max(1, int(room // LINE))) for label in plot.labels]
    axes.figure.set_figheight((room * count + 50) / 72)  # type: ignore[union-attr]
    _add_bars(axes, plot, axes.barh, room / len(plot.series) >= 9)
    _scale(axes, plot, "x")
    size = max(6.5, min(SIZE, room))
    step = math.ceil(size / room)
    axes.set_yticks(range(0, count, step), labels[::step], ha="left", fontsize=size)
    axes.tick_params("y", pad=8 + size / SIZE * max(_width(line) for label in labels for line in label.split("\n")))
    axes.set_ylim(count - 0.5, -0.5)


def _add_bars(axes: Axes, plot: Plot, add: Any, with_figures: bool) -> None:
    thickness = min(0.8, 0.5 + 0.1 * len(plot.series)) / len(plot.series)
    for number, series in enumerate(plot.series):
        places = [place + (number - (len(plot.series) - 1) / 2) * thickness for place in range(len(plot.labels))]
        lengths = [0 if math.isnan(value) else value for value in series.values]
        hatch, colour = HATCHES[number // len(COLOURS) % len(HATCHES)], COLOURS[number % len(COLOURS)]
        bars = add(places, lengths, thickness, color=colour, hatch=hatch, edgecolor="white", linewidth=0.5)
        # A dash tells a missing figure from a zero, even where there is no room for the figures.
        texts = [text if with_figures or text == "–" else "" for text in plot.write(series.values, plot.values)]
        if any(texts):
            axes.bar_label(bars, texts, padding=2.5, **FIGURE)


def _draw_lines(axes: Axes, plot: Plot) -> None:
    places = plot.times or [float(place) for place in range(len(plot.labels))]
    for number, series in enumerate(plot.series):
        axes.plot(
            places,
            series.values,
            color=LINE_COLOURS[number % len(LINE_COLOURS)],
            linestyle=DASHES[number % len(DASHES)],
            marker=MARKERS[number % len(MARKERS)],
            markersize=4.5 if len(places) <= 24 else 2.5,
            linewidth=1.7,
            zorder=4,
            clip_on=False,
        )
    _scale(axes, plot, "y")
    span = places[-1] - places[0] or 1
    margin = span * max(0.04, 0.35 / len(places))
    axes.set_xlim(places[0] - margin, places[-1] + margin)
    _label_below(axes, plot, places)
    _label_points(axes, plot, places)


def _label_points(axes: Axes, plot: Plot, places: list[float]) -> None:
    """The figures of one or two lines, from the latest back, where there is room."""
    texts = [plot.write(series.values, plot.values) for series in plot.series]
    widest = max(_width(text) for each in texts for text in each) + (30 if len(places) > 12 else 0)
    low, high = axes.get_ylim()
    for place in _spread(axes, places, widest + 8) if len(plot.series) <= 2 else []:
        points = [(each.values[place], text[place]) for each, text in zip(plot.series, texts, strict=True)]
        points = sorted((point for point in points if not math.isnan(point[0])), reverse=True)
        for value, text in points:
            is_close = points[0][0] - value < 0.14 * (high - low) and (value, text) != points[0]
            if not is_close or value - low > 0.09 * (high - low):
                at, offset = (places[place], value), (0, -10 if is_close else 9)
                axes.annotate(text, at, offset, textcoords="offset points", ha="center", va="center", **FIGURE)


def _scale(axes: Axes, plot: Plot, axis: Literal["x", "y"]) -> None:
    """The axis of the figures. It always holds zero, so that no change looks larger than it is."""
    low, high = min([0, *plot.values]), max([0, *plot.values])
    high = high if high > low else 1
    widest = max(map(_width, plot.write([low, high], plot.values)))
    length = 0.56 * _plot_width(axes)  # the least that labels leave to bars on their side
    spare = (high - low) * (0.1 if axis == "y" else min(0.5, (widest + 8) / length))
    low, high = low - spare if low else 0, high + spare if high else spare / 2
    most = 5 if axis == "y" else max(2, min(5, int(length / (widest + 12))))
    ticks = [float(tick) for tick in MaxNLocator(most, steps=[1, 2, 5, 10]).tick_values(low, high)]
    ticks = [tick for tick in ticks if low <= tick <= high]
    axes.set(**{f"{axis}ticks": ticks, f"{axis}ticklabels": plot.write(ticks, ticks), f"{axis}lim": (low, high)})
    axes.tick_params(axis, labelcolor=SOFT)
    axes.grid(axis=axis)
    (axes.axhline if axis == "y" else axes.axvline)(0, color=SOFT, linewidth=0.8, clip_on=False)


def _label_below(axes: Axes, plot: Plot, places: list[Any]) -> None:
    """Every label if there is room, and otherwise every so many."""
    widest = min(90, max((_width(word) for label in plot.labels for word in label.split()), default=0))
    whole = max(map(_width, plot.labels), default=0)
    shown = _spread(axes, places, widest + 5)
    if len(shown) < len(places) or whole > 3 * widest:
        shown = _spread(axes, places, max(widest, min(whole, 70)) + 10)
    room = _points_per_unit(axes) * min((places[a] - places[b] for a, b in pairwise(shown)), default=math.inf)
    labels = [_wrap(plot.labels[place], min(room - 4, 130), 3) for place in shown]
    axes.set_xticks([places[place] for place in shown], labels)
    axes.tick_params("x", pad=5, length=3 if len(shown) < len(places) else 0, color=SOFT)


def _spread(axes: Axes, places: list[float], room: float) -> list[int]:
    """Which of the places, from the last one back, stand `room` apart."""
    kept: list[int] = []
    for place in reversed(range(len(places))):
        if not kept or (places[kept[-1]] - places[place]) * _points_per_unit(axes) >= room:
            kept.append(place)
    return kept


def _plot_width(axes: Axes) -> float:
    return 72 * axes.figure.bbox.width / axes.figure.dpi - BESIDE_PLOT


def _points_per_unit(axes: Axes) -> float:
    left, right = axes.get_xlim()
    return _plot_width(axes) / (right - left)


def _add_key(figure: Figure, axes: Axes, plot: Plot) -> None:
    """What is measured and in what unit, at the head of the axis; the names of several series, below."""
    width = 72 * figure.get_figwidth()
    measure = plot.series[0].name if len(plot.series) == 1 else ""
    if plot.unit.casefold() not in measure.casefold():
        measure = f"{measure} ({plot.unit})" if measure else plot.unit
    if measure:
        figure.suptitle(_wrap(measure, width - 12, 2), x=0.007, ha="left", fontsize=SIZE, color=SOFT)
    if len(plot.series) > 1:
        names = [_wrap(series.name, min(width - 45, 180), 2) for series in plot.series]
        widest = max(_width(line) for name in names for line in name.split("\n"))
        down = math.ceil(len(names) / max(1, int(width / (widest + 45))))
        marks: list[Any] = [*axes.containers] or [*axes.lines[: len(names)]]
        figure.legend(marks, names, loc="outside lower center", ncols=math.ceil(len(names) / down), frameon=False)
        figure.set_figheight(figure.get_figheight() + 14 * down / 72)


def _width(text: str) -> float:
    return text_to_path.get_text_width_height_descent(text, FontProperties(size=SIZE), ismath=False)[0] if text else 0


def _wrap(text: str, room: float, most_lines: int) -> str:
    """The text in lines that fit. What is too long for them ends in an ellipsis; the table has it whole."""
    if (width := _width(text)) <= room:
        return text
    letters = max(4, int(len(text) * room / width) - 1, *(len(word) for word in text.split() if _width(word) <= room))
    lines = textwrap.wrap(text, letters)
    if lines[most_lines:]:
        lines[most_lines - 1 :] = [" ".join(lines[most_lines - 1 :])[: letters - 1].rstrip() + "…"]
    return "\n".join(lines)
