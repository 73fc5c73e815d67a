"""CSV and TSV, with whichever separator they were saved with."""

import csv
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, islice
from pathlib import Path

from copydesk.documents.encoding import drop_fences, open_text
from copydesk.documents.files import Unreadable
from copydesk.documents.tables import Row
from copydesk.documents.tables.cells import kind_of

_NO_SEPARATOR, _END = "\x1f", "\x1e"
_LONGEST_CELL = 10_000_000
_SAMPLE_SIZE = 100_000
_DECLARED = re.compile(r'(?i)"?sep=(.)"?\n')


def read_delimited(path: Path) -> Iterator[Row]:
    """Raises Unreadable, after the last row too."""
    csv.field_size_limit(_LONGEST_CELL)
    with open_text(path) as file:
        head = list(drop_fences(file.readlines(_SAMPLE_SIZE)))
        file.seek(0)
        lines: Iterable[str] = map(partial(unicodedata.normalize, "NFC"), drop_fences(file))
        if declared := _DECLARED.fullmatch(head[0]):
            separator, lines = declared[1], islice(lines, 1, None)
        else:
            separator = max((_NO_SEPARATOR, "\t", ";", ",", "|"), key=partial(_rate, head))
        yield from _number_rows(_parse(chain(lines, [_END]), separator))


def _number_rows(rows: Iterator[list[str]]) -> Iterator[Row]:
    """The last of `rows` is _END, unless a quotation mark that is never closed has swallowed it."""
    number = 0
    try:
        for number, cells in enumerate(rows, 1):
            if cells == [_END]:
                return
            yield Row(number, cells)
    except csv.Error:  # in a long file, that cell outgrows the limit first
        number += 1
    raise Unreadable(f'has a quotation mark (") in row {number} that is never closed; close or remove it')


def _parse(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _rate(lines: list[str], separator: str) -> float:
    """The share of rows that a separator cuts evenly. csv.Sniffer is misled by titles and by one column of prose."""
    rows = [row for row in islice(_parse(lines, separator), 100) if any(row)]
    split = [row for row in rows if len(row) > 1]
    if not split:
        return 0
    if len(rows[0]) == 1:  # a title, or the header of one column whose cells have commas in them
        sample = "".join(lines)
        names = (row for row in split[:5] if "figure" not in map(kind_of, row))
        header = next((row for row in names if f"{row[0]}{separator} " not in sample), None)
        below = rows[rows.index(header) + 1 :] if header else []
        if separator == "|" or sum(len(row) == len(header or ()) for row in below) <= len(below) / 2:
            return 0
    return Counter(map(len, split)).most_common(1)[0][1] / len(rows) + (len(rows[0]) > 1) / 4
