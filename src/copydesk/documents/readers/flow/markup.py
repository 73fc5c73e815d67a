"""Names and numbers in XML and HTML."""

import re
from typing import Any

Node = Any  # an element; lxml ships no types

_NUMBER = re.compile(r"\s*[-+]?(?:\d{1,12}(?:\.\d*)?|\.\d+)")


def local_name(node: Node) -> str:
    return str(node.tag).rpartition("}")[2].rpartition(":")[2]


def to_number(text: str | None, default: float = 0) -> float:
    """The number that an attribute begins with."""
    found = text and _NUMBER.match(text)
    return float(found[0]) if found else default
