"""A list that is kept on disk once it grows large."""

import pickle
import tempfile
from collections.abc import Iterator
from typing import Generic, TypeVar

Item = TypeVar("Item")

_IN_MEMORY = 4_000_000  # bytes


class Spool(Generic[Item]):
    """Add all the items, then go through them as often as needed, one pass at a time."""

    def __init__(self) -> None:
        self._file = tempfile.SpooledTemporaryFile(_IN_MEMORY)  # noqa: SIM115 - it lives until `close`
        self._count = 0

    def append(self, item: Item) -> None:
        pickle.dump(item, self._file)
        self._count += 1

    def __iter__(self) -> Iterator[Item]:
        self._file.seek(0)
        return (pickle.load(self._file) for _ in range(self._count))

    def close(self) -> None:
        self._file.close()
