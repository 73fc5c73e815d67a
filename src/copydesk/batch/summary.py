"""summary.csv and index.html, from the rows' folders."""

import csv
import io
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import jinja2

from copydesk.batch.folders import FINISHED, status_of
from copydesk.batch.rows import InputRow, Sheet
from copydesk.errors import Interrupted, LimitReached
from copydesk.render.html import PAGE
from copydesk.runs.folder import read_summary, write_atomically
from copydesk.runs.usage import money
from copydesk.text import visible

SUMMARY_CSV = "summary.csv"
INDEX = "index.html"
COLUMNS = ("row", "status", "cost_usd", "report", "note")
# Where a cell could start: Excel splits at ";" in many countries, whatever the quotes say.
FORMULA = re.compile(r'(^|[;\t\r\n])(?=[ "\u00a0]{0,100}[=+\-@＝＋－＠\t\r])')


@dataclass(frozen=True)
class RowResult:
    row: InputRow
    status: str
    cost: float | None
    report: str  # its path within the batch's folder, if there is one
    note: str


@dataclass(frozen=True)
class BatchOutcome:
    lines: list[RowResult]
    halt: str | None  # why the batch stopped early
    halt_code: int

    @property
    def tally(self) -> str:
        return ", ".join(f"{count:,} {status}" for status, count in Counter(x.status for x in self.lines).most_common())

    @property
    def cost(self) -> float | None:
        costs = [line.cost for line in self.lines]
        return None if None in costs else sum(filter(None, costs))

    @property
    def exit_code(self) -> int:
        statuses = {line.status for line in self.lines} - set(FINISHED)
        if self.halt and (statuses or self.halt_code == Interrupted.exit_code):
            return self.halt_code
        return 0 if not statuses else LimitReached.exit_code if statuses <= {"partial", "waiting"} else 1


def sum_up(title: str, sheet: Sheet, folder: Path, halt: str | None, halt_code: int) -> BatchOutcome:
    outcome = BatchOutcome([_line(row, folder / row.name) for row in sheet.rows], halt, halt_code)
    templates = jinja2.Environment(loader=jinja2.FileSystemLoader([Path(__file__).parent, PAGE]), autoescape=True)
    page = templates.get_template(INDEX).render(title=title, header=sheet.header, outcome=outcome, money=money)
    write_atomically(folder / INDEX, visible(page))

    text = io.StringIO()
    table = csv.writer(text)
    header = [f"{name} (input)" if name.casefold() in COLUMNS else name for name in sheet.header]
    table.writerow(map(_escape_formula, [COLUMNS[0], *header, *COLUMNS[1:]]))
    for line in outcome.lines:
        cost = "" if line.cost is None else f"{line.cost:.6f}"
        table.writerow(
            map(_escape_formula, [str(line.row.number), *line.row.cells, line.status, cost, line.report, line.note])
        )
    write_atomically(folder / SUMMARY_CSV, "\ufeff" + text.getvalue())  # without the mark, Excel misreads UTF-8
    return outcome


def _line(row: InputRow, run: Path) -> RowResult:
    status, summary = status_of(run), read_summary(run)
    if not summary:
        return RowResult(row, status, 0, "", "")
    note = summary["error"] or ""
    if status == "not covered":
        note = "No answer was found in the documents."
    elif status == "done" and summary["unresolved"]:
        note = f"Findings are still open in: {', '.join(summary['unresolved'])}."
    report = f"{row.name}/report.md" if (run / "report.md").exists() else ""
    return RowResult(row, status, summary["usage"]["cost_usd"], report, " ".join(note.split()))


def _escape_formula(cell: str) -> str:
    return FORMULA.sub(r"\1'", cell.replace("\0", ""))
