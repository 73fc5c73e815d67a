"""A question and a folder of documents in, a checked and cited report out."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from copydesk.errors import (
    AwaitingPerson,
    ConfigError,
    CopydeskError,
    Interrupted,
    LimitReached,
    ProviderError,
    StorageError,
    TaskFailed,
)

if TYPE_CHECKING:
    from copydesk.api import (
        Answer,
        Hooks,
        Result,
        RunHandle,
        ask,
        refresh,
        resume,
        revise,
        run,
        start,
        start_ask,
        start_refresh,
        start_resume,
        start_revise,
        start_verify,
        verify,
    )
    from copydesk.factcheck.text_check import check_claim
    from copydesk.search.library import Library

__all__ = [
    "Answer",
    "AwaitingPerson",
    "ConfigError",
    "CopydeskError",
    "Hooks",
    "Interrupted",
    "Library",
    "LimitReached",
    "ProviderError",
    "Result",
    "RunHandle",
    "StorageError",
    "TaskFailed",
    "ask",
    "check_claim",
    "refresh",
    "resume",
    "revise",
    "run",
    "start",
    "start_ask",
    "start_refresh",
    "start_resume",
    "start_revise",
    "start_verify",
    "verify",
]


def __getattr__(name: str) -> Any:
    """The rest of the API, loaded on first use, so that `copydesk --help` doesn't wait for them."""
    if name not in __all__:
        raise AttributeError(f"module 'copydesk' has no attribute {name!r}")
    module = {"Library": "search.library", "check_claim": "factcheck.text_check"}.get(name, "api")
    return getattr(import_module(f"copydesk.{module}"), name)
