"""What can be told of a run's models before any is called."""

from datetime import date, timedelta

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
    if is_azure and not model.address:
        raise ConfigError(
            f"The model '{model.name}' needs an address. Set AZURE_API_BASE in the environment or in .env, "
            "such as https://NAME.openai.azure.com."
        )
    if model.needs_key and not key and not (is_azure and any(map(spec.project.setting, AZURE_SIGN_INS))):
        raise ConfigError(f"The model '{model.name}' needs a key. Set {names[0]} in the environment or in .env.")
    if key and not (key.isascii() and key.isprintable()):
        raise ConfigError(f"{names[0]} holds a character that no key has, such as a curly quote. Copy it again.")


def price_warnings(spec: Spec) -> list[str]:
    """For each model with no price, how the limit on money binds it."""
    cap = limits_in_force(spec).max_cost or 0
    return [
        f"The price of '{model.name}' is unknown. "
        + ("Until a reply gives its cost, it" if model.provider == OPENROUTER else "It")
        + f" is counted at {money(ASSUMED_PRICE)} a million tokens, so the limit of {money(cap)} is one of "
        f"{cap * MILLION / ASSUMED_PRICE:,.0f} tokens. Give its `prices` under `models` in crew.yaml, 0 if it is free."
        for model in (model_info(spec, name) for name in models_in(spec))
        if model.prices is None
    ]


def retirement_warnings(models: list[ModelInfo]) -> list[str]:
    soon = (date.today() + NOTICE).isoformat()
    return [
        f"The end date of '{model.name}' is {model.retires}, by LiteLLM's table. Choose a newer model."
        for model in models
        if model.retires and model.retires <= soon
    ]
