"""Removes from the cache the copies of people's text that nothing uses any more."""

import os
import re
import shutil
import time
from contextlib import suppress
from pathlib import Path

from copydesk.documents.cache.entries import ENTRY_NAME, store_folder
from copydesk.search.manifest import Manifest, indexes_folder

DAY = 24 * 3600
KEEP_UNUSED = 30 * DAY  # a parsed file that no index has
_KEEP_INDEX = 180 * DAY  # an index that nobody opens
_KEEP_ORPHAN = 7 * DAY  # or whose folder has gone, which may be only a drive that is unplugged
_INDEX_NAME = re.compile(r"[0-9a-f]{20}")


def prune_cache() -> None:
    """At most once a day. It touches only names of Copydesk's own making, since COPYDESK_CACHE may be any folder."""
    marker = store_folder() / "pruned"
    with suppress(OSError):  # another run may be pruning too, and the next one will do the rest
        if marker.exists() and 0 <= _age(marker) < DAY:
            return
        marker.touch(0o600)
        in_use = _prune_indexes()
        for entry in store_folder().iterdir():
            if entry.name in in_use:
                os.utime(entry)  # so that its age counts from when it was last needed
            elif ENTRY_NAME.fullmatch(entry.name) and _age(entry) > (KEEP_UNUSED if entry.suffix == ".parts" else DAY):
                remove(entry)


def remove(path: Path) -> None:
    """A file or a folder, as far as that can be done."""
    shutil.rmtree(path, ignore_errors=True)
    with suppress(OSError):
        path.unlink()


def _prune_indexes() -> set[str]:
    """Returns the names of the parsed files that the remaining indexes have."""
    in_use: set[str] = set()
    for home in indexes_folder().glob("*"):
        if not _INDEX_NAME.fullmatch(home.name):
            continue
        manifest, age = Manifest.load(home), _age(home)
        if age > _KEEP_INDEX or (age > _KEEP_ORPHAN and not (manifest and os.path.lexists(manifest.source))):
            remove(home)
        elif manifest:
            in_use.update(entry.parsed for entry in manifest.entries.values())
    return in_use


def _age(path: Path) -> float:
    return time.time() - path.stat().st_mtime
