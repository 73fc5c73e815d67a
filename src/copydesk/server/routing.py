"""What the API's routes and the pages' share."""

from pathlib import Path
from typing import Annotated

from fastapi import Depends, Request, UploadFile
from starlette.responses import FileResponse, Response

from copydesk.server.core.desk import Desk
from copydesk.server.core.files import Download
from copydesk.server.core.uploads import Upload

# What a browser shows without running any of it. Every other original is only offered for saving.
_SHOWN = {
    ".pdf": "application/pdf",
    **{f".{name}": f"image/{name}" for name in ("png", "jpeg", "webp", "bmp")},
    ".jpg": "image/jpeg",
    **dict.fromkeys([".txt", ".text", ".md", ".markdown", ".rst", ".log"], "text/plain; charset=utf-8"),
}
_INERT = {"Content-Security-Policy": "sandbox; default-src 'none'; frame-ancestors 'self'"}


async def _find_desk(request: Request) -> Desk:
    desk: Desk = request.app.state.desk
    return desk


TheDesk = Annotated[Desk, Depends(_find_desk)]


def take_upload(file: UploadFile) -> Upload:
    return Upload((file.filename or "").replace("%22", '"'), file.file)  # a form's one escape for a printable sign


def send_original(path: Path) -> Response:
    """A document as it is. Whatever it holds, it cannot run as the app."""
    shown = _SHOWN.get(path.suffix.lower())
    return FileResponse(
        path,
        media_type=shown or "application/octet-stream",
        filename=path.name.encode(errors="replace").decode(),
        content_disposition_type="inline" if shown else "attachment",
        headers=None if shown == "application/pdf" else _INERT,  # a sandbox would block the browser's PDF viewer
    )


def send_download(download: Download) -> Response:
    headers = _INERT | {"Content-Disposition": f'attachment; filename="{download.name}"'}
    return Response(download.content, media_type=download.media_type, headers=headers)
