"""Changing some variables of a `.env` file."""

import io
import os
import tempfile
from collections.abc import Mapping
from pathlib import Path

from dotenv.parser import parse_stream

from copydesk.config.yamlfile import text_of
from copydesk.runs.folder import storage_errors


def update_env_file(path: Path, changes: Mapping[str, str]) -> None:
    """Sets each variable where it stands, or at the end, and removes it for "". Only its owner can read the result.

    A value is written as it is, so it must be one word without quotes, backslashes or dollar signs.
    """
    path, left, lines = path.resolve(), dict(changes), []
    for binding in parse_stream(io.StringIO(text_of(path) if path.is_file() else "")):
        written = binding.original.string
        if binding.key and binding.key in changes:
            value, blank = left.pop(binding.key, ""), written[: -len(written.lstrip())]
            export = "export " if written.split()[0] == "export" else ""
            written = f"{blank}{export}{binding.key}={value}\n" if value else blank
        lines.append(written)
    text = "".join(lines)
    text += "\n" if text and not text.endswith("\n") else ""
    text += "".join(f"{name}={value}\n" for name, value in left.items() if value)
    with storage_errors(path):
        descriptor, draft = tempfile.mkstemp(prefix=".env.", dir=path.parent)  # with mode 600 from the start
        try:
            with os.fdopen(descriptor, "w", encoding="utf-8") as file:
                file.write(text)
            Path(draft).replace(path)
        finally:
            Path(draft).unlink(missing_ok=True)
