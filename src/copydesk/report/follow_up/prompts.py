"""What code tells the agents of a follow-up. An old project's YAML knows nothing of one."""

from copydesk.engine.prompts import load_prompts

PROMPTS: dict[str, str] = load_prompts(__file__)
