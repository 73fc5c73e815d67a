"""`copydesk search`: what the crew would find in the documents, with no model."""

import textwrap
from pathlib import Path
from typing import Annotated

import typer

from copydesk.cli.read import say_json
from copydesk.cli.terminal import say


def search(
    query: Annotated[str, typer.Argument(help="Words to look for, in the documents' language.")],
    knowledge: Annotated[Path | None, typer.Option(metavar="DIR", help="The folder of documents.")] = None,
    limit: Annotated[int, typer.Option(min=1, help="How many passages to show.")] = 5,
    as_json: Annotated[bool, typer.Option("--json", help="Print a JSON list of the passages.")] = False,
) -> None:
    """Show the passages of your documents that match a query best."""
    from copydesk.config.paths import default_knowledge
    from copydesk.search.library import Library

    library = Library(knowledge or default_knowledge())
    for file, cause in library.unreadable.items():
        say(f"Not read: {file} {cause}.", err=True)
    passages = library.search(query, limit)
    if as_json:
        found = [{"file": p.file, "locator": p.locator, "heading": p.heading, "text": p.text} for p in passages]
        say_json(found)
        return
    for number, passage in enumerate(passages, 1):
        say(f"{number}. {passage.file}, {passage.locator}\n{textwrap.indent(passage.text, '   ')}\n")
    if not passages:
        say("No passage has any of those words. Try others, in the language of the documents.")
