"""Adding, listing, reading and removing documents."""

from typing import Annotated

from fastapi import APIRouter, Form, Query, Response, UploadFile

from copydesk.language import without_accents
from copydesk.server.app.passages import lay_out_passages
from copydesk.server.app.view import TheView
from copydesk.server.core.uploads import MAX_UPLOAD_MB
from copydesk.server.routing import TheDesk, take_upload

DOCUMENTS_A_PAGE = 100

Start = Annotated[int, Query(ge=0, le=10**9)]

router = APIRouter()


@router.get("/documents")
def show_documents(desk: TheDesk, view: TheView, find: str = "", start: Start = 0) -> Response:
    """Those that need their owner come first."""
    listing, wanted = desk.documents.list(), without_accents(find).split()
    found = [each for each in listing.documents if all(word in without_accents(each.name) for word in wanted)]
    found.sort(key=lambda each: ("unreadable", "reading", "read").index(each.state))
    return view.show(
        "documents.html",
        listing=listing,
        shown=found[start : start + DOCUMENTS_A_PAGE],
        total=len(found),
        find=find,
        start=start,
        step=DOCUMENTS_A_PAGE,
        megabytes=MAX_UPLOAD_MB,
    )


@router.post("/documents")
def add_documents(
    desk: TheDesk, view: TheView, files: list[UploadFile], overwrite: Annotated[bool, Form()] = False
) -> Response:
    desk.documents.add([take_upload(file) for file in files], overwrite)
    return view.go("/documents")


@router.post("/documents/remove")
def remove_document(desk: TheDesk, view: TheView, name: Annotated[str, Form()]) -> Response:
    desk.documents.remove(name)
    return view.go("/documents")


@router.get("/documents/{name:path}")
def show_document(desk: TheDesk, view: TheView, name: str, start: Start = 0, page: Start = 0) -> Response:
    excerpt = desk.excerpts.read(name, start, page)
    entry = next((each for each in desk.documents.list().documents if each.name == name), None)
    laid_out = lay_out_passages(excerpt, view.say.language)
    return view.show("document.html", name=name, entry=entry, excerpt=excerpt, laid_out=laid_out)
