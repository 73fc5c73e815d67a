"""What can be told of a run's models before any is called."""

from collections.abc import Sequence
from datetime import date, timedelta
from urllib.parse import urlsplit

from copydesk.config.addresses import mask
from copydesk.config.spec import Spec
from copydesk.errors import ConfigError
from copydesk.llm.catalog import ASSUMED_PRICE, MILLION, ModelInfo, limits_in_force, model_info, models_in
from copydesk.llm.model_table import OPENROUTER
from copydesk.runs.usage import money

NOTICE = timedelta(days=60)
AZURE_SIGN_INS = ("AZURE_AD_TOKEN", "AZURE_OPENAI_AD_TOKEN", "AZURE_CLIENT_ID")  # LiteLLM takes these for a key


def preflight(spec: Spec) -> None:
    """Raises ConfigError for what would otherwise fail after work has begun."""
    for name in models_in(spec):
        check_access(spec, model_info(spec, name))


def check_access(spec: Spec, model: ModelInfo) -> None:
    names, key, is_azure = model.key_names(), model.key, model.provider == "azure"
    if model.address and not _is_url(model.address):
        raise ConfigError(
            f"The address of '{model.name}', {mask(model.address)}, is not like http://HOST:PORT/v1. "
            "In a password, write / as %2F, ? as %3F and # as %23."
        )
    if is_azure and not model.address:
        raise ConfigError(
            f"The model '{model.name}' needs an address. Set AZURE_API_BASE in the environment or in .env, "
            "such as https://NAME.openai.azure.com."
        )
    if model.needs_key and not key and not (is_azure and any(map(spec.project.setting, AZURE_SIGN_INS))):
        raise ConfigError(f"The model '{model.name}' needs a key. Set {names[0]} in the environment or in .env.")
    if key and not (key.isascii() and key.isprintable()):
        raise ConfigError(f"{names[0]} holds a character that no key has, such as a curly quote. Copy it again.")


def price_warnings(spec: Spec, models: Sequence[ModelInfo] | None = None) -> list[str]:
    """For each model with no price, how the limit on money binds it. By default the models are all the run's."""
    limits = limits_in_force(spec)
    cap = limits.max_cost or 0
    tokens = min(int(cap * MILLION / ASSUMED_PRICE), limits.max_tokens or 0)
    return [
        f"The price of '{model.name}' is unknown. "
        + ("Until a reply gives its cost, it" if model.provider == OPENROUTER else "It")
        + f" is counted at {money(ASSUMED_PRICE)} a million tokens, so with a cap of {money(cap)} the run may use "
        f"{tokens:,} tokens. Give its `prices` under `models` in crew.yaml, 0 if it is free."
        for model in ([model_info(spec, name) for name in models_in(spec)] if models is None else models)
        if model.prices is None
    ]


def retirement_warnings(models: list[ModelInfo]) -> list[str]:
    soon = (date.today() + NOTICE).isoformat()
    return [
        f"The end date of '{model.name}' is {model.retires}, by LiteLLM's table. Choose a newer model."
        for model in models
        if model.retires and model.retires <= soon
    ]


def _is_url(address: str) -> bool:
    try:
        parts = urlsplit(address)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
