"""The gateway, which every model call passes. From the outside in:

validation (continue, ask again) > replay > fallback > context window > client (retry, budget, rate, journal) > provider
"""

import math
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeVar

from copydesk.config.entries import Limits
from copydesk.config.spec import Spec
from copydesk.errors import CopydeskError, ProviderError, ProviderUnusable, UnusableReply, WindowShrank
from copydesk.llm.budget import Budget, SharedBudget
from copydesk.llm.catalog import limits_in_force, model_info, models_in, with_fallbacks
from copydesk.llm.client import ClientResources, ModelClient
from copydesk.llm.client_pool import ClientPool
from copydesk.llm.context_window import ContextWindow, count_tokens, truncate
from copydesk.llm.deadlines import Clock
from copydesk.llm.preflight import check_access, preflight
from copydesk.llm.provider_errors import ProviderFault
from copydesk.llm.rate_limiter import RateLimiter
from copydesk.llm.replay import Replay, digest_of
from copydesk.llm.request import Completion, Message, Reply, Request
from copydesk.llm.request_adapter import clean_message
from copydesk.llm.validation import ask
from copydesk.runs.events import Note
from copydesk.runs.journal import Journal
from copydesk.runs.step_name import WHOLE_RUN, StepName

__all__ = ["Gateway", "SharedBudget", "ping", "preflight"]

T = TypeVar("T")

ASSUMED_WINDOW = 32_768
TRIES_BEFORE_FALLBACK = 2
SECONDS_SET_ASIDE = 60  # a model that kept failing is passed over for this long, if it has a fallback
SUMMARISE = "Summarise this record of work on a task. Keep every finding, figure and id, and copy quotes exactly."


