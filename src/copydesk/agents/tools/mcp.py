"""The tools of an MCP server, over one connection that lasts for the run."""

import json
import os
import tempfile
from contextlib import ExitStack
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import Any

import jsonschema  # type: ignore[import-untyped]
from anyio.from_thread import start_blocking_portal
from mcp import ClientSession, StdioServerParameters, stdio_client, types
from mcp.client.streamable_http import streamable_http_client

from copydesk.agents.tools.tool import Tool
from copydesk.config.entries import McpServer
from copydesk.errors import ConfigError

REPLY_SECONDS = 120


def connect(name: str, server: McpServer, folder: Path, until_closed: ExitStack) -> list[Tool]:
    """Connects to a server. A command starts in `folder`, and sees no secret but those that `env` names."""
    if missing := [variable for variable in server.env if variable not in os.environ]:
        raise ConfigError(f"The MCP server `{name}` needs {', '.join(missing)}. Set it in the environment or in .env.")
    log = until_closed.enter_context(tempfile.TemporaryFile("w+", errors="replace"))  # noqa: SIM115
    env = {variable: os.environ[variable] for variable in server.env}
    try:
        with ExitStack() as stack:
            portal = stack.enter_context(start_blocking_portal())
            stack.callback(portal.call, portal.stop, True)  # or a call in flight would hold up Ctrl-C
            if server.command:
                command = StdioServerParameters(command=server.command, args=server.args, env=env, cwd=folder)
                transport: Any = stdio_client(command, log)
            else:
                transport = streamable_http_client(str(server.url))
            read, write, *_ = stack.enter_context(portal.wrap_async_context_manager(transport))
            client = ClientSession(read, write, timedelta(seconds=REPLY_SECONDS))
            session = stack.enter_context(portal.wrap_async_context_manager(client))
            portal.call(session.initialize)
            offered = portal.call(_list_tools, session)
            until_closed.push(stack.pop_all())
    except Exception as error:
        log.seek(0)
        last_words = "".join(f" It said: {line}" for line in log.read().strip().splitlines()[-1:])
        for secret in filter(None, env.values()):
            last_words = last_words.replace(secret, "***")
        raise ConfigError(
            f"The MCP server `{name}` did not start: {_cause(error)}.{last_words[:300]} Check its entry in crew.yaml."
        ) from error

    def run(tool: types.Tool, arguments: dict[str, Any]) -> str:
        try:
            jsonschema.validate(arguments, tool.inputSchema)
        except jsonschema.ValidationError as error:
            raise ValueError(f"Bad arguments: {error.message}.") from None
        result = portal.call(session.call_tool, tool.name, arguments)
        text = "\n".join(map(_text, result.content)) or json.dumps(result.structuredContent, ensure_ascii=False)
        if result.isError:
            raise RuntimeError(text)
        return text

    return [
        Tool(f"{name}_{each.name}", each.description or each.name, _parameters(each), partial(run, each), _acts(each))
        for each in offered
    ]


async def _list_tools(session: ClientSession) -> list[types.Tool]:
    pages = [await session.list_tools()]
    while cursor := pages[-1].nextCursor:
        pages.append(await session.list_tools(params=types.PaginatedRequestParams(cursor=cursor)))
    return [tool for page in pages for tool in page.tools]


def _parameters(tool: types.Tool) -> dict[str, Any]:
    """The tool's schema. MCP lets one with no arguments leave out `properties`, and OpenAI refuses that."""
    return {"type": "object", **tool.inputSchema, "properties": tool.inputSchema.get("properties") or {}}


def _acts(tool: types.Tool) -> bool:
    """Whether the server itself says that the tool changes something."""
    return bool(tool.annotations and (tool.annotations.readOnlyHint is False or tool.annotations.destructiveHint))


def _text(block: types.ContentBlock) -> str:
    return str(getattr(getattr(block, "resource", block), "text", f"[{block.type}, not shown]"))


def _cause(error: BaseException) -> str:
    return _cause(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else str(error) or type(error).__name__
