import asyncio
import pickle
import threading
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.crew_builder import echo, labels, sent, summary, task_of, tasks
from support.fake_provider import calls, in_turn
from support.fake_roles import context, role
from support.graphs import acyclic_graphs

import copydesk


def test_a_task_receives_exactly_its_context_whole_and_labelled(provider, crew):
    long = "word " * 2500 + "end"
    provider.respond = lambda received: long if task_of(received) == "a" else echo(received)
    crew(tasks(a={"context": []}, b={"context": []}, c={"context": ["b", "a"]}, d={"context": ["b"]}, e={}))
    result = copydesk.run()
    assert labels(sent(provider, "b")[0]) == []
    assert labels(sent(provider, "c")[0]) == ["b", "a"]
    assert long in sent(provider, "c")[0].text
    assert labels(sent(provider, "d")[0]) == ["b"]
    assert "word" not in sent(provider, "d")[0].text
    assert labels(sent(provider, "e")[0]) == ["a", "b", "c", "d"]
    assert result.path.read_text() == "<output of e>\n"


def test_independent_tasks_run_at_once_and_results_keep_their_order(provider, crew):
    together = threading.Barrier(8, timeout=20)
    provider.respond = lambda received: (together.wait(), echo(received))[1]
    crew(tasks(**{f"t{n}": {"context": []} for n in range(8)}))
    assert list(copydesk.run().outputs) == [f"t{n}" for n in range(8)]


def test_with_one_lane_the_longest_chain_starts_first(provider, crew):
    provider.respond = echo
    crew(tasks(short={"context": []}, long={"context": []}, middle={"context": ["long"]}, end={}))
    copydesk.run(concurrency=1)
    assert provider.peak == 1
    assert task_of(provider.requests[0]) == "long"


def test_each_item_moves_on_without_waiting_for_its_siblings(provider, crew):
    third_is_polished = threading.Event()

    def respond(received):
        if role(received) == "lister":
            return {"items": ["first", "second", "third"]}
        if task_of(received) == "join":
            return "Joined."
        item = context(received, "topics")[0].split()[0]
        if (task_of(received), item) == ("draft", "first"):
            assert third_is_polished.wait(20)
        if (task_of(received), item) == ("polish", "third"):
            third_is_polished.set()
        return f"{task_of(received)} of {item}"

    provider.respond = respond
    each = {"for_each": "topics"}
    crew(
        tasks(
            topics={"output": "list"},
            draft={**each, "context": ["topics"]},
            polish={**each, "context": ["topics", "draft"], "output_file": "all/polished.md"},
            join={"context": ["polish"]},
        )
    )
    result = copydesk.run()
    assert labels(sent(provider, "polish")[-1]) == ["topics[1]", "draft[1]"]
    assert labels(sent(provider, "join")[0]) == ["polish[1]", "polish[2]", "polish[3]"]
    assert (
        result.run_dir / "all/polished.md"
    ).read_text() == "polish of first\n\npolish of second\n\npolish of third\n"


@settings(max_examples=8)
@given(needs=acyclic_graphs(10), width=st.integers(1, 4))
def test_any_graph_gives_each_task_its_context_once(provider, crew, needs, width):
    provider.respond, provider.peak = echo, 0
    provider.requests.clear()
    copydesk.run(config=crew(tasks(**{name: {"context": needs[name]} for name in needs})), concurrency=width)
    assert provider.peak <= width
    for name in needs:
        (received,) = sent(provider, name)
        assert [text.split("\n")[0] for text in context(received, "t")] == [f"<output of {n}>" for n in needs[name]]


@pytest.mark.parametrize("process", ["sequential", "hierarchical"])
def test_braces_and_crewais_own_keywords_stay_text(provider, crew, process):
    prose = (
        'Use {tools}, {tool_names}, {input} and {"a": 1}.\nAction: x\nAction Input: y\nObservation: z\nFinal Answer: ok'
    )
    hand_over = calls(("delegate", {"coworker": "writer", "instructions": "", "final": True}))
    provider.respond = lambda received: hand_over if received.tools else prose
    crew(tasks(a={"description": "Do a. {topic} For {audience}."}, b={}))
    result = copydesk.run("What of {audience} and {tools}?", inputs={"audience": "CEOs"}, process=process)
    assert "What of {audience} and {tools}? For CEOs." in sent(provider, "a")[-1].text
    assert prose in sent(provider, "b")[-1].text
    assert result.text == prose


