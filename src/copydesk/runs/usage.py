"""Tokens and money, added up from the journal's calls."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import Any

from copydesk.runs.events import Event, ModelCalled

TOKENS = ("prompt_tokens", "completion_tokens", "cached_tokens", "reasoning_tokens")


def usage(events: Iterable[Event]) -> dict[str, Any]:
    """Totals, and the same by agent, task and model. Replies copied from an earlier run were free and don't count."""
    calls = [event for event in events if isinstance(event, ModelCalled) and not event.reused]
    result = _total(calls)
    for field in ("agent", "task", "model"):
        groups = defaultdict(list)
        for call in calls:
            groups[getattr(call, field)].append(call)
        result[f"by_{field}"] = {name: _total(group) for name, group in groups.items()}
    return result


def money(cost_usd: float | Decimal | None, currency: tuple[str, float | Decimal] | None = None) -> str:
    """A cost in words, such as "$0.0123 (313 VND)"."""
    if cost_usd is None:
        return "unknown"
    dollars = f"${_amount(float(cost_usd))}"
    if currency is None:
        return dollars
    code, per_usd = currency
    converted = float(cost_usd) * float(per_usd)
    return f"{dollars} ({f'{converted:,.0f}' if converted >= 100 else _amount(converted)} {code})"


def _amount(value: float) -> str:
    """The amount, with enough decimals that something never shows as nothing."""
    if value == 0 or value >= 1:
        return f"{value:,.2f}"
    whole, decimals = f"{value:.{4 if value >= 0.001 else 8}f}".split(".")
    return f"{whole}.{decimals.rstrip('0'):0<2}"


def _total(calls: Sequence[ModelCalled]) -> dict[str, Any]:
    costs = [call.cost_usd for call in calls]
    return {
        "calls": len(calls),
        **{name: sum(getattr(call, name) for call in calls) for name in TOKENS},
        "cost_usd": None if None in costs else float(sum(Decimal(str(cost)) for cost in costs)),
    }
