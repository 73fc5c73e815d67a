"""Serving the application on loopback."""

import errno
import socket

import uvicorn
from fastapi import FastAPI

from copydesk.errors import ConfigError
from copydesk.server.guards import LOOPBACK

USUAL_PORT = 8765


def open_port(wanted: int | None) -> socket.socket:
    """A listening socket: on the port that is wanted, else on the usual one, or a free one if that is taken."""
    try:
        listening = socket.create_server((LOOPBACK, USUAL_PORT if wanted is None else wanted), backlog=512)
    except OSError as error:
        if wanted is None:
            return open_port(0)
        cause = "another program has it" if error.errno == errno.EADDRINUSE else "it is not allowed"
        raise ConfigError(f"Cannot listen on port {wanted}: {cause}. Give another --port, or 0 for any.") from None
    listening.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each answer's body waits 40 ms for its head
    return listening


def make_server(app: FastAPI) -> uvicorn.Server:
    return uvicorn.Server(
        uvicorn.Config(
            app,
            loop="asyncio",  # uvloop would become every thread's loop, the models' too
            ws="none",
            lifespan="off",
            log_level="warning",
            access_log=False,  # it would print the token
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=3,
        )
    )
