"""Prompts, which are kept as YAML beside the code that uses them."""

from pathlib import Path
from typing import Any

import yaml


def load_prompts(module_file: str) -> dict[str, Any]:
    """The prompts.yaml in the folder of this module, by name."""
    return dict(yaml.load(Path(module_file).with_name("prompts.yaml").read_bytes(), yaml.CSafeLoader))
