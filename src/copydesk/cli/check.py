"""`copydesk check`: what a run would do, before anything is spent."""

from typing import TYPE_CHECKING, Annotated

import typer

from copydesk.cli.options import with_run_options
from copydesk.cli.terminal import say

if TYPE_CHECKING:
    from copydesk.spec.model import Options


@with_run_options
def check(
    options: "Options",
    mermaid: Annotated[bool, typer.Option("--mermaid", help="Print only the flow, as a Mermaid chart.")] = False,
    ping: Annotated[bool, typer.Option("--ping", help="Try each model with one tiny call.")] = False,
) -> None:
    """Check the YAML, draw the flow, and bound the calls and the cost. Needs no key."""
    from copydesk.cli.overview import overview
    from copydesk.models.catalog import describe, models_in
    from copydesk.spec.advice import design_warnings
    from copydesk.spec.drawing import as_mermaid
    from copydesk.spec.load import load

    spec = load(options)
    models = [describe(spec, name) for name in models_in(spec)]
    say(as_mermaid(spec) if mermaid else overview(spec, models))
    for warning in design_warnings(spec, {model.name: model.prices.output for model in models if model.prices}):
        say(f"Warning: {warning}", err=mermaid)
    if ping:
        from copydesk.models import gateway

        problems = gateway.ping(spec)
        for name, problem in problems.items():
            say(f"Ping {name}: {problem or 'it answers.'}", err=mermaid)
        if any(problems.values()):
            raise typer.Exit(1)
