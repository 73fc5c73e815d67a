"""Gives a checkout the scripts that `crewai replay`, `test` and `train` start.

A wheel must not have them: installed as a tool, its `test` would hide the system's.
"""

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class CheckoutScripts(BuildHookInterface):
    def initialize(self, version: str, build_data: dict) -> None:
        if version == "editable":
            for name in ("replay", "test", "train"):
                self.metadata.core.scripts[name] = f"copydesk.cli.crewai_commands:{name}"
