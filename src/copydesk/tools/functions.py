"""The user's own Python, named in YAML as `module:function`."""

import hashlib
import importlib
import sys
from collections.abc import Callable
from importlib.machinery import ModuleSpec
from importlib.util import module_from_spec
from pathlib import Path
from typing import Any, cast

from copydesk.errors import ConfigError


def load_function(reference: str, config_dir: Path) -> Callable[..., Any]:
    """The module is looked for beside the YAML, then in the folder above it, then among installed packages."""
    module_name, _, name = reference.partition(":")
    if not all(part.isidentifier() for part in [*module_name.split("."), name]):
        raise ConfigError(f"{reference!r} does not name a function. Write module:function, such as checks:has_total.")
    try:
        module = importlib.import_module(_package(module_name.partition(".")[0], config_dir) + module_name)
    except (Exception, SystemExit) as error:
        path = module_name.replace(".", "/")
        raise ConfigError(
            f"Cannot import {module_name} for {reference}: {type(error).__name__}: {error}. Check that {path}.py is in "
            f"{config_dir} or the folder above, or is installed. A module beside it is imported as `from . import NAME`."
        ) from error
    if not callable(function := getattr(module, name, None)):
        raise ConfigError(f"{module.__file__ or module_name} has no function {name}. Define it, or mend {reference}.")
    return cast(Callable[..., Any], function)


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
