"""The HTTP API."""

from fastapi import APIRouter, Security
from fastapi.security import HTTPBearer

from copydesk.server.api import documents, model, runs
from copydesk.server.problems import Problem

router = APIRouter(
    prefix="/api",
    dependencies=[Security(HTTPBearer(auto_error=False))],  # for the description: the guards do the checking
    responses={status: {"model": Problem, "description": "The cause and the fix."} for status in ("4XX", 422, 500)},
    generate_unique_id_function=lambda route: route.name,
)
for part in (documents, runs, model):
    router.include_router(part.router)
