"""Which format a file is really in. Programs and people often save one format under the name of another."""

from collections.abc import Collection
from pathlib import Path

import anydoc
from olefile import MAGIC, OleFileIO

from copydesk.documents.files import Unreadable, check_unzipped_size

NEEDS_PASSWORD = "needs a password; save a copy without one"


def find_format(path: Path, accepted: Collection[anydoc.Format], most_mb: int) -> anydoc.Format | None:
    """None if the content does not tell. Refuses another kind of document, a locked one, and a zip over `most_mb`."""
    data = path.read_bytes()
    if data.startswith(b"PK"):
        check_unzipped_size(path, most_mb)
    elif data.startswith(MAGIC):
        with OleFileIO(str(path)) as file:
            if file.exists("EncryptedPackage"):
                raise Unreadable(NEEDS_PASSWORD)
    found = anydoc.format_from_bytes(data)
    if found and found not in accepted:
        raise Unreadable(f"is a .{found} file under another name; rename it to end in .{found}")
    return found
