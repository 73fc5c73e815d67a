"""A run in the background, which its caller can watch, cancel and wait for."""

import contextvars
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from dataclasses import replace

from copydesk.report.content import Report
from copydesk.results import Result
from copydesk.runner import Hooks, Run
from copydesk.runs.events import Event


class RunHandle:
    """A run that has started. It ends with its process, and `resume` then finishes it."""

    def __init__(self, make_run: Callable[[Hooks], Run], hooks: Hooks | None = None) -> None:
        self._hooks = hooks or Hooks()
        self._events: list[Event] = []
        self._changed = threading.Condition()
        self.future: Future[Result] = Future()  # for `asyncio.wrap_future` and `concurrent.futures.wait`
        self.future.set_running_or_notify_cancel()
        self._run = make_run(replace(self._hooks, on_event=self._add_event))
        self.run_dir = self._run.run_dir
        threading.Thread(target=contextvars.copy_context().run, args=(self._execute,), daemon=True).start()

    @property
    def id(self) -> str:
        """The name of the run's folder."""
        return self.run_dir.name

    def events(self) -> Iterator[Event]:
        """Every event from the first, each as it happens, until the run ends. Any number of callers may watch."""
        seen = 0
        while True:
            with self._changed:
                while seen == len(self._events) and not self.future.done():
                    self._changed.wait()
                new = self._events[seen:]
            if not new:
                return
            seen += len(new)
            yield from new

    def report_so_far(self) -> Report | None:
        """The sections that have passed their check, each from its TaskFinished on. None before the first."""
        return self._run.report_so_far()

    def cancel(self) -> None:
        """Stops the run, which saves its finished work. `result` then raises Interrupted."""
        self._run.cancel()

    def result(self, timeout: float | None = None) -> Result:
        """Waits for the run. Raises its CopydeskError, or TimeoutError if it is still going after `timeout` seconds."""
        return self.future.result(timeout)

    def _add_event(self, event: Event) -> None:
        with self._changed:
            self._events.append(event)
            self._changed.notify_all()
        if self._hooks.on_event:
            self._hooks.on_event(event)

    def _execute(self) -> None:
        try:
            self.future.set_result(self._run.execute())
        except BaseException as error:
            self.future.set_exception(error)
        with self._changed:
            self._changed.notify_all()
