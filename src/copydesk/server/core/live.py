"""A run that this process is working on."""

import threading
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime

from copydesk.api import Hooks, RunHandle
from copydesk.errors import StorageError
from copydesk.report.content import Report
from copydesk.runs.events import Event, RunStarted
from copydesk.server.core.progress import Progress
from copydesk.server.core.shapes import Kind, RunState


class LiveRun:
    def __init__(self, start: Callable[[Hooks], RunHandle], kind: Kind, question: str, follows: str | None) -> None:
        self.kind = kind
        self.progress = Progress()
        self.has_begun = threading.Event()  # or has ended
        self._report: tuple[int, Report | None] = (0, None)  # and how many steps had finished when it was made
        self.handle = start(Hooks(self._hear, self.progress.add_earlier, on_reading=self.progress.show_reading))
        self._base = RunState(
            id=self.handle.id,
            kind=kind,
            question=question,
            follows=follows,
            status="running",
            updated=datetime.now(UTC),
        )

    def state(self, whole: bool = True) -> RunState:
        fields = self.progress.describe()
        if whole and (report := self._checked_so_far()):
            fields |= {"report": report, "title": report.title}
        return self._base.model_copy(update=fields)

    def stop(self) -> None:
        self.handle.cancel()
        self.progress.show_stopping()

    def _checked_so_far(self) -> Report | None:
        if (finished := self.progress.finished) != self._report[0]:
            with suppress(StorageError):  # it has just ended, and closed its journal
                report = self.handle.report_so_far()
                self._report = (finished, report and report.model_copy(update={"removed": []}))
        return self._report[1]

    def _hear(self, event: Event) -> None:
        self.progress.add(event)
        if isinstance(event, RunStarted):
            self.has_begun.set()
