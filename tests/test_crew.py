"""CopydeskCrew, as a CrewAI developer uses it."""

import asyncio
import threading
from collections import Counter
from pathlib import Path

import pytest
from crewai import LLM, Agent, Crew, CrewOutput, Process, Task
from crewai.events import (
    CrewKickoffCompletedEvent,
    CrewKickoffStartedEvent,
    LLMCallCompletedEvent,
    LLMCallFailedEvent,
    LLMCallStartedEvent,
    ToolUsageFinishedEvent,
    ToolUsageStartedEvent,
    crewai_event_bus,
)
from crewai.flow.flow import Flow, listen, start
from crewai.tasks.conditional_task import ConditionalTask
from crewai.tools import tool
from pydantic import BaseModel
from support import ROOT
from support.crew_builder import echo, labels, sent, summary, task_of, tasks
from support.fake_provider import Failure, FakeProvider, Stall, calls, in_turn
from support.fake_roles import cast, competent, rewriter

import copydesk
from copydesk.crew import CopydeskCrew

QUESTION = {"topic": "Why did profit fall?"}
USER_CODE = """
from pathlib import Path
from pydantic import BaseModel

class Price(BaseModel):
    item: str
    dollars: int

def log(output):
    with Path("log.txt").open("a") as file:
        print(output.name, repr(output.pydantic or output.json_dict), file=file)
"""


class Price(BaseModel):
    item: str
    dollars: int


@tool("Look up price")
def look_up(item: str) -> str:
    """The price of an item."""
    return f"{item} costs 7"


def use_tool(received):
    if received.tools and received.body["messages"][-1]["role"] != "tool":
        return calls(("look_up_price", {"item": "tea"}))
    return received.body["messages"][-1]["content"] if received.tools else echo(received)


@pytest.fixture
def pair(provider, crew):
    """A CopydeskCrew of the tasks `a` and `b`."""
    provider.respond = echo
    return CopydeskCrew(config=crew(tasks(a={"description": "Do a. About {topic}"}, b={})), inputs={"topic": "tea"})


@pytest.fixture
def bus():
    """The source and the event of all that a listener on CrewAI's bus is told."""
    heard = []

    def events_of(event_type):
        crewai_event_bus.flush()
        return [(source, event) for source, event in heard if isinstance(event, event_type)]

    with crewai_event_bus.scoped_handlers():
        kinds = [CrewKickoffStartedEvent, CrewKickoffCompletedEvent, ToolUsageStartedEvent, ToolUsageFinishedEvent]
        for kind in [*kinds, LLMCallStartedEvent, LLMCallCompletedEvent, LLMCallFailedEvent]:
            crewai_event_bus.on(kind)(lambda source, event: heard.append((source, event)))
        yield events_of


def test_the_yaml_becomes_agents_tasks_and_a_process(provider):
    crew = CopydeskCrew(config=ROOT / "config", process="hierarchical").crew()
    by_name = {task.name: task for task in crew.tasks}
    assert isinstance(crew, Crew)
    assert crew.process == Process.hierarchical
    assert [agent.role for agent in crew.agents] == ["Report planner", "Researcher", "Writer", "Fact checker"]
    assert crew.manager_agent.role == "Managing editor"
    assert by_name["write"].agent is crew.agents[2]
    assert [id(task) for task in by_name["write"].context] == [id(by_name["plan"]), id(by_name["research"])]


@pytest.mark.parametrize("process", list(Process))
def test_kickoff_gives_the_report_each_output_and_true_usage(provider, process):
    provider.respond = competent
    crew = CopydeskCrew(config=ROOT / "config").crew()
    crew.process = process
    output = crew.kickoff(inputs=QUESTION)
    assert isinstance(output, CrewOutput)
    assert output.raw == crew.result.path.read_text(encoding="utf-8")
    assert output.raw.startswith("# Why did profit fall?")
    assert [each.name for each in output.tasks_output] == [task.name for task in crew.tasks]
    assert [task.output for task in crew.tasks] == output.tasks_output
    assert output.token_usage.successful_requests == len(provider.requests)
    assert output.token_usage.prompt_tokens == sum(request.prompt_tokens for request in provider.requests)
    assert crew.usage_metrics == output.token_usage
    assert any("delegate" in request.tools for request in provider.requests) == (process == Process.hierarchical)