class Gateway:
    def __init__(
        self, spec: Spec, journal: Journal, earlier: Journal | None = None, shared_budget: SharedBudget | None = None
    ) -> None:
        self._spec = spec
        self._journal = journal
        limits = limits_in_force(spec)
        self._clock = Clock(limits.timeout or math.inf)
        self._budget = Budget(limits, spec.options.concurrency, self._clock, journal.events(), shared_budget)
        limiters = {name: (RateLimiter(), agent.max_rpm) for name, agent in spec.agents.items() if agent.max_rpm}
        self._clients = ClientPool(spec, ClientResources(journal, self._clock, self._budget, limiters))
        self._replay = Replay(journal, earlier, self._send_with_fallbacks)
        self._window = ContextWindow(self._summarise, self._note)
        self._failing: dict[str, tuple[ProviderFault, float]] = {}  # by model: why, and until when
        self._tool_turns: dict[tuple[str, str], Completion] = {}  # by step and the id of a tool call
        self._narrowings_at_start = ContextVar[float]("narrowings", default=math.inf)  # when the task in hand began

    def complete(self, request: Request) -> Reply:
        self._clock.check()
        request = replace(request, messages=[clean_message(message) for message in request.messages])
        with self._replay.request(request) as key_prefix:
            completion = ask(request, key_prefix, self._replay.send)
        self._tool_turns |= {(request.step, call["id"]): completion for call in completion.tool_calls}
        return Reply(completion.text, completion.tool_calls)

    def room(self, model: str, max_tokens: int | None = None) -> int:
        """How many tokens a prompt may have, as `estimate_tokens` counts them."""
        info = self._clients.get(model).model
        return (info.context_window or ASSUMED_WINDOW) - info.output_limit(max_tokens)

    @contextmanager
    def task_scope(self, step: StepName, agent: str | None) -> Iterator[None]:
        """Gives the calls and tools of one task or item the task's limits and the agent's time."""
        limits = task.limits if (task := self._spec.tasks.get(step.task)) else Limits()
        member = self._spec.agents.get(agent or "")
        seconds = min(limits.timeout or math.inf, (member and member.max_execution_time) or math.inf)
        token = self._narrowings_at_start.set(self._clients.narrowings)
        try:
            with self._clock.limit(seconds, f"Task '{step}'"), self._budget.limit(step, limits), self._replay.task():
                yield
        finally:
            self._narrowings_at_start.reset(token)

    def within_deadline(self, work: Callable[[], T]) -> T:
        return self._clock.run(work)

    def paused(self) -> AbstractContextManager[None]:
        """Stops the clock, while a person is asked."""
        return self._clock.paused()

    def stop(self) -> None:
        """Ends every call and wait with Interrupted."""
        self._clock.stop()

    def close(self) -> None:
        self.stop()

    def _send_with_fallbacks(self, request: Request, key: str) -> Completion:
        chain = with_fallbacks(self._spec, request.model)
        faults: list[ProviderFault] = []
        for name in chain:
            last = name == chain[-1]
            fault, until = self._failing.get(name, (None, 0))
            if not fault or time.monotonic() > until or (last and fault.kind != "unusable"):
                if faults:
                    self._note(
                        WHOLE_RUN, f"Used the fallback '{name}'. {faults[-1].problem}", f"{request.model}>{name}"
                    )
                client = self._clients.get(name)
                restored = replace(
                    request, messages=[self._restore_reasoning(m, request.step, name) for m in request.messages]
                )
                try:
                    return self._send_to(client, restored, key, None if last else TRIES_BEFORE_FALLBACK)
                except ProviderFault as caught:
                    fault = caught
                if fault.kind not in ("refused", "invalid", "overflow"):
                    seconds = math.inf if fault.kind == "unusable" else max(SECONDS_SET_ASIDE, fault.wait or 0)
                    self._failing[name] = (fault, time.monotonic() + seconds)
            faults.append(fault)
        kinds, message = {fault.kind for fault in faults}, "\n".join(map(str, faults))
        has_shrunk = "overflow" in kinds and self._clients.narrowings > self._narrowings_at_start.get()
        if has_shrunk and count_tokens(request.messages, request.tools, request.schema) > self.room(request.model):
            raise WindowShrank(message)
        if kinds == {"garbled"}:
            raise UnusableReply(message)
        raise (ProviderUnusable if kinds == {"unusable"} else ProviderError)(message)

    def _send_to(self, client: ModelClient, request: Request, key: str, most_tries: int | None) -> Completion:
        """Sends within the model's window, and again if the provider names a smaller one."""
        while True:
            try:
                return self._window.send(request, client.model, partial(client.send, key=key, most_tries=most_tries))
            except ProviderFault as fault:
                if not fault.window:
                    raise
                self._clients.narrow(client.model.name, fault.window)

    def _restore_reasoning(self, message: Message, step: str, model: str) -> Message:
        """Puts back what a model that reasons needs: CrewAI keeps only a tool call's id, name and arguments."""
        calls = message.get("tool_calls")
        turn = self._tool_turns.get((step, calls[0]["id"])) if calls else None
        if not calls or not turn or turn.model != model:
            return message
        original = {call["id"]: call for call in turn.tool_calls}
        return message | turn.reasoning | {"tool_calls": [original.get(call["id"], {}) | call for call in calls]}

    def _summarise(self, request: Request, text: str, tokens: int) -> str:
        model = self._spec.crew.summary_llm or request.model
        messages = [
            {"role": "system", "content": f"{SUMMARISE} Use at most {tokens // 2} words."},
            {"role": "user", "content": truncate(text, self.room(model) - 100)},
        ]
        summary = Request(
            request.step.child("summary"), request.task, request.agent, model, messages, observer=request.observer
        )
        return self._replay.send(summary, f"summary:{digest_of(summary)}").text.strip() or text

    def _note(self, step: StepName, text: str, about: str = "") -> None:
        if self._journal.recall(Note, key := f"note:{step}:{about or text}") is None:
            self._journal.record(Note(step=step, key=key, text=text))


def ping(spec: Spec) -> dict[str, str | None]:
    """For each model, what is wrong with it, found by one tiny call."""
    problems: dict[str, str | None] = {}
    with tempfile.TemporaryDirectory() as folder, Journal(Path(folder)) as journal:
        for name in models_in(spec):
            request = Request(
                StepName("ping"), "ping", "", name, [{"role": "user", "content": "Say OK."}], max_tokens=16
            )
            try:
                check_access(spec, model_info(spec, name))
                Gateway(spec, journal)._clients.get(name).send(request, f"ping:{name}", most_tries=1)
                problems[name] = None
            except (ProviderFault, CopydeskError) as error:
                problems[name] = str(error)
    return problems
