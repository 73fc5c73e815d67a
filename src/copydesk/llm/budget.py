"""Hard limits on money and tokens: a call's worst case is set aside before the call is sent."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from decimal import ROUND_UP, Decimal
from typing import Protocol

from copydesk.config.entries import Limits, Prices
from copydesk.errors import LimitReached
from copydesk.llm.catalog import MILLION, cost_of
from copydesk.llm.deadlines import HEADROOM, Clock
from copydesk.runs.events import Event
from copydesk.runs.usage import lost_calls, money, paid_calls

SIDE_BY_SIDE = 4  # a call with a generous output limit gives up some of it, so that this many fit in what is left
NO_LIMIT = 10**15


class SharedBudget(Protocol):
    """A cap on money that several runs share."""

    def reserve(self, cost: Decimal) -> bool:
        """Sets the cost aside. False if it does not fit yet. Raises LimitReached if it never will."""

    def settle(self, reserved: Decimal, spent: Decimal) -> None: ...


@dataclass(frozen=True)
class Amount:
    tokens: int = 0
    cost: Decimal = Decimal(0)
    unsure: Decimal = Decimal(0)  # the part of the cost that is a worst case or an assumption

    def __add__(self, other: "Amount") -> "Amount":
        return Amount(self.tokens + other.tokens, self.cost + other.cost, self.unsure + other.unsure)

    def __sub__(self, other: "Amount") -> "Amount":
        return Amount(self.tokens - other.tokens, self.cost - other.cost, self.unsure - other.unsure)


@dataclass(frozen=True)
class Quote:
    """What a call may take, as far as is known now."""

    model: str
    prices: Prices
    likely_prompt: int
    most_prompt: int
    output: int  # the limit that it asks for
    ample_output: int  # a lower one that should do as well
    least_output: int  # with less, it is not worth sending
    least_cost: Decimal = Decimal(0)  # a fee for each call, if the provider may charge one
    goes_alone: bool = False  # no other call to its model may be in flight

    def amount(self, prompt: int, output: int) -> Amount:
        return Amount(prompt + output, max(cost_of(self.prices, prompt, output), self.least_cost))

    def affordable(self, funds: Amount, prompt: int) -> int:
        """How much of its output limit the funds pay for, after the prompt."""
        output = min(self.output, funds.tokens - prompt)
        if self.amount(prompt, output).cost <= max(funds.cost, Decimal(0)):
            return output
        if self.amount(prompt, 0).cost >= funds.cost:
            return 0
        return int((funds.cost - cost_of(self.prices, prompt, 0)) * MILLION / self.prices.output)


@dataclass
class Account:
    step: str  # empty for the whole run
    limits: Limits
    spent: Amount
    held: Amount = Amount()

    @property
    def unspent(self) -> Amount:
        return Amount(self.limits.max_tokens or NO_LIMIT, self.limits.max_cost or Decimal(NO_LIMIT)) - self.spent

    @property
    def free(self) -> Amount:
        return self.unspent - self.held


@dataclass
class Reservation:
    output: int  # the output limit that was paid for
    held: Amount
    worst: Amount  # what the call counts as if it is cut off
    spent: Amount = Amount()  # the caller sets it


class Budget:
    def __init__(
        self, limits: Limits, width: int, clock: Clock, events: Sequence[Event], shared_budget: SharedBudget | None
    ) -> None:
        """Opens a run's budget. `events` are those from before a resume."""
        self._width = width
        self._clock = clock
        self._shared_budget = shared_budget
        self._in_flight: Counter[str] = Counter()  # by model
        self._tasks: dict[str, Account] = {}  # a task has one, however often it is reviewed or done again
        self._earlier: defaultdict[str, Amount] = defaultdict(Amount)
        for call in paid_calls(events):
            tokens, cost = call.prompt_tokens + call.completion_tokens, Decimal(call.charged)
            self._earlier[call.scope] += Amount(tokens, cost, cost if call.cost_usd is None else Decimal(0))
        for lost in lost_calls(events):
            self._earlier[lost.scope] += Amount(lost.tokens, Decimal(lost.cost), Decimal(lost.cost))
        self._run = Account("", limits, sum(self._earlier.values(), Amount()))
        self._accounts = ContextVar[tuple[Account, ...]]("accounts", default=(self._run,))

    @property
    def scope(self) -> str:
        return self._accounts.get()[-1].step

    @contextmanager
    def limit(self, step: str, limits: Limits) -> Iterator[None]:
        account = self._tasks.setdefault(step, Account(step, limits, self._earlier[step]))
        token = self._accounts.set((self._run, account))
        try:
            yield
        finally:
            self._accounts.reset(token)

    @contextmanager
    def reserve(self, get_quote: Callable[[], Quote]) -> Iterator[Reservation]:
        """Waits until the call fits. It is quoted anew meanwhile, since each reply may show a higher price."""
        accounts = self._accounts.get()
        with self._clock.changed:
            self._clock.until(lambda: self._in_flight.total() < self._width and self._may_go(get_quote(), accounts))
            reservation = self._set_aside(quote := get_quote(), accounts)
            self._in_flight[quote.model] += 1
            for account in accounts:
                account.held += reservation.held
        try:
            with self._reserve_shared(reservation):
                yield reservation
        finally:
            with self._clock.changed:
                self._in_flight[quote.model] -= 1
                for account in accounts:
                    account.held -= reservation.held
                    account.spent += reservation.spent
                self._clock.wake()

    def _may_go(self, quote: Quote, accounts: Sequence[Account]) -> bool:
        if quote.goes_alone and self._in_flight[quote.model]:
            return False
        output = self._fair_output(quote)
        return not any(a.held.tokens and quote.affordable(a.free, quote.most_prompt) < output for a in accounts)

    def _fair_output(self, quote: Quote) -> int:
        unspent, parts = self._run.unspent, min(self._width, SIDE_BY_SIDE)
        share = Amount(unspent.tokens // parts, unspent.cost / parts)
        return max(quote.affordable(share, quote.most_prompt), quote.ample_output)

    def _set_aside(self, quote: Quote, accounts: Sequence[Account]) -> Reservation:
        """Close to a limit a call goes alone, by its likely prompt, with the output limit that is left."""
        tightest = min(accounts, key=lambda account: quote.affordable(account.free, quote.likely_prompt))
        output = min(quote.affordable(tightest.free, quote.likely_prompt), self._fair_output(quote))
        if output < quote.least_output:
            raise self._refusal(tightest, quote)
        fits = all(quote.affordable(account.free, quote.most_prompt) >= output for account in accounts)
        worst = quote.amount(quote.most_prompt if fits else quote.likely_prompt, output)
        return Reservation(output, quote.amount(quote.most_prompt, output), worst + Amount(unsure=worst.cost))

    @contextmanager
    def _reserve_shared(self, reservation: Reservation) -> Iterator[None]:
        while self._shared_budget is not None and not self._shared_budget.reserve(reservation.held.cost):
            self._clock.sleep(0.05)
        try:
            yield
        finally:
            if self._shared_budget is not None:
                self._shared_budget.settle(reservation.held.cost, reservation.spent.cost)

    def _refusal(self, account: Account, quote: Quote) -> LimitReached:
        owner = f"Task '{account.step}'" if account.step else "The run"
        limits, spent, run = account.limits, account.spent, self._run
        needed = run.spent + quote.amount(quote.likely_prompt, quote.ample_output)
        if account.unspent.tokens < quote.likely_prompt + quote.least_output:
            used = f"has used {spent.tokens:,} of its {limits.max_tokens:,} tokens"
            remedy = f"--max-tokens {max(HEADROOM * needed.tokens, run.limits.max_tokens or 0)}"
        else:
            used = f"has spent {money(spent.cost - spent.unsure)} of its {money(limits.max_cost)}"
            if spent.unsure:
                used += f", with {money(spent.unsure)} more counted for calls that were cut off or have no known price"
            enough = max(HEADROOM * needed.cost, run.limits.max_cost or Decimal(0))
            remedy = f"--max-cost {enough.quantize(Decimal('0.01'), ROUND_UP)}"
        return LimitReached(f"{owner} {used}, and the next call could pass that limit.", remedy)
