"""Loads CrewAI and LiteLLM, which take seconds, so that only a run pays for them."""

import gc
import threading
from functools import cache
from importlib import import_module

from copydesk.llm import litellm_process

_importing = threading.Lock()


def import_libraries() -> None:
    """Imports CrewAI and LiteLLM, once."""
    with _importing:
        _import_without_collecting()


@cache
def _import_without_collecting() -> None:
    """Imports them with the collector off: collecting among their millions of objects is a third of the time."""
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        import_module("copydesk.agents.team")
        litellm_process.wait_until_loaded()
        gc.freeze()
    finally:
        if was_collecting:
            gc.enable()
