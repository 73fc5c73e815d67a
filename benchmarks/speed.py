"""Copydesk and its baseline in turn, as whole processes, against one simulated provider on loopback.

    python benchmarks/speed.py [NAME...]

With no name it runs every comparison, in about ten minutes. Run it on an otherwise idle machine.
"""

import json
import os
import random
import re
import sys
from statistics import median

from rig import COPYDESK, STOCK, measure, paced, prose, row, scratch, write_crew, write_documents  # isort: skip

from support.fake_provider import calls, count_tokens
from support.fake_roles import cast, competent, context, role, sentence, writer

REPEATS = 5
QUESTION = "How did revenue, costs and customers do in the quarter, and what should we plan next?"
SMALLEST_CACHED_PREFIX = 1024  # tokens, at OpenAI and for most of Anthropic's models


def both(config, respond, *stock_flags):
    return measure([*COPYDESK, "--config", config], respond), measure([*STOCK, config, *stock_flags], respond)


def report(documents, respond, *flags):
    return measure([*COPYDESK, "--knowledge", documents, "--topic", QUESTION, *flags], respond)


def graph():
    levels = [[f"t{level}{place}" for place in range(3)] for level in range(4)]
    config = write_crew({name: {"context": levels[at - 1][:] if at else []} for at in range(4) for name in levels[at]})
    ours, stock = both(config, paced(lambda received: prose(300), lambda received: 3))
    row(
        "12 tasks of depth 4, 3 s a call",
        f"{stock.seconds:.1f} s, {stock.round_trips} round trips",
        f"{ours.seconds:.1f} s, {ours.round_trips} round trips",
        f"{stock.seconds / ours.seconds:.2f} times faster; {ours.span / 12 - 1:.1%} over the critical path",
    )


def uneven():
    excess = []
    for seed in range(3):
        rng, tasks, lasts, ends = random.Random(seed), {}, {}, {}
        for name in (f"t{number}" for number in range(12)):
            tasks[name] = {"context": rng.sample(list(tasks), min(len(tasks), rng.randint(0, 2)))}
            lasts[name] = rng.uniform(1, 5)
            ends[name] = lasts[name] + max((ends[other] for other in tasks[name]["context"]), default=0)
        respond = paced(lambda _: prose(300), lambda r, lasts=lasts: lasts[re.search(r"Do (\w+)\.", r.text)[1]])
        excess.append(measure([*COPYDESK, "--config", write_crew(tasks)], respond).span / max(ends.values()) - 1)
    row("3 random graphs, 1 to 5 s a call", "", "", f"at most {max(excess):.1%} over the critical path")


def chain():
    config = write_crew({f"t{number}": {"context": [f"t{number - 1}"] if number else []} for number in range(40)})
    ours, stock = both(config, lambda received: prose(300))
    own = [1000 * (each.requests[-1].started - each.requests[0].started) / 39 for each in (stock, ours)]
    row(
        "A chain of 40 tasks, no delay",
        f"{stock.calls} calls, {stock.tokens:,} tokens, {own[0]:.0f} ms a task",
        f"{ours.calls} calls, {ours.tokens:,} tokens, {own[1]:.0f} ms a task",
        f"{ours.tokens / stock.tokens - 1:+.1%} tokens",
    )


def hierarchical():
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


