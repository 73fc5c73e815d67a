"""One turn of one agent, as the model sees it: the bounds on its tool calls, and the way to the gateway."""

import json
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from crewai.utilities.string_utils import sanitize_tool_name

from copydesk.agents.turn import MaxIterationsReached
from copydesk.llm.request import CallObserver, Message, Reply, Request

REPEAT_WARNING = "\n\nWarning: you made this call before, with the same result. Change your approach, or answer."


@dataclass(frozen=True)
class ToolCall:
    """A call of a tool, numbered in the order asked, so that calls which run at once replay the same way."""

    arguments: dict[str, Any]
    number: int
    round: int
    repeat: int  # how many identical calls came before


@dataclass(frozen=True)
class BoundTool:
    name: str
    description: str
    parameters: dict[str, Any]
    run: Callable[[ToolCall], str]

    @property
    def declaration(self) -> dict[str, Any]:
        function = {"name": self.name, "description": self.description, "parameters": self.parameters}
        return {"type": "function", "function": function}


class Conversation:
    """One turn. CrewAI's executor drives it, calling `next` for each reply and `act` for each tool call.

    No exception may cross CrewAI: it would retry some, summarise on others, and hand a tool's to the model as a
    result. So a failure is kept in `failure`, and the turn is ended with an empty answer.
    """

    def __init__(
        self,
        complete: Callable[[Request], Reply],
        request: Request,
        tools: Sequence[BoundTool],
        max_rounds: int,
        settled: Callable[[], bool],
        on_thought: Callable[[int, str], None],
    ) -> None:
        self.tools = tools
        self.request = request
        self.max_rounds = max_rounds
        self.failure: BaseException | None = None
        self._complete = complete
        self._settled = settled
        self._on_thought = on_thought
        self._thoughts: dict[str, str] = {}  # by the id of the first tool call that came with it
        self._round = 0
        self._asked: Counter[str] = Counter()
        self._pending: dict[str, list[ToolCall]] = {}

    def next(self, messages: list[Message], observer: CallObserver) -> str | list[dict[str, Any]]:
        """The answer, or the tool calls to run."""
        if self.failure or self._settled():
            return ""
        self.request = replace(self.request, observer=observer)
        try:
            return self._ask(messages)
        except BaseException as error:
            self.failure = error
            return ""

    def act(self, tool: BoundTool, arguments: dict[str, Any]) -> str:
        try:
            return tool.run(self._pending[_signature(tool.name, arguments)].pop(0))
        except BaseException as error:
            self.failure = self.failure or error
            return "The run is stopping."

    def _ask(self, messages: list[Message]) -> str | list[dict[str, Any]]:
        messages, observations = _warn_of_repeats([self._restore_message(message) for message in messages])
        self.request = replace(self.request, messages=messages)
        if max(observations.values(), default=0) > 2:
            raise self._max_iterations_reached("kept making the same tool call", observations)
        reply = self._complete(
            replace(
                self.request,
                tools=[tool.declaration for tool in self.tools],
                require_tool=self.request.require_tool and not self._round,
            )
        )
        if not reply.tool_calls:
            return reply.text
        if self._round == self.max_rounds:
            raise self._max_iterations_reached(
                f"had no answer after {self.max_rounds} rounds of tool calls", observations
            )
        self._round += 1
        if thought := reply.text.strip():
            self._thoughts[reply.tool_calls[0]["id"]] = thought
            self._on_thought(self._round, thought)
        return [self._expect(call) for call in reply.tool_calls]

    def _restore_message(self, message: Message) -> Message:
        """Puts back the words that came with a tool call, and says more of an unknown tool than CrewAI does."""
        if message.get("tool_calls"):
            return {**message, "content": self._thoughts.get(message["tool_calls"][0]["id"])}
        names = [tool.name for tool in self.tools]
        if message["role"] != "tool" or message["name"] in names:
            return message
        return {**message, "content": f"Error: there is no tool {message['name']}. The tools are: {', '.join(names)}."}

    def _expect(self, call: dict[str, Any]) -> dict[str, Any]:
        name = sanitize_tool_name(call["function"]["name"])  # as CrewAI will, so that "Calculator" is found
        try:
            arguments = json.loads(call["function"]["arguments"] or "{}")
        except ValueError:
            return call  # CrewAI tells the model that its JSON is broken
        if not isinstance(arguments, dict):  # CrewAI would crash; the tool will say what it takes
            arguments = {"input": arguments}
        signature = _signature(name, arguments)
        expected = ToolCall(arguments, self._asked.total() + 1, self._round, self._asked[signature])
        self._pending.setdefault(signature, []).append(expected)
        self._asked[signature] += 1
        return {**call, "function": {"name": name, "arguments": json.dumps(arguments, ensure_ascii=False)}}

    def _max_iterations_reached(self, cause: str, observations: Counter[str]) -> MaxIterationsReached:
        message = (
            f"The agent '{self.request.agent}' {cause} in task '{self.request.task}'. "
            "Make the task clearer, raise max_iter or use a stronger model."
        )
        return MaxIterationsReached(message, self.request.step, "\n\n".join(observations))


def _signature(name: str, arguments: dict[str, Any]) -> str:
    return f"{name} {json.dumps(arguments, sort_keys=True, ensure_ascii=False)}"


def _warn_of_repeats(messages: list[Message]) -> tuple[list[Message], Counter[str]]:
    """The messages with a warning on each repeated result, and in how many rounds each call gave each result."""
    observations: Counter[str] = Counter()
    earlier: set[str] = set()
    calls: dict[str, str] = {}
    warned = []
    for message in messages:
        if message.get("tool_calls"):
            calls = {call["id"]: _call_signature(call["function"]) for call in message["tool_calls"]}
            earlier, this_round = set(observations), set[str]()
        if message["role"] == "tool":
            observation = f"{calls[message['tool_call_id']]}\n{message['content']}"
            if observation not in this_round:
                observations[observation] += 1
                this_round.add(observation)
            if observation in earlier:
                message = {**message, "content": message["content"] + REPEAT_WARNING}
        warned.append(message)
    return warned, observations


def _call_signature(function: dict[str, str]) -> str:
    try:
        return _signature(function["name"], json.loads(function["arguments"]))
    except ValueError:
        return f"{function['name']} {function['arguments']}"
