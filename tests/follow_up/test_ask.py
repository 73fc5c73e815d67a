"""`copydesk ask`: a further question, answered from a finished run."""

import shutil
from pathlib import Path

import pytest
from support.crew_builder import echo, summary, tasks
from support.fake_follow_up import asker, play, roles, snapshot
from support.fake_provider import Failure
from support.fake_roles import context, lines, reviewer, sentence
from support.office_folder import pick, plan, save, save_long_reports

import copydesk

FIRST = "How many boats did the north yard sell?"
SOUTH = asker("How many boats did the south yard sell?", "south yard sold", title="Boats of the south yard")


def cited(result):
    return [(citation.file, citation.quote) for citation in result.report.citations]


@pytest.fixture
def first(provider):
    save_long_reports()
    play(provider, planner=plan(files=["north.md"], queries=["sold boats"]), researcher=pick("north yard sold"))
    run_dir = copydesk.run(FIRST, output="runs/first").run_dir
    assert roles(provider) == ["planner", "researcher", "writer", "reviewer"]
    return run_dir


def test_a_follow_up_takes_a_call_fewer_and_leaves_a_read_only_run_as_it_was(provider, first, cli):
    before = snapshot(first)
    first.chmod(0o555)
    play(provider, asker=SOUTH)
    shown = cli("ask", first, "And the other one?", "--output", "runs/second", "--format", "docx")
    first.chmod(0o755)
    assert shown.code == 0 and "south yard sold 52 boats" in shown.out
    assert roles(provider) == ["asker", "writer", "reviewer"]
    asked, written, _ = provider.requests
    assert FIRST in asked.text and "north yard sold 41 boats" in context(asked, "the conversation")[0]
    assert "And the other one?" in written.text and "How many boats did the south yard sell?" in written.text
    assert FIRST not in written.text
    saved = summary(Path("runs/second"))
    assert [saved[key] for key in ("kind", "earlier", "request")] == ["ask", "first", "And the other one?"]
    assert saved["report"]["title"] == "Boats of the south yard" and saved["usage"]["calls"] == 3
    assert [section["heading"] for section in saved["report"]["sections"]] == [""]
    assert Path("runs/second/report.docx").exists() and snapshot(first) == before


def test_what_the_first_look_lacks_is_researched_and_joined_to_the_earlier_evidence(provider, first):
    section = {"heading": "Roof", "question": "Roof?", "files": ["west.md"], "queries": ["storm roof"]}
    play(provider, asker=asker("Both?", "north yard sold", sections=[section]), researcher=pick("west yard lost"))
    result = copydesk.ask(first, "And what happened out west?")
    assert roles(provider) == ["asker", "researcher", "writer", "reviewer"]
    assert [file for file, _ in cited(result)] == ["north.md", "west.md"]


def test_a_chain_keeps_its_conversation_when_its_first_run_is_deleted(provider, first):
    play(provider, asker=SOUTH)
    second = copydesk.ask(first, "more")
    shutil.rmtree(first)
    play(provider, asker=asker("How many did the west yard sell?", "west yard sold"))
    third = copydesk.start_ask(second.run_dir, "And the third?").result(60)
    said = context(provider.requests[0], "the conversation")[0]
    assert said.index(FIRST) < said.index("41 boats") < said.index("User: more") < said.index("52 boats")
    assert "The user's question: And the third?" in provider.requests[1].text
    assert cited(third) == [("west.md", "The west yard sold 63 boats.")]


@pytest.mark.parametrize("now", [None, "The north yard sold 44 boats."])
def test_a_line_that_changed_or_went_is_not_cited(provider, first, now):
    Path("knowledge/north.md").unlink()
    if now:
        save("north.md", now)
    play(provider, asker=asker("Were 41 boats sold?", "north yard sold"), researcher=pick("north yard sold"))
    result = copydesk.ask(first, "Are you sure?")
    assert not any("41 boats" in line for received in provider.requests for line in lines(received).values())
    assert cited(result) == ([("north.md", now)] if now else []) and "41 boats." not in result.text
    assert any("documents have changed" in note for note in result.summary["notes"])


def test_a_figure_that_the_planner_writes_into_the_question_proves_nothing(provider, first):
    def writer(received):
        return {"sentences": [sentence("The south yard sold 987 boats.", *lines(received))]}

    credulous = {"reviewer": lambda received: reviewer(received, lambda text, cited: "987" in text)}
    play(provider, asker=asker("Did the south yard sell 987 boats?", "south yard sold"), writer=writer, **credulous)
    assert "987" not in copydesk.ask(first, "And the other one?").text