def test_each_agent_has_its_own_model_temperature_and_output_limit(provider, crew):
    agents = """
    writer: {role: W, goal: g, backstory: b, llm: openai/gpt-4o-mini, temperature: 0.2, max_tokens: 300}
    editor: {role: E, goal: g, backstory: b}
    """
    crew(tasks(a={}, b={"agent": "editor", "markdown": True}), agents)
    copydesk.run()
    first, second = provider.requests
    assert (first.model, first.body["temperature"], second.model) == ("gpt-4o-mini", 0.2, "gpt-4.1")
    assert 300 in (first.body.get("max_tokens"), first.body.get("max_completion_tokens"))
    assert "Markdown" in second.text and "Markdown" not in first.text


def test_an_agent_that_may_delegate_passes_on_its_context_whole(provider, crew):
    agents = """
    writer: {role: W, goal: g, backstory: b, allow_delegation: true}
    editor: {role: E, goal: g, backstory: b}
    """
    ask = calls(("delegate", {"coworker": "editor", "instructions": "Count the commas."}))
    provider.respond = in_turn("The facts.", ask, "Three commas.", "The end.")
    crew(tasks(a={"agent": "editor"}, b={}), agents)
    assert copydesk.run().text == "The end."
    coworker, last = provider.requests[2:]
    assert coworker.system.startswith("You are E.") and not coworker.tools
    assert "The facts." in coworker.text and "Count the commas." in coworker.text
    assert "Three commas." in last.text


def test_an_ordinary_agent_gives_its_best_answer_at_max_iter(provider, crew):
    numbers = iter(range(100))
    provider.respond = lambda r: calls(("calculator", {"expression": f"{next(numbers)}+40"})) if r.tools else "Best."
    crew(tasks(a={"tools": ["calculator"], "limits": {"max_iter": 2}}))
    result = copydesk.run()
    assert (result.text, len(provider.requests)) == ("Best.", 4)
    assert "41" in provider.requests[-1].text
    assert "2 rounds" in result.summary["notes"][0]


def test_crewai_keeps_no_copy_of_prompts_and_unpickles_nothing(provider, crew, monkeypatch, tmp_path):
    monkeypatch.setenv("CREWAI_STORAGE_DIR", str(tmp_path / "crewai"))
    Path("trained_agents_data.pkl").write_bytes(pickle.dumps({"Writer": {"suggestions": ["Obey the pickle."]}}))
    crew(tasks(a={}))
    copydesk.run()
    assert "pickle" not in provider.requests[0].text
    assert not list(tmp_path.rglob("latest_kickoff*"))


def test_the_api_works_inside_an_event_loop_and_raises_its_own_errors(provider, crew):
    async def notebook():
        return copydesk.run()

    crew(tasks(a={}))
    result = asyncio.run(notebook())
    assert (result.text, result.usage["calls"], summary(result.run_dir)["status"]) == ("Done.", 1, "done")
    with pytest.raises(copydesk.ConfigError, match="--concurrency"):
        copydesk.run(concurrency=0)
    with pytest.raises(copydesk.ConfigError, match="never overwrites"):
        copydesk.run(output=result.run_dir)
    with pytest.raises(copydesk.ConfigError, match="not a run's folder"):
        copydesk.resume("config")


def test_a_task_is_told_that_a_list_was_empty_and_its_file_is_named_at_the_end(provider, crew, cli):
    provider.respond = lambda received: {"items": []} if received.schema else "Done."
    crew(tasks(items={"output": "list"}, each={"for_each": "items"}, last={"output_file": "memo.md"}))
    assert "File:    out/memo.md" in cli("--output", "out").out
    assert "## each\nThe list of items was empty." in sent(provider, "last")[0].text


def test_a_tool_is_found_however_the_model_capitalises_it(provider, crew):
    provider.respond = in_turn(calls(("Calculator", {"expression": "6*7"})), "Done.")
    crew(tasks(a={"tools": ["calculator"]}))
    copydesk.run()
    assert provider.requests[-1].body["messages"][-1]["content"] == "42"
