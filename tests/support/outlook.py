"""A mail as Outlook saves it."""

import struct

END, FREE = -2, -1


def properties(header, values):
    """A storage's streams. A value is text, bytes or a whole number; `header` is the length of the table's head."""
    streams, table = {}, bytes(header)
    for number, value in values.items():
        kind = {str: 0x1F, bytes: 0x102, int: 3}[type(value)]
        if kind != 3:
            streams[f"__substg1.0_{number:04X}{kind:04X}"] = value.encode("utf-16-le") if kind == 0x1F else value
        table += struct.pack("<HHIQ", kind, number, 6, value if kind == 3 else len(value))
    return streams | {"__properties_version1.0": table}


def compound_file(root):
    """Storages are dicts and streams are bytes, each under 4096, so that all are in the stream of short ones."""
    entries, short, short_table = [], b"", []

    def add(name, content, following):
        nonlocal short
        at, child, start = len(entries), FREE, END
        entries.append(b"")
        if isinstance(content, dict):
            for inner in sorted(content, key=lambda name: (len(name), name.upper()), reverse=True):
                child = add(inner, content[inner], child)
        elif content:
            start, count = len(short_table), -(-len(content) // 64)
            short_table.extend([*range(start + 1, start + count), END])
            short += content.ljust(64 * count, b"\0")
        kind, size = (1, 0) if isinstance(content, dict) else (2, len(content))
        if not at:
            kind, start, size = 5, 1, len(short)
        title = f"{name}\0".encode("utf-16-le")
        entries[at] = struct.pack("<64sHBB3i36xiQ", title, len(title), kind, 1, FREE, following, child, start, size)
        return at

    add("Root Entry", root, FREE)
    table, starts, body = [-3], [], b""
    for chain in (short, struct.pack(f"<{len(short_table)}i", *short_table), b"".join(entries)):
        count = -(-len(chain) // 512)
        starts.append((len(table), count))
        table += [*range(len(table) + 1, len(table) + count), END]
        body += chain.ljust(512 * count, b"\0")
    fields = (0x3E, 3, 0xFFFE, 9, 6, 0, 1, starts[2][0], 0, 4096, *starts[1], END, 0, 0)
    header = struct.pack("<8s16x5H6x10i", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", *fields).ljust(512, b"\xff")
    return header + struct.pack(f"<{len(table)}i", *table).ljust(512, b"\xff") + body
