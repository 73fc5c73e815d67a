"""What a run is doing, on stderr: lines that stay and, on a terminal, a live table of the work in hand."""

import sys
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any, Self

from rich.console import Console, Group
from rich.live import Live
from rich.spinner import Spinner
from rich.table import Table
from rich.text import Text

from copydesk.cli.reading_progress import reading_progress
from copydesk.cli.terminal import printable, say
from copydesk.llm.catalog import BUILT_IN_MODELS
from copydesk.render import phrases
from copydesk.runs.events import (
    Delegated,
    Event,
    ModelCalled,
    Note,
    Reviewed,
    RunStarted,
    TaskFinished,
    TaskStarted,
    ToolUsed,
    TurnStarted,
    Waited,
)
from copydesk.runs.usage import usage

MOST_ROWS = 12


@dataclass
class RunningTask:
    label: str
    doing: str
    since: float = field(default_factory=time.monotonic)
    wait: str = ""
    wait_ends: float = 0

    def cells(self) -> tuple[Text, Text, Text]:
        left = self.wait_ends - time.monotonic()
        doing = Text(f"waits {left:.0f} s: {self.wait}", "yellow") if left > 0 else Text(self.doing, "cyan")
        return Text(self.label), doing, Text(phrases.duration(time.monotonic() - self.since), "dim")


