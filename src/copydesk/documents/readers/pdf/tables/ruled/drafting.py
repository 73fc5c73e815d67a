"""A grid's header and rows."""

from collections.abc import Iterator
from itertools import groupby, pairwise

from copydesk.documents.readers.pdf.cell_types import (
    are_column_numbers,
    is_blank,
    is_figure,
    is_number,
    is_period,
    is_quantity,
)
from copydesk.documents.readers.pdf.lines import close_up, group_rows, join_runs
from copydesk.documents.readers.pdf.page import Page, Run
from copydesk.documents.readers.pdf.tables.drafts import Column, Draft, has_one_kind, is_note
from copydesk.documents.readers.pdf.tables.rows import Row, join_lines, join_wrapped
from copydesk.documents.readers.pdf.tables.ruled.grids import Cell, Grid

Band = list[Cell]  # one row of a grid, with a cell for each column
_MOST_HEADER_ROWS = 5


def draft_tables(page: Page, grid: Grid) -> Iterator[tuple[Draft, list[Run]]]:
    """The tables in a grid, each with the runs that it takes. A frame around a page, or a chart, has none."""
    bands = [band for at, band in enumerate(grid.places) if any(cell.runs and cell.rows[0] == at for cell in band)]
    for is_text, group in groupby(bands, _is_running_text):
        section = list(group)
        cells = [cell for cell in dict.fromkeys(cell for band in section for cell in band) if cell.runs]
        if not is_text and _is_table(section, cells, grid):
            used = sorted(
                {cell.columns[0] for band in section if len(_filled(band)) > 1 for cell in _filled(band)} | {0}
            )
            used = [at for at in used if any(band[at].runs for band in section)]
            columns = [
                Column(grid.xs[start] + 2, grid.xs[end] - 2) for start, end in pairwise([*used, len(grid.xs) - 1])
            ]
            narrowed = [[_pick(band, start, end) for start, end in pairwise([*used, len(band)])] for band in section]
            taken = {cell for band in narrowed for cell in band}
            if len(columns) > 1 and taken.issuperset(cells):
                yield _draft(page, narrowed, columns), [run for cell in cells for run in cell.runs]


def _pick(band: Band, start: int, end: int) -> Cell:
    return next((cell for cell in band[start:end] if cell.runs), band[start])


def _filled(band: Band) -> list[Cell]:
    return [cell for cell in dict.fromkeys(band) if cell.runs]


def _is_running_text(band: Band) -> bool:
    return band[0] is band[-1] and (len(band[0].lines) > 3 or any(map(_is_crowded, band[0].lines)))


def _is_crowded(line: list[Run]) -> bool:
    """Whether a cell's line has columns that the grid does not draw."""
    values = [run for run in line if len(run.text) > 1 or run.text.isalnum()]
    return any(
        after.left - run.right > (0.9 if is_figure(after.text) and is_figure(run.text) else 3) * run.size
        and (is_figure(after.text) or (len(values) == 2 and run.bold > after.bold))
        for run, after in pairwise(values)
    )


def _is_table(section: list[Band], cells: list[Cell], grid: Grid) -> bool:
    full = sum(len(_filled(band)) > 1 for band in section)
    lines = [(cell, line) for cell in cells for line in cell.lines]
    crowded = sum(_is_crowded(line) for _, line in lines)
    spilled = sum(
        line[0].left < grid.xs[cell.columns[0]] - 4 or line[-1].right > grid.xs[cell.columns[-1] + 1] + 4
        for cell, line in lines
    )
    return full >= max(2, len(section) / 3) and crowded < max(2, 0.05 * len(lines)) and spilled <= 0.15 * len(lines)


def _text(cell: Cell) -> str:
    text = ""
    for line in cell.lines:
        text = join_wrapped(text, " ".join(run.text for run in line))
    return close_up(text)


def _is_bold(cells: list[Cell]) -> bool:
    return bool(cells) and all(line[0].bold for cell in cells for line in cell.lines[:1])


