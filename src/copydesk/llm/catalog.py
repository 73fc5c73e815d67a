"""What is known of a model before it is called. Quick to import, since `copydesk check` reads it."""

import ipaddress
import json
import re
import string
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from copydesk.config.spec import EMBEDDED, Endpoint, Limits, Prices, Spec
from copydesk.errors import ConfigError

DEFAULT_LIMITS = Limits(max_cost=Decimal(5), max_tokens=5_000_000, timeout=3600)

MILLION = 1_000_000
FREE = Prices(input=Decimal(0), output=Decimal(0))
OLLAMA = "ollama_chat"  # LiteLLM's route to the native API, the only one that can set the window
OLLAMA_WINDOW = 16_384
BUILT_IN_MODELS = (EMBEDDED, "local")  # served inside this process, under the provider EMBEDDED
SELF_HOSTED = (EMBEDDED, OLLAMA, "lm_studio", "hosted_vllm", "llamafile")
PRIVATE_NAME = re.compile(r"[^.]+|.+\.(local|localhost|localdomain|internal|lan|home\.arpa)")
VENDORS = {"anthropic": "claude", "google": "gemini", "openai": r"(^|/)(gpt-(?!oss)|o\d)"}  # by a model's name
KEYED_PROVIDERS = "openai anthropic gemini deepseek openrouter groq mistral xai cerebras moonshot dashscope"
OTHER_KEY_NAMES = {"gemini": ["GOOGLE_API_KEY"], "anthropic": ["ANTHROPIC_AUTH_TOKEN"]}


