"""One attempt at one row: an ordinary run, which asks the ledger before it spends and before it publishes."""

import json
import shutil
import socket
import sqlite3
import tempfile
import threading
import time
import traceback
from contextlib import closing
from decimal import Decimal
from functools import lru_cache, partial
from pathlib import Path

from copydesk.batch.answers import RowRun
from copydesk.batch.folders import RowWorkspace, cost_of
from copydesk.batch.ledger import CapReached, Ledger, RowClaim, units
from copydesk.batch.rows import config_fingerprint, digest_of, models_of
from copydesk.config.spec import Spec
from copydesk.errors import ConfigError, CopydeskError, Interrupted, LimitReached, ProviderUnusable, StorageError
from copydesk.results import save_summary
from copydesk.run_record import load_saved_spec
from copydesk.runner import Hooks, Resources, Run
from copydesk.runs.events import Event, Listener, ToolStarted, ToolUsed, TurnStarted, Waited
from copydesk.runs.folder import SUMMARY, read_summary, storage_errors, write_atomically
from copydesk.runs.journal import FILE_NAME, Journal
from copydesk.search.library import Library

ACTS = "kind = 'begun' OR (kind = 'tool' AND 'begun:' || key IN (SELECT key FROM events))"
CALLS = "kind = 'call' OR (kind = 'memo' AND key LIKE 'struck:%')"

_opening = threading.Lock()


class Attempt:
    def __init__(self, ledger: Ledger, claim: RowClaim, workspace: RowWorkspace, leaving: threading.Event) -> None:
        self._ledger = ledger
        self._claim = claim
        self._workspace = workspace
        self._leaving = leaving  # the worker is shutting down, and the row goes to another
        self._money = threading.Lock()
        self._spent = self._held = 0
        self._run: Run | None = None

    def run(self) -> str:
        """Runs the row, and returns its status. If its run cannot even begin, no row's could, so the batch halts."""
        claim, workspace, cost = self._claim, self._workspace, None
        try:
            workspace.take_over(claim.number)
            if not workspace.published.exists():
                self._work()
            cost = cost_of(workspace.published)
        except Exception as error:
            if self._holds_row():
                why = CopydeskError(f"Stopped at {workspace.published} on {socket.gethostname()}: {error}")
                self._ledger.halt(claim.batch, why, claim.round)
        status = RowRun(workspace.published).status if self._holds_row() else Interrupted.status
        self._ledger.release(claim, status, cost if status == "done" else None)
        workspace.discard(claim.number)
        return status

    def cancel(self) -> None:
        """Gives up the calls in flight."""
        if self._run:
            self._run.cancel()

    def reserve(self, cost: Decimal) -> bool:
        with self._money:
            if self._ledger.reserve(self._claim, self._held, units(cost)):
                self._held += units(cost)
                return True
        time.sleep(0.2)
        return False

    def settle(self, reserved: Decimal, spent: Decimal) -> None:
        with self._money:
            self._held -= units(reserved)
            self._spent += units(spent)
            self._ledger.settle(self._claim, self._spent, self._held)

    def _work(self) -> None:
        workspace, number = self._workspace, self._claim.number
        if not workspace.path.is_dir():
            raise ConfigError("This machine does not have that folder. Mount the shared volume at the same path.")
        order = workspace.order()
        spec = Spec.model_validate_json(order["spec"])
        spec.options.output = workspace.published
        with _opening:
            library = _library(spec.knowledge, order["documents"]) if order["documents"] else None
        folder = workspace.seed(str(number))
        with workspace.log(number) as log, tempfile.TemporaryDirectory() as scratch:
            hooks = Hooks(on_event=partial(self._on_event, log))
            earlier = order["earlier"] and _copy_reusable_calls(Path(order["earlier"]), spec, Path(scratch))
            try:
                self._run = Run(spec, hooks, folder, earlier, Resources(library, self))
                self._run.execute()
            except Exception as error:
                self._record_failure(error, spec, folder)
        if self._holds_row():
            workspace.publish(folder)

    def _record_failure(self, error: Exception, spec: Spec, folder: Path) -> None:
        if isinstance(error, CopydeskError) and error.run_dir is None:
            raise error
        if not self._holds_row():
            return
        text = str(error).replace(str(folder), str(self._workspace.published))
        if isinstance(error, ProviderUnusable | CapReached | StorageError):
            self._ledger.halt(self._claim.batch, error, self._claim.round)
        elif isinstance(error, LimitReached):
            text += " That is the row's own limit: raise it under `limits` in the YAML."
        if not isinstance(error, CopydeskError):
            write_atomically(folder / "error.txt", "".join(traceback.format_exception(error)))
            text = f"An unexpected {type(error).__name__}. The row's error.txt has the details."
            with Journal(folder) as journal:
                save_summary(spec, journal, "failed")
        summary = (read_summary(folder) or {}) | {"error": text}
        write_atomically(folder / SUMMARY, json.dumps(summary, ensure_ascii=False, indent=2) + "\n")

    def _on_event(self, log: Listener, event: Event) -> None:
        """Logs the event. A halted batch stops the run here, between calls, so that those in flight are kept."""
        with storage_errors(self._workspace.path):
            log(event)
        if isinstance(event, TurnStarted | ToolUsed | Waited | ToolStarted):
            claim_status = self._ledger.claim_status(self._claim)
            is_stopping = claim_status and (claim_status.halt or self._leaving.is_set())
            if not claim_status or (is_stopping and not isinstance(event, ToolStarted)):
                raise Interrupted("The batch has stopped.")

    def _holds_row(self) -> bool:
        return not self._leaving.is_set() and self._ledger.claim_status(self._claim) is not None


@lru_cache(maxsize=2)
def _library(folder: Path, digest: str) -> Library:
    library = Library(folder)
    if digest_of(library) != digest:
        raise ConfigError(f"The documents in {folder} have changed since the command was given.")
    return library


def _copy_reusable_calls(run: Path, spec: Spec, copy: Path) -> Path | None:
    """A private copy of what still holds of the row's earlier run: an identical call is not paid for again."""
    try:
        shutil.copytree(run, copy, dirs_exist_ok=True)
        before, _ = load_saved_spec(copy)
    except (OSError, ValueError, CopydeskError):
        return None
    if config_fingerprint(before) != config_fingerprint(spec):  # else this is a plain refresh
        kept = f"{ACTS} OR {CALLS}" if models_of(before) == models_of(spec) else ACTS
        with closing(sqlite3.connect(copy / FILE_NAME)) as db, db:
            db.execute(f"DELETE FROM events WHERE ({kept}) IS NOT TRUE")
    return copy
