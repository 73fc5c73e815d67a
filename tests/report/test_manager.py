"""What the manager of a cited report decides, and strategies that drive its research."""

import re

import pytest
import yaml
from support import ROOT
from support.fake_provider import calls
from support.fake_roles import cast, context, lines, paraphrase, role
from support.fake_strategies import thinker
from support.office_folder import (
    by_role,
    extractor,
    pick,
    plan,
    save_contracts,
    save_long_reports,
    selection,
    trusting_reviewer,
)

import copydesk

END = [{"name": "Ends", "question": "When does it end?", "type": "date"}]


def sends_back(to, instructions, if_seen):
    """A manager who delegates once if it sees these words, and else accepts."""

    def manager(received):
        if results := re.findall(r"Result ([1-9]), by", received.text):
            return calls(("accept", {"result": int(results[-1])}))
        if if_seen in received.text:
            return calls(("delegate", {"coworker": to, "instructions": instructions}))
        return calls(("accept", {"result": 0}))

    return manager


def test_the_manager_is_asked_once_a_section_and_only_after_research(provider, cli):
    provider.respond = cast()
    copydesk.run(process="hierarchical")
    asked = by_role(provider, "manager")
    assert len(asked) == len(by_role(provider, "researcher")) == 3
    for request in asked:
        assert request.body["tools"][0]["function"]["parameters"]["properties"]["coworker"]["enum"] == [
            "researcher",
            "planner",
        ]
        assert "Other sections" in request.text and "Coverage: all 5 documents" in request.text
    assert "Warning" not in cli("check", "--process", "hierarchical").out


def test_the_manager_completes_a_list_that_the_sequential_run_leaves_short(provider):
    save_contracts(150)
    save_long_reports()

    def planner(received):
        again = "Have every contract read" in received.text
        return plan(
            files=["contracts"], queries=["ends 2027"], **({"method": "each", "columns": END} if again else {})
        )(received)

    provider.respond = cast(
        planner=planner,
        manager=sends_back("planner", "Have every contract read.", if_seen="Which contracts"),
        extractor=extractor,
        selector=lambda received: {"selections": [selection({"column": 1, "test": "=", "value": "2027"})]},
        reviewer=trusting_reviewer,
    )
    cited = [
        {
            each.file
            for each in copydesk.run("Which contracts end in 2027?", process=process).report.citations
            if each.file
        }
        for process in ("sequential", "hierarchical")
    ]
    assert len(cited[0]) < 125 and len(cited[1]) == 125


def test_the_manager_has_a_gap_searched_for_and_the_earlier_picks_stay(provider):
    save_long_reports()

    def researcher(received):
        if context(received, "your requests"):
            return {"picks": pick("sold")(received)["picks"] + pick("roof")(received)["picks"]}
        search = (
            [{"kind": "search", "text": "storm", "files": ["south.md"]}] if "Try the south" in received.text else []
        )
        return pick("sold")(received) | {"missing": ["What did the storm do?"], "requests": search}

    manager = sends_back("researcher", "Try the south yard.", if_seen="Not found: What did the storm do?")
    provider.respond = cast(planner=plan(files=["north.md"], queries=["sold"]), researcher=researcher, manager=manager)
    report = copydesk.run("Boats and storms?", process="hierarchical").report
    assert [each.file for each in report.citations] == ["north.md", "south.md"] and not report.not_found


def test_a_manager_who_never_accepts_stops_at_the_bound(provider):
    save_long_reports()

    def manager(received):
        return calls(("delegate", {"coworker": "researcher", "instructions": f"Again {len(provider.requests)}."}))

    provider.respond = cast(planner=plan(queries=["sold"]), researcher=pick("sold"), manager=manager)
    result = copydesk.run("Boats?", process="hierarchical")
    assert len(by_role(provider, "researcher")) == 3 and result.report.sections
    assert any("accepted no result within 2" in note for note in result.summary["notes"])


def test_the_manager_has_a_section_rewritten_that_failed_its_review(provider):
    save_long_reports()

    def writer(received):
        id, line = next(iter(lines(received).items()))
        return {"sentences": [paraphrase(id, line if "Keep to the line" in received.text else "Penguins bought boats")]}

    provider.respond = cast(
        planner=plan(queries=["sold"]),
        researcher=pick("sold"),
        writer=writer,
        reviser=lambda received: {"fixes": [{"finding": 1, "how": "Dropped.", "sentences": []}]},
        manager=sends_back("writer", "Keep to the line.", if_seen="Removed: “"),
    )
    (sentence,) = copydesk.run("Boats?", process="hierarchical").report.sections[0].sentences
    assert sentence.state == "supported" and "sold" in sentence.text


def test_a_manager_who_answers_alone_is_said_to(provider, crew):
    provider.respond = lambda received: "My own answer."
    result = copydesk.run(config=crew("memo: {description: Write., expected_output: Text.}"), process="hierarchical")
    assert result.text == "My own answer." and "answered alone" in result.unresolved["memo"][0]


@pytest.mark.parametrize("strategy", ["chain_of_thought", "tree_of_thoughts", "react", "plan_and_execute", "reflexion"])
def test_a_strategy_drives_research_and_what_its_tools_find_can_be_cited(provider, crew, strategy):
    save_long_reports()
    files = {name: (ROOT / "config" / f"{name}.yaml").read_text() for name in ("agents", "tasks", "crew")}
    tasks = yaml.safe_load(files["tasks"])
    tasks["research"]["strategy"] = {"name": strategy} | (
        {"criteria": ["Cites lines."]} if strategy == "reflexion" else {}
    )
    play = cast(planner=plan(files=["north.md"], queries=["sold"]), researcher=pick("south yard lost"))

    def respond(received):
        if role(received) in ("planner", "researcher", "writer", "reviewer"):
            return play(received)
        if received.tools and received.body["messages"][-1]["role"] != "tool":
            return calls(("search_documents", {"query": "south storm damage", "limit": 1}))
        return thinker()(received)

    provider.respond = respond
    result = copydesk.run("Storms?", config=crew(**files | {"tasks": yaml.safe_dump(tasks, sort_keys=False)}))
    assert [each.file for each in result.report.citations] == ["south.md"]
