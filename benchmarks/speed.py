"""Copydesk beside stock CrewAI, as whole processes, against a simulated provider on loopback.

    python benchmarks/speed.py [NAME...] [--repeats N]

With no name it runs every comparison, in about eight minutes. Run it on an otherwise idle machine. Runs that mostly
wait for the provider overlap, and start far enough apart that none starts while another does.
"""

import json
import random
import re
import shutil
import time
from functools import partial
from statistics import median

from rig import (
    COPYDESK,
    STOCK,
    Provider,
    in_turn,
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
from support.fake_provider import calls
from support.fake_roles import competent, role
from ways import WAYS

QUESTION = "How did revenue, costs and customers do in the quarter, and what should we plan next?"
SECONDS_TO_START = 4.5
STOCK_ARRANGEMENTS = {
    "Stock CrewAI": [],
    "Stock with `async_execution`": ["--async"],
    "Stock with that and skipped ConditionalTasks": ["--barriers"],
}


def report(documents, respond, *flags):
    return measure([*COPYDESK, "--knowledge", documents, "--topic", QUESTION, *flags], respond)


def overlap(repeats, *trials):
    """As `in_turn`, for trials that mostly sleep. Give the longest first."""
    results = staggered([trial for trial in trials for _ in range(repeats)], SECONDS_TO_START)
    return [results[at : at + repeats] for at in range(0, len(results), repeats)]


def compare(baseline, ours):
    """The ratio of the medians, then that of the worst pair and of the best."""
    worst, best = min(baseline) / max(ours), max(baseline) / min(ours)
    return f"{median(baseline) / median(ours):.2f} times as fast ({worst:.2f} to {best:.2f})"


def list_seconds(runs):
    return [run.seconds for run in runs]


def describe(runs):
    return f"{spread(list_seconds(runs), 's', 1)}, {runs[0].round_trips} round trips"


def name_task(received):
    return re.search(r"Do (t\d+)\.", received.text)[1]


def graph(repeats):
    levels = [[f"t{level}{place}" for place in range(3)] for level in range(4)]
    config = write_crew({name: {"context": levels[at - 1][:] if at else []} for at in range(4) for name in levels[at]})
    respond = paced(lambda received: f"From {name_task(received)}: {prose(300)}", lambda received: 3)
    stock = overlap(repeats, *(partial(measure, [*STOCK, config, *f], respond) for f in STOCK_ARRANGEMENTS.values()))
    (ours,) = overlap(repeats, partial(measure, [*COPYDESK, "--config", config], respond))
    contexts = {name: levels[at - 1] if at else [] for at in range(4) for name in levels[at]}
    for run in (run for runs in (*stock, ours) for run in runs):
        assert {name_task(each): re.findall(r"From (t\d+):", each.text) for each in run.requests} == contexts
    for name, runs in zip(STOCK_ARRANGEMENTS, stock, strict=True):
        result = compare(list_seconds(runs), list_seconds(ours))
        row("12 tasks of depth 4, 3 s a call", f"{name}: {describe(runs)}", describe(ours), result)
    for name in ("HTTP", "MCP"):
        seconds = time_in_server(WAYS[name], config, respond, repeats)
        result = compare(list_seconds(stock[0]), seconds)
        row(f"The same through a running server, by {name}", "Stock CrewAI", spread(seconds, "s", 1), result)
    excess = spread((100 * (run.span / 12 - 1) for run in ours), "%", 1)
    row("First request to last reply, on that graph", "The critical path", "", f"{excess} over")


def time_in_server(way, config, respond, repeats):
    """From the request to the result. The first run is the server's first."""
    shutil.copytree(config, (home := scratch()) / "config")
    with Provider(respond) as provider, way(home, provider) as server:

        def trial():
            began = time.perf_counter()
            server.run(QUESTION)
            return time.perf_counter() - began

        seconds = staggered([trial] * repeats, 0.5)
    assert len(provider.requests) == 12 * repeats
    return seconds


def uneven(repeats):
    def trial(seed):
        rng, tasks, lasts, ends = random.Random(seed), {}, {}, {}
        for name in (f"t{number}" for number in range(12)):
            tasks[name] = {"context": rng.sample(list(tasks), min(len(tasks), rng.randint(0, 2)))}
            lasts[name] = rng.uniform(1, 5)
            ends[name] = lasts[name] + max((ends[other] for other in tasks[name]["context"]), default=0)
        respond = paced(lambda _: prose(300), lambda received: lasts[name_task(received)])
        return 100 * (measure([*COPYDESK, "--config", write_crew(tasks)], respond).span / max(ends.values()) - 1)

    excess = staggered([partial(trial, seed) for seed in range(repeats)], SECONDS_TO_START)
    row(f"{repeats} random graphs, 1 to 5 s a call", "The critical path", "", f"{spread(excess, '%', 1)} over")


def chain(repeats):
    config = write_crew({f"t{number}": {"context": [f"t{number - 1}"] if number else []} for number in range(40)})
    commands, reply = ([*COPYDESK, "--config", config], [*STOCK, config], [*STOCK, config, "--litellm"]), prose(300)
    ours, *stock = in_turn(repeats, *(partial(measure, command, lambda _: reply) for command in commands))

    def each_task(runs):
        return [1000 * (run.requests[-1].started - run.requests[0].started) / 39 for run in runs]

    def start_up(runs):
        return [run.start_up for run in runs]

    for work, figures, unit, digits in (
        ("A task in a chain of 40, no delay", each_task, "ms", 1),
        ("Start to first request", start_up, "s", 2),
    ):
        for name, runs in zip(("Stock on its OpenAI-only route", "Stock through LiteLLM"), stock, strict=True):
            theirs, own = figures(runs), figures(ours)
            row(work, f"{name}: {spread(theirs, unit, digits)}", spread(own, unit, digits), compare(theirs, own))
    pair = stock[0][0], ours[0]
    counts = (f"{run.calls} calls, {run.tokens:,} tokens" for run in pair)
    row("That chain", *counts, f"{pair[1].tokens / pair[0].tokens - 1:+.1%} tokens")


def hierarchical(repeats):
    """Counts, which are the same each time."""

    def respond(received):
        """Stock's manager can deliver the context and the result only by typing them out."""
        if not received.tools:
            return prose(1050)
        if role(received) == "manager":
            return competent(received)
        last = received.body["messages"][-1]
        if last["role"] == "tool":
            return last["content"]
        task, _, given = last["content"].partition("This is the context you're working with:")
        return calls(("delegate_work_to_coworker", {"task": task, "context": given, "coworker": "Writer"}))

    config = write_crew({"t1": {"description": f"Do t1. {prose(1000)}"}, "t2": {}, "t3": {}, "t4": {}})
    ours = measure([*COPYDESK, "--config", config, "--process", "hierarchical"], respond)
    stock = measure([*STOCK, config, "--hierarchical"], respond)
    row(
        "Hierarchical, 4 tasks, context delivered whole",
        *(f"{m.calls} calls, {m.prompt_tokens:,} prompt and {m.output_tokens:,} output tokens" for m in (stock, ours)),
        f"{ours.prompt_tokens / stock.prompt_tokens:.2f} of the prompt tokens, "
        f"{ours.output_tokens / stock.output_tokens:.2f} of the output",
    )


def eight_sections(repeats):
    documents = write_documents(20)
    few, many = (report(folder, competent, "--words", 1600) for folder in (documents, write_documents(2000)))
    steps = {f"t{at}": {"description": f"Do t{at}. {r.text}", "context": []} for at, r in enumerate(few.requests)}

    def same_reply(received):
        return competent(few.requests[int(name_task(received)[1:])])

    def as_text(received):
        return json.dumps(paced(same_reply)(received), ensure_ascii=False)

    stock, ours = overlap(
        repeats,
        partial(measure, [*STOCK, write_crew(steps)], as_text),
        partial(report, documents, paced(competent), "--words", 1600),
    )
    row(
        "A report of 8 sections; stock is given the same prompts in a row",
        *(f"{spread(list_seconds(runs), 's', 1)}, {runs[0].calls} calls" for runs in (stock, ours)),
        compare(list_seconds(stock), list_seconds(ours)),
    )
    row(
        "That report from 2,000 files, not 20",
        *(f"{run.calls} calls, {run.tokens:,} tokens" for run in (few, many)),
        f"{many.tokens / few.tokens - 1:+.1%} tokens",
    )


def quick_commands(repeats):
    home, documents = scratch(), write_documents(20)
    measure([*COPYDESK, "--knowledge", documents, "--output", "run"], competent, home)
    folder = ["--knowledge", documents]
    for words in (["--help"], ["check", *folder], ["search", "rent", *folder], ["show", "run"]):
        seconds = [measure([*COPYDESK, *words], home=home).seconds for _ in range(repeats)]
        row(f"`copydesk {words[0]}`", "", spread(seconds, "s"), "")


if __name__ == "__main__":
    given = parse_arguments(__doc__, [graph, uneven, chain, hierarchical, eight_sections, quick_commands])
    row("Work", "Baseline", "Copydesk", "Result")
    row(*["---"] * 4)
    for comparison in given.cases:
        comparison(given.repeats)
