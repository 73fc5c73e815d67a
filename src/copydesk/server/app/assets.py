"""The styles and scripts. Their address has a hash of them all, so a browser keeps them until they change."""

import hashlib
from functools import cache
from pathlib import Path

from fastapi import APIRouter, HTTPException, Response

from copydesk.render.html import PAGE

STATIC = Path(__file__).with_name("static")
FOR_GOOD = {"Cache-Control": "private, max-age=31536000, immutable"}

_MEDIA_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}

router = APIRouter()


@cache
def load_assets() -> dict[str, str]:
    """By name. The report page's styles are a layer under the app's, which therefore win whatever their selectors."""
    files = {path.name: path.read_text(encoding="utf-8") for path in [*sorted(STATIC.iterdir()), PAGE / "page.js"]}
    shared = "".join((PAGE / name).read_text(encoding="utf-8") for name in ("page.css", "run.css"))
    own = "".join(files.pop(name) for name in ("frame.css", "forms.css", "pages.css", "conversation.css"))
    return files | {"app.css": f"@layer report {{\n{shared}}}\n{own}"}


@cache
def locate_assets() -> str:
    return f"/static/{hashlib.sha256(repr(load_assets()).encode()).hexdigest()[:12]}"


@router.get("/static/{version}/{name}")
async def send_asset(name: str) -> Response:
    if name not in load_assets():
        raise HTTPException(404)
    return Response(load_assets()[name], media_type=_MEDIA_TYPES[Path(name).suffix], headers=FOR_GOOD)
