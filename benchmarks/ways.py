"""The five ways in to one project, with the same verbs. A way lacks the verbs that Copydesk does not offer through it.

A run is known by the name of its folder under runs/. All but the command are processes that stay, and are warm.
"""

import multiprocessing
import os
import secrets
import subprocess
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import psutil
from anyio.from_thread import start_blocking_portal
from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client
from rig import COPYDESK, make_environment, measure
from support.serving import Client

import copydesk


class Way(ExitStack):
    def __init__(self, home, provider):
        super().__init__()
        self.home, self.provider, self.environment = home, provider, make_environment(provider, home)


class Command(Way):
    megabytes = 0  # of the last command

    def run(self, topic, **options):
        return self._start("run", "--topic", topic, *(f"--{name}={value}" for name, value in options.items()))

    def resume(self, run):
        self._call("resume", f"runs/{run}")

    def refresh(self, run):
        return self._start("refresh", f"runs/{run}")

    def ask(self, run, question):
        return self._start("ask", f"runs/{run}", question)

    def revise(self, run, instruction):
        return self._start("revise", f"runs/{run}", instruction)

    def verify(self, file):
        return self._start("verify", file)

    def search(self, query):
        self._call("search", query)

    def _start(self, *words):
        self._call(*words, "--output", f"runs/{(run := secrets.token_hex(4))}")
        return run

    def _call(self, *words):
        measured = measure([*COPYDESK, *words], self.provider.respond, self.home)
        self.megabytes = measured.megabytes
        self.provider.requests += measured.requests


class Program(Way):
    """A Python process that has done its imports."""

    def __enter__(self):
        spawn = multiprocessing.get_context("spawn")
        self._pool = self.enter_context(ProcessPoolExecutor(1, spawn, _move_in, (self.home, self.environment)))
        self._call(os.getpid)
        return self

    def _call(self, function, *args, **options):
        return self._pool.submit(function, *args, **options).result()


class Python(Program):
    def run(self, topic, **options):
        return self._call(_call_api, "run", topic, **options)

    def resume(self, run):
        self._call(_call_api, "resume", f"runs/{run}")

    def refresh(self, run):
        return self._call(_call_api, "refresh", f"runs/{run}")

    def ask(self, run, question):
        return self._call(_call_api, "ask", f"runs/{run}", question)

    def revise(self, run, instruction):
        return self._call(_call_api, "revise", f"runs/{run}", instruction)

    def verify(self, file):
        return self._call(_call_api, "verify", file)

    def search(self, query):
        assert self._call(_search, query)


class Crew(Program):
    def run(self, topic, **options):
        return self._call(_kick_off, topic, **options)

    def resume(self, run):
        self._call(_replay, f"runs/{run}")


def _move_in(home, environment):
    os.chdir(home)
    os.environ.update(environment)
    from copydesk.agents.loading import import_libraries

    import_libraries()


def _call_api(name, *args, **options):
    return getattr(copydesk, name)(*args, **options).run_dir.name


def _search(query):
    return len(copydesk.Library(Path("knowledge")).search(query, 5))


def _kick_off(topic, **options):
    from copydesk.crew import CopydeskCrew

    crew = CopydeskCrew(**options).crew()
    crew.kickoff(inputs={"topic": topic})
    return crew.result.run_dir.name


def _replay(run_dir):
    from copydesk.crew import CopydeskCrew

    CopydeskCrew().crew().replay(run_dir)


class Http(Way):
    def __enter__(self):
        command = [*COPYDESK, "serve", "--port", "0", "--no-browser"]
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
        process = self.enter_context(subprocess.Popen(command, cwd=self.home, env=self.environment, **streams))
        self.callback(process.terminate)
        address, token = process.stdout.readline().strip().split("/?token=")
        self.api = self.enter_context(
            Client(base_url=address, headers={"Authorization": f"Bearer {token}"}, timeout=600)
        )
        self.server = psutil.Process(process.pid)
        wait_until_idle(self.server)
        return self

    def run(self, topic, format=None, **options):
        run = self._finish("/api/runs", json={"question": topic, **options})
        if format:
            self.api.get(f"/api/runs/{run}/report.{format}").raise_for_status()
        return run

    def ask(self, run, question):
        return self._finish(f"/api/runs/{run}/ask", json={"question": question})

    def revise(self, run, instruction):
        return self._finish(f"/api/runs/{run}/revise", json={"instruction": instruction})

    def verify(self, file):
        return self._finish("/api/verify", files={"file": (file.name, file.read_bytes())})

    def search(self, query):
        assert self.api.get("/api/search", params={"query": query}).raise_for_status().json()

    def _finish(self, path, **request):
        state = self.api.finish(self.api.post(path, **request).raise_for_status().json()["id"])
        assert state["status"] == "done", state["error"]
        return state["id"]


class Mcp(Way):
    def __enter__(self):
        others = set(psutil.Process().children())
        server = StdioServerParameters(command=COPYDESK[0], args=["mcp"], env=self.environment, cwd=self.home)
        self._portal = self.enter_context(start_blocking_portal())
        streams = self.enter_context(self._portal.wrap_async_context_manager(stdio_client(server, subprocess.DEVNULL)))
        self._session = self.enter_context(self._portal.wrap_async_context_manager(ClientSession(*streams)))
        self._portal.call(self._session.initialize)
        wait_until_idle(*set(psutil.Process().children()) - others)
        return self

    def run(self, topic, **options):
        return self._use("report", question=topic, **options)["run"]

    def ask(self, run, question):
        return self._use("ask", run=run, question=question)["run"]

    def verify(self, file):
        return self._use("verify", text=file.read_text(encoding="utf-8"))["run"]

    def search(self, query):
        assert self._use("search", query=query)["passages"]

    def _use(self, tool, **arguments):
        result = self._portal.call(self._session.call_tool, tool, arguments)
        assert not result.isError, result.content[0].text
        return result.structuredContent


WAYS = {"command": Command, "Python": Python, "CopydeskCrew": Crew, "HTTP": Http, "MCP": Mcp}


def cpu_seconds(process):
    return sum(process.cpu_times()[:2])


def wait_until_idle(process):
    before = -1
    while cpu_seconds(process) - before > 0.02:
        before = cpu_seconds(process)
        time.sleep(0.4)
