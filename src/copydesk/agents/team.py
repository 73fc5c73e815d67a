"""The agents of one run: a turn alone, or a task under the manager."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from crewai.utilities.env import get_env_context

from copydesk.agents.conversation import BoundTool, Conversation, ToolCall
from copydesk.agents.delegation import DelegatedResult, DelegatedWork, Delegation
from copydesk.agents.kickoff import kick_off
from copydesk.agents.tool_executor import ToolExecutor
from copydesk.agents.toolbox import Toolbox
from copydesk.agents.turn import MaxIterationsReached, Output, Turn
from copydesk.config.entries import AgentSpec
from copydesk.config.spec import Spec
from copydesk.llm.catalog import cost_of, model_info
from copydesk.llm.request import Request
from copydesk.runs.events import Note, Reasoned, TurnStarted
from copydesk.runs.usage import money

OPENING_CHARACTERS = 400
ANSWER_NOW = "You can use no more tools. Answer from these results, and say what is still unknown.\n\n"
HAND_OVER = "One call of `delegate`. The coworker does the task; you don't."
OVERSEE = (
    "Don't do the task yourself: `delegate` it. Then `accept` the result that meets the standard below, without "
    "retyping it, or delegate again saying what to mend. You have {limit} delegations. The standard:\n{standard}"
)
SUPERVISE = "A coworker has done one part of a report. Decide whether it needs more work. The question: {question}"
DECIDE = "`accept` a result, or `delegate` to whoever should work next, saying what to do, up to {limit} times."
NONE_ACCEPTED = "The manager accepted no result within {limit} delegations, so the last one stands."
ALONE = "The manager answered alone: no coworker worked on this task."


class Team:
    def __init__(self, spec: Spec, toolbox: Toolbox, tools: ToolExecutor, verbose: bool = False) -> None:
        """Sets the team up. With `verbose`, CrewAI prints each turn."""
        self.gateway = tools.gateway
        self.tools = tools
        self._spec = spec
        self._toolbox = toolbox
        self._journal = tools.journal
        self._kick_off = partial(kick_off, verbose=verbose)
        get_env_context()  # CrewAI announces its environment once in a context, which would be for each turn

    def prompt_room(self, agent: str) -> int:
        profile = self._spec.agents[agent]
        return self.gateway.room(str(profile.llm), profile.max_tokens)

    def has_small_model(self, agent: str) -> bool:
        return model_info(self._spec, str(self._spec.agents[agent].llm)).is_small

    def estimate_cost(self, agent: str, prompt_tokens: int, output_tokens: int) -> str:
        prices = model_info(self._spec, str(self._spec.agents[agent].llm)).prices
        price = f" and {money(cost_of(prices, prompt_tokens, output_tokens))}" if prices else ", at an unknown price"
        return f"{round(prompt_tokens + output_tokens, -2):,} tokens{price}"

    def ask(self, turn: Turn, may_delegate: bool = True) -> str:
        agent = self._spec.agents[turn.agent]
        names = self._spec.tools_of(turn.task, turn.agent)
        tools = [self.tools.bind(tool, turn) for name in names for tool in self._toolbox.get(name)]
        if may_delegate and agent.allow_delegation and not turn.schema and (others := self._workers(but=turn.agent)):
            delegation = Delegation(
                self._journal, turn, others, self._delegate_to_peer(turn), self._spec.crew.max_delegations
            )
            tools.append(delegation.delegate_tool())
        conversation = self._conversation(turn, tools, self._spec.max_iter(turn.task, turn.agent))
        try:
            return self._kick_off(turn, agent, conversation)
        except MaxIterationsReached as stuck:
            if turn.task.strategy:
                raise
            # As in CrewAI, an ordinary agent gives its best answer at the bound.
            self._note(turn, f"{stuck} It was told to answer from what it had.")
            so_far = Output("your tool results", ANSWER_NOW + stuck.observations)
            last = replace(turn, step=turn.step.child("last word"), context=[*turn.context, so_far])
            return self._kick_off(last, agent, self._conversation(last, [], 0))

    def manage(self, turn: Turn, work: DelegatedWork, once: bool) -> Output:
        """Run a task in a hierarchical Crew. With `once`, the manager hands it over and the result stands."""
        manager, named = str(self._spec.crew.manager), turn.task.agent
        coworkers = {named: self._spec.agents[named]} if named else self._workers(but=manager)
        limit = 1 if once else self._spec.crew.max_delegations
        standard = HAND_OVER if once else OVERSEE.format(limit=limit, standard=turn.task.expected_output)
        turn = replace(
            turn,
            step=turn.step.child("manager"),
            agent=manager,
            task=turn.task.model_copy(update={"expected_output": standard, "markdown": False}),
            context=[_truncate(output) for output in turn.context] if named or once else turn.context,
        )
        delegation = Delegation(self._journal, turn, coworkers, work, limit)
        tools = [delegation.delegate_tool(offer_final=not once), *([] if once else [delegation.accept_tool()])]
        conversation = self._conversation(turn, tools, limit + (not once), lambda: bool(delegation.accepted), True)
        own_answer, unresolved = "", []
        try:
            own_answer = self._kick_off(turn, self._spec.agents[manager], conversation, list(coworkers.values()))
        except MaxIterationsReached as stuck:
            if stuck.step != conversation.request.step or not (named or delegation.results):
                raise
            unresolved = [NONE_ACCEPTED.format(limit=limit)]
        if own_answer and not (named or once):
            self._note(turn, ALONE)
            return Output(turn.step, own_answer, unresolved=[ALONE])
        if result := delegation.chosen:
            return replace(result.output, unresolved=[*result.output.unresolved, *unresolved])
        agent = next(iter(coworkers))
        self._note(turn, f"The manager did not delegate, so the task went straight to '{agent}'.")
        return work(agent, [], "")

    def supervise(self, turn: Turn, first: Output, brief: str, names: Sequence[str], work: DelegatedWork) -> Output:
        """Shows the manager a result in a hierarchical Crew. It accepts that, or first has coworkers do more."""
        manager, limit = str(self._spec.crew.manager), self._spec.crew.max_delegations
        coworkers = {name: self._spec.agents[name] for name in names}
        words = {
            "description": SUPERVISE.format(question=self._spec.question),
            "expected_output": DECIDE.format(limit=limit),
        }
        delegation_context = [Output("the task", brief), Output(f"Result 0, by {turn.agent}", first.text)]
        task = turn.task.model_copy(update={**words, "markdown": False})
        asked = replace(turn, step=turn.step.child("manager"), agent=manager, task=task, context=delegation_context)
        delegation = Delegation(self._journal, asked, coworkers, work, limit)
        delegation.results[0] = DelegatedResult(ToolCall({}, 0, -1, 0), turn.agent, first)
        tools = [delegation.delegate_tool(offer_final=True), delegation.accept_tool()]
        conversation = self._conversation(asked, tools, limit + 1, lambda: bool(delegation.accepted), True)
        try:
            self._kick_off(asked, self._spec.agents[manager], conversation, list(coworkers.values()))
        except MaxIterationsReached as stuck:
            if stuck.step != conversation.request.step:
                raise
            self._note(asked, NONE_ACCEPTED.format(limit=limit))
        return (delegation.chosen or delegation.results[0]).output

    def _conversation(
        self,
        turn: Turn,
        tools: Sequence[BoundTool],
        max_rounds: int,
        settled: Callable[[], bool] = bool,
        require_tool: bool = False,
    ) -> Conversation:
        agent = self._spec.agents[turn.agent]
        received = [{"name": output.name, "characters": len(output.text)} for output in turn.context]
        self._journal.record(TurnStarted(step=turn.step, key=f"ask:{turn.step}", agent=turn.agent, context=received))
        request = Request(
            step=turn.step,
            task=turn.task_name,
            agent=turn.agent,
            model=str(agent.llm),
            messages=[],
            require_tool=require_tool,
            schema=turn.schema,
            check=turn.check,
            temperature=agent.temperature,
            max_tokens=agent.max_tokens,
            reasoning_effort=agent.reasoning_effort,
        )

        def on_thought(round: int, text: str) -> None:
            self._journal.record(Reasoned(step=turn.step, key=f"thought:{turn.step}:{round}", text=text))

        return Conversation(self.gateway.complete, request, tools, max_rounds, settled, on_thought)

    def _delegate_to_peer(self, turn: Turn) -> DelegatedWork:
        def work(agent: str, told: list[Output], label: str) -> Output:
            task = turn.task.model_copy(update={"tools": None})
            asked = replace(
                turn, step=turn.step.child(label or agent), agent=agent, task=task, context=[*turn.context, *told]
            )
            return Output(asked.step, self.ask(asked, may_delegate=False))

        return work

    def _workers(self, but: str) -> dict[str, AgentSpec]:
        return {name: agent for name, agent in self._spec.agents.items() if name not in (but, self._spec.crew.manager)}

    def _note(self, turn: Turn, text: str) -> None:
        self._journal.record(Note(step=turn.step, key=f"note:{turn.step}", text=text))


def _truncate(output: Output) -> Output:
    """The opening of an output, which is all that a manager needs if it may not answer in the coworker's place."""
    if len(output.text) <= OPENING_CHARACTERS:
        return output
    return Output(f"{output.name} (its opening; the coworker gets all of it)", output.text[:OPENING_CHARACTERS] + "…")
