"""What code tells the agents of a cited report, beyond their tasks' own words."""

from copydesk.engine.prompts import load_prompts

PROMPTS: dict[str, str] = load_prompts(__file__)
