"""A stored report's parts as checked drafts again, so that `assemble` can join them with new ones."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from copydesk.documents.passage import Line, Passage
from copydesk.factcheck.claims import Claim, Draft, TableHead
from copydesk.factcheck.evidence import EvidenceLine
from copydesk.factcheck.tables import make_row
from copydesk.report.content import Report, Row, Section, Sentence, Table

Lines = Mapping[int, EvidenceLine]


def restore_evidence(report: Report) -> dict[int, EvidenceLine]:
    """The cited lines by their ids in the report. To a model each is "K" and that id."""
    lines = {}
    for citation in report.citations:
        is_table = any(line.cells for line in citation.lines) or len({line.passage for line in citation.lines}) > 1
        places = {line.passage: line.place for line in reversed(citation.lines)}
        order = list(dict.fromkeys(line.passage for line in citation.lines))
        for line in citation.lines:
            position = (citation.number, order.index(line.passage))
            shared = tuple(citation.context)
            passage = Passage(citation.file, places[line.passage], line.passage, context=shared, is_table=is_table)
            quote = Line(line.text, line.start, line.end, line.place, tuple(line.context))
            lines[line.id] = EvidenceLine(f"K{line.id}", replace(passage, position=position), quote)
    return lines


def restore_draft(report: Report, section: Section) -> Draft:
    """The section, needing no review. Its evidence is the lines that it cites."""
    lines = restore_evidence(report)
    claims: list[Claim] = []
    for at in range(len(section.sentences) + 1):
        claims += [row for table in section.tables if table.after == at for row in _restore_table(table, lines)]
        claims += [_restore_sentence(each, lines) for each in section.sentences[at : at + 1]]
    cited = {id for claim in claims for id in claim.cites}
    return Draft(
        claims,
        {line.id: line for line in lines.values() if line.id in cited},
        quotes_only=section.quotes_only,
        unresolved=section.unresolved,
        coverage=section.coverage,
        selected_rows=section.unlisted_rows + sum(len(table.rows) for table in section.tables if table.is_listed),
        title=report.title,
        language=report.language,
        fixed_heading=section.heading,
        failure=section.failure,
        is_whole_report=True,  # so no heading is found for it where it had none
    )


def restore_open_points(report: Report) -> Draft:
    """The report's disagreements and unanswered questions, as a draft with no sentence."""
    lines = restore_evidence(report)
    cited = {citation.number: [lines[line.id] for line in citation.lines] for citation in report.citations}
    groups = [[line for number in numbers for line in cited[number]] for numbers in report.disagreements]
    claims = [Claim("", [line.id for line in group], "conflict") for group in groups]
    claims += [Claim(question, [], "gap") for question in report.not_found]
    passed = [replace(claim, state="supported", is_reviewed=True) for claim in claims]
    return Draft(passed, {line.id: line for group in groups for line in group}, language=report.language)


def _restore_sentence(sentence: Sentence, lines: Lines) -> Claim:
    return Claim(
        sentence.text,
        [lines[id].id for id in sentence.lines],
        "inference" if sentence.state == "inference" else "fact",
        sentence.working,
        state=None if sentence.state == "unchecked" else sentence.state,
        is_reviewed=True,
        form=sentence.form,
    )


def _restore_table(table: Table, lines: Lines) -> Iterator[Claim]:
    head = TableHead(table.caption, tuple(table.headers), is_listed=table.is_listed)
    head = replace(head, left_out_columns=table.left_out_columns)
    if table.chart:
        categories, series = table.series()
        names = [name for name, _ in series] + ([] if table.chart.by_row else categories)
        head = replace(head, chart=table.chart.kind, series=tuple(names))
    for row in (row for row in table.rows if any(row.cells)):
        cells = [_restore_cell(row, at, lines) for at in range(len(row.cells))]
        states = [cell.state for cell in cells if cell and not cell.fault]
        state = "inference" if "inference" in states else states[0]
        yield replace(make_row(head, row.label, cells), state=state, is_reviewed=True)


def _restore_cell(row: Row, at: int, lines: Lines) -> Claim | None:
    if cell := row.cells[at]:
        return replace(_restore_sentence(cell, lines), role="cell")
    return Claim("", [], "cell", fault="It was left out.", is_reviewed=True) if at in row.left_out else None
