"""The charts, diagrams and pictures that Word and PowerPoint share.

anydoc moves a chart's figures up into its gaps, and python-pptx refuses 3-D charts. Neither applies number formats.
"""

from collections.abc import Iterable

from copydesk.documents.legacy_fonts import convert
from copydesk.documents.locator import Locator
from copydesk.documents.parts import UnreadPart
from copydesk.documents.readers.characters import Look
from copydesk.documents.readers.flow.elements import Element, Grid, Paragraph
from copydesk.documents.readers.flow.markup import Node, to_number
from copydesk.documents.readers.office.package import TRUE
from copydesk.documents.tables import Row

UNREAD_CHART = UnreadPart("has a chart whose figures could not be read; put them in a table beside it", Locator())

_Points = dict[int, str]  # by position along the axis, since a file leaves out the empty ones


def read_chart(root: Node | None) -> list[Element]:
    """The figures that the file keeps with a chart, as a table for each set of categories."""
    if root is None:
        return [UNREAD_CHART]
    title = _read_title(root.find("{*}chart/{*}title"))
    tables: dict[tuple[object, ...], list[tuple[str, _Points]]] = {}
    for series in root.iterfind("{*}chart/{*}plotArea//{*}ser"):
        if series.getparent().tag.endswith("Chart"):  # and is not filtered out
            across, up = _read_axis_titles(series.getparent())
            name = _read_title(series.find("{*}tx"))
            categories = _read_points(series.find("{*}cat")) or _read_points(series.find("{*}xVal"))
            values = _read_points(series.find("{*}val")) or _read_points(series.find("{*}yVal"))
            columns = tables.setdefault((up, across, *categories.items()), [(across, categories)])
            columns.append((name or up, values))
            if sizes := _read_points(series.find("{*}bubbleSize")):
                columns.append((f"{name} size", sizes))
    return [_tabulate(columns, (title, str(key[0]))) for key, columns in tables.items()] or [UNREAD_CHART]


def make_chart(names: list[str], rows: list[list[str]], caption: Iterable[str]) -> Element:
    """A row for each category, which is in the first column, and a further column for each series."""
    if not rows:
        return UNREAD_CHART
    unnamed = "Value" if len(names) == 2 else "Series {}"
    columns = [names[0], *(name or unnamed.format(number) for number, name in enumerate(names[1:], 1))]
    filled = [Row(number, [*row, *[""] * len(names)][: len(names)]) for number, row in enumerate(rows, 1)]
    return Grid(filled, caption=tuple(filter(None, caption)), columns=columns)


def read_diagram(root: Node | None) -> list[Element]:
    """SmartArt, as the list that its text pane shows."""
    if root is None:
        return []
    points = {point.get("modelId"): point for point in root.iter("{*}pt")}
    children: dict[str, list[str]] = {}
    for link in sorted(root.iter("{*}cxn"), key=lambda link: to_number(link.get("srcOrd"))):
        if link.get("type", "parOf") == "parOf":
            children.setdefault(link.get("srcId"), []).append(link.get("destId"))
    found: list[Element] = []
    waiting = [(name, 0) for name, point in points.items() if point.get("type") == "doc"]
    while waiting:
        name, depth = waiting.pop()
        if (point := points.pop(name, None)) is not None:
            text = _read_title(point.find("{*}t"))
            found += [Paragraph(text, "item", depth)] if text else []
            waiting += [(child, depth + bool(text)) for child in reversed(children.get(name, []))]
    return found


def is_hidden_shape(shape: Node) -> bool:
    return any(each.get("hidden") in TRUE for each in shape.iterfind("*/{*}cNvPr"))


def read_crop(image: Node) -> tuple[float, ...]:
    """The shares that are cut from a picture's left, top, right and bottom, and so are not seen."""
    if (area := image.getparent().find("{*}srcRect")) is not None:
        return tuple(to_number(area.get(side)) / (100 if "%" in area.get(side, "") else 100_000) for side in "ltrb")
    shares = [image.get(f"crop{side}", "") for side in ("left", "top", "right", "bottom")]
    return tuple(to_number(share) / (65536 if share.endswith("f") else 1) for share in shares)


def _tabulate(columns: list[tuple[str, _Points]], caption: tuple[str, ...]) -> Element:
    positions = sorted({at for _, points in columns[1:] for at in points})
    rows = [[points.get(at, "") for _, points in columns] for at in positions]
    return make_chart([name for name, _ in columns], rows, caption)


def _read_axis_titles(plot: Node) -> tuple[str, str]:
    """Of the categories, and of the values."""
    axes = {axis.find("{*}axId").get("val"): axis for axis in plot.getparent() if axis.tag.endswith("Ax")}
    used = [axes[each.get("val")] for each in plot.iterchildren("{*}axId") if each.get("val") in axes]
    across, up, *_ = [*(_read_title(axis.find("{*}title")) for axis in used), "", ""]
    return across, up


def _read_title(node: Node | None) -> str:
    if node is None:
        return ""
    lines = ("".join(map(_read_run, line.iter("{*}t", "{*}br"))) for line in node.iterfind(".//{*}p"))
    return " ".join([*lines, *(value.text or "" for value in node.iter("{*}v"))]).strip()


def _read_run(text: Node) -> str:
    font = text.getparent().find("{*}rPr/{*}latin")
    return convert(text.text or " ", "" if font is None else font.get("typeface", ""))


def _read_points(node: Node | None) -> _Points:
    if node is None:
        return {}
    if levels := [_read_level(level, "") for level in node.iter("{*}lvl")]:
        points, groups = {}, [""] * len(levels)
        for at in sorted({at for level in levels for at in level}):  # a group's name is given at its first member
            groups = [level.get(at, group) for level, group in zip(levels, groups, strict=True)]
            points[at] = " ".join(filter(None, reversed(groups)))
        return points
    is_numeric = next(node.iter("{*}numCache", "{*}numLit"), None) is not None
    return _read_level(node, (node.findtext(".//{*}formatCode") or "General") if is_numeric else "")


def _read_level(node: Node, number_format: str) -> _Points:
    return {
        int(to_number(point.get("idx"))): _show(point.findtext("{*}v") or "", point.get("formatCode", number_format))
        for point in node.iter("{*}pt")
    }


def _show(value: str, number_format: str) -> str:
    try:
        number = float(value)
    except ValueError:
        return value
    if not number_format:
        return value
    from copydesk.documents.readers.number_formats import read_stored_number, show_value  # openpyxl is slow to load

    return show_value(read_stored_number(number, number_format), number_format, Look())[0]
