"""`copydesk show`, on real runs against the fake provider."""

from pathlib import Path

import pytest
from support.fake_provider import calls, in_turn
from support.fake_roles import cast, competent, lines, role, sentence, writer

LIE = "Every branch beat its target easily."
TASKS = """
sum:
  description: Add two and two.
  expected_output: A number.
  agent: writer
  tools: [calculator]
"""


def lying_writer(received):
    return {"sentences": [*writer(received)["sentences"], sentence(LIE, next(iter(lines(received))))]}


def stubborn_reviser(received):
    same = sentence(LIE, next(iter(lines(received))))
    return {"fixes": [{"finding": 1, "how": "Kept it.", "sentences": [same]}]}


@pytest.fixture
def small_run(provider, cli, crew):
    provider.respond = in_turn(
        calls(("calculator", {"expression": "2 + 2"})), "[red]Four\x1b[2J " + "long " * 99 + "end"
    )
    assert cli("--config", crew(TASKS), "--output", "run").code == 0


def test_a_report_run_shows_its_tasks_in_order_with_what_was_removed_and_the_cost(provider, cli):
    provider.respond = cast(writer=lying_writer, reviser=stubborn_reviser)
    assert cli("--output", "run").code == 0
    shown = cli("show", "run").out
    tasks = [line.split()[0].rstrip(":") for line in shown.splitlines() if ": done in" in line]
    assert tasks == ["plan", *(f"{task}[{n}]" for task in ("research", "write") for n in (1, 2, 3)), "answer", "report"]
    assert f"Spent:    {len(provider.requests)} calls" in shown
    assert "review 1: 1 finding" in shown
    assert f"Results: {LIE}\n    Why: " in shown.partition("Removed sentences")[2]
    assert all(f"Cost by {what}" in shown for what in ("agent", "task", "model"))
    assert LIE not in Path("run/report.md").read_text(encoding="utf-8")
    assert LIE not in Path("run/report.html").read_text(encoding="utf-8")

    one_turn = cli("show", "run", "--step", "write[2]/review 1").out
    assert "reviewer received" in one_turn
    assert "revision 1" not in one_turn


def test_a_managers_delegations_are_shown(provider, cli, crew):
    provider.respond = competent
    tasks = "greet:\n  description: Say hello.\n  expected_output: A line.\n"
    assert cli("--config", crew(tasks), "--process", "hierarchical", "--output", "run").code == 0
    assert "manager" in map(role, provider.requests)
    assert "delegates to writer: Keep to the evidence." in cli("show", "run").out


def test_one_call_shows_the_prompt_that_was_sent_and_the_reply_as_text(small_run, provider, cli):
    shown = cli("show", "run", "--call", 2).out
    assert all(
        message["content"] in shown for message in provider.requests[1].body["messages"] if message.get("content")
    )
    assert 'calls calculator {"expression": "2 + 2"}' in shown
    assert "--- reply ---\n[red]Four\\x1b[2J" in shown
    assert cli("show", "run", "--step", "sum").out.endswith("long end\n")


def test_a_killed_run_has_only_its_journal(small_run, cli):
    Path("run/run.json").unlink()
    shown = cli("show", "run").out
    assert "copydesk resume" in shown
    assert 'tool calculator {"expression": "2 + 2"}\n    4' in shown


def test_a_wrong_call_or_step_names_the_right_ones(small_run, cli):
    for option, fix in [(["--call", 3], "from 1 to 2"), (["--call", 0], "from 1 to 2"), (["--step", "su"], "are: sum")]:
        result = cli("show", "run", *option)
        assert (result.code, result.out) == (2, "")
        assert fix in result.err


def test_a_wrong_folder_is_refused_and_left_alone(cli, tmp_path):
    result = cli("show", tmp_path)
    assert result.code == 2
    assert "is not a run's folder" in result.err
    assert list(tmp_path.iterdir()) == []
