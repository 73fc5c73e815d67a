"""What a researcher can ask for after its first look, and how code carries that out."""

from collections.abc import Sequence
from functools import partial
from typing import Literal

from pydantic import BaseModel, Field

from copydesk.documents.passage import Passage
from copydesk.engine.reply_schema import at_most
from copydesk.engine.step import Step
from copydesk.factcheck.coverage import Coverage
from copydesk.report.finder import Finder, Look
from copydesk.report.research.pool import EvidencePool
from copydesk.report.sections import MAX_NAMES, FileName
from copydesk.search import navigation
from copydesk.search.library import Library


class Request(BaseModel):
    kind: Literal["search", "phrase", "page", "section", "next", "sql"]
    text: str = Field(json_schema_extra=at_most(characters=1500))
    files: list[FileName] = Field([], json_schema_extra=at_most(items=MAX_NAMES))

    model_config = {"coerce_numbers_to_str": True}

    def __str__(self) -> str:
        return f"{self.kind} {self.text!r}" + (f" in {', '.join(self.files)}" if self.files else "")


def carry_out(
    step: Step, finder: Finder, request: Request, chosen: Sequence[str], pool: EvidencePool, room: int, language: str
) -> Look:
    """What the request finds, in about `room` characters. `chosen` are the section's own files."""
    if request.files and not finder.has_any(step, request.files):
        return Look(remark="No document has that name.")
    is_anywhere = request.kind in ("search", "phrase")
    files = finder.choose(step, request.files) if request.files or is_anywhere else chosen
    if request.kind == "search":
        look = finder.search(step, [request.text], files, room, pool.passages)
        return Look([*look.passages, *finder.search_web(step, [request.text], room)], look.coverage)
    if request.kind == "sql":
        return finder.look(
            step, [request.text, files, language], partial(_query, finder, request.text, files, language)
        )
    line = pool.lines.get(request.text.strip("[] "))

    def read(library: Library) -> Look:
        found = _read(library, request, files, line.passage if line else None, room)
        shown = navigation.take_within(found, room)
        return Look(shown, remark=f"Only {len(shown)} of {len(found)} passages fit." if shown != found else "")

    return finder.look(step, [str(request), files, line and line.passage.text], read)


def _read(library: Library, request: Request, files: Sequence[str], after: Passage | None, room: int) -> list[Passage]:
    if request.kind == "phrase":
        return navigation.find_phrase(library, request.text, files)
    if request.kind == "next":
        if after is None or not library.has(after.file) or not after.position:
            raise ValueError("Give the id of a line of a document.")
        return navigation.read_next(library, after, room)
    if len(files) != 1:
        raise ValueError("Name exactly one file.")
    read = navigation.read_pages if request.kind == "page" else navigation.read_section
    return read(library, files[0], request.text)


def _query(finder: Finder, sql: str, files: Sequence[str], language: str, library: Library) -> Look:
    database = finder.database(library, files)
    try:
        result = database.run(sql, language)
    except ValueError as error:
        return Look(remark=f"{error}\n{database.description}")
    if isinstance(result, str):
        return Look(remark=result)
    passage, used, total = result
    return Look([passage], Coverage(method="query", seen=used, total=total, file=passage.file))
