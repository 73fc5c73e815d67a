"""The user's own Python, named in YAML as `module:function`."""

import hashlib
import importlib
import inspect
import sys
from collections.abc import Callable, Mapping
from importlib.machinery import ModuleSpec
from importlib.util import module_from_spec
from pathlib import Path
from typing import Any, cast

from copydesk.errors import ConfigError


def load_function(reference: str, config_dir: Path) -> Callable[..., Any]:
    if not callable(function := load(reference, config_dir)):
        raise ConfigError(f"{reference} is a {type(function).__name__}, not a function. Name a function.")
    return cast(Callable[..., Any], function)


def load(reference: str, config_dir: Path) -> Any:
    """The module is looked for beside the YAML, then in the folder above it, then among installed packages."""
    module_name, _, name = reference.partition(":")
    if not all(part.isidentifier() for part in [*module_name.split("."), name]):
        raise ConfigError(f"{reference!r} does not name a function. Write module:function, such as checks:has_total.")
    try:
        module = importlib.import_module(_package(module_name.partition(".")[0], config_dir) + module_name)
    except (Exception, SystemExit) as error:
        raise ConfigError(
            f"Cannot import {module_name} for {reference}: {type(error).__name__}: {error}. "
            f"Check that {module_name.replace('.', '/')}.py is in {config_dir} or the folder above, or is installed, "
            "and that it imports its neighbours as `from . import NAME`."
        ) from error
    if not hasattr(module, name):
        raise ConfigError(f"{module.__file__ or module_name} has no function {name}. Define it, or mend {reference}.")
    return getattr(module, name)


def call(function: Callable[..., Any], /, *args: Any, offered: Mapping[str, Any]) -> Any:
    """Calls with `args`, and with whichever of `offered` the function has further parameters for. It may be async."""
    further = list(inspect.signature(function).parameters)[len(args) :]
    result = function(*args, **{name: offered[name] for name in further if name in offered})
    if inspect.iscoroutine(result):
        import asyncio

        return asyncio.run(result)
    return result


def _package(top: str, config_dir: Path) -> str:
    """The prefix for a crew's own module. Each folder is a package of its own, so that equal names never meet."""
    for folder in (config_dir.resolve(), config_dir.resolve().parent):
        if (folder / f"{top}.py").is_file() or any((folder / top).glob("**/*.py")):
            package = f"_crew_{hashlib.sha256(bytes(folder)).hexdigest()[:12]}"
            spec = ModuleSpec(package, None, is_package=True)
            spec.submodule_search_locations = [str(folder)]
            sys.modules.setdefault(package, module_from_spec(spec))
            return f"{package}."
    return ""
