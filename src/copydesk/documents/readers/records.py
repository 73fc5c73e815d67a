"""JSON and JSON Lines. An object is a row whose header is its keys."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from copydesk.documents.encoding import read_text
from copydesk.documents.files import Unreadable
from copydesk.documents.locator import Locator
from copydesk.documents.parts import Block, Part
from copydesk.documents.tables import single_row

_PROSE = 200  # a value this long is quoted by the sentence


def read(path: Path) -> Iterator[Part]:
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
        yield from _walk(value, "", "", 0 if not by_line else number)


def _walk(value: Any, path: str, name: str, line: int) -> Iterator[Part]:
    """`name` is the keys above the value, which say what it is."""
    place = Locator(key=path) if path and not line else Locator(line=line or 1)
    if _is_cell(value):
        yield single_row([(name, _cell(value))], place)
    elif isinstance(value, str):
        yield from (Block(paragraph, place) for paragraph in value.split("\n\n"))
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from _walk(item, f"{path}[{index}]", name, line)
    else:
        cells = [(key, text) for key, item in value.items() if _is_cell(item) and (text := _cell(item))]
        if cells:
            (first, text), *rest = cells
            yield single_row([(f"{name} – {first}" if name else first, text), *rest], place)
        owner = next((cell for _, cell in cells if path and 0 < len(cell) < 60), "")  # a record's first field names it
        for key, item in value.items():
            if not _is_cell(item):
                yield from _walk(
                    item, f"{path}.{key}" if path else key, " ".join(f"{name} {owner} {key}".split())[-200:], line
                )


def _is_cell(value: Any) -> bool:
    if isinstance(value, list):
        return len(value) <= 20 and all(isinstance(item, str) and len(item) < 40 for item in value)
    return len(value) < _PROSE if isinstance(value, str) else not isinstance(value, dict)


def _cell(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(value)
    return json.dumps(value) if isinstance(value, bool) else value or ""
