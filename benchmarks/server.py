"""`copydesk serve` as a whole process, on a simulated provider that answers at once.

uv run python benchmarks/server.py [--runs 200] [--history 1000]
"""

import argparse
import os
import shutil
import statistics
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import psutil
from rig import COPYDESK, ROOT, Provider, row, scratch
from support.fake_roles import competent
from support.serving import Client

AT_ONCE = 20


@contextmanager
def served(home, provider):
    environment = os.environ | {"OPENAI_BASE_URL": provider.url, "OPENAI_API_KEY": "sk-simulated-provider"}
    environment |= {"MODEL": "openai/gpt-4.1", "COPYDESK_CACHE": str(home / ".cache")}
    command = [*COPYDESK, "serve", "--port", "0", "--no-browser"]
    with subprocess.Popen(command, cwd=home, env=environment, stdout=subprocess.PIPE, text=True) as process:
        try:
            address, token = process.stdout.readline().strip().split("/?token=")
            with Client(base_url=address, headers={"Authorization": f"Bearer {token}"}, timeout=600) as api:
                yield api, psutil.Process(process.pid)
        finally:
            process.terminate()


def cpu_seconds(server):
    return sum(server.cpu_times()[:2])


def wait_until_idle(server):
    while (before := cpu_seconds(server)) and (time.sleep(1) or cpu_seconds(server) - before > 0.02):
        pass


def time_first_requests(api, server, provider):
    """From sending the question to the provider's first request: in seconds, and in the server's CPU seconds."""
    timings = []
    for _ in range(6):
        wait_until_idle(server)
        seen, began, used = [], time.time(), cpu_seconds(server)

        def note_first(received, seen=seen):
            seen.append((received.started, cpu_seconds(server)))
            return competent(received)

        provider.respond = note_first
        id = api.start()
        api.finish(id)
        timings.append((seen[0][0] - began, seen[0][1] - used))
    provider.respond = competent
    later = [statistics.median(each) for each in zip(*timings[1:], strict=True)]
    row("First request of the server's first question", "{:.2f} s ({:.2f} s of CPU)".format(*timings[0]))
    row("The same for later questions, median of 5", "{:.2f} s ({:.2f} s of CPU)".format(*later))
    return id


def run_at_once(api, server):
    """Every other run has a cap that is too low to finish on, and no two caps are the same."""
    caps = [round((0.02 if number % 2 else 1) + number / 1000, 3) for number in range(AT_ONCE)]
    began, used = time.time(), cpu_seconds(server)
    with ThreadPoolExecutor(AT_ONCE) as pool:
        runs = list(pool.map(lambda cap: api.finish(api.start(max_cost=cap)), caps))
    done, stopped = (sum(run["status"] == status for run in runs) for status in ("done", "partial"))
    over = sum(run["cost_usd"] > cap for run, cap in zip(runs, caps, strict=True))
    seconds = f"{time.time() - began:.1f} s ({cpu_seconds(server) - used:.1f} s of CPU)"
    row(
        f"{AT_ONCE} runs at once, half with too low a cap",
        f"{done} done, {stopped} at their cap, {over} over; {seconds}",
    )


def watch_memory(api, server, runs):
    sizes, began = [], time.time()
    with ThreadPoolExecutor(AT_ONCE) as pool:
        for _ in range(runs // AT_ONCE):
            assert all(pool.map(lambda _: api.finish(api.start())["status"] == "done", range(AT_ONCE)))
            sizes.append(f"{server.memory_info().rss / 1e6:.0f}")
    row(f"MB after each {AT_ONCE} of {runs} runs, all done in {time.time() - began:.0f} s", ", ".join(sizes))
    wait_until_idle(server)
    row("Threads and open files afterwards", f"{server.num_threads()}, {server.num_fds()}")


def time_history(api, server, home, id, size):
    for number in range(size - len([*(home / "runs").iterdir()])):
        shutil.copytree(home / "runs" / id, home / "runs" / f"copy-{number}", copy_function=os.link)
    for path in ("/api/runs", "/", "/history", "/api/runs?words=quarter", f"/api/runs/{id}", f"/runs/{id}"):
        seconds, used = [], []
        for _ in range(21):
            used.append(cpu_seconds(server))
            seconds.append(api.get(path).raise_for_status().elapsed.total_seconds())
        cpu = (cpu_seconds(server) - used[1]) / 20
        times = (
            f"{statistics.median(seconds[1:]) * 1000:.0f} ms ({cpu * 1000:.0f} of CPU); first {seconds[0] * 1000:.0f}"
        )
        row(f"`{path.replace(id, 'ID')}` with {size:,} runs", times)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--history", type=int, default=1000)
    given, home = parser.parse_args(), scratch()
    shutil.copytree(ROOT / "knowledge", home / "knowledge")
    with Provider(competent) as provider, served(home, provider) as (api, server):
        id = time_first_requests(api, server, provider)
        run_at_once(api, server)
        watch_memory(api, server, given.runs)
        time_history(api, server, home, id, given.history)


if __name__ == "__main__":
    main()
