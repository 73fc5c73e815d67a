"""Settings that come from the environment or from `.env`."""

import io
import os
from pathlib import Path

from dotenv import load_dotenv
from dotenv.parser import parse_stream

from copydesk.config.yamlfile import text_of
from copydesk.errors import ConfigError


def load_environment() -> None:
    """Read `.env` in the current directory. A variable that is already set keeps its value."""
    path = Path(".env")
    if not path.is_file():
        return
    text = text_of(path)
    for binding in parse_stream(io.StringIO(text)):
        # A skipped line could be the base URL, and the documents would then go to another host. It may hold a key,
        # so the message does not quote it.
        if binding.error or (binding.key and binding.value is None):
            written = binding.original.string
            line = binding.original.line + written[: -len(written.lstrip())].count("\n")
            raise ConfigError(f".env:{line}: This line is not NAME=value. Mend it, or start it with #.")
    try:
        load_dotenv(stream=io.StringIO(text))
    except ValueError:
        raise ConfigError(
            ".env holds a character that this system allows in no variable. Use a UTF-8 locale."
        ) from None


def default_model() -> str | None:
    return os.environ.get("MODEL", "").strip() or None


def embedded_is_swapped() -> bool:
    return bool(os.environ.get("COPYDESK_EMBEDDED_MODEL", "").strip())
