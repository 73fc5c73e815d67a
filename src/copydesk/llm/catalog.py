"""What is known of a model before it is called. Quick to import, since `copydesk check` reads it."""

import ipaddress
import re
import string
from dataclasses import dataclass, field, replace
from decimal import Decimal
from urllib.parse import urlsplit

from copydesk.config.addresses import mask, unmask
from copydesk.config.entries import EMBEDDED, Endpoint, Limits, Prices
from copydesk.config.spec import Spec
from copydesk.errors import ConfigError
from copydesk.llm.model_table import OPENROUTER, Tiers, find_row, provider_of, read_prices

DEFAULT_LIMITS = Limits(max_cost=Decimal(5), max_tokens=5_000_000, timeout=3600)
ASSUMED_PRICE = Decimal(10)  # for a million tokens of a model with no price, which makes a cap on money one on tokens

MILLION = 1_000_000
FREE = Prices(input=Decimal(0), output=Decimal(0))
ROOM_TO_REPLY, ROOM_TO_REASON = 4096, 16_384
OLLAMA = "ollama_chat"  # LiteLLM's route to the native API, the only one that can set the window
OLLAMA_WINDOW = 16_384
BUILT_IN_MODELS = (EMBEDDED, "local")  # served inside this process, under the provider EMBEDDED
SELF_HOSTED = (EMBEDDED, OLLAMA, "lm_studio", "hosted_vllm", "llamafile")
ALIASES = {"ollama": OLLAMA, "google": "gemini", "claude": "anthropic", "azure_openai": "azure"}
PRIVATE_NAME = re.compile(r"[^.]+|.+\.(local|localhost|localdomain|internal|lan|home\.arpa)")
BILLIONS = re.compile(r"(?i)(?<![a-z\d.])(\d+(?:\.\d+)?)b(?![a-z\d])")  # of parameters
SMALL_BELOW = 5
VENDORS = {"anthropic": "claude", "google": "gemini", "openai": r"(^|/)(gpt-(?!oss)|o\d)"}  # by a model's name
KEYED_PROVIDERS = "openai azure anthropic gemini deepseek openrouter groq mistral xai cerebras moonshot dashscope"
OTHER_KEY_NAMES = {
    "gemini": ["GOOGLE_API_KEY"],
    "anthropic": ["ANTHROPIC_AUTH_TOKEN"],
    "azure": ["AZURE_OPENAI_API_KEY"],
}
OTHER_ADDRESS_NAMES = {"azure": ["AZURE_ENDPOINT", "AZURE_OPENAI_ENDPOINT"]}


@dataclass(frozen=True)
class ModelInfo:
    name: str  # as the user wrote it
    provider: str
    model: str  # the provider's own name for it
    endpoint: Endpoint = field(repr=False)
    address: str | None = field(default=None, repr=False)  # whole, with any password; None: the provider's own
    key: str | None = field(default=None, repr=False)
    prices: Prices | None = None  # None: unknown
    tiers: Tiers = ()
    context_window: int | None = None
    max_output_tokens: int | None = None
    reasons: bool = False  # it spends output tokens on thinking
    native_tools: bool = True
    vendor: str = ""  # one of VENDORS, whoever resells the model
    retires: str | None = None  # the day on which its provider withdraws it

    @property
    def is_local(self) -> bool:
        """Whether it runs on the user's own hardware, where a call may take minutes and others queue behind it.

        A vendor's model at a private address is behind a proxy.
        """
        is_own = self.provider == "openai" and not self.vendor and _is_private(self.address or "")
        return is_own or self.provider in SELF_HOSTED

    @property
    def is_small(self) -> bool:
        """Whether it is to write and review one sentence a call. A name may give its size, as qwen3:4b does."""
        if self.endpoint.small is not None:
            return self.endpoint.small
        size = BILLIONS.search(self.model)
        return self.provider == EMBEDDED or bool(self.is_local and size and float(size[1]) < SMALL_BELOW)

    @property
    def is_price_in_doubt(self) -> bool:
        """Whether only a reply can tell what it costs. A reseller need not charge what the model's maker does."""
        is_guess = self.prices is None or (self.provider == OPENROUTER and self.prices != FREE)
        return is_guess and not (self.endpoint.prices or self.is_local)

    def max_prices(self, prompt_tokens: int) -> Prices:
        """The most that a token can cost with a prompt of this size."""
        reached = [prices for start, prices in self.tiers if prompt_tokens >= start]
        return reached[-1] if reached else self.prices or Prices(input=ASSUMED_PRICE, output=ASSUMED_PRICE)

    def output_limit(self, wanted: int | None) -> int:
        """The most tokens that a reply may have. Every call has a limit, or it would have no worst case."""
        limit = wanted or (ROOM_TO_REASON if self.reasons else ROOM_TO_REPLY)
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

    def on_ollama(self) -> "ModelInfo":
        """The model on Ollama's own API. Its imitation of OpenAI's cuts a long prompt short without saying so."""
        return replace(
            self,
            provider=OLLAMA,
            address=self.address and re.sub(r"/v1/?$", "", self.address),
            prices=self.endpoint.prices or FREE,
            tiers=(),
            context_window=self.endpoint.context_window or OLLAMA_WINDOW,
            vendor="",
        )


