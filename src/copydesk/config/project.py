"""The project that a run belongs to: its folder, and its settings from the environment and `.env`."""

import io
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from dotenv import dotenv_values, load_dotenv
from dotenv.parser import parse_stream

from copydesk.config.yamlfile import text_of
from copydesk.errors import ConfigError


@dataclass(frozen=True)
class Project:
    """`folder` holds config/, knowledge/ and runs/. `environment` has the models' names, addresses and keys."""

    folder: Path = Path()
    environment: Mapping[str, str] = field(default_factory=lambda: os.environ, repr=False)

    def setting(self, name: str) -> str:
        return self.environment.get(name, "").strip()


def open_project(folder: str | os.PathLike[str] | None = None, environment: Mapping[str, str] | None = None) -> Project:
    """Reads the project's `.env`. A variable that the process has keeps its value, and `environment` overrides both.

    With neither argument, `.env` goes into the process's own environment, where tools and libraries find it too.
    """
    home = Path(folder or "").expanduser()
    if folder and not home.is_dir():
        raise ConfigError(f"The project {folder} is not a folder. `copydesk init DIR` starts one.")
    text = _read_env_file(home / ".env")
    if folder or environment is not None:
        from_file = {name: value or "" for name, value in dotenv_values(stream=io.StringIO(text)).items()}
        return Project(home.resolve(), {**from_file, **os.environ, **(environment or {})})
    try:
        load_dotenv(stream=io.StringIO(text))
    except ValueError:
        raise ConfigError(
            ".env holds a character that this system allows in no variable. Use a UTF-8 locale."
        ) from None
    return Project()


def _read_env_file(path: Path) -> str:
    text = text_of(path) if path.is_file() else ""
    for binding in parse_stream(io.StringIO(text)):
        # A skipped line could be the base URL, and the documents would then go to another host. It may hold a key,
        # so the message does not quote it.
        if binding.error or (binding.key and binding.value is None):
            written = binding.original.string
            line = binding.original.line + written[: -len(written.lstrip())].count("\n")
            raise ConfigError(f"{path}:{line}: This line is not NAME=value. Correct it, or start it with #.")
    return text
