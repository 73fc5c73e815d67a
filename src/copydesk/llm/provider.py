"""One request to one model, through LiteLLM, with no retry of its own."""

import asyncio
import math
import os
import re
import threading
import urllib.request
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from functools import cache
from importlib import import_module
from typing import Any
from urllib.parse import parse_qsl

from copydesk.config.entries import EMBEDDED
from copydesk.llm.catalog import OLLAMA, SELF_HOSTED, ModelInfo, cost_of, estimate_tokens
from copydesk.llm.json_output import compact, strip_thinking
from copydesk.llm.provider_errors import FaultKind, ProviderFault, classify, without_keys
from copydesk.llm.request import Message

OFFLINE = {
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS": "True",
    "LITELLM_MODE": "PRODUCTION",  # or it loads a .env of its own choosing
    "LITELLM_LOG": "CRITICAL",  # its logs quote requests and errors
}
BROKEN_OFF = re.compile("malformed|missing_thought|error|insufficient|abort|recitation", re.IGNORECASE)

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


def send(model: ModelInfo, body: dict[str, Any], seconds: float) -> Future[Response]:
    """Sends one request: asynchronously, because only then does cancelling the future close the connection."""
    warm_up()
    litellm = _litellm()

    async def call() -> Response:
        try:
            arguments = body | _route(model) | _options(model, body)
            response = await litellm.acompletion(timeout=seconds, max_retries=0, drop_params=True, **arguments)
            return _read(response, model)
        except Exception as error:
            fault = classify(error, model)
        raise fault

    with _loading:
        return asyncio.run_coroutine_threadsafe(call(), _loop(os.getpid()))


def _route(model: ModelInfo) -> dict[str, Any]:
    provider = "openai" if model.provider == EMBEDDED else model.provider
    # Without a key LiteLLM would send the provider's usual one to this other address.
    key = model.key or ("none" if model.endpoint.base_url or provider == "openai" else None)
    route: dict[str, Any] = {"model": f"{provider}/{model.model}", "api_base": model.address, "api_key": key}
    if provider == "openai" and "?" in (model.address or ""):  # LiteLLM would put the path after the query
        route["client"] = _client_with_query(model.address, key, os.getpid())
    return route


@cache
def _client_with_query(address: str, key: str, process: int) -> Any:
    from openai import AsyncOpenAI

    base_url, _, query = address.partition("?")
    return AsyncOpenAI(base_url=base_url, api_key=key, default_query=dict(parse_qsl(query)), max_retries=0)


def _options(model: ModelInfo, body: dict[str, Any]) -> dict[str, Any]:
    if model.provider == OLLAMA:
        return {"num_ctx": model.context_window, "extra_body": {"truncate": False}}
    if model.vendor == "anthropic":  # the others cache a prompt's prefix unasked
        # A turn with tools sends all of itself again, so its end is worth the price of a write.
        places: list[dict[str, Any]] = [{"role": "system"}, *([{"index": -1}] if "tools" in body else [])]
        return {"cache_control_injection_points": [{"location": "message"} | place for place in places]}
    if "reasoning_effort" in body and not model.tiers:  # LiteLLM drops it for a model that its table lacks
        return {"allowed_openai_params": ["reasoning_effort"]}
    return {}


@cache
def _litellm() -> Any:
    for name, value in OFFLINE.items():
        os.environ.setdefault(name, value)
    import litellm

    for module in ("openai.resources", "httpcore"):  # or the first request would wait for them
        import_module(module)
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
    elif BROKEN_OFF.search(native_finish):
        fault = ProviderFault("garbled", f"'{model.name}' broke off its reply ({native_finish}).", "Try another model.")
    elif finish == "content_filter":
        # Gemini also stops, by chance, a reply that recites its sources, and LiteLLM does not say which it was.
        kind: FaultKind = "garbled" if model.vendor == "google" else "refused"
        fault = ProviderFault(kind, f"The content filter of '{model.name}' stopped its reply.", "Try another model.")
    tokens = _tokens(getattr(response, "usage", None), message)
    cost = None if model.provider in SELF_HOSTED else _reported_cost(response)
    if cost is None and tokens and model.prices:
        # LiteLLM's figure knows of price tiers and cache writes, but not of the user's own prices.
        listed = None if model.endpoint.prices else response._hidden_params.get("response_cost")
        plain = cost_of(model.prices, tokens["prompt_tokens"], tokens["completion_tokens"], tokens["cached_tokens"])
        cost = Decimal(f"{listed:.12f}") if _dollars(listed) and plain else plain
    return Response(message, finish == "length", fault, tokens, cost)


def _reported_cost(response: Any) -> Decimal | None:
    """What the provider says that it billed: in `usage`, as OpenRouter does, or in the header of LiteLLM's proxy."""
    usage = response.usage.model_dump() if getattr(response, "usage", None) else {}
    if (cost := _dollars(usage.get("cost"))) is None:
        headers = response._hidden_params.get("additional_headers") or {}
        return _dollars(headers.get("llm_provider-x-litellm-response-cost")) or None  # its 0 means unknown
    # With the user's own key, `cost` is only the reseller's fee.
    upstream = usage.get("is_byok") and _dollars((usage.get("cost_details") or {}).get("upstream_inference_cost"))
    return cost + (upstream or 0)


def _dollars(value: Any) -> Decimal | None:
    with suppress(TypeError, ValueError):
        return Decimal(str(float(value))) if 0 <= float(value) < math.inf else None
    return None


def _tokens(usage: Any, message: Message) -> dict[str, int] | None:
    if not usage or not (usage.prompt_tokens or usage.completion_tokens):
        return None
    # Some providers count thinking only in the total, and local servers do not count it apart.
    output = max(usage.completion_tokens, usage.total_tokens - usage.prompt_tokens)
    thought = getattr(usage.completion_tokens_details, "reasoning_tokens", 0) or 0
    text = message.get("content") or ""
    if not thought and (message.get("reasoning_content") or strip_thinking(text) != text):
        thought = max(output - estimate_tokens(strip_thinking(text) + compact(message.get("tool_calls", ""))), 1)
    return {
        "prompt_tokens": usage.prompt_tokens,
        "completion_tokens": output,
        "cached_tokens": getattr(usage.prompt_tokens_details, "cached_tokens", 0) or 0,
        "reasoning_tokens": thought,
    }
