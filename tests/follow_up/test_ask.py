"""`copydesk ask`: a further question, answered from a finished run."""

import shutil
from pathlib import Path

import pytest
from support import ROOT
from support.crew_builder import echo, summary, tasks
from support.fake_follow_up import asker, play, roles, snapshot
from support.fake_provider import Failure
from support.fake_roles import context, lines, paraphrase, reviewer, sentence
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


WEST = {"heading": "Roof", "question": "Roof?", "files": ["west.md"], "queries": ["storm roof", "nothing of note"]}


def say(*words, **more):
    """A writer who restates the lines that have any of the words."""

    def reply(received):
        wanted = [line for line in lines(received).items() if any(each in line[1] for each in words)]
        return {"sentences": [paraphrase(*line) for line in wanted]} | more

    return reply


def test_a_further_search_goes_straight_to_the_writer_and_only_its_lines_to_the_reviewer(provider, first):
    both = asker("Both?", "north yard sold", sections=[WEST])
    play(provider, asker=both, writer=say("north yard sold", "west yard lost", missing=["Who mended it?"]))
    result = copydesk.ask(first, "And what happened out west?")
    assert roles(provider) == ["asker", "writer", "reviewer"]
    assert sorted(file for file, _ in cited(result)) == ["north.md", "west.md"]
    assert ["nothing of note came" in each.text for each in provider.requests[1:]] == [True, False]
    assert result.report.not_found == ["Who mended it?"] and "a search of 1 of the 3 documents" in result.text
    assert all(each.state == "supported" for each in result.report.sections[0].sentences)
    copydesk.refresh(result.run_dir)
    assert len(provider.requests) == 3


def test_the_writer_can_look_further_as_a_researcher_would(provider, first):
    def writer(received):
        if context(received, "your requests"):
            return say("west yard lost", "south yard hired")(received)
        return {"requests": [{"kind": "section", "text": "Staff", "files": ["south.md"]}], "sentences": []}

    play(provider, asker=asker("Both?", sections=[WEST]), writer=writer)
    result = copydesk.ask(first, "And the others?")
    assert roles(provider) == ["asker", "writer", "writer", "reviewer"]
    assert sorted(file for file, _ in cited(result)) == ["south.md", "west.md"]


def test_what_is_written_from_a_search_is_checked_and_corrected(provider, first):
    def writer(received):
        return {"sentences": [sentence("The west yard lost 9 roofs.", *pick("west yard lost")(received)["picks"])]}

    play(provider, asker=asker("West?", sections=[WEST]), writer=writer)
    result = copydesk.ask(first, "And out west?")
    assert "9 roofs" not in result.text and "west yard lost its roof" in result.text and "reviser" in roles(provider)


def test_a_writer_with_no_usable_reply_leaves_the_lines_that_match_best(provider, first):
    play(provider, asker=asker("West?", sections=[WEST | {"queries": ["storm roof"]}]), writer=lambda received: "Hm.")
    report = copydesk.ask(first, "And out west?").report
    assert report.sections[0].quotes_only and any("west yard lost" in each.quote for each in report.citations)


def test_a_researcher_with_tools_is_still_sent_and_sees_the_planners_picks(provider):
    save_long_reports()
    shutil.copytree(ROOT / "config", "config")
    tasks = Path("config/tasks.yaml")
    tasks.write_text(tasks.read_text().replace("  output: evidence", "  output: evidence\n  tools: [calculator]"))
    play(provider, planner=plan(files=["north.md"], queries=["sold boats"]), researcher=pick("north yard sold"))
    first = copydesk.run(FIRST).run_dir
    play(provider, asker=asker("Both?", "north yard sold", sections=[WEST]), researcher=pick("west yard lost"))
    result = copydesk.ask(first, "And what happened out west?")
    assert roles(provider) == ["asker", "researcher", "writer", "reviewer"]
    assert "north yard sold 41" in context(provider.requests[1], "lines that the writer has")[0]
    assert [file for file, _ in cited(result)] == ["north.md", "west.md"]


@pytest.mark.parametrize(("column", "between"), [("Sales", []), ("Takings", ["researcher"])])
def test_the_planner_queries_a_table_itself_and_a_wrong_query_goes_to_the_researcher(provider, column, between):
    def total(shop):
        request = {"kind": "sql", "text": f"SELECT SUM(Sales) FROM sales WHERE Shop = '{shop}'"}
        return lambda received: {"picks": [], "requests": [request]}

    save("sales.csv", "Shop,Sales\n" + "".join(f"{'Quay' if n % 3 else 'Hill'},{n}\n" for n in range(3000)))
    play(provider, planner=plan(method="query"), researcher=total("Quay"))
    first = copydesk.run("What did Quay sell?").run_dir
    sql = [f"SELECT SUM({column}) FROM sales WHERE Shop = 'Hill'"]
    play(provider, asker=asker("What did Hill sell?", sql=sql), researcher=total("Hill"))
    result = copydesk.ask(first, "And the other shop?")
    assert roles(provider) == ["asker", *between, "writer", "reviewer"]
    assert "SUM(Sales): 1498500" in result.text and "2,000 of" not in result.text
    assert [(each.method, each.seen) for each in result.report.coverage] == [("query", 1000)]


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
    play(provider, asker=asker("Were 41 boats sold?", "north yard sold"), writer=say("north yard sold"))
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
    play(provider, asker=lambda received: "Hm.", writer=say("south yard sold"))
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
