"""`copydesk serve`: the app and the HTTP API for the project in this folder."""

import os
import threading
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from copydesk.cli.terminal import say

if TYPE_CHECKING:
    from copydesk.server.core.desk import Desk

Cap = Annotated[
    float | None, typer.Option(metavar="USD", help="The most that any one run may spend. Default: crew.yaml's, or 5.")
]


def serve(
    port: Annotated[
        int | None, typer.Option(min=0, max=65535, metavar="N", help="0 takes a free one. Default: 8765, if free.")
    ] = None,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the address.")] = False,
    max_cost: Cap = None,
    url: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Where a proxy offers this server.")] = None,
) -> None:
    """Start the app and the HTTP API for this project. The app opens in the browser."""
    import webbrowser

    from copydesk.server.application import make_application
    from copydesk.server.guards import Access
    from copydesk.server.listener import make_server, open_port

    desk = open_desk(Path.cwd(), max_cost)
    with open_port(port) as listening:
        access = Access(listening.getsockname()[1], os.environ.pop("COPYDESK_TOKEN", "") or None, url)
        server = make_server(make_application(desk, access))
        desk.warm_up()
        say(access.address)
        say(f"Copydesk is serving {desk.folder} at {access.local}. Ctrl-C stops it.", err=True)
        if not no_browser:  # in a thread, since a browser in the terminal would be waited for
            threading.Thread(target=webbrowser.open, args=(access.make_single_use_address(),), daemon=True).start()
        with suppress(KeyboardInterrupt):
            server.run([listening])
        desk.runs.stop_all()


def open_desk(folder: Path, max_cost: float | None) -> "Desk":
    """The project, for this process to serve. Wrong YAML or a wrong `.env` is raised now."""
    from copydesk.config.options import check_options
    from copydesk.server.core.desk import Desk
    from copydesk.server.core.model_settings import export_other_settings

    cap = check_options(max_cost=max_cost).max_cost
    export_other_settings(folder)
    return Desk(folder, cap)
