"""From a writer's reply to claims that code has checked."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from copydesk.factcheck.checks import TOO_LONG, Checker, cited_texts
from copydesk.factcheck.claims import Claim, Form, TableHead
from copydesk.factcheck.evidence import ListedCell, ListedRow
from copydesk.factcheck.missing_cites import check_with_missing_cites
from copydesk.factcheck.tables import check_table
from copydesk.factcheck.tables.cell_check import check_cell
from copydesk.factcheck.tables.frames import Frame
from copydesk.report.writing.replies import (
    LONGEST_CELL,
    LONGEST_NAME,
    LONGEST_SENTENCE,
    Written,
    WrittenCell,
    WrittenChart,
    WrittenRow,
    WrittenTable,
)
from copydesk.report.writing.typed_markdown import read_markdown, without_markup
from copydesk.text import one_line

INLINE_IDS = re.compile(r"\s*\[(\d*[A-Z]+\d+(?:\s*[,;]\s*\d*[A-Z]+\d+)*)\]")
LONG_ENTRY, NEW_WORDS = 40, 0.25  # different words, more than a sentence has; and the share of them
NOTHING = re.compile(r"(?i)\W*(?:n/?a\W*)?")


def read_reply(
    sentences: Sequence[Written], tables: Sequence[WrittenTable], checker: Checker, form: Form = "prose"
) -> list[Claim]:
    """The claims in reading order, none twice. `form` is that of a sentence with no mark of a list."""
    whole, cut = [], []
    for each in sentences:
        text, end = each.text, ""
        if _may_be_cut(text, LONGEST_SENTENCE) and not read_sentence(each, checker).state:
            text, _, end = text.rpartition("\n")
        whole.append(each.model_copy(update={"text": text}))
        cut += [Claim(one_line(end), each.cites).fail("too_long", TOO_LONG)] if end.strip() else []
    claims: list[Claim] = []
    for part in [*read_markdown(whole, form), *tables]:
        if isinstance(part, WrittenTable):
            claims += _read_table(part, checker)
        elif (claim := read_sentence(part[0], checker, part[1])).text and not _is_said_again(claim, claims):
            claims.append(claim)
    return list({claim.text: claim for claim in [*claims, *cut]}.values())


def read_sentence(written: Written, checker: Checker, form: Form = "prose") -> Claim:
    claim = replace(_to_claim(written), role=written.kind, form=form)
    return _refuse_ids(check_with_missing_cites(claim, checker.check, checker.evidence), checker)


def read_listed_rows(rows: Sequence[ListedRow], chart: WrittenChart | None, checker: Checker) -> Iterator[Claim]:
    """The rows of the method `each`, as a table for each set of questions."""
    for columns in dict.fromkeys(tuple(cell.column for cell in row.cells) for row in rows):
        head = replace(_make_head("", ["", *columns], chart), is_listed=True)
        listed = [
            (row.label, [_read_listed(cell, Frame(head, "", at), checker) for at, cell in enumerate(row.cells)])
            for row in rows
            if tuple(cell.column for cell in row.cells) == columns
        ]
        yield from check_table(head, listed, checker)


def _read_listed(cell: ListedCell, frame: Frame, checker: Checker) -> Claim | None:
    """Numbers are extracted in full, so one whose header names a scale is put on that scale."""
    claim = Claim(one_line(cell.value), cell.cites, "cell", cell.working)
    if frame.has_own_scale and check_cell(claim, frame, checker).claim.fault:
        in_full = check_cell(claim, Frame(TableHead("", ("", "")), "", 0), checker).amount
        if in_full and in_full.scale == 1:
            return replace(claim, text=f"{(in_full.number / next(frame.scales())[0]).normalize():,f}")
    return claim if claim.text else None


def _to_claim(written: Written | WrittenCell) -> Claim:
    """Ids typed into its text, as [A1], become citations."""
    inline = [id for ids in INLINE_IDS.findall(written.text) for id in re.split(r"\s*[,;]\s*", ids)]
    cites = list(dict.fromkeys([*(id.strip("[] ") for id in written.cites), *inline]))
    return Claim(_clean(written.text), cites, "cell", written.working)


def _clean(text: str) -> str:
    return one_line(without_markup(INLINE_IDS.sub("", text)))


def _is_said_again(claim: Claim, earlier: Sequence[Claim]) -> bool:
    """Whether a long entry only rewords one before it, with no new name or figure, as a small model's do in a loop."""
    words = set(re.findall(r"\w+(?:[.,]\d+)*", claim.text))
    for other in earlier if len(words) >= LONG_ENTRY else ():
        if not other.fault and (other.role, set(other.cites)) == (claim.role, set(claim.cites)):
            new = [word for word in words if not re.search(rf"(?i)\b{re.escape(word)}\b", other.text)]
            if len(new) <= len(words) * NEW_WORDS and all(word.isalpha() and word.islower() for word in new):
                return True
    return False


def _may_be_cut(text: str, bound: int) -> bool:
    """Whether a server's grammar may have ended it at the bound. Servers differ a little in how they count."""
    return bound - 10 <= len(text) <= bound


def _refuse_ids(claim: Claim, checker: Checker) -> Claim:
    """Faults "as B8 shows", unless the documents or the question have that word themselves."""
    ids = [word for word in re.findall(r"\w+", claim.text) if word in checker.evidence and not word.isdigit()]
    if ids and not claim.fault:
        known = " ".join([checker.question, *cited_texts(list(checker.evidence.values()))])
        if id := next((id for id in ids if id not in known), ""):
            return claim.fail("named_id", f"It names {id}, which the reader never sees. Give ids only in `cites`.", id)
    return claim


def _make_head(caption: str, headers: Sequence[str], chart: WrittenChart | None) -> TableHead:
    kind, series = (chart.kind, chart.series) if chart else (None, [])
    return TableHead(_clean(caption).rstrip(".:"), tuple(map(_clean, headers)), kind, tuple(map(_clean, series)))


def _read_table(table: WrittenTable, checker: Checker) -> list[Claim]:
    rows = [(_clean(row.label), _read_cells(row, len(table.headers), checker)) for row in table.rows]
    # Models often give no header for the labels.
    has_corner = any(len(cells) != len(table.headers) for _, cells in rows)
    head = _make_head(
        table.caption, table.headers if has_corner and table.headers else ["", *table.headers], table.chart
    )
    claims = check_table(head, rows, checker)
    names = [table.caption, *table.headers, *(row.label for row in table.rows)]
    if any(_may_be_cut(name, LONGEST_NAME) for name in names):
        return [row.fail("too_long", "A caption, header or label is too long. Shorten it.") for row in claims]
    return [_refuse_ids(row, checker) for row in claims]


def _read_cells(row: WrittenRow, headers: int, checker: Checker) -> list[Claim | None]:
    repeats_label = len(row.cells) == headers and row.cells and row.cells[0] and row.cells[0].text == row.label
    cells: list[Claim | None] = []
    for cell in row.cells[1:] if repeats_label else row.cells:
        claim = cell and _to_claim(cell)
        if cell and claim and _may_be_cut(cell.text, LONGEST_CELL):
            claim = claim.fail("too_long", "It is too long for a cell. Shorten it.")
        cells.append(claim if claim and not NOTHING.fullmatch(claim.text) else None)
    return cells
