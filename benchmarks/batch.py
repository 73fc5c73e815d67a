"""`copydesk batch` against stock CrewAI's three ways to run a crew many times, at 2 s a simulated call.

    python benchmarks/batch.py [few] [many] [stock] [--repeats N] [--rows 20]

`many` has ten times the rows. Copydesk is timed as a whole process, and its memory is the main process's. Stock is
timed from its first request to its last reply, and on few rows: it is serial, or bound by asyncio's small pool of
threads. Its runs mostly sleep, and overlap.
"""

import argparse
import asyncio
import csv
import sys
from functools import partial
from pathlib import Path

from rig import (
    COPYDESK,
    PLACES,
    SUBJECTS,
    measure,
    paced,
    parse_arguments,
    prose,
    row,
    scratch,
    spread,
    staggered,
    write_crew,
    write_documents,
)
from support.fake_roles import competent

SECONDS_A_CALL, SECONDS_TO_START = 2, 2.5
# The method, tasks a row and rows. A crew is a chain, with a task for each of a report's roles or each of its calls.
STOCK_RUNS = [
    ("akickoff_for_each", 12, 12),
    ("kickoff_for_each_async", 12, 6),
    ("kickoff_for_each", 12, 1),
    ("kickoff_for_each", 4, 3),
]


def questions(count):
    return [
        f"How did {SUBJECTS[n // len(PLACES) % len(SUBJECTS)]} do in {PLACES[n % len(PLACES)]}?" for n in range(count)
    ]


def tell(name, count, runs, seconds):
    rates = (60 * count / each for each in seconds)
    megabytes = max(run.megabytes for run in runs)
    row(
        name,
        count,
        f"{runs[0].calls / count:g}",
        spread(seconds, digits=1),
        spread(rates, digits=1),
        f"{megabytes:.0f}",
    )


def run_batch(count, documents):
    home = scratch()
    (home / "rows.csv").write_text("\n".join(["topic", *questions(count)]), encoding="utf-8")
    command = [*COPYDESK, "batch", "rows.csv", "--knowledge", documents, "--output", "out"]
    measured = measure(command, paced(competent, lambda _: SECONDS_A_CALL), home)
    with (home / "out/summary.csv").open(encoding="utf-8-sig") as file:
        reports = [home / "out" / line["report"] for line in csv.DictReader(file) if line["status"] == "done"]
    for question, report in zip(questions(count), reports, strict=True):
        assert question in report.read_text(encoding="utf-8"), report
    return measured


def few(given, times=1):
    count, documents = given.rows * times, write_documents(20)
    runs = [run_batch(count, documents) for _ in range(given.repeats)]
    tell("`copydesk batch`", count, runs, [run.seconds for run in runs])


def many(given):
    few(given, 10)


def stock(given):
    def trial(method, tasks, count):
        steps = [{"description": f"Step {n} of {{topic}}", "context": [f"t{n - 1}"] if n else []} for n in range(tasks)]
        config = write_crew({f"t{n}": step for n, step in enumerate(steps)})
        respond = paced(lambda _: prose(300), lambda _: SECONDS_A_CALL)
        measured = measure([sys.executable, Path(__file__).resolve(), method, config, count], respond)
        assert measured.calls == tasks * count
        return measured

    trials = [partial(trial, *each) for each in STOCK_RUNS for _ in range(given.repeats)]
    results = iter(staggered(trials, SECONDS_TO_START))
    for method, _, count in STOCK_RUNS:
        runs = [next(results) for _ in range(given.repeats)]
        tell(f"stock `{method}`", count, runs, [run.span for run in runs])


def as_stock(method, config, count):
    from stock import build

    result = getattr(build(Path(config)), method)([{"topic": question} for question in questions(int(count))])
    if asyncio.iscoroutine(result):
        asyncio.run(result)


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--rows", type=int, default=20)
    given = parse_arguments(__doc__, [few, many, stock], parser)
    row("Program", "Rows", "Calls a row", "Seconds", "Reports a minute", "Peak MB")
    row(*["---"] * 6)
    for case in given.cases:
        case(given)


if __name__ == "__main__":
    as_stock(*sys.argv[1:]) if "kickoff" in "".join(sys.argv[1:2]) else main()