def _draft(page: Page, bands: list[Band], columns: list[Column]) -> Draft:
    notes = []
    while len(bands) > 2 and bands[0][0] is bands[0][-1]:
        notes.append(_text(bands.pop(0)[0]))
    if len(bands) > 2:
        bands = [band for band in bands if not are_column_numbers([_text(cell) for cell in _filled(band)])] or bands
    count, is_marked = _count_header_rows(bands)
    head, body = bands[:count], bands[count:]
    names = [""] * len(columns)
    for at in range(len(columns)):
        for cell in dict.fromkeys(band[at] for band in head):
            names[at] = join_wrapped(names[at], _text(cell))
    if names[0] and is_note(names[0], names[1:]):
        notes.append(names[0])
        names = ["" if name == notes[-1] else name for name in names]
    rows = [row for band in body for row in _make_rows(page, band, columns)]
    if not count and len(columns) % 2 == 0 and _are_pairs(body):
        pairs = ((row, row.cells[at : at + 2]) for row in rows for at in range(0, len(columns), 2))
        return Draft(columns[:2], ["", ""], [Row(pair, row.runs, page) for row, pair in pairs if any(pair)], notes)
    draft = Draft(columns, names, rows, notes)
    if count == 1 and not is_marked:
        draft.plain_header = _make_rows(page, head[0], columns)[0]
    _join_split_columns(draft, head)
    return draft


def _are_pairs(bands: list[Band]) -> bool:
    """Whether labels and values take turns along each row, as on a form."""
    pairs = [pair for band in bands for pair in zip(band[::2], band[1::2], strict=False) if pair[0] is not pair[1]]
    marked = [
        _text(label).endswith(":") or (_is_bold([label]) and not (value.runs and _is_bold([value])))
        for label, value in pairs
        if label.runs
    ]
    return len(marked) > 1 and all(marked)


def _count_header_rows(bands: list[Band]) -> tuple[int, bool]:
    """How many rows the header has, and whether anything but its place marks it as one."""
    first, second = bands[0], bands[min(len(bands) - 1, 1)]
    values = [_text(cell) for cell in _filled(first) if cell is not first[0]]
    below = [cell for band in bands[1:4] for cell in _filled(band) if cell is not band[0]]
    is_styled = _is_bold([cell for cell in _filled(first) if cell is not first[0]]) and not _is_bold(below)
    is_merged = any(len(cell.rows) > 1 for cell in first[1:]) or len(set(first)) < len(set(second))
    is_marked = is_styled or not first[0].runs or (len(values) > 1 and all(map(is_period, values)))
    if not is_marked and _are_pairs(bands):
        return 0, False
    if not is_marked and any(map(is_number, values)):
        return 0, False
    if len(first) == 2 and not is_marked:
        column = [_text(band[1]) for band in bands[1:] if band[1] is not band[0]]
        is_alike = (
            _holds_several_rows(second) or has_one_kind(column) or (len(column) > 2 and all(map(is_quantity, column)))
        )
        if not is_alike or (any(map(is_quantity, values)) and not any(map(is_period, values))):
            return 0, False
    count = 1
    while count < min(len(bands) - 1, _MOST_HEADER_ROWS) and _is_more_header(bands, count):
        count += 1
    return count, is_marked or is_merged


