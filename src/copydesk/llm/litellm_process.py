"""LiteLLM in a second process, so that it loads on another core while this one loads CrewAI.

Each takes seconds, and nothing can be sent before both. The second process runs the same `provider.send`.
"""

import atexit
import gc
import itertools
import os
import pickle
import subprocess
import sys
import threading
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from functools import partial
from typing import IO, Any

from copydesk.errors import ProviderError
from copydesk.llm import provider
from copydesk.llm.catalog import ModelInfo

GONE = "The process that talks to the models has ended, perhaps for lack of memory."


class Pipe:
    def __init__(self, incoming: IO[bytes], outgoing: IO[bytes]) -> None:
        self._incoming, self._outgoing = incoming, outgoing
        self._lock = threading.Lock()

    def put(self, *message: object) -> None:
        with self._lock, suppress(OSError):  # `take` will tell that the other end is gone
            self._outgoing.write(pickle.dumps(message))
            self._outgoing.flush()

    def take(self) -> tuple[Any, ...] | None:
        """The next message, or None when the other end is gone."""
        with suppress(EOFError, OSError, pickle.UnpicklingError):
            return tuple(pickle.load(self._incoming))
        return None


class LiteLLMProcess:
    def __init__(self) -> None:
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
            start_new_session=True,  # Ctrl-C is for this process to handle
        )
        atexit.register(process.kill)
        assert process.stdin and process.stdout
        self._pipe = Pipe(process.stdout, process.stdin)
        self._numbers = itertools.count()
        self._waiting: dict[int, Future[Any]] = {}
        self.is_gone = False

    def is_ready(self) -> bool:
        """Waits until LiteLLM has loaded."""
        loaded = self._pipe.take() is not None
        threading.Thread(target=self._receive, daemon=True, name="litellm").start()
        return loaded

    def send(self, *arguments: object) -> Future[Any]:
        number = next(self._numbers)
        future = self._waiting[number] = Future()
        future.add_done_callback(lambda done: self._pipe.put(number, None, None) if done.cancelled() else None)
        self._pipe.put(number, dict(os.environ), arguments)
        if self.is_gone:
            raise ProviderError(GONE)
        return future

    def _receive(self) -> None:
        while message := self._pipe.take():
            self._settle(*message)
        self.is_gone = True
        for number in list(self._waiting):
            self._settle(number, ProviderError(GONE))

    def _settle(self, number: int, outcome: object) -> None:
        future = self._waiting.pop(number)
        with suppress(InvalidStateError):  # it was cancelled meanwhile
            future.set_exception(outcome) if isinstance(outcome, Exception) else future.set_result(outcome)


_starting: LiteLLMProcess | None = None
_running: LiteLLMProcess | None = None


def start() -> None:
    """Starts the second process, for a program that has no other use for LiteLLM. It takes the environment as it is."""
    global _starting
    if not (_starting or "litellm" in sys.modules) and (os.cpu_count() or 1) > 1:
        _starting = LiteLLMProcess()


def wait_until_loaded() -> None:
    """Waits for the second process. Without one that works, LiteLLM is loaded in this one."""
    global _running
    if _starting and _starting.is_ready():
        _running = _starting
    else:
        provider.warm_up()


def send(model: ModelInfo, body: dict[str, Any], seconds: float) -> Future[provider.Response]:
    """`provider.send`, in the second process for as long as there is one."""
    return (_running if _running and not _running.is_gone else provider).send(model, body, seconds)


def _serve() -> None:
    """The second process. It ends, and so drops every connection, as soon as the other process does."""
    pipe = Pipe(sys.stdin.buffer, os.fdopen(os.dup(1), "wb"))
    os.dup2(2, 1)  # what a library prints must not land in the pipe
    gc.disable()
    provider.warm_up()
    gc.freeze()
    gc.enable()
    calls: dict[int, Future[Any]] = {}

    def answer(number: int, call: Future[Any]) -> None:
        del calls[number]
        pipe.put(number, None if call.cancelled() else call.exception() or call.result())

    pipe.put("ready")
    while message := pipe.take():
        number, environment, arguments = message
        if arguments:
            os.environ.update(environment)
            calls[number] = provider.send(*arguments)
            calls[number].add_done_callback(partial(answer, number))
        elif call := calls.get(number):
            call.cancel()
    os._exit(0)


if __name__ == "__main__":
    _serve()
