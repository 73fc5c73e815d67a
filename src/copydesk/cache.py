"""Where Copydesk keeps what it can rebuild."""

import os
from pathlib import Path


def cache_dir() -> Path:
    """`COPYDESK_CACHE`, else the user's cache directory. It may not exist yet."""
    if chosen := os.environ.get("COPYDESK_CACHE"):
        return Path(chosen).expanduser().absolute()
    from platformdirs import user_cache_path

    return user_cache_path("copydesk", appauthor=False)
