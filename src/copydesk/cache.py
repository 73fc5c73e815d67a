"""Where Copydesk keeps what it can rebuild: on disk, and in memory."""

import os
import threading
from collections.abc import Callable
from functools import cache, wraps
from pathlib import Path
from typing import ParamSpec, TypeVar, cast

P = ParamSpec("P")
T = TypeVar("T")


def cache_dir() -> Path:
    """`COPYDESK_CACHE`, else the user's cache directory. It may not exist yet."""
    if chosen := os.environ.get("COPYDESK_CACHE"):
        return Path(chosen).expanduser().absolute()
    from platformdirs import user_cache_path

    return user_cache_path("copydesk", appauthor=False)


def build_once(build: Callable[P, T]) -> Callable[P, T]:
    """`functools.cache` for what is slow to build: threads that ask at once wait for the first, and don't repeat it."""
    cached, lock = cast(Callable[P, T], cache(build)), threading.RLock()

    @wraps(build)
    def get(*args: P.args, **kwargs: P.kwargs) -> T:
        with lock:
            return cached(*args, **kwargs)

    return get
