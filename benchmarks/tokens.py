"""The prompt tokens of a reviewed report of 3 sections, and how many of them a provider's cache would not cover.

    python benchmarks/tokens.py [FOLDER...]

It counts on 20 generated memos, on the sample documents, and on each folder that is named. The provider is simulated,
and a token is four bytes. Caching follows OpenAI's rules: a prompt is its tools, its schema and then its messages; a
start that it shares with an earlier prompt is cached from 1,024 tokens on, in steps of 128; and a request can use only
what was answered before it was sent. The later question has other sections, and so other searches.
"""

import argparse
import json
import os
from pathlib import Path

from rig import COPYDESK, ROOT, measure, paced, row, scratch, write_documents  # isort: skip

from support.fake_provider import count_tokens
from support.fake_roles import HEADINGS, cast, competent, context, planner, researcher, role, sentence, writer

QUESTION = "How did revenue, costs and customers do in the quarter, and what should we plan next?"
LATER_QUESTION = "What happened at the branches, among customers and with suppliers?"
SMALLEST_CACHED, CACHE_STEP = 1024, 128  # tokens
FIRST_READING = ("the folder", "some passages", "lines of the documents")  # the planner's and the researchers'
SECONDS_A_CALL = 1  # long enough for requests that are sent side by side to overlap


def report(folder, question, respond, home=None):
    command = [*COPYDESK, "--knowledge", folder, "--topic", question]
    return measure(command, paced(respond, lambda received: SECONDS_A_CALL), home)


def plan_other_sections(received):
    outline = planner(received)
    for section, (heading, query) in zip(outline["sections"], HEADINGS[3:], strict=False):
        section.update(heading=heading, question=f"What do the documents say of {query}?", queries=[query, heading])
    return outline


def pick_fewer(received):
    """Two questions seldom get as many picks, and a schema that lists other ids is another prefix."""
    return {"picks": researcher(received)["picks"][:-1]}


def write_one_lie(received):
    reply = writer(received)
    if "".join(context(received, "plan")).startswith("Results"):
        reply["sentences"][0] = sentence("The managers all resigned.", *reply["sentences"][0]["cites"])
    return reply


def show_declarations(request):
    """What a provider puts before the messages."""
    return "".join(
        json.dumps(request.body[key], ensure_ascii=False) for key in ("tools", "response_format") if key in request.body
    )


def count_cached(request, others):
    prompt = show_declarations(request) + request.text
    earlier = (show_declarations(other) + other.text for other in others if other.ended <= request.started)
    shared = max((count_tokens(os.path.commonprefix([prompt, each])) for each in earlier), default=0)  # noqa: RUF071
    return shared - shared % CACHE_STEP if shared >= SMALLEST_CACHED else 0


def count_full_price(requests, earlier=()):
    return sum(request.prompt_tokens - count_cached(request, [*earlier, *requests]) for request in requests)


def three_sections(name, folder):
    home = scratch()
    first = report(folder, QUESTION, competent, home)
    later = report(folder, LATER_QUESTION, cast(planner=plan_other_sections, researcher=pick_fewer), home)
    read = (text for request in first.requests for label in FIRST_READING for text in context(request, label))
    counts = [
        first.prompt_tokens,
        sum(count_tokens(show_declarations(request)) for request in first.requests),
        sum(map(count_tokens, read)),
        count_full_price(first.requests),
    ]
    warm = f"{count_full_price(later.requests, first.requests):,} of {later.prompt_tokens:,}"
    row(name, first.calls, first.round_trips, *(f"{count:,}" for count in counts), warm)
    return first


def one_fault(folder, clean):
    faulted = report(folder, QUESTION, cast(writer=write_one_lie))
    correcting = sum(r.prompt_tokens + r.completion_tokens for r in faulted.requests[clean.calls :])
    rewriting = sum(r.prompt_tokens + r.completion_tokens for r in clean.requests if role(r) in ("writer", "reviewer"))
    print(
        f"\nOne faulted sentence in the memos' report takes {correcting:,} tokens to correct and review again, and "
        f"{faulted.round_trips} round trips in all. Writing and reviewing every section takes {rewriting:,} tokens."
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", nargs="*", type=Path, metavar="FOLDER")
    folders = [ROOT / "knowledge", *(folder.resolve() for folder in parser.parse_args().folders)]
    headers = ["Documents", "Calls", "Round trips", "Prompt tokens", "Of them, schemas"]
    headers += [
        "Of them, documents for the planner and researchers",
        "At full price",
        "At full price, a later question",
    ]
    row(*headers)
    row(*["---"] * len(headers))
    memos = write_documents(20)
    clean = three_sections("20 generated memos", memos)
    for folder in folders:
        three_sections(f"`{folder.name}/`, {sum(path.is_file() for path in folder.rglob('*'))} files", folder)
    one_fault(memos, clean)


if __name__ == "__main__":
    main()
