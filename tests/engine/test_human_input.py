"""A person's word during a run, and `refresh` after one."""

import shutil
from pathlib import Path

import pytest
from support import ROOT
from support.crew_builder import summary, tasks
from support.fake_provider import Failure, in_turn
from support.fake_roles import cast, competent, planner, role

import copydesk

KNOWLEDGE = ROOT / "knowledge"
WAITING = Path("out/waiting/plan.md")


class Scripted:
    def __init__(self, *answers):
        self.answers, self.seen = list(answers), []

    def review(self, subject, text):
        self.seen.append(text)
        return self.answers.pop(0)


def headings(run_dir):
    return [section["heading"] for section in summary(Path(run_dir))["report"]["sections"][1:]]


@pytest.mark.parametrize("process", ["sequential", "hierarchical"])
def test_without_a_terminal_the_outline_waits_in_a_file_and_resume_goes_on_from_it(provider, cli, process):
    provider.respond = competent
    stopped = cli("--approve-plan", "--output", "out", "--process", process)
    assert stopped.code == 3 and "copydesk resume out" in stopped.err and summary(Path("out"))["status"] == "waiting"
    assert {role(received) for received in provider.requests} <= {"planner", "manager"}
    edited = WAITING.read_text().replace("# Results", "# Money").replace("# Next quarter", "2. Customer survey")
    WAITING.write_bytes(edited.replace("\n", "\r\n").encode("utf-16"))
    assert cli("resume", "out").code == 0
    assert headings("out") == ["Money", "Problems and causes", "Customer survey"]
    assert sum(role(received) == "planner" for received in provider.requests) == 1


def test_a_comment_goes_to_the_planner_and_the_new_outline_waits_too(provider, cli):
    provider.respond = cast(planner=lambda r: {"sections": planner(r)["sections"][: 2 if "Just two." in r.text else 3]})
    cli("--approve-plan", "--output", "out")
    WAITING.write_text(WAITING.read_text() + "Just two.")
    assert [cli("resume", "out").code, cli("resume", "out").code] == [3, 0]
    assert headings("out") == ["Results", "Problems and causes"]


def test_an_edit_that_cannot_be_used_can_be_corrected(provider, cli):
    provider.respond = competent
    cli("--approve-plan", "--output", "out")
    WAITING.write_text("\n".join(f"# Heading {letter}" for letter in "abcdefghijklmn"))
    refused = cli("resume", "out")
    assert refused.code == 2 and "14 headings" in refused.err
    WAITING.write_text("# Suppliers\n# Customers")
    assert cli("resume", "out").code == 0 and headings("out")[0] == "Suppliers"


def test_human_input_takes_comments_and_edits(provider, crew):
    person = Scripted(copydesk.Answer(comment="Warmer."), copydesk.Answer(edited="Dearest all."))
    provider.respond = in_turn("To all.", "Dear all.", "Sent.")
    crew(tasks(a={"human_input": True}, b={}))
    copydesk.run(hooks=copydesk.Hooks(person=person))
    assert person.seen == ["To all.", "Dear all."]
    assert "Warmer." in provider.requests[1].text and "Dearest all." in provider.requests[2].text


@pytest.mark.parametrize("process", ["sequential", "hierarchical"])
def test_refresh_with_nothing_changed_makes_no_call(provider, cli, process):
    provider.respond = competent
    cli("--output", "first", "--process", process)
    provider.requests.clear()
    assert "Nothing changed." in cli("refresh", "first", "--output", "second").out
    assert cli("refresh", "second", "--output", "third").code == 0
    assert provider.requests == [] and summary(Path("third"))["usage"]["calls"] == 0
    assert Path("third/report.md").read_text() == Path("first/report.md").read_text()


