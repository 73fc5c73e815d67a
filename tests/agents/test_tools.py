import json
import os
import socket
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from textwrap import dedent

import pytest
from support.fake_provider import calls, in_turn
from support.fake_strategies import observed

import copydesk
from copydesk.config.user_code import UserCode
from copydesk.errors import ConfigError, LimitReached

OWN = '''
    from __future__ import annotations
    import datetime, threading
    from crewai.tools import BaseTool, tool

    both = threading.Barrier(2, timeout=10)

    def due(start: datetime.date, days: int = 30):
        """When an invoice falls due."""
        return {"due": start + datetime.timedelta(days)}

    def meet(name):
        both.wait()
        return name

    async def flood():
        return "x" * 5_000_000

    def stamp(text, run_dir):
        (run_dir / "stamp.txt").write_text(text)

    @tool
    def shout(text: str) -> str:
        """Shout it."""
        return text.upper()

    class Mirror(BaseTool):
        name: str = "Mirror"
        description: str = "Reverse it."

        def _run(self, text: str) -> str:
            return text[::-1]
'''
SERVER = '''
    import os, time
    from mcp.server.fastmcp import FastMCP

    server = FastMCP("stock")

    @server.tool()
    def countItems(item: str) -> str:
        """How many are in stock."""
        if item == "all":
            time.sleep(600)
        if item == "last":
            os._exit(1)
        if item == "ghost":
            raise ValueError("No such item.")
        return f"7 {item} {os.environ.get('SHOP')} {os.environ.get('OPENAI_API_KEY')} {os.getpid()}"

    @server.tool(annotations={"readOnlyHint": False})
    def order(item: str) -> str:
        return "Ordered."

    server.run()
'''


@pytest.fixture
def use(crew, provider, tmp_path):
    """Has an agent with these tools make these calls in one round, and gives what it was told."""
    (tmp_path / "knowledge").mkdir()
    (tmp_path / "knowledge/notes.md").write_text("# Notes\n\nThe roaster in Huế broke in May.\n", encoding="utf-8")
    (tmp_path / "own.py").write_text(dedent(OWN))
    (tmp_path / ".env").write_text("SHOP=corner-shop\n")

    def run(tools, *wanted, **options):
        task = {"description": "Find out.", "expected_output": "Facts", "agent": "writer", "tools": [*tools]}
        config = crew(
            json.dumps({"find": task}), crew=json.dumps({"tools": tools}) if isinstance(tools, dict) else None
        )
        (config / "server.py").write_text(dedent(SERVER))
        provider.respond = in_turn(calls(*wanted), "Done.")
        copydesk.run(config=config, **options)
        return observed(provider.requests[-1])

    return run


def functions(*names):
    return {name.lower(): {"function": f"own:{name}"} for name in names}


def test_documents_are_searched_and_read_but_nothing_outside_them(use, provider, tmp_path):
    (tmp_path / "knowledge/link.md").symlink_to(tmp_path / ".env")
    outside = [("read_file", {"file": name}) for name in ("../.env", str(tmp_path / ".env"), "link.md")]
    found, read, *refused = use(
        ["search_documents", "read_file"],
        ("search_documents", {"query": "hue roaster"}),
        ("read_file", {"file": "notes.md"}),
        *outside,
    )

    assert "broke in May" in found and "notes.md" in found and "broke in May" in read
    assert all(text.startswith("Error") and "corner-shop" not in text for text in refused)
    assert "notes.md" in provider.requests[0].body["tools"][1]["function"]["description"]


def test_a_long_file_is_read_in_parts_with_nothing_left_out(use, tmp_path):
    (tmp_path / "knowledge/long.md").write_text("\n\n".join(f"Fact {n} is worth knowing about." for n in range(500)))
    results = use(["read_file"], *(("read_file", {"file": "long.md", "part": n}) for n in range(1, 7)))

    assert "end of part 1 of" in results[0] and "There is no part 6" in results[-1]
    assert all("".join(results).count(f"Fact {n} is") == 1 for n in range(500))


