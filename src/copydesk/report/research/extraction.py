"""The first half of the method `each`: the same questions go to every document, and the answers make a table."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from math import ceil
from typing import Any

from pydantic import ConfigDict, Field, create_model

from copydesk.agents.turn import Output
from copydesk.engine.graph import run_parallel
from copydesk.engine.reply_schema import Choices, at_most
from copydesk.engine.retrieval import room_for_evidence
from copydesk.engine.step import Step
from copydesk.errors import UnusableReply
from copydesk.factcheck.evidence import EvidenceLine, show_lines
from copydesk.llm.catalog import estimate_tokens
from copydesk.report.documents import Excerpt, read_excerpt
from copydesk.report.finder import Finder
from copydesk.report.prompts import PROMPTS
from copydesk.report.research.pool import EvidencePool
from copydesk.report.sections import Column, ColumnType
from copydesk.text import one_line

TOKENS_A_CALL = 24_000  # by an estimate that runs high
CELLS_A_CALL = 32  # a reply takes time by its length, and calls run side by side
TOKENS_A_CELL = 15
LONGEST_ANSWER = 700  # characters
MOST_AMENDING = 64  # lines, in one call
MOST_FAULTS = 8  # that a model is told of at once
# Written in the part of regular expressions that every server's grammar reads.
FORMS = {"number": r"-?[0-9]{1,30}(\.[0-9]{1,30})?", "date": "[0-9]{4}(-[0-9]{2}){0,2}", "yes or no": "yes|no"}
_TEXT = r'[^"\\\[\n]+'
_IDS_AND_WORKING = r' \[[0-9]{1,6}(, [0-9]{1,6}){0,5}\]( = [^"\\\n]+)?'
# An answer is one string, as "2025-09-15 [3, 4] = 2024-03-15 + 18 months": an object takes over twice the tokens.
_ANSWER = re.compile(r"(?P<value>.*?) ?(?P<cites>(?:\[[\d,; ]*\][, ]*){1,12})(?:= ?(?P<working>.*)|\.?)")
_LENIENT = ConfigDict(coerce_numbers_to_str=True)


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
    batches = _pack_as_before(step, excerpts, len(columns), width)
    questions = [f"q{n}. {column.name} ({column.type}): {column.question}" for n, column in enumerate(columns, 1)]
    description = PROMPTS["extract"].format(questions="\n".join(questions))
    prompt = sum(excerpt.tokens for excerpt in excerpts) + len(batches) * 2 * estimate_tokens(description)
    cost = step.estimate_cost(prompt, TOKENS_A_CELL * len(columns) * len(excerpts))
    calls = f"{len(batches):,} calls" if len(batches) > 1 else "one call"
    step.substep("each").note(f"Documents to read one by one: {len(excerpts):,}, in {calls}, for about {cost}.")
    asked = step.with_task(description=description, expected_output=PROMPTS["extract_result"], tools=[])
    # A call is named after its first file, so that a refresh pays only for the calls whose documents changed.
    jobs = [partial(_ask, asked.substep(f"each {_label(batch)}", context=[]), batch, columns) for batch in batches]
    return sorted((row for rows in run_parallel(jobs, width) for row in rows), key=lambda row: row.file)


def fits_type(value: str, column: Column) -> bool:
    return not value or column.type not in FORMS or bool(re.fullmatch(FORMS[column.type], value))


def _label(batch: Sequence[Excerpt]) -> str:
    return one_line(re.sub(r"[/\[\]]", " ", batch[0].file))


def _pack_as_before(step: Step, excerpts: Sequence[Excerpt], columns: int, width: int) -> list[list[Excerpt]]:
    """The documents of each call. They keep their first company, or one new file would shift every later call."""
    most = max(1, CELLS_A_CALL // columns)
    pack = partial(_pack, tokens=min(TOKENS_A_CALL, room_for_evidence(step)), most=most)

    def group() -> list[list[str]]:
        batches = pack(excerpts)
        if 2 * len(batches) > width:  # smaller calls end sooner, so a wave of them should have no idle place
            places = ceil(len(batches) / width) * width
            even = pack(excerpts, most=min(most, ceil(len(excerpts) / places)))
            batches = even if len(even) <= places else batches
        return [[each.file for each in batch] for batch in batches]

    first = step.once("batches", group)
    waiting = {each.file: each for each in excerpts}
    groups = [[waiting.pop(file) for file in files if file in waiting] for files in first]
    return [batch for company in (*groups, list(waiting.values())) for batch in pack(company)]


def _pack(excerpts: Sequence[Excerpt], tokens: int, most: int) -> list[list[Excerpt]]:
    batches: list[list[Excerpt]] = []
    for excerpt in excerpts:
        if not batches or len(batches[-1]) == most or sum(each.tokens for each in [*batches[-1], excerpt]) > tokens:
            batches.append([])
        batches[-1].append(excerpt)
    return batches


@cache
def _make_shape(types: tuple[ColumnType, ...]) -> Any:
    """A reply that has, under each document's key, one required key for each column, in that column's form."""
    fields: dict[str, Any] = {}
    for number, name in enumerate(types, 1):
        uncited = "|no" if name == "yes or no" else ""
        pattern = f"^(({FORMS.get(name, _TEXT)}){_IDS_AND_WORKING}{uncited})?$"
        fields[f"q{number}"] = (str, Field(json_schema_extra={"pattern": pattern} | at_most(characters=LONGEST_ANSWER)))
    row: Any = create_model("Row", __config__=_LENIENT, **fields)
    amends = (list[str], Field([], json_schema_extra=at_most(items=MOST_AMENDING)))
    return create_model("Answers", __config__=_LENIENT, rows=(dict[str, row], ...), amends=amends)


def _ask(step: Step, batch: Sequence[Excerpt], columns: Sequence[Column]) -> list[DocumentRow]:
    """The batch's rows. If no reply is right throughout, those that were right in some reply."""
    pool = EvidencePool()
    excerpts = {f"doc{number}": each for number, each in enumerate(batch, 1)}
    shown = [
        Output(f"{key}{'' if each.is_whole else ' (parts of it)'}", show_lines(pool.add(each.passages)))
        for key, each in excerpts.items()
    ]
    rows: dict[str, DocumentRow] = {}

    def read(reply: Any) -> None:
        faults = []
        amending = [pool.lines[id] for id in dict.fromkeys(reply.amends) if id in pool.lines]
        for key, excerpt in excerpts.items():
            try:
                cells = _read_cells(reply.rows.get(key), excerpt, columns, pool)
            except ValueError as fault:
                faults.append(f"{key}: {fault}")
            else:
                amends = [line for line in amending if line.passage.file == excerpt.file]
                rows[key] = DocumentRow(excerpt.file, cells, amends, excerpt.is_whole)
        if faults:
            raise ValueError(" ".join(faults[:MOST_FAULTS]))
        pool.check(reply.amends)

    shape = _make_shape(tuple(column.type for column in columns))
    choices: Choices = {"rows": list(excerpts), "amends": range(1, len(pool.lines) + 1)}
    try:
        read(step.with_context(*shown).ask_structured(shape, read, choices))
    except UnusableReply:
        if lost := [excerpt.file for key, excerpt in excerpts.items() if key not in rows]:
            step.note_failure(f"these documents count as not read: {', '.join(lost)}")
    return [rows[key] for key in excerpts if key in rows]


def _read_cells(answers: Any, excerpt: Excerpt, columns: Sequence[Column], pool: EvidencePool) -> list[Cell]:
    """One document's answers. The ValueError's words are for the model."""
    if answers is None:
        raise ValueError("It is missing from `rows`.")
    cells = []
    for column, (_, answer) in zip(columns, answers, strict=True):
        parts = _ANSWER.fullmatch(one_line(answer))
        value, ids = (parts["value"], re.findall(r"\d+", parts["cites"])) if parts else (one_line(answer), [])
        if value not in ("", "no") and not ids:
            raise ValueError(f"{value!r} cites no line. End it with the ids, as [12].")
        if not fits_type(value, column):
            raise ValueError(f"{value!r} is not in the form of a {column.type}.")
        pool.check(ids)
        lines = [pool.lines[id] for id in dict.fromkeys(ids)]
        if any(line.passage.file != excerpt.file for line in lines):
            raise ValueError("It cites a line of another document.")
        cells.append(Cell(value, lines, (parts and parts["working"]) or "") if value else Cell(""))
    return cells
