"""The project's runs: those at work in this process, over those in its folders. Each starts at once."""

import logging
import threading
import time
from collections.abc import AsyncIterator, Callable
from contextlib import nullcontext

import anyio
from anyio.to_thread import run_sync

from copydesk.errors import CopydeskError
from copydesk.language import without_accents
from copydesk.server.core.errors import Refused
from copydesk.server.core.history import History
from copydesk.server.core.live import LiveRun
from copydesk.server.core.shapes import RunEntry, RunList, RunState

# A run that cannot begin says so within this time, unless its files are still being read.
_SECONDS_TO_BEGIN, _SECONDS_TO_BEGIN_A_CHECK = 1, 5
_SECONDS_TO_STOP = 5
_FAILURES_KEPT = 100
_LOOK_EVERY, _LOOK_AT_FOLDER_EVERY = 0.04, 0.5  # seconds


class Runs:
    def __init__(self, history: History) -> None:
        self.history = history
        self._lock = threading.RLock()
        self._live: dict[str, LiveRun] = {}
        self._failures: dict[str, tuple[str, RunState]] = {}  # what no run.json records, with that file's stamp

    def page(self, limit: int = 50, offset: int = 0, words: str = "") -> RunList:
        """The latest first. With `words`, only those whose question or title has them all, whatever the accents."""
        ids = self._ids()
        if not (wanted := _fold(words).split()):
            return RunList(runs=[*filter(None, map(self._entry, ids[offset : offset + limit]))], total=len(ids))
        entries = ((entry, _fold(f"{entry.question} {entry.title}")) for entry in filter(None, map(self._entry, ids)))
        found = [entry for entry, text in entries if all(word in text for word in wanted)]
        return RunList(runs=found[offset : offset + limit], total=len(found))

    def conversation(self, id: str) -> list[RunEntry]:
        """The first run of this one's conversation, then every question and revision that follows from it."""
        entries = {entry.id: entry for entry in filter(None, map(self._entry, self._ids()))}
        if id not in entries:
            return [RunEntry(**dict(self.get(id)))]

        def lead_up(id: str) -> list[str]:
            chain = [id]
            while (earlier := entries[chain[0]].follows) and earlier in entries and earlier not in chain:
                chain.insert(0, earlier)
            return chain

        first = lead_up(id)[0]
        chains = [chain for chain in map(lead_up, entries) if chain[0] == first]
        return [entries[chain[-1]] for chain in sorted(chains, key=lambda c: [entries[each].updated for each in c])]

    def get(self, id: str) -> RunState:
        if live := self._live.get(id):
            return live.state()
        return self._failure(id) or self.history.state(id)

    async def watch(self, id: str) -> AsyncIterator[RunState]:
        """The run's state now and at each change. The last is the first that is not `running`."""
        seen: object = None
        while True:
            live = self._live.get(id)
            now: object = live.progress.version if live else await run_sync(self._stamp, id)
            if now != seen:
                seen, state = now, await run_sync(self.get, id)
                yield state
                if state.status != "running":
                    return
            await anyio.sleep(_LOOK_EVERY if live else _LOOK_AT_FOLDER_EVERY)

    def stop(self, id: str) -> RunState:
        """Stops it, and waits a moment for it to save its work. One that has ended stays as it is."""
        if live := self._live.get(id):
            live.stop()
            self._wait_until_gone([live])
        elif self.get(id).status == "running":
            raise Refused("running", "Another process is working on this run. Stop it there.")
        return self.get(id)

    def stop_all(self) -> None:
        working = list(self._live.values())
        for live in working:
            live.stop()
        self._wait_until_gone(working)

    def add(self, start: Callable[[], LiveRun], resumed: str | None = None) -> RunState:
        """Starts a run and keeps it until it ends. If it cannot begin, its error is raised."""
        with self._lock if resumed else nullcontext():
            if resumed and self.get(resumed).status == "running":
                raise Refused("running", "This run is going already. Wait for it to end, or stop it.")
            live = start()
            self._live[live.handle.id] = live
        live.handle.future.add_done_callback(lambda _: self._retire(live))
        live.has_begun.wait(_SECONDS_TO_BEGIN_A_CHECK if live.kind == "verify" else _SECONDS_TO_BEGIN)
        error = live.handle.future.exception() if live.handle.future.done() else None
        if isinstance(error, CopydeskError) and not error.run_dir:
            self._wait_until_gone([live])
            self._failures.pop(live.handle.id, None)
            raise error
        return self.get(live.handle.id)

    def _retire(self, live: LiveRun) -> None:
        id, error = live.handle.id, live.handle.future.exception()
        with self._lock:
            self._failures.pop(id, None)
            if error and not getattr(error, "run_dir", None):
                state = live.state(whole=False).model_copy(update={"status": "failed", "error": _explain(error)})
                self._failures[id] = (self.history.stamp(id, whole=False), state)
            if len(self._failures) > _FAILURES_KEPT:
                del self._failures[next(iter(self._failures))]
            if self._live.get(id) is live:
                del self._live[id]
        live.has_begun.set()

    def _wait_until_gone(self, runs: list[LiveRun]) -> None:
        deadline = time.monotonic() + _SECONDS_TO_STOP
        while time.monotonic() < deadline and any(self._live.get(live.handle.id) is live for live in runs):
            time.sleep(0.01)

    def _failure(self, id: str) -> RunState | None:
        stamp, state = self._failures.get(id, (None, None))
        return state if state and stamp == self.history.stamp(id, whole=False) else None

    def _stamp(self, id: str) -> str:
        return "failed" if self._failure(id) else self.history.stamp(id)

    def _ids(self) -> list[str]:
        return list(dict.fromkeys([*reversed(list(self._live)), *self.history.ids()]))

    def _entry(self, id: str) -> RunEntry | None:
        live = self._live.get(id)
        state = live.state(whole=False) if live else self._failure(id)
        return RunEntry(**dict(state)) if state else self.history.entry(id)


def _explain(error: BaseException) -> str:
    if isinstance(error, CopydeskError):
        return str(error)
    logging.getLogger(__name__).error("A run ended on a fault in Copydesk.", exc_info=error)
    return f"The run ended on a fault in Copydesk ({type(error).__name__}). The server's log has more. Resume it."


def _fold(text: str) -> str:
    return without_accents(text.casefold())
