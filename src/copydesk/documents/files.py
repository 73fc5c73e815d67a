"""Opening a file that a person saved, and the causes for which that fails."""

import errno
import os
import re
import stat
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from copydesk.errors import ConfigError

MAX_FILE_MB = 200
# An Office file is zipped XML, and it is the XML that takes the time and the memory.
MAX_XML_MB = {".xlsx": 300, ".xlsm": 300}
_SAYS_NO_MEMORY = re.compile(
    r"(?i)MemoryError|out of memory|allocate memory|memory allocation|allocation failed|bad_alloc|failed to map segment"
)
_SAYS_TOO_DEEP = re.compile(r"(?i)RecursionError|recursion limit|excessive depth|overflowed its stack|stack overflow")

OUT_OF_MEMORY = "needs more memory than is free; close other programs, or split it into smaller files"
TOO_DEEP = "is nested too deeply to be read; save it with fewer levels"


class Unreadable(ConfigError):
    """A file cannot be read. The message is the cause and the fix, to follow the file's name."""

    temporary = False  # the cause lies outside the file and may pass, so the file is tried again next time


class TemporarilyUnreadable(Unreadable):
    temporary = True


def stamp_of(path: str | Path) -> str:
    """What changes when a file does. The change time catches a copy that kept the size and the modification time."""
    try:
        status = os.stat(path)  # noqa: PTH116 - making a Path for each of 20,000 files takes longer than this
    except OSError:
        return "gone"
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


@contextmanager
def catch_read_errors(path: Path) -> Iterator[None]:
    """Refuse a file that is too large, and turn whatever a parser raises into Unreadable, with its true cause."""
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):  # a pipe would be waited on for ever
            raise Unreadable("is not a file; name one document")
        if status.st_size > MAX_FILE_MB * 1e6:
            raise Unreadable(f"is too large (the limit is {MAX_FILE_MB} MB); split it into smaller files")
        if status.st_size and (limit := MAX_XML_MB.get(path.suffix.lower())):
            _check_office(path, limit)
        yield
    except BaseException as error:
        if not isinstance(error, Exception) and not is_panic(error):
            raise
        if known := _find_cause(error):
            raise known from error
        if isinstance(error, Unreadable):
            raise
        raise Unreadable(f"is corrupt, or is not a {path.suffix.lower()} file; open it and save it again") from error


def is_panic(error: BaseException) -> bool:
    """Whether a library written in Rust gave up. Each has a class of its own for that, and none is an Exception."""
    return type(error).__name__ == "PanicException"


def explain_exhaustion(message: str) -> Unreadable | None:
    """The fault, if a library's message says that it ran out of memory or of depth."""
    if _SAYS_NO_MEMORY.search(message):
        return TemporarilyUnreadable(OUT_OF_MEMORY)
    return Unreadable(TOO_DEEP) if _SAYS_TOO_DEEP.search(message) else None


def _find_cause(error: BaseException | None) -> Unreadable | None:
    """A cause other than damage to the file, even if a library or a reader has wrapped it in an error of its own."""
    if error is None:
        return None
    # A damaged zip gives EINVAL.
    if isinstance(error, OSError) and error.strerror and error.errno not in (errno.EINVAL, errno.ENOMEM):
        return TemporarilyUnreadable(f"cannot be opened ({error.strerror}); check its path and permissions")
    if not isinstance(error, Unreadable) and (fault := explain_exhaustion(f"{type(error).__name__}: {error}")):
        return fault
    if isinstance(error, ImportError):
        return TemporarilyUnreadable(f"needs a library that cannot be loaded ({error}); install Copydesk again")
    cause = _find_cause(error.__cause__ or error.__context__)
    if isinstance(error, Unreadable) and cause and str(cause) not in (OUT_OF_MEMORY, TOO_DEEP):
        return TemporarilyUnreadable(str(error))  # the reader knows better what failed
    return cause


def _check_office(path: Path, limit: int) -> None:
    with path.open("rb") as file:
        if file.read(4) == b"\xd0\xcf\x11\xe0":  # the container of encrypted and of pre-2007 files
            raise Unreadable("needs a password, or is in an old Office format; save a current copy without a password")
    check_unzipped_size(path, limit)


def check_unzipped_size(path: Path, limit: int) -> None:
    """Refuses an Office or OpenDocument file that has more than `limit` MB in it, not counting pictures."""
    with zipfile.ZipFile(path) as package:
        parts = [part for part in package.infolist() if not re.search("/media/|^Pictures/", part.filename)]
    if sum(part.file_size for part in parts) > limit * 1e6:
        raise Unreadable(f"is too large unzipped (the limit is {limit} MB); split it into smaller files")
