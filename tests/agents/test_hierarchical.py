import threading

import pytest
from support.crew_builder import echo, labels, sent, tasks
from support.fake_provider import Failure, calls, in_turn
from support.fake_roles import cast, role

import copydesk

AGENTS = """
boss: {role: Boss, goal: Direct, backstory: b, llm: openai/gpt-4o}
writer: {role: Writer, goal: Write, backstory: b}
editor: {role: Editor, goal: Edit, backstory: b}
"""
CREW = "{process: hierarchical, manager: boss, max_delegations: 3}"


def delegate(coworker, instructions="Go.", **more):
    return ("delegate", {"coworker": coworker, "instructions": instructions, **more})


def by(provider, who):
    return [received for received in provider.requests if received.system.startswith(f"You are {who}.")]


def test_a_real_hierarchical_crew_is_kicked_off(provider, crew):
    from crewai import Process
    from crewai.events import CrewKickoffStartedEvent, crewai_event_bus

    processes = []
    provider.respond = cast()
    crew(tasks(a={}), AGENTS, CREW)
    with crewai_event_bus.scoped_handlers():
        crewai_event_bus.on(CrewKickoffStartedEvent)(lambda source, event: processes.append(source.process))
        copydesk.run()
    assert processes == [Process.hierarchical, Process.sequential]


def test_the_coworker_gets_task_and_context_whole_and_the_manager_retypes_nothing(provider, crew):
    data = "figure " * 1000 + "last figure"
    provider.respond = cast(author=lambda received: data if "Do a." in received.text else "The result.")
    crew(tasks(a={}, b={"agent": "editor", "expected_output": "Three bullets."}), AGENTS, CREW)
    assert copydesk.run().text == "The result."
    (coworker,) = by(provider, "Editor")
    assert all(words in coworker.text for words in ("Do b.", "Three bullets.", data, "Keep to the evidence."))
    assert {received.model for received in by(provider, "Boss")} == {"gpt-4o"}
    assert coworker.model == "gpt-4.1"
    assert data not in sent(provider, "b")[0].text
    assert len(provider.requests) == 6


def test_with_no_agent_the_manager_chooses_who_works_and_in_what_order(provider, crew):
    turns = [delegate("Editor", "Gather."), delegate("writer", "Write."), delegate("editor", "Check.")]
    provider.respond = cast(
        manager=in_turn(*map(calls, turns), calls(("accept", {"result": 2}))),
        author=in_turn("Notes.", "Text.", "Fine."),
    )
    crew(tasks(a={"agent": None}), AGENTS, CREW)
    assert copydesk.run().text == "Text."
    assert labels(by(provider, "Writer")[0]) == ["result 1, by editor", "what boss asks of you"]
    assert "Notes." in by(provider, "Writer")[0].text


def test_two_delegations_to_one_coworker_run_at_once(provider, crew):
    together = threading.Barrier(2, timeout=20)
    provider.respond = cast(
        manager=in_turn(calls(delegate("writer", "Left."), delegate("writer", "Right.")), "Both halves."),
        author=lambda received: (together.wait(), "Half.")[1],
    )
    crew(tasks(a={"agent": None}), AGENTS, CREW)
    assert copydesk.run().text == "Both halves."


def test_a_manager_who_never_accepts_is_stopped_at_the_bound(provider, crew):
    wordings = iter(range(100))
    provider.respond = cast(manager=lambda received: calls(delegate("writer", f"Again {next(wordings)}.")), author=echo)
    crew(tasks(a={"agent": None}), AGENTS, CREW)
    result = copydesk.run()
    assert (result.text, len(by(provider, "Writer"))) == ("<output of a>", 3)
    assert "3 delegations" in result.unresolved["a"][0]


@pytest.mark.parametrize("first", ["My own answer.", calls(delegate("writer")), calls(delegate("nobody"))])
def test_the_manager_never_answers_in_the_place_of_the_named_agent(provider, crew, first):
    provider.respond = cast(manager=in_turn(first, "My own answer."), author=echo)
    crew(tasks(a={}), AGENTS, CREW)
    assert copydesk.run().text == "<output of a>"


def test_a_failed_coworker_fails_the_run(provider, crew, cli):
    provider.respond = cast(author=lambda received: Failure(401, "Incorrect API key provided"))
    crew(tasks(a={}), AGENTS, CREW)
    result = cli("--output", "out")
    assert result.code == 1 and "key" in result.err and "Traceback" not in result.err
    assert [role(received) for received in provider.requests] == ["manager", "author"]


def test_the_default_crew_writes_the_same_report_under_a_manager(provider):
    provider.respond = cast()
    alone = copydesk.run()
    managed = copydesk.run(process="hierarchical")
    assert managed.report.sections and managed.text == alone.text
    assert managed.usage["by_agent"]["manager"]["calls"] == 3
