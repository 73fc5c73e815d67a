"""Scores the check on public claims that people have labelled, with any model as the reviewer.

    python benchmarks/checking.py --data DIR [--model NAME] [--config DIR] [--items N]

DIR holds expertqa/claims.jsonl and wice/claims.jsonl, with the fields claim, evidence, supported and split. The test
claims go through `copydesk.verify` together, twelve to a review. The labels speak of each claim's own evidence, so that
takes the place of the search. With no model, only code's checks run: they can reject a claim, and pass none but a
quotation.
"""

import argparse
import json
import os
import random
from collections import Counter
from pathlib import Path
from unittest.mock import patch

from rig import row, scratch

import copydesk
from copydesk.documents.readers import read_file
from copydesk.factcheck.claim_review import PASSED_THE_DECOY
from copydesk.factcheck.claims import Claim
from copydesk.factcheck.evidence import EvidenceLine
from copydesk.runs.events import ModelCalled, Note
from copydesk.runs.folder import open_journal
from copydesk.text import one_line


def verify(items, **options):
    """The result of one run, with a ruling for each item."""
    home = scratch()
    (home / "knowledge").mkdir()
    claims, lines = [Claim(one_line(item["claim"]), []) for item in items], {}
    for number, (item, claim) in enumerate(zip(items, claims, strict=True), 1):
        path = home / f"knowledge/source-{number}.txt"
        path.write_text(item["evidence"], encoding="utf-8")
        lines[id(claim)] = [EvidenceLine("", passage, line) for passage in read_file(path) for line in passage.lines()]
    (home / "claims.txt").write_text("\n\n".join(claim.text for claim in claims), encoding="utf-8")
    with (
        patch("copydesk.runner.read_claims", lambda _: [(str(n), claim) for n, claim in enumerate(claims, 1)]),
        patch("copydesk.runner.ClaimSearch.find_lines", lambda _, step, part: [lines[id(claim)] for claim in part]),
    ):
        return copydesk.verify(home / "claims.txt", knowledge=home / "knowledge", output=home / "run", **options)


def outcome(ruling):
    """In `verify`, "inference" also stands for an entry that states no fact, so it is counted apart."""
    names = {"quoted": "passed", "supported": "passed", "inference": "inference", "failed": "rejected"}
    return names.get(ruling.state, "undecided")


def count_reviews(result):
    """How many batches were reviewed, how many missed the first planted sentence, and how many the second too."""
    with open_journal(result.run_dir) as journal:
        reviews = {call.step.root for call in journal.events(ModelCalled)}
        misses = Counter(note.step.root for note in journal.events(Note) if note.text == PASSED_THE_DECOY)
    return len(reviews), len(misses), sum(count > 1 for count in misses.values())


def share(part, whole):
    return f"{part / whole:.1%}" if whole else "n/a"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--model", default="embedded")
    parser.add_argument("--config", type=Path, help="a crew's folder, for instance one with a long call_timeout")
    parser.add_argument("--items", type=int, default=100, help="a seeded sample of each set")
    parser.add_argument("--rulings", type=Path, help="a file for every ruling, as JSON lines")
    given = parser.parse_args()
    os.environ["COPYDESK_CACHE"] = str(scratch())
    options = {"model": given.model} | ({"config": given.config} if given.config else {})
    columns = ["Set", "Claims", "Supported", "Passed (supported)", "As inference (supported)", "Rejected (unsupported)"]
    columns += ["Undecided", "Balanced accuracy", "Reviews", "Asked again", "Distrusted", "Requests"]
    row(*columns)
    row(*["---"] * len(columns))
    rulings = []
    for name in ("expertqa", "wice"):
        items = [json.loads(line) for line in (given.data / name / "claims.jsonl").read_bytes().splitlines()]
        items = [item for item in items if item["split"] == "test"]
        items = random.Random(0).sample(items, min(given.items, len(items)))
        result = verify(items, **options)
        pairs = list(zip(result.rulings, items, strict=True))
        counts = Counter((outcome(ruling), item["supported"]) for ruling, item in pairs)
        true, total = sum(item["supported"] for item in items), Counter(map(outcome, result.rulings))
        # Only a claim that is printed as checked counts as passed.
        balanced = (counts["passed", True] / (true or 1) + 1 - counts["passed", False] / (len(items) - true or 1)) / 2
        row(
            name,
            len(items),
            share(true, len(items)),
            *(
                f"{total[kind]} ({share(counts[kind, label], total[kind])})"
                for kind, label in (("passed", True), ("inference", True), ("rejected", False))
            ),
            total["undecided"],
            f"{balanced:.1%}",
            *count_reviews(result),
            result.usage["calls"],
        )
        rulings += [{"set": name, "id": item["id"], "label": item["supported"], **dict(each)} for each, item in pairs]
        if given.rulings:
            given.rulings.write_text("".join(f"{json.dumps(ruling)}\n" for ruling in rulings), encoding="utf-8")


if __name__ == "__main__":
    main()
