"""`copydesk mcp`, through the SDK's own client."""

import json
import os
import sys
import threading
from decimal import Decimal
from pathlib import Path

import anyio
import pytest
from mcp import ClientSession, McpError, StdioServerParameters, types
from mcp.client.stdio import stdio_client
from mcp.shared.memory import create_connected_server_and_client_session
from support import ROOT
from support.crew_builder import summary
from support.fake_follow_up import asker, play
from support.fake_provider import Stall
from support.fake_roles import cast, competent
from support.readings import make_workers_obey_files

from copydesk.server.core import runs
from copydesk.server.core.desk import Desk
from copydesk.server.mcp import make_server

QUESTION = "What happened in the fourth quarter?"


def converse(talk, max_cost=None):
    async def connect():
        async with create_connected_server_and_client_session(make_server(Desk(Path(), max_cost))) as client:
            await talk(client)

    anyio.run(connect)


async def use(client, tool, progress=None, **arguments):
    """The client checks the result against the tool's schema."""
    result = await client.call_tool(tool, arguments, progress_callback=progress)
    assert not result.isError, result.content[0].text
    assert json.loads(result.content[0].text) == result.structuredContent
    return result.structuredContent


async def refusal(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert result.isError
    return result.content[0].text


def test_the_command_keeps_its_output_for_the_protocol(project, crew, tmp_path):
    config = crew("a: {agent: writer, description: Write., expected_output: Text., callback: 'noisy:shout'}")
    (config / "noisy.py").write_text("import os\ndef shout(output):\n    print('NOISE')\n    os.write(1, b'RAW\\n')\n")
    environment = os.environ | {"PYTHONPATH": str(ROOT / "src")}
    arguments = ["-c", "from copydesk.cli import main; main()", "mcp", "--project", str(tmp_path)]
    command = StdioServerParameters(command=sys.executable, args=arguments, env=environment, cwd=tmp_path.parent)
    strays = []

    async def hear(message):
        strays.extend([message] if isinstance(message, Exception) else [])

    async def talk(log):
        async with stdio_client(command, log) as streams, ClientSession(*streams, message_handler=hear) as client:
            await client.initialize()
            tools = (await client.list_tools()).tools
            assert [tool.name for tool in tools] == ["search", "read", "report", "ask", "verify"]
            assert "Đà Nẵng" in (await use(client, "search", query="lũ Đà Nẵng"))["passages"][0]["text"]
            assert (await use(client, "report", question="Tea"))["text"].strip() == "Done."

    with Path("log").open("w") as log:
        anyio.run(talk, log)
    assert Path("log").read_text().split() == ["NOISE", "RAW"] and not strays


def test_a_passage_that_was_found_is_read_on_from(project):
    async def talk(client):
        assert len((await use(client, "read"))["documents"]) == 5
        (found,) = (await use(client, "search", query="revenue", limit=1, files=["*.md"]))["passages"]
        lines = (await use(client, "read", file=found["file"], start=found["start"]))["lines"]
        assert lines[0]["text"] in found["text"]

    converse(talk)


def test_a_report_tells_its_progress_gives_citations_as_data_and_is_asked_about(project, provider):
    told = []

    async def note(progress, total, message):
        told.append((progress, message))

    async def talk(client):
        report = await use(client, "report", note, question=QUESTION)
        assert [number for number, _ in told] == list(range(1, len(told) + 1)) and report["run"] in told[1][1]
        sources = {source["number"]: source for source in report["citations"]}
        assert {number for sentence in report["sentences"] for number in sentence["citations"]} <= sources.keys()
        prose = [source for source in sources.values() if source["file"].endswith(".md")]
        assert prose and all(source["quote"][:15] in Path("knowledge", source["file"]).read_text() for source in prose)
        play(provider, asker=asker("What was the revenue?", "evenue"))
        answer = await use(client, "ask", run=report["run"], question="What was the revenue?")
        assert answer["citations"] and summary(Path("runs", answer["run"]))["earlier"] == report["run"]

    converse(talk)


def test_a_text_is_verified(project):
    Path("knowledge/pier.md").write_text("The north pier was closed for 9 days.")

    async def talk(client):
        text = "The north pier was closed for 9 days. The north pier was closed for 77 days."
        true, false = (await use(client, "verify", text=text, files=["pier.md"]))["verdicts"]
        assert true["state"] != "failed" and false["state"] == "failed"

    converse(talk)


def test_a_cancelled_call_stops_its_run_which_can_be_resumed(project, provider):
    asked = threading.Event()
    provider.respond = cast(writer=lambda received: asked.set() or Stall())

    async def talk(client):
        async def call():
            with pytest.raises(McpError, match="cancelled"):
                await client.call_tool("report", {"question": QUESTION})

        async with anyio.create_task_group() as tasks:
            number = client._request_id
            tasks.start_soon(call)
            assert await anyio.to_thread.run_sync(asked.wait, 60)
            notice = types.CancelledNotification(params=types.CancelledNotificationParams(requestId=number))
            await client.send_notification(types.ClientNotification(notice))
        (folder,) = Path("runs").iterdir()
        with anyio.fail_after(30):
            while summary(folder)["status"] != "interrupted":
                await anyio.sleep(0.05)
        await anyio.sleep(0.2)
        provider.respond = competent
        assert (await use(client, "report", resume=folder.name))["run"] == folder.name

    converse(talk)


def test_a_run_that_is_refused_late_is_not_offered_for_resuming(project, monkeypatch):
    monkeypatch.setattr(runs, "_SECONDS_TO_BEGIN_A_CHECK", 0)
    make_workers_obey_files(monkeypatch)
    Path("knowledge/slow.html").write_text("!time.sleep(0.2)")

    async def talk(client):
        said = await refusal(client, "verify", text="Revenue rose.", files=["other.md"])
        assert "not one of the documents" in said and "resume" not in said

    converse(talk)
    assert not [*Path("runs").rglob("*.md")]


def test_no_tool_reaches_beyond_the_project_or_its_cap(project, provider):
    Path(".env").write_text("SECRET=hunter2\n")
    Path("outside.md").write_text("The code is hunter2.")
    Path("knowledge/link.md").symlink_to("../outside.md")

    async def talk(client):
        for name in ("../outside.md", str(Path("outside.md").resolve()), "link.md", "../.env"):
            for tool in ("read", "verify"):
                assert "not one of the documents" in await refusal(client, tool, file=name)
        assert (await use(client, "search", query="hunter2"))["passages"] == []
        assert "no run" in await refusal(client, "ask", run="..", question="Why?")
        assert "at most $1.00" in await refusal(client, "report", question="Why?", max_cost=2)
        assert "config: Extra inputs" in await refusal(client, "report", question="Why?", config="elsewhere")
        assert "Give a `question`" in await refusal(client, "report")
        assert "files.0" in await refusal(client, "report", question="Why?", files=[" "])
        assert "either" in await refusal(client, "verify")

    converse(talk, max_cost=Decimal(1))
    assert not provider.requests
