"""The ASGI application: the API and the pages, behind the guards."""

from importlib.metadata import version

from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from copydesk.errors import CopydeskError
from copydesk.server import api
from copydesk.server import app as pages
from copydesk.server.core.desk import Desk
from copydesk.server.guards import Access, Guards
from copydesk.server.problems import respond_to_error


def make_application(desk: Desk, access: Access) -> FastAPI:
    # FastAPI's own pages of documentation load scripts from the network.
    app = FastAPI(title="Copydesk", version=version("copydesk"), docs_url=None, redoc_url=None, redirect_slashes=False)
    app.state.desk = desk
    app.add_middleware(Guards, access=access)
    for kind in (CopydeskError, RequestValidationError, HTTPException, Exception):
        app.add_exception_handler(kind, respond_to_error)
    app.include_router(api.router)
    app.include_router(pages.router)
    app.state.error_page = pages.show_error
    return app
