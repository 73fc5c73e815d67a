"""Reading filings with their tables, beside pymupdf4llm: the time, and the rows that have each figure under its year.

    python benchmarks/reading.py --data DIR --baseline PYTHON [NAME...]

DIR holds `filings/pdfs`. PYTHON is the interpreter of an environment that has pymupdf4llm. Each side is a whole process
with a worker for each core. Copydesk starts with an empty cache, and builds its search index too. pymupdf4llm has its
default settings, but for one thread to a worker, without which its workers would fight over the cores.

The true rows and their judge are those of `statements.py`. Units and periods are not asked for. The figures of a
Markdown row count as under the last years that stand above them, in order, even if the columns do not line up.
"""

import argparse
import json
import os
import random
import re
import resource
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

import pypdfium2
from quoted import Quoted, read_pages
from rig import in_turn, parse_arguments, row, scratch, spread
from statements import FIGURE, YEAR, find_rows, judge

from copydesk.documents.limits import count_workers

IN_HEADER = re.compile(rf"{YEAR.pattern}|\(\d\)")  # a year, or the mark of a note
COPYDESK = "import sys, copydesk; assert not copydesk.Library(sys.argv[1]).unreadable.keys() & sys.argv[2:]"
PYMUPDF4LLM = """
import json, multiprocessing, pathlib, sys, onnxruntime
def one_thread(make=onnxruntime.SessionOptions):
    options = make()
    options.intra_op_num_threads = 1
    return options
onnxruntime.SessionOptions = one_thread
import pymupdf4llm
def convert(path):
    pages = [page["text"] for page in pymupdf4llm.to_markdown(str(path), page_chunks=True)]
    pathlib.Path(sys.argv[2], path.name).write_text(json.dumps(pages))
paths = sorted(pathlib.Path(sys.argv[1]).iterdir(), key=lambda path: -path.stat().st_size)
with multiprocessing.get_context("fork").Pool(int(sys.argv[3])) as pool:
    pool.map(convert, paths, chunksize=1)
"""


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float


def run(*command: object) -> Cost:
    environment = os.environ | {"COPYDESK_CACHE": str(scratch()), "OMP_THREAD_LIMIT": "1", "OPENBLAS_NUM_THREADS": "1"}
    began, used = time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run(list(map(str, command)), env=environment, stdout=subprocess.DEVNULL, check=True)
    return Cost(time.perf_counter() - began, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - used)


def read_markdown(pages: list[str]) -> dict[int, list[Quoted]]:
    """The rows of each page's tables, in the form in which Copydesk quotes a row."""
    rows: dict[int, list[Quoted]] = {}
    years: list[str] = []
    for number, page in enumerate(pages, 1):
        rows[number] = []
        for line in re.sub(r"</?\w+>|[*_$]", " ", re.sub(r"<sup>.*?</sup>", "", page)).splitlines():
            cells = re.sub(r"(?<=\d)[\s|]+(?=[)%])|(?<=\()[\s|]+(?=\d)", "", line).split("|")
            labels = [cell for cell in cells if re.search("[A-Za-z]{3}", cell)]
            figures = [word for cell in cells if cell not in labels for word in cell.split() if FIGURE.fullmatch(word)]
            if len(found := YEAR.findall(line)) > 1 and all(map(IN_HEADER.fullmatch, figures)):
                years = found
            elif line.startswith("|") and figures:
                headers = ([""] * len(figures) + years)[-len(figures) :]
                pairs = (f"{header}: {figure}" for header, figure in zip(headers, figures, strict=True))
                rows[number].append(Quoted("; ".join([*labels, *pairs]), ""))
    return rows


def count_right(folder: Path, converted: Path, show_misses: bool) -> list[str]:
    """For Copydesk and then pymupdf4llm, how many of the true rows it has."""
    right, total = {"Copydesk": 0, "pymupdf4llm": 0}, 0
    for path in sorted(folder.iterdir()):
        readings = read_pages(path), read_markdown(json.loads((converted / path.name).read_text()))
        for true in find_rows(path):
            total += 1
            for name, pages in zip(right, readings, strict=True):
                if {judge(true, quoted) for quoted in pages[true.page]} & {"right", "no unit", "no period"}:
                    right[name] += 1
                elif show_misses:
                    print(f"{name}, {path.name} page {true.page}: {true.label} {true.figures}")
    return [f"{count:,} of {total:,}" for count in right.values()]


def shuffle_filings(options: argparse.Namespace) -> list[Path]:
    """A file that is there twice is taken once, since Copydesk would find the second in its cache."""
    paths = list({path.read_bytes(): path for path in sorted((options.data / "filings/pdfs").glob("*.pdf"))}.values())
    return random.Random(options.seed).sample(paths, len(paths))


def whole_files(options: argparse.Namespace) -> None:
    """Filings drawn at random, each taken if it still fits within the number of pages."""
    folder, converted, names, pages = scratch(), scratch(), [], 0
    for path in shuffle_filings(options):
        if pages + (count := len(pypdfium2.PdfDocument(path))) <= options.pages:
            (folder / path.name).write_bytes(path.read_bytes())
            names.append(path.name)
            pages += count
    ours, theirs = in_turn(
        options.repeats,
        lambda: run(sys.executable, "-c", COPYDESK, folder, *names),
        lambda: run(options.baseline, "-c", PYMUPDF4LLM, folder, converted, count_workers()),
    )
    print(f"{', '.join(names)}; on {count_workers()} cores", file=sys.stderr)
    for work, field, unit, scale in [
        (f"Reading {len(names)} filings of {pages} pages in all", "seconds", "s", 1),
        ("CPU time a page, with the start", "cpu_seconds", "ms", 1000 / pages),
    ]:
        own, other = ([scale * getattr(cost, field) for cost in costs] for costs in (ours, theirs))
        ratios = (slow / quick for quick, slow in zip(own, other, strict=True))
        row(work, spread(own, unit), spread(other, unit, 1), spread(ratios, "times as fast", 1))
    row("Rows of their statements that are right", *count_right(folder, converted, options.misses), "")


def statement_pages(options: argparse.Namespace) -> None:
    """For more rows than whole files give in the time: the pages with statements, cut from a filing of each company."""
    folder, converted, companies, pages = scratch(), scratch(), set(), 0
    for path in shuffle_filings(options):
        company = path.name.partition("_")[0]
        if company not in companies and (rows := list(find_rows(path))):
            indexes = {each.page - 1 for each in rows} | {each.page - 2 for each in rows if each.kind == "over a page"}
            cut = pypdfium2.PdfDocument.new()
            cut.import_pages(pypdfium2.PdfDocument(path), sorted(indexes))
            cut.save(folder / path.name)
            companies.add(company)
            pages += len(indexes)
    run(options.baseline, "-c", PYMUPDF4LLM, folder, converted, count_workers())
    work = f"Rows that are right on {pages} pages of statements, of {len(companies)} companies"
    row(work, *count_right(folder, converted, options.misses), "")


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--baseline", metavar="PYTHON", required=True)
    parser.add_argument("--pages", type=int, default=400, help="how many the whole files have together, at most")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--misses", action="store_true", help="print the rows that are not right")
    options = parse_arguments(__doc__, [whole_files, statement_pages], parser)
    row("Work", "Copydesk", "pymupdf4llm", "Result")
    row(*["---"] * 4)
    for case in options.cases:
        case(options)


if __name__ == "__main__":
    main()
