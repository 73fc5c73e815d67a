"""The one scheduler: a job starts as soon as the jobs that it needs are done."""

import contextvars
import heapq
import itertools
import queue
import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial
from typing import Generic, TypeVar

from copydesk.errors import AwaitingPerson

T = TypeVar("T")


class Graph(Generic[T]):
    """Jobs and what each needs. A running job may add more, and reads what it needs from `results`."""

    def __init__(self, width: int) -> None:
        self.results: dict[str, T] = {}
        self._width = width
        self._lock = threading.Lock()
        self._order = itertools.count()
        self._jobs: dict[str, tuple[int, int, Callable[[], T]]] = {}
        self._missing: dict[str, set[str]] = {}
        self._dependants: dict[str, list[str]] = defaultdict(list)
        self._ready: list[tuple[int, int, str]] = []

    def add(self, name: str, work: Callable[[], T], needs: Iterable[str] = (), priority: int = 0) -> None:
        """Adds a job. When more jobs are ready than may run, the higher `priority` goes first, then the earlier."""
        with self._lock:
            self._jobs[name] = (-priority, next(self._order), work)
            self._missing[name] = {need for need in needs if need not in self.results}
            for need in self._missing[name]:
                self._dependants[need].append(name)
            self._offer(name)

    def run(self) -> dict[str, T]:
        """Runs every job.

        After a failure nothing new starts, what is running (and paid for) ends, and the failure is raised.

        A job that waits for a person holds up only those that need it, so that all questions are asked at once.
        """
        ended: queue.SimpleQueue[BaseException | None] = queue.SimpleQueue()
        failure: BaseException | None = None
        waiting: AwaitingPerson | None = None
        running = 0
        while True:
            with self._lock:
                while self._ready and running < self._width and failure is None:
                    job = partial(self._do, heapq.heappop(self._ready)[2], ended)
                    # Daemon threads, because a pool's would hold up the exit after Ctrl-C.
                    threading.Thread(target=contextvars.copy_context().run, args=(job,), daemon=True).start()
                    running += 1
            if not running:
                break
            if isinstance(outcome := _take(ended), AwaitingPerson):
                waiting = outcome
            else:
                failure = failure or outcome
            running -= 1
        if failure := failure or waiting:
            raise failure
        if stuck := self._jobs.keys() - self.results.keys():
            raise ValueError(f"These jobs wait for something that never ends: {', '.join(sorted(stuck))}")
        return self.results

    def _do(self, name: str, ended: "queue.SimpleQueue[BaseException | None]") -> None:
        try:
            result = self._jobs[name][2]()
        except BaseException as error:
            return ended.put(error)
        with self._lock:
            self.results[name] = result
            for dependant in self._dependants.pop(name, []):
                self._missing[dependant].remove(name)
                self._offer(dependant)
        ended.put(None)

    def _offer(self, name: str) -> None:
        if not self._missing[name]:
            heapq.heappush(self._ready, (*self._jobs[name][:2], name))


def _take(items: "queue.SimpleQueue[T]") -> T:
    """The next item. On Windows, Ctrl-C cannot end a wait that has no time limit."""
    while True:
        with suppress(queue.Empty):
            return items.get(timeout=0.2)


def run_parallel(jobs: Sequence[Callable[[], T]], width: int) -> list[T]:
    """The results of independent jobs, in the jobs' order."""
    graph: Graph[T] = Graph(width)
    for number, job in enumerate(jobs):
        graph.add(str(number), job)
    results = graph.run()
    return [results[str(number)] for number in range(len(jobs))]
