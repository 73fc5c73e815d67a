"""What the timing benchmarks share: a simulated provider, whole processes measured on the wire, and inputs."""

import argparse
import compileall
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import yaml

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT / "tests"))

from support.fake_provider import Answer, FakeProvider, count_tokens  # noqa: E402

compileall.compile_dir(ROOT / "src", quiet=1)  # as an install would, and as the baseline's source is

COPYDESK = [str(Path(sys.executable).with_name("copydesk"))]
STOCK = [sys.executable, str(ROOT / "benchmarks/stock.py")]
FIRST_TOKEN_SECONDS, TOKENS_A_SECOND = 0.8, 60
AGENTS = {"writer": {"role": "Writer", "goal": "Write clearly", "backstory": "You write for a living."}}
SUBJECTS = """revenue profit target cost delay complaints plan branch stores customers survey loyalty supplier beans
price staff turnover training product launch sales rent delivery margin marketing""".split()  # noqa: SIM905
PLACES = ["Hà Nội", "Huế", "Đà Nẵng", "Cần Thơ", "Vinh", "Nha Trang", "Đà Lạt", "Hải Phòng"]


@dataclass
class Measured:
    seconds: float
    began: float
    megabytes: float
    requests: list

    @property
    def calls(self):
        return len(self.requests)

    @property
    def prompt_tokens(self):
        return sum(request.prompt_tokens for request in self.requests)

    @property
    def output_tokens(self):
        return sum(request.completion_tokens for request in self.requests)

    @property
    def tokens(self):
        return self.prompt_tokens + self.output_tokens

    @property
    def start_up(self):
        return self.requests[0].started - self.began

    @property
    def span(self):
        """From the first request to the last reply."""
        return max(request.ended for request in self.requests) - self.requests[0].started

    @property
    def round_trips(self):
        return count_round_trips((request.started, request.ended) for request in self.requests)


def count_round_trips(spans):
    """The longest chain of (start, end) pairs in which each starts after the one before has ended."""
    trips, free = 0, 0
    for started, ended in sorted(spans, key=lambda span: span[1]):
        if started >= free:
            trips, free = trips + 1, ended
    return trips


class Provider(FakeProvider):
    def reply_to(self, received):
        for message in received.body["messages"]:
            message.pop("cache_breakpoint", None)  # stock CrewAI sends this key of its own through LiteLLM
        return super().reply_to(received)


def scratch():
    """A folder that goes when the benchmark ends."""
    return Path(tempfile.mkdtemp(dir=_SCRATCH.name))


_SCRATCH = tempfile.TemporaryDirectory()


def make_environment(provider, home):
    folders = {"CREWAI_STORAGE_DIR": ".crewai", "COPYDESK_CACHE": ".cache", "COPYDESK_DATA": ".data"}
    model = {"MODEL": "openai/gpt-4.1", "OPENAI_BASE_URL": provider.url, "OPENAI_API_KEY": "sk-simulated-provider"}
    return os.environ | model | {name: str(home / folder) for name, folder in folders.items()}


def measure(command, respond=None, home=None, statuses=(0,)):
    """Runs a whole process. `home` is its working folder, and holds its index."""
    home = home or scratch()
    with Provider(respond) as provider, tempfile.TemporaryFile() as log:
        began = time.time()
        arguments = [str(part) for part in command]
        process = subprocess.Popen(
            arguments, cwd=home, env=make_environment(provider, home), stdin=subprocess.DEVNULL, stdout=log, stderr=log
        )
        _, status, used = os.wait4(process.pid, 0)
        seconds = time.time() - began
        if os.waitstatus_to_exitcode(status) not in statuses:
            log.seek(0)
            sys.exit(f"{arguments} failed:\n{log.read().decode()[-3000:]}")
    return Measured(seconds, began, used.ru_maxrss / 1024, provider.requests)


def paced(respond, seconds=None):
    """Replies after `seconds(request)`, by default a wait for the first token and a time for each."""

    def slowly(received):
        reply = respond(received)
        text = json.dumps(reply.fields if isinstance(reply, Answer) else reply, ensure_ascii=False)
        time.sleep(seconds(received) if seconds else FIRST_TOKEN_SECONDS + count_tokens(text) / TOKENS_A_SECOND)
        return reply

    return slowly


def write_crew(tasks, agents=AGENTS):
    """Each task is the writer's, and is described as "Do NAME." unless it says otherwise."""
    folder = scratch()
    usual = {"agent": "writer", "expected_output": "A clear text."}
    tasks = {name: {"description": f"Do {name}.", **usual, **keys} for name, keys in tasks.items()}
    for name, content in {"agents": agents, "tasks": tasks}.items():
        (folder / f"{name}.yaml").write_text(yaml.safe_dump(content, sort_keys=False), encoding="utf-8")
    return folder


def sentences(rng):
    while True:
        first, second, third = rng.sample(SUBJECTS, 3)
        yield (
            f"In {rng.choice(PLACES)} the {first} figure {rng.choice(['rose', 'fell'])} to {rng.randint(11, 990)} "
            f"million in the quarter, which managers put down to {second} and {third}."
        )


def prose(tokens, seed=0):
    text, source = "", sentences(random.Random(seed))
    while len(text) < 4 * tokens:
        text += next(source) + " "
    return text.strip()


def write_documents(files, tokens_each=1300):
    folder = scratch()
    for number in range(files):
        headings = [SUBJECTS[(number + part) % len(SUBJECTS)].title() for part in range(6)]
        parts = [f"## {heading}\n\n{prose(tokens_each // 6 - 28, f'{number} {heading}')}" for heading in headings]
        (folder / f"memo-{number}.md").write_text(f"# Memo {number}\n\n" + "\n\n".join(parts), encoding="utf-8")
    return folder


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def in_turn(repeats, *trials):
    """The results of each trial, as a list. Trials take turns, so that a slow minute falls on all of them."""
    return [list(results) for results in zip(*([trial() for trial in trials] for _ in range(repeats)), strict=True)]


def staggered(trials, seconds):
    """The result of each trial. Trials that mostly sleep overlap, starting this far apart so that each starts alone."""
    with ThreadPoolExecutor(len(trials)) as pool:
        futures = []
        for trial in trials:
            futures.append(pool.submit(trial))
            wait(futures[-1:], seconds)
    return [future.result() for future in futures]


def spread(values, unit="", digits=2):
    """The median, then the least and the most: "1.20 s (1.18 to 1.31)"."""
    values = list(values)
    middle, least, most = (f"{value:,.{digits}f}" for value in (median(values), min(values), max(values)))
    return f"{middle} {unit}".strip() + f" ({least} to {most})"


def parse_arguments(about, cases, parser=None):
    """A script's arguments: `cases`, the functions that were named (or all), and `repeats`."""
    by_name, parser = {case.__name__: case for case in cases}, parser or argparse.ArgumentParser()
    parser.description, parser.formatter_class = about, argparse.RawDescriptionHelpFormatter
    parser.add_argument("cases", nargs="*", metavar="NAME", help=", ".join(by_name))
    parser.add_argument("--repeats", type=int, default=5)
    given = parser.parse_args()
    if unknown := set(given.cases) - set(by_name):
        parser.error(f"no case is named {', '.join(sorted(unknown))}. The cases are {', '.join(by_name)}")
    given.cases = [by_name[name] for name in given.cases or by_name]
    return given