def three_sections():
    def one_lie(received):
        reply = writer(received)
        if "".join(context(received, "plan")).startswith("Results"):
            reply["sentences"][0] = sentence("The managers all resigned.", *reply["sentences"][0]["cites"])
        return reply

    documents = write_documents(20)
    size = sum(count_tokens(path.read_text(encoding="utf-8")) for path in documents.iterdir())
    clean, faulted = report(documents, paced(competent)), report(documents, paced(cast(writer=one_lie), lambda _: 2))
    row(
        f"A reviewed report of 3 sections from 20 files ({size:,} tokens)",
        "",
        f"{clean.seconds:.1f} s, {clean.calls} calls, {clean.prompt_tokens:,} prompt tokens",
        f"{clean.round_trips} round trips; {faulted.round_trips} with a revision",
    )
    correcting = sum(r.prompt_tokens + r.completion_tokens for r in faulted.requests[clean.calls :])
    rewriting = sum(r.prompt_tokens + r.completion_tokens for r in clean.requests if role(r) in ("writer", "reviewer"))
    row(
        "One faulted sentence, corrected and reviewed again",
        f"writing and reviewing every section again: {rewriting:,} tokens",
        f"{correcting:,} tokens",
        f"{correcting / rewriting:.2f} of the tokens",
    )
    shared = _shared_prefixes(clean.requests)
    long_enough = sum(tokens for tokens in shared if tokens >= SMALLEST_CACHED_PREFIX)
    row(
        "Prompt tokens of that report that repeat an earlier request's start",
        "",
        f"{sum(shared) / clean.prompt_tokens:.0%}",
        f"{long_enough / clean.prompt_tokens:.0%} in prefixes of {SMALLEST_CACHED_PREFIX:,} tokens or more",
    )


def _shared_prefixes(requests):
    prompts = [json.dumps(request.body.get("response_format")) + request.text for request in requests]
    return [
        max((count_tokens(os.path.commonprefix([prompt, earlier])) for earlier in prompts[:at]), default=0)  # noqa: RUF071
        for at, prompt in enumerate(prompts)
    ]


def eight_sections():
    ours = report(write_documents(20), paced(competent), "--words", 1600)
    steps = {f"t{at}": {"description": f"Do t{at}. {r.text}", "context": []} for at, r in enumerate(ours.requests)}

    def same_reply(received):
        return json.dumps(
            competent(ours.requests[int(re.search(r"Do t(\d+)\.", received.text)[1])]), ensure_ascii=False
        )

    def same_wait(received):
        original = ours.requests[int(re.search(r"Do t(\d+)\.", received.text)[1])]
        return original.ended - original.started

    stock = measure([*STOCK, write_crew(steps)], paced(same_reply, same_wait))
    row(
        "A report of 8 sections; stock is given the same prompts in a row",
        f"{stock.seconds:.1f} s, {stock.calls} calls",
        f"{ours.seconds:.1f} s, {ours.calls} calls",
        f"{stock.seconds / ours.seconds:.2f} times faster",
    )
    few, many = (report(write_documents(files), competent, "--words", 1600) for files in (20, 2000))
    row(
        "That report from 2,000 files, not 20",
        f"{few.calls} calls, {few.tokens:,} tokens",
        f"{many.calls} calls, {many.tokens:,} tokens",
        f"{many.tokens / few.tokens - 1:+.1%} tokens; {many.seconds - few.seconds:.1f} s more, to index",
    )


def start_up():
    config = write_crew({"t": {}})
    pairs = [both(config, lambda received: "Done.", "--litellm") for _ in range(REPEATS)]
    ours, stock = (median(each.start_up for each in side) for side in zip(*pairs, strict=True))
    native = median(measure([*STOCK, config], lambda received: "Done.").start_up for _ in range(REPEATS))
    row(
        "Start to first request",
        f"{stock:.2f} s through LiteLLM ({native:.2f} s on its OpenAI-only route)",
        f"{ours:.2f} s",
        f"{ours / stock:.2f} of its time through LiteLLM",
    )


def quick_commands():
    home, documents = scratch(), write_documents(20)
    measure([*COPYDESK, "--knowledge", documents, "--output", "run"], competent, home)
    commands = [
        ["--help"],
        ["check", "--knowledge", documents],
        ["search", "rent", "--knowledge", documents],
        ["show", "run"],
    ]
    times = [median(measure([*COPYDESK, *words], home=home).seconds for _ in range(REPEATS)) for words in commands]
    row(", ".join(f"`{words[0]}`" for words in commands), "", ", ".join(f"{t:.2f} s" for t in times), "")


COMPARISONS = [graph, uneven, chain, hierarchical, three_sections, eight_sections, start_up, quick_commands]

if __name__ == "__main__":
    row("Work", "Baseline", "Copydesk", "Result")
    row(*["---"] * 4)
    for comparison in COMPARISONS:
        if comparison.__name__ in sys.argv[1:] or not sys.argv[1:]:
            comparison()
