"""The first half of the method `each`: the same questions go to every document, and the answers make a table."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from pydantic import BaseModel

from copydesk.agents.turn import Output
from copydesk.engine.graph import run_parallel
from copydesk.engine.retrieval import room_for_evidence
from copydesk.engine.step import Step
from copydesk.engine.text_review import require_each
from copydesk.errors import TaskFailed
from copydesk.factcheck.evidence import EvidenceLine, show_lines
from copydesk.llm.catalog import estimate_tokens
from copydesk.report.documents import Excerpt, read_excerpt
from copydesk.report.finder import Finder
from copydesk.report.prompts import PROMPTS
from copydesk.report.research.pool import EvidencePool
from copydesk.report.sections import Column
from copydesk.text import numbered, one_line

TOKENS_A_CALL = 8000
CELLS_A_CALL = 24  # a reply takes time by its length, and calls run side by side
TOKENS_A_CELL = 30
FORMS = {"number": r"-?\d+(\.\d+)?", "date": r"\d{4}(-\d\d){0,2}", "yes or no": "yes|no", "text": "(?s).*"}


class Answered(BaseModel):
    value: str
    cites: list[str]
    working: str = ""

    model_config = {"coerce_numbers_to_str": True}


class DocumentAnswers(BaseModel):
    document: int
    cells: list[Answered]
    amends: list[str] = []

    model_config = {"coerce_numbers_to_str": True}


class Answers(BaseModel):
    rows: list[DocumentAnswers]


@dataclass(frozen=True)
class Cell:
    value: str  # "" if the document does not say
    lines: list[EvidenceLine] = field(default_factory=list)
    working: str = ""


@dataclass
class DocumentRow:
    file: str
    cells: list[Cell]
    amends: list[EvidenceLine]  # by which it changes another document
    is_whole: bool  # all of it was read


def extract_rows(
    step: Step, finder: Finder, files: Sequence[str], columns: Sequence[Column], queries: Sequence[str], width: int
) -> list[DocumentRow]:
    """A row for each document, but for those on which the model gave no usable reply."""
    queries = [*(column.question for column in columns), *queries]
    excerpts = [excerpt for file in files if (excerpt := read_excerpt(step, finder, file, queries)).passages]
    batches = _pack(excerpts, min(TOKENS_A_CALL, room_for_evidence(step)), max(1, CELLS_A_CALL // len(columns)))
    questions = numbered([f"{column.name} ({column.type}): {column.question}" for column in columns])
    description = PROMPTS["extract"].format(questions=questions)
    prompt = sum(excerpt.tokens for excerpt in excerpts) + len(batches) * 2 * estimate_tokens(description)
    cost = step.estimate_cost(prompt, TOKENS_A_CELL * len(columns) * len(excerpts))
    calls = f"{len(batches):,} calls" if len(batches) > 1 else "one call"
    step.substep("each").note(f"Documents to read one by one: {len(excerpts):,}, in {calls}, for about {cost}.")
    asked = step.with_task(description=description, expected_output=PROMPTS["extract_result"], tools=[])
    # A call is named after its first file, so that a refresh pays only for the calls whose documents changed.
    jobs = [partial(_ask, asked.substep(f"each {_label(batch)}", context=[]), batch, columns) for batch in batches]
    return [row for rows in run_parallel(jobs, width) for row in rows]


def fits_type(value: str, column: Column) -> bool:
    return not value or bool(re.fullmatch(FORMS[column.type], value))


def _label(batch: Sequence[Excerpt]) -> str:
    return one_line(re.sub(r"[/\[\]]", " ", batch[0].file))


def _pack(excerpts: Sequence[Excerpt], tokens: int, most: int) -> list[list[Excerpt]]:
    batches: list[list[Excerpt]] = []
    for excerpt in excerpts:
        if not batches or len(batches[-1]) == most or sum(each.tokens for each in [*batches[-1], excerpt]) > tokens:
            batches.append([])
        batches[-1].append(excerpt)
    return batches


def _ask(step: Step, batch: Sequence[Excerpt], columns: Sequence[Column]) -> list[DocumentRow]:
    pool = EvidencePool()
    shown = [
        Output(f"document {number}{'' if each.is_whole else ' (parts of it)'}", show_lines(pool.add(each.passages)))
        for number, each in enumerate(batch, 1)
    ]

    def check(reply: Answers) -> None:
        require_each("document", (row.document for row in reply.rows), len(batch))
        for row in reply.rows:
            _check_row(row, batch[row.document - 1].file, columns, pool)

    def lines(ids: list[str]) -> list[EvidenceLine]:
        return [pool.lines[id] for id in dict.fromkeys(ids)]

    with suppress(TaskFailed):  # the coverage says how many documents went unanswered
        rows = sorted(step.with_context(*shown).ask_structured(Answers, check).rows, key=lambda row: row.document)
        return [
            DocumentRow(
                excerpt.file,
                [
                    Cell(one_line(c.value), lines(c.cites), c.working) if c.value.strip() else Cell("")
                    for c in row.cells
                ],
                lines(row.amends),
                excerpt.is_whole,
            )
            for excerpt, row in zip(batch, rows, strict=True)
        ]
    return []


def _check_row(row: DocumentAnswers, file: str, columns: Sequence[Column], pool: EvidencePool) -> None:
    subject = f"Document {row.document}"
    if len(row.cells) != len(columns):
        raise ValueError(f"{subject} needs exactly {len(columns)} cells.")
    pool.check(ids := [*row.amends, *(id for cell in row.cells for id in cell.cites)])
    if any(pool.lines[id].passage.file != file for id in ids):
        raise ValueError(f"{subject} cites a line of another document.")
    for cell, column in zip(row.cells, columns, strict=True):
        if not fits_type(cell.value.strip(), column):
            raise ValueError(f"{subject}: {cell.value!r} is not in the form of a {column.type}.")
        if cell.value.strip() not in ("", "no") and not cell.cites:
            raise ValueError(f"{subject}: {cell.value!r} cites no line.")
