"""The one record of a run. Progress, cost, `show` and resume all read it.

A run resumes by running again from the top: whatever was recorded under a key is recalled, not done again.
"""

import hashlib
import json
import os
import sqlite3
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path, PurePath
from typing import Any, Self, TypeVar, cast, overload

from copydesk.errors import StorageError
from copydesk.runs.events import EVENT_TYPES, Event, Listener, Memo
from copydesk.runs.migrations import upgrade_event
from copydesk.runs.step_name import StepName

FORMAT = 2
FILE_NAME = "journal.sqlite"
LOOK = "look:"  # begins the key of a memo that holds only while the documents stay as they are

T = TypeVar("T")
E = TypeVar("E", bound=Event)


def fingerprint(value: object) -> str:
    """A short key for a JSON value."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:20]


def to_sqlite_uri(path: PurePath) -> str:
    """SQLite takes no host in a URI, so the server of a Windows share goes in its path: file:////server/share."""
    uri = path.as_uri()
    return uri if uri.startswith("file:///") else uri.replace("file://", "file:////", 1)


class Journal:
    def __init__(self, run_dir: Path, listener: Listener | None = None) -> None:
        self.run_dir = run_dir
        self.earlier: Journal | None = None  # the run that this one refreshes
        self._listener = listener
        self._lock = threading.RLock()
        # In an archive, SQLite can read only if it is told that it needs no files of its own beside this one.
        archived = not os.access(run_dir, os.W_OK) and not (run_dir / f"{FILE_NAME}-wal").exists()
        address = f"{to_sqlite_uri((run_dir / FILE_NAME).resolve())}?immutable={archived:d}"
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

    def mark_current_format(self) -> None:
        """Called before adding to a run of an earlier format, which that Copydesk could then no longer read."""
        self._sql(f"PRAGMA user_version = {FORMAT}")

    def record(self, event: Event) -> None:
        """Stores the event, unless its key is there already. The listener hears it either way."""
        with self._lock:
            stored = self.store(event)
            if self._listener:
                self._listener(stored)

    def store(self, event: E) -> E:
        """The same, unheard. Returns the event with its time and id, which is 0 if its key was there."""
        now = time.time()
        # Half a surrogate pair, which a model can send, has no UTF-8 form; as a JSON escape it survives.
        text = json.dumps(event.data, ensure_ascii=False).encode(errors="backslashreplace").decode()
        row = now, event.kind, str(event.step), event.key, text
        ids = self._sql("INSERT OR IGNORE INTO events VALUES (NULL, ?, ?, ?, ?, ?) RETURNING id", *row)
        return replace(event, id=ids[0][0] if ids else 0, at=now)

    def recall(self, event_type: type[E], key: str, inherit: bool = False) -> E | None:
        """The event with this key. With `inherit`, the refreshed run's will do too."""
        if rows := self._sql("SELECT * FROM events WHERE key = ? AND kind = ?", key, event_type.kind):
            return cast(E, _to_event(*rows[0]))
        return self.earlier.recall(event_type, key) if inherit and self.earlier else None

    def once(
        self, step: StepName, name: str, compute: Callable[[], T], inherit: bool = True, expires: bool = True
    ) -> T:
        """The JSON value that `compute` gave the first time, so that a resumed run sees what the first one saw.

        Without `inherit`, a refresh computes it again, and so, if it `expires`, does a resume on changed documents.
        """
        lasting = f"memo:{step}:{name}"
        key = f"{LOOK}{step}:{name}" if expires and not inherit else lasting
        kept = self.recall(Memo, key, inherit)
        if kept is None and key != lasting:  # format 1 had one kind of key
            kept = self.recall(Memo, lasting)
        value = compute() if kept is None else cast(T, kept.value)
        self.record(Memo(step=step, key=key, name=name, value=value))
        return value

    def forget(self, events: Iterable[Event]) -> None:
        """Deletes stored events, all or none, so that their keys can be recorded again."""
        ids = json.dumps([event.id for event in events])
        self._sql("DELETE FROM events WHERE id IN (SELECT value FROM json_each(?))", ids)

    @overload
    def events(self) -> list[Event]: ...
    @overload
    def events(self, event_type: type[E]) -> list[E]: ...
    def events(self, event_type: type[Event] | None = None) -> list[Any]:
        kind = event_type.kind if event_type else None
        return [
            _to_event(*row) for row in self._sql("SELECT * FROM events WHERE ?1 IS NULL OR kind = ?1 ORDER BY id", kind)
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


def _to_event(id: int, at: float, kind: str, step: str, key: str | None, data: str) -> Event:
    return EVENT_TYPES[kind](id=id, at=at, step=StepName(step), key=key, **upgrade_event(kind, json.loads(data)))
