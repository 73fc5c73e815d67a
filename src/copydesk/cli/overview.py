"""A crew on one screen: its flow, its models, and the bounds on its calls and cost."""

from decimal import Decimal

from copydesk.config.drawing import as_text
from copydesk.config.spec import Spec
from copydesk.config.user_code import UserCode
from copydesk.engine.bounds import crew_calls
from copydesk.engine.human_input import Answer
from copydesk.llm.catalog import ASSUMED_PRICE, MILLION, ModelInfo, limits_in_force
from copydesk.llm.model_table import OPENROUTER
from copydesk.output_types import choose_output_types
from copydesk.runs.usage import money
from copydesk.search.sources import Sources
from copydesk.strategies import StrategyContext

USUAL_ITEMS = 3


def overview(spec: Spec, models: list[ModelInfo]) -> str:
    facts = {
        "Crew": str(spec.config),
        "Process": f"hierarchical, under {spec.manager}" if spec.manager else "sequential",
        "Documents": str(spec.knowledge) if spec.reads_documents else "",
        "Models": "; ".join(_model(spec, model) for model in models),
        "Mode": "a digest of quotations, with no prose" if spec.options.quotes_only else "",
        "Calls": _calls(spec),
        "Cost": _ceiling(spec, models),
    }
    lines = [f"{label + ':':11}{fact}" for label, fact in facts.items() if fact]
    return "\n".join([as_text(spec), "", *lines])


def _model(spec: Spec, model: ModelInfo) -> str:
    notes = [", ".join(name for name, agent in spec.agents.items() if agent.llm == model.name) or "in reserve"]
    if model.needs_key and not model.key:
        notes.append(f"a run needs {model.key_names()[0]}")
    return f"{model.name} ({'; '.join(notes)})"


def _calls(spec: Spec) -> str:
    user_code = UserCode(spec.config)
    context = StrategyContext(spec, user_code, ask_human=lambda *_: Answer())
    output_types = choose_output_types(spec, Sources(spec.knowledge), user_code, context)
    bounds, usual = crew_calls(spec, output_types, 1), crew_calls(spec, output_types, USUAL_ITEMS).least
    example = f" (for one item; {usual:,} for {USUAL_ITEMS})" if usual != bounds.least else ""
    return f"at least {bounds.least:,}{example}, at most {bounds.most:,}, not counting retries"


def _ceiling(spec: Spec, models: list[ModelInfo]) -> str:
    """The most that a run can cost. Only the limits bound it, since nothing else bounds the size of a prompt."""
    limits = limits_in_force(spec)
    tokens, by_cost = limits.max_tokens or 0, limits.max_cost or Decimal(0)
    rate = max(max(prices.input, prices.output) for prices in (model.max_prices(tokens) for model in models))
    if not rate:
        return "nothing"
    by_tokens = by_cost if any(model.is_price_in_doubt for model in models) else tokens * rate / MILLION
    if any(model.prices is None and model.provider != OPENROUTER for model in models):
        return f"unknown, for at most {min(tokens, by_cost * MILLION / ASSUMED_PRICE):,.0f} tokens with no price"
    currency = spec.crew.currency
    ceiling = money(min(by_cost, by_tokens), (currency.code, currency.per_usd) if currency else None)
    return f"at most {ceiling}, held by {'--max-cost' if by_cost <= by_tokens else '--max-tokens'}"