class Progress:
    """A journal's listener, for any number of threads."""

    def __init__(self, verbose: bool = False) -> None:
        self._verbose = verbose
        self._spec: dict[str, Any] = {}
        self._working: dict[str, RunningTask] = {}
        self._finished: set[str] = set()
        self._spent = usage([])
        self._began = time.monotonic()
        self._lock = threading.RLock()
        self._held: list[tuple[str, str]] | None = None
        self._console = Console(stderr=True, highlight=False)
        self._animated = sys.stderr.isatty() and self._console.is_interactive
        self._spinner = Spinner("line" if self._console.options.ascii_only else "dots", style="cyan")
        self._live: Live | None = None
        self._may_download = False
        self._stack = ExitStack()

    def __enter__(self) -> Self:
        self._on_reading = self._stack.enter_context(reading_progress())
        if self._animated:  # loading the libraries and indexing the folder come before any event
            starting = Spinner(self._spinner.name, "Starting", style="cyan")
            self._live = Live(
                starting, console=self._console, transient=True, redirect_stdout=False, redirect_stderr=False
            )
            self._live.start(refresh=True)
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()
        with self._lock:
            self._hide()
            self._held = []  # a thread that outlives an interrupted run must not write over its last words

    def reading(self, done: int, total: int) -> None:
        """Shows how many files have been read, in place of whatever was live."""
        with self._lock:
            self._hide()
        self._on_reading(done, total)

    def earlier(self, events: Iterable[Event]) -> None:
        """Take in what a resumed run had already done and spent."""
        for event in events:
            self._count(event)

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Leave the terminal to a person. What happens meanwhile is printed afterwards."""
        held: list[tuple[str, str]] = []
        with self._lock:
            self._hide()
            self._held = held
        try:
            yield
        finally:
            with self._lock:
                if self._held is held:
                    self._held = None
                    for line, style in held:
                        self._print(line, style)
                    self._show()

    def __call__(self, event: Event) -> None:
        with self._lock:
            name = event.step.root
            if isinstance(event, RunStarted):
                self._hide()
            if isinstance(event, TaskStarted) and name not in self._finished:
                self._working[name] = RunningTask(_one_line(f"{name} {event.title}"), event.agent)
                if self._may_download or not self._animated:
                    self._print(f"{self._working[name].label}: started{phrases.by_agent(event.agent)}")
            if event.id or not isinstance(event, ModelCalled):  # a replayed call was counted by `earlier`
                self._count(event)
            if event.id:
                self._tell(event, self._working.get(name) or RunningTask(name, ""))
            if isinstance(event, TaskFinished):
                self._working.pop(name, None)
            if isinstance(event, ModelCalled) and event.id and event.model in BUILT_IN_MODELS:
                self._may_download = False
            self._show()

    def _count(self, event: Event) -> None:
        if isinstance(event, RunStarted):
            self._spec = event.spec
            built_in = set(BUILT_IN_MODELS) - set(self._spec["crew"]["models"])
            self._may_download = any(agent.get("llm") in built_in for agent in self._spec["agents"].values())
        elif isinstance(event, TaskFinished):
            self._finished.add(event.step)
        elif isinstance(event, ModelCalled):
            before, added = self._spent, usage([event])
            self._spent = {
                key: None if None in (before[key], added[key]) else before[key] + added[key]
                for key in ("calls", "prompt_tokens", "completion_tokens", "cost_usd")
            }

    def _tell(self, event: Event, task: RunningTask) -> None:
        where = f"{task.label}: " if task.label else ""
        match event:
            case TurnStarted():
                task.doing = _one_line(", ".join(filter(None, [event.agent, "/".join(event.step.turns)])))
                if self._verbose or self._spec.get("agents", {}).get(event.agent, {}).get("verbose"):
                    self._print(f"{event.step}: {phrases.received(event)}", "dim")
            case Waited():
                task.wait, task.wait_ends = _one_line(event.reason), time.monotonic() + event.seconds
                self._print(f"{where}waiting {phrases.duration(event.seconds)}: {event.reason}", "yellow")
            case Note():
                self._print(f"{where}{event.text}", "yellow")
            case Reviewed() if not (self._animated and event.approved):
                self._print(f"{where}{phrases.verdict(event)}", "dim")
            case Delegated() if self._verbose:
                self._print(f"{where}{event.manager} delegates to {event.agent}", "dim")
            case ToolUsed() if self._verbose:
                self._print(f"{where}{event.agent} used {event.name}", "dim")
            case TaskFinished():
                line = f"{where}done in {phrases.duration(time.monotonic() - task.since)}"
                line += f", {len(event.unresolved)} unresolved" if event.unresolved else ""
                self._print(line if self._animated else f"{line} (so far {self._spending()})")

    def _spending(self) -> str:
        return phrases.spending(self._spent, self._spec.get("crew", {}).get("currency"))

    def _print(self, line: str, style: str = "") -> None:
        with suppress(OSError):  # a closed pipe is no reason to lose a run
            if self._held is not None:
                self._held.append((line, style))
            elif self._animated:
                self._console.print(Text(_one_line(line), style), soft_wrap=True)
            else:
                say(f"[{time.monotonic() - self._began:6.1f}s] {_one_line(line)}", err=True)

    def _show(self) -> None:
        """Shows the table, but not before the embedded model has answered once: its download has a bar of its own."""
        if self._animated and self._working and not (self._live or self._may_download) and self._held is None:
            self._live = Live(console=self._console, get_renderable=self._table, transient=True)
            self._live.start(refresh=True)

    def _hide(self) -> None:
        if self._live:
            self._live.stop()
            self._live = None

    def _table(self) -> Group:
        """The live table. Rich draws it under its own lock, so this must not take ours, and only reads."""
        working = list(self._working.values())
        table = Table.grid(padding=(0, 1))
        table.add_column(width=1)
        for width in (self._console.width // 2 - 7, self._console.width // 2 - 7, 11):
            table.add_column(no_wrap=True, max_width=width)
        for task in working[: max(1, min(MOST_ROWS, self._console.height - 3))]:
            table.add_row(self._spinner, *task.cells())
        elapsed = phrases.duration(time.monotonic() - self._began)
        total = f"{len(self._finished)} done, {len(working)} running | {elapsed} | {self._spending()}"
        return Group(table, Text(total, "bold", no_wrap=True, overflow="ellipsis"))


def _one_line(text: str) -> str:
    return printable(" ".join(text.split()))
