"""`copydesk mcp`: the project as an MCP server."""

import os
import signal
from pathlib import Path
from typing import Annotated, NoReturn

import typer

from copydesk.cli.serve import Cap, open_desk


def mcp(
    project: Annotated[Path, typer.Option(metavar="DIR", help="The project's folder. Default: this one.")] = Path(),
    max_cost: Cap = None,
) -> None:
    """Start an MCP server on stdio. It offers an assistant search, read, report, ask and verify."""
    from copydesk.server.mcp import serve_on_stdio

    desk = open_desk(project.expanduser(), max_cost)
    os.chdir(desk.folder)  # a client starts its servers anywhere, and the project's tools may use relative paths

    def end(*_: object) -> NoReturn:
        desk.runs.stop_all()
        os._exit(0)  # a thread may be waiting for input, or still loading the libraries

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, end)
    serve_on_stdio(desk)
    end()