def test_a_reviewer_who_passes_the_decoy_leaves_only_quotations(provider, first):
    play(provider, asker=SOUTH, reviewer=lambda received: reviewer(received, lambda text, cited: True))
    report = copydesk.ask(first, "And the other one?").report
    assert report.outcome == "untrusted" and not report.title
    assert [each.text for each in report.sections[0].sentences] == ["The south yard sold 52 boats."]


def test_a_planner_with_no_usable_reply_costs_only_its_step(provider, first):
    play(provider, asker=lambda received: "Hm.", researcher=pick("south yard sold"))
    assert cited(copydesk.ask(first, "And the south yard?")) == [("south.md", "The south yard sold 52 boats.")]


def test_a_follow_up_is_held_by_limits_then_resumed_alone_and_refreshed(provider, first):
    play(provider, asker=SOUTH)
    with pytest.raises(copydesk.LimitReached):
        copydesk.ask(first, "And the other one?", max_cost=0.0001)
    play(provider, asker=SOUTH, reviewer=lambda received: Failure(401))
    with pytest.raises(copydesk.ProviderError) as stop:
        copydesk.ask(first, "And the other one?")
    assert not (stop.value.run_dir / "report.md").exists()
    shutil.rmtree(first)
    play(provider, asker=SOUTH)
    resumed = copydesk.resume(stop.value.run_dir)
    assert roles(provider) == ["reviewer"]
    assert copydesk.refresh(resumed.run_dir).summary["changes"] == [] and roles(provider) == ["reviewer"]
    save("south.md", Path("knowledge/south.md").read_text().replace("52", "57"))
    refreshed = copydesk.refresh(resumed.run_dir)
    assert "57 boats" in refreshed.text
    assert [refreshed.summary[key] for key in ("kind", "refreshes")] == ["ask", resumed.run_dir.name]


def test_a_digest_is_followed_up_with_no_call(provider, cli):
    for name, staff, sales in (("Acme", 12, 410), ("Bolt", 30, 520)):
        save(
            f"{name}.md",
            f"# {name}\n\n{name} has a staff of {staff} in all.\n\nThe revenue of {name} was ${sales} last year.",
        )
    first = copydesk.run("What was the revenue of Acme?", quotes_only=True, words=50).run_dir
    provider.requests.clear()
    result = copydesk.ask(first, "And Bolt?")
    assert result.report.digest and result.report.sections[0].sentences[0].text.startswith("The revenue of Bolt")
    assert "Acme" not in result.text and not result.report.sections[0].heading
    assert copydesk.ask(result.run_dir, "What about zebras?").report.outcome == "no_match"
    refused = cli("revise", first, "Shorter")
    assert refused.code == 2 and "--model local" in refused.err and not provider.requests


@pytest.mark.parametrize("process", ["sequential", "hierarchical"])
def test_a_crew_with_no_planner_and_no_review_is_followed_up_by_its_own_agents(provider, crew, process):
    save_long_reports()
    wanted = {"find": {"output": "evidence"}, "say": {"output": "sentences", "agent": "editor"}, "boast": {}}
    wanted["plan"] = {"output": "report", "context": ["say"], "agent": None}
    play(provider, researcher=pick("north yard sold"))
    first = copydesk.run(FIRST, config=crew(tasks(**wanted)), knowledge="knowledge", process=process)
    play(provider, asker=SOUTH)
    result = copydesk.ask(first.run_dir, "And the other one?")
    assert roles(provider) == ["asker", "writer"] and "Editor" in provider.requests[1].system
    assert not result.report.reviewed and "52 boats" in result.text


def test_what_cannot_be_followed_up_is_refused_before_a_folder_is_made(provider, first, crew, cli):
    play(provider, author=echo)
    plain = copydesk.run(config=crew(tasks(a={})), output="plain").run_dir
    shutil.rmtree("config")
    Path("memo.md").write_text("The north yard sold 41 boats.")
    checked = copydesk.verify("memo.md", output="checked").run_dir
    with pytest.raises(copydesk.LimitReached) as stop:
        copydesk.run(max_cost=0.0001, output="stopped")
    provider.requests.clear()
    for args, words in [
        ((plain, "Why?"), "no cited report"),
        ((checked, "Why?"), "checked a document"),
        ((stop.value.run_dir, "Why?"), "copydesk resume"),
        (("knowledge", "Why?"), "not a run's folder"),
        ((first, " ? "), "is empty"),
        ((first, "why " * 2000), "within 4,000"),
        ((first, "Why?", "--output", first / "more"), "inside the earlier run"),
    ]:
        for command in ("ask", "revise"):
            refused = cli(command, *args)
            assert refused.code == 2 and words in refused.err
    assert not provider.requests and list(Path("runs").iterdir()) == [Path("runs/first")]
