"""Handing work to coworkers, who get the task and its context word for word."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from copydesk.agents.conversation import BoundTool, ToolCall
from copydesk.agents.turn import Output, Turn
from copydesk.config.entries import AgentSpec
from copydesk.runs.events import Delegated
from copydesk.runs.journal import Journal

# Does the task as this agent, with more context, in a part of the step with this label.
DelegatedWork = Callable[[str, list[Output], str], Output]


@dataclass(frozen=True)
class DelegatedResult:
    call: ToolCall
    agent: str
    output: Output


@dataclass
class Delegation:
    journal: Journal
    turn: Turn
    coworkers: dict[str, AgentSpec]
    work: DelegatedWork
    limit: int
    results: dict[int, DelegatedResult] = field(default_factory=dict)
    accepted: dict[int, DelegatedResult] = field(default_factory=dict)  # by the number of the call that accepted it

    @property
    def chosen(self) -> DelegatedResult | None:
        """The result that was accepted, else the latest."""
        among = self.accepted or self.results
        return among[max(among)] if among else None

    def delegate_tool(self, offer_final: bool = False) -> BoundTool:
        roster = "\n".join(
            f"- {name}: {agent.role.strip()}. {agent.goal.strip()}" for name, agent in self.coworkers.items()
        )
        properties: dict[str, Any] = {
            "coworker": {"type": "string", "enum": list(self.coworkers)},
            "instructions": {"type": "string", "maxLength": 160 if self.limit == 1 else 1000},
        }
        if offer_final:
            properties["final"] = {"type": "boolean", "description": "True accepts the result unseen."}
        description = (
            "Hand the task, or a part of it, to a coworker. They receive the task, its whole context and earlier "
            f"results word for word, so repeat none of it: add only brief instructions. Coworkers:\n{roster}"
        )
        parameters = {"type": "object", "properties": properties, "required": ["coworker", "instructions"]}
        return BoundTool("delegate", description, parameters, self._delegate)

    def accept_tool(self) -> BoundTool:
        parameters = {"type": "object", "properties": {"result": {"type": "integer"}}, "required": ["result"]}
        return BoundTool("accept", "Make a numbered result the task's answer, unchanged.", parameters, self._accept)

    def _delegate(self, call: ToolCall) -> str:
        agent = self._find_coworker(str(call.arguments.get("coworker", "")))
        if agent is None:
            return f"Error: there is no such coworker. Choose from: {', '.join(self.coworkers)}."
        if call.number > self.limit:
            return "Error: no delegations are left. Accept a result."
        instructions = str(call.arguments.get("instructions") or "")
        key = f"delegation:{self.turn.step}:{call.number}"
        self.journal.record(
            Delegated(step=self.turn.step, key=key, manager=self.turn.agent, agent=agent, instructions=instructions)
        )
        told = [
            Output(f"result {number}, by {result.agent}", result.output.text, result)
            for number, result in sorted(self.results.copy().items())
            if result.call.round < call.round
        ]
        if instructions:
            told.append(Output(f"what {self.turn.agent} asks of you", instructions))
        output = self.work(agent, told, "" if self.limit == 1 else f"delegation {call.number}")
        self.results[call.number] = DelegatedResult(call, agent, output)
        if self.limit == 1 or call.arguments.get("final") is True:
            self.accepted[call.number] = self.results[call.number]
        return f"Result {call.number}, by {agent}:\n{output.text}"

    def _accept(self, call: ToolCall) -> str:
        seen = {str(number): result for number, result in self.results.copy().items() if result.call.round < call.round}
        if (result := seen.get(str(call.arguments.get("result")))) is None:
            return f"Error: there is no such result. Results so far: {', '.join(sorted(seen)) or 'none'}."
        self.accepted[call.number] = result
        return "Accepted."

    def _find_coworker(self, wanted: str) -> str | None:
        wanted = wanted.strip().casefold()
        known = self.coworkers.items()
        return next((name for name, agent in known if wanted in (name.casefold(), agent.role.strip().casefold())), None)
