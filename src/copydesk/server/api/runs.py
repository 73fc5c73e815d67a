"""The routes for runs."""

from collections.abc import AsyncIterator
from typing import Annotated

from fastapi import APIRouter, Form, Query, Response, UploadFile
from sse_starlette import EventSourceResponse, ServerSentEvent

from copydesk.server.core.files import MEDIA_TYPES
from copydesk.server.core.shapes import (
    Approval,
    Cost,
    Files,
    Format,
    NewRun,
    Order,
    Request,
    RunEntry,
    RunList,
    RunProgress,
    RunState,
)
from copydesk.server.routing import TheDesk, send_download, take_upload

router = APIRouter(tags=["runs"])

_CHECKED = {"title", "language", "sections", "citations"}


class Spending(Order):
    max_cost: Cost = None


class Question(Spending):
    question: Request


class Instruction(Spending):
    instruction: Request


@router.get("/runs")
def list_runs(
    desk: TheDesk,
    limit: Annotated[int, Query(ge=1, le=1000)] = 50,
    offset: Annotated[int, Query(ge=0)] = 0,
    words: Annotated[str, Query(max_length=200, description="Only runs whose question or title has these.")] = "",
) -> RunList:
    """The run folders, the latest first."""
    return desk.runs.page(limit, offset, words)


@router.post("/runs", status_code=201)
def start_run(desk: TheDesk, order: NewRun) -> RunState:
    """Starts a report, and returns as soon as it has begun."""
    return desk.crew.start(order)


@router.post("/verify", status_code=201)
def verify_document(
    desk: TheDesk, file: UploadFile, max_cost: Annotated[Cost, Form()] = None, files: Annotated[Files, Form()] = None
) -> RunState:
    """Starts a run that checks each claim of the file against the documents. The file does not join them."""
    return desk.crew.verify(take_upload(file), max_cost, files)


@router.get("/runs/{id}")
def get_run(desk: TheDesk, id: str) -> RunState:
    return desk.runs.get(id)


@router.get("/runs/{id}/events", response_class=Response, responses={200: {"content": {"text/event-stream": {}}}})
def watch_run(desk: TheDesk, id: str) -> Response:
    """Server-sent events, each with the whole of its state as JSON, so a client that reconnects has missed nothing.

    - `progress`: the run, without its report.
    - `sections`: the `title`, `language`, `sections` and `citations` that have been checked so far.
    - `end`: as `progress`, once the run is no longer `running`. The stream then closes.
    """
    desk.runs.get(id)
    return EventSourceResponse(_tell_changes(desk.runs.watch(id)))


@router.post("/runs/{id}/stop")
def stop_run(desk: TheDesk, id: str) -> RunState:
    """Stops it, and saves what it has finished."""
    return desk.runs.stop(id)


@router.post("/runs/{id}/resume")
def resume_run(desk: TheDesk, id: str, order: Spending | None = None) -> RunState:
    """Goes on with it. Nothing is paid for twice, and what it has spent counts against `max_cost`."""
    return desk.crew.resume(id, order.max_cost if order else None)


@router.post("/runs/{id}/approve")
def approve_plan(desk: TheDesk, id: str, approval: Approval | None = None) -> RunState:
    """Accepts, edits or comments on the text that is `waiting`, and goes on."""
    return desk.crew.approve(id, approval or Approval())


@router.post("/runs/{id}/ask", status_code=201)
def ask_follow_up(desk: TheDesk, id: str, order: Question) -> RunState:
    """Starts a new run that answers a further question."""
    return desk.crew.ask(id, order.question, order.max_cost)


@router.post("/runs/{id}/revise", status_code=201)
def revise_report(desk: TheDesk, id: str, order: Instruction) -> RunState:
    """Starts a new run that changes the report."""
    return desk.crew.revise(id, order.instruction, order.max_cost)


@router.get("/runs/{id}/conversation")
def get_conversation(desk: TheDesk, id: str) -> list[RunEntry]:
    """The first run of its conversation, then every question and revision that follows from that."""
    return desk.runs.conversation(id)


@router.get(
    "/runs/{id}/report.{format}",
    response_class=Response,
    responses={200: {"content": {media_type.partition(";")[0]: {} for media_type in MEDIA_TYPES.values()}}},
)
def download_report(desk: TheDesk, id: str, format: Format) -> Response:
    """The file to send."""
    return send_download(desk.files.report(id, format))


async def _tell_changes(states: AsyncIterator[RunState]) -> AsyncIterator[ServerSentEvent]:
    told: dict[str, str] = {}
    async for state in states:
        events = {"sections": state.report.model_dump_json(include=_CHECKED)} if state.report else {}
        name = "progress" if state.status == "running" else "end"
        events[name] = state.model_dump_json(include=set(RunProgress.model_fields))
        for name, data in events.items():
            if told.get(name) != data:
                yield ServerSentEvent(data, event=name)
        told |= events
