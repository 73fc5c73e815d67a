"""A section's own words as blocks: paragraphs, lists, tables and charts, with few marks."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from copydesk.language import wording
from copydesk.render.blocks import Block, Grid, Items, Picture, Span, Text, Working
from copydesk.render.formats import format_arithmetic, plain
from copydesk.render.quotations import Quotation, list_quotations, quote
from copydesk.render.sources import NO_VALUE, is_numeric
from copydesk.report.content import Calculation, Report, Row, Section, Sentence, Table

MOST_SENTENCES = 5  # in one paragraph
MOST_MARKS = 6  # in a table's caption; with more, each row has its own


class Body:
    """Lays out one report's sections, and gathers the workings of their figures."""

    def __init__(self, report: Report, tagged: set[str]) -> None:
        self.workings: list[Working] = []
        self._report = report
        self._tagged = tagged  # the states that are said beside a sentence
        self._words = wording(report.language)
        self._citations = {citation.number: citation for citation in report.citations}
        self._tables = 0

    def lay_out(self, section: Section) -> Iterator[Block]:
        start = 0
        for table in sorted(section.tables, key=lambda table: table.after):
            yield from self._sentences(section.sentences[start : table.after], section)
            yield from self._table(table)
            start = table.after
        yield from self._sentences(section.sentences[start:], section)

    def _sentences(self, sentences: Sequence[Sentence], section: Section) -> Iterator[Block]:
        language = self._report.language
        for form, group in groupby(sentences, key=lambda each: each.form):
            run = list(group)
            is_list = len(run) > 1 or form == "bullet" or (self._report.digest and section.heading)
            if is_list and form != "numbered" and all(each.state == "quoted" for each in run):
                yield from list_quotations([self._quotation(each, section.heading) for each in run], language)
                continue
            spans = [
                quote(self._quotation(each, section.heading), language)
                if each.state == "quoted"
                else self._span(each, section.heading)
                for each in run
            ]
            if form != "prose":
                yield Items([Text("paragraph", [span]) for span in _thin_marks(spans)], form == "numbered")
                continue
            size = math.ceil(len(spans) / math.ceil(len(spans) / MOST_SENTENCES))
            for start in range(0, len(spans), size):
                yield Text("paragraph" if section.heading else "answer", _thin_marks(spans[start : start + size]))

    def _quotation(self, sentence: Sentence, heading: str) -> Quotation:
        source = self._citations[sentence.citations[0]]
        lines = [line for line in source.lines if line.id in sentence.lines] or source.lines
        return Quotation(sentence.text, source, lines, sentence.citations, heading)

    def _span(self, sentence: Sentence, place: str) -> Span:
        """`place` is the heading, or the row and column, by which its calculations can be found."""
        tag = self._words[sentence.state] if sentence.state in self._tagged else ""
        figures = [self._add_calculation(each, place) for each in sentence.calculations]
        if sentence.working and not figures:
            formula = Span(plain(sentence.working), marks=sentence.citations, lines=sentence.lines)
            figures = [self._add_working("", place, formula, [])]
        cited = sentence.citations
        return Span(plain(sentence.text), sentence.state, tag, cited, cited, sentence.lines, figures)

    def _add_calculation(self, calculation: Calculation, place: str) -> tuple[str, int]:
        language = self._report.language
        operands = [
            Span(
                plain(self._words["named"].format(name=each.name, value=format_arithmetic(each.value, language))),
                marks=[each.citation] if each.citation else [],
            )
            for each in calculation.operands
            if each.name
        ]
        formula = format_arithmetic(f"{calculation.expression} = {calculation.result}", language)
        return self._add_working(plain(calculation.figure), place, Span(plain(formula)), operands)

    def _add_working(self, figure: str, place: str, formula: Span, operands: list[Span]) -> tuple[str, int]:
        name = figure or self._words["working"]
        label = plain(f"{name} ({place})" if place else name)
        for known in self.workings:  # the answer often repeats a section's figure
            if (known.formula, known.operands) == (formula, operands) and known.label.startswith(name):
                return figure, known.number
        self.workings.append(Working(len(self.workings) + 1, label, formula, operands))
        return figure, len(self.workings)

    def _table(self, table: Table) -> Iterator[Block]:
        self._tables += 1
        rows = [list(self._row(row, table.headers)) for row in table.rows]
        cells = [cell for row in rows for cell in row]
        marks = sorted({number for cell in cells for number in cell.sources})
        if len(marks) > MOST_MARKS:  # as where each row is another document
            rows = [
                [replace(label, marks=sorted({n for c in rest for n in c.sources})), *rest] for label, *rest in rows
            ]
            marks = []
        name = self._words["table_caption"].format(number=self._tables, caption=table.caption).strip()
        caption = Span(plain(name), marks=marks, sources=marks, lines=sorted({n for c in cells for n in c.lines}))
        numeric = [at > 0 and is_numeric(row[at].text for row in rows) for at in range(len(table.headers))]
        yield Grid(caption, [plain(header) for header in table.headers], rows, numeric)
        if table.left_out_columns:
            yield Text("aside", [Span(self._words["left_out_columns"].format(count=table.left_out_columns))])
        if table.chart:
            description = self._words["charts"][table.chart.kind].format(number=self._tables, caption=table.caption)
            yield Picture(table, f"report-chart-{self._tables}.png", plain(description).rstrip(": \xa0"))

    def _row(self, row: Row, headers: list[str]) -> Iterator[Span]:
        yield Span(plain(row.label))
        for at, (header, cell) in enumerate(zip(headers[1:], row.cells, strict=True)):
            if cell:
                yield replace(self._span(cell, f"{row.label}, {header}"), marks=[])
            else:
                yield Span(NO_VALUE, tag=self._words["removed"] if at in row.left_out else "")


def _thin_marks(spans: list[Span]) -> list[Span]:
    """Sentences in a row that rest on the same sources share the marks of the last. A quotation keeps its own."""
    thinned: list[Span] = []
    for (state, _), group in groupby(spans, key=lambda span: (span.state, span.sources)):
        run = list(group)
        thinned += run if state == "quoted" else [*(replace(span, marks=[]) for span in run[:-1]), run[-1]]
    return thinned
