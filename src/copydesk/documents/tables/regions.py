"""Where each table of a grid begins and ends: they may stand one above another, or side by side."""

import sys
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from itertools import chain, islice, pairwise

from copydesk.documents.spool import Spool
from copydesk.documents.tables.cells import Row, column_kinds, has_year, is_unit_note, kind_of, tidy_rows, used_columns
from copydesk.documents.tables.contrast import HEAD_ROWS, count_names, sample_below
from copydesk.documents.tables.header import find_header

_MOST_TITLES = 5
_MOST_GAPS = 20  # that are tried as the edge of a table
_DEEPEST_CUT = 50


def split_tables(rows: Iterable[Row], depth: int = 0) -> Iterator[Iterator[Row]]:
    """The rows of each table, with the titles above it. Take all of one table before asking for the next."""
    for side, _ in _split_across(iter(rows), depth):
        for block in _split_down(side):
            for part, is_cut in _split_across(block, depth):
                yield from split_tables(part, depth + 1) if is_cut else [part]


def _split_across(rows: Iterator[Row], depth: int) -> Iterator[tuple[Iterator[Row], bool]]:
    """The left side and then the right, or all the rows. With each, whether there was a cut."""
    head = list(islice(rows, HEAD_ROWS))
    gutter = _find_gutter(head) if depth < _DEEPEST_CUT else None
    if gutter is None:
        yield chain(head, rows), False
        return
    with closing(Spool[Row]()) as right:

        def take_left() -> Iterator[Row]:
            for row in chain(head, rows):
                is_title = row.start < gutter and row.is_merged(gutter - 1, gutter + 1)  # over both tables
                right.append(_crop(row, gutter, len(row.cells)))
                yield row if is_title else _crop(row, 0, gutter)

        yield tidy_rows(take_left()), True
        yield tidy_rows(right), True


def _crop(row: Row, start: int, stop: int) -> Row:
    spans = [(max(first, start) - start, min(last, stop - 1) - start) for first, last in row.spans]
    cropped = row._replace(cells=row.cells[start:stop], spans=tuple(span for span in spans if span[0] < span[1]))
    return cropped._replace(indent=0, bold_label=False) if row.start < start else cropped


def _find_gutter(rows: Sequence[Row]) -> int | None:
    """An empty column with a table on each side. One that only spaces a table out has no labels to its right."""
    used = used_columns(row for row in rows if not row.is_lone)
    gaps = [(before, after) for before, after in pairwise(used[1:-1]) if after - before > 1]
    for before, after in gaps[:_MOST_GAPS]:
        left = tidy_rows(_crop(row, 0, before + 1) for row in rows)
        right = tidy_rows(_crop(row, after, len(row.cells)) for row in rows)
        if _are_two_tables(*([row for row in side if not row.is_lone] for side in (left, right))):
            return before + 1
    return None


def _are_two_tables(left: list[Row], right: list[Row]) -> bool:
    if len(left) < 2 or len(right) < 2:
        return False
    labels = [row.cells[0] for row in right[1:] if row.cells[0]]
    is_labelled = 2 * sum(
        kind_of(label) == "words" and any(map(str.isalpha, label)) and len(label) > 1 for label in labels
    ) > len(labels)
    shared = set(left[0].texts) & set(right[0].texts)
    has_same_corner = left[0].label == right[0].cells[0]
    if not labels or not (is_labelled or has_same_corner or (len(set(labels)) == len(labels) and _are_periods(labels))):
        return False
    if has_same_corner or [row.number for row in left] != [row.number for row in right]:
        return has_same_corner or is_labelled or left[-1].number != right[-1].number
    has_figures = all("figure" in column_kinds(side[1:]).values() for side in (left, right))
    return is_labelled and (bool(shared) or (has_figures and len(set(labels)) == len(labels)))


def _are_periods(labels: list[str]) -> bool:
    return all(kind_of(label) == "period" for label in labels)


def _split_down(rows: Iterator[Row]) -> Iterator[Iterator[Row]]:
    ahead: deque[Row] = deque()
    while True:
        ahead.extend(islice(rows, HEAD_ROWS - len(ahead)))
        if not ahead:
            return
        yield _take_table(ahead, rows)


