"""One request to one model, through LiteLLM, with no retry of its own."""

import asyncio
import os
import re
import threading
import urllib.request
from concurrent.futures import Future
from dataclasses import dataclass
from decimal import Decimal
from functools import cache
from typing import Any

from copydesk.llm.catalog import OLLAMA, ModelInfo, cost_of
from copydesk.llm.provider_errors import ProviderFault, classify, without_keys
from copydesk.llm.request import Message

OFFLINE = {
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS": "True",
    "LITELLM_MODE": "PRODUCTION",  # or it loads a .env of its own choosing
    "LITELLM_LOG": "CRITICAL",  # its logs quote requests and errors
}
BROKEN_OFF = re.compile("malformed|missing_thought|error|insufficient|abort", re.IGNORECASE)

_loading = threading.Lock()


@dataclass(frozen=True)
class Response:
    message: Message
    cut: bool
    fault: ProviderFault | None  # why it is unusable, though paid for
    tokens: dict[str, int] | None  # None: the provider did not say
    cost: Decimal | None


def warm_up() -> None:
    """Imports LiteLLM, which takes seconds."""
    with _loading:
        _litellm()


def keep_loopback_from_proxies() -> None:
    """Exempts this machine from the user's HTTP proxy, or LiteLLM would send it what is meant for a local model."""
    proxies = urllib.request.getproxies()
    exempt = [host.strip() for host in proxies.get("no", "").split(",") if host.strip()]
    if proxies and (missing := [host for host in ("127.0.0.1", "localhost", "::1") if host not in exempt]):
        # All of them, since any such variable hides the proxies that the operating system names.
        proxies["no"] = "*" if "*" in exempt else ",".join(exempt + missing)
        os.environ.update({f"{scheme}_proxy": value for scheme, value in proxies.items()})


def send(model: ModelInfo, body: dict[str, Any], key: str | None, seconds: float) -> Future[Response]:
    """Sends one request: asynchronously, because only then does cancelling the future close the connection."""
    warm_up()
    litellm = _litellm()
    provider = "openai" if model.provider == "embedded" else model.provider
    if model.provider == OLLAMA:
        body = body | {"num_ctx": model.context_window, "extra_body": {"truncate": False}}
    if model.provider == "anthropic":  # the others cache a prompt's prefix unasked
        body = body | {"cache_control_injection_points": [{"location": "message", "role": "system"}]}

    async def call() -> Response:
        try:
            response = await litellm.acompletion(
                model=f"{provider}/{model.model}",
                api_base=model.address,
                # Without a key LiteLLM would send the provider's usual one to this other address.
                api_key=key or ("none" if model.endpoint.base_url or model.provider == "openai" else None),
                timeout=seconds,
                max_retries=0,
                drop_params=True,
                **body,
            )
            return _read(response, model)
        except Exception as error:
            fault = classify(error, model)
        raise fault

    with _loading:
        return asyncio.run_coroutine_threadsafe(call(), _loop(os.getpid()))


@cache
def _litellm() -> Any:
    for name, value in OFFLINE.items():
        os.environ.setdefault(name, value)
    import litellm

    litellm.suppress_debug_info = True
    litellm.disable_hf_tokenizer_download = True
    litellm.disable_aiohttp_transport = True  # its sessions complain at exit
    return litellm


@cache
def _loop(process: int) -> asyncio.AbstractEventLoop:
    """The event loop: one for each process, since its thread does not survive a fork."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True, name="models").start()
    return loop


def _read(response: Any, model: ModelInfo) -> Response:
    choice = response.choices[0].model_dump(exclude_none=True) if response.choices else {}
    message, finish = choice.get("message", {}), choice.get("finish_reason")
    refusal = message.get("provider_specific_fields", {}).pop("refusal", None)
    native_finish = choice.get("provider_specific_fields", {}).get("native_finish_reason", "")
    fault = None
    if refusal:
        words = without_keys(refusal, model)[:300]
        fault = ProviderFault(
            "refused", f"'{model.name}' declined to answer: {words}", "Reword the task, or change model."
        )
    elif finish == "content_filter":
        fault = ProviderFault(
            "refused", f"The content filter of '{model.name}' stopped its reply.", "Try another model."
        )
    elif BROKEN_OFF.search(native_finish):
        fault = ProviderFault(
            "bad_response", f"'{model.name}' broke off its reply ({native_finish}).", "Try another model."
        )
    tokens = _tokens(getattr(response, "usage", None))
    cost = None
    if tokens and model.prices:
        # LiteLLM's figure knows of price tiers and cache writes, but not of the user's own prices.
        listed = None if model.endpoint.prices else response._hidden_params.get("response_cost")
        plain = cost_of(model.prices, tokens["prompt_tokens"], tokens["completion_tokens"], tokens["cached_tokens"])
        cost = Decimal(f"{listed:.12f}") if listed and plain else plain
    return Response(message, finish == "length", fault, tokens, cost)


def _tokens(usage: Any) -> dict[str, int] | None:
    if not usage or not (usage.prompt_tokens or usage.completion_tokens):
        return None
    return {
        "prompt_tokens": usage.prompt_tokens,
        # Some providers count thinking only in the total.
        "completion_tokens": max(usage.completion_tokens, usage.total_tokens - usage.prompt_tokens),
        "cached_tokens": getattr(usage.prompt_tokens_details, "cached_tokens", 0) or 0,
        "reasoning_tokens": getattr(usage.completion_tokens_details, "reasoning_tokens", 0) or 0,
    }
