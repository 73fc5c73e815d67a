"""Speed and memory of indexing, through `copydesk.Library`, each time in a new process and with an empty cache.

    python benchmarks/indexing.py --data DIR [--baseline PYTHON]

DIR is a folder of PDFs, or holds one as `filings/pdfs` or `pdfs`. PYTHON is the interpreter of another installed
version, which is measured on the same files and cores. The exit status is 1 if a target is missed.
"""

import argparse
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import pypdfium2
from retrieval import report

CORES = 2
PROGRAM = """
import json, resource, sys, time
started = time.perf_counter()
import copydesk
library = copydesk.Library(sys.argv[1])
seconds = time.perf_counter() - started
usage = [resource.getrusage(who) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)]
megabytes = sum(each.ru_maxrss for each in usage) / (1e6 if sys.platform == "darwin" else 1e3)
print(json.dumps([seconds, sum(each.ru_utime + each.ru_stime for each in usage), megabytes, len(library.files)]))
"""


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float  # the peak of the main process, plus that of its largest worker
    files: int  # that could be read


def index(folder: Path, cache: Path, python: str = sys.executable) -> Cost:
    environment = os.environ | {"COPYDESK_CACHE": str(cache)}
    return Cost(*json.loads(subprocess.check_output([python, "-c", PROGRAM, folder], env=environment)))


def filings(pdfs: list[Path], scratch: Path, baseline: str | None) -> list[bool]:
    """A file that is there twice is taken once, since the second would only be found in the cache."""
    folder = scratch / "filings"
    folder.mkdir()
    for path in {path.read_bytes(): path for path in pdfs}.values():
        shutil.copyfile(path, folder / path.name)
    pages = sum(len(pypdfium2.PdfDocument(path)) for path in folder.iterdir())
    print(f"{pages:,} pages in {len(list(folder.iterdir()))} different PDFs:")
    costs = {}
    for name, python in {"this version": sys.executable, "baseline": baseline}.items():
        if python:
            cost = costs[name] = index(folder, scratch / name, python)
            print(
                f"  {name}: {pages / cost.seconds:.0f} pages a second, {1000 * cost.cpu_seconds / pages:.2f} ms of CPU"
                f" a page, {cost.cpu_seconds / cost.seconds:.2f} cores busy, {cost.files} files read",
                flush=True,
            )
    moved = index(folder.rename(scratch / "moved"), scratch / "this version")
    print(f"  after the folder is moved: {pages / moved.seconds:.0f} pages a second")
    if not baseline:
        return []
    return [report("times the baseline's speed", costs["baseline"].seconds / costs["this version"].seconds, 1.5, True)]


def large_csv(megabytes: int, scratch: Path) -> list[bool]:
    chance, folder = random.Random(0), scratch / "csv"
    folder.mkdir()
    with (folder / "orders.csv").open("w", encoding="utf-8") as file:
        file.write("Order,Date,Customer,City,Product,Quantity,Amount\n")
        order = size = 0
        while size < megabytes * 1e6:
            order += 1
            day = f"2026-{chance.randint(1, 12):02}-{chance.randint(1, 28):02}"
            city = chance.choice(["Hanoi", "Hue", "Da Nang", "Vinh", "Can Tho"])
            item = f"Item {chance.randrange(900)},{chance.randint(1, 50)},{chance.uniform(1, 9000):.2f}"
            size += file.write(f"{order},{day},Customer {chance.randrange(200_000)},{city},{item}\n")
    cost = index(folder, scratch / "cache")
    print(f"A CSV of {megabytes} MB and {order:,} rows: {cost.seconds:.0f} s, {cost.cpu_seconds:.0f} s of CPU")
    return [report("peak memory in all processes, MB", cost.megabytes, 1000)]


def many_files(count: int, scratch: Path) -> list[bool]:
    for number in range(count):
        path = scratch / "notes" / str(number % 100) / f"{number}.txt"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"Shop {number}\n\nIts rent was ${number * 7} in March. It has {number % 30} staff.\n")
    print(f"{count:,} small files: {index(scratch / 'notes', scratch / 'cache').seconds:.1f} s")
    return [report("seconds to reopen, with the imports", index(scratch / "notes", scratch / "cache").seconds, 1)]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--baseline", metavar="PYTHON")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take only every Nth PDF; 0 for none")
    parser.add_argument("--csv-megabytes", type=int, default=150, help="0 for no CSV")
    parser.add_argument("--files", type=int, default=20_000, help="how many small files; 0 for none")
    options = parser.parse_args()
    places = (options.data / "filings/pdfs", options.data / "pdfs", options.data)
    pdfs = next(filter(None, (sorted(place.glob("*.pdf")) for place in places)), None)
    if not pdfs:
        parser.error(f"{options.data} has no PDFs")
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:CORES])
    results = []
    with tempfile.TemporaryDirectory() as scratch:
        if options.every:
            results += filings(pdfs[:: options.every], Path(scratch), options.baseline)
        if options.csv_megabytes:
            results += large_csv(options.csv_megabytes, Path(scratch))
        if options.files:
            results += many_files(options.files, Path(scratch))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
