"""Reopening, searching and listing 5,000 and 50,000 pages, as filings and as a text file for each page.

    python benchmarks/scale.py --data DIR --keep FOLDER [NAME...]

DIR holds `filings/pdfs` and `filings/questions.jsonl`. Its filings are copied under other names until there are enough
pages. A copy is parsed once, but has its own passages in the index. FOLDER keeps the copies and their cache, so that
only the first run has to build them.

Each repeat is a new process, which reopens the folder, writes the catalogue for one question, and searches once for
every question: in the whole folder, and in the file that holds its answer. A search's time is the median over the
questions, or the slowest.
"""

import argparse
import json
import os
import random
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from itertools import count
from pathlib import Path

import pypdfium2
from rig import COPYDESK, parse_arguments, row, spread

import copydesk

PROGRAM = """
import json, pathlib, statistics, sys, time
def timed(work, *arguments, **options):
    began = time.perf_counter()
    result = work(*arguments, **options)
    return time.perf_counter() - began, result
def reopen():
    import copydesk
    return copydesk.Library(sys.argv[1], on_progress=lambda *_: sys.exit("The index was not up to date."))
questions = json.load(sys.stdin)
reopening, library = timed(reopen)
from copydesk.search.catalogue import write_catalogue
catalogue, _ = timed(write_catalogue, library, questions[0][0])
whole = [timed(library.search, text, 10) for text, _ in questions]
named = [timed(library.search, text, 10, files=[name]) for text, name in questions]
assert all(hits for _, hits in whole + named)
searches = [1000 * of([each for each, _ in times]) for times in (whole, named) for of in (statistics.median, max)]
peak = pathlib.Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]
print(json.dumps([reopening, catalogue, *searches, int(peak) / 1000]))
"""
MEASURES = [
    ("Reopening, with the imports", "s", 2),
    ("The catalogue", "s", 3),
    ("A search of the whole folder", "ms", 1),
    ("The slowest of those", "ms", 1),
    ("A search within a filing", "ms", 1),
    ("The slowest of those", "ms", 1),
    ("Peak memory", "MB", 0),
    ("`copydesk search`, whole process", "s", 2),
]


def copy_filings(options: argparse.Namespace, size: int) -> Iterator[tuple[Path, str]]:
    """Each filing with the name of a copy, in rounds, until there are `size` pages. Those asked about come first."""
    asked = {question["file"] for question in options.questions}
    paths = sorted((options.data / "filings/pdfs").glob("*.pdf"), key=lambda path: (path.name not in asked, path))
    for copy in count(1):
        for path in paths:
            if size <= 0:
                return
            size -= len(pypdfium2.PdfDocument(path))
            yield path, f"copy-{copy}/{path.stem}"


def filings(options: argparse.Namespace, size: int, folder: Path) -> None:
    for path, name in copy_filings(options, size):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, folder / f"{name}.pdf")


def small_files(options: argparse.Namespace, size: int, folder: Path) -> None:
    """A folder for each filing, with the text of each of its pages in a file."""
    library = copydesk.Library(options.data / "filings/pdfs")
    for path, name in copy_filings(options, size):
        pages: dict[int, list[str]] = {}
        for passage in library.passages(path.name):
            pages.setdefault(passage.place.page, []).append(passage.text)
        (folder / name).mkdir(parents=True)
        for number, texts in pages.items():
            (folder / name / f"page-{number}.txt").write_text("\n\n".join(texts), encoding="utf-8")


def measure(folder: Path, questions: list[tuple[str, str]]) -> list[float]:
    """A figure for each of MEASURES."""
    figures = subprocess.check_output([sys.executable, "-c", PROGRAM, folder], input=json.dumps(questions), text=True)
    began = time.perf_counter()
    subprocess.run([*COPYDESK, "search", questions[0][0], "--knowledge", folder], capture_output=True, check=True)
    return [*json.loads(figures), time.perf_counter() - began]


def measure_folder(folder: Path, options: argparse.Namespace) -> list[str]:
    """A column of the table."""
    library = copydesk.Library(folder)
    named = [(question["question"], question["file"].removesuffix(".pdf")) for question in options.questions]
    questions = [(text, f"copy-1/{name}*") for text, name in named if library.select([f"copy-1/{name}*"])]
    runs = [measure(folder, random.Random(seed).sample(questions, len(questions))) for seed in range(options.repeats)]
    cells = [spread(values, *form) for values, (_, *form) in zip(zip(*runs, strict=True), MEASURES, strict=True)]
    return [f"{len(library.files):,}; {library.count(None):,}", *cells]


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--keep", type=Path, metavar="FOLDER", required=True)
    parser.add_argument("--pages", type=int, nargs="+", default=[5000, 50_000])
    options = parse_arguments(__doc__, [filings, small_files], parser)
    options.questions = list(map(json.loads, (options.data / "filings/questions.jsonl").read_text().splitlines()))
    os.environ["COPYDESK_CACHE"] = str(options.keep / "cache")
    columns = {"": ["Files; passages", *(name for name, *_ in MEASURES)]}
    for build in options.cases:
        for size in options.pages:
            folder, draft = options.keep / f"{build.__name__}-{size}", options.keep / "unfinished"
            if not folder.exists():
                shutil.rmtree(draft, ignore_errors=True)
                build(options, size, draft)
                draft.rename(folder)
            columns[f"{size:,} pages, as {build.__name__.replace('_', ' ')}"] = measure_folder(folder, options)
    for cells in [columns, ["---"] * len(columns), *zip(*columns.values(), strict=True)]:
        row(*cells)


if __name__ == "__main__":
    main()
