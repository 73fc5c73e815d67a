"""`copydesk check`: what a run would do, before anything is spent."""

from typing import TYPE_CHECKING, Annotated

import typer

from copydesk.cli.options import with_run_options
from copydesk.cli.terminal import say

if TYPE_CHECKING:
    from copydesk.config.options import Options


@with_run_options
def check(
    options: "Options",
    mermaid: Annotated[bool, typer.Option("--mermaid", help="Print only the flow, as a Mermaid chart.")] = False,
    ping: Annotated[bool, typer.Option("--ping", help="Try each model with one tiny call.")] = False,
) -> None:
    """Check the YAML, draw the flow, and bound the calls and the cost. Needs no key."""
    from copydesk.cli.overview import overview
    from copydesk.config.drawing import as_mermaid
    from copydesk.config.lint import design_warnings
    from copydesk.config.load import load
    from copydesk.llm.catalog import model_info, models_in
    from copydesk.llm.preflight import price_warnings, retirement_warnings

    spec = load(options)
    if spec.crew.report and spec.crew.report.reference_docx:
        from copydesk.render.word.reference import open_reference

        open_reference(spec.config / spec.crew.report.reference_docx)
    models = [model_info(spec, name) for name in models_in(spec)]
    say(as_mermaid(spec) if mermaid else overview(spec, models))
    prices = {model.name: model.prices.output for model in models if model.prices}
    for warning in [*design_warnings(spec, prices), *price_warnings(spec), *retirement_warnings(models)]:
        say(f"Warning: {warning}", err=mermaid)
    if ping:
        from copydesk.llm import gateway

        problems = gateway.ping(spec)
        for name, problem in problems.items():
            say(f"Ping {name}: {problem or 'it answers.'}", err=mermaid)
        if any(problems.values()):
            raise typer.Exit(1)