def _is_more_header(bands: list[Band], at: int) -> bool:
    above, band = bands[at - 1 : at + 1]
    own = [cell for cell in _filled(band) if cell not in above]
    values = [_text(cell) for cell in own if cell is not band[0]]
    if not values:
        return False
    is_unlabelled = band[0] is above[0] or not band[0].runs
    has_figures = any(map(is_number, values))
    is_divided = any(
        above[c] is above[c + 1] and above[c].runs and band[c] is not band[c + 1] for c in range(len(band) - 1)
    )
    if any(cell in above and cell.runs for cell in band[1:]) or (is_divided and is_unlabelled):
        return is_divided or not has_figures
    if has_figures:
        return False
    cells = (cell for each in bands[at + 1 : at + 4] for cell in _filled(each) if cell is not each[0])
    later = [line[-1].text for cell in cells for line in cell.lines]
    is_over_figures = sum(map(is_figure, later)) > len(later) / 2 and not all(map(is_blank, values))
    is_styled = _is_bold(own) and not _is_bold(_filled(bands[at + 1]))
    is_incomplete = not all(cell.runs for cell in above[1:])
    is_over_all = is_divided and above[1] is above[-1]
    return (
        is_over_all
        or (is_divided and (is_over_figures or is_styled))
        or is_styled
        or (is_over_figures and (is_unlabelled or is_incomplete))
    )


def _make_rows(page: Page, band: Band, columns: list[Column]) -> list[Row]:
    cells = _filled(band)
    runs = [run for cell in cells for line in cell.lines for run in line]
    if _holds_several_rows(band):
        owners = {id(run): band.index(cell) for cell in cells for line in cell.lines for run in line}
        lines, bottom = [], runs[0].top
        for line in group_rows(runs):
            texts = [""] * len(band)
            for run in line:
                texts[owners[id(run)]] = close_up(join_wrapped(texts[owners[id(run)]], run.text))
            is_centred = _is_across_figures(line, band, owners)
            if is_centred:
                texts = [" ".join(run.text for run in line)] + [""] * (len(band) - 1)
            lines.append(Row(texts, line, page, line[0].top - bottom, is_centred=is_centred))
            bottom = line[0].bottom
        rows = join_lines(lines, columns[0].right)
        if len(band[0].lines) < len(rows) and sum(bool(row.cells[0]) for row in rows) == 1:
            for row in rows:
                row.cells[0] = _text(band[0])
        return rows
    texts = ["" if at and cell is band[0] else _text(cell) for at, cell in enumerate(band)]
    is_centred = band[0] is band[-1] and runs[0].left > columns[0].left + 4 * runs[0].size
    return [Row(texts, runs, page, is_parted=True, is_centred=is_centred)]


def _is_across_figures(line: list[Run], band: Band, owners: dict[int, int]) -> bool:
    """Whether a line is a heading, such as "Percent", that stands among columns of figures."""
    if not line[0].text[0].isupper() or len(join_runs(line, [])) > 1 or is_figure(line[0].text):
        return False
    below = band[owners[id(line[0])]].lines
    return owners[id(line[0])] > 0 and sum(is_figure(each[-1].text) for each in below) > len(below) / 2


def _holds_several_rows(band: Band) -> bool:
    """Whether figures stand one under another in a cell, with no rule between their rows."""
    if any(len(cell.rows) > 1 for cell in band[1:]):
        return False
    counts = [
        sum(is_figure(" ".join(run.text for run in line)) and line[0].text[0] != "(" for line in cell.lines)
        for cell in _filled(band)
        if cell is not band[0]
    ]
    return sum(count > 1 for count in counts) > (len(band[0].lines) < 2)


def _join_split_columns(draft: Draft, head: list[Band]) -> None:
    """A currency sign or a unit that has a column of its own, under the same header, joins its figure."""
    for at in range(len(draft.columns) - 1, 1, -1) if head else []:
        sides = [[row.cells[each] for row in draft.rows if row.cells[each]] for each in (at - 1, at)]
        is_sign = any(not any(map(is_quantity, texts)) and max(map(len, texts), default=0) < 4 for texts in sides)
        if head[-1][at] is head[-1][at - 1] and is_sign:
            draft.columns[at - 1].right = draft.columns.pop(at).right
            del draft.names[at]
            for row in [*draft.rows, *filter(None, [draft.plain_header])]:
                row.cells[at - 1] = close_up(join_wrapped(row.cells[at - 1], row.cells.pop(at)))
