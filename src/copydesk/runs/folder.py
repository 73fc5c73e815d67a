"""A run's folder: claimed by one process at a time, and never left with half a file."""

import itertools
import json
import os
import re
import secrets
import shutil
import tempfile
import time
import unicodedata
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from copydesk.errors import ConfigError, StorageError
from copydesk.runs.events import Listener
from copydesk.runs.journal import FILE_NAME, Journal

SUMMARY = "run.json"
LOCK = ".lock"
LOCK_WAIT = 0.2  # seconds, since `is_claimed` holds the lock for a moment


def slug(text: str, length: int = 40) -> str:
    letters = unicodedata.normalize("NFKD", text.lower().replace("đ", "d")).encode("ascii", "ignore").decode()
    return re.sub(r"[^a-z0-9]+", "-", letters)[:length].strip("-")


def file_of(step: str) -> str:
    """The file name for a step: one that any disk takes, and that no other step has."""
    return re.sub(r"[^\w\[\] ./-]", lambda sign: f"%{ord(sign[0]):02X}", step).replace("/", "+") + ".md"


@contextmanager
def new_folder(wanted: Path | None, question: str, project: Path) -> Iterator[Path]:
    """A new run's folder: `wanted`, or one under the project's runs/. Left empty, it is removed."""
    folder = wanted or Path(project, "runs", f"{time.strftime('%Y%m%d-%H%M%S')}-{slug(question) or 'run'}").resolve()
    existed = bool(wanted and os.path.lexists(wanted))
    with storage_errors(folder):
        had_parent = folder.parent.exists()
        if existed and (not folder.is_dir() or any(folder.iterdir())):
            raise _folder_in_use(folder)
        folder.parent.mkdir(parents=True, exist_ok=True)
        for number in itertools.count(2):
            with suppress(FileExistsError):
                folder.mkdir(exist_ok=bool(wanted))
                break
            folder = folder.with_name(f"{folder.name.partition('~')[0]}~{number}")
    try:
        yield folder
    finally:
        if not existed:
            with suppress(OSError):
                folder.rmdir()
                if not had_parent:
                    folder.parent.rmdir()


@contextmanager
def claim_journal(run_dir: Path, listener: Listener | None, new: bool) -> Iterator[Journal]:
    """The run's journal, for this process alone. The system frees the lock if the process dies."""
    from filelock import FileLock, Timeout

    lock = FileLock(run_dir / LOCK, timeout=LOCK_WAIT, thread_local=False)  # a run is made and done in two threads
    with storage_errors(run_dir):
        try:
            lock.acquire()
        except Timeout:
            raise ConfigError(f"Another process is working on {run_dir}. Wait for it to end, or stop it.") from None
    try:
        if new and (run_dir / FILE_NAME).exists():
            raise _folder_in_use(run_dir)
        with Journal(run_dir, listener) as journal:
            journal.mark_current_format()
            yield journal
    finally:
        lock.release()


def discard_run(run_dir: Path) -> None:
    """Removes what a run that could not begin has written. Its journal must be closed."""
    for name in (FILE_NAME, f"{FILE_NAME}-wal", f"{FILE_NAME}-shm", SUMMARY, LOCK):
        with suppress(OSError):
            (run_dir / name).unlink()


def is_claimed(run_dir: Path) -> bool:
    """Whether a process is working on the run."""
    from filelock import FileLock, Timeout

    if not (run_dir / LOCK).exists():
        return False
    try:
        with FileLock(run_dir / LOCK, blocking=False):
            return False
    except OSError as error:
        return isinstance(error, Timeout)


def open_journal(run_dir: Path) -> Journal:
    if not (run_dir / FILE_NAME).is_file():
        raise ConfigError(f"{run_dir} is not a run's folder: it has no {FILE_NAME}. Runs are under runs/ by default.")
    return Journal(run_dir)


@contextmanager
def read_journal(run_dir: Path) -> Iterator[Journal]:
    """The journal, opened so that the folder stays as it is, byte for byte."""
    with ExitStack() as stack:
        # On closing, SQLite would fold a log that a killed process left into the journal. So it is given a copy.
        if (run_dir / f"{FILE_NAME}-wal").exists():
            copy = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            for name in (FILE_NAME, f"{FILE_NAME}-wal"):
                with storage_errors(copy), suppress(FileNotFoundError):  # another reader may just have closed it
                    shutil.copyfile(run_dir / name, copy / name)
            run_dir = copy
        yield stack.enter_context(open_journal(run_dir))


def read_summary(run_dir: Path) -> dict[str, Any] | None:
    """What run.json holds, or None if the run was killed before it had one."""
    try:
        summary = json.loads((run_dir / SUMMARY).read_bytes())
    except (OSError, ValueError):
        return None
    return summary if isinstance(summary, dict) and "status" in summary else None


def write_atomically(path: Path, content: str | bytes) -> None:
    draft = path.with_name(f".{secrets.token_hex(4)}.tmp")
    with storage_errors(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(content.encode(errors="replace") if isinstance(content, str) else content)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)


@contextmanager
def storage_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        fix = "Make it writable" if isinstance(error, PermissionError) else "Free some space"
        raise StorageError(f"Cannot write {path}: {error.strerror}. {fix}, or use another folder.") from error


def _folder_in_use(folder: Path) -> ConfigError:
    return ConfigError(
        f"{folder} is already in use, and a run never overwrites. Choose another --output, "
        f"or continue the run in it with: copydesk resume {folder}"
    )
