"""Rows of financial statements that are quoted with every figure under its year, and with their unit.

    python benchmarks/statements.py --data DIR [--only REGEX] [--misses]

DIR holds `filings/pdfs`. The truth comes from poppler's `pdftotext -layout`, which must be installed: under a line of
N years, a row that ends in N figures has them in that order. Rows with an empty cell are therefore not scored.

- annual, quarterly: the statements of income, cash flows and financial position. Under "Three months ended", each
  figure must have that too.
- over a page: in any table of years, the rows that go on at the top of the next page with no header.

The exit status is 1 if a target is missed.
"""

import argparse
import re
import subprocess
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from quoted import Quoted, digits, read_pages

TARGET = 0.97
TITLE = re.compile(  # without its spaces, since poppler puts some inside words
    r"(?i)[a-z.,]{0,40}(?:statements?of(?:consolidated)?(?:income|operations|earnings|cashflows?|comprehensive"
    r"|financialposition)|balancesheets?|(?:income|cashflows?)statements?)[a-z()]{0,30}"
)
YEAR = re.compile(r"\b(?:19|20)\d\d\b")
FIGURE = re.compile(r"\(?-?\d[\d,]*(?:\.\d+)?\)?%?|[—–-]")
DATE_LINE = re.compile(r"(?:[A-Z][a-z]+\.? \d\d?, ?|Fiscal )?(?:19|20)\d\d(?: ?\(\w\))?")
PERIOD = re.compile(r"(?i)\b(three|six|nine|twelve|thirteen|twenty-six|thirty-nine|\d\d)[ -]+(?:months|weeks)")
UNIT = re.compile(r"(?i)(?:\bin |\()(millions|thousands|billions)")


class Header(NamedTuple):
    years: list[str]
    periods: list[str]  # "three" or "six" for each column, or ""
    unit: str


class Row(NamedTuple):
    kind: str
    page: int
    label: str
    figures: list[str]
    header: Header


def split_cells(line: str) -> list[str]:
    return re.split(
        r"\s{2,}", re.sub(r"\s+(?=[)%])", "", re.sub(r"\$(?=[\s(\d—-]*(?:\s\s|$)|\s+[(\d—-])", "  ", line)).strip()
    )


def read_header(lines: list[str], at: int) -> Header | None:
    cells = split_cells(lines[at])
    dates = cells if DATE_LINE.fullmatch(cells[0]) else cells[1:]
    if len(dates) < 2 or not all(map(DATE_LINE.fullmatch, dates)):
        return None
    years = [YEAR.search(date)[0] for date in dates]
    periods = next((found for line in lines[max(at - 3, 0) : at] if (found := PERIOD.findall(line))), [""])
    if len(years) % len(periods) or len(set(years)) * len(periods) < len(years) - 1:
        return None  # there is a level above the years that this does not read
    unit = UNIT.search(" ".join(lines[max(at - 6, 0) : at + 2]))
    each = len(years) // len(periods)
    return Header(years, [period.lower() for period in periods for _ in range(each)], unit[1].lower() if unit else "")


def read_row(line: str, header: Header) -> tuple[str, list[str]] | None:
    label, *figures = split_cells(line)
    is_row = len(figures) == len(header.years) and all(map(FIGURE.fullmatch, figures))
    return (label, figures) if is_row and re.search("[A-Za-z]{3}", label) and any(map(digits, figures)) else None


def find_rows(path: Path) -> Iterator[Row]:
    text = subprocess.run(["pdftotext", "-layout", path, "-"], capture_output=True, text=True, check=True).stdout
    header, is_open = None, False
    for number, page in enumerate(text.split("\f"), 1):
        lines = [line for line in page.splitlines() if line.strip() and line.strip() != "Table of Contents"]
        if lines and re.fullmatch(r"\s*\d+\s*", lines[-1]):
            lines.pop()
        header, kind, last = (header, "over a page", -1) if is_open else (None, "", -1)
        for at, line in enumerate(lines):
            if found := read_header(lines, at):
                titles = (split_cells(each)[0].replace(" ", "") for each in lines[max(at - 7, 0) : at])
                is_statement = any(map(TITLE.fullmatch, titles)) and found.unit
                is_quarterly = found.periods[0] not in ("", "twelve", "52", "53")
                header, kind, last = found, ("quarterly" if is_quarterly else "annual") if is_statement else "", at
            elif header and (row := read_row(line, header)):
                last = at
                if kind:
                    yield Row(kind, number, *row, header)
            elif header:
                cells = split_cells(line)
                is_other_header = len(cells) > 1 and not FIGURE.fullmatch(cells[-1])
                is_prose = line.endswith(".") or (kind == "over a page" and len(cells[0]) > 110)
                if is_other_header or is_prose or at - last > 4:
                    header = None
        is_open = bool(header) and last == len(lines) - 1


def judge(row: Row, quoted: Quoted) -> str | None:
    """None if the line is not this row."""
    letters = re.sub(r"[^a-z]", "", re.sub(r"\(\w\)", "", row.label.lower()))[-25:]
    cells = quoted.cells[-len(row.figures) :]
    if letters not in re.sub(r"[^a-z]", "", quoted.text.lower()):
        return None
    if [digits(value) for _, value in cells] != [digits(figure) for figure in row.figures]:
        return None
    years = [YEAR.findall(header) for header, _ in cells]
    periods = [[period.lower() for period in PERIOD.findall(header)] for header, _ in cells]
    wanted = list(zip(row.header.years, row.header.periods, strict=True))
    if any(found and year not in found for found, (year, _) in zip(years, wanted, strict=True)):
        return "wrong"
    if any(found and period and found != [period] for found, (_, period) in zip(periods, wanted, strict=True)):
        return "wrong"
    if not all(years):
        return "no year"
    everything = f"{quoted.text} {quoted.context}".lower()
    if not all(periods) if len(set(row.header.periods)) > 1 else row.header.periods[0] not in everything:
        return "no period"
    return "right" if row.header.unit in everything else "no unit"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--only", default="", help="score only the files whose names match")
    parser.add_argument("--misses", action="store_true", help="print the rows that are not right")
    options = parser.parse_args()
    counts = defaultdict(Counter)
    for path in sorted((options.data / "filings" / "pdfs").glob("*.pdf")):
        if re.search(options.only, path.name) and (rows := list(find_rows(path))):
            pages = read_pages(path)
            for row in rows:
                verdicts = [verdict for quoted in pages[row.page] if (verdict := judge(row, quoted))]
                verdict = "right" if "right" in verdicts else verdicts[0] if verdicts else "no row"
                counts[row.kind][verdict] += 1
                if options.misses and verdict != "right":
                    print(f"{path.name} page {row.page}, {row.kind}, {verdict}: {row.label} {row.figures}")
    for kind, count in sorted(counts.items()):
        misses = ", ".join(f"{number} {verdict}" for verdict, number in sorted(count.items()) if verdict != "right")
        print(f"{kind:<12}{count['right'] / count.total():>7.1%} of {count.total():>5} rows   {misses}")
    return int(not counts or any(count["right"] < TARGET * count.total() for count in counts.values()))


if __name__ == "__main__":
    sys.exit(main())
