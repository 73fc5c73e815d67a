"""Secrets among a tool's arguments. A saved Spec has them masked, and a resume reads them from crew.yaml again."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

from pydantic import PlainSerializer

from copydesk.config.addresses import MASK, mask, read_from_crew, secrets_in
from copydesk.errors import ConfigError

_SECRET = r"key|token(?!s|iz)|secret|pass|pwd|auth(?!or\b)|credential|cookie|headers|dsn|connection.?str"
SECRET_NAME = re.compile(_SECRET, re.IGNORECASE)
NAMED_SECRET = re.compile(rf"(?:{_SECRET})\w*[\"']?\s*[=:]|^bearer ", re.IGNORECASE)  # as in "--api-key=..."
ADDRESS = re.compile(r"[\w+.-]+://")


def mask_arguments(value: Any, is_secret: bool = False) -> Any:
    """The value without what is named as a secret, at any depth, and without the passwords in its addresses."""
    if isinstance(value, dict):
        return {name: mask_arguments(each, is_secret or _names_secret(name)) for name, each in value.items()}
    if isinstance(value, list):
        after_flag = [False, *(str(each).startswith("-") and _names_secret(each) for each in value)]
        return [mask_arguments(each, is_secret or flag) for each, flag in zip(value, after_flag, strict=False)]
    if is_secret and value and not isinstance(value, bool):
        return MASK
    if not isinstance(value, str):
        return value
    masked = mask(value) if ADDRESS.search(value) else value
    return MASK if NAMED_SECRET.search(masked.replace(f"={MASK}", "").replace(f":{MASK}", "")) else masked


KeywordArguments = Annotated[dict[str, Any], PlainSerializer(lambda each: mask_arguments(each), when_used="json")]
CommandArguments = Annotated[list[str], PlainSerializer(lambda each: mask_arguments(each), when_used="json")]


def unmask_arguments(saved: Any, where: tuple[str, ...], config: Path) -> Any:
    """The arguments whole, from their place in crew.yaml."""
    if MASK not in str(saved):
        return saved
    found = read_from_crew(config, where)
    if saved not in (found, mask_arguments(found)):
        raise ConfigError(
            f"The secrets in `{'.'.join(where)}` are never saved, and crew.yaml in {config} no longer has that entry "
            "as it was. Put it back: only its secrets may differ."
        )
    return found


def list_secrets(arguments: Any) -> list[str]:
    """What `mask_arguments` hides, longest first."""

    def compare(value: Any, masked: Any) -> Iterator[str]:
        if isinstance(value, dict | list):
            for at in value if isinstance(value, dict) else range(len(value)):
                yield from compare(value[at], masked[at])
        elif value != masked:
            yield from [str(value)] if masked == MASK else secrets_in(value)

    return sorted(set(compare(arguments, mask_arguments(arguments))), key=len, reverse=True)


def _names_secret(name: object) -> bool:
    return bool(SECRET_NAME.search(str(name))) and "=" not in str(name)
