"""One use of the command: check the rows, queue those that are left, watch, and sum up."""

import secrets
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from decimal import Decimal
from functools import partial
from pathlib import Path

from dbos import EnqueueOptions

from copydesk.batch.answers import FINISHED, RowRun
from copydesk.batch.database import VERSION, Database, lock_folder, shared_address
from copydesk.batch.folders import BatchFolder, cost_of
from copydesk.batch.ledger import BatchState, Ledger
from copydesk.batch.outcome import BatchOutcome, read_outcome
from copydesk.batch.rows import Sheet, read_sheet
from copydesk.batch.summary import INDEX, SUMMARY_CSV, write_summary
from copydesk.batch.worker import GRACE, STOPPING, WORKFLOW, Worker, workflow_id
from copydesk.config.options import Options
from copydesk.config.spec import Spec
from copydesk.errors import ConfigError, Interrupted, StorageError
from copydesk.llm.catalog import ASSUMED_PRICE, MILLION, model_info, models_in
from copydesk.llm.preflight import preflight
from copydesk.runs.folder import slug, storage_errors
from copydesk.runs.journal import FILE_NAME, fingerprint
from copydesk.runs.usage import money

DEFAULT_CAP = Decimal(50)
PARALLEL = 32
PARALLEL_ON_LOCAL_MODEL = 2
LONGEST_CALL = 180  # seconds to wait for calls in flight when the batch stops by itself


