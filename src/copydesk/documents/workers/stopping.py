"""Stopping the reading of files from another thread, wherever in the calls below it has got to."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from copydesk.errors import Interrupted

TICK = 0.1  # seconds: how long a wait may go without a look at whether it should end

_signal: ContextVar[threading.Event | None] = ContextVar("stop", default=None)


@contextmanager
def stop_reading_on(signal: threading.Event) -> Iterator[None]:
    """Once the signal is set, reading within this block raises Interrupted. Files that were read stay in the cache."""
    token = _signal.set(signal)
    try:
        yield
    finally:
        _signal.reset(token)


def raise_if_stopped() -> None:
    if (signal := _signal.get()) and signal.is_set():
        raise Interrupted("Interrupted.")
