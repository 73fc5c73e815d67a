"""Runs an agent's tools: approved, journalled, bounded, and with its errors as observations."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial

from crewai.utilities.string_utils import sanitize_tool_name

from copydesk.agents.conversation import BoundTool, ToolCall
from copydesk.agents.passages import show_passages
from copydesk.agents.tools.tool import Tool
from copydesk.agents.turn import Turn
from copydesk.documents.passage import Passage
from copydesk.errors import Interrupted, LimitReached, StorageError
from copydesk.llm.gateway import Gateway
from copydesk.runs.events import ToolStarted, ToolUsed
from copydesk.runs.journal import Journal, fingerprint
from copydesk.runs.step_name import StepName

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
    _effects: dict[tuple[StepName, str], ToolUsed] = field(default_factory=dict)  # by step and key

    def actions_taken(self, step: StepName) -> str:
        """What the step's turns have done so far. A later try must know, or a letter could be sent twice."""
        done = [use for use in self._effects_of(step) if use.result != REFUSED]
        return "\n\n".join(
            f"Already done, not to be repeated: {use.name} {use.arguments}\n{use.result}" for use in done
        )

    def actions_refused(self, step: StepName) -> list[str]:
        names = dict.fromkeys(use.name for use in self._effects_of(step) if use.result == REFUSED)
        return [f"{name} was not run. {HOW_TO_ALLOW}" for name in names]

    def bind(self, tool: Tool, turn: Turn) -> BoundTool:
        use = partial(self._use, tool, turn)
        return BoundTool(sanitize_tool_name(tool.name), tool.description, tool.parameters, use)

    def _effects_of(self, step: StepName) -> list[ToolUsed]:
        effects = self._effects.copy()
        return [effects[name, key] for name, key in sorted(effects) if name.is_within(step)]

    def _use(self, tool: Tool, turn: Turn, call: ToolCall) -> str:
        # However often a task is revised or tried again, the same action is taken once.
        scope = turn.step.root if tool.side_effects else turn.step
        key = f"tool:{scope}:{fingerprint([tool.name, call.arguments, call.repeat])}"
        used = self.journal.recall(ToolUsed, key, inherit=tool.side_effects)  # a refresh reads again, but acts once
        if used is None:
            result, passages = self._outcome(tool, turn, call, key)
            stored = [passage.to_json() for passage in passages]
            used = ToolUsed(agent=turn.agent, name=tool.name, arguments=call.arguments, result=result, passages=stored)
        self.journal.record(replace(used, step=turn.step, key=key))
        if tool.side_effects:
            self._effects[turn.step, key] = used
        if turn.cite and used.passages:
            return turn.cite([Passage.from_json(passage) for passage in used.passages])
        return used.result

    def _outcome(self, tool: Tool, turn: Turn, call: ToolCall, key: str) -> tuple[str, list[Passage]]:
        """What the agent is told, and the passages in it."""
        if tool.side_effects:
            if self.journal.recall(ToolStarted, f"begun:{key}"):
                return UNKNOWN, []
            if not self.allow(f"{tool.name} {json.dumps(call.arguments, ensure_ascii=False, indent=2)}"):
                return REFUSED, []
        try:
            result = self.gateway.within_deadline(partial(self._run, tool, turn, call, key))
        except (Interrupted, LimitReached, StorageError):
            raise
        except (Exception, SystemExit) as error:
            result = f"Error: {error}"
        if isinstance(result, str):
            return _truncate(result) or "The tool returned nothing.", []
        passages = _take_within_limit(result)
        text = _truncate(show_passages(passages))
        if len(passages) < len(result):
            text += f"\n\n[{len(result) - len(passages)} more passages were left out.]"
        return text or "Nothing was found.", passages

    def _run(self, tool: Tool, turn: Turn, call: ToolCall, key: str) -> str | list[Passage]:
        if tool.side_effects:
            self.journal.record(ToolStarted(step=turn.step, key=f"begun:{key}", name=tool.name))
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
