"""Opening a file that a person saved, and the causes for which that fails."""

import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from copydesk.errors import ConfigError

MAX_FILE_MB = 200
# An Office file is zipped XML, and it is the XML that takes the time and the memory.
MAX_XML_MB = {".docx": 50, ".pptx": 100, ".xlsx": 300, ".xlsm": 300}


class Unreadable(ConfigError):
    """A file cannot be read. The message is the cause and the fix, to follow the file's name."""


@contextmanager
def catch_read_errors(path: Path) -> Iterator[None]:
    """Refuse a file that is too large, and turn whatever a parser raises into Unreadable."""
    try:
        if path.stat().st_size > MAX_FILE_MB * 1e6:
            raise Unreadable(f"is too large (the limit is {MAX_FILE_MB} MB); split it into smaller files")
        if limit := MAX_XML_MB.get(path.suffix.lower()):
            _check_office(path, limit)
        yield
    except Unreadable:
        raise
    except Exception as error:  # parsers raise every kind of error on a damaged file
        if isinstance(error, OSError) and error.strerror:
            raise Unreadable(f"cannot be opened ({error.strerror}); check its path and permissions") from error
        raise Unreadable(f"is corrupt, or is not a {path.suffix.lower()} file; open it and save it again") from error


def _check_office(path: Path, limit: int) -> None:
    with path.open("rb") as file:
        if file.read(4) == b"\xd0\xcf\x11\xe0":  # the container of encrypted and of pre-2007 files
            raise Unreadable("needs a password, or is in an old Office format; save a current copy without a password")
        with zipfile.ZipFile(file) as package:
            if sum(part.file_size for part in package.infolist() if "/media/" not in part.filename) > limit * 1e6:
                raise Unreadable(f"is too large unzipped (the limit is {limit} MB); split it into smaller files")
