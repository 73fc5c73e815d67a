"""`copydesk batch` against stock CrewAI's three ways to run a crew many times, at 2 s a simulated call.

    python benchmarks/batch.py [ours] [stock]

Both take about five minutes on an idle machine. Copydesk is timed as a whole process. Stock is timed from its first
request to its last reply, and on few rows: it is serial, or bound by asyncio's small pool of threads.
"""

import asyncio
import csv
import resource
import sys
from pathlib import Path

from rig import COPYDESK, PLACES, SUBJECTS, measure, paced, prose, row, scratch, write_crew, write_documents

from support.fake_roles import competent  # isort: skip

SECONDS_A_CALL = 2
FEW, MANY = 20, 200
# Stock's crews are plain chains: a task for each of the four roles, or one for each call that Copydesk makes.
STOCK_RUNS = [
    ("kickoff_for_each", 4, 3),
    ("kickoff_for_each", None, 1),
    ("kickoff_for_each_async", None, 6),
    ("akickoff_for_each", None, 12),
]


def questions(count):
    return [
        f"How did {SUBJECTS[n // len(PLACES) % len(SUBJECTS)]} do in {PLACES[n % len(PLACES)]}?" for n in range(count)
    ]


def timed(command, respond, home=None):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    measured = measure(command, paced(respond, lambda _: SECONDS_A_CALL), home)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return measured, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def tell(name, count, measured, seconds, cpu):
    rate = f"{60 * count / seconds:.1f}"
    row(name, count, f"{measured.calls / count:g}", f"{seconds:.1f}", rate, f"{cpu:.1f}", f"{measured.megabytes:.0f}")


def ours(count, documents):
    home = scratch()
    (home / "rows.csv").write_text("\n".join(["topic", *questions(count)]), encoding="utf-8")
    measured, cpu = timed(
        [*COPYDESK, "batch", "rows.csv", "--knowledge", documents, "--output", "out"], competent, home
    )
    with (home / "out/summary.csv").open(encoding="utf-8-sig") as file:
        reports = [home / "out" / line["report"] for line in csv.DictReader(file) if line["status"] == "done"]
    for question, report in zip(questions(count), reports, strict=True):
        assert question in report.read_text(encoding="utf-8"), report
    tell("copydesk batch", count, measured, measured.seconds, cpu)
    return measured, cpu


def stock(method, tasks, count):
    chain = {
        f"t{n}": {"description": f"Step {n} of {{topic}}", "context": [f"t{n - 1}"] if n else []} for n in range(tasks)
    }
    measured, cpu = timed(
        [sys.executable, Path(__file__).resolve(), method, write_crew(chain), count], lambda _: prose(300)
    )
    assert measured.calls == tasks * count
    tell(f"stock `{method}`", count, measured, measured.span, cpu)


def as_stock(method, config, count):
    from stock import build

    result = getattr(build(Path(config)), method)([{"topic": question} for question in questions(int(count))])
    if asyncio.iscoroutine(result):
        asyncio.run(result)


def main(sides):
    row("Program", "Rows", "Calls a row", "Seconds", "Reports a minute", "CPU seconds", "Peak MB")
    row(*["---"] * 7)
    documents = write_documents(20)
    few, few_cpu = ours(FEW, documents)
    if "ours" in sides:
        _, many_cpu = ours(MANY, documents)
    for method, tasks, count in STOCK_RUNS if "stock" in sides else []:
        stock(method, tasks or round(few.calls / FEW), count)
    if "ours" in sides:
        print(f"\nCPU time of one more report: {(many_cpu - few_cpu) / (MANY - FEW):.2f} s")


if __name__ == "__main__":
    as_stock(*sys.argv[1:]) if "kickoff" in "".join(sys.argv[1:2]) else main(sys.argv[1:] or ["ours", "stock"])
