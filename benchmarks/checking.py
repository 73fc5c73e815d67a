"""Scores the check on public claims that people have labelled, with any model as the reviewer.

    python benchmarks/checking.py --data DIR [--model NAME] [--items N]

DIR holds expertqa/claims.jsonl and wice/claims.jsonl, with the fields claim, evidence, supported and split. Each test
claim goes through `copydesk.verify` against its own evidence. With no model, only code's checks run: they can reject a
claim, and pass none but a quotation.
"""

import argparse
import json
import os
import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from rig import row, scratch

import copydesk


def outcome(item, model):
    home = scratch()
    (home / "knowledge").mkdir()
    (home / "knowledge/evidence.txt").write_text(item["evidence"], encoding="utf-8")
    (home / "claim.txt").write_text(item["claim"], encoding="utf-8")
    result = copydesk.verify(home / "claim.txt", knowledge=home / "knowledge", output=home / "run", model=model)
    states = {ruling.state for ruling in result.rulings}
    verdict = "rejected" if "failed" in states else "undecided" if states & {"unchecked", "untrusted"} else "passed"
    return verdict, result.usage["cost_usd"]


def share(part, whole):
    return f"{part / whole:.1%}" if whole else "n/a"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--model", default="embedded")
    parser.add_argument("--items", type=int, default=200, help="a seeded sample of each set")
    given = parser.parse_args()
    os.environ["COPYDESK_CACHE"] = str(scratch())
    row(
        "Set", "Claims", "Supported", "Passed (rightly)", "Rejected (rightly)", "Undecided", "Balanced accuracy", "Cost"
    )
    row(*["---"] * 8)
    for name in ("expertqa", "wice"):
        items = [json.loads(line) for line in (given.data / name / "claims.jsonl").read_bytes().splitlines()]
        items = [item for item in items if item["split"] == "test"]
        items = random.Random(0).sample(items, min(given.items, len(items)))
        with ThreadPoolExecutor(4) as pool:
            verdicts, costs = zip(*pool.map(lambda item: outcome(item, given.model), items), strict=True)
        counts = Counter(zip(verdicts, (item["supported"] for item in items), strict=True))
        true, total = sum(item["supported"] for item in items), Counter(verdicts)
        # An undecided claim is not printed as checked, so it counts as not passed.
        balanced = (counts["passed", True] / (true or 1) + 1 - counts["passed", False] / (len(items) - true or 1)) / 2
        row(
            name,
            len(items),
            share(true, len(items)),
            f"{total['passed']} ({share(counts['passed', True], total['passed'])})",
            f"{total['rejected']} ({share(counts['rejected', False], total['rejected'])})",
            total["undecided"],
            f"{balanced:.1%}",
            "unknown" if None in costs else f"${sum(costs):.2f}",
        )


if __name__ == "__main__":
    main()
