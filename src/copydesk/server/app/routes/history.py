"""The list of runs."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from copydesk.server.app.view import TheView
from copydesk.server.routing import TheDesk

RUNS_A_PAGE = 30

router = APIRouter()


@router.get("/history")
def show_history(desk: TheDesk, view: TheView, find: str = "", start: Annotated[int, Query(ge=0)] = 0) -> Response:
    found = desk.runs.page(RUNS_A_PAGE, start, find)
    return view.show("history.html", runs=found.runs, total=found.total, find=find, start=start, step=RUNS_A_PAGE)
