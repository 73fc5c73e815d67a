"""`copydesk serve` as a whole process, on a simulated provider that answers at once.

python benchmarks/server.py [NAME...] [--repeats N] [--history 1000]
"""

import argparse
import os
import shutil
import time
from concurrent.futures import ThreadPoolExecutor

from rig import ROOT, Provider, parse_arguments, row, scratch, spread
from support.fake_roles import competent
from ways import Http, wait_until_idle

AT_ONCE = 20
QUESTION = "What happened in the fourth quarter?"


def first_request(http, given):
    seconds = []
    for _ in range(given.repeats + 1):
        wait_until_idle(http.server)
        http.provider.requests.clear()
        began = time.time()
        http.run(QUESTION)
        seconds.append(http.provider.requests[0].started - began)
    row("From a question to the provider's first request", f"{spread(seconds[1:], 's')}; first {seconds[0]:.2f}")


def caps(http, given):
    """Every other run has a cap that is too low to finish on, and no two caps are the same."""
    limits = [round((0.02 if number % 2 else 1) + number / 1000, 3) for number in range(AT_ONCE)]
    with ThreadPoolExecutor(AT_ONCE) as pool:
        runs = list(pool.map(lambda cap: http.api.finish(http.api.start(max_cost=cap)), limits))
    done, stopped = (sum(run["status"] == status for run in runs) for status in ("done", "partial"))
    over = sum(run["cost_usd"] > cap for run, cap in zip(runs, limits, strict=True))
    row(f"{AT_ONCE} runs at once, half with too low a cap", f"{done} done, {stopped} at their cap, {over} over")


def load(http, given):
    seconds, sizes = [], []
    with ThreadPoolExecutor(AT_ONCE) as pool:
        for _ in range(given.repeats):
            began = time.time()
            list(pool.map(http.run, [QUESTION] * AT_ONCE))
            seconds.append(time.time() - began)
            sizes.append(f"{http.server.memory_info().rss / 1e6:.0f}")
    row(f"{AT_ONCE} reports at once", spread(seconds, "s", 1))
    row("MB after each of those rounds", ", ".join(sizes))
    wait_until_idle(http.server)
    row("Threads and open files afterwards", f"{http.server.num_threads()}, {http.server.num_fds()}")


def history(http, given):
    run, runs = http.run(QUESTION), http.home / "runs"
    for number in range(given.history - len([*runs.iterdir()])):
        shutil.copytree(runs / run, runs / f"copy-{number}", copy_function=os.link)
    for path in ("/api/runs", "/", "/history", "/api/runs?words=quarter", f"/api/runs/{run}", f"/runs/{run}"):
        replies = [http.api.get(path).raise_for_status() for _ in range(given.repeats + 1)]
        first, *later = (1000 * reply.elapsed.total_seconds() for reply in replies)
        row(f"`{path.replace(run, 'ID')}` with {given.history:,} runs", f"{spread(later, 'ms', 0)}; first {first:.0f}")


def main():
    parser, home = argparse.ArgumentParser(), scratch()
    parser.add_argument("--history", type=int, default=1000)
    given = parse_arguments(__doc__, [first_request, caps, load, history], parser)
    shutil.copytree(ROOT / "knowledge", home / "knowledge")
    row("Work", "Result")
    row("---", "---")
    with Provider(competent) as provider, Http(home, provider) as http:
        for case in given.cases:
            case(http, given)


if __name__ == "__main__":
    main()
