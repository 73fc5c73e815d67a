"""However a run ends, `resume` finishes it, and nothing finished is done again."""

import json
import os
import random
import signal
import threading
import time
from pathlib import Path

import pytest
from support import child_process
from support.crew_builder import summary
from support.fake_provider import Answer, Failure, Stall, calls
from support.fake_roles import cast, sentence, writer
from support.fault_helpers import asked, chain, healthy, output, second_gets

import copydesk
from copydesk.runs.events import ModelCalled
from copydesk.runs.journal import Journal

PROCESSES = ["sequential", "hierarchical"]
POST = '''
def post(text: str) -> str:
    """Post a letter."""
    with open("posted.txt", "a") as file:
        file.write(text)
    return "Posted."
'''


@pytest.fixture
def stalled(provider):
    """Starts a real process, and returns it when the second task waits on its model, after any replies given."""
    processes = []

    def start(*args, after=()):
        waiting = threading.Event()
        provider.respond = second_gets(*after, lambda received: waiting.set() or Stall())
        processes.append(child_process.start(*args))
        while not waiting.wait(0.05):
            assert processes[-1].is_alive(), Path("child.log").read_text()
        provider.respond = healthy
        return processes[-1]

    yield start
    for process in processes:
        process.kill()


@pytest.mark.parametrize("process", PROCESSES)
def test_after_kill_9_no_call_and_no_tool_action_is_repeated(cli, crew, provider, stalled, process):
    config = crew(chain("tools: [post]"), crew="tools: {post: {function: 'letters:post', side_effects: true}}")
    (config / "letters.py").write_text(POST)
    before = [calls(("post", {"text": "Dear all"})), Answer("It was ", "length")]
    running = stalled("--config", config, "--output", "out", "--process", process, "--allow-side-effects", after=before)
    running.kill()
    running.join()
    (config / "tasks.yaml").unlink()
    assert cli("resume", "out").code == 0
    assert output("second") == "It was Finished TWO." and Path("posted.txt").read_text() == "Dear all"
    assert (len(asked(provider, "ONE")), len(asked(provider, "TWO"))) == (1, 4)
    assert summary()["usage"]["calls"] == len(provider.requests) - 1


@pytest.mark.parametrize(
    ("process", "number"),
    [("sequential", signal.SIGINT), ("hierarchical", signal.SIGINT), ("sequential", signal.SIGTERM)],
)
def test_one_ctrl_c_ends_a_stalled_run_with_its_work_saved(cli, crew, provider, stalled, process, number):
    running = stalled("--config", crew(chain()), "--output", "out", "--process", process)
    os.kill(running.pid, number)
    running.join(20)
    log = Path("child.log").read_text()
    assert running.exitcode == 130 and "copydesk resume out" in log and "Traceback" not in log
    assert summary()["status"] == "interrupted" and output("first") == "Finished ONE."
    assert cli("resume", "out").code == 0 and len(asked(provider, "ONE")) == 1


def test_a_run_in_progress_can_be_neither_resumed_nor_overwritten(cli, crew, provider, stalled):
    config = crew(chain())
    provider.respond = second_gets(Failure(401))
    cli("--config", config, "--output", "out")
    stalled("resume", "out")
    sent = len(provider.requests)
    again, over = cli("resume", "out"), cli("--config", config, "--output", "out")
    assert again.code == over.code == 2 and len(provider.requests) == sent
    assert "Another process" in again.err and "never overwrites" in over.err


def test_two_runs_in_one_folder_do_not_meet(crew, provider):
    config = crew("only: {description: 'Say {topic}.', expected_output: A word., agent: writer}")
    both = threading.Barrier(2, timeout=60)
    provider.respond = lambda received: (both.wait(), "tea" if "Say tea" in received.text else "TEA")[1]
    for process in [child_process.start("--config", config, "--topic", topic) for topic in ("tea", "TEA")]:
        process.join(60)
    assert {path.read_text() for path in Path("runs").glob("*/report.md")} == {"tea\n", "TEA\n"}


def test_a_full_disk_gets_a_clear_error_and_loses_only_the_last_reply(cli, crew, provider):
    provider.respond = second_gets(
        Answer("Done.", fields={"tool_calls": calls(("x", "y" * 900_000)).fields["tool_calls"]})
    )
    running = child_process.start("--config", crew(chain()), "--output", "out", largest_file=600_000)
    running.join(60)
    log = Path("child.log").read_text()
    assert running.exitcode == 1 and "disk has space" in log and "Traceback" not in log
    provider.respond = healthy
    assert cli("resume", "out").code == 0 and len(asked(provider, "ONE")) == 1


def test_resuming_with_another_model_keeps_what_the_first_one_did(cli, crew, provider):
    provider.respond = second_gets(Failure(402))
    cli("--config", crew(chain()), "--output", "out")
    provider.respond = healthy
    assert cli("resume", "out", "--model", "openai/gpt-4.1-mini").code == 0
    assert [received.model for received in provider.requests] == ["gpt-4.1"] * 2 + ["gpt-4.1-mini"] * 2


def test_one_resume_asks_again_for_every_task_that_failed(cli, crew, provider):
    task = "{description: List., expected_output: A list., agent: writer, context: [], output: list}"
    provider.respond = lambda received: "No."
    assert cli("--config", crew(f"a: {task}\nb: {task}"), "--output", "out").code == 1
    provider.respond = lambda received: {"items": ["x"]}
    assert cli("resume", "out").code == 0


def careless_writer(received):
    """One false sentence in each draft, so that the run has revisions too."""
    draft = writer(received)
    draft["sentences"].append(sentence("Penguins run the firm.", *draft["sentences"][0]["cites"]))
    return draft


def prompt_of(messages):
    return json.dumps(messages, sort_keys=True)


@pytest.mark.parametrize(("seed", "process"), list(enumerate(PROCESSES)))
def test_a_run_killed_at_random_points_ends_in_the_same_report(provider, seed, process):
    chance, play = random.Random(seed), cast(writer=careless_writer)
    provider.respond = play
    clean = copydesk.run(process=process, output="clean")
    assert "Penguins" in "".join(received.text for received in provider.requests)

    arrived = threading.Semaphore(0)
    provider.respond = lambda received: arrived.release() or play(received)
    command, finished, kills = ["--process", process, "--output", "out"], set(), 0
    while not Path("out/run.json").exists() or summary()["status"] != "done":
        provider.requests.clear()
        running = child_process.start(*command)
        for _ in range(chance.randint(1, clean.usage["calls"] // 2)):
            while running.is_alive() and not arrived.acquire(timeout=0.02):
                pass
        time.sleep(chance.uniform(0, 0.03))
        running.kill()
        running.join()
        assert running.exitcode in (0, -signal.SIGKILL), Path("child.log").read_text()
        sent = [prompt_of(received.body["messages"]) for received in provider.requests]
        assert not finished.intersection(sent)
        with Journal(Path("out")) as journal:
            finished = {prompt_of(call.messages) for call in journal.events(ModelCalled)}
        command, kills = ["resume", "out"], kills + bool(running.exitcode)

    assert kills >= 2 and len(finished) == clean.usage["calls"] == summary()["usage"]["calls"]
    assert Path("out/report.md").read_text() == clean.path.read_text()
