"""A process that takes rows from DBOS's queues. DBOS does not notice a dead worker, so workers watch each other."""

import contextvars
import secrets
import socket
import threading
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NoReturn, Self

from dbos import DBOS, DBOSPortableJSONSerializer

from copydesk.agents.loading import import_libraries
from copydesk.batch.attempt import Attempt
from copydesk.batch.database import APPLICATION, VERSION, Database
from copydesk.batch.folders import BatchFolder
from copydesk.batch.ledger import Ledger, RowClaim
from copydesk.errors import Interrupted
from copydesk.llm import litellm_process

WORKFLOW = "row"
GRACE = 5  # seconds for calls in flight to arrive, after Ctrl-C
STOPPING = f"Stopping. Calls in flight get {GRACE} s to arrive."
TAKEOVERS = 10  # then a row that keeps killing its worker is left for the next round


def workflow_id(batch: str, round: str, name: str) -> str:
    return f"{batch}/{round}/{name}"


class Worker:
    """Takes rows from the queues and runs them. A process has at most one, as it has one DBOS."""

    def __init__(self, database: Database, ledger: Ledger, tell: Callable[[str], None] = lambda text: None) -> None:
        self.name = f"{socket.gethostname()}-{secrets.token_hex(4)}"
        self._database = database
        self._ledger = ledger
        self._tell = tell
        self._leaving = threading.Event()
        self._attempts: set[Attempt] = set()
        self._admission_locks: dict[str, threading.Lock] = defaultdict(threading.Lock)  # rows wait in order for room
        litellm_process.start()
        import_libraries()
        _allow_many_open_files()

    def __enter__(self) -> Self:
        DBOS(
            config={
                "name": APPLICATION,
                "application_version": VERSION,
                "executor_id": self.name,
                "system_database_engine": self._database.engine,
                "serializer": DBOSPortableJSONSerializer(),
                "use_listen_notify": False,
                "notification_listener_polling_interval_sec": 0.2,  # its shutdown waits this long
                "run_migrations": False,
            }
        )

        @DBOS.workflow(name=WORKFLOW, max_recovery_attempts=TAKEOVERS)
        def row(output: str, batch: str, round: str, name: str) -> None:
            # The journal is finer than DBOS's steps. Outside the workflow's context, no look-up is recorded as one.
            contextvars.Context().run(self._take, BatchFolder(Path(output)), batch, round, name)

        DBOS.launch()
        return self

    def __exit__(self, *error: object) -> None:
        DBOS.destroy(destroy_registry=True)  # first, or DBOS would record the rows that now stop as ended
        self._leaving.set()

    def drain(self) -> None:
        """After leaving: lets the calls in flight arrive, and then gives up the rest. It needs no database."""
        deadline = time.monotonic() + GRACE
        while self._attempts and time.monotonic() < deadline:
            time.sleep(0.05)
        for attempt in list(self._attempts):
            attempt.cancel()

    def serve(self, lease: float) -> NoReturn:
        """Does rows until it is interrupted. Then its rows go to the other workers at once."""
        self._ledger.beat(self.name, lease)
        try:
            with self:
                self._tell(f"Worker {self.name} is waiting for rows.")
                self._keep_watch(lease)
        finally:
            self._tell(STOPPING)
            deadline = time.monotonic() + GRACE
            while time.monotonic() < deadline and any(claim.worker == self.name for claim in self._ledger.claims()):
                self._ledger.beat(self.name, lease)
                time.sleep(0.1)
            self._ledger.beat(self.name, 0)

    def _keep_watch(self, lease: float) -> NoReturn:
        steady_since = last = time.monotonic()
        while True:
            self._ledger.beat(self.name, lease)
            if (now := time.monotonic()) - last > lease / 2:
                steady_since = now  # after an outage everybody looks dead, until they have had time to beat
            last = now
            if now - steady_since > lease / 2:
                self._database.with_reconnect(self._sweep)
            time.sleep(lease / 10)

    def _sweep(self) -> None:
        claims = self._ledger.claims()
        busy = DBOS.list_workflows(status="PENDING", name=WORKFLOW, load_input=False, load_output=False)
        living = self._ledger.living() | {self.name}
        for worker in {str(workflow.executor_id) for workflow in busy} - living:
            if rows := DBOS.recover_workflows([worker]):
                self._tell(f"Worker {worker} is gone. Rows put back in the queue: {len(rows)}.")
        for claim in claims:
            if claim.worker not in living:
                self._ledger.release(claim)

    def _take(self, folder: BatchFolder, batch: str, round: str, name: str) -> None:
        try:
            with self._admission_locks[batch]:
                while not self._ledger.claim(claim := self._current_claim(batch, round, name)):
                    time.sleep(0.2)
        except Interrupted:
            return
        self._attempts.add(attempt := Attempt(self._ledger, claim, folder.workspace(round, name), self._leaving))
        try:
            self._tell(f"{folder.path / name}: {attempt.run()}")
        finally:
            self._attempts.discard(attempt)

    def _current_claim(self, batch: str, round: str, name: str) -> RowClaim:
        """The claim of the latest attempt, whose number is DBOS's count of how often it has handed the row out."""
        status = self._database.with_reconnect(lambda: DBOS.get_workflow_status(workflow_id(batch, round, name)))
        if not status or (status.status, status.executor_id) != ("PENDING", self.name):
            raise Interrupted("Another worker has the row.")
        return RowClaim(batch, round, name, status.recovery_attempts or 0, self.name)


def _allow_many_open_files() -> None:
    """Raises the limit on open files. A row has about ten, and macOS starts a process with room for 256."""
    with suppress(ImportError, ValueError):
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, 10_000 if hard < 0 else min(hard, 10_000)), hard))