def test_kickoffs_at_once_and_for_each_keep_their_own_inputs(pair, provider):
    provider.respond = lambda received: received.text.partition("About ")[2].partition("\n")[0] or "Done."
    crew = pair.crew()

    async def both():
        return await asyncio.gather(crew.akickoff({"topic": "rice"}), crew.kickoff_async(inputs={"topic": "salt"}))

    outputs = [*asyncio.run(both()), *crew.kickoff_for_each([{"topic": "tin"}, {"topic": "oil"}]), crew.kickoff()]
    assert [output.tasks_output[0].raw for output in outputs] == ["rice", "salt", "tin", "oil", "tea"]
    assert [output.token_usage.successful_requests for output in outputs] == [2] * 5


def test_cancelling_the_async_form_stops_the_run(pair, provider):
    asked = threading.Event()
    provider.respond = lambda received: asked.set() or Stall()

    async def cancel():
        kickoff = asyncio.create_task(pair.crew().akickoff())
        await asyncio.to_thread(asked.wait, 30)
        kickoff.cancel()

    asyncio.run(cancel())
    assert [summary(run)["status"] for run in Path("runs").iterdir()] == ["interrupted"]


def test_it_is_a_step_of_a_flow(pair):
    class Desk(Flow):
        @start()
        def choose(self):
            return "rice"

        @listen(choose)
        def report(self, topic):
            return pair.crew().kickoff(inputs={"topic": topic}).raw

    assert Desk().kickoff() == "<output of b>"


def test_an_added_task_and_agent_get_the_report(provider):
    provider.respond = cast(author=lambda received: "A tweet.")
    desk = CopydeskCrew(config=ROOT / "config")
    crew = desk.crew()
    poster = Agent(role="Poster", goal="Post", backstory="Brief", llm=LLM(model="openai/gpt-4.1-mini", temperature=0.2))
    crew.tasks.append(
        Task(description="Do tweet.", expected_output="Text.", agent=poster, context=[desk.task("report")])
    )
    assert crew.kickoff(inputs=QUESTION).raw == "A tweet."
    (request,) = sent(provider, "tweet")
    assert (request.model, request.body["temperature"]) == ("gpt-4.1-mini", 0.2)
    assert "# Why did profit fall?" in request.text
    assert crew.result.report.sections


def test_changed_words_context_and_callbacks_are_honoured(pair, provider):
    crew, seen = pair.crew(), []
    first, second = crew.tasks
    first.agent.backstory, second.description, second.context = "You rhyme.", "Do c.", []
    first.callback = lambda output: seen.append(("own", first.output.raw))
    crew.task_callback = lambda output: seen.append((output.name, output.raw))
    crew.before_kickoff_callbacks.append(lambda inputs: {"topic": "rice"})
    crew.kickoff()
    assert labels(sent(provider, "c")[0]) == []
    assert "You rhyme." in sent(provider, "a")[0].system
    assert "About rice" in sent(provider, "a")[0].text
    assert sorted(seen) == [("a", "<output of a>"), ("b", "<output of c>"), ("own", "<output of a>")]


def test_an_llm_keeps_its_own_address_and_key_which_is_never_saved(pair, provider):
    with FakeProvider(echo) as other:
        pair.agent("writer").llm = LLM(model="openai/gpt-4.1", base_url=other.url, api_key="own-secret-key")
        pair.crew().kickoff()
    assert (len(provider.requests), len(other.requests)) == (0, 2)
    assert other.requests[0].headers["authorization"] == "Bearer own-secret-key"
    assert not [path for path in Path("runs").rglob("*") if path.is_file() and b"own-secret" in path.read_bytes()]


