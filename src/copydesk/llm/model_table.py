"""LiteLLM's table of models: their prices, windows and abilities."""

import json
import re
from decimal import Decimal
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from copydesk.config.entries import Prices

Row = dict[str, Any]
Tiers = tuple[tuple[int, Prices], ...]  # the most that a token can cost in a prompt of over so many tokens, ascending

OPENROUTER = "openrouter"
MAKERS = {"google": "gemini", "x-ai": "xai", "mistralai": "mistral", "moonshotai": "moonshot", "qwen": "dashscope"}


def provider_of(model: str) -> str | None:
    """The provider of a model that was named without one."""
    if f"gemini/{model}" in _table():  # the bare name is Vertex AI's, which needs more than a key
        return "gemini"
    row = _table().get(model)
    return re.sub(r"-.*|_converse$", "", row["litellm_provider"]) if row else None


def find_row(provider: str, model: str) -> Row:
    """The model's row, or an empty one. OpenRouter has no rows, so its models get their maker's."""
    row = _table().get(f"{provider}/{model}") or _table().get(model, {})
    if row.get("litellm_provider", "").startswith(provider):
        return row
    maker, _, name = model.partition(":")[0].partition("/")
    if provider != OPENROUTER or not name:
        return {}
    maker = MAKERS.get(maker, maker)
    row = find_row(maker, name) or find_row(maker, name.replace(".", "-"))
    return {key: value for key, value in row.items() if key != "deprecation_date"}


def read_prices(row: Row) -> tuple[Prices | None, Tiers]:
    """The usual prices, and the highest: thinking and writing to a cache may cost more, and so may long prompts."""
    tiers: dict[int, Row] = {0: dict(row)}
    for tier in row.get("tiered_pricing", []):
        tiers.setdefault(int(tier.get("range", [0])[0]), {}).update(tier)
    for name, rate in row.items():
        if above := re.fullmatch(r"(.+)_above_(\d+)k_tokens", name):
            tiers.setdefault(int(above[2]) * 1000, {})[above[1]] = rate
    prompt, output = _highest(tiers[0], "input_cost_per_token"), _highest(tiers[0], "output_cost_per_token")
    if prompt is None or output is None:
        return None, ()
    usual = Prices(input=prompt, output=output, cached_input=_highest(tiers[0], "cache_read_input_token_cost"))
    highest = []
    for start, rates in sorted(tiers.items()):
        prompt = max(prompt, _highest(rates, "input_cost_per_token", "cache_creation_input_token_cost") or prompt)
        output = max(output, _highest(rates, "output_cost_per_token", "output_cost_per_reasoning_token") or output)
        highest.append((start, Prices(input=prompt, output=output)))
    return usual, tuple(highest)


def _highest(rates: Row, *names: str) -> Decimal | None:
    """The highest of these rates, for a million tokens."""
    found = [Decimal(str(rates[name])).scaleb(6) for name in names if name in rates]
    return max(found).normalize() + 0 if found else None


@cache
def _table() -> dict[str, Row]:
    """The bundled table, read as a file because importing LiteLLM takes seconds."""
    package = find_spec("litellm")
    assert package and package.origin
    table = json.loads(Path(package.origin).with_name("model_prices_and_context_window_backup.json").read_bytes())
    return {name: row for name, row in table.items() if "litellm_provider" in row}
