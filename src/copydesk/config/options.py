"""Options from a caller, checked."""

from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError

from copydesk.config.inputs import as_text
from copydesk.config.spec import Options
from copydesk.errors import ConfigError


def check_options(**options: Any) -> Options:
    if isinstance(inputs := options.get("inputs"), Mapping):  # as in CrewAI, a value may be a number or a list
        options["inputs"] = {name: as_text(value) for name, value in inputs.items()}
    try:
        return Options(**options)
    except ValidationError as error:
        problems = [f"--{str(each['loc'][0]).replace('_', '-')}: {each['msg']}." for each in error.errors()]
        raise ConfigError("\n".join(problems).replace("Value error, ", "")) from None
