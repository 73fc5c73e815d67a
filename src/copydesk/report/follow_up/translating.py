"""Translates the table that code made of the documents. The model is given each different text once."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Annotated

from pydantic import BaseModel, Field

from copydesk.agents.turn import Output
from copydesk.engine.graph import run_parallel
from copydesk.engine.reply_schema import Numbered, at_most, in_order, number_keys
from copydesk.engine.step import Step
from copydesk.factcheck.checks import Checker
from copydesk.factcheck.claims import Claim, group_tables
from copydesk.factcheck.tables import check_table
from copydesk.language import language_name, wording
from copydesk.report.follow_up.prompts import PROMPTS
from copydesk.report.research.selection import with_separators
from copydesk.text import numbered, one_line

TEXTS_A_CALL = 30
_LETTER = re.compile(r"[^\W\d_]")


class Translations(BaseModel):
    translations: Numbered[Annotated[str, Field(json_schema_extra=at_most(characters=800))]]


def translate_rows(step: Step, rows: Sequence[Claim], source: str, checker: Checker, width: int) -> list[Claim]:
    """The rows in the checker's language, checked by code and due for review. Raises UnusableReply.

    `source` is their language now. Their labels are names of files, and stay.
    """
    headers = [header for row in rows if row.table for header in row.table.headers]
    values = [cell.text for row in rows for cell in row.cells if cell and not cell.fault]
    texts = list(filter(_LETTER.search, dict.fromkeys([*headers, *values])))
    parts = [texts[start : start + TEXTS_A_CALL] for start in range(0, len(texts), TEXTS_A_CALL)]
    description = PROMPTS["translate_table"].format(
        language=language_name(checker.language), headers="; ".join(filter(None, dict.fromkeys(headers)))
    )
    asked = step.with_task(description=description, expected_output=PROMPTS["translate_table_result"], tools=[])
    jobs = [partial(_ask, asked.substep(f"table {n}", context=[]), part) for n, part in enumerate(parts, 1)]
    words = {text: _in_notation(text, source, checker.language) for text in values}
    words |= dict(zip(texts, (text for part in run_parallel(jobs, width) for text in part), strict=True))
    return [row for table in group_tables(rows) for row in _reword(table, words, checker)]


def _ask(step: Step, texts: Sequence[str]) -> list[str]:
    def read(reply: Translations) -> list[str]:
        given = in_order("numbered text", reply.translations, len(texts))
        return [one_line(new) or old for new, old in zip(given, texts, strict=True)]

    asked = step.with_context(Output("the texts", numbered(texts)))
    return read(asked.ask_structured(Translations, read, {"translations": number_keys(len(texts))}))


def _in_notation(text: str, source: str, language: str) -> str:
    """A number with the separators of the language. Any other text stays as it is."""
    thousands = wording(source)["coverage"]["thousands"]
    plain = text if thousands == "," else text.translate(str.maketrans({thousands: ",", ",": "."}))
    return with_separators(plain, language) if re.fullmatch(r"-?\d+(,\d{3})*(\.\d+)?", plain) else text


def _reword(rows: Sequence[Claim], words: Mapping[str, str], checker: Checker) -> list[Claim]:
    def reword(cell: Claim | None) -> Claim | None:
        return Claim(words[cell.text], cell.cites, "cell", cell.working) if cell and not cell.fault else cell

    if not (head := rows[0].table):
        return list(rows)
    headers, series = (tuple(words.get(name, name) for name in names) for names in (head.headers, head.series))
    head = replace(head, headers=headers, series=series)
    return check_table(head, [(row.label, [*map(reword, row.cells)]) for row in rows], checker)
