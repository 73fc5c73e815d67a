"""The one record of a run. Progress, cost, `show` and resume all read it.

A run resumes by running again from the top: whatever was recorded under a key is recalled, not done again.
"""

import hashlib
import json
import os
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self, TypeVar, cast

from copydesk.errors import StorageError
from copydesk.runs.migrations import upgrade_event

FORMAT = 2
FILE_NAME = "journal.sqlite"

T = TypeVar("T")


@dataclass(frozen=True)
class Event:
    """docs/runs.md lists the kinds and their data."""

    id: int
    at: float
    kind: str
    step: str
    key: str | None
    data: dict[str, Any]


Listener = Callable[[Event], None]


def fingerprint(value: object) -> str:
    """A short key for a JSON value."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:20]


class Journal:
    def __init__(self, run_dir: Path, listener: Listener | None = None) -> None:
        self.run_dir = run_dir
        self.earlier: Journal | None = None  # the run that this one refreshes
        self._listener = listener
        self._lock = threading.RLock()
        # In an archive, SQLite can read only if it is told that it needs no files of its own beside this one.
        archived = not os.access(run_dir, os.W_OK) and not (run_dir / f"{FILE_NAME}-wal").exists()
        address = f"{(run_dir / FILE_NAME).resolve().as_uri()}?immutable={archived:d}"
        with self._errors():
            self._db = sqlite3.connect(address, uri=True, isolation_level=None, check_same_thread=False)
        version = self._sql("PRAGMA user_version")[0][0]
        if version > FORMAT:
            raise StorageError(f"The run in {run_dir} has format {version}, from a later Copydesk. Upgrade to open it.")
        self._sql("PRAGMA synchronous = NORMAL")
        if version == 0:
            self._sql("PRAGMA journal_mode = WAL")
            self._sql(
                "CREATE TABLE IF NOT EXISTS events"
                " (id INTEGER PRIMARY KEY, at REAL, kind TEXT, step TEXT, key TEXT UNIQUE, data TEXT)"
            )
            self._sql(f"PRAGMA user_version = {FORMAT}")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def record(self, kind: str, step: str = "", key: str | None = None, /, **data: Any) -> None:
        """An event with a key is stored once, however often the run is resumed. The listener hears it each time."""
        now = time.time()
        with self._lock:
            # Half a surrogate pair, which a model can send, has no UTF-8 form; as a JSON escape it survives.
            text = json.dumps(data, ensure_ascii=False).encode(errors="backslashreplace").decode()
            rows = self._sql(
                "INSERT OR IGNORE INTO events VALUES (NULL, ?, ?, ?, ?, ?) RETURNING id", now, kind, step, key, text
            )
            if self._listener:
                self._listener(Event(rows[0][0] if rows else 0, now, kind, step, key, data))

    def recall(self, key: str, inherit: bool = False) -> dict[str, Any] | None:
        """With `inherit`, what the refreshed run recorded will do too."""
        if rows := self._sql("SELECT kind, data FROM events WHERE key = ?", key):
            return upgrade_event(rows[0][0], json.loads(rows[0][1]))
        return self.earlier.recall(key) if inherit and self.earlier else None

    def once(self, step: str, name: str, compute: Callable[[], T], inherit: bool = True) -> T:
        """The JSON value that `compute` gave the first time, so that a resumed run sees what the first one saw."""
        key = f"memo:{step}:{name}"
        kept = self.recall(key, inherit)
        value = compute() if kept is None else cast(T, kept["value"])
        self.record("memo", step, key, name=name, value=value)
        return value

    def events(self, kind: str | None = None) -> list[Event]:
        rows = self._sql("SELECT * FROM events WHERE ?1 IS NULL OR kind = ?1 ORDER BY id", kind)
        return [
            Event(id, at, kind, step, key, upgrade_event(kind, json.loads(data)))
            for id, at, kind, step, key, data in rows
        ]

    def close(self) -> None:
        with self._lock:
            self._db.close()

    def _sql(self, statement: str, *values: object) -> list[Any]:
        with self._lock, self._errors():
            return self._db.execute(statement, values).fetchall()

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            fix = "Check that the disk has space, and that the folder is whole and can be written."
            raise StorageError(f"Cannot use the journal in {self.run_dir}: {error}. {fix}") from error
