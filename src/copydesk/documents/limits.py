"""How many files are read at once, and how much time and memory each may take."""

import math
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from copydesk.documents.files import Unreadable
from copydesk.errors import ConfigError

_BASE_SECONDS = 60
_SECONDS_A_MB = 30
_BASE_MEGABYTES = 2000
_MEGABYTES_A_MB = 30
_CPU_QUOTA = Path("/sys/fs/cgroup/cpu.max")

on_restart: list[Callable[[], None]] = []  # how a worker tells its parent, which keeps the clock


class OverLimit(Unreadable):
    """A file was stopped at a limit. Trying again takes as long, so it is not done at every search."""


def count_workers() -> int:
    """One for each core that this process may use."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    with suppress(OSError, ValueError):  # a container sees all the cores of its host
        quota, period = map(int, _CPU_QUOTA.read_text().split())
        cores = min(cores, math.ceil(quota / period))
    return math.ceil(_setting("COPYDESK_READ_WORKERS") or cores)


def seconds_for(size: int) -> float:
    """The time limit of a file of so many bytes."""
    return _setting("COPYDESK_READ_SECONDS") or _BASE_SECONDS + _SECONDS_A_MB * size / 1e6


def megabytes_for(size: int) -> float:
    """The memory that the process which reads a file of so many bytes may take."""
    return _setting("COPYDESK_READ_MEGABYTES") or _BASE_MEGABYTES + _MEGABYTES_A_MB * size / 1e6


def restart_clock() -> None:
    """Gives the file that is being read its time anew. OCR does so for each picture, as size tells nothing of those."""
    for tell in on_restart:
        tell()


def too_slow(seconds: float) -> OverLimit:
    return OverLimit(
        f"took too long to read (over {seconds:.0f} seconds); save it again, split it, or raise COPYDESK_READ_SECONDS"
    )


def too_large(megabytes: float) -> OverLimit:
    return OverLimit(
        f"took too much memory to read (over {megabytes:,.0f} MB); split it, or raise COPYDESK_READ_MEGABYTES"
    )


def describe_limits() -> str:
    """Changes when the user changes a limit."""
    return repr([_setting("COPYDESK_READ_SECONDS"), _setting("COPYDESK_READ_MEGABYTES")])


def _setting(name: str) -> float | None:
    if not (text := os.environ.get(name, "").strip()):
        return None
    with suppress(ValueError):
        if 0 < (value := float(text)) < 1e9:
            return value
    raise ConfigError(f"{name} must be a number above 0, not {text!r}. Correct it, or leave it out.")
