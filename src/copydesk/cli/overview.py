"""A crew on one screen: its flow, its models, and the bounds on its calls and cost."""

from decimal import Decimal

from copydesk.config.drawing import as_text
from copydesk.config.spec import Spec
from copydesk.config.user_code import UserCode
from copydesk.engine.bounds import crew_calls
from copydesk.engine.human_input import Answer
from copydesk.llm.catalog import DEFAULT_LIMITS, MILLION, ModelInfo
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
    if model.key_names() and not model.key:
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
    tokens = spec.crew.limits.max_tokens or DEFAULT_LIMITS.max_tokens or 0
    if unpriced := [model.name for model in models if model.max_prices is None]:
        refused = " A run with a limit on cost is refused." if spec.crew.limits.max_cost else ""
        return f"unknown, for at most {tokens:,} tokens. Give {', '.join(unpriced)} `prices` in crew.yaml.{refused}"
    rate = max(max(model.max_prices.input, model.max_prices.output) for model in models if model.max_prices)
    if not rate:
        return "nothing"
    by_cost, by_tokens = spec.crew.limits.max_cost or DEFAULT_LIMITS.max_cost or Decimal(0), tokens * rate / MILLION
    currency = spec.crew.currency
    ceiling = money(min(by_cost, by_tokens), (currency.code, currency.per_usd) if currency else None)
    return f"at most {ceiling}, held by {'--max-cost' if by_cost <= by_tokens else '--max-tokens'}"
