"""CrewAI's agent executor, with its steps called in a plain loop."""

from functools import cache
from typing import Any

from crewai.agents.agent_executor import AgentExecutor
from crewai.events import FlowFinishedEvent, FlowStartedEvent, crewai_event_bus
from crewai.flow.flow_definition import FlowDefinition
from pydantic import Field

FLOW_NAME = AgentExecutor.__name__


class Executor(AgentExecutor):
    """The stock executor is a Flow, which starts an event loop for each turn and changes threads twice for each step.

    A turn needs none of its steps for planning and recovery, and `Conversation` bounds the rounds.
    """

    initial_state: Any = Field(default_factory=dict)  # or each executor would build a pydantic class

    @classmethod
    @cache
    def flow_definition(cls) -> FlowDefinition:
        return FlowDefinition(name=FLOW_NAME)

    def kickoff(self, *args: Any, **kwargs: Any) -> None:
        crewai_event_bus.emit(self, FlowStartedEvent(flow_name=FLOW_NAME))
        self.initialize_reasoning()
        if self.state.use_native_tools:
            while self.call_llm_native_tools() == "native_tool_calls":
                self.execute_native_tool()
                self.increment_and_continue()
        else:
            self.call_llm_and_parse()
        result = self.finalize()
        crewai_event_bus.emit(self, FlowFinishedEvent(flow_name=FLOW_NAME, result=result, state=dict(self.state)))