def test_a_users_function_is_described_checked_and_capped(use, provider):
    due, bad, flood = use(
        functions("due", "flood"), ("due", {"start": "2027-01-02"}), ("due", {"start": "soon"}), ("flood", {})
    )

    assert due == '{"due":"2027-02-01"}'
    assert "Bad arguments (start:" in bad
    assert len(flood) < 13_000 and "5,000,000" in flood
    declared = provider.requests[0].body["tools"][0]["function"]
    assert declared["description"] == "When an invoice falls due." and declared["parameters"]["required"] == ["start"]


def test_calls_of_one_round_run_at_once(use):
    assert use(functions("meet"), ("meet", {"name": "a"}), ("meet", {"name": 2})) == ["a", "2"]


def test_tools_written_for_crewai_work_unchanged(use, provider):
    assert use(functions("shout", "Mirror"), ("shout", {"text": "hi"}), ("mirror", {"text": "ab"})) == ["HI", "ba"]
    assert [tool["function"]["description"] for tool in provider.requests[0].body["tools"]] == [
        "Shout it.",
        "Reverse it.",
    ]


@pytest.mark.parametrize("allowed", [False, True])
def test_a_side_effect_needs_the_flag_and_the_model_cannot_choose_the_run_folder(use, tmp_path, allowed):
    tools = {"stamp": {"function": "own:stamp", "side_effects": True}}
    wanted = ("stamp", {"text": "ok"}), ("stamp", {"text": "no", "run_dir": str(tmp_path)})
    told, _ = use(tools, *wanted, output="run", allow_side_effects=allowed)

    assert told.startswith("Done" if allowed else "Refused")
    assert [*tmp_path.rglob("stamp.txt")] == [tmp_path / "run/stamp.txt"] * allowed


def test_crewai_tools_take_arguments_and_stay_in_the_documents(use, tmp_path):
    tools = {"read": {"crewai": "FileReadTool"}, "write": {"crewai": "FileWriterTool"}}
    tools["fixed"] = {"crewai": "FileReadTool", "args": {"file_path": str(tmp_path / "knowledge/notes.md")}}
    inside, secret, fixed, written = use(
        tools,
        ("read", {"file_path": "notes.md"}),
        ("read", {"file_path": str(tmp_path / ".env")}),
        ("fixed", {}),
        ("write", {"filename": "x.txt", "content": "x"}),
    )

    assert "roaster" in inside and "roaster" in fixed and "corner-shop" not in secret and written.startswith("Refused")


def test_an_mcp_server_lends_its_tools_and_ends_with_the_run(use, provider):
    stock = {"stock": {"mcp": {"command": sys.executable, "args": ["server.py"], "env": ["SHOP"]}}}
    asked = [("stock_count_items", arguments) for arguments in ({"item": "mugs"}, {"item": "ghost"}, {"thing": 1})]
    counted, missing, wrong, ordered = use(stock, *asked, ("stock_order", {"item": "mugs"}))

    assert counted.startswith("7 mugs corner-shop None "), "it sees the variables that it was given, and no key"
    assert "No such item" in missing and "'item' is a required property" in wrong and ordered.startswith("Refused")
    with pytest.raises(ProcessLookupError):
        os.kill(int(counted.split()[-1]), 0)


def test_an_mcp_server_that_dies_gives_an_error_and_the_run_goes_on(use):
    stock = {"stock": {"mcp": {"command": sys.executable, "args": ["server.py"]}}}
    assert use(stock, ("stock_count_items", {"item": "last"})) == ["Error: Connection closed"]


def test_an_mcp_call_that_hangs_does_not_outlast_the_run(use):
    stock = {"stock": {"mcp": {"command": sys.executable, "args": ["server.py"]}}}
    with pytest.raises(LimitReached):
        use(stock, ("stock_count_items", {"item": "all"}), timeout=1)


def test_an_mcp_address_where_nothing_answers_is_refused(use):
    with socket.socket() as silent, pytest.raises(ConfigError, match=r"did not start.*connection"):
        silent.bind(("127.0.0.1", 0))
        use({"shop": {"mcp": {"url": f"http://127.0.0.1:{silent.getsockname()[1]}/mcp"}}}, ("shop_hours", {}))


