"""`python -m src.main` from a cold start, where LiteLLM runs in a second process."""

import os
import select
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from support import ROOT
from support.crew_builder import summary, tasks
from support.fake_provider import Failure, Stall, in_turn


def start(*args):
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    command = [sys.executable, "-m", "src.main", "--output", "out", *args]
    return subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def test_replies_faults_and_abandoned_calls_all_cross_between_the_processes(provider, crew):
    provider.respond = in_turn(Failure(429, "Slow down", headers={"Retry-After": 0}), Stall(), "Xin chào.")
    crew(tasks(a={}), crew="models: {m: {model: openai/gpt-4.1, call_timeout: 2}}")
    process = start("--model", "m")
    _, errors = process.communicate(timeout=120)
    assert process.returncode == 0, errors
    assert Path("out/report.md").read_text(encoding="utf-8") == "Xin chào.\n"
    assert len(provider.requests) == 3 and summary(Path("out"))["usage"]["cost_usd"] > 0


@pytest.mark.skipif(sys.platform != "linux" or os.cpu_count() == 1, reason="needs /proc and two cores")
@pytest.mark.parametrize("victim", ["command", "litellm"])
def test_neither_process_hangs_on_when_the_other_is_killed(provider, crew, victim):
    asked = threading.Event()
    provider.respond = lambda received: (asked.set(), Stall())[1]
    crew(tasks(a={}))
    process = start()
    assert asked.wait(120)
    (litellm,) = map(int, Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split())
    handle = os.pidfd_open(litellm)
    os.kill(litellm if victim == "litellm" else process.pid, signal.SIGKILL)
    _, errors = process.communicate(timeout=30)
    assert select.select([handle], [], [], 30)[0]
    if victim == "litellm":
        assert process.returncode == 1 and "copydesk resume out" in errors and "Traceback" not in errors


def test_a_first_kickoff_does_not_offer_to_upload_traces(provider, crew, tmp_path):
    provider.respond = in_turn("Done.")
    crew(tasks(a={}))
    program = "from copydesk.crew import CopydeskCrew; print(CopydeskCrew().crew().kickoff().raw)"
    newcomer = os.environ | {"CREWAI_STORAGE_DIR": str(tmp_path / "crewai")}
    ended = subprocess.run([sys.executable, "-c", program], env=newcomer, capture_output=True, text=True, check=True)
    assert ended.stdout == "Done.\n"
