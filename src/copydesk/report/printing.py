"""Checked claims as the sentences and tables that a report prints."""

from dataclasses import dataclass
from typing import Any

from copydesk.factcheck.checks import Checker
from copydesk.factcheck.claims import Claim, ClaimState, TableHead
from copydesk.factcheck.figures.check import FigureCheck, check_figures
from copydesk.factcheck.figures.derivation import find_derivation
from copydesk.factcheck.tables.cell_check import Amount, check_cell
from copydesk.factcheck.tables.frames import Frame
from copydesk.report.calculations import describe_calculations
from copydesk.report.chart_choice import add_values_and_chart
from copydesk.report.citations import Citations
from copydesk.report.content import Cell, Row, Sentence, Table
from copydesk.report.writing.replies import Written, WrittenTable
from copydesk.report.writing.typed_markdown import read_markdown
from copydesk.text import one_line


@dataclass(frozen=True)
class Printer:
    """For the claims of one draft. It redoes their figures, so a claim need keep only its text, lines and working."""

    checker: Checker
    citations: Citations

    def print_sentence(self, claim: Claim) -> Sentence:
        found, language = FigureCheck(), "vi" if self.checker.language == "vi" else ""
        if claim.state != "quoted":
            lines = self.checker.read(claim.cites)
            found = check_figures(claim.text, lines, claim.working, self.checker.question, language=language)
            steps = [(figure, find_derivation(figure, claim.text, stated)) for figure, stated in found.derived]
            found.results += [(figure, step) for figure, step in steps if step]
        return Sentence(**self._describe(claim, claim.state or "unchecked", found), form=claim.form)

    def print_table(self, head: TableHead, rows: list[Claim], after: int) -> Table:
        """Without the columns in which no cell passed: the reviewer never saw their headers."""
        passed = [[bool(cell and not cell.fault) for cell in row.cells] for row in rows]
        columns = [at for at in range(len(head.headers) - 1) if any(row[at] for row in passed)]
        headers = [head.headers[0], *(head.headers[at + 1] for at in columns)]
        table = Table(caption=head.caption, headers=headers, rows=[], after=after, is_listed=head.is_listed)
        filled = {at for row in rows for at, cell in enumerate(row.cells) if cell}
        table.left_out_columns = head.left_out_columns + len(filled.difference(columns))
        amounts = []
        for row in rows:
            cells = [self._print_cell(row, Frame(head, row.label, at)) for at in columns]
            left_out = [n for n, at in enumerate(columns) if row.cells[at] and not cells[n][0]]
            table.rows.append(Row(label=row.label, cells=[cell for cell, _ in cells], left_out=left_out))
            amounts.append([amount for _, amount in cells])
        add_values_and_chart(table, head, amounts, self.checker.language or "en")
        return table

    def _print_cell(self, row: Claim, frame: Frame) -> tuple[Cell | None, Amount | None]:
        claim = row.cells[frame.column]
        if not claim or claim.fault:
            return None, None
        checked = check_cell(claim, frame, self.checker)
        # If the reviewer found an inference in the row, it is not in a number that code found or worked out.
        state = "supported" if row.state == "inference" and checked.amount else row.state or "unchecked"
        cell = Cell(**self._describe(claim, state, checked.found))
        for calculation in cell.calculations:
            calculation.figure = claim.text if calculation.figure and checked.amount else calculation.figure
        return cell, checked.amount

    def _describe(self, claim: Claim, state: ClaimState, found: FigureCheck) -> dict[str, Any]:
        lines = [self.checker.evidence[id] for id in claim.cites]
        numbers, ids = self.citations.cite(lines)
        calculations = describe_calculations(found, lines, self.citations.number_of)
        shared = {"text": claim.text, "state": state, "working": claim.working}
        return shared | {"citations": numbers, "lines": ids, "calculations": calculations}


def print_plain_text(text: str) -> tuple[list[Sentence], list[Table]]:
    """What a task wrote with no citations, every part of it marked as unchecked."""
    sentences: list[Sentence] = []
    tables = []
    unchecked: dict[str, Any] = {"state": "unchecked", "citations": []}
    for part in read_markdown([Written(text=text, cites=[])]):
        if isinstance(part, WrittenTable):
            width = len(part.headers) - 1
            rows = [
                Row(
                    label=one_line(row.label),
                    cells=[
                        c and Cell(text=one_line(c.text), **unchecked) for c in [*row.cells, *[None] * width][:width]
                    ],
                )
                for row in part.rows
            ]
            headers = [one_line(header) for header in part.headers]
            tables.append(Table(caption=one_line(part.caption), headers=headers, rows=rows, after=len(sentences)))
        else:
            sentences.append(Sentence(text=one_line(part[0].text), form=part[1], **unchecked))
    return sentences, tables
