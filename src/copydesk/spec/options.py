"""Options from a caller, checked."""

from typing import Any

from pydantic import ValidationError

from copydesk.errors import ConfigError
from copydesk.spec.model import Options


def checked_options(**options: Any) -> Options:
    try:
        return Options(**options)
    except ValidationError as error:
        problems = [f"--{str(each['loc'][0]).replace('_', '-')}: {each['msg']}." for each in error.errors()]
        raise ConfigError("\n".join(problems)) from None
