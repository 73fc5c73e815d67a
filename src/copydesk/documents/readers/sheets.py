"""CSV and XLSX, located by sheet and row."""

from collections.abc import Iterator
from pathlib import Path

from copydesk.documents.blocks import Block
from copydesk.documents.tables import read_tables, table_blocks


def blocks(path: Path) -> Iterator[Block]:
    for table in read_tables(path):
        if path.suffix.lower().startswith(".xls"):
            yield Block(table.name, f"sheet {table.name}, row {table.header_row}", "heading", level=1)
            yield from table_blocks(table, f"sheet {table.name}, row {{row}}")
        else:
            yield from table_blocks(table, "row {row}")
