"""Checking a document that someone else wrote."""

from typing import Annotated

from fastapi import APIRouter, Form, Response, UploadFile

from copydesk.server.app.routes.ask import read_choice
from copydesk.server.app.view import TheView
from copydesk.server.core.errors import Refused
from copydesk.server.core.shapes import Cost
from copydesk.server.core.uploads import MAX_UPLOAD_MB
from copydesk.server.routing import TheDesk, take_upload

router = APIRouter()


@router.get("/check")
def show_check_form(desk: TheDesk, view: TheView) -> Response:
    listing, model = desk.documents.list(), desk.model.get()
    return view.show("check.html", listing=listing, model=model, cap=desk.crew.cap(), megabytes=MAX_UPLOAD_MB)


@router.post("/check")
def start_check(
    desk: TheDesk,
    view: TheView,
    file: UploadFile | None = None,
    name: Annotated[str, Form()] = "",
    max_cost: Annotated[Cost, Form()] = None,
    scope: Annotated[str, Form()] = "all",
    files: Annotated[list[str] | None, Form()] = None,
) -> Response:
    """It checks the `file` that is sent, or else the document with that `name`."""
    document = take_upload(file) if file and file.filename else name
    if not document:
        raise Refused("invalid", "No document was given. Choose the file to check.")
    return view.go_to_run(desk.crew.verify(document, max_cost, read_choice(scope, files)).id)
