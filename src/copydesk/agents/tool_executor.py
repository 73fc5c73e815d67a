"""A tool as an agent uses it: approved, journalled, bounded, and with its errors as observations."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from crewai.utilities.string_utils import sanitize_tool_name

from copydesk.agents.conversation import BoundTool, ToolCall
from copydesk.agents.tools.tool import Tool
from copydesk.agents.turn import Turn, show_passages
from copydesk.documents.passage import Passage
from copydesk.errors import Interrupted, LimitReached, StorageError
from copydesk.llm.gateway import Gateway
from copydesk.runs.journal import Journal, fingerprint

MAX_RESULT_CHARACTERS = 12_000
REFUSED = (
    "Refused: this tool has side effects, and no person approved this use. Say in your answer that it was not done."
)
HOW_TO_ALLOW = "It has side effects: approve it at a terminal, or pass --allow-side-effects."
UNKNOWN = "This action began before the run was interrupted and may have finished, so it was not repeated. Say so."


@dataclass(frozen=True)
class ToolExecutor:
    gateway: Gateway
    journal: Journal
    allow: Callable[[str], bool]
    _effects: dict[tuple[str, str], dict[str, Any]] = field(default_factory=dict)  # by step and key

    def taken(self, step: str) -> str:
        """What the step's turns have done so far. A later try must know, or a letter could be sent twice."""
        done = [use for use in self._effects_of(step) if use["result"] != REFUSED]
        return "\n\n".join(
            f"Already done, not to be repeated: {u['name']} {u['arguments']}\n{u['result']}" for u in done
        )

    def refused(self, step: str) -> list[str]:
        names = dict.fromkeys(use["name"] for use in self._effects_of(step) if use["result"] == REFUSED)
        return [f"{name} was not run. {HOW_TO_ALLOW}" for name in names]

    def of(self, tool: Tool, turn: Turn) -> BoundTool:
        return BoundTool(
            sanitize_tool_name(tool.name), tool.description, tool.parameters, partial(self._use, tool, turn)
        )

    def _effects_of(self, step: str) -> list[dict[str, Any]]:
        return [use for (name, _), use in sorted(self._effects.copy().items()) if f"{name}/".startswith(f"{step}/")]

    def _use(self, tool: Tool, turn: Turn, call: ToolCall) -> str:
        # However often a task is revised or tried again, the same action is taken once.
        scope = turn.step.partition("/")[0] if tool.side_effects else turn.step
        key = f"tool:{scope}:{fingerprint([tool.name, call.arguments, call.repeat])}"
        used = self.journal.recall(key, inherit=tool.side_effects)  # a refresh reads again, but acts only once
        if used is None:
            used = {"agent": turn.agent, "name": tool.name, "arguments": call.arguments}
            used |= self._outcome(tool, turn, call, key)
        self.journal.record("tool", turn.step, key, **used)
        if tool.side_effects:
            self._effects[turn.step, key] = used
        if turn.cite and used.get("passages"):
            return turn.cite([Passage.from_json(passage) for passage in used["passages"]])
        return str(used["result"])

    def _outcome(self, tool: Tool, turn: Turn, call: ToolCall, key: str) -> dict[str, Any]:
        if tool.side_effects:
            if self.journal.recall(f"begun:{key}") is not None:
                return {"result": UNKNOWN}
            if not self.allow(f"{tool.name} {json.dumps(call.arguments, ensure_ascii=False, indent=2)}"):
                return {"result": REFUSED}
        try:
            result = self.gateway.within_deadline(partial(self._run, tool, turn, call, key))
        except (Interrupted, LimitReached, StorageError):
            raise
        except (Exception, SystemExit) as error:
            result = f"Error: {error}"
        if isinstance(result, str):
            return {"result": _truncate(result) or "The tool returned nothing."}
        passages = _take_within_limit(result)
        left_out = f"\n\n[{len(result) - len(passages)} more passages were left out.]" * (len(passages) < len(result))
        text = _truncate(show_passages(passages)) + left_out
        return {"result": text or "Nothing was found.", "passages": [passage.to_json() for passage in passages]}

    def _run(self, tool: Tool, turn: Turn, call: ToolCall, key: str) -> str | list[Passage]:
        if tool.side_effects:
            self.journal.record("begun", turn.step, f"begun:{key}", name=tool.name)
        return tool.run(call.arguments)


def _truncate(text: str) -> str:
    if len(text) <= MAX_RESULT_CHARACTERS:
        return text
    return f"{text[:MAX_RESULT_CHARACTERS]}\n[Cut here: the result had {len(text):,} characters. Ask for less.]"


def _take_within_limit(passages: list[Passage]) -> list[Passage]:
    size = 0
    for count, passage in enumerate(passages):
        size += len(show_passages([passage])) + 2
        if size > MAX_RESULT_CHARACTERS:
            return passages[: max(count, 1)]
    return passages