def _take_table(ahead: deque[Row], rows: Iterator[Row]) -> Iterator[Row]:
    """Rows from `ahead`, which is filled up from `rows`, until another table begins."""
    head = list(ahead)
    start, end = find_header(head)
    header, body = head[start:end], sample_below(head, end - 1)
    corners = {row.cells[0] for row in header}
    figures = min((column for column in column_kinds(body) if column), default=sys.maxsize)
    previous = head[0]
    for _ in range(min(end + 1, len(head))):
        yield (previous := ahead.popleft())
    ahead.extend(islice(rows, HEAD_ROWS - len(ahead)))
    while ahead:
        row = ahead[0]
        is_marked = row.apart or row.bold or row.spans or "" in row.cells[:2] or len(row.cells) < 2
        may_begin = is_marked or row.cells[0] in corners or row.at(figures)[:1].isalpha()
        if may_begin and body and _begins_table(ahead, previous, header, body):
            return
        yield (previous := ahead.popleft())
        ahead.extend(islice(rows, 1))


def _begins_table(ahead: deque[Row], previous: Row, header: list[Row], body: list[Row]) -> bool:
    """Whether the next rows are the titles and the header of another table than the one with this header and body."""
    index = next((index for index, row in enumerate(islice(ahead, _MOST_TITLES + 1)) if not row.is_lone), None)
    if index is None or any(kind_of(cell) == "figure" for cell in ahead[index].cells):
        return False
    row, titles = ahead[index], list(islice(ahead, index))
    if titles and not titles[0].apart and any(each.apart for each in titles):
        return False  # a note under the table so far
    if any(row.cells == each.cells for each in header):
        return row.cells == next(each.cells for each in header if not each.is_lone or each is header[-1]) and (
            bool(titles) or _differs_below(list(islice(ahead, len(header))), header)
        )
    if len(header) > 1 and not titles and row.cells[1:] == header[-1].cells[1:]:
        return False  # the lowest level again, with a group's name in the corner
    has_corner = any(row.cells[0] == each.cells[0] for each in header) and row.cells[0] != previous.cells[0]
    # In two columns, a row that lacks its value looks like a title.
    is_titled = any(each.apart or each.bold or each.spans or len(row.texts) > 2 for each in titles)
    is_set_off = is_titled or (bool(row.apart) and not (len(ahead) > 1 and ahead[1].apart))
    is_like_header = _is_like_header(row, header)
    if not (is_set_off or row.bold or has_corner or is_like_header):
        return False
    below = sample_below(ahead, index)
    if not below:
        return False
    old_kinds, new_kinds = column_kinds(body), column_kinds(below)
    names, values = count_names(row, new_kinds)
    if values or all(is_unit_note(text) or text == "%" for text in row.texts):
        return False
    is_bolder = row.bold and not previous.bold and not below[0].bold and all(each.bold for each in header)
    is_reshaped = used_columns([row, *below]) != used_columns([*header, *body]) and len(row.texts) >= len(
        below[0].texts
    )
    if not names:
        is_wordier = count_names(row, old_kinds)[0] > 0 and count_names(below[0], old_kinds)[0] > 0
        return is_set_off and (is_bolder or is_wordier or (bool(ahead[0].apart) and (has_corner or is_reshaped)))
    if names < sum(bool(row.at(column)) for column in new_kinds):
        return False
    named = [row.at(column) for column in new_kinds if row.at(column)]
    if (
        is_bolder
        or (is_like_header and len(set(named)) > 1)
        or (has_corner and (is_set_off or len(named) > 1 or bool(row.cells[0])))
    ):
        return True
    # A row of data may have a word or two for its figures: "pending", or "none" in each.
    is_written_alike = not header or all(name[0].islower() <= header[-1].texts[-1][0].islower() for name in named)
    is_varied = len(set(named)) > 1 or len(named) == 1 == len(new_kinds) or bool(row.spans)
    return is_set_off and (is_reshaped or (is_written_alike and is_varied))


def _is_like_header(row: Row, header: list[Row]) -> bool:
    """Whether a row has one of the header's names, or has periods in words, such as "FY 2019", as the header has."""
    names, old = row.texts[1:], {text for each in header for text in each.texts[1:]}
    are_periods = all(has_year(name) and kind_of(name) == "words" for name in names) and any(map(has_year, old))
    return are_periods or any(name in old and kind_of(name) == "words" for name in names)


def _differs_below(rows: list[Row], header: list[Row]) -> bool:
    """Whether a header that begins like the last one goes on otherwise. If not, it only repeats it for a new page."""
    return not header[0].is_lone and [row.cells for row in rows] != [row.cells for row in header]
