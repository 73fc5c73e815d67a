"""What DBOS does not keep: a batch's money, who holds each row, and which workers are alive.

Money is in billionths of a dollar. A round is one use of the command.
"""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, TypeVar

import sqlalchemy as sa

from copydesk.batch.answers import FINISHED
from copydesk.batch.database import Database
from copydesk.errors import CopydeskError, Interrupted, LimitReached
from copydesk.runs.usage import money

DOLLAR = 10**9
FIRST_GUESS = DOLLAR  # a row's cost until one has finished, which is about a report on the dearest models
MARGIN = 1.5  # a row starts if the cap has this many times the dearest row's cost for it and for each one running
TABLES = [
    "copydesk_batches (batch TEXT PRIMARY KEY, round TEXT, cap BIGINT, spent BIGINT, dearest BIGINT,"
    " done INTEGER, failed INTEGER, halt TEXT, exit_code INTEGER)",
    "copydesk_claims (batch TEXT, round TEXT, name TEXT, number INTEGER, worker TEXT, spent BIGINT, held BIGINT,"
    " PRIMARY KEY (batch, name))",
    "copydesk_workers (worker TEXT PRIMARY KEY, expires DOUBLE PRECISION)",
]
NOW = "extract(epoch FROM now())"  # the server's, since machines' clocks differ
MINE = "batch = :batch AND round = :round AND name = :name AND number = :number"

T = TypeVar("T")
Sql = Callable[..., list[Any]]


@dataclass(frozen=True)
class RowClaim:
    """One attempt's hold on a row. An attempt whose claim is gone may neither spend nor publish."""

    batch: str
    round: str
    name: str
    number: int
    worker: str


@dataclass(frozen=True)
class BatchState:
    done: int
    failed: int
    running: int
    spent: float
    halt: str | None  # why the batch stopped early
    exit_code: int
    workers: int | None  # None when the command does the work itself


def units(dollars: Decimal | float) -> int:
    return min(round(dollars * DOLLAR), 2**62)


