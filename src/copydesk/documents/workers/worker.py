"""The program of a worker process. It takes pickled jobs on stdin, and gives pickled results on stdout."""

import faulthandler
import gc
import os
import pickle
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue
from typing import Any, BinaryIO, NamedTuple

from copydesk.documents import limits
from copydesk.documents.files import TemporarilyUnreadable, explain_exhaustion
from copydesk.errors import CopydeskError

GREETING = b"copydesk worker "  # followed by its process id
RESTART_CLOCK = "restart the clock"
_PR_SET_PDEATHSIG = 1
_HOLD = 0.05  # seconds for which results are gathered, so that small files take one message
_LONGEST_STALL = 3600  # seconds


class Job(NamedTuple):
    path: Path
    name: str = ""  # under which a library knows the file


class Done(NamedTuple):
    """The last result of a job."""

    error: CopydeskError | None = None


def do_job(work: Callable[[Job], Iterator[Any]], job: Job) -> Iterator[Any]:
    """What the work yields, and then Done."""
    error: CopydeskError | None = None
    try:
        yield from work(job)
    except CopydeskError as raised:
        error = raised
    except Exception as raised:
        cause = f"{type(raised).__name__}: {raised}"[:200]
        error = explain_exhaustion(cause) or TemporarilyUnreadable(
            f"met a fault in Copydesk ({cause}); please report it"
        )
    yield Done(error)


def serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    orders, results = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # what a library prints must not get among the results
    _bind_to_parent()
    gc.set_threshold(50_000, 20, 100)  # a page makes thousands of small objects, and next to no cycles

    def send(data: bytes) -> None:
        results.write(data)  # in one call, so that two threads' messages never mix
        results.flush()

    send(b"\n%s%d\n" % (GREETING, os.getpid()))
    inbox: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_listen, args=(orders, inbox), daemon=True).start()
    limits.on_restart.append(lambda: send(pickle.dumps(RESTART_CLOCK)))
    while True:
        work, jobs = pickle.loads(inbox.get())
        held, sent = [], time.monotonic()
        for job in jobs:
            for result in do_job(work, job):
                held.append(result)
                is_done, is_due = isinstance(result, Done), time.monotonic() > sent + _HOLD
                # A job with others after it is never sent in part, so that it can be done again.
                if (is_done or is_due) if job is jobs[-1] else (is_done and is_due):
                    send(pickle.dumps(held))
                    held, sent = [], time.monotonic()


def _listen(orders: BinaryIO, inbox: SimpleQueue[bytes]) -> None:
    """Stdin closes when the parent ends, however it ends."""
    try:
        while True:
            inbox.put(pickle.load(orders))
    finally:
        os._exit(0)


def _bind_to_parent() -> None:
    """A library that hangs can hold the interpreter's lock, so that `_listen` never runs. These need no lock."""
    if sys.platform == "linux":
        import ctypes

        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        with suppress(OSError):
            Path("/proc/self/oom_score_adj").write_text("1000")  # if memory runs out, the system ends a worker first
    else:
        threading.Thread(target=_put_off_exit, daemon=True).start()


def _put_off_exit() -> None:
    while True:
        faulthandler.dump_traceback_later(_LONGEST_STALL, exit=True)
        time.sleep(10)
