"""A resume after the documents changed searches again, says so, and pays only for what that touches."""

from pathlib import Path, PureWindowsPath

import pytest
from support.crew_builder import tasks
from support.fake_provider import Failure, calls
from support.fake_roles import cast, context, lines, role
from support.office_folder import (
    by_role,
    extractor,
    plan,
    save,
    save_contracts,
    save_long_reports,
    selection,
    trusting_reviewer,
)

import copydesk
from copydesk.runs.journal import to_sqlite_uri

NORTH = Path("knowledge/north.md")


def refused(received):
    return Failure(401, "Incorrect API key provided.", "invalid_request_error")


def two_yards(received):
    yards = ("north", "south")
    return {"sections": [{"heading": y, "question": y, "files": [f"{y}.md"], "queries": ["boats sold"]} for y in yards]}


def own_yard(received):
    yard = context(received, "plan")[0].split()[0]
    return {"picks": [id for id, line in lines(received).items() if f"{yard} yard sold" in line]}


def resume(provider):
    provider.requests.clear()
    return copydesk.resume("out")


def told(result):
    return [note for note in result.summary["notes"] if "documents have changed" in note]


@pytest.mark.parametrize(
    ("change", "said", "cited"),
    [
        (lambda: NORTH.write_text(NORTH.read_text().replace("41", "47")), "edited: north.md", {"north.md": "47"}),
        (NORTH.unlink, "deleted: north.md", {}),
        (lambda: NORTH.rename("knowledge/n.md"), "renamed: north.md to n.md", {"n.md": "41"}),
        (lambda: save("z.txt", "The north yard sold 44 boats."), "added: z.txt", {"north.md": "41", "z.txt": "44"}),
    ],
)
def test_a_stopped_report_cites_the_documents_as_they_are_now(provider, change, said, cited):
    save_long_reports()
    provider.respond = cast(planner=two_yards, researcher=own_yard, reviewer=refused)
    with pytest.raises(copydesk.ProviderError):
        copydesk.run("Boats?", output="out", concurrency=1)
    change()
    provider.respond = cast(planner=two_yards, researcher=own_yard)
    result = resume(provider)
    found = {each.file: each.quote.split()[-2] for each in result.report.citations}
    assert found == cited | {"south.md": "52"}
    assert len(told(result)) == 1 and f"({said})" in told(result)[0] and not by_role(provider, "planner")
    assert len(told(resume(provider))) == 1 and not provider.requests


def test_a_change_that_no_step_saw_costs_nothing_and_no_change_is_not_mentioned(provider):
    save_long_reports()
    save("menu.txt", "Tea.")
    provider.respond = cast(planner=two_yards, researcher=own_yard)
    first = copydesk.run("Boats?", output="out")
    NORTH.write_text(NORTH.read_text())
    assert not told(resume(provider)) and not provider.requests
    save("menu.txt", "Coffee.")
    result = resume(provider)
    assert told(result) and not provider.requests and result.text == first.text


def test_a_query_is_run_again_and_the_run_shows_the_new_result(provider, cli):
    save("sales.csv", "Shop,Sales\nQuay,5\nHill,7\n")
    sql = {"picks": [], "requests": [{"kind": "sql", "text": "SELECT SUM(Sales) FROM sales"}]}
    provider.respond = cast(planner=plan(method="query"), researcher=lambda received: sql)
    assert "12" in copydesk.run("Sales?", output="out").text
    save("sales.csv", "Shop,Sales\nQuay,5\nHill,900\n")
    assert "905" in resume(provider).text
    assert "905" in Path("out/outputs/research[1].md").read_text() and cli("show", "out").code == 0


def test_each_asks_again_only_about_the_documents_that_changed(provider):
    save_contracts(60)
    provider.respond = cast(
        planner=plan(method="each", files=["contracts/"], columns=[{"name": "Fee", "question": "?", "type": "number"}]),
        extractor=extractor,
        selector=lambda received: {"selections": [selection(list_rows=False)]},
        reviewer=trusting_reviewer,
    )
    copydesk.run("Fees?", output="out", words=50)
    save("contracts/a.txt", "The fee is $5.")
    Path("knowledge/contracts/firm59.txt").unlink()
    assert "values 60; lowest 5; highest 6800" in resume(provider).outputs["research[1]"]
    assert sorted(len(context(each, "doc")) for each in by_role(provider, "extractor")) == [1, 27]


def test_a_new_file_joins_a_section_that_named_all_of_its_folder(provider):
    save_contracts(2)
    save_long_reports()
    provider.respond = cast(planner=plan(files=["contracts/firm00.txt", "contracts/firm01.txt"]))
    copydesk.run("Fees?", output="out")
    save("contracts/new.txt", "Nothing alike.")
    save("other.txt", "Unrelated.")
    resume(provider)
    assert "Nothing alike" in provider.requests[0].text and "Unrelated" not in provider.requests[0].text


def test_sources_tools_and_callbacks_follow_the_documents(provider, crew):
    save("a.txt", "The fee is 12.")
    config = crew(
        tasks(
            handed={"sources": 2, "context": [], "callback": "hooks:log"},
            looked={"tools": ["search_documents"], "context": []},
            apart={"context": [], "callback": "hooks:log"},
        )
    )
    (config / "hooks.py").write_text("def log(out):\n    with open('log', 'a') as f:\n        f.write(out.raw)\n")

    def respond(received):
        if received.tools and received.body["messages"][-1]["role"] != "tool":
            return calls(("search_documents", {"query": "fee"}))
        return next((fee for fee in ("12", "15") if f"fee is {fee}" in received.text), "-")

    provider.respond = respond
    copydesk.run("fee", config=config, output="out")
    save("a.txt", "The fee is 15.")
    assert resume(provider).outputs == {"handed": "15", "looked": "15", "apart": "-"} and len(provider.requests) == 2
    assert Path("log").read_text() in ("12-15", "-1215")


def test_of_a_task_for_each_document_only_the_moved_item_is_done_again(provider, crew):
    save_contracts(5)
    provider.respond = lambda received: received.text.split("\n> ")[1]
    copydesk.run(config=crew(tasks(summary={"for_each": "documents"})), output="out")
    Path("knowledge/contracts/firm00.txt").unlink()
    assert "firm00" not in resume(provider).text and len(provider.requests) == 1
    assert len(list(Path("out/outputs").glob("summary*"))) == 4


def test_verify_checks_against_the_documents_as_they_are_now(provider):
    save("sales.md", "Revenue was 1,500 million in March.")
    Path("memo.md").write_text("Revenue was 1,500 million in March.")
    provider.respond = cast()
    assert [each.state for each in copydesk.verify("memo.md", output="out").rulings] == ["quoted"]
    save("sales.md", "Revenue was 1,700 million in March.")
    assert [each.state for each in resume(provider).rulings] == ["failed"]


def test_a_planner_who_was_never_asked_sees_the_new_catalogue(provider):
    save("old.txt", "Tea.")
    provider.respond = refused
    with pytest.raises(copydesk.ProviderError):
        copydesk.run("Boats?", output="out")
    Path("knowledge/old.txt").rename("knowledge/new.txt")
    provider.respond = cast()
    resume(provider)
    assert role(asked := provider.requests[0]) == "planner" and "new.txt" in asked.text and "old.txt" not in asked.text


def test_a_windows_share_is_named_as_sqlite_wants_it():
    assert to_sqlite_uri(PureWindowsPath(r"\\server\share\a b")) == "file:////server/share/a%20b"
    assert to_sqlite_uri(PureWindowsPath(r"C:\runs")) == "file:///C:/runs"
