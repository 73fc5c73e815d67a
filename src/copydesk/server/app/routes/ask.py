"""The first page, where a question is asked."""

from typing import Annotated

from fastapi import APIRouter, Form, Response

from copydesk.config.entries import Process
from copydesk.language import NAMES
from copydesk.report.settings import DEFAULT_WORDS
from copydesk.server.app.view import TheView
from copydesk.server.core.errors import Refused
from copydesk.server.core.shapes import Cost, Language, Length, NewRun, Words
from copydesk.server.routing import TheDesk

RECENT = 5
LENGTHS = {"short": DEFAULT_WORDS // 3, "long": DEFAULT_WORDS * 2, "longest": DEFAULT_WORDS * 4}

router = APIRouter()


@router.get("/")
def show_question_form(desk: TheDesk, view: TheView, again: str = "") -> Response:
    """`again` is a run whose question is to be asked anew."""
    return view.show(
        "ask.html",
        question=desk.runs.get(again).question if again else "",
        listing=desk.documents.list(),
        model=desk.model.get(),
        cap=desk.crew.cap(),
        recent=desk.runs.page(RECENT).runs,
        lengths=LENGTHS,
        report_languages=sorted(NAMES, key=lambda code: (code not in ("en", "vi"), view.say.language_name(code))),
    )


@router.post("/runs")
def start_run(
    desk: TheDesk,
    view: TheView,
    question: Annotated[Words, Form()],
    words: Annotated[Length, Form()] = None,
    language: Annotated[Language, Form()] = None,
    process: Annotated[Process | None, Form()] = None,
    max_cost: Annotated[Cost, Form()] = None,
    scope: Annotated[str, Form()] = "all",
    files: Annotated[list[str] | None, Form()] = None,
    approve_plan: Annotated[bool, Form()] = False,
) -> Response:
    order = NewRun(
        question=question.replace("\r\n", "\n"),
        words=words,
        language=language,
        process=process,
        max_cost=max_cost,
        files=read_choice(scope, files),
        approve_plan=approve_plan,
    )
    return view.go_to_run(desk.crew.start(order).id)


def read_choice(scope: str, files: list[str] | None) -> list[str] | None:
    """The documents that were ticked, or None for all."""
    if scope != "all" and not files:
        raise Refused("invalid", "No document was chosen. Tick at least one, or use them all.")
    return None if scope == "all" else files
