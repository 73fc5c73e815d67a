"""The figures of the cited lines, each with the column and the scale that its table gives it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import lru_cache

from copydesk.factcheck.figures.amounts import loose_scales
from copydesk.factcheck.figures.number_words import without_number_words
from copydesk.factcheck.figures.numerals import figures_in, normalise
from copydesk.factcheck.figures.readings import ONE, Figure, Reading

_CELL = re.compile(r"(?:^|(?<=; ))([^;]{1,200}): ([^;:]*)(?=;|$)")


@dataclass(frozen=True)
class CitedText:
    text: str
    context: tuple[str, ...] = ()


@dataclass(frozen=True)
class CitedFigure:
    figure: Figure  # a bare number has a reading for each scale that the cited texts name
    text: str  # the line or piece of context that it stands in
    column: str = ""  # its header, if it is a table's cell
    scales: frozenset[Decimal] = frozenset()  # those that its own header, row or context gives a bare number

    @property
    def is_bare(self) -> bool:
        return _is_bare(self.figure)


def read_cited(lines: Iterable[CitedText]) -> list[CitedFigure]:
    contexts: dict[str, tuple[str, ...]] = {}
    for line in lines:
        contexts.update({text: () for text in line.context if text not in contexts})
        contexts[line.text] = line.context
    anywhere = frozenset().union(*map(scales_in, contexts))
    cited = []
    for text, context in contexts.items():
        of_columns = frozenset().union(*(scales_in(column) for _, column in _read(text)))
        nearby = (scales_in(text) - of_columns).union(*map(scales_in, context))
        for figure, column in _read(text):
            own = scales_in(column)
            # A year in a cell may be an amount that was typed without a separator.
            if _is_bare(figure) and (column or not figure.year):
                scaled = [Reading(r.mantissa, scale) for r in figure.numbers for scale in sorted(own or anywhere)]
                figure = replace(figure, readings=figure.readings + scaled)
            cited.append(CitedFigure(figure, text, column, own or nearby))
    return cited


def is_caption(text: str) -> bool:
    """Whether it names a scale and has no amounts of its own, so that the scale is for other lines."""
    return bool(scales_in(text)) and not any(
        column or figure.currency for figure, column in _read(text) if figure.text != "000"
    )


@lru_cache(maxsize=4096)
def scales_in(text: str) -> frozenset[Decimal]:
    """The scales that a header or caption names."""
    return frozenset(loose_scales(without_number_words(normalise(text))))


@lru_cache(maxsize=2048)  # many sentences cite the same lines
def _read(text: str) -> list[tuple[Figure, str]]:
    """Each figure, and its header if it is the value in a row's "Header: value"."""
    text = normalise(text)
    cells = (cell for cell in _CELL.finditer(text) if len(cell[2]) <= 30)
    columns = {place: cell[1] for cell in cells for place in range(*cell.span(2))}
    return [(each, columns.get(figure.start, "")) for figure in figures_in(text) for each in (figure, *figure.parts)]


def _is_bare(figure: Figure) -> bool:
    return figure.text[-1].isdigit() and figure.certain and any(r.scale == ONE for r in figure.numbers[:1])


def split_row(text: str) -> list[tuple[str, str]]:
    """A row's cells, each with its header or "". A value may itself hold a semicolon or a colon."""
    cells: list[tuple[str, str]] = []
    for piece in text.split("; "):
        header, _, value = piece.rpartition(": ")
        if header and re.search(r"[^\W\d]{4}", value):  # words after the last colon, so the first ends the header
            header, _, value = piece.partition(": ")
        if not header and cells and cells[-1][0] and re.search(r"[^\W\d]{2}", cells[-1][1]):
            cells[-1] = (cells[-1][0], f"{cells[-1][1]}; {value}")
        else:
            cells.append((header, value))
    return cells