class Ledger:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._turn = threading.Lock()  # so that threads that wait for a batch's lock don't take every connection

        def create(sql: Sql) -> None:
            if database.shared:
                sql("SELECT pg_advisory_xact_lock(hashtext('copydesk tables'))")
            for table in TABLES:
                sql(f"CREATE TABLE IF NOT EXISTS {table}")

        self._transaction(create, {})

    def begin(self, batch: str, round: str, cap: Decimal, spent: float, dearest: float | None) -> None:
        """Starts a round. `spent` is what the folders show. The ledger may know of more: calls that were cut off."""
        self._sql(
            "INSERT INTO copydesk_batches AS b VALUES (:batch, :round, :cap, :spent, :dearest, 0, 0, NULL, 0)"
            " ON CONFLICT (batch) DO UPDATE SET round = :round, cap = :cap, dearest = :dearest, done = 0, failed = 0,"
            " halt = NULL, spent = CASE WHEN b.spent > :spent THEN b.spent ELSE :spent END",
            batch=batch,
            round=round,
            cap=units(cap),
            spent=units(spent),
            dearest=None if dearest is None else units(dearest),
        )

    def halt(self, batch: str, why: CopydeskError, round: str | None = None) -> None:
        self._sql(
            "UPDATE copydesk_batches SET halt = :why, exit_code = :code"
            " WHERE batch = :batch AND halt IS NULL AND round = COALESCE(:round, round)",
            batch=batch,
            round=round,
            why=str(why).encode(errors="replace").decode().replace("\0", ""),
            code=why.exit_code,
        )

    def state(self, batch: str) -> BatchState:
        rows = self._sql(
            "SELECT done, failed, COUNT(name), b.spent + COALESCE(SUM(c.spent), 0), halt, exit_code"
            " FROM copydesk_batches b LEFT JOIN copydesk_claims c USING (batch) WHERE batch = :batch GROUP BY b.batch",
            batch=batch,
        )
        done, failed, running, spent, halt, exit_code = rows[0] if rows else (0, 0, 0, 0, None, 0)
        workers = len(self.living()) if self._database.shared else None
        return BatchState(done, failed, running, int(spent) / DOLLAR, halt, exit_code, workers)

    def claim(self, claim: RowClaim) -> bool:
        """Takes a row. False while the cap has no room for it: a few whole reports beat many halves."""

        def work(sql: Sql) -> bool:
            batch = _lock(sql)
            if batch.round != claim.round or batch.halt:
                raise Interrupted("The batch has stopped.")
            batch_spent = batch.spent + _write_off(sql, "batch = :batch AND name = :name AND number < :number")
            running = sql("SELECT name FROM copydesk_claims WHERE batch = :batch")
            if (claim.name,) in running:
                raise Interrupted("A later attempt has the row.")
            each = MARGIN * (FIRST_GUESS if batch.dearest is None else batch.dearest)
            if running and batch_spent + (len(running) + 1) * each > batch.cap:
                return False
            sql("INSERT INTO copydesk_claims VALUES (:batch, :round, :name, :number, :worker, 0, 0)")
            return True

        return self._transaction(work, vars(claim))

    def claim_status(self, claim: RowClaim) -> Any:
        """The batch's `halt`. None once the claim is gone."""
        mine = f"EXISTS (SELECT 1 FROM copydesk_claims WHERE {MINE})"
        rows = self._sql(f"SELECT halt FROM copydesk_batches WHERE batch = :batch AND {mine}", **vars(claim))
        return rows[0] if rows else None

    def reserve(self, claim: RowClaim, held: int, more: int) -> bool:
        def work(sql: Sql) -> bool:
            batch = _lock(sql)
            claims = sql("SELECT * FROM copydesk_claims WHERE batch = :batch")
            if batch.halt or not any(
                (c.round, c.name, c.number) == (claim.round, claim.name, claim.number) for c in claims
            ):
                raise Interrupted("The batch has stopped.")
            spent = batch.spent + sum(each.spent for each in claims)
            if spent + more > batch.cap:
                raise CapReached(
                    f"The batch has spent {money(spent / DOLLAR)} of its {money(batch.cap / DOLLAR)}, and the next "
                    f"call could cost {money(more / DOLLAR)}. Raise --max-cost to go on."
                )
            if spent + held + more + sum(each.held for each in claims if each.name != claim.name) > batch.cap:
                return False
            sql(f"UPDATE copydesk_claims SET held = :held WHERE {MINE}")
            return True

        return self._transaction(work, vars(claim) | {"held": held + more})

    def settle(self, claim: RowClaim, spent: int, held: int) -> None:
        self._sql(
            f"UPDATE copydesk_claims SET spent = :spent, held = :held WHERE {MINE}",
            spent=spent,
            held=held,
            **vars(claim),
        )

    def release(self, claim: RowClaim, status: str = Interrupted.status, cost: float | None = None) -> None:
        """Ends a claim. `cost` is that of a whole report, from which those still to come are estimated."""

        def work(sql: Sql) -> None:
            dearest = _lock(sql).dearest
            if cost is not None and (dearest is None or dearest < units(cost)):
                sql(f"UPDATE copydesk_batches SET dearest = {units(cost)} WHERE batch = :batch")
            if status != Interrupted.status and sql(f"SELECT 1 FROM copydesk_claims WHERE {MINE}"):
                count = "done" if status in FINISHED else "failed"
                sql(f"UPDATE copydesk_batches SET {count} = {count} + 1 WHERE batch = :batch")
            _write_off(sql, MINE)

        self._transaction(work, vars(claim))

    def claims(self) -> list[RowClaim]:
        return [RowClaim(*row) for row in self._sql("SELECT batch, round, name, number, worker FROM copydesk_claims")]

    def beat(self, worker: str, lease: float) -> None:
        self._sql(
            f"INSERT INTO copydesk_workers VALUES (:worker, {NOW} + :lease)"
            " ON CONFLICT (worker) DO UPDATE SET expires = excluded.expires",
            worker=worker,
            lease=lease,
        )

    def living(self) -> set[str]:
        return {row.worker for row in self._sql(f"SELECT worker FROM copydesk_workers WHERE expires > {NOW}")}

    def _sql(self, statement: str, **values: Any) -> list[Any]:
        return self._database.with_reconnect(lambda: self._once(lambda sql: sql(statement), values))

    def _transaction(self, work: Callable[[Sql], T], values: dict[str, Any]) -> T:
        with self._turn:
            return self._database.with_reconnect(lambda: self._once(work, values))

    def _once(self, work: Callable[[Sql], T], values: dict[str, Any]) -> T:
        with self._database.engine.begin() as connection:

            def sql(statement: str) -> list[Any]:
                result = connection.execute(sa.text(statement), values)
                return list(result) if result.returns_rows else []

            return work(sql)


class CapReached(LimitReached):
    """The whole batch's limit on money was reached, as against one row's."""


def _lock(sql: Sql) -> Any:
    return sql("UPDATE copydesk_batches SET cap = cap WHERE batch = :batch RETURNING *")[0]


def _write_off(sql: Sql, which: str) -> int:
    """Ends claims. What they still held counts as spent, since a provider may bill a call that was cut off."""
    amount = sum(row[0] for row in sql(f"DELETE FROM copydesk_claims WHERE {which} RETURNING spent + held"))
    if amount:
        sql(f"UPDATE copydesk_batches SET spent = spent + {amount} WHERE batch = :batch")
    return int(amount)
