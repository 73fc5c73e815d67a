"""The database that DBOS and the ledger share: PostgreSQL if an address is given, else a file in the batch's folder."""

import logging
import os
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

import sqlalchemy as sa
from dbos import DBOS, DBOSClient, DBOSPortableJSONSerializer
from dbos import error as dbos_error
from filelock import FileLock, Timeout

from copydesk.errors import ConfigError, StorageError

VARIABLE = "COPYDESK_DATABASE_URL"
APPLICATION = "copydesk"
VERSION = "3"  # of a job's form. A worker takes only jobs of its own version.
CONNECTIONS = 4
# The server must let go of what a paused or vanished process holds.
SESSION = (
    "SET idle_in_transaction_session_timeout = '5s'; SET tcp_keepalives_idle = 20; SET tcp_keepalives_interval = 5"
)
FILE_FAULTS = (
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_READONLY,
    sqlite3.SQLITE_CORRUPT,
)
SERVER_FAULTS = ("53", "58")  # PostgreSQL's classes for a lack of disk or memory, and for errors of its files

T = TypeVar("T")


def shared_address() -> sa.URL | None:
    if not (text := os.environ.get(VARIABLE, "").strip()):
        return None
    with suppress(sa.exc.ArgumentError, ValueError):  # their messages quote the password
        url = sa.make_url(text)
        place = f"{url.host}/{url.database}"  # where the rest of a password with an @ in it ends up
        if url.get_backend_name() in ("postgres", "postgresql") and url.database and "@" not in place:
            return url.set(drivername="postgresql+psycopg")
    raise ConfigError(
        f"{VARIABLE} is not an address such as postgresql://USER:PASSWORD@HOST:5432/DATABASE. "
        "In a password, write @ as %40 and / as %2F."
    )


class Database:
    def __init__(self, place: sa.URL | Path, tell: Callable[[str], None]) -> None:
        self._tell, self._is_down = tell, False
        self._fault: BaseException | None = None  # why the file can no longer be used
        self._told_at = float("-inf")
        log = logging.getLogger("dbos")  # left alone, it prints tracebacks of what is handled here
        log.handlers, log.propagate = [logging.NullHandler()], False
        self.shared = isinstance(place, sa.URL)
        self._url = url = place if isinstance(place, sa.URL) else sa.URL.create("sqlite", database=str(place))
        settings = {"connect_timeout": 10} if self.shared else {"timeout": 60, "isolation_level": "IMMEDIATE"}
        pool = {"pool_size": CONNECTIONS, "max_overflow": 0, "pool_timeout": None, "pool_pre_ping": self.shared}
        self.engine = sa.create_engine(url, connect_args=settings, **pool)
        sa.event.listen(self.engine, "connect", self._prepare)
        sa.event.listen(self.engine, "handle_error", self._notice)
        with self._errors():
            self.engine.connect().close()
            DBOS.migrate(url.render_as_string(hide_password=False))
            self.client = DBOSClient(
                system_database_engine=self.engine,
                serializer=DBOSPortableJSONSerializer(),
                application_name=APPLICATION,
            )

    def close(self) -> None:
        self.client.destroy()
        self.engine.dispose()

    def with_reconnect(self, work: Callable[[], T]) -> T:
        """Does `work`, and waits out a restart of the server. `work` must be safe to do twice."""
        if self._fault:
            raise self._explain(self._fault)
        with self._errors():
            while True:
                try:
                    result, self._is_down = work(), False
                    return result
                except sa.exc.DBAPIError as error:
                    if not (
                        self.shared and (error.connection_invalidated or isinstance(error, sa.exc.OperationalError))
                    ):
                        raise
                    was_down, self._is_down = self._is_down, True
                    if not was_down:
                        self._tell(f"Waiting for the database: {self._cause(error)}.")
                time.sleep(1)

    @contextmanager
    def advisory_lock(self, folder: Path) -> Iterator[None]:
        """Keeps out a second command on another machine."""
        if not self.shared:
            yield
            return
        with self._errors():
            connection = self.engine.connect().execution_options(isolation_level="AUTOCOMMIT")
        try:
            if not connection.scalar(sa.select(sa.func.pg_try_advisory_lock(sa.func.hashtextextended(str(folder), 0)))):
                raise _busy(folder)
            yield
        finally:
            connection.invalidate()
            connection.close()

    def _notice(self, context: sa.engine.ExceptionContext) -> None:
        """Hears every error, also those of DBOS's threads, which would try again in silence for ever."""
        error = context.original_exception
        if getattr(error, "sqlite_errorcode", 0) & 0xFF in FILE_FAULTS:
            self._fault = self._fault or error
        elif (getattr(error, "sqlstate", None) or "").startswith(
            SERVER_FAULTS
        ) and time.monotonic() > self._told_at + 60:
            self._told_at, self._is_down = time.monotonic(), True
            self._tell(f"Waiting for the database: {self._cause(error)}.")

    def _prepare(self, connection: Any, _: object) -> None:
        local = ["PRAGMA journal_mode = WAL", "PRAGMA synchronous = NORMAL", "PRAGMA foreign_keys = ON"]
        for statement in [SESSION] if self.shared else local:
            connection.execute(statement)
        connection.commit()

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except (sa.exc.SQLAlchemyError, sqlite3.Error, dbos_error.DBOSException) as error:
            raise self._explain(error) from None

    def _explain(self, error: BaseException) -> StorageError:
        fix = f"Check {VARIABLE}, and that the server runs." if self.shared else "Check that the disk has space."
        return StorageError(f"Cannot use the database {self._url.database}: {self._cause(error)}. {fix}")

    def _cause(self, error: BaseException) -> str:
        cause = str(getattr(error, "orig", error)).partition("\n")[0]
        return cause.replace(self._url.password, "[password]") if self._url.password else cause


@contextmanager
def lock_folder(lock_file: Path, folder: Path) -> Iterator[None]:
    """Keeps out a second command on this machine."""
    try:
        held = FileLock(lock_file, blocking=False).acquire()
    except Timeout:
        raise _busy(folder) from None
    with held:
        yield


def _busy(folder: Path) -> ConfigError:
    return ConfigError(f"Another `copydesk batch` is working on {folder}. Wait for it to end, or stop it.")
