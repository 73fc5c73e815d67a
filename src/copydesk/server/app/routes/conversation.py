"""A run with all that follows from it, and what a person can do to each."""

from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Form, Request, Response
from starlette.datastructures import FormData

from copydesk.server.app.plan_form import read_approval
from copydesk.server.app.turns import Conversation
from copydesk.server.app.view import TheView
from copydesk.server.core.shapes import Cost, Format, Words
from copydesk.server.routing import TheDesk, send_download

router = APIRouter(prefix="/runs/{id}")


async def _read_form(request: Request) -> FormData:
    return await request.form()


@router.get("")
def show_conversation(desk: TheDesk, view: TheView, id: str) -> Response:
    states = [desk.runs.get(entry.id) for entry in desk.runs.conversation(id)]
    statuses = {state.status for state in states}
    return view.show(
        "conversation.html",
        conversation=Conversation(states, view),
        opened=id,
        cap=desk.crew.cap() if "partial" in statuses else None,
        listing=desk.documents.list() if "waiting" in statuses else None,
        model=desk.model.get() if "waiting" in statuses else None,
    )


@router.post("/stop")
def stop_run(desk: TheDesk, view: TheView, id: str) -> Response:
    return view.go_to_run(desk.runs.stop(id).id)


@router.post("/resume")
def resume_run(desk: TheDesk, view: TheView, id: str, max_cost: Annotated[Cost, Form()] = None) -> Response:
    return view.go_to_run(desk.crew.resume(id, max_cost).id)


@router.post("/approve")
def answer_waiting(desk: TheDesk, view: TheView, id: str, form: Annotated[FormData, Depends(_read_form)]) -> Response:
    return view.go_to_run(desk.crew.approve(id, read_approval(form)).id)


@router.post("/follow-up/{kind}")
def follow_up(
    desk: TheDesk, view: TheView, id: str, kind: Literal["ask", "revise"], request: Annotated[Words, Form()]
) -> Response:
    start = desk.crew.ask if kind == "ask" else desk.crew.revise
    return view.go_to_run(start(id, request.replace("\r\n", "\n")).id)


@router.get("/report.{format}")
def download_report(desk: TheDesk, id: str, format: Format) -> Response:
    return send_download(desk.files.report(id, format))
