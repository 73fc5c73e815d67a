"""How far the reading of the documents has come, on stderr."""

import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from copydesk.cli.terminal import say

QUIET_SECONDS = 1.5  # a reading that ends sooner shows nothing
_LINES = 5  # without a terminal, a line for each fifth of the files
_TICK = 0.1


@contextmanager
def reading_progress() -> Iterator[Callable[[int, int], None]]:
    """An `on_progress` for `Library`: a bar at a terminal, a few plain lines elsewhere, nothing if it is quick."""
    display = _Display()
    try:
        yield display.update
    finally:
        display.close()


class _Display:
    """It has a thread of its own, since one long file gives no call for minutes."""

    def __init__(self) -> None:
        self._done = self._total = 0
        self._ended = threading.Event()
        self._thread: threading.Thread | None = None

    def update(self, done: int, total: int) -> None:
        self._done, self._total = done, total
        if done == total:
            self.close()  # the caller may go on to show other things
        elif self._thread is None:
            self._ended.clear()
            self._thread = threading.Thread(target=self._show, daemon=True)
            self._thread.start()

    def close(self) -> None:
        self._ended.set()
        if self._thread:
            self._thread.join()
        self._thread = None

    def _show(self) -> None:
        if self._ended.wait(QUIET_SECONDS):
            return
        if sys.stderr.isatty() and os.environ.get("TERM") != "dumb":
            self._show_bar()
        else:
            self._show_lines()

    def _show_bar(self) -> None:
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TimeElapsedColumn

        columns = ("Reading", BarColumn(), "{task.completed:,} of {task.total:,} files", TimeElapsedColumn())
        with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
            task = bar.add_task("", total=self._total, completed=self._done)
            while not self._ended.wait(_TICK):
                bar.update(task, completed=self._done)

    def _show_lines(self) -> None:
        shown = -1
        while not self._ended.is_set():
            if (step := self._done * _LINES // self._total) > shown:
                say(f"Reading files: {self._done:,} of {self._total:,} done.", err=True)
                shown = step
            self._ended.wait(_TICK)
