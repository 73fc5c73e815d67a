"""Finds out what only a running server can say: where a built-in model answers, and how large a window is."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import httpx

from copydesk.config.entries import EMBEDDED
from copydesk.llm.catalog import FREE, OLLAMA, ModelInfo

SECONDS_TO_ANSWER = 3


def connect(model: ModelInfo) -> ModelInfo:
    """The local model as its server has it. A built-in one is fetched and started first."""
    if model.provider == EMBEDDED:
        from copydesk.llm.embedded import endpoint

        served = endpoint(model.model)
        bare = served.model.removeprefix("openai/")
        return replace(
            model, model=bare, address=served.base_url, key=served.api_key, context_window=served.context_window
        )
    if model.provider == OLLAMA or not model.address:
        return model
    headers = {"Authorization": f"Bearer {model.key}"} if model.key else {}
    # A server that is down or silent is for the first call to report.
    with (
        suppress(httpx.HTTPError, httpx.InvalidURL),
        httpx.Client(headers=headers, timeout=SECONDS_TO_ANSWER, trust_env=False) as http,
    ):
        api = httpx.URL(model.address)
        root = api.path.rstrip("/").removesuffix("/v1")

        def get(path: str) -> httpx.Response:
            return http.get(api.copy_with(path=root + path))

        if get("/").text == "Ollama is running":
            return model.on_ollama()
        windows = (_find_window(get(path), model.model) for path in ("/props", "/v1/models", "/api/v0/models"))
        if window := next(filter(None, windows), None):  # so it runs the model itself, and is no proxy that pays
            return replace(model, context_window=model.context_window or window, prices=model.prices or FREE)
    return model


def _find_window(response: httpx.Response, model: str) -> int | None:
    """The window with which the model is loaded, in the words of llama.cpp, vLLM or LM Studio."""
    with suppress(ValueError, AttributeError, TypeError):
        told = response.json()
        listed: dict[str, Any] = next((each for each in told.get("data", []) if each.get("id") == model), {})
        window = told.get("default_generation_settings", {}).get("n_ctx")
        return int(window or listed.get("max_model_len") or listed.get("loaded_context_length", 0)) or None
    return None
