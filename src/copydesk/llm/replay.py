"""Resume is replay: a call that the journal holds is answered from it, with no request, wait or charge."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from typing import Any

from copydesk.errors import GaveUp, TaskFailed
from copydesk.llm.request import Completion, Request, Send
from copydesk.runs.events import Memo, ModelCalled, Note
from copydesk.runs.journal import Journal, fingerprint
from copydesk.runs.step_name import StepName
from copydesk.runs.usage import TOKENS


def digest_of(request: Request) -> str:
    """A request's key. It leaves out the model, so that a fallback's replies replay, as all do after `--model`."""
    wanted = [request.tools, request.require_tool, request.schema, request.temperature]
    return fingerprint([request.step, request.messages, wanted])


@dataclass
class TaskRequests:
    """The requests of one task that are to blame if it fails."""

    all: list[str] = field(default_factory=list)
    failed: list[str] = field(default_factory=list)


def _question(step: StepName, messages: Sequence[object], tools: list[str]) -> str:
    return fingerprint([step, messages, tools])


FIRST_ROUND = "call:0:"  # in the key of a request that has not been invalidated
ASKED_AGAIN = "is paid for again, because its prompt has changed since the run stopped."


class Replay:
    def __init__(self, journal: Journal, earlier: Journal | None, send: Send) -> None:
        self._journal = journal
        self._earlier = earlier
        self._send = send
        self._asked = ContextVar[TaskRequests | None]("asked", default=None)
        self._not_replayed: dict[StepName, set[str]] = {}  # the keys of the calls made before this resume
        self._keys: dict[str, str] = {}  # the same keys, by `_question`
        invalid = tuple(memo.value for memo in journal.events(Memo) if memo.name == "ask again")
        for call in journal.events(ModelCalled):
            if call.key and not call.key.endswith(invalid):
                self._not_replayed.setdefault(call.step, set()).add(call.key)
                self._keys[_question(call.step, call.messages, call.tools)] = call.key

    def send(self, request: Request, key: str) -> Completion:
        call = self._journal.recall(ModelCalled, key) or self._recall_in_other_form(request, key)
        if call is None and self._earlier and (call := self._earlier.recall(ModelCalled, key)):
            free: dict[str, Any] = dict.fromkeys(TOKENS, 0)
            self._journal.record(replace(call, **free, cost_usd=0.0, seconds=0.0, reused=True))
        if call is None:
            if self._not_replayed.pop(request.step, None):
                self._journal.record(Note(step=request.step, text=f"'{request.step}' {ASKED_AGAIN}"))
            return self._send(request, key)
        self._not_replayed.get(request.step, set()).discard(str(call.key))
        return Completion(call.model, call.reply, call.tool_calls, call.cut, call.reasoning)

    @contextmanager
    def task(self) -> Iterator[None]:
        """The scope of one task. Replies that made it fail are invalidated, or a resume would fail on them again.

        A failure that the task itself recovers from stays, so that a resume takes the same path.
        """
        asked = TaskRequests()
        token = self._asked.set(asked)
        try:
            yield
        except TaskFailed as failure:
            self._invalidate(asked.all if isinstance(failure, GaveUp) else asked.failed + asked.all[-1:])
            raise
        finally:
            self._asked.reset(token)

    @contextmanager
    def request(self, request: Request) -> Iterator[str]:
        """Gives the prefix of the keys of this request's calls."""
        digest, round = digest_of(request), 0
        while self._is_invalidated(key_prefix := f"call:{round}:{digest}"):
            round += 1
        asked = self._asked.get()
        if asked:
            asked.all.append(key_prefix)
        try:
            yield key_prefix
        except TaskFailed:
            if asked:
                asked.failed.append(key_prefix)
            else:
                self._invalidate([key_prefix])
            raise

    def _recall_in_other_form(self, request: Request, key: str) -> ModelCalled | None:
        """The same call, made with an older schema, or when its tools had other descriptions: some list the folder."""
        if not (self._keys and (request.tools or request.schema) and FIRST_ROUND in key):
            return None
        tools = [tool["function"]["name"] for tool in request.tools]
        stored = self._keys.get(_question(request.step, request.messages, tools), "")
        return self._journal.recall(ModelCalled, stored) if stored in self._not_replayed.get(request.step, ()) else None

    def _is_invalidated(self, key_prefix: str) -> bool:
        if self._earlier and self._earlier.recall(Memo, f"struck:{key_prefix}"):
            self._invalidate([key_prefix])
        return self._journal.recall(Memo, f"struck:{key_prefix}") is not None

    def _invalidate(self, key_prefixes: list[str]) -> None:
        for key_prefix in key_prefixes:
            self._journal.record(Memo(key=f"struck:{key_prefix}", name="ask again", value=key_prefix))
