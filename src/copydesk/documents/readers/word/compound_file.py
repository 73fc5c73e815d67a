"""Writes the container of Office's binary formats, which olefile can only read."""

import struct
from collections.abc import Mapping
from itertools import accumulate

from olefile import MAGIC

_SECTOR = 4096
_TABLE_SECTOR, _END, _NONE = -3, -2, -1
_HEADER_SLOTS = 109
_ROOT, _STREAM = 5, 2


def write_compound_file(streams: Mapping[str, bytes]) -> bytes:
    """A few streams of up to 400 MB in all. Each is padded to whole sectors, so no table of short ones is needed."""
    names = sorted(streams, key=lambda name: (len(name), name.upper()))
    contents = [streams[name] + bytes(_SECTOR - len(streams[name]) % _SECTOR) for name in names]
    starts = list(accumulate((len(content) // _SECTOR for content in contents), initial=1))  # after the directory
    directory = _write_entry("Root Entry", _ROOT, _NONE, 1, _END, 0)
    for index, name in enumerate(names):
        following = index + 2 if index + 1 < len(names) else _NONE
        directory += _write_entry(name, _STREAM, following, _NONE, starts[index], len(contents[index]))
    directory += _write_entry("", 0, _NONE, _NONE, 0, 0) * (_SECTOR // 128 - len(names) - 1)

    used = starts[-1]
    count = used // (_SECTOR // 4 - 1) + 1
    table = [_END if sector + 1 in starts else sector + 1 for sector in range(used)] + [_TABLE_SECTOR] * count
    table += [_NONE] * (count * _SECTOR // 4 - len(table))
    slots = [*range(used, used + count), *[_NONE] * (_HEADER_SLOTS - count)]
    header = struct.pack("<8s16x5H6x9i", MAGIC, 0x3E, 4, 0xFFFE, 12, 6, 1, count, 0, 0, _SECTOR, _END, 0, _END, 0)
    header += struct.pack(f"<{_HEADER_SLOTS}i", *slots)
    return b"".join([header.ljust(_SECTOR, b"\0"), directory, *contents, struct.pack(f"<{len(table)}i", *table)])


def _write_entry(name: str, kind: int, following: int, child: int, start: int, size: int) -> bytes:
    title = f"{name}\0".encode("utf-16-le") if name else b""
    return struct.pack("<64sHBB3i36xiQ", title, len(title), kind, bool(kind), _NONE, following, child, start, size)
