"""From a tool's name in the YAML to the tool."""

import inspect
import os
import threading
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from crewai.tools import BaseTool
from crewai.tools.tool_failure import ToolFailure

from copydesk.agents.tools.built_in import BuiltIn
from copydesk.agents.tools.tool import Tool, as_result, from_function
from copydesk.config.addresses import MASK, unmask
from copydesk.config.entries import ToolSpec
from copydesk.config.spec import Spec
from copydesk.config.tool_secrets import list_secrets, unmask_arguments
from copydesk.config.user_code import UserCode
from copydesk.documents.passage import Passage
from copydesk.errors import ConfigError, CopydeskError
from copydesk.search.library import Library
from copydesk.search.web import Web

WRITERS = {"FileWriterTool", "FileCompressorTool", "S3WriterTool"}  # these ask even if the YAML forgets to say so
SHORTEST_SECRET = 6  # characters; hiding a shorter value would spoil the words and figures that share it


class Toolbox:
    def __init__(
        self, spec: Spec, library: Callable[[], Library], web: Web, run_dir: Path, user_code: UserCode
    ) -> None:
        self._user_code = user_code
        self._spec = spec
        self._run_dir = run_dir
        self._built_in = BuiltIn(library, web)
        self._made: dict[str, list[Tool]] = {}
        self._connections = ExitStack()
        self._lock = threading.Lock()

    def get(self, name: str) -> list[Tool]:
        """One tool, or all those of an MCP server. Raises ConfigError."""
        with self._lock:
            if name not in self._made:
                declared = self._spec.crew.tools.get(name)
                self._made[name] = self._make_declared(name, declared) if declared else [self._built_in.tool(name)]
            return self._made[name]

    def close(self) -> None:
        with suppress(Exception):  # a server that has died must not hide how the run ended
            self._connections.close()

    def _make_declared(self, name: str, declared: ToolSpec) -> list[Tool]:
        declared = self._unmask(name, declared)
        secrets = list_secrets([declared.args, declared.mcp and [declared.mcp.url, declared.mcp.args]])
        try:
            tools = self._make(name, declared, secrets)
        except ConfigError as error:
            raise ConfigError(_hide(str(error), secrets)) from None
        except CopydeskError:
            raise
        except Exception as error:
            cause = " ".join(_hide(str(error), secrets).split())[:300] or type(error).__name__
            raise ConfigError(f"The tool `{name}` cannot be set up: {cause}. Check its entry in crew.yaml.") from None
        return [replace(tool, side_effects=tool.side_effects or declared.side_effects) for tool in tools]

    def _unmask(self, name: str, declared: ToolSpec) -> ToolSpec:
        """The tool with the secrets that a saved Spec lacks."""
        config, where = self._spec.config, ("tools", name)
        if server := declared.mcp:
            url = server.url and unmask(server.url, (*where, "mcp", "url"), config, self._spec.project)
            args = unmask_arguments(server.args, (*where, "mcp", "args"), config)
            return declared.model_copy(update={"mcp": server.model_copy(update={"url": url, "args": args})})
        return declared.model_copy(update={"args": unmask_arguments(declared.args, (*where, "args"), config)})

    def _make(self, name: str, declared: ToolSpec, secrets: list[str]) -> list[Tool]:
        if declared.mcp:
            from copydesk.agents.tools.mcp import connect

            return connect(name, declared.mcp, self._spec.config, self._connections)
        if declared.crewai:
            return [_from_crewai(name, self._from_package(declared.crewai, declared.args), secrets)]
        own = self._user_code.load(str(declared.function))
        if inspect.isclass(own) and issubclass(own, BaseTool):
            own = own()  # type: ignore[call-arg]
        if isinstance(own, BaseTool):
            return [_from_crewai(name, own)]
        return [from_function(name, own, run_dir=self._run_dir)]

    def _from_package(self, class_name: str, args: dict[str, Any]) -> BaseTool:
        import crewai_tools

        kind: Any = getattr(crewai_tools, class_name, None)
        if not (inspect.isclass(kind) and issubclass(kind, BaseTool)):
            close = "".join(f" Did you mean {name}?" for name in get_close_matches(class_name, dir(crewai_tools), 1))
            raise ConfigError(f"crewai-tools has no tool {class_name}.{close}")
        known = {*kind.model_fields, *inspect.signature(kind.__init__).parameters} - {"self", "kwargs", "data"}
        if unknown := args.keys() - known:
            own = ", ".join(sorted(known - BaseTool.model_fields.keys())) or "none"
            raise ConfigError(f"{class_name} takes no argument `{min(unknown)}`. Its arguments: {own}.")
        if "base_dir" in known:  # left alone, it is the working folder, with its .env
            args = {"base_dir": str(self._run_dir / "files" if class_name in WRITERS else self._spec.knowledge)} | args
        tool = kind(**args)
        needed = [each.name for each in tool.env_vars if each.required and not each.default]
        if (unset := [each for each in needed if not os.environ.get(each)]) and not args.get("api_key"):
            raise ConfigError(f"{class_name} needs {', '.join(unset)}. Set it in the environment or in .env.")
        return tool


def _hide(text: str, secrets: Sequence[str]) -> str:
    for secret in (each for each in secrets if len(each) >= SHORTEST_SECRET):
        text = text.replace(secret, MASK)
    return text


def _from_crewai(name: str, tool: BaseTool, secrets: Sequence[str] = ()) -> Tool:
    """A tool may quote its `secrets` when it fails, and many give their failure as their result."""

    def run(arguments: dict[str, Any]) -> str | list[Passage]:
        try:
            result = tool.run(**arguments)
        except Exception as error:
            if (hidden := _hide(str(error), secrets)) == str(error):
                raise
            raise RuntimeError(hidden) from None
        if isinstance(result, ToolFailure):
            raise RuntimeError(_hide(result.message, secrets))
        return _hide(text, secrets) if isinstance(text := as_result(result), str) else text

    if tool.result_as_answer:
        raise ConfigError(f"Copydesk does not honour `result_as_answer`, which the tool `{name}` sets. Remove it.")
    description = tool.description.rpartition("Tool Description: ")[2]
    return Tool(name, description, tool.args_schema.model_json_schema(), run, type(tool).__name__ in WRITERS)
