"""The model, and the app's language."""

from typing import Annotated, Literal, NamedTuple

from fastapi import APIRouter, Form, Response

from copydesk.llm.catalog import BUILT_IN_MODELS
from copydesk.server.app.view import LANGUAGE_COOKIE, TheView, View
from copydesk.server.core.desk import Desk
from copydesk.server.core.shapes import ModelChoice, Trial
from copydesk.server.routing import TheDesk

A_YEAR = 365 * 24 * 3600


class Provider(NamedTuple):
    name: str
    example: str  # one of its models


PROVIDERS = {
    "openai": Provider("OpenAI", "gpt-4.1"),
    "anthropic": Provider("Anthropic", "claude-sonnet-5-5"),
    "gemini": Provider("Google Gemini", "gemini-flash-latest"),
    "deepseek": Provider("DeepSeek", "deepseek-v4-pro"),
    "mistral": Provider("Mistral", "mistral-large-latest"),
    "groq": Provider("Groq", "openai/gpt-oss-120b"),
    "openrouter": Provider("OpenRouter", "openai/gpt-4.1"),
    "azure": Provider("Azure OpenAI", "gpt-4.1"),
    "ollama": Provider("Ollama", "qwen3"),
}

router = APIRouter()


@router.get("/model")
def show_model(desk: TheDesk, view: TheView) -> Response:
    return _show(desk, view)


@router.post("/model")
def choose_model(
    desk: TheDesk,
    view: TheView,
    kind: Annotated[str, Form(max_length=40)],
    provider: Annotated[str, Form(max_length=40)] = "",
    name: Annotated[str, Form(max_length=150)] = "",
    key: Annotated[str, Form(max_length=4000)] = "",
    base_url: Annotated[str, Form(max_length=2000)] = "",
) -> Response:
    """Saves the choice and tries it. An empty key keeps the saved one, as an address that was left alone does."""
    if kind in BUILT_IN_MODELS:
        choice = ModelChoice(model=kind)
    else:
        before, name = desk.model.get(), name.strip()
        is_kept = _split(before.model)[0] == provider and base_url == (before.base_url or "")
        is_whole = not provider or (name.startswith(f"{provider}/") and provider != "openrouter")
        model = name if is_whole else f"{provider}/{name}"
        choice = ModelChoice(model=model, key=key.strip() or None, base_url=None if is_kept else base_url)
    desk.model.choose(choice)
    return _show(desk, view, desk.model.try_out())


@router.post("/model/try")
def try_model(desk: TheDesk, view: TheView) -> Response:
    return _show(desk, view, desk.model.try_out())


@router.post("/model/forget")
def remove_key(desk: TheDesk, view: TheView) -> Response:
    desk.model.choose(ModelChoice(model=desk.model.get().model, key=""))
    return view.go("/model")


@router.post("/language")
def choose_language(
    view: TheView,
    language: Annotated[Literal["en", "vi"], Form()],
    back: Annotated[str, Form(pattern=r"^/([^/\\\s][!-~]*)?$")] = "/",
) -> Response:
    response = view.go(back)
    response.set_cookie(LANGUAGE_COOKIE, language, max_age=A_YEAR, httponly=True, samesite="strict")
    return response


def _show(desk: Desk, view: View, trials: list[Trial] | None = None) -> Response:
    model = desk.model.get()
    is_built_in = model.model in BUILT_IN_MODELS
    provider, name = ("openai", PROVIDERS["openai"].example) if is_built_in else _split(model.model)
    kind = model.model if is_built_in else "hosted"
    values = {"kind": kind, "provider": provider, "name": name, "providers": PROVIDERS}
    return view.show("model.html", 200, model=model, trials=trials or [], here="/model", **values)


def _split(model: str) -> tuple[str, str]:
    """Its provider and its name there. With any other provider, the name stays whole."""
    provider, _, name = model.partition("/")
    return (provider, name) if name and provider in PROVIDERS else ("", model)
