"""What code tells the agents of a cited report, beyond their tasks' own words."""

from pathlib import Path

import yaml

PROMPTS: dict[str, str] = yaml.load(Path(__file__).with_suffix(".yaml").read_bytes(), yaml.CSafeLoader)
