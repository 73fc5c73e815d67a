"""A run's inputs, and the `{variables}` that they fill."""

import json
import re
from collections import Counter
from collections.abc import Mapping
from datetime import date
from functools import partial
from pathlib import Path
from typing import Any

from copydesk.config.yamlfile import clean_name, raise_problems, read_yaml, text_of
from copydesk.errors import ConfigError

_VARIABLE = re.compile(r"\{ *([^\W\d][\w\u0300-\u036f-]*) *\}")
FLATTEN = "Give each input as text, or as a flat list."


def parse_inputs(pairs: list[str], file: Path | None = None) -> dict[str, str]:
    """`--inputs FILE` (YAML or JSON), then each `--input NAME=VALUE`. `@path` is a file's text; `@@` is a plain `@`."""
    inputs = _read_inputs(file) if file else {}
    for pair in pairs:
        name, equals, value = pair.partition("=")
        if not equals or not name.strip():
            raise ConfigError(f"--input takes NAME=VALUE, such as --input audience=managers, not `{pair}`.")
        if value.startswith("@@"):
            value = value[1:]
        elif value.startswith("@"):
            try:
                value = text_of(Path(value[1:]).expanduser()).strip()
            except ConfigError as error:
                raise ConfigError(f"--input {name}: {error} For text that starts with @, write @@.") from None
        inputs[clean_name(name)] = value
    return inputs


def as_text(value: Any) -> str:
    if isinstance(value, str) or value is None:
        return value or ""
    try:
        return json.dumps(value, ensure_ascii=False, default=str)
    except (RecursionError, ValueError):
        raise ConfigError(f"An input nests too deeply, or holds itself. {FLATTEN}") from None


def built_in_inputs() -> dict[str, str]:
    """What a CrewAI project's main.py usually supplies."""
    today = date.today()
    return {"current_year": str(today.year), "current_date": today.isoformat()}


def fill(template: str, inputs: Mapping[str, str]) -> tuple[str, list[str]]:
    """The text, and the names that it asks for. One pass, so braces in a value stay text."""
    names: list[str] = []

    def value(match: re.Match[str]) -> str:
        name = clean_name(match[1])
        if name in inputs or " " not in match[0]:  # `{ name }` is how to write plain braces
            names.append(name)
        return inputs.get(name, match[0])

    return _VARIABLE.sub(value, template), names


def _read_inputs(path: Path) -> dict[str, str]:
    if path.suffix.lower() == ".json":  # YAML reads most JSON, but not its escaped emoji
        try:
            data = json.loads(text_of(path), parse_float=str, object_pairs_hook=partial(_no_repeats, path))
        except json.JSONDecodeError as error:
            raise ConfigError(
                f"{path}:{error.lineno}: This is not valid JSON ({error.msg}). Check quotes and commas."
            ) from None
        except RecursionError:
            raise ConfigError(f"{path} nests too deeply. {FLATTEN}") from None
        except ValueError:
            raise ConfigError(f"{path} has a number of thousands of digits. Put it in quotes.") from None
        if not isinstance(data, dict):
            raise ConfigError(f'{path} must hold one object, such as {{"topic": "..."}}.')
    else:
        file = read_yaml(path)
        raise_problems([file])
        data = file.data
    if not data:
        raise ConfigError(f"{path} holds no inputs. Write one a line, as `topic: ...`.")
    return {clean_name(name): as_text(value) for name, value in data.items()}


def _no_repeats(path: Path, pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    for name, count in Counter(name for name, _ in pairs).items():
        if count > 1:
            raise ConfigError(f"{path} gives `{name}` twice. Remove one.")
    return dict(pairs)
