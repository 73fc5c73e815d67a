"""A run's wall time. Every wait goes through here, so that a deadline or `stop` ends it."""

import contextvars
import math
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeVar

from copydesk.errors import Interrupted, LimitReached

T = TypeVar("T")

HEADROOM = 4  # the limit suggested for a resume, as a multiple of what was needed so far


@dataclass(frozen=True)
class Deadline:
    at: float
    seconds: float
    owner: str


class Clock:
    def __init__(self, seconds: float) -> None:
        self.changed = threading.Condition()  # guards whatever `until` waits for
        self._stopped = False
        self._pauses = 0
        self._paused_at = 0.0
        self._paused_for = 0.0
        self._run = Deadline(self._now() + seconds, seconds, "The run")
        self._deadline = contextvars.ContextVar[Deadline]("deadline")

    @contextmanager
    def limit(self, seconds: float, owner: str) -> Iterator[None]:
        own = Deadline(self._now() + seconds, seconds, owner)
        token = self._deadline.set(min(self._deadline.get(self._run), own, key=lambda deadline: deadline.at))
        try:
            yield
        finally:
            self._deadline.reset(token)

    @contextmanager
    def paused(self) -> Iterator[None]:
        with self.changed:
            if not self._pauses:
                self._paused_at = time.monotonic()
            self._pauses += 1
        try:
            yield
        finally:
            with self.changed:
                self._pauses -= 1
                if not self._pauses:
                    self._paused_for += time.monotonic() - self._paused_at

    def stop(self) -> None:
        self._stopped = True
        self.wake()

    def wake(self, *_: object) -> None:
        with self.changed:
            self.changed.notify_all()

    def check(self, wait: float = 0) -> float:
        """The seconds that are left. Raises if the run was stopped, or if `wait` would pass the deadline."""
        if self._stopped:
            raise Interrupted("Interrupted.")
        deadline = self._deadline.get(self._run)
        if (left := deadline.at - self._now()) > wait:
            return left
        what = f"would have to wait {wait:.0f} s for its model, past" if wait >= 1 else "reached"
        of_run = self._run.seconds if math.isfinite(self._run.seconds) else 0
        remedy = f"--timeout {math.ceil(max(HEADROOM * (deadline.seconds + wait), of_run, 60))}"
        raise LimitReached(f"{deadline.owner} {what} its time limit of {deadline.seconds:g} s.", remedy)

    def until(self, ready: Callable[[], object], seconds: float = math.inf) -> bool:
        """Waits for a condition. False if `seconds` pass first."""
        end = time.monotonic() + seconds
        with self.changed:
            while not ready():
                left = self.check()
                if time.monotonic() >= end:
                    return False
                self.changed.wait(min(max(left, 0.01), end - time.monotonic(), 3600))
        return True

    def sleep(self, seconds: float) -> None:
        self.check(seconds)
        self.until(lambda: False, seconds)

    def result(self, future: Future[T], time_left: Callable[[], float] = lambda: math.inf) -> T:
        """Waits for a future. Raises TimeoutError when no time is left. A future that is given up is cancelled."""
        future.add_done_callback(self.wake)
        try:
            while not self.until(future.done, time_left()) and time_left() > 0:
                pass
            return future.result(timeout=0)
        finally:
            future.cancel()

    def run(self, work: Callable[[], T]) -> T:
        """Does work within the deadline.

        A thread cannot be ended, so work that outlasts the deadline is left behind in a daemon.
        """
        self.check()
        future: Future[T] = Future()
        future.set_running_or_notify_cancel()

        def settle() -> None:
            try:
                future.set_result(work())
            except BaseException as error:
                future.set_exception(error)

        threading.Thread(target=contextvars.copy_context().run, args=(settle,), daemon=True).start()
        return self.result(future)

    def _now(self) -> float:
        with self.changed:
            return (self._paused_at if self._pauses else time.monotonic()) - self._paused_for
