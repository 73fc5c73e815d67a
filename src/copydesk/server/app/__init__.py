"""The app in the browser: pages that show what the core gives, and forms that call it."""

from fastapi import APIRouter

from copydesk.server.app import assets
from copydesk.server.app.routes import ask, check, conversation, documents, history, originals, settings
from copydesk.server.app.view import show_error

__all__ = ["router", "show_error"]

router = APIRouter(include_in_schema=False)
for part in (assets, ask, documents, check, history, settings, conversation, originals):
    router.include_router(part.router)
