"""`copydesk serve` as a whole process."""

import os
import re
import signal
import threading
import time
from pathlib import Path

from support import child_process
from support.crew_builder import summary, tasks
from support.fake_provider import Stall
from support.serving import Client

from copydesk.server.listener import open_port


def test_it_prints_its_address_opens_a_browser_and_saves_its_runs_when_stopped(provider, crew, monkeypatch):
    asked = threading.Event()
    provider.respond = lambda received: asked.set() or Stall()
    crew(tasks(a={}))
    monkeypatch.setenv("BROWSER", "echo opened %s")
    process = child_process.start("serve", "--port", 0, "--max-cost", 0.5)
    try:
        while not (Path("child.log").exists() and "opened" in (log := Path("child.log").read_text())):
            assert process.is_alive()
            time.sleep(0.05)
        address, token = re.match(r"(http://127\.0\.0\.1:\d+)/\?token=(\S+)\n", log).groups()
        with Client(base_url=address, headers={"Authorization": f"Bearer {token}"}, timeout=60) as api:
            assert log.count(token) == 1 and "set-cookie" in api.get(re.search(r"opened (\S+)", log)[1]).headers
            assert api.get("/api/limits").json()["max_cost"] == 0.5
            id = api.start()
            assert asked.wait(60)
        os.kill(process.pid, signal.SIGTERM)
        process.join(30)
    finally:
        process.kill()
    assert process.exitcode == 0 and summary(Path("runs", id))["status"] == "interrupted"
    assert Path("child.log").read_text() == log


def test_what_would_keep_it_from_serving_is_said_at_once(cli, monkeypatch):
    with open_port(0) as taken:
        assert "another program has it" in cli("serve", "--port", taken.getsockname()[1]).err
    assert "no path" in cli("serve", "--port", 0, "--url", "https://example.com/desk").err
    assert "--max-cost" in cli("serve", "--port", 0, "--max-cost", 0).err
    assert "not a folder" in cli("mcp", "--project", "nowhere").err
    monkeypatch.setenv("COPYDESK_TOKEN", "short")
    assert "COPYDESK_TOKEN" in cli("serve", "--port", 0).err
