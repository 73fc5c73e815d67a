"""A batch's folder, which machines may share. No SQLite file in it is ever open on two of them.

Each attempt at a row works in a folder of its own, and appends what it records to a plain log. Its successor starts
from the logs. A row is published by one rename, which cannot replace a folder that is already there.
"""

import json
import os
import re
import secrets
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from copydesk.config.inputs import built_in_inputs
from copydesk.config.spec import Spec
from copydesk.errors import ConfigError, StorageError
from copydesk.results import save_summary
from copydesk.runs.events import Event, Listener, ModelCalled, ToolStarted, ToolUsed
from copydesk.runs.folder import open_journal, read_summary, write_atomically
from copydesk.runs.journal import FILE_NAME, Journal

ROW_NAME = re.compile(r"[a-z0-9-]+-[0-9a-f]{6}-[0-9a-f]{6}")


@dataclass(frozen=True)
class BatchFolder:
    path: Path

    @property
    def private(self) -> Path:
        return self.path / ".batch"

    @property
    def earlier(self) -> Path:
        return self.path / "earlier"

    def identity(self) -> dict[str, Any]:
        """The batch's `id` and first day, or new ones."""
        with suppress(OSError, ValueError):
            return dict(json.loads((self.private / "batch.json").read_bytes()))
        if (
            os.path.lexists(self.path)
            and not self.private.is_dir()
            and (self.path.is_file() or any(self.path.iterdir()))
        ):
            raise ConfigError(f"{self.path} is in use, and not by a batch. Choose a new or empty folder for --output.")
        return {"id": secrets.token_hex(8), "today": built_in_inputs()}

    def keep_identity(self, identity: dict[str, Any]) -> None:
        write_atomically(self.private / "batch.json", json.dumps(identity))

    def runs(self) -> list[Path]:
        return [run for place in (self.path, self.earlier) for run in place.glob("*") if ROW_NAME.fullmatch(run.name)]

    def arrange(self, names: set[str]) -> int:
        """Leaves at the top only these rows. Returns how many runs were moved to earlier/."""
        moved = 0
        for run in self.runs():
            place = self.path if run.name in names else self.earlier
            if not (place / run.name).exists():
                place.mkdir(exist_ok=True)
                run.rename(place / run.name)
                moved += place == self.earlier
        return moved

    def workspace(self, round: str, name: str) -> "RowWorkspace":
        return RowWorkspace(self.private / "work" / round / name, self.path / name)

    def gather(self) -> None:
        """Publishes the work of the rows that nobody finished. No attempt may hold a claim any more."""
        for row in list(self.private.glob("work/*/*")):
            self.workspace(row.parent.name, row.name).publish_partial()
        shutil.rmtree(self.private / "work", ignore_errors=True)


@dataclass(frozen=True)
class RowWorkspace:
    """Where one row is worked on. It holds order.json, the run so far as start/, and N/ and N.log for attempt N."""

    path: Path
    published: Path

    def prepare(self, spec: str, documents: str, earlier: Path | None) -> None:
        order = {"spec": spec, "documents": documents, "earlier": earlier and str(earlier)}
        write_atomically(self.path / "order.json", json.dumps(order))
        if self.published.exists():
            self.published.rename(self.path / "start")

    def order(self) -> dict[str, Any]:
        return dict(json.loads((self.path / "order.json").read_bytes()))

    def take_over(self, number: float) -> None:
        """Takes away the folders of earlier attempts, so that one that was only paused has nothing to publish."""
        for folder in list(self.path.glob("*")):
            if folder.name.isdigit() and int(folder.name) < number:
                with suppress(OSError):
                    folder.rename(folder.with_suffix(".gone"))

    def seed(self, name: str) -> Path:
        """A new run folder with all that was recorded so far."""
        folder, start = self.path / name, self.path / "start"
        shutil.rmtree(folder, ignore_errors=True)
        if start.exists():
            with _copy_errors(folder):
                shutil.copytree(start, folder, ignore=shutil.ignore_patterns("error.txt"))
        else:
            folder.mkdir()
        if logs := sorted(self.path.glob("*.log"), key=lambda log: int(log.stem)):
            Journal(folder).close()
            with _copy_errors(folder), closing(sqlite3.connect(folder / FILE_NAME)) as db, db:
                events = (event for log in logs for event in _read_log(log))
                db.executemany("INSERT OR IGNORE INTO events (at, kind, step, key, data) VALUES (?,?,?,?,?)", events)
        return folder

    @contextmanager
    def log(self, number: int) -> Iterator[Listener]:
        with (self.path / f"{number}.log").open("ab", buffering=0) as file:

            def append(event: Event) -> None:
                if event.id and not file.closed:  # a replayed event has no id
                    line = json.dumps([event.at, event.kind, event.step, event.key, json.dumps(event.data)])
                    file.write(line.encode() + b"\n")
                    if isinstance(event, ModelCalled | ToolUsed | ToolStarted):  # the rest cost nothing to redo
                        os.fsync(file.fileno())

            yield append

    def publish(self, folder: Path) -> None:
        folder.rename(self.published)
        shutil.rmtree(self.path, ignore_errors=True)

    def discard(self, number: int) -> None:
        """Deletes the folder of an attempt that did not publish. Its log has all that counts."""
        shutil.rmtree(self.path / str(number), ignore_errors=True)
        with suppress(OSError):
            os.removedirs(self.path)  # if it is empty

    def publish_partial(self) -> None:
        self.take_over(float("inf"))
        if self.published.exists():
            return
        if any(log.stat().st_size for log in self.path.glob("*.log")) and (self.path / "order.json").exists():
            folder = self.seed("last")
            with Journal(folder) as journal:
                save_summary(Spec.model_validate_json(self.order()["spec"]), journal, "interrupted")
            self.publish(folder)
        elif (self.path / "start").exists():
            self.publish(self.path / "start")


def cost_of(run: Path) -> float:
    """What a run counts against the cap: what is known, and the estimate or the worst case of the rest."""
    usage = (read_summary(run) or {}).get("usage", {})
    cost = usage.get("charged_usd", usage.get("cost_usd"))
    if cost is None and (run / FILE_NAME).exists():
        with open_journal(run) as journal:
            return sum(float(call.charged) for call in journal.events(ModelCalled) if not call.reused)
    return float(cost or 0)


@contextmanager
def _copy_errors(folder: Path) -> Iterator[None]:
    try:
        yield
    except (shutil.Error, sqlite3.Error) as error:
        raise StorageError(f"Cannot copy a row's work to {folder}. Check that the disk has space.") from error


def _read_log(log: Path) -> Iterator[list[Any]]:
    for line in log.read_bytes().splitlines():
        with suppress(ValueError):  # the writer died in the middle of it
            yield json.loads(line)
