"""What each tool does."""

import io
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import count
from typing import Any, NamedTuple

import anyio
from anyio.to_thread import run_sync
from mcp.server.session import ServerSession
from mcp.shared.context import RequestContext
from pydantic import BaseModel

from copydesk.errors import CopydeskError
from copydesk.render.markdown import to_markdown
from copydesk.report.content import Report
from copydesk.runs.usage import money
from copydesk.server.core.desk import Desk
from copydesk.server.core.errors import Refused
from copydesk.server.core.shapes import NewRun, RunState
from copydesk.server.core.uploads import Upload
from copydesk.server.mcp import shapes

DOCUMENTS_AT_A_TIME = 200
SECONDS_BETWEEN_SIGNS_OF_LIFE = 10  # a client may give up on a call that has said nothing for a minute


@dataclass(frozen=True)
class Call:
    desk: Desk
    request: RequestContext[ServerSession, Any, Any]

    async def follow(self, start: Callable[[], RunState]) -> shapes.Finished:
        """Starts a run, tells its progress and returns its result. If the call is cancelled, the run is stopped."""
        with anyio.CancelScope(shield=True):  # or a run could start with nobody to stop it
            state = await run_sync(start)
        numbers, id = count(1), state.id

        async def tell() -> None:
            if (token := self.request.meta.progressToken if self.request.meta else None) is not None:
                await self.request.session.send_progress_notification(token, next(numbers), message=_say(state))

        async def keep_telling() -> None:
            while True:
                await anyio.sleep(SECONDS_BETWEEN_SIGNS_OF_LIFE)
                await tell()

        try:
            async with anyio.create_task_group() as tasks:
                tasks.start_soon(keep_telling)
                async for latest in self.desk.runs.watch(id):
                    state = latest
                    await tell()
                tasks.cancel_scope.cancel()
        finally:
            if state.status == "running":
                with anyio.CancelScope(shield=True):
                    await run_sync(self.desk.runs.stop, id)
        if not self.desk.runs.history.has(id):  # it was refused once its files were read
            raise CopydeskError(state.error)
        return _describe(state)


async def search(call: Call, given: shapes.Search) -> shapes.Found:
    find = partial(call.desk.documents.search, given.query, given.limit, given.files)
    return shapes.Found(passages=await run_sync(find, abandon_on_cancel=True))


async def read(call: Call, given: shapes.Read) -> shapes.Contents:
    documents = call.desk.documents
    if given.file is None:
        listed, end = (await run_sync(documents.list)).documents, given.start + DOCUMENTS_AT_A_TIME
        return shapes.Contents(documents=listed[given.start : end], next=end if listed[end:] else None)
    text = await run_sync(documents.read, given.file, given.start, given.page, abandon_on_cancel=True)
    return shapes.Contents(lines=text.lines, next=text.next)


async def report(call: Call, given: shapes.WriteReport) -> shapes.Finished:
    if not given.resume:
        if not given.question:
            raise Refused("invalid", "Give a `question`, or `resume` to finish a run that was cut short.")
        return await call.follow(partial(call.desk.crew.start, NewRun(**given.model_dump(exclude={"resume"}))))
    if (state := await run_sync(call.desk.runs.get, given.resume)).status == "done":
        return _describe(state)
    return await call.follow(partial(call.desk.crew.resume, given.resume, given.max_cost))


async def ask(call: Call, given: shapes.Ask) -> shapes.Finished:
    return await call.follow(partial(call.desk.crew.ask, given.run, given.question, given.max_cost))


async def verify(call: Call, given: shapes.Verify) -> shapes.Finished:
    if (given.text is None) == (given.file is None):
        raise Refused("invalid", "Give either `text` or `file`.")
    document = Upload("text.md", io.BytesIO(given.text.encode(errors="replace"))) if given.text else str(given.file)
    return await call.follow(partial(call.desk.crew.verify, document, given.max_cost, given.files))


class Tool(NamedTuple):
    function: Callable[[Call, Any], Awaitable[BaseModel]]
    arguments: type[BaseModel]
    result: type[BaseModel] = shapes.Finished
    is_free: bool = False  # it calls no model and stores nothing


TOOLS = {
    "search": Tool(search, shapes.Search, shapes.Found, is_free=True),
    "read": Tool(read, shapes.Read, shapes.Contents, is_free=True),
    "report": Tool(report, shapes.WriteReport),
    "ask": Tool(ask, shapes.Ask),
    "verify": Tool(verify, shapes.Verify),
}


def _say(state: RunState) -> str:
    if state.reading:
        return f"Run {state.id}: reading the documents, {state.reading.done} of {state.reading.total}."
    working = ", ".join(step.name for step in state.steps if step.state != "done")
    return f"Run {state.id}: {working or state.status}. Cost so far: {money(state.cost_usd)}."


def _describe(state: RunState) -> shapes.Finished:
    if state.waiting:
        raise CopydeskError(f"The run {state.id} waits for a person's approval. Give it in `copydesk serve`.")
    if state.status != "done":
        more = " and, if it is out of money, a higher `max_cost`" if state.status == "partial" else ""
        fix = f"To go on, call `report` with resume={state.id!r}{more}."
        raise CopydeskError(f"{state.error or 'The run was stopped.'} Finished work is saved. {fix}")
    result = shapes.Finished(run=state.id, cost_usd=state.cost_usd, notes=state.notes, verdicts=state.verdicts)
    if not (report := state.report):
        result.text = "" if state.verdicts else state.text
        return result
    result.text, result.outcome, result.sentences = to_markdown(report), state.outcome, list(_sentences(report))
    result.citations = [
        shapes.Source(
            number=each.number,
            file=each.file,
            locator=each.locator,
            page=each.place.page or each.place.slide or None,
            context=each.context,
            quote=each.quote,
        )
        for each in report.citations
    ]
    return result


def _sentences(report: Report) -> Iterator[shapes.CheckedSentence]:
    for section in report.sections:
        said = [(each.text, each) for each in section.sentences]
        for table in section.tables:
            for row in table.rows:
                cells = zip(table.headers[1:], row.cells, strict=False)
                said += [(f"{row.label}, {header}: {cell.text}", cell) for header, cell in cells if cell]
        for text, each in said:
            yield shapes.CheckedSentence(section=section.heading, text=text, state=each.state, citations=each.citations)
