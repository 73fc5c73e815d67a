"""Answering one request: a template in the reader's language, the way to the next page, or an error."""

import secrets
from functools import partial
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import quote

import jinja2
from fastapi import Depends, Request, Response
from markupsafe import Markup

from copydesk.language import wording
from copydesk.render.html import TEMPLATES as REPORT_TEMPLATES
from copydesk.render.translation import translate_places
from copydesk.server.app.assets import load_assets, locate_assets
from copydesk.server.app.explanations import describe_cause, describe_reason, explain
from copydesk.server.app.wording import LANGUAGES, Wording, choose_language
from copydesk.server.problems import Problem

LANGUAGE_COOKIE = "copydesk-language"
# The app's own come first, so its original.html stands in for the report page's.
TEMPLATES = REPORT_TEMPLATES.overlay(
    loader=jinja2.ChoiceLoader(
        [jinja2.FileSystemLoader(Path(__file__).with_name("templates")), REPORT_TEMPLATES.loader or jinja2.BaseLoader()]
    ),
    auto_reload=False,
)


class View:
    def __init__(self, request: Request) -> None:
        self._request = request
        self.root: str = request.state.root  # what every address on a page starts with
        chosen = request.cookies.get(LANGUAGE_COOKIE, "")
        self.say = Wording(choose_language(chosen, request.headers.get("accept-language", "")))

    def show(self, template: str, status: int = 200, **values: Any) -> Response:
        say, request = self.say, self._request
        here = f"{address(request.scope['path'])}?{request.url.query}".removesuffix("?")
        shared: dict[str, Any] = {
            "say": say,
            "language": say.language,
            "languages": LANGUAGES,
            "words": wording(say.language),
            "root": self.root,
            "static": self.root + locate_assets(),
            "here": here if request.method == "GET" else "/",
            "address": address,
            "describe_places": partial(translate_places, language=say.language),
        }
        for helper in (explain, describe_cause, describe_reason):
            shared[helper.__name__] = partial(helper, say=say)
        page = TEMPLATES.get_template(template).render(shared | values)
        return Response(page.encode(errors="replace"), status, media_type="text/html")

    def go(self, location: str) -> Response:
        """The page's script goes there itself: a redirect would have it fetch the page twice."""
        status = 204 if "x-requested-with" in self._request.headers else 303
        return Response(status_code=status, headers={"Location": self.root + location})

    def go_to_run(self, id: str) -> Response:
        return self.go(address("/runs", id))


async def _make_view(request: Request) -> View:
    return View(request)


TheView = Annotated[View, Depends(_make_view)]


def address(*parts: object) -> str:
    return quote("/".join(map(str, parts)), errors="replace")


def show_error(request: Request, problem: Problem, status: int) -> Response:
    view = View(request)
    explanation = explain(problem.error, view.say, problem.code)
    if problem.code not in ("no_token", "other_site"):
        return view.show("error.html", status, problem=explanation, code=problem.code)
    # Whoever is not let in cannot fetch the styles either.
    styles, nonce = Markup(load_assets()["app.css"]), secrets.token_urlsafe()
    response = view.show("locked.html", status, problem=explanation, code=problem.code, styles=styles, nonce=nonce)
    response.headers["Content-Security-Policy"] = (
        f"default-src 'none'; style-src 'unsafe-inline'; script-src 'nonce-{nonce}'; frame-ancestors 'none'"
    )
    return response
