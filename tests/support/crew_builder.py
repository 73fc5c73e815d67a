"""Short ways to write a crew and to read what its agents were sent."""

import json
import re
from pathlib import Path

import pytest
import yaml

from copydesk.config.load import load
from copydesk.config.options import Options
from copydesk.errors import ConfigError

AGENTS = """
writer:
  role: Writer
  goal: Write clearly
  backstory: You write for a living.
editor:
  role: Editor
  goal: Improve what others wrote
  backstory: You edit for a living.
"""


def tasks(**wanted):
    """tasks.yaml, in which each task is the writer's and is described as "Do NAME."."""
    defaults = {"agent": "writer", "expected_output": "Text."}
    full = {name: {"description": f"Do {name}.", **defaults, **keys} for name, keys in wanted.items()}
    kept = {name: {key: value for key, value in keys.items() if value is not None} for name, keys in full.items()}
    return yaml.safe_dump(kept, sort_keys=False, allow_unicode=True)


def task(name, *lines, agent="writer"):
    keys = [f"description: Do {name}.", "expected_output: Text.", *([f"agent: {agent}"] if agent else []), *lines]
    return f"{name}:\n" + "".join(f"  {key}\n" for key in keys)


def problems(**options):
    with pytest.raises(ConfigError) as refusal:
        load(Options(**options))
    lines = str(refusal.value).splitlines()
    return lines[1:] or lines


def task_of(received):
    return re.search(r"Current Task: Do (\w+)\.", received.text)[1]


def echo(received):
    return f"<output of {task_of(received)}>"


def sent(provider, task):
    return [received for received in provider.requests if f"Current Task: Do {task}." in received.text]


def labels(received):
    return re.findall(r"^## (.*)$", received.text, re.MULTILINE)


def summary(run_dir="out"):
    return json.loads(Path(run_dir, "run.json").read_text(encoding="utf-8"))
