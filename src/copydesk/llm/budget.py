"""Hard limits on money and tokens: a call's worst case is set aside before the call is sent."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from decimal import ROUND_UP, Decimal
from typing import Protocol

from copydesk.config.spec import Limits, Prices
from copydesk.errors import LimitReached
from copydesk.llm.catalog import MILLION, cost_of
from copydesk.llm.deadlines import HEADROOM, Clock
from copydesk.runs.events import ModelCalled
from copydesk.runs.usage import money

SHORTEST_REPLY = 200  # a call that can pay for fewer output tokens is not worth sending


class SharedBudget(Protocol):
    """A cap on money that several runs share."""

    def reserve(self, cost: Decimal) -> bool:
        """Sets the cost aside. False if it does not fit yet. Raises LimitReached if it never will."""

    def settle(self, reserved: Decimal, spent: Decimal) -> None: ...


@dataclass(frozen=True)
class Amount:
    tokens: int = 0
    cost: Decimal = Decimal(0)

    def __add__(self, other: "Amount") -> "Amount":
        return Amount(self.tokens + other.tokens, self.cost + other.cost)

    def __sub__(self, other: "Amount") -> "Amount":
        return Amount(self.tokens - other.tokens, self.cost - other.cost)


@dataclass
class Account:
    step: str  # empty for the whole run
    limits: Limits
    spent: Amount
    held: Amount = Amount()

    def affordable(self, prices: Prices, prompt: int, output: int) -> int:
        """How many of the `output` tokens it can pay for after the prompt."""
        used = self.spent + self.held
        if self.limits.max_tokens:
            output = min(output, self.limits.max_tokens - used.tokens - prompt)
        if self.limits.max_cost and (prices.input or prices.output):
            left = self.limits.max_cost - used.cost - cost_of(prices, prompt, 0)
            if left < cost_of(prices, 0, output):
                output = int(left * MILLION / prices.output) if left > 0 else 0
        return output


@dataclass
class Reservation:
    output: int  # the output limit that was paid for
    amount: Amount
    spent: Amount = Amount()  # the caller sets it


class Budget:
    def __init__(
        self, limits: Limits, width: int, clock: Clock, calls: list[ModelCalled], shared_budget: SharedBudget | None
    ) -> None:
        self._width = width
        self._clock = clock
        self._shared_budget = shared_budget
        self._in_flight = 0
        self._tasks: dict[str, Account] = {}  # a task has one, however often it is reviewed or done again
        self._earlier: dict[str, Amount] = {}
        for call in (call for call in calls if not call.reused):
            amount = Amount(call.prompt_tokens + call.completion_tokens, Decimal(call.charged))
            self._earlier[call.scope] = self._earlier.get(call.scope, Amount()) + amount
        self._run = Account("", limits, sum(self._earlier.values(), Amount()))
        self._accounts = ContextVar[tuple[Account, ...]]("accounts", default=(self._run,))

    @property
    def scope(self) -> str:
        return self._accounts.get()[-1].step

    @contextmanager
    def limit(self, step: str, limits: Limits) -> Iterator[None]:
        account = self._tasks.setdefault(step, Account(step, limits, self._earlier.get(step, Amount())))
        token = self._accounts.set((self._run, account))
        try:
            yield
        finally:
            self._accounts.reset(token)

    @contextmanager
    def reserve(self, prices: Prices, likely: int, most: int, output: int) -> Iterator[Reservation]:
        """Waits until the call fits. Its prompt has `likely` tokens, and cannot have more than `most`."""
        accounts = self._accounts.get()

        def may_go() -> bool:
            short = (a for a in accounts if a.affordable(prices, most, output) < output)
            return self._in_flight < self._width and not any(account.held.tokens for account in short)

        with self._clock.changed:
            self._clock.until(may_go)
            # Close to a limit a call goes alone, with the output limit that is left.
            tightest = min(accounts, key=lambda account: account.affordable(prices, likely, output))
            allowed = tightest.affordable(prices, likely, output)
            if allowed < min(output, SHORTEST_REPLY):
                raise self._refusal(tightest, prices, likely, output)
            reservation = Reservation(allowed, Amount(most + allowed, cost_of(prices, most, allowed)))
            self._in_flight += 1
            for account in accounts:
                account.held += reservation.amount
        try:
            with self._reserve_shared(reservation):
                yield reservation
        finally:
            with self._clock.changed:
                self._in_flight -= 1
                for account in accounts:
                    account.held -= reservation.amount
                    account.spent += reservation.spent
                self._clock.wake()

    @contextmanager
    def _reserve_shared(self, reservation: Reservation) -> Iterator[None]:
        while self._shared_budget is not None and not self._shared_budget.reserve(reservation.amount.cost):
            self._clock.sleep(0.05)
        try:
            yield
        finally:
            if self._shared_budget is not None:
                self._shared_budget.settle(reservation.amount.cost, reservation.spent.cost)

    def _refusal(self, account: Account, prices: Prices, prompt: int, output: int) -> LimitReached:
        owner = f"Task '{account.step}'" if account.step else "The run"
        limits, run = account.limits, self._run
        if limits.max_tokens and account.spent.tokens + prompt + min(output, SHORTEST_REPLY) > limits.max_tokens:
            used = f"has used {account.spent.tokens:,} of its {limits.max_tokens:,} tokens"
            remedy = f"--max-tokens {max(HEADROOM * (run.spent.tokens + prompt + output), run.limits.max_tokens or 0)}"
        else:
            used = f"has spent {money(account.spent.cost)} of its {money(limits.max_cost)}"
            enough = max(
                HEADROOM * (run.spent.cost + cost_of(prices, prompt, output)), run.limits.max_cost or Decimal(0)
            )
            remedy = f"--max-cost {enough.quantize(Decimal('0.01'), ROUND_UP)}"
        return LimitReached(f"{owner} {used}, and the next call could pass that limit.", remedy)
