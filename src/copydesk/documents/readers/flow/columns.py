"""Tables that are only typed, with tabs, bars or spaces between their columns."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise

from copydesk.documents.readers.flow.elements import Element, Grid, Paragraph
from copydesk.documents.sentences import BULLET
from copydesk.documents.tables import Row

_FEWEST_ROWS = 3
_LONGEST_ROW = 250
_RULE = re.compile(r"[\s+|:]*[-=_─═][-=_+|:\s─═┼├┤┌┐└┘┬┴]{2,}")
_BAR = re.compile(r"[|│]")
_GUTTER = re.compile(r"\S(?: {2,}|\t)\s*\S")
_NAME = re.compile(r"[^=:;{}]{1,40}")
_BLANK_LINE = re.compile(r"(?m)^[^\S\n]*$")
_TABS = re.compile(r"\t+")


def find_typed_tables(elements: Iterable[Element]) -> Iterator[Element]:
    """Also cuts each paragraph at its blank lines."""
    for is_tabbed, group in groupby(_split_at_blank_lines(elements), key=_is_tabbed_line):
        run = list(group)
        paragraphs = [each for each in run if isinstance(each, Paragraph)]
        if is_tabbed and (grid := _read_table([each.text for each in paragraphs], (), paragraphs[0].quoted)):
            yield grid
            continue
        for each in run:
            yield from _split_off_table(each) if isinstance(each, Paragraph) and "\n" in each.text else [each]


def _split_at_blank_lines(elements: Iterable[Element]) -> Iterator[Element]:
    for element in elements:
        if isinstance(element, Paragraph) and element.role == "paragraph" and _BLANK_LINE.search(element.text):
            yield from (piece for is_text, piece in _group_lines(element, lambda line: line.strip()) if is_text)
        else:
            yield element


def _split_off_table(paragraph: Paragraph) -> Iterator[Element]:
    """Lines in columns are a table, even with a title or a note directly beside them."""
    if paragraph.role != "paragraph" or not (_GUTTER.search(paragraph.text) or _BAR.search(paragraph.text)):
        yield paragraph
        return
    pieces = [piece for _, piece in _group_lines(paragraph, _could_be_row)]
    grids = [_read_table(piece.text.split("\n"), piece.lines, piece.quoted) for piece in pieces]
    yield from (grid or piece for grid, piece in zip(grids, pieces, strict=True)) if any(grids) else [paragraph]


def _group_lines(paragraph: Paragraph, test: Callable[[str], object]) -> Iterator[tuple[bool, Paragraph]]:
    start = 0
    for passes, group in groupby(paragraph.text.split("\n"), key=lambda line: bool(test(line))):
        lines = list(group)
        numbers = paragraph.lines[start : start + len(lines)] or paragraph.lines[-1:]
        yield passes, replace(paragraph, text="\n".join(lines), lines=numbers)
        start += len(lines)


def _could_be_row(line: str) -> bool:
    return bool(_GUTTER.search(line) or _BAR.search(line) or _RULE.fullmatch(line))


def _is_tabbed_line(element: Element) -> bool:
    is_line = isinstance(element, Paragraph) and element.role == "paragraph" and "\n" not in element.text
    return isinstance(element, Paragraph) and is_line and not element.lines and "\t" in element.text.strip()


def _read_table(lines: list[str], numbers: Sequence[int], quoted: int) -> Grid | None:
    kept = [at for at, line in enumerate(lines) if not _RULE.fullmatch(line)]
    texts = [lines[at].rstrip() for at in kept]
    if len(texts) < _FEWEST_ROWS or any(len(text) > _LONGEST_ROW or BULLET.match(text) for text in texts):
        return None
    if not (cells := _split_evenly(texts) or _split_at_gutters(texts)):
        return None
    if len(cells[0]) < 3 and not all(any(map(str.isdigit, row[-1])) and len(row[-1]) < 25 for row in cells[1:]):
        return None  # two columns of words are as often labels, or clauses after their numbers
    is_ruled = len(kept) > 1 and kept[1] > kept[0] + 1 and kept[-1] == kept[1] + len(kept) - 2
    if not is_ruled and not _has_header(cells):
        return None
    rows = [Row(numbers[at] if at < len(numbers) else at + 1, row) for at, row in zip(kept, cells, strict=True)]
    return Grid(rows, 1 if is_ruled else None, quoted=quoted)


def _has_header(rows: list[list[str]]) -> bool:
    """Code and logs line up too, but have no first row of distinct names or years."""
    if any(name and name in below for name, *below in zip(*rows, strict=True)):
        return False
    return not rows[0][0][:1].isdigit() and all(
        _NAME.fullmatch(name) and not name.islower() for name in rows[0] if name
    )


def _split_evenly(lines: list[str]) -> list[list[str]]:
    for separator in (_BAR, re.compile(r"\t"), _TABS):
        rows = [[cell.strip() for cell in separator.split(line)] for line in lines]
        if len(set(map(len, rows))) == 1 and len(rows[0]) > 1:
            used = [column for column in zip(*rows, strict=True) if any(column)]
            return [list(row) for row in zip(*used, strict=True)] if len(used) > 1 else []
    return []


def _split_at_gutters(lines: list[str]) -> list[list[str]]:
    """A gutter is two or more spaces that run down through every line."""
    lines = [line.expandtabs() for line in lines]
    width = max(map(len, lines))
    shadow = "".join(" " if set(down) == {" "} else "x" for down in zip(*(e.ljust(width) for e in lines), strict=True))
    starts = [column.start() for column in re.finditer(r"x+(?: x+)*", shadow)]
    rows = [[line[start:end].strip() for start, end in pairwise([*starts, width])] for line in lines]
    is_clean = len(starts) > 1 and not any("   " in cell for row in rows for cell in row)
    return rows if is_clean else []
