"""The flags that several commands share, declared once."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

Command = Callable[..., None]

RunDir = Annotated[Path, Argument(help="A run's folder, such as runs/20270102-090000-what-happened.")]
Knowledge = Annotated[
    Path | None, Option(metavar="PATH", help="A folder of documents, or one file. Default: knowledge/.")
]
MovedKnowledge = Annotated[Path | None, Option(metavar="DIR", help="The documents, if they have moved.")]
Config = Annotated[Path | None, Option(metavar="DIR", help="The crew's YAML. Default: config/.")]
Verbose = Annotated[bool, Option("--verbose", help="Show which agent received which context.")]
Json = Annotated[bool, Option("--json", help="Print the result as JSON.")]


def _run_flags(
    topic: Annotated[str | None, Option(metavar="TEXT", help="The question.")] = None,
    input: Annotated[
        list[str] | None, Option(metavar="NAME=VALUE", help="A {variable} of the YAML. Repeatable.")
    ] = None,
    inputs: Annotated[Path | None, Option(metavar="FILE", help="A YAML or JSON file of such values.")] = None,
    process: Literal["sequential", "hierarchical"] | None = None,
    model: Annotated[
        str | None, Option(metavar="NAME", help="A LiteLLM name, or one from crew.yaml, for every agent.")
    ] = None,
    config: Config = None,
    knowledge: Knowledge = None,
    files: Annotated[
        list[str] | None, Option("--file", metavar="GLOB", help="Use only these documents. Repeatable.")
    ] = None,
    output: Annotated[
        Path | None, Option(metavar="DIR", help="The run's folder. Default: a new one under runs/.")
    ] = None,
    concurrency: Annotated[int, Option(metavar="N", help="Calls at the same time.")] = 16,
    max_cost: Annotated[float | None, Option(metavar="USD", help="Stop before spending more.")] = None,
    max_tokens: Annotated[int | None, Option(metavar="N", help="Stop before using more tokens.")] = None,
    timeout: Annotated[float | None, Option(metavar="SECONDS", help="Stop after this long.")] = None,
    quotes_only: Annotated[bool, Option("--quotes-only", help="A digest of quotations, with no prose.")] = False,
    web: Annotated[bool, Option("--web", help="Search the web too.")] = False,
    language: Annotated[str | None, Option(metavar="NAME", help="The report's. Default: the question's.")] = None,
    words: Annotated[int | None, Option(metavar="N", help="The report's length. Default: 600.")] = None,
    format: Annotated[Literal["docx", "pdf"] | None, Option(help="Write a Word or a PDF file too.")] = None,
    approve_plan: Annotated[bool, Option("--approve-plan", help="Stop to approve the outline.")] = False,
    allow_side_effects: Annotated[bool, Option("--allow-side-effects", help="Let tools act without asking.")] = False,
) -> None: ...


LIMITS = ("max_cost", "max_tokens", "timeout")
_RUN_FLAGS = inspect.signature(_run_flags).parameters


def with_flags(*names: str) -> Callable[[Command], Command]:
    """Gives a command these flags of a run. They arrive in its `**options`."""

    def decorate(command: Command) -> Command:
        own = [each for each in inspect.signature(command).parameters.values() if each.name != "options"]
        parameters = [each.replace(kind=each.KEYWORD_ONLY) for each in (*(_RUN_FLAGS[name] for name in names), *own)]
        command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        command.__annotations__ = {each.name: each.annotation for each in parameters}
        return command

    return decorate


def with_run_options(command: Command) -> Command:
    """Gives a command all the flags of a run, checked, as its parameter `options`. It also loads `.env`."""

    @with_flags(*_RUN_FLAGS)
    @functools.wraps(command)
    def with_options(**given: Any) -> None:
        from copydesk.config.inputs import parse_inputs
        from copydesk.config.options import check_options
        from copydesk.config.project import open_project

        open_project()
        chosen = {name: given.pop(name) for name in _RUN_FLAGS}
        chosen["inputs"] = parse_inputs(chosen.pop("input") or [], chosen["inputs"])
        command(options=check_options(**chosen), **given)

    return with_options
