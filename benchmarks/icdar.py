"""Table rows that are quoted with the right headers, on the ICDAR 2013 table competition's documents.

    python benchmarks/icdar.py --data DIR [--half odd|even] [--misses]

DIR holds `icdar2013_*`, with NAME.pdf and the organisers' NAME-str.xml. A table's header is the rows above its first
row of figures, and every later row with a figure is scored.

- right: each figure has a header that matches a level of its true one, and no two columns are confused.
- whole: each figure has every level.
- wrong: a figure has a header that matches no level of its own, or that holds another column's.

The exit status is 1 if a target is missed.
"""

import argparse
import re
import sys
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from quoted import Quoted, digits, read_pages

RIGHT_TARGET, WRONG_TARGET = 0.80, 0.03
FIGURE = re.compile(r"[-–−+($£€ ]*\d[\d., ]*[%)]*")
YEAR = re.compile(r"(?:19|20)\d\d")


class Row(NamedTuple):
    page: int
    label: str
    figures: list[tuple[str, list[str]]]  # each with the levels of its header
    levels: set[str]  # of all the table's columns of figures


def squeeze(text: str) -> str:
    return re.sub(r"[^\w%]", "", unicodedata.normalize("NFKC", text).lower())


def find_rows(truth: Path) -> Iterator[Row]:
    for region in ElementTree.parse(truth).iter("region"):
        grid = defaultdict(dict)
        for cell in region.iter("cell"):
            row, column = int(cell.get("start-row")), int(cell.get("start-col"))
            for y in range(row, int(cell.get("end-row", row)) + 1):
                for x in range(column, int(cell.get("end-col", column)) + 1):
                    grid[y][x] = " ".join((cell.findtext("content") or "").split())
        first = min((min(cells) for cells in grid.values()), default=0)
        figures = {y: [x for x, text in sorted(grid[y].items()) if x > first and FIGURE.fullmatch(text)] for y in grid}
        body = [y for y in sorted(grid) if any(not YEAR.fullmatch(grid[y][x]) for x in figures[y])]
        head = [grid[y] for y in sorted(grid) if body and y < body[0]]
        levels = {
            x: [squeeze(cells[x]) for cells in head if squeeze(cells.get(x, ""))] for y in body for x in figures[y]
        }
        for y in body:
            if all(levels[x] for x in figures[y]):
                found = [(digits(grid[y][x]), levels[x]) for x in figures[y]]
                every = {level for each in levels.values() for level in each}
                yield Row(int(region.get("page")), squeeze(grid[y].get(first, "")), found, every)


def judge(row: Row, quoted: Quoted) -> str | None:
    """None if the line is not this row."""
    cells = iter(quoted.cells[len(quoted.cells) > len(row.figures) :])
    headers = [next((squeeze(h) for h, value in cells if digits(value) == figure), None) for figure, _ in row.figures]
    if None in headers:
        return None
    if (
        len(row.figures) < 3
        and row.label[:5] not in squeeze(quoted.text)
        and row.label[-5:] not in squeeze(quoted.text)
    ):
        return None
    pairs = [(header, levels) for header, (_, levels) in zip(headers, row.figures, strict=True)]
    for header, levels in pairs:
        if header == squeeze(quoted.text.rpartition(": ")[0]) and row.label[:5] in header:
            return "no header"  # "Label: value"
        own = "".join(levels)
        if header and not any(level in header or header in level for level in levels):
            return "wrong"
        if any(other in header and other not in own for other in row.levels if len(other) > 3):
            return "wrong"
    if not all(headers) or len(set(headers)) < len({tuple(levels) for _, levels in pairs}):
        return "no header"
    everywhere = squeeze(quoted.context)
    is_whole = all(level in header or level in everywhere for header, levels in pairs for level in levels)
    return "whole" if is_whole else "right"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--half", choices=["odd", "even"], help="score every other file, counting from 1")
    parser.add_argument("--misses", action="store_true", help="print the rows that are not right")
    options = parser.parse_args()
    truths = sorted(options.data.glob("icdar2013*/*-str.xml"))
    count = Counter()
    for truth in {"odd": truths[::2], "even": truths[1::2], None: truths}[options.half]:
        pages = read_pages(truth.with_name(truth.name.replace("-str.xml", ".pdf")))
        for row in find_rows(truth):
            verdicts = {judge(row, quoted) for quoted in pages[row.page]}
            verdict = next((each for each in ("whole", "right", "wrong", "no header") if each in verdicts), "no row")
            count[verdict] += 1
            if options.misses and verdict != "whole":
                print(f"{truth.name} page {row.page}, {verdict}: {row.label} {row.figures}")
    total = max(count.total(), 1)
    right, wrong = (count["whole"] + count["right"]) / total, count["wrong"] / total
    print(f"{count.total()} rows: {right:.1%} right, {count['whole'] / total:.1%} whole, {wrong:.1%} wrong")
    return int(right < RIGHT_TARGET or wrong > WRONG_TARGET)


if __name__ == "__main__":
    sys.exit(main())
