"""The one record of a run. Progress, cost, `show` and resume all read it.

A run resumes by running again from the top: whatever was recorded under a key is recalled, not done again.
"""

import json
import sqlite3
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar, cast

from copydesk.errors import StorageError

FORMAT = 1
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


class Journal:
    def __init__(self, run_dir: Path, listener: Listener | None = None) -> None:
        self.run_dir = run_dir
        self._listener = listener
        self._lock = threading.RLock()
        self._db = sqlite3.connect(run_dir / FILE_NAME, isolation_level=None, check_same_thread=False)
        if self._sql("PRAGMA user_version")[0][0] == 0:
            self._sql("PRAGMA journal_mode = WAL")
            self._sql(
                "CREATE TABLE IF NOT EXISTS events"
                " (id INTEGER PRIMARY KEY, at REAL, kind TEXT, step TEXT, key TEXT UNIQUE, data TEXT)"
            )
            self._sql(f"PRAGMA user_version = {FORMAT}")
        self._sql("PRAGMA synchronous = NORMAL")

    def record(self, kind: str, step: str = "", key: str | None = None, /, **data: Any) -> None:
        """An event with a key is stored once, however often the run is resumed. The listener hears it each time."""
        now = time.time()
        with self._lock:
            text = json.dumps(data, ensure_ascii=False)
            rows = self._sql(
                "INSERT OR IGNORE INTO events VALUES (NULL, ?, ?, ?, ?, ?) RETURNING id", now, kind, step, key, text
            )
            if self._listener:
                self._listener(Event(rows[0][0] if rows else 0, now, kind, step, key, data))

    def recall(self, key: str) -> dict[str, Any] | None:
        rows = self._sql("SELECT data FROM events WHERE key = ?", key)
        return json.loads(rows[0][0]) if rows else None

    def once(self, step: str, name: str, compute: Callable[[], T]) -> T:
        """The JSON value that `compute` gave the first time, so that a resumed run sees what the first one saw."""
        key = f"memo:{step}:{name}"
        if (kept := self.recall(key)) is not None:
            return cast(T, kept["value"])
        value = compute()
        self.record("memo", step, key, name=name, value=value)
        return value

    def events(self, kind: str | None = None) -> list[Event]:
        rows = self._sql("SELECT * FROM events WHERE ?1 IS NULL OR kind = ?1 ORDER BY id", kind)
        return [Event(id, at, kind, step, key, json.loads(data)) for id, at, kind, step, key, data in rows]

    def close(self) -> None:
        with self._lock:
            self._db.close()

    def _sql(self, statement: str, *values: object) -> list[Any]:
        with self._lock:
            try:
                return self._db.execute(statement, values).fetchall()
            except sqlite3.Error as error:
                raise StorageError(f"Cannot use the journal in {self.run_dir}: {error}.") from error
