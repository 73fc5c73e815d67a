"""Short English phrases for a run's figures and events."""

from collections.abc import Mapping
from typing import Any

from copydesk.runs.events import Reviewed, TurnStarted
from copydesk.runs.usage import money

MOST_FILES_NAMED = 20


def price(cost_usd: float | None, currency: dict[str, Any] | None) -> str:
    return money(cost_usd, (currency["code"], float(currency["per_usd"])) if currency else None)


def tokens(usage: dict[str, Any]) -> int:
    return int(usage["prompt_tokens"] + usage["completion_tokens"])


def duration(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest} s" if minutes else f"{seconds:.1f} s"


def spending(usage: dict[str, Any], currency: dict[str, Any] | None) -> str:
    cost = "cost unknown" if usage["cost_usd"] is None else price(usage["cost_usd"], currency)
    if lost := usage.get("lost_calls"):
        cost += f", and up to {price(usage['lost_cost_usd'], currency)} for {count(lost, 'call')} with no reply"
    return f"{count(usage['calls'], 'call')}, {count(tokens(usage), 'token')}, {cost}"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def by_agent(agent: str | None) -> str:
    return f", by {agent}" if agent else ""


def verdict(review: Reviewed) -> str:
    outcome = "approved" if review.approved else count(len(review.findings), "finding")
    return f"{review.judge} {review.round}: {outcome}"


def received(turn: TurnStarted) -> str:
    context = [f"{output['name']} ({count(output['characters'], 'character')})" for output in turn.context]
    return f"{turn.agent} received {', '.join(context) or 'no context'}"


def describe_gaps(unreadable: Mapping[str, str], omitted: Mapping[str, list[str]]) -> list[str]:
    """A note for each file that was not read, or not read whole."""
    unread = [f"Not read: {file} {cause}." for file, cause in unreadable.items()]
    hidden = [f"Not shown, so left out of {file}: {'; '.join(what)}." for file, what in omitted.items()]
    return _shorten(unread, "were not read") + _shorten(hidden, "had something left out")


def _shorten(notes: list[str], fate: str) -> list[str]:
    more = len(notes) - MOST_FILES_NAMED
    return [*notes[:MOST_FILES_NAMED], f"{more} more files {fate}. run.json lists them all."] if more > 0 else notes
