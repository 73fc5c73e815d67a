"""`copydesk lessons`: what Reflexion has learnt for a crew."""

from pathlib import Path
from typing import Annotated

import typer

from copydesk.cli.terminal import say


def lessons(
    config: Annotated[Path | None, typer.Option(metavar="DIR", help="The folder with the crew's YAML.")] = None,
    clear: Annotated[bool, typer.Option("--clear", help="Forget this crew's lessons.")] = False,
) -> None:
    """List the lessons that a crew's reflexion tasks have kept, the most useful first."""
    from copydesk.config.paths import find_config
    from copydesk.runs.lessons import Lessons

    folder = find_config(config)
    store = Lessons(folder)
    if clear:
        store.clear()
        return say(f"The crew in {folder} has no lessons now.")
    kept = store.all()
    say(f"Lessons of the crew in {folder}, by usefulness:" if kept else f"The crew in {folder} has no lessons.")
    for lesson in kept:
        say(f"{lesson.usefulness:+4d}  {lesson.text}")
