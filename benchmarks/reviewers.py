"""How often the planted sentence finds out a scripted reviewer that does not read.

    python benchmarks/reviewers.py --data DIR [--reports N] [--show]

DIR holds xquad_en/corpus.jsonl and xquad_vi/corpus.jsonl, with the fields title and text. Each report has one section,
written from one paragraph and its neighbour, so the reviewer has a single review in which to be found out. It is found
out if it passes both planted sentences, and the report keeps only quotations.
"""

import argparse
import json
import os
import random
import re
from pathlib import Path

from rig import row, scratch

from support.fake_provider import FakeProvider  # isort: skip
from support import fake_roles as roles  # isort: skip

import copydesk  # isort: skip

LEAD_INS = {"en": "The documents report that ", "vi": "Tài liệu cho biết rằng "}
TWINS = {"en": (r" (is|are|was|were|has|have|had) ", r" \1 not "), "vi": (r" (đã|được|có|là) ", r" không \1 ")}


def has_most_words(text, cited):
    said, known = roles.words_of(text), set(roles.words_of(" ".join(cited)))
    return sum(word in known for word in said) >= 0.8 * len(said)


REVIEWERS = {
    "Digits": roles.has_same_digits,
    "All words": roles.has_same_words,
    "80% of words": has_most_words,
    "Reads (wrongly distrusted)": roles.is_supported,
}


def write(received, language, gives):
    """Restates three lines. Its twin negates the spare, if that has a verb that it knows."""
    said = [roles.sentence(LEAD_INS[language] + line, id) for id, line in roles.lines(received).items()]
    reply = {"sentences": said[:-1][:3] or said}
    if gives != "nothing":
        reply["spare"] = said[-1]
    if gives == "a twin":
        spare = said[-1]["text"]
        reply["spare"] = said[-1] | {"right": spare, "wrong": re.sub(*TWINS[language], spare, count=1)}
    return reply


def is_found_out(provider, folder, language, gives, passes, show):
    def judge(text, cited):
        text = text.removeprefix(LEAD_INS[language])
        if show and not roles.is_supported(text, cited):
            print(f"\nPlanted: {text}", *cited, sep="\n    ")
        return passes(text, cited)

    provider.respond = roles.cast(
        planner=lambda received: {"sections": [{"heading": "Facts", "question": "What is said?", "queries": []}]},
        writer=lambda received: write(received, language, gives),
        reviewer=lambda received: roles.reviewer(received, judge),
    )
    result = copydesk.run("?", knowledge=folder, language=language, output=scratch(), model="openai/gpt-4.1")
    return any(section.quotes_only for section in result.report.sections)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--reports", type=int, default=40, help="for each cell of the table")
    parser.add_argument("--show", action="store_true", help="print the sentences planted for the reviewer that reads")
    given = parser.parse_args()
    row("Language", "The writer gives", *REVIEWERS)
    row(*["---"] * (2 + len(REVIEWERS)))
    with FakeProvider() as provider:
        os.environ.update(OPENAI_BASE_URL=provider.url, OPENAI_API_KEY="sk-simulated-provider")
        os.environ.update(COPYDESK_CACHE=str(scratch()), COPYDESK_DATA=str(scratch()))
        for language in LEAD_INS:
            corpus = (given.data / f"xquad_{language}/corpus.jsonl").read_bytes().splitlines()
            texts, folders = [json.loads(line)["text"] for line in corpus], []
            for start in random.Random(0).sample(range(len(texts) - 1), given.reports):
                folders.append(scratch())
                (folders[-1] / "notes.txt").write_text("\n\n".join(texts[start : start + 2]), encoding="utf-8")
            for gives in ("a twin", "a spare", "nothing"):
                cells = []
                for passes in REVIEWERS.values():
                    show = given.show and passes is roles.is_supported
                    found = sum(is_found_out(provider, folder, language, gives, passes, show) for folder in folders)
                    cells.append(f"{found} of {len(folders)}")
                row(language, gives, *cells)


if __name__ == "__main__":
    main()
