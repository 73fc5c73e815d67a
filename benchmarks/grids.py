"""How many figures of real tables are read under their year, and how many rows keep their table's unit.

    uv run python benchmarks/grids.py --data tatqa_dataset_dev.json

The tables are TAT-QA's (github.com/NExTplusplus/TAT-QA), each saved as a CSV file. It has no labels for headers, so
only what position alone settles is scored: a figure's year is the nearest above it in its column, in a row of years.
"""

import argparse
import csv
import json
import re
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from copydesk.documents.readers import read_file

YEAR = re.compile(r"(?<![\d,.])(?:19|20)\d\d(?![\d,.]\d|\d)")
FIGURE = re.compile(r"[-−($€£ ]*\d[\d,.]*[ )%]*")
UNIT = re.compile(r"(?i)thousands?|millions?|billions?|[$€£]['’]?(?:000|m)\b")


def find_years(table: list[list[str]]) -> Iterator[tuple[int, str, str]]:
    """The row, text and year of each figure that has a year above it."""
    years: dict[int, str] = {}
    for number, row in enumerate(table, 1):
        found = {column: YEAR.findall(cell) for column, cell in enumerate(row) if column}
        figures = {at: cell for at, cell in enumerate(row) if at and FIGURE.fullmatch(cell) and not found[at]}
        if not figures and sum(len(each) == 1 for each in found.values()) > 1:
            years = {column: each[0] for column, each in found.items() if len(each) == 1}
        yield from ((number, cell, years[column]) for column, cell in figures.items() if column in years)


def score(table: list[list[str]], path: Path) -> Counter[str]:
    table = [[" ".join(cell.split()) for cell in row] for row in table]
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(table)
    lines = {line.locator: line for passage in read_file(path) for line in passage.lines()}
    counts: Counter[str] = Counter()
    for number, figure, year in find_years(table):
        line = lines.get(f"row {number}")
        headers = re.findall(rf"([^;]*): {re.escape(figure)}(?:;|$)", line.text if line else "")
        dated = [header for header in headers if YEAR.search(header)]
        counts["right year" if any(year in each for each in dated) else "wrong year" if dated else "no year"] += 1
    has_figures = [any(FIGURE.fullmatch(cell) and not YEAR.search(cell) for cell in row[1:]) for row in table]
    top = table[: has_figures.index(True)] if any(has_figures) else []
    if unit := UNIT.search(" ".join(cell for row in top for cell in row)):
        for line in (lines.get(f"row {number}") for number, has in enumerate(has_figures, 1) if has):
            counts["unit kept" if line and unit[0] in " ".join([line.text, *line.context]) else "unit lost"] += 1
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, required=True, help="a JSON file of TAT-QA")
    tables = [each["table"] for each in json.loads(parser.parse_args().data.read_bytes())]
    tables = [table["table"] if isinstance(table, dict) else table for table in tables]
    with tempfile.TemporaryDirectory() as folder:
        counts = sum((score(table, Path(folder, "table.csv")) for table in tables), Counter[str]())
    print(f"{len(tables)} tables")
    for what, names in [("figures", ["right year", "no year", "wrong year"]), ("rows", ["unit kept", "unit lost"])]:
        total = sum(counts[name] for name in names)
        print(f"{total} {what}: " + ", ".join(f"{name} {counts[name] / max(total, 1):.1%}" for name in names))


if __name__ == "__main__":
    main()
