"""JSON and JSON Lines. An object is a row whose header is its keys."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from copydesk.documents.blocks import Block
from copydesk.documents.tables import row_blocks
from copydesk.documents.text import Unreadable, read_text

_PROSE = 200  # a value this long is quoted by the sentence


def blocks(path: Path) -> Iterator[Block]:
    text = read_text(path)
    by_line = path.suffix.lower() == ".jsonl"
    for number, line in enumerate(text.split("\n") if by_line else [text], 1):
        try:
            value = json.loads(
                line if line.strip() else "null", parse_float=str, parse_int=str, parse_constant=str, strict=False
            )
        except json.JSONDecodeError as error:
            where = f"line {number + error.lineno - 1}: {error.msg}"
            raise Unreadable(f"is corrupt: not valid JSON at {where}; mend that line") from error
        for block in _walk(value, "", ""):
            yield block._replace(locator=f"key {block.locator}" if block.locator and not by_line else f"line {number}")


def _walk(value: Any, path: str, name: str) -> Iterator[Block]:
    """`name` is the keys above the value, which say what it is."""
    if _is_cell(value):
        yield from row_blocks([(name, _cell(value))], path)
    elif isinstance(value, str):
        yield from (Block(paragraph, path) for paragraph in value.split("\n\n"))
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from _walk(item, f"{path}[{index}]", name)
    else:
        cells = [(key, _cell(item)) for key, item in value.items() if _is_cell(item)]
        for row in row_blocks(cells, path):
            yield row._replace(text=f"{name} – {row.text}" if name and row.text else row.text)
        owner = next((cell for _, cell in cells if path and 0 < len(cell) < 60), "")  # a record's first field names it
        for key, item in value.items():
            if not _is_cell(item):
                yield from _walk(
                    item, f"{path}.{key}" if path else key, " ".join(f"{name} {owner} {key}".split())[-200:]
                )


def _is_cell(value: Any) -> bool:
    if isinstance(value, list):
        return len(value) <= 20 and all(isinstance(item, str) and len(item) < 40 for item in value)
    return len(value) < _PROSE if isinstance(value, str) else not isinstance(value, dict)


def _cell(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(value)
    return json.dumps(value) if isinstance(value, bool) else value or ""
