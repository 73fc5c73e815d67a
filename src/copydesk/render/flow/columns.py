"""Makes every table fit the page: in smaller type, else on a page turned sideways, else a few columns at a time."""

import math
import unicodedata
from dataclasses import dataclass, replace

import regex

from copydesk.render.blocks import Picture
from copydesk.render.flow.elements import Cell, Element, Landscape, Listing, Paragraph, Tabular, text_of

USUAL_SIZE, SPLIT_SIZE, SMALLEST_SIZE = 9.0, 8.0, 7.5  # of type, in points
PADDING = 4  # points on each side of a cell
INDENT = 24  # points, of an excerpt or a level of a list
LONGEST_WORD = 24  # characters that are never broken
NARROWEST_PROSE = 9  # ems
TALL_ROW = 13  # lines: what is taller, row or table, may run over the end of a page
FEW_ROWS = 5  # too few to be worth a page of their own

# The scripts left out are written without spaces, and a typesetter knows where to break them.
_WORD = regex.compile(r"[^\s\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]+")
_PIECE = regex.compile(r"(?:(?![_/\\=&?-])\X){1,12}[_/\\=&?-]?|\X")


@dataclass(frozen=True)
class _Column:
    """Widths in ems."""

    least: float  # that is still readable
    full: float  # at which nothing wraps


def fit_tables(
    elements: list[Element], width: float, landscape_width: float = 0, size: float = USUAL_SIZE
) -> list[Element]:
    """Widths are the text's, in points. With no `landscape_width`, no page is turned. `size` is the type's."""
    fitted: list[Element] = []
    for element in elements:
        if isinstance(element, Listing):
            fitted.append(replace(element, items=[fit_tables(item, width - INDENT, 0, size) for item in element.items]))
        elif isinstance(element, Picture) and fitted and isinstance(fitted[-1], Landscape):
            fitted[-1].elements.append(element)
        elif not isinstance(element, Tabular):
            fitted.append(element)
        else:
            columns, room = _measure(element), width - INDENT * element.is_excerpt
            may_turn = not element.is_excerpt and len(element.rows) > FEW_ROWS
            if upright := _fit(element, columns, room, size - 0.5 * element.is_excerpt):
                fitted.append(upright)
            elif may_turn and (turned := _fit(element, columns, landscape_width, size)):
                _add_turned(fitted, turned)
            else:
                fitted += _split(element, columns, room)
    return fitted


def find_breaks(text: str) -> list[int]:
    """Where a line may break inside the text's overlong words, such as an address or a hash."""
    long_words = (word for word in _WORD.finditer(text) if len(word[0]) > LONGEST_WORD)
    return [word.start() + piece.start() for word in long_words for piece in _PIECE.finditer(word[0]) if piece.start()]


def _add_turned(fitted: list[Element], table: Tabular) -> None:
    """The table takes its caption and headings along, and joins a turned table just before it."""
    turned: list[Element] = [table]
    while fitted and isinstance(fitted[-1], Paragraph) and fitted[-1].style in ("caption", "heading", "title", "date"):
        turned.insert(0, fitted.pop())
    if fitted and isinstance(fitted[-1], Landscape):
        fitted[-1].elements.extend(turned)
    else:
        fitted.append(Landscape(turned))


def _fit(table: Tabular, columns: list[_Column], room: float, size: float) -> Tabular | None:
    while size > SMALLEST_SIZE and _least_width(columns, size) > room:
        size -= 0.5
    return _set(table, columns, room, size) if _least_width(columns, size) <= room else None


def _split(table: Tabular, columns: list[_Column], room: float) -> list[Tabular]:
    """Parts of about one width, each with the first column, which names the rows."""
    size = SPLIT_SIZE

    def pack(limit: float) -> list[list[int]]:
        parts = [[0]]
        for at in range(1, len(columns)):
            if parts[-1][1:] and _least_width([columns[each] for each in [*parts[-1], at]], size) > limit:
                parts.append([0])
            parts[-1].append(at)
        return parts

    fewest = len(pack(room))
    parts = next(parts for share in range(10, 21) if len(parts := pack(room * (share / 20))) == fewest)
    return [_set(_select(table, part), [columns[at] for at in part], room, size) for part in parts]


def _select(table: Tabular, part: list[int]) -> Tabular:
    header, *rows = ([row[at] for at in part] if row else [] for row in [table.header, *table.rows])
    return replace(table, header=header, rows=rows, alignments=[table.alignments[at] for at in part])


def _set(table: Tabular, columns: list[_Column], room: float, size: float) -> Tabular:
    """Shares out the room. A narrow table is not stretched so far that the eye loses its rows."""
    ems = max(1, (room - 2 * PADDING * len(columns)) / size)
    least, full = sum(each.least for each in columns), sum(each.full for each in columns)
    if full <= ems:
        spare = (ems - full) / len(columns)
        spare = min(spare, 2) if table.is_excerpt else spare if spare < 10 else 6
        widths = [each.full + spare for each in columns]
    elif least < ems:
        wants = [(each.full - each.least) ** 0.7 for each in columns]  # long prose must not starve the rest
        widths = [each.least + (ems - least) * want / sum(wants) for each, want in zip(columns, wants, strict=True)]
    else:
        widths, size = [each.least for each in columns], size * ems / least
    lines = [
        max(math.ceil(_cell_ems(cell, text_of(cell)) / width) or 1 for cell, width in zip(row, widths, strict=True))
        for row in filter(None, [table.header, *table.rows])
    ]
    widths = [width * size + 2 * PADDING for width in widths]
    return replace(
        table, widths=widths, size=size, has_tall_rows=max(lines) > TALL_ROW, is_short=sum(lines) <= TALL_ROW
    )


def _least_width(columns: list[_Column], size: float) -> float:
    return sum(column.least * size + 2 * PADDING for column in columns)


def _measure(table: Tabular) -> list[_Column]:
    columns = []
    for at in range(len(table.alignments)):
        header, cells = table.header[at : at + 1], [row[at] for row in table.rows]
        body, head = (max((_cell_ems(cell, text_of(cell)) for cell in each), default=0) for each in (cells, header))
        word = max(_longest_word(cells), _longest_word(header) * 1.08)  # a header is bold
        least = max(2, word, min(body, NARROWEST_PROSE), min(head / 3, NARROWEST_PROSE))
        columns.append(_Column(least, max(least, body, head * 1.08)))
    return columns


def _longest_word(cells: list[Cell]) -> float:
    words = ((cell, word) for cell in cells for word in _WORD.findall(text_of(cell)))
    return max((_cell_ems(cell, word[:LONGEST_WORD]) for cell, word in words), default=0)


def _cell_ems(cell: Cell, text: str) -> float:
    looks = {look for run in cell for look in run.looks}
    return max(_ems(text) * (1.08 if "strong" in looks else 1), 0.62 * len(text) if "code" in looks else 0)


def _ems(text: str) -> float:
    """A little more than the text's width in Arial, which is as wide as the usual faces come."""
    return sum(
        0.32 if char in " .,:;'!|()[]/-ijlft" else
        1.0 if char in "mwMW%@—…" or unicodedata.east_asian_width(char) in "WF" else
        0.75 if char.isupper() else 0.59
        for char in text
    )  # fmt: skip
