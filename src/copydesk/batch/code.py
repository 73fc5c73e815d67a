"""The user's own Python that a crew runs, so that a batch notices a change to it."""

import ast
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from copydesk.config.spec import Spec
from copydesk.runs.journal import fingerprint


def digest_code(spec: Spec) -> str:
    """A hash of the modules that the YAML names, of the neighbours that they import, and of MCP servers' scripts."""
    servers = [tool.mcp for tool in spec.crew.tools.values() if tool.mcp]
    waiting = [spec.config / argument for server in servers for argument in server.args if argument.endswith(".py")]
    for name in _name_modules(spec):
        waiting += _find_files(spec.config, name) or _find_files(spec.config.parent, name)
    sources: dict[Path, str] = {}
    while waiting:
        if (file := waiting.pop()) not in sources:
            with suppress(OSError, SyntaxError, ValueError):  # the run that imports it says what is wrong
                tree = ast.parse(file.read_bytes())
                sources[file] = ast.unparse(tree)  # a comment changes nothing
                waiting += _find_imported(file, tree)
    return fingerprint(sorted(sources.values())) if sources else ""


def _name_modules(spec: Spec) -> set[str]:
    references = [tool.function for tool in spec.crew.tools.values()]
    references += [each for task in spec.tasks.values() for each in task.python_references]
    return {each.strip().partition(":")[0] for each in references if each}


def _find_files(folder: Path, module: str) -> list[Path]:
    path = folder.joinpath(*module.split("."))
    return [file for file in (path.parent / f"{path.name}.py", path / "__init__.py") if file.is_file()]


def _find_imported(file: Path, tree: ast.AST) -> Iterator[Path]:
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and 0 < node.level <= len(file.parents):
            for name in ("", *(alias.name for alias in node.names)):
                yield from _find_files(file.parents[node.level - 1], f"{node.module or ''}.{name}")
