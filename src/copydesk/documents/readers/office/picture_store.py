"""The pictures that binary PowerPoint and Excel files hold, after [MS-ODRAW]."""

import re
import struct
from collections.abc import Iterator

# A record's type and length, one or two checksums and a tag, and then the file itself.
_RECORD = re.compile(rb"..[\x1d\x1e\x2a]\xf0(....)(?=(.{17}|.{33})(?:\x89PNG|\xff\xd8\xff))", re.DOTALL)


def read_picture_at(store: bytes, offset: int) -> bytes:
    """The PNG or JPEG file in the record that starts there. Nothing for any other kind."""
    found = _RECORD.match(store, offset)
    return _cut(store, found) if found else b""


def find_pictures(store: bytes) -> Iterator[bytes]:
    return (_cut(store, found) for found in _RECORD.finditer(store))


def _cut(store: bytes, record: re.Match[bytes]) -> bytes:
    return store[record.end(2) : record.end(1) + struct.unpack("<I", record[1])[0]]
