"""Every error as a response: JSON that gives the cause and the fix, or a page for a browser that asked for one."""

from collections.abc import Callable

from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from copydesk.errors import ConfigError, CopydeskError
from copydesk.server.core.errors import Code, Refused
from copydesk.server.core.uploads import TOO_LARGE

STATUS: dict[Code, int] = {
    "invalid": 422,
    "bad_name": 422,
    "unreadable": 422,
    "no_token": 401,
    "other_site": 403,
    "over_cap": 403,
    "outside_project": 403,
    "not_found": 404,
    "too_large": 413,
    "failed": 500,
}
CONFLICT = 409  # for every other code: the request is sound, but not in this state of the project or the run


class Problem(BaseModel):
    code: Code
    error: str = Field(description="The cause and the fix.")


ErrorPage = Callable[[Request, Problem, int], Response]  # the pages may put one in `app.state.error_page`


def respond_to_error(request: Request, error: Exception) -> Response:
    problem = describe_error(error)
    status = STATUS.get(problem.code, CONFLICT)
    if isinstance(error, HTTPException) and problem.code == "invalid":
        status = error.status_code
    is_api = request.scope["path"].startswith(("/api/", "/openapi.json"))
    page: ErrorPage | None = getattr(request.app.state, "error_page", None)
    if page and not is_api and "text/html" in request.headers.get("accept", ""):
        response = page(request, problem, status)
    else:
        response = Response(problem.model_dump_json(), status, media_type="application/json")
    response.headers.update((isinstance(error, HTTPException) and error.headers) or {})
    if status == 401:
        response.headers["WWW-Authenticate"] = "Bearer"
    return response


def describe_error(error: Exception) -> Problem:
    code: Code = "invalid"
    match error:
        case Refused():
            code, text = error.code, str(error)
        case CopydeskError():
            code, text = "cannot" if isinstance(error, ConfigError) else "failed", str(error)
        case RequestValidationError():  # without the values, since one may be a key
            faults = [f"{'.'.join(map(str, each['loc']))}: {each['msg']}." for each in error.errors()[:10]]
            text = " ".join([*faults, "/openapi.json says what may be sent."])
        case HTTPException(status_code=413):
            code, text = "too_large", error.detail
        case HTTPException() if error.detail.startswith("Too many files"):  # the form's parser counts them first
            code, text = "too_large", TOO_LARGE
        case HTTPException():
            code = "not_found" if error.status_code == 404 else "invalid"
            text = f"{error.detail.rstrip('.')}. /openapi.json says what may be asked."
        case _:
            code, text = (
                "failed",
                f"A fault in Copydesk ({type(error).__name__}). The server's log has more. Try again.",
            )
    return Problem(code=code, error=text.encode(errors="backslashreplace").decode())
