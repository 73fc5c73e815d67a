"""summary.csv and index.html: every row's answer, side by side."""

import base64
import csv
import hashlib
import io
import re
from functools import partial
from pathlib import Path

import jinja2
from markupsafe import Markup

from copydesk.batch.answers import FINISHED, Words
from copydesk.batch.outcome import BatchOutcome, shorten
from copydesk.batch.rows import Sheet
from copydesk.runs.folder import write_atomically
from copydesk.runs.usage import money
from copydesk.search.sql_columns import find_marks, type_column
from copydesk.text import visible

SUMMARY_CSV = "summary.csv"
INDEX = "index.html"
PAGE = Path(__file__).with_name("page")
BEFORE_INPUTS = ("row", "status", "note", "answer")
AFTER_INPUTS = ("cost_usd", "report")
# Where a cell could start: Excel splits at ";" in many countries, whatever the quotes say.
FORMULA = re.compile(r'(^|[;\t\r\n])(?=[ "\u00a0]{0,100}[=+\-@＝＋－＠\t\r])')


def write_summary(folder: Path, title: str, sheet: Sheet, outcome: BatchOutcome) -> None:
    write_atomically(folder / SUMMARY_CSV, "\ufeff" + _to_csv(sheet, outcome))  # without the mark, Excel misreads UTF-8
    write_atomically(folder / INDEX, _to_html(title, sheet, outcome))


def _to_csv(sheet: Sheet, outcome: BatchOutcome) -> str:
    text = io.StringIO()
    table = csv.writer(text)
    header = [f"{name} (input)" if name.casefold() in BEFORE_INPUTS + AFTER_INPUTS else name for name in sheet.header]
    table.writerow(map(_escape_formula, [*BEFORE_INPUTS, *header, *AFTER_INPUTS]))
    for line in outcome.lines:
        cost = "" if line.cost is None else f"{line.cost:.6f}"
        cells = [str(line.row.number), line.status, line.note, line.answer, *line.row.cells, cost, line.report]
        table.writerow(map(_escape_formula, cells))
    return text.getvalue()


def _escape_formula(cell: str) -> str:
    return FORMULA.sub(r"\1'", cell.replace("\0", ""))


def _to_html(title: str, sheet: Sheet, outcome: BatchOutcome) -> str:
    words, script = outcome.words, (PAGE / "index.js").read_text(encoding="utf-8")
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(PAGE), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    habit = "," if words["language"] == "vi" else "."
    page = templates.get_template(INDEX).render(
        title=title,
        sheet=sheet,
        others=[at for at in range(len(sheet.header)) if at not in sheet.inputs],
        outcome=outcome,
        words=words,
        finished=FINISHED,
        keys=[_find_sort_keys(cells, habit) for cells in zip(*(row.cells for row in sheet.rows), strict=True)],
        answer_keys=_find_sort_keys(tuple(line.answer for line in outcome.lines), habit),
        shorten=shorten,
        price=partial(_price, words),
        count=lambda number: _localise(words, f"{number:,}"),
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    return visible(page)


def _find_sort_keys(cells: tuple[str, ...], habit: str) -> dict[str, str | float | None]:
    """By cell, the value of a column's figures or dates. `habit` is the decimal mark where either would fit."""
    distinct = [cell for cell in dict.fromkeys(cells) if cell]
    figures = [cell for cell in distinct if len(cell) < 40 and any(map(str.isdigit, cell))]
    if 2 * len(figures) < len(distinct):
        return {}
    convert = type_column("", figures, find_marks(figures), habit).convert
    return {cell: key for cell in figures if (key := convert(cell)) != cell}


def _price(words: Words, cost: float | None) -> str:
    if cost is None:
        return str(words["unknown"])
    return _localise(words, f"{money(cost)[1:]}\u00a0US$") if words["language"] == "vi" else money(cost)


def _localise(words: Words, number: str) -> str:
    return number.translate(str.maketrans(",.", ".,")) if words["language"] == "vi" else number
