"""The user's own Python, named in YAML as `module:function`."""

import hashlib
import importlib
import inspect
import re
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from importlib.machinery import ModuleSpec
from importlib.util import module_from_spec
from pathlib import Path
from typing import Any, cast

from pydantic import BaseModel

from copydesk.errors import ConfigError

LIVE = "<python>"  # stands for the module of an object that a program gave to CopydeskCrew
REFERENCE = re.compile(rf"[\w.]+:\w+|{LIVE}:.+")


def is_reference(text: str | None) -> bool:
    """Whether this names Python code, as `module:name`, rather than an agent or a rule in words."""
    return bool(text and REFERENCE.fullmatch(text.strip()))


@dataclass(frozen=True)
class UserCode:
    """Finds what a reference names. Each method raises ConfigError."""

    config_dir: Path
    live: Mapping[str, Any] = field(default_factory=dict)  # by reference

    def load(self, reference: str) -> Any:
        reference = reference.strip()
        if reference in self.live:
            return self.live[reference]
        if reference.startswith(LIVE):
            raise ConfigError(
                f"This run was given `{reference.partition(':')[2]}` by a Python program. "
                "Build the same crew there, and continue with crew.replay(RUN_DIR)."
            )
        return _import(reference, self.config_dir)

    def function(self, reference: str) -> Callable[..., Any]:
        if not callable(function := self.load(reference)):
            raise ConfigError(f"{reference} is a {type(function).__name__}, not a function. Name a function.")
        return cast(Callable[..., Any], function)

    def model(self, reference: str) -> type[BaseModel]:
        model = self.load(reference)
        if not (inspect.isclass(model) and issubclass(model, BaseModel)):
            raise ConfigError(f"{reference} is not a pydantic model. Name a subclass of pydantic.BaseModel.")
        return model


def _import(reference: str, config_dir: Path) -> Any:
    """Imports from beside the YAML, else from the folder above it, else from the installed packages."""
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
        raise ConfigError(
            f"{module.__file__ or module_name} has no function {name}. Define it, or correct {reference}."
        )
    return getattr(module, name)


def call(function: Callable[..., Any], /, *args: Any, offered: Mapping[str, Any]) -> Any:
    """Calls the function, which may be async, with `args` and with those of `offered` that it has parameters for."""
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
