"""The routes for the project's documents."""

from typing import Annotated, Any

from fastapi import APIRouter, File, Query, Response, UploadFile
from pydantic import BaseModel, Field

from copydesk.server.core.shapes import DocumentList, DocumentText, FoundPassage, Name
from copydesk.server.core.uploads import MAX_UPLOAD_FILES, MAX_UPLOAD_MB
from copydesk.server.routing import TheDesk, send_original, take_upload

router = APIRouter(tags=["documents"])

ANY_FILE: dict[int | str, dict[str, Any]] = {200: {"content": {"*/*": {}}}}
PICTURE: dict[int | str, dict[str, Any]] = {200: {"content": {"image/png": {}}}}
Page = Annotated[int | None, Query(ge=1, le=10**6)]
Lines = Annotated[list[int] | None, Query(description="Mark only these: a sentence's `lines`.")]
_FILES = f"At most {MAX_UPLOAD_FILES:,} files and {MAX_UPLOAD_MB} MB. A name may have folders: `2026/report.pdf`."


class Uploaded(BaseModel):
    stored: list[str] = Field(description="Their names. Hidden files, and those that a run wrote, are left out.")


@router.get("/documents")
def list_documents(desk: TheDesk) -> DocumentList:
    """Every document, with whether it has been read and why not. Ask again while `reading` is set."""
    return desk.documents.list()


@router.post("/documents", status_code=201)
def upload_documents(
    desk: TheDesk, files: Annotated[list[UploadFile], File(description=_FILES)], overwrite: bool = False
) -> Uploaded:
    """Stores all the files or none. If a name is taken, that is a 409 unless `overwrite` is set."""
    return Uploaded(stored=desk.documents.add([take_upload(file) for file in files], overwrite))


@router.get("/documents/{name:path}")
def read_document(
    desk: TheDesk,
    name: str,
    start: Annotated[int, Query(ge=0, le=10**9, description="The `next` of the part before.")] = 0,
    page: Annotated[int | None, Query(ge=1, description="Begin at this page or slide.")] = None,
) -> DocumentText:
    """Its lines as the crew sees them, a few pages at a time."""
    return desk.documents.read(name, start, page)


@router.delete("/documents/{name:path}", status_code=204)
def remove_document(desk: TheDesk, name: str) -> None:
    """Deletes the file."""
    desk.documents.remove(name)


@router.get("/originals/{name:path}", response_class=Response, responses=ANY_FILE)
def get_original(desk: TheDesk, name: str) -> Response:
    """The file itself."""
    return send_original(desk.documents.path(name))


@router.get("/pages/{name:path}", response_class=Response, responses=PICTURE)
def get_page(desk: TheDesk, name: str, page: Page = 1) -> Response:
    """A picture of one page of a PDF."""
    return Response(desk.files.page(name, page or 1), media_type="image/png")


@router.get("/runs/{id}/citations/{number}/page", response_class=Response, responses=PICTURE)
def get_cited_page(desk: TheDesk, id: str, number: int, page: Page = None, lines: Lines = None) -> Response:
    """A picture of the PDF's page on which the citation begins, or of `page`, with the cited lines marked."""
    return Response(desk.files.cited_page(id, number, page, lines or ()), media_type="image/png")


@router.get("/runs/{id}/citations/{number}/original", response_class=Response, responses=ANY_FILE)
def get_cited_original(desk: TheDesk, id: str, number: int) -> Response:
    """The file that the citation is from."""
    return send_original(desk.documents.path(desk.files.source(id, desk.files.citation(id, number).file)))


@router.get("/search")
def search_documents(
    desk: TheDesk,
    query: Annotated[str, Query(max_length=2000)],
    limit: Annotated[int, Query(ge=1, le=100)] = 5,
    files: Annotated[list[Name] | None, Query(description="Names, folders or patterns.")] = None,
) -> list[FoundPassage]:
    """The passages that match the query's words best. No model is called."""
    return desk.documents.search(query, limit, files)
