"""The client of one model, and the one layer that retries. Each attempt is reserved, paced, timed and journalled."""

import random
import secrets
import time
from collections import Counter
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import partial
from typing import Any

from copydesk.config.entries import EMBEDDED
from copydesk.llm import litellm_process, provider
from copydesk.llm.budget import Amount, Budget, Reservation
from copydesk.llm.catalog import ModelInfo, cost_of, estimate_tokens
from copydesk.llm.deadlines import Clock
from copydesk.llm.json_output import compact
from copydesk.llm.provider_errors import FaultKind, ProviderFault
from copydesk.llm.rate_limiter import RateLimiter, shared_rate_limiter
from copydesk.llm.request import Completion, Request
from copydesk.llm.request_adapter import RequestAdapter
from copydesk.llm.track_record import TrackRecord
from copydesk.runs.events import CallRefused, CallSent, ModelCalled, Note, Waited
from copydesk.runs.journal import Journal
from copydesk.runs.step_name import StepName
from copydesk.runs.usage import paid_calls

TRIES: dict[FaultKind, int] = {
    "throttled": 20,
    "down": 8,
    "unreachable": 8,
    "stalled": 3,
    "bad_response": 3,
    "garbled": 3,
}
TRIES_IF_NEVER_REACHED = 4  # the address is more likely wrong than the network
FIRST_WAIT, LONGEST_WAIT = 0.5, 20.0
A_WEEK = 7 * 24 * 3600


@dataclass(frozen=True)
class ClientResources:
    """What the clients of one run have in common."""

    journal: Journal
    clock: Clock
    budget: Budget
    agent_limiters: dict[str, tuple[RateLimiter, int]]  # with the agent's max_rpm


