"""`copydesk lessons`: what Reflexion has learnt for a crew."""

from typing import Annotated

import typer

from copydesk.cli.options import Config
from copydesk.cli.terminal import say


def lessons(
    config: Config = None,
    clear: Annotated[bool, typer.Option("--clear", help="Forget this crew's lessons.")] = False,
) -> None:
    """List what a crew's reflexion tasks have learnt. The most useful lessons come first."""
    from copydesk.config.paths import find_config
    from copydesk.config.project import open_project
    from copydesk.runs.lessons import Lessons

    open_project()
    folder = find_config(config)
    store = Lessons(folder)
    if clear:
        store.clear()
        return say(f"The crew in {folder} has no lessons now.")
    kept = store.all()
    say(f"Lessons of the crew in {folder}, by usefulness:" if kept else f"The crew in {folder} has no lessons.")
    for lesson in kept:
        say(f"{lesson.usefulness:+4d}  {lesson.text}")