@pytest.mark.parametrize("owner", ["agent", "task"])
def test_a_python_tool_is_used(pair, provider, owner):
    provider.respond = use_tool
    (pair.agent("writer") if owner == "agent" else pair.task("b")).tools.append(look_up)
    assert pair.crew().kickoff().raw == "tea costs 7"


def test_output_pydantic_and_output_json(pair, provider):
    provider.respond = in_turn({"item": "tea", "dollars": "many"}, {"item": "tea", "dollars": 7})
    pair.task("a").output_json = pair.task("b").output_pydantic = Price
    pair.task("b").guardrail = lambda output: (output.pydantic.dollars == 7, output)
    output = pair.crew().kickoff()
    assert output.tasks_output[0].json_dict == {"item": "tea", "dollars": 7}
    assert output.pydantic == Price(item="tea", dollars=7)


def test_models_and_callbacks_work_from_yaml_in_loops_and_for_each(provider, crew, cli):
    price = {"item": "tea", "dollars": 7}
    provider.respond = cast(author=lambda _: price, rewriter=lambda r: rewriter(r) | {"item": "tea", "dollars": 8})
    folder = crew(
        tasks(
            items={"output": "list"},
            each={"for_each": "items", "output_json": "own:Price", "callback": "own:log"},
            best={"output_pydantic": "own:Price", "callback": "own:log"},
            check={"agent": "editor"},
        ),
        crew="reviews: [{draft: best, review: check, min_findings: 1}]",
    )
    (folder / "own.py").write_text(USER_CODE)
    for command in (["--output", "out"], ["resume", "out"]):
        assert cli(*command).code == 0
        logged = Path("log.txt").read_text().splitlines()
        assert logged == [f"each { ({'items': [price] * 3}) }", "best Price(item='tea', dollars=8)"]
    assert CopydeskCrew(config=folder).crew().kickoff().pydantic.dollars == 8


def test_a_run_with_python_objects_resumes_through_replay_and_pays_for_nothing_twice(pair, provider, cli):
    pair.task("a").tools.append(look_up)
    provider.respond = lambda received: Failure(401, "Bad key") if task_of(received) == "b" else use_tool(received)
    with pytest.raises(copydesk.ProviderError) as stopped:
        pair.crew().kickoff()
    assert "crew.replay(RUN_DIR)" in cli("resume", stopped.value.run_dir).err
    provider.respond = echo
    assert pair.crew().replay(stopped.value.run_dir).tasks_output[0].raw == "tea costs 7"
    assert Counter(map(task_of, provider.requests)) == {"a": 2, "b": 2}


def test_a_callback_that_fails_stops_the_run_with_its_work_saved(pair):
    pair.task("a").callback = lambda output: 1 / 0
    with pytest.raises(copydesk.TaskFailed, match="The callback of task 'a' failed: ZeroDivisionError") as stopped:
        pair.crew().kickoff()
    assert (stopped.value.run_dir / "outputs/a.md").exists()


def stranger():
    return Task(description="Do it.", expected_output="Text.")


