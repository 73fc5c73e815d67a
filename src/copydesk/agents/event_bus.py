"""Puts each model call on CrewAI's event bus, for the listeners that people already have.

CrewAI's own executor does the same for each use of a tool.
"""

import uuid
from dataclasses import dataclass
from typing import Any

from crewai import BaseLLM
from crewai.events import LLMCallCompletedEvent, LLMCallFailedEvent, LLMCallStartedEvent, crewai_event_bus
from crewai.events.types.llm_events import LLMCallType

from copydesk.runs.events import ModelCalled


@dataclass(frozen=True)
class EventBusObserver:
    """A CallObserver for the calls of one turn."""

    llm: BaseLLM
    task: Any
    agent: Any

    def started(self, model: str, body: dict[str, Any]) -> str:
        call_id = str(uuid.uuid4())
        self._emit(LLMCallStartedEvent, call_id, model, messages=body["messages"], tools=body.get("tools"))
        return call_id

    def answered(self, call_id: str, call: ModelCalled) -> None:
        usage = {
            "prompt_tokens": call.prompt_tokens,
            "completion_tokens": call.completion_tokens,
            "total_tokens": call.prompt_tokens + call.completion_tokens,
            "cached_prompt_tokens": call.cached_tokens,
            "reasoning_tokens": call.reasoning_tokens,
        }
        self._emit(
            LLMCallCompletedEvent,
            call_id,
            call.model,
            messages=call.messages,
            response=call.tool_calls or call.reply,
            call_type=LLMCallType.TOOL_CALL if call.tool_calls else LLMCallType.LLM_CALL,
            usage=usage,
        )

    def failed(self, call_id: str, model: str, error: BaseException) -> None:
        self._emit(LLMCallFailedEvent, call_id, model, error=str(error))

    def _emit(self, event_type: Any, call_id: str, model: str, **fields: Any) -> None:
        event = event_type(call_id=call_id, model=model, from_task=self.task, from_agent=self.agent, **fields)
        crewai_event_bus.emit(self.llm, event)