@dataclass(frozen=True)
class ModelInfo:
    name: str  # as the user wrote it
    provider: str
    model: str  # the provider's own name for it
    endpoint: Endpoint
    prices: Prices | None  # None: unknown
    max_prices: Prices | None  # the most that a token can cost: in a very long prompt, or written to a cache
    context_window: int | None
    max_output_tokens: int | None
    reasons: bool  # it spends output tokens on thinking
    native_tools: bool
    usual_base_url: str | None = None  # the provider's address, where a variable such as OPENAI_BASE_URL sets it
    vendor: str = ""  # one of VENDORS, whoever resells the model
    key: str | None = field(default=None, repr=False)

    @property
    def address(self) -> str | None:
        return self.endpoint.base_url or self.usual_base_url

    @property
    def is_local(self) -> bool:
        """Whether it runs on the user's own hardware, where a call may take minutes and others queue behind it.

        A vendor's model at a private address is behind a proxy.
        """
        is_own = self.provider == "openai" and not self.vendor and _is_private(self.address or "")
        return is_own or self.provider in SELF_HOSTED

    def output_limit(self, wanted: int | None) -> int:
        """The most tokens that a reply may have. Every call has a limit, or it would have no worst case."""
        limit = wanted or (16_384 if self.reasons else 4096)
        if self.context_window:
            limit = min(limit, self.context_window // (2 if wanted else 4))
        return min(limit, self.max_output_tokens or limit)

    @property
    def needs_key(self) -> bool:
        """A compatible server may have no key."""
        is_compatible = self.provider == "openai" and self.address and "api.openai.com" not in self.address
        return bool(self.endpoint.api_key_env or (self.key_names() and not is_compatible))

    def key_names(self) -> list[str]:
        """The variables that may hold its key. An endpoint with its own address gets only a key that it names."""
        if self.endpoint.api_key_env:
            return [self.endpoint.api_key_env]
        if self.endpoint.base_url or self.provider not in KEYED_PROVIDERS.split():
            return []
        return [f"{self.provider.upper()}_API_KEY", *OTHER_KEY_NAMES.get(self.provider, [])]


def model_info(spec: Spec, model: str) -> ModelInfo:
    endpoint = spec.crew.models.get(model) or Endpoint(model=model)
    if endpoint.model in BUILT_IN_MODELS and not endpoint.base_url:
        most_output = endpoint.max_output_tokens or (1024 if endpoint.model == EMBEDDED else None)
        return ModelInfo(model, EMBEDDED, endpoint.model, endpoint, FREE, FREE, None, most_output, False, False)
    address = endpoint.base_url or _usual_base_url(spec, "openai") or ""
    provider, bare = _split(endpoint, has_address=bool(address))
    if provider == "openai" and (ollama := re.fullmatch(r"(.*:11434)/v1/?", address)):
        # Ollama's imitation of OpenAI's API cuts a long prompt short without saying so.
        provider, endpoint = OLLAMA, endpoint.model_copy(update={"base_url": ollama[1]})
    # Ollama's rows are stale, and a tag may name any build of a model.
    row = {} if provider in SELF_HOSTED else _row(provider, bare)
    prices, max_prices = _prices(row)
    window = row.get("max_input_tokens")
    if provider in SELF_HOSTED:
        prices, max_prices, window = FREE, FREE, OLLAMA_WINDOW if provider == OLLAMA else None
    # A compatible server may call its model anything.
    is_named_freely = provider in SELF_HOSTED or (provider == "openai" and address and not row)
    info = ModelInfo(
        name=model,
        provider=provider,
        model=bare,
        endpoint=endpoint,
        prices=endpoint.prices or prices,
        max_prices=endpoint.prices or max_prices,
        context_window=endpoint.context_window or window,
        max_output_tokens=endpoint.max_output_tokens or row.get("max_output_tokens"),
        reasons=bool(row.get("supports_reasoning")),
        native_tools=row.get("supports_function_calling") is not False,
        usual_base_url=_usual_base_url(spec, provider),
        vendor="" if is_named_freely else _vendor(provider, bare),
    )
    return replace(info, key=next(filter(None, map(spec.project.setting, info.key_names())), None))


def models_in(spec: Spec) -> list[str]:
    """Every model that the run may call, fallbacks included."""
    named = [*(agent.llm for agent in spec.agents.values()), spec.crew.summary_llm]
    return list(dict.fromkeys(model for name in named if name for model in with_fallbacks(spec, name)))


def limits_in_force(spec: Spec) -> Limits:
    """The run's limits, with the defaults. A local model costs nothing while it takes its hours, so it has no time."""
    is_slow = any(model_info(spec, name).is_local for name in models_in(spec))
    defaults = DEFAULT_LIMITS.model_copy(update={"timeout": None}) if is_slow else DEFAULT_LIMITS
    return defaults.model_copy(update=spec.crew.limits.model_dump(exclude_none=True))


def with_fallbacks(spec: Spec, model: str) -> list[str]:
    chain = [model]
    for name in chain:
        if endpoint := spec.crew.models.get(name):
            chain += [fallback for fallback in endpoint.fallbacks if fallback not in chain]
    return chain


def cost_of(prices: Prices, prompt_tokens: int, completion_tokens: int, cached_tokens: int = 0) -> Decimal:
    cached_price = prices.input if prices.cached_input is None else prices.cached_input
    prompt = (prompt_tokens - cached_tokens) * prices.input + cached_tokens * cached_price
    return (prompt + completion_tokens * prices.output) / MILLION


def estimate_tokens(text: str) -> int:
    """A text's tokens, a little over what tokenizers count. Capitals, digits, signs and accents cost most."""
    data = text.encode(errors="replace")
    costly = data.translate(None, (string.ascii_lowercase + " ").encode())
    signs = len(costly.decode("ascii", errors="ignore"))
    return (len(data) - len(costly) + 3) // 4 + signs + (len(costly) - signs) * 2 // 3


def _usual_base_url(spec: Spec, provider: str) -> str | None:
    prefix = provider.removesuffix("_chat").upper()
    return spec.project.setting(f"{prefix}_BASE_URL") or spec.project.setting(f"{prefix}_API_BASE") or None


def _is_private(address: str) -> bool:
    host = ""
    try:
        host = urlsplit(address).hostname or ""
        return not ipaddress.ip_address(host).is_global
    except ValueError:
        return bool(PRIVATE_NAME.fullmatch(host))


def _vendor(provider: str, bare: str) -> str:
    by_name = (vendor for vendor, pattern in VENDORS.items() if re.search(pattern, bare))
    return next(by_name, "openai" if provider in ("openai", "azure") else "")


def _split(endpoint: Endpoint, has_address: bool) -> tuple[str, str]:
    provider, slash, bare = endpoint.model.partition("/")
    if slash:
        return (OLLAMA if provider == "ollama" else provider), bare
    if row := _table().get(endpoint.model):
        return re.sub(r"-.*|_converse$", "", row["litellm_provider"]), endpoint.model
    if has_address:
        return "openai", endpoint.model
    raise ConfigError(
        f"Unknown model '{endpoint.model}'. Write it as PROVIDER/MODEL, such as openai/gpt-4.1 or ollama/qwen3, "
        "or define it under `models` in crew.yaml."
    )


def _row(provider: str, bare: str) -> dict[str, Any]:
    table, family = _table(), provider.removesuffix("_chat")
    row = table.get(f"{family}/{bare}") or table.get(bare, {})
    return row if row.get("litellm_provider", "").startswith(family) else {}


def _prices(row: dict[str, Any]) -> tuple[Prices | None, Prices | None]:
    def highest(pattern: str) -> Decimal | None:
        rates = [Decimal(str(rate)) * MILLION for name, rate in row.items() if re.fullmatch(pattern, name)]
        return max(rates).normalize() + 0 if rates else None

    prompt, output = highest("input_cost_per_token"), highest("output_cost_per_token")
    if prompt is None or output is None:
        return None, None
    tier = r"(_above_\d+k_tokens)?"
    max_prices = Prices(
        input=highest(f"(input_cost_per_token|cache_creation_input_token_cost){tier}") or prompt,
        output=highest(f"output_cost_per_(reasoning_)?token{tier}") or output,
    )
    return Prices(input=prompt, output=output, cached_input=highest("cache_read_input_token_cost")), max_prices


@cache
def _table() -> dict[str, dict[str, Any]]:
    """LiteLLM's bundled table, read as a file because importing LiteLLM takes seconds."""
    package = find_spec("litellm")
    assert package and package.origin
    table = json.loads(Path(package.origin).with_name("model_prices_and_context_window_backup.json").read_bytes())
    return {name: row for name, row in table.items() if "litellm_provider" in row}
