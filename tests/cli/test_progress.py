"""Progress, fed the events that a journal would give it."""

import io
import json
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from support.fake_provider import Failure
from support.fake_roles import cast, competent
from support.sample_report import journal_events

from copydesk.cli.progress import Progress
from copydesk.cli.terminal import say
from copydesk.runs.events import Note, TaskStarted
from copydesk.runs.step_name import StepName

ESCAPES = "[bold]\x1b]0;title\x07\x9b2J[/nope]"


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture
def terminal(monkeypatch):
    def attach():
        for name, value in {"TERM": "xterm", "COLUMNS": "100", "LINES": "24"}.items():
            monkeypatch.setenv(name, value)
        monkeypatch.setattr(sys, "stderr", Terminal())
        return sys.stderr

    return attach


def play(events, verbose=False, earlier=()):
    with Progress(verbose) as progress:
        progress.earlier(earlier)
        for event in events:
            progress(event)


def test_a_pipe_gets_plain_lines_on_stderr(capsys):
    play(journal_events())
    out, err = capsys.readouterr()
    assert out == ""
    assert "\x1b" not in err
    assert "received" not in err
    for line in ("plan: started, by planner", "Branches: waiting 1.0 s: rate limit", "Branches: review 1: 1 finding"):
        assert line in err
    assert err.endswith("1 unresolved (so far 3 calls, 3,600 tokens, $0.012)\n")


@pytest.mark.parametrize("by_agent", [False, True])
def test_verbose_shows_who_received_what(capsys, by_agent):
    events = journal_events()
    events[0].data["spec"]["agents"]["writer"] = {"verbose": by_agent}
    play(events, verbose=not by_agent)
    assert "write[2]: writer received plan (13 characters)" in capsys.readouterr().err


def test_a_resume_neither_repeats_nor_recounts_earlier_work(provider, cli):
    provider.respond = cast(reviewer=lambda received: Failure(401, "Incorrect API key provided."))
    assert "plan: started" in cli("--output", "run", "--concurrency", 1).err
    provider.respond = competent
    result = cli("resume", "run", "--json")
    spent = json.loads(result.out)["usage"]
    assert "plan" not in result.err
    assert "write[1] Results: review 1: approved" in result.err
    total = f"{spent['calls']} calls, {spent['prompt_tokens'] + spent['completion_tokens']:,} tokens"
    assert total in result.err.splitlines()[-1]


def test_one_unpriced_call_makes_the_cost_unknown(capsys):
    events = journal_events()
    events[2] = replace(events[2], cost_usd=None)
    play(events)
    assert capsys.readouterr().err.endswith("3,600 tokens, cost unknown)\n")


def test_nothing_is_printed_while_a_person_is_asked(capsys):
    with Progress(False) as progress:
        with progress.paused():
            progress(Note(id=1, text="Meanwhile."))
            assert capsys.readouterr().err == ""
        assert "Meanwhile." in capsys.readouterr().err


def test_500_tasks_from_many_threads_fit_the_screen(terminal):
    screen, call = terminal(), journal_events()[2]

    def work(number):
        progress(
            TaskStarted(id=1, step=StepName.of("write", number), task="write", agent="writer", title="A title " * 30)
        )
        progress(call)

    with Progress(False) as progress, ThreadPoolExecutor(8) as pool:
        progress(journal_events()[0])
        list(pool.map(work, range(500)))
    last_frame = screen.getvalue().rpartition("\x1b[?25h")[0].rpartition("\x1b[2K")[2]
    assert "500 running" in last_frame
    assert "500 calls, 600,000 tokens, $2.00" in last_frame
    assert last_frame.count("\n") < 24


@pytest.mark.parametrize("on_terminal", [False, True])
def test_escapes_and_markup_stay_text(capsys, terminal, on_terminal):
    screen = terminal() if on_terminal else None
    play(journal_events(ESCAPES))
    written = screen.getvalue() if screen else capsys.readouterr().err
    assert r"[bold]\x1b]0;title\x07\x9b2J[/nope]" in written
    assert not {"\x07", "\x9b"} & set(written)


def test_a_console_that_lacks_a_letter_does_not_end_the_program(monkeypatch):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), "cp1252"))
    say("cà phê sữa")
    assert sys.stdout.buffer.getvalue().decode("cp1252").strip() == r"cà phê s\u1eefa"


def test_no_table_is_drawn_over_the_embedded_models_download_bar(terminal):
    screen, (setup, start, call, *_) = terminal(), journal_events()
    setup.spec["agents"]["writer"]["llm"] = "embedded"
    call = replace(call, model="embedded")
    with Progress(False) as progress:
        progress(setup)
        progress(start)
        assert screen.getvalue().endswith("plan: started, by planner\n")
        progress(call)
        assert "1 running" in screen.getvalue()
