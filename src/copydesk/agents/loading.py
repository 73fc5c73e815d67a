"""Loads CrewAI and LiteLLM, which take seconds, so that only a run pays for them."""

import gc
from importlib import import_module

from copydesk.cache import build_once
from copydesk.llm import litellm_process


@build_once
def import_libraries() -> None:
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
