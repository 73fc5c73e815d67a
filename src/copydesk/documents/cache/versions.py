"""Marks that change when, and only when, something changes that a cached result was made with."""

import hashlib
import os
import re
import sys
from collections.abc import Iterator
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

from copydesk.documents.readers import READERS

_ROOT = Path(__file__).parents[3]
_DISPATCHER = "copydesk.documents.readers"  # it names every reader, and changes whenever one is added
_NO_BEARING = {"copydesk", "copydesk.cache", "copydesk.documents.limits", "copydesk.errors"}
# Patterns, since parsing the source would take longer than all the rest of `copydesk search`.
_IMPORT = re.compile(r"(?m)\n *(?:import ([\w.]+)(?: as \w+)? *(?:#.*)?$|from ([\w.]+) import (\([^)]*\)|[^#\n]*))")
_SETTING = re.compile(r"COPYDESK_(?!CACHE\b)[A-Z_]+")
# Packages whose name is not their module's. Any other is found too, but slowly.
_PACKAGES = {
    "PIL": "pillow",
    "anydoc": "firecrawl-anydoc",
    "docx": "python-docx",
    "markdown_it": "markdown-it-py",
    "oxmsg": "python-oxmsg",
    "pptx": "python-pptx",
}


class _Code(NamedTuple):
    digest: str
    settings: list[str]  # the environment variables that it names


def reader_version(suffix: str) -> str:
    """Of the reader for a type of file: its code, all the code that it imports, their libraries and their settings."""
    reader = READERS.get(suffix.lower())
    if reader is None:
        return ""
    code = _survey(f"{_DISPATCHER}.{reader}", "copydesk.documents.files", "copydesk.documents.parts")
    return digest(repr([code.digest, *map(os.environ.get, code.settings)]).encode())


def code_version(module: str) -> str:
    """Of a module and all that it imports, but for the readers."""
    return _survey(module).digest


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:20]


@cache
def _survey(*modules: str) -> _Code:
    is_reader = modules[0].startswith(_DISPATCHER)
    sources: dict[str, str] = {}
    libraries: set[str] = set()
    waiting = list(modules)
    while waiting:
        module = waiting.pop()
        if module.partition(".")[0] != "copydesk":
            libraries.add(module.partition(".")[0])
        elif module == _DISPATCHER:  # a mail reads its attachments with it
            waiting += [name for each in READERS.values() if is_reader and (name := f"{module}.{each}") not in sources]
        elif module not in sources and module not in _NO_BEARING and (path := _locate(module)):
            sources[module] = path.read_text(encoding="utf-8")
            waiting += _find_imports(sources[module])
    versions = [_library_version(name) for name in sorted(libraries - sys.stdlib_module_names)]
    settings = sorted({name for source in sources.values() for name in _SETTING.findall(source)})
    marks = [*map("\0".join, sorted(sources.items())), *versions, str(sys.version_info[:2])]
    return _Code(digest("\0".join(marks).encode()), settings)


def _find_imports(source: str) -> Iterator[str]:
    for module, parent, names in _IMPORT.findall(f"\n{source}"):
        if module:
            yield module
        for name in re.findall(r"(\w+)(?: as \w+)?", names):
            yield f"{parent}.{name}" if parent.startswith("copydesk") and _locate(f"{parent}.{name}") else parent


@cache
def _locate(module: str) -> Path | None:
    if not module.islower():  # a class, which a disk that ignores case would take for the module of its name
        return None
    stem = f"{_ROOT}/{module.replace('.', '/')}"  # most names are not modules, and a Path is slow to make
    found = next(filter(os.path.isfile, (f"{stem}/__init__.py", f"{stem}.py")), None)
    return Path(found) if found else None


@cache
def _library_version(module: str) -> str:
    try:
        return metadata.version(_PACKAGES.get(module, module))
    except metadata.PackageNotFoundError:
        return " ".join(map(metadata.version, sorted(metadata.packages_distributions().get(module, []))))
