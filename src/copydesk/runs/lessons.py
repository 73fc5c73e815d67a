"""What Reflexion has learnt. Each crew has a file of its own in the user's data directory."""

import hashlib
import os
import sqlite3
import time
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from platformdirs import user_data_path

from copydesk.errors import StorageError

FORMAT = 1
CAPACITY = 100
LESSON_LENGTH = 500
TASK_LENGTH = 2000
_BEST_FIRST = "ORDER BY usefulness DESC, used DESC, text"


class Lesson(NamedTuple):
    text: str
    task: str  # the one that taught it, which helps to tell where it applies
    usefulness: int


class Lessons:
    def __init__(self, config_dir: Path) -> None:
        home = Path(os.environ.get("COPYDESK_DATA") or user_data_path("copydesk", appauthor=False)).expanduser()
        self.path = home / "lessons" / f"{hashlib.sha256(bytes(config_dir.resolve())).hexdigest()[:16]}.sqlite"

    def all(self) -> list[Lesson]:
        """The lessons, the most useful first."""
        if not os.path.exists(self.path):  # noqa: PTH110 (Path.exists raises where the folder is closed to us)
            return []
        with self._transaction() as db:
            return [Lesson(*row) for row in db.execute(f"SELECT text, task, usefulness FROM lessons {_BEST_FIRST}")]

    def learn(self, usefulness: Mapping[str, int], task: str) -> None:
        """Adds each lesson, or adds to its usefulness. Past the capacity, the least useful go, then the oldest."""
        rows = [
            (" ".join(text.split())[:LESSON_LENGTH], task[:TASK_LENGTH], change, time.time())
            for text, change in usefulness.items()
            if text.strip()
        ]
        if not rows:
            return
        with self._transaction() as db:
            db.executemany(
                "INSERT INTO lessons VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE"
                " SET usefulness = usefulness + excluded.usefulness, used = excluded.used",
                rows,
            )
            db.execute(
                f"DELETE FROM lessons WHERE text NOT IN (SELECT text FROM lessons {_BEST_FIRST} LIMIT {CAPACITY})"
            )

    def clear(self) -> None:
        try:
            self.path.unlink(missing_ok=True)
        except OSError as error:
            raise StorageError(f"Cannot remove {self.path}: {error.strerror}.") from error

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(self.path, timeout=30, isolation_level=None)) as db, db:
                db.execute("BEGIN IMMEDIATE")
                version = db.execute("PRAGMA user_version").fetchone()[0]
                if version == 0:
                    db.execute("CREATE TABLE lessons (text TEXT PRIMARY KEY, task TEXT, usefulness INTEGER, used REAL)")
                    db.execute(f"PRAGMA user_version = {FORMAT}")
                elif version != FORMAT:
                    raise StorageError(f"The lessons in {self.path} have format {version}. Upgrade Copydesk.")
                yield db
        except (OSError, sqlite3.Error) as error:
            raise StorageError(
                f"Cannot use the lessons in {self.path}: {error}. "
                "Run `copydesk lessons --clear`, or set COPYDESK_DATA to another folder."
            ) from error
