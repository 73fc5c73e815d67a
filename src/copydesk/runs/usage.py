"""Tokens and money, added up from the journal's calls."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import Any

from copydesk.runs.events import CallRefused, CallSent, Event, ModelCalled

TOKENS = ("prompt_tokens", "completion_tokens", "cached_tokens", "reasoning_tokens")


def usage(events: Iterable[Event]) -> dict[str, Any]:
    """Totals, and the same by agent, task and model."""
    events = list(events)
    calls: list[ModelCalled | CallSent] = [*paid_calls(events), *lost_calls(events)]
    result = _total(calls)
    for field in ("agent", "task", "model"):
        groups = defaultdict(list)
        for call in calls:
            groups[getattr(call, field)].append(call)
        result[f"by_{field}"] = {name: _total(group) for name, group in groups.items()}
    return result


def paid_calls(events: Iterable[Event]) -> list[ModelCalled]:
    """The calls that were answered. Replies copied from an earlier run were free, and don't count."""
    return [event for event in events if isinstance(event, ModelCalled) and not event.reused]


def lost_calls(events: Sequence[Event]) -> list[CallSent]:
    """The calls that were sent and neither answered nor refused, which the provider may bill."""
    ended = {event.attempt for event in events if isinstance(event, ModelCalled | CallRefused)}
    return [event for event in events if isinstance(event, CallSent) and event.key not in ended]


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


def _total(events: Sequence[ModelCalled | CallSent]) -> dict[str, Any]:
    calls = paid_calls(events)
    costs, lost = [call.cost_usd for call in calls], [Decimal(e.cost) for e in events if isinstance(e, CallSent)]
    return {
        "calls": len(calls),
        **{name: sum(getattr(call, name) for call in calls) for name in TOKENS},
        "cost_usd": None if None in costs else float(sum(Decimal(str(cost)) for cost in costs)),
        "lost_calls": len(lost),
        "lost_cost_usd": float(sum(lost)),
        "charged_usd": float(sum(lost) + sum(Decimal(call.charged) for call in calls)),
    }
