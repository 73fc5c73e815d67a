"""The method `each`: a table with a row for each document, and the researcher's choice of what to count and list."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate

from pydantic import BaseModel, Field

from copydesk.agents.turn import Output
from copydesk.engine.reply_schema import at_most
from copydesk.engine.retrieval import room_for_evidence
from copydesk.engine.step import Step
from copydesk.factcheck.coverage import Coverage
from copydesk.factcheck.evidence import SHOWN_ROWS, Evidence, EvidenceLine, ListedCell, ListedRow, show_lines
from copydesk.llm.catalog import estimate_tokens
from copydesk.report.prompts import PROMPTS
from copydesk.report.research.extraction import Cell, DocumentRow, extract_rows, fits_type
from copydesk.report.research.picking import Research
from copydesk.report.research.replies import MAX_MISSING, MAX_PICKS
from copydesk.report.research.selection import Selection, select_rows, spell, sum_up
from copydesk.report.sections import Column, Question
from copydesk.report.settings import ReportSettings
from copydesk.search.terms import rank
from copydesk.text import numbered, one_line

MOST_ROWS = 5000  # in a report, which has each checked like a sentence
MOST_NAMED = 200  # rows that a reply may name
MOST_SELECTIONS = 6
TABLE_TOKENS = 12_000
SAMPLE_ROWS = 30


class Correction(BaseModel):
    row: int
    column: int
    value: str = Field(json_schema_extra=at_most(characters=300))
    cites: list[str] = Field(json_schema_extra=at_most(items=6))

    model_config = {"coerce_numbers_to_str": True}


class Selections(BaseModel):
    corrections: list[Correction] = Field([], json_schema_extra=at_most(items=MOST_NAMED // 4))
    leave_out: list[int] = Field([], json_schema_extra=at_most(items=MOST_NAMED))
    selections: list[Selection] = Field(json_schema_extra=at_most(items=MOST_SELECTIONS))
    picks: list[str] = Field([], json_schema_extra=at_most(items=MAX_PICKS))
    missing: list[Question] = Field([], json_schema_extra=at_most(items=MAX_MISSING))

    model_config = {"coerce_numbers_to_str": True}


def research_each(step: Step, research: Research, queries: Sequence[str], settings: ReportSettings) -> Evidence:
    plan, pool, files = research.plan, research.pool, research.files
    columns = plan.columns or [Column(name=plan.heading or plan.question, question=plan.question)]
    rows = extract_rows(step, research.finder, files, columns, plan.queries, settings.concurrency)
    amending = pool.add_lines((line.passage, line.quote) for row in rows for line in row.amends)
    others = pool.add(research.finder.search_others(step, queries, files))

    def check(reply: Selections) -> None:
        pool.check([*reply.picks, *(id for correction in reply.corrections for id in correction.cites)])
        for selection in reply.selections:
            selection.check(columns)
        for each in reply.corrections:
            if not (1 <= each.row <= len(rows) and 1 <= each.column <= len(columns) and each.cites):
                raise ValueError("A correction needs a row and a column of the table, and the ids of its lines.")
            if not fits_type(each.value, columns[each.column - 1]):
                raise ValueError(f"{each.value!r} is not in the form of a {columns[each.column - 1].type}.")

    asked = step.with_task(
        description=PROMPTS["select"].format(question=settings.question), expected_output=PROMPTS["select_result"]
    ).with_context(
        *research.told,
        Output("columns", numbered([f"{column.name} ({column.type}): {column.question}" for column in columns])),
        Output("the table", _show_table(rows, amending, min(TABLE_TOKENS, room_for_evidence(step)))),
        Output("lines that may amend a document", show_lines([*amending, *others]) or "None."),
    )
    choices = _list_choices(len(rows), len(columns)) | pool.choices([*amending, *others], "picks", "cites")
    choices |= {} if amending or others or "cites" not in choices else {"corrections": []}
    loss = "the section lists every document, with no condition applied"
    chosen = replace(asked, cite=pool.cite).try_structured(Selections, check, choices, loss=loss) if rows else None
    reply = chosen or Selections(selections=[])
    for each in reply.corrections:
        rows[each.row - 1].cells[each.column - 1] = Cell(one_line(each.value), [pool.lines[id] for id in each.cites])
    left_out = set(reply.leave_out)
    kept = [row for number, row in enumerate(rows, 1) if number not in left_out]
    evidence = _gather(reply, kept, columns, research, plan.language) if rows else Evidence([], [], [plan.question])
    coverage = Coverage(
        method="each",
        seen=sum(row.is_whole for row in rows),
        total=len(files),
        documents=len(files),
        failed=len(files) - len(rows),
        **research.finder.count_folder(step),
    )
    seen = frozenset([*(row.file for row in rows), *pool.files])
    return replace(evidence, coverage=[coverage], seen=seen, failure=None if chosen else "research")


def _list_choices(rows: int, columns: int) -> dict[str, list[str]]:
    """The numbers that a reply may give, as strings, which are all that some providers take in an enum."""
    of_columns, of_rows = ([str(number) for number in range(1, count + 1)] for count in (columns, rows))
    choices = {"column": of_columns, "group_by": ["0", *of_columns], "sort_by": ["0", *of_columns]}
    return choices | ({"row": of_rows, "leave_out": of_rows} if rows <= MOST_NAMED else {})


def _show_table(rows: Sequence[DocumentRow], amending: Sequence[EvidenceLine], room: int) -> str:
    """The rows. Of too many: the first, those that amend, and those that each amendment is likeliest to be about."""
    lines = [f"{n}. {' | '.join([one_line(row.file), *(c.value for c in row.cells)])}" for n, row in enumerate(rows, 1)]
    if estimate_tokens("\n".join(lines)) <= room:
        return "\n".join(lines)
    wanted = [at for at, row in enumerate(rows) if at < SAMPLE_ROWS or row.amends]
    for line in amending[:SAMPLE_ROWS]:
        scores = rank(" ".join([*line.quote.context, line.quote.text]), lines)
        wanted += sorted(range(len(lines)), key=scores.__getitem__, reverse=True)[:3]
    wanted = list(dict.fromkeys(wanted))
    sizes = list(accumulate(estimate_tokens(lines[at]) for at in wanted))
    shown = sorted(wanted[: bisect_right(sizes, room)])
    return "\n".join([*(lines[at] for at in shown), f"These are {len(shown)} of {len(rows)} rows. Code uses all."])


def _gather(
    reply: Selections, rows: Sequence[DocumentRow], columns: Sequence[Column], research: Research, language: str
) -> Evidence:
    """Each selection's counts and totals, the picks, and then the selected rows with the lines of their cells."""
    pool = research.pool
    selections = reply.selections[:MOST_SELECTIONS] or [Selection()]
    lines = pool.add([sum_up(selection, rows, columns, language) for selection in selections])
    lines += [pool.lines[id] for id in [*reply.picks, *(id for each in reply.corrections for id in each.cites)]]
    known = {(line.passage, line.quote): line for line in lines}
    listed: dict[str, ListedRow] = {}
    selected: set[str] = set()
    for selection in sorted(selections, key=lambda each: not each.list_rows):
        chosen = select_rows(selection, rows, columns)[: selection.first or None]
        selected.update(row.file for row in chosen if selection.list_rows)
        room = (MOST_ROWS if selection.list_rows else SHOWN_ROWS) - len(listed)
        for row in [row for row in chosen if row.file not in listed][: max(room, 0)]:
            cited = list(dict.fromkeys((line.passage, line.quote) for cell in row.cells for line in cell.lines))
            known |= {(new.passage, new.quote): new for new in pool.add_lines(c for c in cited if c not in known)}
            cells = [
                ListedCell(
                    column.name,
                    cell.value and spell(cell.value, column, language),
                    [known[line.passage, line.quote].id for line in cell.lines],
                    one_line(cell.working),
                )
                for column, cell in zip(columns, row.cells, strict=True)
            ]
            if cited:
                listed[row.file] = ListedRow(row.file, cells, selection.list_rows)
    missing = [one_line(question) for question in reply.missing[:MAX_MISSING] if question.strip()]
    return Evidence(list(known.values()), [], missing, rows=list(listed.values()), selected_rows=len(selected))