def model_info(spec: Spec, model: str) -> ModelInfo:
    endpoint = spec.crew.models.get(model) or Endpoint(model=model)
    if endpoint.model in BUILT_IN_MODELS and not endpoint.base_url:
        most_output = endpoint.max_output_tokens or (1024 if endpoint.model == EMBEDDED else None)
        return ModelInfo(
            model, EMBEDDED, endpoint.model, endpoint, prices=FREE, max_output_tokens=most_output, native_tools=False
        )
    own = endpoint.base_url and unmask(endpoint.base_url, ("models", model, "base_url"), spec.config, spec.project)
    provider, bare = _split(endpoint.model, has_address=bool(own or _usual_address(spec, "openai")))
    address = own or _usual_address(spec, provider)
    # Ollama's rows are stale, and a tag may name any build of a model.
    row = {} if provider in SELF_HOSTED else find_row(provider, bare)
    is_free = provider in SELF_HOSTED or (provider == OPENROUTER and bare.endswith(":free"))
    prices, tiers = (endpoint.prices or FREE, ()) if endpoint.prices or is_free else read_prices(row)
    # A compatible server may call its model anything.
    is_named_freely = provider in SELF_HOSTED or (provider == "openai" and address and not row)
    info = ModelInfo(
        name=model,
        provider=provider,
        model=bare,
        endpoint=endpoint,
        address=address,
        prices=prices,
        tiers=tiers,
        context_window=endpoint.context_window or row.get("max_input_tokens"),
        max_output_tokens=endpoint.max_output_tokens or row.get("max_output_tokens"),
        reasons=bool(row.get("supports_reasoning")),
        native_tools=row.get("supports_function_calling") is not False,
        vendor="" if is_named_freely else _vendor(provider, bare),
        retires=row.get("deprecation_date"),
    )
    if provider == OLLAMA or (provider == "openai" and re.search(r":11434/v1/?$", address or "")):
        info = info.on_ollama()
    return replace(info, key=next(filter(None, map(spec.project.setting, info.key_names())), None))


def models_in(spec: Spec) -> list[str]:
    """Every model that the run may call, fallbacks included."""
    named = [*(agent.llm for agent in spec.agents.values()), spec.crew.summary_llm]
    return list(dict.fromkeys(model for name in named if name for model in with_fallbacks(spec, name)))


def limits_in_force(spec: Spec) -> Limits:
    """The run's limits, with the defaults."""
    given, models = spec.crew.limits, [model_info(spec, name) for name in models_in(spec)]
    limits = DEFAULT_LIMITS.model_copy()
    if any(model.is_local for model in models):  # it may need hours
        limits.timeout = None
    if given.max_tokens and all(model.prices in (None, FREE) and model.provider != OPENROUTER for model in models):
        # An assumed price must not undercut the tokens that were allowed.
        limits.max_cost = max(limits.max_cost or Decimal(0), given.max_tokens * ASSUMED_PRICE / MILLION)
    return limits.model_copy(update=given.model_dump(exclude_none=True))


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


def _split(model: str, has_address: bool) -> tuple[str, str]:
    provider, slash, bare = model.partition("/")
    if slash:
        return ALIASES.get(provider, provider), bare
    if known := provider_of(model) or (has_address and "openai"):
        return known, model
    raise ConfigError(
        f"Unknown model '{model}'. Write it as PROVIDER/MODEL, such as openai/gpt-4.1 or ollama/qwen3, "
        "or define it under `models` in crew.yaml."
    )


def _usual_address(spec: Spec, provider: str) -> str | None:
    prefix = provider.removesuffix("_chat").upper()
    names = [f"{prefix}_BASE_URL", f"{prefix}_API_BASE", *OTHER_ADDRESS_NAMES.get(provider, [])]
    return next(filter(None, map(spec.project.setting, names)), None)


def _is_private(address: str) -> bool:
    host = ""
    try:
        host = urlsplit(mask(address)).hostname or ""
        return not ipaddress.ip_address(host).is_global
    except ValueError:
        return bool(PRIVATE_NAME.fullmatch(host))


def _vendor(provider: str, bare: str) -> str:
    by_name = (vendor for vendor, pattern in VENDORS.items() if re.search(pattern, bare))
    return next(by_name, "openai" if provider in ("openai", "azure") else "")
