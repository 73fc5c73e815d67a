"""What a model's replies have shown so far: what it really costs, and how long it thinks."""

import threading
from collections.abc import Iterable
from decimal import Decimal

from copydesk.config.entries import Prices
from copydesk.llm.budget import Quote
from copydesk.llm.catalog import MILLION, ROOM_TO_REASON, ROOM_TO_REPLY, ModelInfo, cost_of
from copydesk.llm.context_window import count_tokens
from copydesk.llm.request import Request
from copydesk.runs.events import ModelCalled

SHORTEST_REPLY = 200  # a call that can pay for fewer output tokens is not worth sending
SHORTEST_THOUGHT = 1000  # the same for thinking, until the model has shown its own length
ROOM_TO_THINK = 32_768  # the most that a model is given unasked
OUTPUT_RATIO = 8  # an output token costs from one to this many input tokens
ROUNDING = Decimal("1.01")  # a reported cost within this of the expected one shows nothing new


class TrackRecord:
    def __init__(self, model: ModelInfo, earlier: Iterable[ModelCalled]) -> None:
        self._model = model
        self._lock = threading.Lock()
        self._replies = 0
        self._longest_reply = 0
        self._longest_thought = 0
        self._prices: Prices | None = None  # set once a reported cost has belied the catalogue, or filled its gap
        self._least_cost = Decimal(0)
        self.surplus = 0  # the most by which the provider's count of a prompt has passed our estimate
        for call in earlier:
            self.add(call)

    def add(self, call: ModelCalled) -> None:
        thought = call.reasoning_tokens
        if call.cut and not (call.reply.strip() or call.tool_calls):  # it had not done thinking
            thought = call.completion_tokens * 3 // 2
        with self._lock:
            self._replies += 1
            self._longest_reply = max(self._longest_reply, call.completion_tokens, thought)
            self._longest_thought = max(self._longest_thought, thought)
            if call.cost_usd is not None and call.prompt_tokens + call.completion_tokens:
                self._learn_prices(call, Decimal(str(call.cost_usd)))

    def output_limit(self, request: Request, model: ModelInfo) -> int:
        """The request's output limit. A model that thinks gets more by default, as far as its window allows."""
        limit = model.output_limit(request.max_tokens)
        if request.max_tokens or not (self._longest_thought or _is_told_to_think(request, model)):
            return limit
        more = min(max(ROOM_TO_REASON, 2 * self._longest_thought), model.max_output_tokens or ROOM_TO_THINK)
        if model.context_window:
            more = min(more, model.context_window - count_tokens(request.messages, request.tools, request.schema))
        return max(limit, min(more, ROOM_TO_THINK))

    def quote(self, request: Request, estimate: int, most: int, output: int) -> Quote:
        """The quote for a prompt that is estimated at so many tokens, and cannot have more than `most`."""
        model, likely = self._model, estimate + self.surplus
        most = max(most, likely)
        may_think = model.reasons or _is_told_to_think(request, model)
        thought = self._longest_thought if self._replies or not may_think else SHORTEST_THOUGHT
        # The default limit of a model that thinks is far above its needs, once those are known.
        ample = max(ROOM_TO_REPLY, 2 * self._longest_reply) if self._replies and not request.max_tokens else output
        return Quote(
            model=model.name,
            prices=self.max_prices(most),
            likely_prompt=likely,
            most_prompt=most,
            output=output,
            ample_output=min(ample, output),
            least_output=min(thought + SHORTEST_REPLY, output),
            least_cost=self._least_cost,
            goes_alone=model.is_price_in_doubt and not self._replies,
        )

    def max_prices(self, prompt_tokens: int) -> Prices:
        listed = self._model.max_prices(prompt_tokens)
        if self._prices is None:
            return listed
        return _dearer(self._prices, listed) if self._model.prices else self._prices

    def _learn_prices(self, call: ModelCalled, cost: Decimal) -> None:
        """A cost does not say how it is divided, so each price is taken at the highest that could have given it."""
        listed = cost_of(self._model.max_prices(call.prompt_tokens), call.prompt_tokens, call.completion_tokens)
        self._least_cost = min(self._least_cost, cost)
        if self._model.prices and cost <= listed * ROUNDING:
            return
        prompt = max(call.prompt_tokens - call.cached_tokens * 9 // 10, 1)  # a cached token may cost a tenth
        shown = Prices(
            input=cost * MILLION / (prompt + call.completion_tokens),
            output=cost * MILLION * OUTPUT_RATIO / (prompt + OUTPUT_RATIO * call.completion_tokens),
        )
        if self._prices is None:
            self._least_cost = cost  # until a cheaper call shows otherwise, all of it may be a fee
        self._prices = _dearer(shown, self._prices or shown)


def _is_told_to_think(request: Request, model: ModelInfo) -> bool:
    return (request.reasoning_effort or model.endpoint.reasoning_effort) not in (None, "none")


def _dearer(one: Prices, other: Prices) -> Prices:
    return Prices(input=max(one.input, other.input), output=max(one.output, other.output))
