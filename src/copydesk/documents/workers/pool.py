"""Work on files in worker processes, which no file can bring down or hang for the others.

multiprocessing runs the caller's script again on macOS and Windows, and its pools, like loky's, fail every job when one
worker dies and cannot stop a single one. So a worker is a plain subprocess.
"""

import os
import pickle
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter, deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import groupby, starmap
from pathlib import Path
from queue import Empty, Full, Queue
from typing import Any, TypeVar

from copydesk.documents import limits
from copydesk.documents.files import OUT_OF_MEMORY, TemporarilyUnreadable, Unreadable, explain_exhaustion
from copydesk.documents.readers import READERS
from copydesk.documents.workers.stopping import TICK, raise_if_stopped
from copydesk.documents.workers.worker import GREETING, RESTART_CLOCK, Done, Job, do_job
from copydesk.errors import CopydeskError

__all__ = ["Job", "run_jobs"]

T = TypeVar("T")
_Message = tuple["_Worker", list[Any]]  # some results of its jobs, or none if the worker has ended

# A little plain text is read in less time than a worker takes to start, and is too little to exhaust the caller.
_PLAIN_TEXT = {".txt", ".text", ".rst", ".log", ".md", ".markdown", ".csv", ".tsv", ".json", ".jsonl"}
_LITTLE_IN_ALL, _LITTLE_IN_ONE = 1_000_000, 10_000  # bytes
_MOST_IN_A_BATCH = 32  # little files that a worker is given at once, since asking for each takes as long as reading it
_SECONDS_TO_START = 120
_PROGRAM = "from copydesk.documents.workers.worker import serve; serve()"
_ONE_THREAD = {"OMP_THREAD_LIMIT": "1", "OPENBLAS_NUM_THREADS": "1"}  # there is a worker for each core already


def run_jobs(
    work: Callable[[Job], Iterator[T]], jobs: Sequence[Job]
) -> Generator[tuple[Job, T | Unreadable], None, None]:
    """What `work` yields for each job, as it comes. If a job fails, its last result is Unreadable.

    `work` is a function at the top of a module. Close the generator to end the workers.
    """
    sizes = {job: _size_of(job.path) for job in jobs}
    parsed = {job: size for job, size in sizes.items() if size and job.path.suffix.lower() in READERS}
    is_little = sum(parsed.values()) <= _LITTLE_IN_ALL and all(starmap(_is_little, parsed.items()))
    for job in jobs:
        if is_little or job not in parsed:
            raise_if_stopped()
            yield from _pass_on(job, do_job(work, job))
    if not is_little:
        yield from _run_in_workers(work, parsed)


def _is_little(job: Job, size: int) -> bool:
    return size <= _LITTLE_IN_ONE and job.path.suffix.lower() in _PLAIN_TEXT


def _run_in_workers(work: Callable[[Job], Iterator[Any]], sizes: dict[Job, int]) -> Iterator[tuple[Job, Any]]:
    waiting, most = deque(_schedule(sizes)), limits.count_workers()
    inbox: Queue[_Message] = Queue(maxsize=2 * most)  # a worker waits, if it is ahead of the caller
    workers: list[_Worker] = []
    try:
        while waiting or workers:
            while waiting and len(workers) < most:
                workers.append(_Worker(inbox))
                workers[-1].begin(work, waiting.popleft(), sizes)
            sender, results = _receive(inbox, workers)
            if sender not in workers:
                continue
            results = results or [Done(sender.explain_end())]
            last = results[-1]
            if isinstance(last, Done) and not sender.is_fit(last) and len(sender.jobs) > 1:
                waiting += ([job] for job in sender.jobs)  # alone, each shows whether it is at fault
                workers.remove(sender)
                sender.stop()
                continue
            jobs = [sender.jobs.popleft() if isinstance(each, Done) else sender.jobs[0] for each in results]
            if not sender.jobs:
                if waiting and sender.is_fit(last):
                    sender.begin(work, waiting.popleft(), sizes)
                else:
                    workers.remove(sender)
                    sender.stop()
            for job, result in zip(jobs, results, strict=True):
                yield from _pass_on(job, [result])
    finally:
        for worker in workers:
            worker.stop()


def _schedule(sizes: dict[Job, int]) -> Iterator[list[Job]]:
    """The largest first, so that all cores finish together. What may be a copy comes last, and finds the cache full."""
    seen: Counter[int] = Counter()
    ranks = {}
    for job, size in sizes.items():
        ranks[job] = (seen[size] > 0, -size)
        seen[size] += 1
    for is_little, group in groupby(sorted(ranks, key=ranks.__getitem__), lambda job: _is_little(job, sizes[job])):
        jobs, step = list(group), _MOST_IN_A_BATCH if is_little else 1
        yield from (jobs[at : at + step] for at in range(0, len(jobs), step))


def _receive(inbox: Queue[_Message], workers: "list[_Worker]") -> _Message:
    """The next message, or the end of a worker that has passed a limit.

    Only the time spent here counts against a file: not the caller's, nor a pause or a laptop's sleep.
    """
    while True:
        raise_if_stopped()
        for worker in workers:
            if fault := worker.check_limits():
                return worker, [Done(fault)]
        started = time.monotonic()
        try:
            return inbox.get(timeout=TICK)
        except Empty:
            continue
        finally:
            for worker in workers:
                worker.seconds_used += min(time.monotonic() - started, 5 * TICK)


