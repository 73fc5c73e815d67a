"""A citation as its reader sees it: the place, the context, and the cited sentences or rows."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from itertools import groupby

from copydesk.documents.passage import HEADING_SEPARATOR
from copydesk.language import wording
from copydesk.render.amounts import LONG_NUMBER, find_amounts
from copydesk.render.blocks import Grid, Source, Span
from copydesk.render.formats import format_date, localise_date, localise_numbers, plain
from copydesk.render.translation import translate_whole
from copydesk.report.content import Citation, CitedLine, Sentence

MOST_COLUMNS = 6  # of cited rows; a few rows with more are turned on their side
NO_VALUE = "–"

_SQL_STRING = re.compile(r"'((?:[^']|'')*)'")


def lay_out_source(citation: Citation, language: str, citing: Sequence[Sentence]) -> Source:
    """`citing` are the sentences and cells that cite it."""
    shared = citation.context
    excerpts: list[Span | Grid] = []
    for is_row, group in groupby(citation.lines, key=lambda line: bool(line.cells)):
        lines = list(group)
        excerpts += tabulate_rows(lines, shared) if is_row else [_sentence(line, shared, language) for line in lines]
    if amounts := find_amounts(citation, citing):
        excerpts = [_group_digits(excerpt, amounts, language) for excerpt in excerpts]
    label, context = describe_place(citation, language), join_context(shared, language)
    if citation.file and (query := citation.place.query):  # it is too long and too technical for a name
        label, context = plain(citation.file), f"{context} · {_without_uncited_strings(query, citation)}".lstrip(" ·")
    return Source(citation.number, label, plain(context), excerpts)


def describe_place(citation: Citation, language: str) -> str:
    place = citation.place._replace(retrieved=format_date(citation.place.retrieved, language))
    if place.query and citation.file:
        place = place._replace(query=_without_uncited_strings(place.query, citation))
    return plain(", ".join(filter(None, [citation.file, place.describe(wording(language)["locators"])])))


def join_context(entries: Iterable[str], language: str) -> str:
    return HEADING_SEPARATOR.join(translate_whole(localise_date(entry, language), language) for entry in entries)


def is_numeric(column: Iterable[str]) -> bool:
    """Whether a column is of figures: most of its cells have a digit, and few words beside it."""
    cells = [cell for cell in column if any(map(str.isalnum, cell))]
    figures = [cell for cell in cells if re.match(r"\W*(?:\w{1,3}\W*)?\d", cell) and len(cell.split()) <= 3]
    return 2 * len(figures) > len(cells)


def _group_digits(excerpt: Span | Grid, amounts: set[str], language: str) -> Span | Grid:
    def spell(number: re.Match[str]) -> str:
        return localise_numbers(f"{Decimal(number[0]):,f}", language) if number[0] in amounts else number[0]

    def group(span: Span) -> Span:
        return replace(span, text=LONG_NUMBER.sub(spell, span.text))

    if isinstance(excerpt, Span):
        return group(excerpt)
    return replace(excerpt, rows=[[group(cell) for cell in row] for row in excerpt.rows])


def _without_uncited_strings(query: str, citation: Citation) -> str:
    """A query can name what it leaves out, as in `name <> 'Binh'`, and the report does not cite that."""
    cited = " ".join(text for line in citation.lines for text in (line.text, *line.context)).casefold()

    def keep_or_hide(string: re.Match[str]) -> str:
        parts = re.split("%[A-Za-z]\\b|%", string[1].replace("''", "'"))
        return string[0] if all(part.casefold() in cited or not part.strip("-/ ") for part in parts) else "'…'"

    return _SQL_STRING.sub(keep_or_hide, query)


def _own_context(line: CitedLine, shared: Sequence[str]) -> str:
    return HEADING_SEPARATOR.join(entry for entry in line.context if entry not in shared)


def _sentence(line: CitedLine, shared: Sequence[str], language: str) -> Span:
    text, context = line.text, _own_context(line, shared)
    if not any(map(str.isalpha, text)):  # such as "2022", which says nothing by itself
        context = context or "".join(shared[-1:])
        text = text if context else wording(language)["alone"].format(text=text)
    lead = context if context.endswith((".", ":", "?", "!")) or not context else f"{context}:"
    return Span(plain(f"{lead} {text}"), lines=[line.id])


def tabulate_rows(lines: list[CitedLine], shared: Sequence[str]) -> Iterator[Grid]:
    """The rows under their headers. A row that fits under none of the headers so far starts another table."""
    columns: list[tuple[str, int]] = []
    rows: list[tuple[CitedLine, dict[tuple[str, int], str]]] = []
    for line in lines:
        cells = _by_column(line)
        if rows and not any(column[0] and column in columns for column in cells):
            yield _grid(columns, rows, shared)
            columns, rows = [], []
        _merge(columns, list(cells))
        rows.append((line, cells))
    yield _grid(columns, rows, shared)


def _by_column(line: CitedLine) -> dict[tuple[str, int], str]:
    """Two columns may have one header, so each is known by its header and its turn."""
    seen: Counter[str] = Counter()
    cells = {}
    for header, value in line.cells:
        cells[header, seen[header]] = value
        seen[header] += 1
    return cells


def _merge(columns: list[tuple[str, int]], others: list[tuple[str, int]]) -> None:
    """Adds the columns in which earlier rows were empty, each at its place."""
    at = len(columns)
    for column in reversed(others):
        if column in columns:
            at = columns.index(column)
        else:
            columns.insert(at, column)


def _grid(
    columns: list[tuple[str, int]], rows: list[tuple[CitedLine, dict[tuple[str, int], str]]], shared: Sequence[str]
) -> Grid:
    headers = [plain(header) for header, _ in columns]
    body = []
    for line, cells in rows:
        values = [cells.get(column) or NO_VALUE for column in columns]
        values[0] = HEADING_SEPARATOR.join(filter(None, [_own_context(line, shared), values[0]]))
        body.append([Span(plain(value), lines=[line.id]) for value in values])
    if len(headers) > MOST_COLUMNS > len(body):
        first, *body = [[Span(header), *column] for header, *column in zip(headers, *body, strict=True)]
        headers = [cell.text for cell in first]
    numeric = [at > 0 and is_numeric(row[at].text for row in body) for at in range(len(body[0]))]
    return Grid(None, headers if any(headers) else [], body, numeric)