@pytest.mark.parametrize(
    ("change", "named"),
    [
        (lambda crew: setattr(crew, "memory", True), "The Crew sets `memory`"),
        (lambda crew: setattr(crew, "planning", True), "The Crew sets `planning`"),
        (lambda crew: setattr(crew, "stream", True), "The Crew sets `stream`"),
        (lambda crew: setattr(crew, "step_callback", print), "The Crew sets `step_callback`"),
        (lambda crew: setattr(crew.agents[0], "inject_date", True), "The Agent `writer` sets `inject_date`"),
        (lambda crew: setattr(crew.agents[0], "max_iter", -1), "The Agent `writer` has a wrong `max_iter`"),
        (lambda crew: setattr(crew.agents[0], "llm", LLM(model="openai/gpt-4.1", seed=1)), "sets `seed`"),
        (lambda crew: setattr(crew.agents[0].llm, "api_key", "key"), "sets `api_key`"),
        (lambda crew: setattr(crew.tasks[0], "guardrails", ["Short."]), "The Task `a` sets `guardrails`"),
        (lambda crew: crew.tasks[0].tools.append(print), "among its `tools`"),
        (lambda crew: crew.tasks[0].tools.append(look_up.model_copy(update={"result_as_answer": True})), "result_as"),
        (lambda crew: crew.tasks[1].context.append(stranger()), "The Task `b` has a Task in its `context`"),
        (lambda crew: crew.tasks.append(stranger()), "^task.agent: The task has no agent"),
        (lambda crew: crew.tasks.append(ConditionalTask(description="d", expected_output="e", condition=bool)), "Cond"),
        (lambda crew: crew.train(1, "file.pkl"), "no `train`"),
        (lambda crew: crew.test(1, "gpt-4.1"), "no `test`"),
        (lambda crew: crew.kickoff(input_files={"a": "a.pdf"}), "`input_files`"),
    ],
)
def test_what_is_not_honoured_is_refused_by_name_before_any_call(pair, provider, change, named):
    crew = pair.crew()
    with pytest.raises(copydesk.ConfigError, match=named):
        change(crew)
        crew.kickoff()
    assert provider.requests == []


def test_a_model_cannot_shape_the_cited_report(provider):
    desk = CopydeskCrew(config=ROOT / "config")
    desk.task("report").output_pydantic = Price
    with pytest.raises(copydesk.ConfigError, match=r"report\.output_pydantic: .* Add a task"):
        desk.crew().kickoff(inputs=QUESTION)


def test_each_call_and_tool_use_reaches_the_event_bus_once(pair, provider, bus):
    busy = [Failure(429, "Slow down", headers={"Retry-After": 0})]
    provider.respond = lambda received: busy.pop() if busy else use_tool(received)
    pair.task("a").tools.append(look_up)
    crew = pair.crew()
    output = crew.kickoff()
    crew.replay(crew.result.run_dir)  # it makes no call
    started, completed, failed = map(bus, (LLMCallStartedEvent, LLMCallCompletedEvent, LLMCallFailedEvent))
    assert (len(provider.requests), len(started), len(completed), len(failed)) == (4, 4, 3, 1)
    assert {event.call_id for _, event in started} == {event.call_id for _, event in completed + failed}
    assert sum(event.usage["total_tokens"] for _, event in completed) == output.token_usage.total_tokens
    assert {(event.task_name, event.agent_role) for _, event in completed} == {("a", "Writer"), ("b", "Writer")}


def test_a_tool_use_and_the_kickoff_itself_reach_the_event_bus_once(pair, provider, bus):
    provider.respond = use_tool
    pair.task("a").tools.append(look_up)
    crew = pair.crew()
    crew.kickoff()
    for kind in (ToolUsageStartedEvent, ToolUsageFinishedEvent):
        assert [event.tool_name for _, event in bus(kind)] == ["look_up_price"]
    assert [event.output.raw for source, event in bus(CrewKickoffCompletedEvent) if source is crew] == ["<output of b>"]


@pytest.mark.parametrize("process", ["sequential", "hierarchical"])
def test_each_turn_of_any_run_is_a_crew_whose_task_has_its_context(provider, crew, bus, process):
    provider.respond = cast(author=echo)
    copydesk.run(config=crew(tasks(a={}, b={}, c={"context": ["b"]})), process=process)
    crews = [source for source, _ in bus(CrewKickoffStartedEvent)]
    (last,) = [each for each in crews if each.name.startswith("c") and each.process == Process.sequential]
    assert last.tasks[0].context[0].output.raw == "## b\n<output of b>"
    assert last.tasks[0].context[0].output.raw in last.tasks[0].prompt_context
    managed = [each.tasks[0].output.agent for each in crews if each.process == Process.hierarchical]
    assert managed == (["Crew Manager"] * 3 if process == "hierarchical" else [])
    assert len(bus(LLMCallCompletedEvent)) == len(provider.requests)
