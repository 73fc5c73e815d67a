"""What code tells the agents of a follow-up. An old project's YAML knows nothing of one."""

from pathlib import Path

import yaml

PROMPTS: dict[str, str] = yaml.load(Path(__file__).with_suffix(".yaml").read_bytes(), yaml.CSafeLoader)