def _pass_on(job: Job, results: Iterable[Any]) -> Iterator[tuple[Job, Any]]:
    for result in results:
        if not isinstance(result, Done):
            yield job, result
        elif isinstance(result.error, Unreadable):
            yield job, result.error
        elif result.error:
            raise result.error


def _size_of(path: Path) -> int:
    try:
        return path.stat().st_size
    except OSError:
        return 0  # reading it will give the cause


class _Worker:
    """A worker process, as its parent sees it."""

    jobs: deque[Job]  # those that it was given and has not finished

    def __init__(self, inbox: Queue[_Message]) -> None:
        self.seconds_used = self._megabytes = self._measured_at = 0.0
        self._inbox = inbox
        self._pid = 0  # on Windows, the process that is started is only a launcher
        self._is_stopped = self._has_ended = False
        paths = [*filter(None, map(str, sys.path)), str(Path(__file__).parents[3])]
        try:
            self._log = tempfile.TemporaryFile()  # noqa: SIM115
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-c", _PROGRAM],  # -P: a .py file among the documents is never imported
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._log,
                env=_ONE_THREAD | os.environ | {"PYTHONPATH": os.pathsep.join(paths)},
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        except OSError as error:
            raise _cannot_start(str(error)) from error
        threading.Thread(target=self._listen, daemon=True).start()

    def begin(self, work: Callable[[Job], Iterator[Any]], jobs: list[Job], sizes: dict[Job, int]) -> None:
        self.jobs, self.seconds_used, size = deque(jobs), 0, sum(map(sizes.__getitem__, jobs))
        self._seconds_allowed, self._megabytes_allowed = limits.seconds_for(size), limits.megabytes_for(size)
        self._log_start = os.fstat(self._log.fileno()).st_size if self._pid else 0
        assert self._process.stdin
        with suppress(OSError):  # it has died, and `_listen` will say so
            pickle.dump(pickle.dumps((work, jobs)), self._process.stdin)
            self._process.stdin.flush()

    def check_limits(self) -> Unreadable | None:
        allowed = self._seconds_allowed if self._pid else _SECONDS_TO_START
        if self.seconds_used > allowed:
            return limits.too_slow(allowed)
        return limits.too_large(self._megabytes_allowed) if self._measure_memory() > self._megabytes_allowed else None

    def is_fit(self, done: Done) -> bool:
        """Whether it can take another job. Memory that it has kept would count against the next file."""
        is_spent = isinstance(done.error, limits.OverLimit) or str(done.error) == OUT_OF_MEMORY
        return not (is_spent or self._has_ended or self._measure_memory() > limits.megabytes_for(0) / 4)

    def explain_end(self) -> CopydeskError:
        """Why the process ended in the middle of a job."""
        self._has_ended = True
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(5)
        code = self._process.returncode or 0
        self._log.seek(max(self._log.seek(0, os.SEEK_END) - 2000, self._log_start))
        last_words = self._log.read().decode(errors="replace").strip()
        if fault := explain_exhaustion(last_words):
            return fault
        if code > 0 and not self._pid:
            return _cannot_start(last_words.rpartition("\n")[2])
        if -code == getattr(signal, "SIGKILL", None):
            return TemporarilyUnreadable(
                "was being read when the system stopped its reader, most likely for lack of memory; "
                "close other programs, or split it into smaller files"
            )
        how = signal.strsignal(-code) if code < 0 else f"exit status {code}"
        return TemporarilyUnreadable(f"made its reader crash ({how}); open it and save it again")

    def stop(self) -> None:
        self._is_stopped = True
        self._process.kill()
        self._process.wait()
        self._log.close()
        assert self._process.stdin
        with suppress(OSError):
            self._process.stdin.close()

    def _measure_memory(self) -> float:
        """In megabytes, at most a tick ago: to look at each message would slow a folder of small files."""
        if self._pid and time.monotonic() > self._measured_at + TICK:
            import psutil

            with suppress(psutil.Error):  # it has died, and `_listen` will say so
                self._megabytes = psutil.Process(self._pid).memory_info().rss / 1e6
            self._measured_at = time.monotonic()
        return self._megabytes

    def _listen(self) -> None:
        assert self._process.stdout
        with suppress(Exception), self._process.stdout as results:  # a worker that dies can leave half a message
            greeting = next(line for line in results if line.startswith(GREETING))
            self.seconds_used, self._pid = 0, int(greeting.removeprefix(GREETING))
            while True:
                if (message := pickle.load(results)) == RESTART_CLOCK:
                    self.seconds_used = 0
                else:
                    self._deliver(message)
        self._deliver([])

    def _deliver(self, results: list[Any]) -> None:
        while not self._is_stopped:
            with suppress(Full):
                return self._inbox.put((self, results), timeout=TICK)


def _cannot_start(cause: str) -> CopydeskError:
    return CopydeskError(
        f"Copydesk cannot start {sys.executable} to read the documents ({cause}). Check that this Python can run it."
    )