def test_refresh_keeps_the_outline_and_pays_only_for_what_changed(provider):
    shutil.copytree(KNOWLEDGE, "knowledge")
    Path("knowledge/diary.md").write_text("Nothing came to pass. " * 3000)  # so that the folder is not shown whole
    files = ["q4*", "customer*", "q1*"]
    provider.respond = cast(
        planner=lambda r: {
            "sections": [each | {"files": [files[at]]} for at, each in enumerate(planner(r)["sections"])]
        }
    )
    first = copydesk.run()
    Path("knowledge/menu.md").write_text("Tea.")
    cited = first.report.citations[first.report.sections[-1].sentences[-1].citations[0] - 1]
    quote = cited.lines[0].text
    source, edited = Path("knowledge", cited.file), quote.replace(".", " (item 7).")
    source.write_text(source.read_text().replace(quote, edited))
    provider.requests.clear()
    second = copydesk.refresh(first.run_dir)
    assert 0 < len(provider.requests) < first.usage["calls"] - 3 and all(
        edited in received.text for received in provider.requests
    )
    assert "planner" not in map(role, provider.requests)
    assert any("added" in line and edited in line for line in second.summary["changes"])
    assert quote not in second.text and quote in first.path.read_text()


def test_all_that_waits_for_a_person_is_asked_at_once_each_in_its_own_file(provider, crew, cli):
    provider.respond = competent
    asked = {"human_input": True, "context": []}
    crew(
        tasks(
            **{"a.b": asked, "a b": asked},
            items={"output": "list", "context": []},
            each={"for_each": "items", **asked, "context": ["items"]},
        )
    )
    stopped = cli("--output", "out", "--concurrency", 1)
    files = list(Path("out/waiting").iterdir())
    assert stopped.code == 3 and len(files) == 5 and all(file.name in stopped.err for file in files)
    Path("out/waiting/a b.md").write_text("Mine.")
    assert cli("resume", "out").code == 0
    assert [Path(f"out/outputs/{name}.md").read_text() for name in ("a.b", "a b")] == ["Done.\n", "Mine.\n"]


def test_a_file_that_nobody_was_told_of_is_not_taken_as_accepted(provider, crew, cli):
    provider.respond = in_turn("A letter.", Failure(401), "Done.")
    crew(tasks(a={"human_input": True}, b={"context": []}))
    assert cli("--output", "out", "--concurrency", 1).code == 1 and Path("out/waiting/a.md").exists()
    assert [cli("resume", "out").code, cli("resume", "out").code] == [3, 0]


def test_a_run_moved_with_its_project_is_resumed_and_refreshed_there(provider, cli, monkeypatch, tmp_path):
    provider.respond = competent
    cli("init", "old")
    monkeypatch.chdir("old")
    assert cli("--output", "runs/a", "--max-tokens", 5000).code == 3
    monkeypatch.chdir((tmp_path / "old").rename(tmp_path / "new"))
    assert cli("resume", "runs/a", "--max-tokens", 100_000).code == 0
    assert "Nothing changed." in cli("refresh", "runs/a").out


def test_a_run_copied_with_its_project_does_not_silently_read_the_old_documents(provider, cli, monkeypatch, tmp_path):
    provider.respond = competent
    cli("init", "old")
    monkeypatch.chdir("old")
    cli("--output", "runs/a")
    monkeypatch.chdir(shutil.copytree(tmp_path / "old", tmp_path / "new"))
    Path("knowledge/q1-2027-plan.md").unlink()
    refused = cli("refresh", "runs/a")
    assert refused.code == 2 and "Choose one with --knowledge" in refused.err
    assert "Changed" in cli("refresh", "runs/a", "--knowledge", "knowledge").out


def test_a_waiting_file_that_was_emptied_or_is_no_text_is_named_and_a_rewrapped_one_is_read(provider, crew, cli):
    crew(tasks(a={"human_input": True}))
    cli("--output", "out")
    path = Path("out/waiting/a.md")
    written = path.read_text()
    for content in (b"", b"PK\3\4\0\0\0\1\2" * 50):
        path.write_bytes(content)
        refused = cli("resume", "out")
        assert refused.code == 2 and str(path) in refused.err
    path.write_text(written.replace("or change", "or\nchange").replace("===", "\\===") + "Warmer.")
    assert cli("resume", "out").code == 3 and "## a person's comment\nWarmer." in provider.requests[-1].text
