"""Runs, batches, lessons and YAML that a released version stored must keep opening."""

import csv
import shutil
from pathlib import Path

import pytest
from support.crew_builder import summary, task_of
from support.fake_roles import competent

import copydesk
from copydesk.runs.events import ModelCalled
from copydesk.runs.folder import open_journal
from copydesk.runs.lessons import Lessons

FORMAT_1 = Path(__file__).parent / "format1"


@pytest.fixture(autouse=True)
def project(provider):
    provider.respond = competent
    shutil.copytree(FORMAT_1, Path.cwd(), dirs_exist_ok=True)
    shutil.unpack_archive("stored.zip")


def test_a_finished_report_is_shown_whole(cli):
    shown = cli("show", "runs/finished-report").out
    assert "Status:   done" in shown
    assert "9 calls" in shown
    assert "A storm closed the north pier" in cli("show", "runs/finished-report", "--call", 1).out


def test_a_finished_report_is_refreshed_with_its_outline():
    Path("knowledge/results.md").write_text(Path("knowledge/results.md").read_text().replace("9 days", "12 days"))
    result = copydesk.refresh("runs/finished-report", knowledge="knowledge")
    assert result.outputs["plan"] == Path("runs/finished-report/outputs/plan.md").read_text().strip()
    assert any("removed" in change and "9 days" in change for change in result.summary["changes"])
    assert any("added" in change and "12 days" in change for change in result.summary["changes"])


def test_a_stopped_plain_crew_pays_only_for_its_last_task(provider):
    result = copydesk.resume("runs/stopped-crew", knowledge="knowledge")
    assert [task_of(request) for request in provider.requests] == ["letter"]
    assert result.outputs["facts"] == "Done before the stop."
    assert result.usage["calls"] == 9


def test_a_stopped_crew_with_a_manager_strategies_and_tools_pays_only_for_its_last_task(provider):
    result = copydesk.resume("runs/stopped-strategies", knowledge="knowledge")
    assert {task_of(request) for request in provider.requests} == {"letter"}
    assert result.outputs["memo"] == "The revised draft."


def test_a_stopped_crew_pays_nothing_again_when_its_tools_describe_the_folder_in_other_words(provider):
    Path("knowledge/new.csv").write_text("Pier,Boats\nNorth,4\nSouth,7\n")
    for run in ("stopped-crew", "stopped-strategies"):
        copydesk.resume(f"runs/{run}", knowledge="knowledge")
    assert {task_of(request) for request in provider.requests} == {"letter"}


def test_a_stopped_report_is_finished_and_says_which_steps_it_pays_for_again(provider):
    with open_journal(Path("runs/stopped-report")) as journal:
        paid = {call.step for call in journal.events(ModelCalled)}
    result = copydesk.resume("runs/stopped-report", knowledge="knowledge")
    assert {sentence.state for section in result.report.sections for sentence in section.sentences} == {"supported"}
    assert {citation.locator for citation in result.report.citations} >= {"line 5", "line 9"}
    assert "plan" in paid and sorted(result.summary["notes"]) == [
        f"'{step}' is paid for again, because its prompt has changed since the run stopped." for step in sorted(paid)
    ]


def test_a_stopped_report_whose_document_was_edited_cites_the_new_figure():
    Path("knowledge/results.md").write_text(Path("knowledge/results.md").read_text().replace("9 days", "12 days"))
    result = copydesk.resume("runs/stopped-report", knowledge="knowledge")
    assert "12 days" in result.text and "9 days" not in result.text
    assert any("(edited: results.md)" in note for note in result.summary["notes"])


def test_a_killed_batch_keeps_its_finished_row_and_finishes_the_rest(provider, cli):
    (finished,) = Path("runs/killed-batch").glob("how-did-revenue-do-*")
    before = summary(finished)
    assert cli("batch", "rows.csv", "--words", 200, "--output", "runs/killed-batch").code == 0
    with Path("runs/killed-batch/summary.csv").open(encoding="utf-8-sig") as file:
        assert [row["status"] for row in csv.DictReader(file)] == ["done"] * 3
    assert summary(finished) == before
    assert not [request for request in provider.requests if "How did revenue do?" in request.text]
    (half_done,) = Path("runs/killed-batch").glob("what-did-the-storm-*")
    assert any("'plan' is paid for again" in note for note in summary(half_done)["notes"])


def test_lessons_are_listed(cli):
    path = Lessons(Path("learner")).path
    path.parent.mkdir(parents=True)
    shutil.copy("lessons.sqlite", path)
    assert "+1  Always state the price." in cli("lessons", "--config", "learner").out


@pytest.mark.parametrize("process", ["sequential", "hierarchical"])
def test_the_default_crew_still_writes_a_report(process):
    report = copydesk.run("What did the storm cost?", config="config", process=process).report
    cited = [line.text for citation in report.citations for line in citation.lines]
    assert "The delay cost $120,000 and brought 41 complaints." in cited
