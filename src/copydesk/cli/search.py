"""`copydesk search`: what the crew would find in the documents, with no model."""

import textwrap
from typing import Annotated

import typer

from copydesk.cli.options import Knowledge
from copydesk.cli.reading_progress import reading_progress
from copydesk.cli.terminal import say, to_json
from copydesk.documents.passage import HEADING_SEPARATOR, Passage


def search(
    query: Annotated[str, typer.Argument(help="Words to look for, in the documents' language.")],
    knowledge: Knowledge = None,
    limit: Annotated[int, typer.Option(min=1, help="How many passages to show.")] = 5,
    files: Annotated[
        list[str] | None, typer.Option("--file", metavar="GLOB", help="Search only these files. May be repeated.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print a JSON list of the passages.")] = False,
) -> None:
    """Show the passages of your documents that match a query best."""
    from copydesk.config.paths import default_knowledge
    from copydesk.config.project import open_project
    from copydesk.search.library import Library

    open_project()
    with reading_progress() as on_progress:
        library = Library(knowledge or default_knowledge(), on_progress)
    for file, cause in library.unreadable.items():
        say(f"Not read: {file} {cause}.", err=True)
    if library.omitted:
        say(_mention(library.omitted), err=True)
    passages = library.search(query, limit, files or None)
    if as_json:
        found = [{"file": p.file, "locator": p.locator, "heading": p.heading, "text": p.text} for p in passages]
        say(to_json(found))
        return
    for number, passage in enumerate(passages, 1):
        say(f"{number}. {passage.file}, {passage.locator}\n{textwrap.indent(_with_context(passage), '   ')}\n")
    if not passages:
        say("No passage has any of those words. Try others, in the language of the documents.")


def _with_context(passage: Passage) -> str:
    """Its text, under whatever holds for all its lines and is not in the text, such as a table's unit."""
    first, *rest = [line.context for line in passage.lines()] or [()]
    shared = [each for each in first if each not in passage.text and all(each in context for context in rest)]
    return f"[{HEADING_SEPARATOR.join(shared)}]\n{passage.text}" if shared else passage.text


def _mention(omitted: dict[str, list[str]]) -> str:
    (file, left_out), *others = omitted.items()
    if not others:
        return f"Left out of {file}: {'; '.join(left_out)}."
    return (
        f"Left out of {file}: {left_out[0]}. {len(omitted):,} files have such parts; `copydesk read FILE` lists them."
    )