class ModelClient:
    def __init__(self, model: ModelInfo, shared: ClientResources) -> None:
        self.model = model  # the gateway narrows its window, if the provider names a smaller one
        self._shared = shared
        self._adapter = RequestAdapter(model)
        self._limiter = shared_rate_limiter(model.address or model.provider, model.model)
        earlier = paid_calls(shared.journal.events(ModelCalled))
        self._record = TrackRecord(model, (call for call in earlier if call.model == model.name))

    def send(self, request: Request, key: str, most_tries: int | None = None) -> Completion:
        """Sends with retries, and raises the last fault if it gives up. With `most_tries` it makes no long wait."""
        failures: Counter[FaultKind] = Counter()
        while True:
            successes = self._limiter.successes
            body = self._adapter.encode(request, self._record.output_limit(request, self.model))
            try:
                return self._attempt(request, key, body)
            except ProviderFault as caught:
                fault = caught
            if fault.kind == "invalid" and failures["invalid"] < 8 and self._adapter.adapt(body, fault.said):
                failures["invalid"] += 1
                continue
            if fault.kind == "throttled" and self._limiter.successes > successes:
                failures["throttled"] = 0  # others are getting through, so its turn will come
            failures[fault.kind] += 1
            self._back_off(fault, failures[fault.kind], request.step, most_tries)

    def _back_off(self, fault: ProviderFault, tries: int, step: StepName, most_tries: int | None) -> None:
        backoff = min(FIRST_WAIT * 2 ** (tries - 1), LONGEST_WAIT) * random.uniform(0.5, 1)
        seconds = backoff if fault.wait is None else fault.wait + random.uniform(0, min(fault.wait / 10, 1))
        if fault.kind == "throttled":
            self._limiter.slow_down(seconds if fault.wait is None else fault.wait)
        if fault.kind == "unreachable" and not self._limiter.successes:
            most_tries = most_tries or TRIES_IF_NEVER_REACHED
        if tries >= TRIES.get(fault.kind, 1) or (most_tries and (tries >= most_tries or seconds > LONGEST_WAIT)):
            tried = f" Tried {tries} times." if tries > 1 and fault.kind in TRIES else ""
            raise replace(fault, problem=fault.problem + tried)
        self._shared.clock.check(seconds)
        self._shared.journal.record(Waited(step=step, reason=fault.problem, seconds=round(seconds, 1)))
        self._shared.clock.sleep(seconds)

    def _attempt(self, request: Request, key: str, body: dict[str, Any]) -> Completion:
        self._shared.clock.check()
        prompt = compact([body["messages"], body.get("tools"), body.get("response_format")])
        estimate, most = estimate_tokens(prompt), len(prompt.encode(errors="replace"))  # no token is under a byte
        quote = partial(self._record.quote, request, estimate, most, body["max_tokens"])
        with self._shared.budget.reserve(quote) as reservation:
            self._wait_for_turn(request)
            sent, started = self._adapter.rename_output_limit(body | {"max_tokens": reservation.output}), time.time()
            attempt = self._mark_sent(request, reservation)
            call_id = request.observer.started(self.model.name, sent) if request.observer else ""
            try:
                response = self._post(sent, self._call_timeout(estimate, reservation.output))
            except BaseException as error:
                if attempt and isinstance(error, ProviderFault) and not error.may_be_billed:
                    self._shared.journal.record(CallRefused(key=f"refused:{attempt}", attempt=attempt))
                    reservation.spent = Amount()
                if request.observer:
                    request.observer.failed(call_id, self.model.name, error)
                raise
            self._limiter.speed_up()
            completion = self._adapter.decode(request, response.message, response.cut, key)
            fault = response.fault
            if not (fault or completion.cut or completion.tool_calls or completion.text.strip()):
                problem = f"'{self.model.name}' sent an empty reply."
                fault = ProviderFault("garbled", problem, "Try again, or change model.")
            call = ModelCalled(
                step=request.step,
                key=None if fault else key,  # an unusable reply is charged, but never replayed
                attempt=attempt,
                task=request.task,
                agent=request.agent,
                model=self.model.name,
                messages=body["messages"],
                tools=[tool["function"]["name"] for tool in request.tools],
                schema=request.schema,
                reply=completion.text,
                tool_calls=completion.tool_calls,
                cut=completion.cut,
                reasoning=completion.reasoning,
                fault=fault.problem if fault else None,
                started=started,
                seconds=time.time() - started,
                **self._charge(response, reservation, estimate),
            )
            self._record.add(call)
            self._shared.journal.record(call)
        if request.observer:
            request.observer.answered(call_id, call)
        if fault:
            raise fault
        return completion

    def _mark_sent(self, request: Request, reservation: Reservation) -> str:
        """Counts the call at its worst case, before it goes: nothing can be written once the process is killed."""
        if not (worst := reservation.worst).cost:
            return ""
        sent = CallSent(
            step=request.step,
            key=f"sent:{secrets.token_hex(8)}",
            task=request.task,
            agent=request.agent,
            model=self.model.name,
            scope=self._shared.budget.scope,
            tokens=worst.tokens,
            cost=str(worst.cost),
        )
        self._shared.journal.record(sent)
        reservation.spent = worst
        return str(sent.key)

    def _post(self, body: dict[str, Any], seconds: float) -> provider.Response:
        sent_at = time.monotonic()

        def time_left() -> float:
            """A local server takes calls in turn, so a call's time starts anew whenever another is answered."""
            began = max(sent_at, self._limiter.answered_at) if self.model.is_local else sent_at
            return began + seconds - time.monotonic()

        try:
            return self._shared.clock.result(litellm_process.send(self.model, body, A_WEEK), time_left)
        except TimeoutError:
            problem = f"'{self.model.name}' gave no answer within {seconds:g} s."
            fix = "If it is only slow, raise its `call_timeout` in crew.yaml."
            raise ProviderFault("stalled", problem, fix, may_be_billed=True) from None

    def _charge(self, response: provider.Response, reservation: Reservation, estimate: int) -> dict[str, Any]:
        """Settles the reservation, and gives the figures for the journal."""
        tokens, cost = response.tokens, response.cost
        if tokens is None:
            output = min(estimate_tokens(compact(response.message)), reservation.output)
            tokens = {"prompt_tokens": estimate, "completion_tokens": output, "cached_tokens": 0, "reasoning_tokens": 0}
            text = f"'{self.model.name}' reported no usage, so its tokens are estimated and its cost is unknown."
            self._shared.journal.record(Note(key=f"no usage:{self.model.name}", text=text))
        prompt, output = tokens["prompt_tokens"], tokens["completion_tokens"]
        self._record.surplus = max(self._record.surplus, prompt - estimate)
        charged = cost_of(self._record.max_prices(prompt), prompt, output) if cost is None else cost
        reservation.spent = Amount(prompt + output, charged, charged if cost is None else Decimal(0))
        return tokens | {
            "cost_usd": None if cost is None else float(cost),
            "estimated": response.tokens is None,
            "charged": str(charged),
            "scope": self._shared.budget.scope,
        }

    def _wait_for_turn(self, request: Request) -> None:
        agent = self._shared.agent_limiters.get(request.agent)
        for limiter, max_rpm in [*([agent] if agent else []), (self._limiter, self.model.endpoint.max_rpm)]:
            while seconds := limiter.take(max_rpm):
                if seconds > 2:
                    reason = f"Keeping to the rate limit for '{self.model.name}'."
                    self._shared.journal.record(Waited(step=request.step, reason=reason, seconds=round(seconds, 1)))
                self._shared.clock.sleep(seconds)
        self._shared.clock.check()

    def _call_timeout(self, prompt: int, output: int) -> float:
        if self.model.endpoint.call_timeout:
            return self.model.endpoint.call_timeout
        if self.model.provider == EMBEDDED:  # it cannot be lost, as a connection can
            return A_WEEK
        return 1800 + prompt // 5 + output if self.model.is_local else 60 + output // 40