class Batch:
    def __init__(
        self, file: Path, options: Options, parallel: int | None, on_reading: Callable[[int, int], None]
    ) -> None:
        """Prepares the batch: checks all that it can, and writes nothing."""
        self._address = shared_address()
        self._file = file = file.expanduser().resolve()
        default = Path("runs", f"{slug(file.stem) or 'batch'}-{fingerprint(file.name)[:4]}")
        self.folder = BatchFolder((options.output or default).expanduser().resolve())
        if file == self.folder.path / SUMMARY_CSV:
            raise ConfigError(f"The batch would write over {file}. Save your rows under another name.")
        with storage_errors(self.folder.path):
            self._identity = self.folder.identity()
        # On a server, a copy of the folder must not pass for the original.
        self._id = fingerprint([self._identity["id"], self._address and str(self.folder.path)])
        self._cap = options.max_cost or DEFAULT_CAP
        self.sheet: Sheet = read_sheet(file, options, self._identity, on_reading)
        self._identity.setdefault("code", self.sheet.code)
        spec = Spec.model_validate_json(next(iter(self.sheet.specs.values())))
        if self.sheet.documents and self.folder.path.is_relative_to(spec.knowledge):
            raise ConfigError(
                f"{self.folder.path} is among the documents, so reports would cite each other. Choose another --output."
            )
        if not self._address:  # else the keys are the workers' affair
            preflight(spec)
        self.sheet.notes.append(_describe_cap(spec, self._cap, is_default=not options.max_cost))
        self._parallel = parallel or _parallel(spec)
        self.left = len(self.sheet.rows)

    def run(self, tell: Callable[[str], None], show: Callable[[BatchState], None]) -> BatchOutcome:
        folder = self.folder
        with storage_errors(folder.path), ExitStack() as stack:
            folder.private.mkdir(parents=True, exist_ok=True)
            stack.enter_context(lock_folder(folder.private / "lock", folder.path))
            self._database = stack.enter_context(
                closing(Database(self._address or folder.private / "queue.sqlite", tell))
            )
            stack.enter_context(self._database.advisory_lock(folder.path))
            folder.keep_identity(self._identity)
            self._ledger = Ledger(self._database)
            self._stop(LONGEST_CALL if self._address else 0)
            for name in (SUMMARY_CSV, INDEX):
                (folder.path / name).unlink(missing_ok=True)
            if moved := folder.arrange({row.name for row in self.sheet.rows}):
                tell(f"Runs of other rows, YAML, options or documents were moved to {folder.earlier}: {moved}.")
            try:
                self._enqueue()
                if self.left and not self._address:
                    worker = Worker(self._database, self._ledger)
                    stack.push(partial(_drain_after_fault, worker))
                    stack.enter_context(worker)
                state = self._watch(show)
                halt, code = state.halt, state.exit_code
                self._stop(LONGEST_CALL)
            except KeyboardInterrupt:
                tell(STOPPING)
                halt, code = "Interrupted.", Interrupted.exit_code
                self._stop(GRACE)
            outcome = read_outcome(self.sheet, folder.path, halt, code, self._ledger.state(self._id).spent)
            write_summary(folder.path, self._file.name, self.sheet, outcome)
            return outcome

    def _enqueue(self) -> None:
        folder, client, round = self.folder, self._database.client, secrets.token_hex(4)
        statuses = {run: RowRun(run).status for run in folder.runs()}
        runs = sorted(statuses, key=lambda run: (statuses[run] in FINISHED, run.stat().st_mtime))
        costs = {run: cost_of(run) for run in runs}
        done = {run.name for run in runs if run.parent == folder.path and statuses[run] in FINISHED}
        dearest = max((costs[run] for run in runs if run.name in done and statuses[run] == "done"), default=None)
        # A name ends in six characters for the crew and documents. Without them, it finds the row's earlier runs.
        earlier = {run.name[:-6]: run for run in runs if run.parent == folder.earlier and (run / FILE_NAME).exists()}
        self._ledger.begin(self._id, round, self._cap, sum(costs.values()), dearest)
        self._database.with_reconnect(
            partial(client.register_queue, self._id, worker_concurrency=self._parallel, polling_interval_sec=0.2)
        )
        self.left = len(self.sheet.rows) - len(done)
        for name in [row.name for row in self.sheet.rows if row.name not in done]:
            folder.workspace(round, name).prepare(
                self.sheet.specs.pop(name), self.sheet.documents, earlier.get(name[:-6])
            )
            job = EnqueueOptions(workflow_name=WORKFLOW, queue_name=self._id, app_version=VERSION)
            job["workflow_id"] = workflow_id(self._id, round, name)
            self._database.with_reconnect(partial(client.enqueue, job, str(folder.path), self._id, round, name))

    def _watch(self, show: Callable[[BatchState], None]) -> BatchState:
        while True:
            unfinished = self._workflows(["ENQUEUED", "PENDING"], limit=1)
            show(state := self._ledger.state(self._id))
            if state.halt or not unfinished:
                return state
            time.sleep(0.2)

    def _stop(self, seconds: float) -> None:
        """Ends the current round, even one whose command was killed, and puts all its work in the rows' folders."""
        ledger, client, deadline = self._ledger, self._database.client, time.monotonic() + seconds
        ledger.halt(self._id, Interrupted("Another command took over."))
        while time.monotonic() < deadline and (state := ledger.state(self._id)).running and state.workers != 0:
            time.sleep(0.05)
        for claim in ledger.claims():
            if claim.batch == self._id:
                ledger.release(claim)
        self._database.with_reconnect(partial(client.delete_queue, self._id))
        self._database.with_reconnect(partial(client.delete_workflows, self._workflows()))
        self.folder.gather()

    def _workflows(self, status: list[str] | None = None, limit: int | None = None) -> list[str]:
        found = self._database.with_reconnect(
            lambda: self._database.client.list_workflows(
                queue_name=self._id, status=status, limit=limit, load_input=False, load_output=False
            )
        )
        return [workflow.workflow_id for workflow in found]


def _drain_after_fault(worker: Worker, _: object, error: BaseException | None, __: object) -> None:
    """Without its database the batch cannot halt its rows, and they must not outlive its lock on the folder."""
    if isinstance(error, StorageError):
        worker.drain()


def _describe_cap(spec: Spec, cap: Decimal, is_default: bool) -> str:
    text = f"The whole batch may spend {money(cap)}"
    if unpriced := [name for name in models_in(spec) if model_info(spec, name).prices is None]:
        text += f", or {cap / ASSUMED_PRICE * MILLION:,.0f} tokens where the price is unknown ({', '.join(unpriced)})"
    return f"{text}. --max-cost sets another cap." if is_default else f"{text}."


def _parallel(spec: Spec) -> int:
    """How many rows run at once: so few that none uses up its time limit waiting for a slow model."""
    models = [model_info(spec, name) for name in models_in(spec)]
    local = [PARALLEL_ON_LOCAL_MODEL for model in models if model.is_local]
    return min(PARALLEL, *local, *(model.endpoint.max_rpm or PARALLEL for model in models))
