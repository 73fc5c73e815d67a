"""The flags that several commands share, declared once."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

RunDir = Annotated[Path, Argument(help="A run's folder, such as runs/20270102-090000-what-happened.")]
Output = Annotated[Path | None, Option(metavar="DIR", help="The run's folder. Default: a new one under runs/.")]
Knowledge = Annotated[
    Path | None, Option(metavar="PATH", help="A folder of documents, or one file. Default: knowledge/.")
]
MovedKnowledge = Annotated[Path | None, Option(metavar="DIR", help="The documents, if they have moved.")]
Config = Annotated[Path | None, Option(metavar="DIR", help="The crew's YAML. Default: config/.")]
Model = Annotated[str | None, Option(metavar="NAME", help="A LiteLLM name, or one from crew.yaml, for every agent.")]
MaxCost = Annotated[float | None, Option(metavar="USD", help="Stop before spending more.")]
MaxTokens = Annotated[int | None, Option(metavar="N", help="Stop before using more tokens.")]
Timeout = Annotated[float | None, Option(metavar="SECONDS", help="Stop after this long.")]
Format = Annotated[Literal["docx", "pdf"] | None, Option(help="Write a Word or a PDF file too.")]
Verbose = Annotated[bool, Option("--verbose", help="Show which agent received which context.")]
Json = Annotated[bool, Option("--json", help="Print the result as JSON.")]


def _run_flags(
    topic: Annotated[str | None, Option(metavar="TEXT", help="The question.")] = None,
    input: Annotated[
        list[str] | None, Option(metavar="NAME=VALUE", help="A {variable} of the YAML. Repeatable.")
    ] = None,
    inputs: Annotated[Path | None, Option(metavar="FILE", help="A YAML or JSON file of such values.")] = None,
    process: Literal["sequential", "hierarchical"] | None = None,
    model: Model = None,
    config: Config = None,
    knowledge: Knowledge = None,
    files: Annotated[
        list[str] | None, Option("--file", metavar="GLOB", help="Use only these documents. Repeatable.")
    ] = None,
    output: Output = None,
    concurrency: Annotated[int, Option(metavar="N", help="Tasks at the same time.")] = 16,
    max_cost: MaxCost = None,
    max_tokens: MaxTokens = None,
    timeout: Timeout = None,
    quotes_only: Annotated[bool, Option("--quotes-only", help="A digest of quotations, with no prose.")] = False,
    web: Annotated[bool, Option("--web", help="Search the web too.")] = False,
    language: Annotated[str | None, Option(metavar="NAME", help="The report's. Default: the question's.")] = None,
    words: Annotated[int | None, Option(metavar="N", help="The report's length. Default: 600.")] = None,
    format: Format = None,
    approve_plan: Annotated[bool, Option("--approve-plan", help="Stop to approve the outline.")] = False,
    allow_side_effects: Annotated[bool, Option("--allow-side-effects", help="Let tools act without asking.")] = False,
) -> None: ...


def with_run_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Shows the command's parameter `options` to typer as the flags of a run. It also loads `.env`."""
    flags = inspect.signature(_run_flags).parameters
    own = [parameter for parameter in inspect.signature(command).parameters.values() if parameter.name != "options"]

    @functools.wraps(command)
    def with_flags(**given: Any) -> Any:
        from copydesk.config.inputs import parse_inputs
        from copydesk.config.options import check_options
        from copydesk.config.project import open_project

        open_project()
        chosen = {name: given.pop(name) for name in flags}
        chosen["inputs"] = parse_inputs(chosen.pop("input") or [], chosen["inputs"])
        return command(options=check_options(**chosen), **given)

    parameters = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in (*flags.values(), *own)]
    with_flags.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    with_flags.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return with_flags
