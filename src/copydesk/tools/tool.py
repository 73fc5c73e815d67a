"""A tool, whatever its origin."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from copydesk.sources.passage import Passage


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    parameters: dict[str, Any]  # a JSON Schema
    run: Callable[[dict[str, Any]], str | list[Passage]]  # passages can be cited as evidence
    side_effects: bool = False