def test_an_mcp_server_is_reached_by_its_address(use):
    import uvicorn
    from mcp.server.fastmcp import FastMCP

    shop = FastMCP("shop", log_level="ERROR")
    shop.add_tool(lambda: "Open until six.", "hours")
    server = uvicorn.Server(uvicorn.Config(shop.streamable_http_app(), log_config=None))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        serving = threading.Thread(target=server.run, args=([listener],), daemon=True)
        serving.start()
        told = use({"shop": {"mcp": {"url": f"http://127.0.0.1:{listener.getsockname()[1]}/mcp"}}}, ("shop_hours", {}))
        server.should_exit = True
        serving.join()

    assert told == ["Open until six."]


@pytest.mark.parametrize(
    ("tool", "message"),
    [
        ({"function": "nowhere:f"}, "Check that nowhere.py is in"),
        ({"function": "own:dew"}, "has no function dew"),
        ({"function": "own:both"}, "cannot be set up"),
        ({"crewai": "FileReaderTool"}, "Did you mean FileReadTool"),
        ({"crewai": "FileReadTool", "args": {"path": "x"}}, "takes no argument `path`"),
        ({"crewai": "SerperDevTool"}, "needs SERPER_API_KEY"),
        ({"mcp": {"command": "./absent"}}, "did not start.*No such file"),
        ({"mcp": {"command": sys.executable, "args": ["-c", "exit('No licence.')"]}}, "did not start.*No licence"),
        ({"mcp": {"command": sys.executable, "env": ["UNSET_TOKEN"]}}, "needs UNSET_TOKEN"),
    ],
)
def test_a_bad_tool_is_refused_before_any_call(use, provider, tool, message):
    with pytest.raises(ConfigError, match=message):
        use({"broken": tool}, ("broken", {}))
    assert not provider.requests


def test_two_crews_may_have_modules_of_one_name(tmp_path):
    for name in ("a", "b"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "words.py").write_text(f"NAME = {name!r}")
        (tmp_path / name / "json.py").write_text("from . import words\ndef who(): return words.NAME")

    assert [UserCode(tmp_path / name).function("json:who")() for name in "ab"] == ["a", "b"]
    assert UserCode(tmp_path).function("json:dumps") is json.dumps


class Site(BaseHTTPRequestHandler):
    def do_GET(self):
        is_search = self.path.startswith("/search")
        results = json.dumps({"results": [{"url": f"http://{self.headers['Host']}/beans"}]})
        self.send_response(200)
        self.send_header("Content-Type", "application/json" if is_search else "text/html")
        self.end_headers()
        self.wfile.write((results if is_search else "<h1>Beans</h1><p>Robusta prices rose in June.</p>").encode())


def test_the_web_is_searched_and_read(use, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Site) as site:
        threading.Thread(target=site.serve_forever, args=(0.01,), daemon=True).start()
        address = f"http://127.0.0.1:{site.server_port}"
        monkeypatch.setenv("SEARXNG_URL", address)
        read = ("read_page", {"url": f"{address}/beans"})
        (private,) = use(["read_page"], read, web=True)
        monkeypatch.setenv("CREWAI_TOOLS_ALLOW_UNSAFE_PATHS", "true")  # the site above is on loopback
        results = use(["web_search", "read_page"], ("web_search", {"query": "robusta"}), read, web=True)
        site.shutdown()

    assert private.startswith("Error")
    assert ["Robusta prices rose" in text and f"{address}/beans" in text for text in results] == [True, True]


def test_an_mcp_tool_whose_schema_has_no_properties_is_offered_in_a_form_that_openai_takes(use, provider):
    bare = """
    from mcp.server.fastmcp import FastMCP
    server = FastMCP("shop")
    server.tool(name="hours")(lambda: "Nine to five.")
    server._tool_manager.get_tool("hours").parameters = {"type": "object"}
    server.run()
    """
    assert use({"shop": {"mcp": {"command": sys.executable, "args": ["-c", dedent(bare)]}}}, ("shop_hours", {})) == [
        "Nine to five."
    ]
    assert provider.requests[0].body["tools"][0]["function"]["parameters"]["properties"] == {}
