"""Recall and scale of the search, through `copydesk.Library`.

    python benchmarks/retrieval.py --data DIR

DIR holds `xquad_en`, `xquad_vi` and `hotpotqa_100`, each with `corpus.jsonl` (id, title, text) and
`questions.jsonl` (question, passage_ids). Any other `xquad_*` folder there is scored too. The exit status is 1 if a
target is missed.
"""

import argparse
import json
import multiprocessing
import os
import random
import resource
import statistics
import sys
import tempfile
import time
import unicodedata
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from copydesk import Library
from copydesk.documents.limits import count_workers

RECALL_TARGETS = {"xquad_en": 0.985, "xquad_vi": 0.985, "hotpotqa_100": 0.80}
OTHER_LANGUAGES_TARGET = 0.96


def rows(path: Path) -> list[dict]:
    with path.open(encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def without_accents(text: str) -> str:
    letters = unicodedata.normalize("NFD", text.replace("đ", "d").replace("Đ", "D"))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def report(name: str, value: float, target: float, at_least: bool = False) -> bool:
    met = value >= target if at_least else value < target
    print(f"{name:<48}{value:>10.3f}   target {target:<7g}{'met' if met else 'MISSED'}", flush=True)
    return met


def recall(data: Path, scratch: Path) -> list[bool]:
    """Each gold passage is a file under its title. Recall is the share of them among the first five results."""
    results = []
    languages = {path.name: OTHER_LANGUAGES_TARGET for path in sorted(data.glob("xquad_*")) if path.is_dir()}
    for name, target in (languages | RECALL_TARGETS).items():
        folder = scratch / name
        folder.mkdir()
        for row in rows(data / name / "corpus.jsonl"):
            (folder / f"{row['id']}.txt").write_text(f"{row['title']}\n=====\n\n{row['text']}\n", encoding="utf-8")
        library = Library(folder)
        for label, spell in [("", str), (", typed without accents", without_accents)][: 1 + name.endswith("vi")]:
            shares = []
            for row in rows(data / name / "questions.jsonl"):
                found = {Path(passage.file).stem for passage in library.search(spell(row["question"]), limit=5)}
                shares.append(len(found & set(row["passage_ids"])) / len(row["passage_ids"]))
            results.append(report(f"recall@5, {name}{label}", statistics.mean(shares), target, at_least=True))
    return results


def write_corpus(data: Path, folder: Path, megabytes: int, files: int, suffix: str) -> None:
    """The three sets' sentences, shuffled. One word in 50 is made up, so that the vocabulary grows as real text's."""
    texts = (row["text"] for name in RECALL_TARGETS for row in rows(data / name / "corpus.jsonl"))
    sentences = [sentence.rstrip(".") + "." for text in texts for sentence in text.split(". ")]
    chance = random.Random(0)
    folder.mkdir()
    for number in range(files):
        with (folder / f"{number}.{suffix}").open("wb") as file:
            while file.tell() < megabytes * 1e6 / files:
                words = " ".join(chance.choices(sentences, k=5)).split()
                for at in chance.sample(range(len(words)), len(words) // 50):
                    words[at] = f"w{chance.randrange(500_000):x}"
                file.write(" ".join(words).encode() + b"\n\n")


def open_and_search(folder: Path, questions: list[str]) -> tuple[float, float, list[float]]:
    """Seconds to open, peak memory in MB, and milliseconds for each question."""
    start = time.perf_counter()
    library = Library(folder)
    opening = time.perf_counter() - start
    times = []
    for question in questions:
        start = time.perf_counter()
        library.search(question)
        times.append((time.perf_counter() - start) * 1000)
    own, worker = (resource.getrusage(who).ru_maxrss for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    peak = own + worker * count_workers()
    return opening, peak / (1e6 if sys.platform == "darwin" else 1e3), times


def scale(data: Path, folder: Path) -> list[bool]:
    questions = [row["question"] for name in RECALL_TARGETS for row in rows(data / name / "questions.jsonl")[:100]]
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as fresh:
        indexing, memory, _ = fresh.submit(open_and_search, folder, []).result()
        reopening, _, times = fresh.submit(open_and_search, folder, questions).result()
    return [
        report("seconds to index", indexing, 60),
        report("peak memory while indexing, MB", memory, 1000),
        report("seconds to reopen, in a new process", reopening, 1),
        report("milliseconds a query, median", statistics.median(times), 20),
        report("milliseconds a query, 95th percentile", statistics.quantiles(times, n=20)[-1], 20),
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--megabytes", type=int, default=100, help="text to index; 0 measures recall only")
    parser.add_argument("--files", type=int, default=1000, help="how many files that text is spread over")
    parser.add_argument("--format", choices=["txt", "md"], default="txt")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        scratch = Path(temporary)
        os.environ["COPYDESK_CACHE"] = str(scratch / "cache")
        results = recall(options.data, scratch)
        if options.megabytes:
            print(f"{options.megabytes} MB in {options.files} .{options.format} files:")
            write_corpus(options.data, scratch / "large", options.megabytes, options.files, options.format)
            results += scale(options.data, scratch / "large")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
