"""What a person may choose for one run."""

from collections.abc import Mapping
from decimal import Decimal
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, ValidationError, field_validator

from copydesk.config.entries import (
    Process,
    Strict,
)
from copydesk.config.inputs import as_text
from copydesk.errors import ConfigError


class Options(Strict):
    """What a person may choose for one run. None leaves the choice to the YAML or the default."""

    topic: str | None = None
    inputs: dict[str, str] = Field({})
    process: Process | None = None
    model: str | None = None
    config: Path | None = None
    knowledge: Path | None = None
    files: list[str] | None = None
    output: Path | None = None
    concurrency: int = Field(16, gt=0, le=256)
    max_cost: Decimal | None = Field(None, gt=0)
    max_tokens: int | None = Field(None, gt=0)
    timeout: float | None = Field(None, gt=0)
    quotes_only: bool = False
    web: bool = False
    language: str | None = None
    words: int | None = Field(None, ge=50, le=20_000)
    format: Literal["docx", "pdf"] | None = None
    approve_plan: bool = False
    allow_side_effects: bool = False

    @field_validator("config", "knowledge", "output")
    @classmethod
    def _make_absolute(cls, path: Path | None) -> Path | None:
        try:
            return path and path.expanduser().resolve()
        except RuntimeError as error:
            raise ValueError(f"{path} is not a usable path: {error} Check it") from None

    @field_validator("topic", "language", "inputs", mode="before")
    @classmethod
    def _decode(cls, value: Any) -> Any:
        """Bytes of the command line that the locale could not read are taken as UTF-8."""
        if isinstance(value, dict):
            return {cls._decode(name): cls._decode(text) for name, text in value.items()}
        try:
            return value.encode(errors="surrogateescape").decode() if isinstance(value, str) else value
        except UnicodeError:
            raise ValueError("This is not UTF-8 text. Set the terminal to UTF-8, or use --inputs FILE") from None


def check_options(**options: Any) -> Options:
    if isinstance(inputs := options.get("inputs"), Mapping):  # as in CrewAI, a value may be a number or a list
        options["inputs"] = {name: as_text(value) for name, value in inputs.items()}
    try:
        return Options(**options)
    except ValidationError as error:
        problems = [f"--{str(each['loc'][0]).replace('_', '-')}: {each['msg']}." for each in error.errors()]
        raise ConfigError("\n".join(problems).replace("Value error, ", "")) from None
