"""Requests that are turned down."""

from typing import Literal

from copydesk.errors import ConfigError

Code = Literal[
    "invalid",
    "no_token",
    "other_site",
    "not_found",
    "exists",
    "too_large",
    "bad_name",
    "unreadable",
    "no_documents",
    "over_cap",
    "outside_project",
    "running",
    "waiting",
    "finished",
    "not_finished",
    "not_waiting",
    "key_needed",
    "set_elsewhere",
    "cannot",
    "failed",
]


class Refused(ConfigError):
    """The message gives the cause and the fix. `code` lets a program, or a page in another language, tell which."""

    def __init__(self, code: Code, message: str) -> None:
        super().__init__(message)
        self.code = code
