"""Each feature at a usual size and at ten times that, through the command line and through the Python API.

    python benchmarks/features.py [NAME...]

The simulated provider answers at once, so every second is Copydesk's own. The command line's time is the whole
process's. The API's leaves out the imports, which a program pays for once. Memory is the main process's peak, and is
never shown below this script's own size.
"""

import csv
import json
import random
import shutil
import sys
from itertools import islice

import docx
import openpyxl
import pptx

from rig import COPYDESK, ROOT, measure, prose, row, scratch, sentences, write_crew, write_documents  # isort: skip

from support.fake_roles import competent
from support.fake_strategies import thinker

API = """
import json, sys, time, copydesk, copydesk.runner
name, args, options = json.loads(sys.argv[1])
if name != "Library":
    copydesk.agents.loading.import_libraries()
function, began = getattr(copydesk, name), time.perf_counter()
function(*args, **options)
open("seconds", "w").write(str(time.perf_counter() - began))
"""


def timed(name, args, options, respond=None, prepare=None):
    """Seconds by command, seconds by API, and the command's megabytes. Each starts with no index."""
    flags = [part for key, value in options.items() for part in (f"--{key.replace('_', '-')}", value)]
    words = ["search", "revenue", "--knowledge", *args] if name == "Library" else [name, *args, *flags]
    homes = scratch(), scratch()
    for home in homes if prepare else ():
        prepare(home)
    command = measure([*COPYDESK, *words], respond, homes[0], statuses=(0, 1) if name == "verify" else (0,))
    measure([sys.executable, "-c", API, json.dumps([name, args, options], default=str)], respond, homes[1])
    return f"{command.seconds:.1f} s, {float((homes[1] / 'seconds').read_text()):.2f} s, {command.megabytes:.0f} MB"


def write_file(path, lines):
    rows = [["Number", "Note"], *enumerate(lines)]
    if path.suffix == ".pdf":
        from playwright.sync_api import sync_playwright

        with sync_playwright() as playwright:
            page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
            page.set_content("".join(f"<p>{line}</p>" for line in lines))
            page.pdf(path=path)
    elif path.suffix == ".docx":
        document = docx.Document()
        for line in lines:
            document.add_paragraph(line)
        document.save(path)
    elif path.suffix == ".pptx":
        deck = pptx.Presentation()
        for at in range(0, len(lines), 20):
            deck.slides.add_slide(deck.slide_layouts[1]).placeholders[1].text = "\n".join(lines[at : at + 20])
        deck.save(path)
    elif path.suffix == ".xlsx":
        book = openpyxl.Workbook()
        for cells in rows:
            book.active.append(cells)
        book.save(path)
    elif path.suffix == ".csv":
        with path.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows(rows)
    else:
        forms = {".json": json.dumps([{"note": line} for line in lines]), ".html": "<p>" + "<p>".join(lines)}
        path.write_text(forms.get(path.suffix, "\n\n".join(lines)), encoding="utf-8")


def file_types():
    for suffix in ("pdf", "docx", "pptx", "xlsx", "csv", "html", "json", "md", "txt"):
        folders = scratch(), scratch()
        for folder, count in zip(folders, (2000, 20_000), strict=True):
            write_file(folder / f"file.{suffix}", list(islice(sentences(random.Random(1)), count)))
        row(f"Index a .{suffix} of 2,000 sentences", *(timed("Library", [folder], {}) for folder in folders))


def strategies():
    for name in ("chain_of_thought", "tree_of_thoughts", "react", "plan_and_execute", "reflexion"):
        task = {"strategy": name, "context": [], "tools": ["calculator"]}
        configs = [write_crew({f"t{number}": dict(task) for number in range(count)}) for count in (2, 20)]
        row(f"2 tasks with `{name}`", *(timed("run", [], {"config": config}, thinker()) for config in configs))


def many_tasks():
    def crew(count):
        return write_crew({f"t{n}": {"context": [f"t{n - 10}"] if n >= 10 else []} for n in range(count)})

    def finish(config):
        return lambda home: measure([*COPYDESK, "--config", config, "--output", "run"], lambda _: prose(300), home)

    configs = crew(50), crew(500)
    row("A crew of 50 tasks", *(timed("run", [], {"config": config}, lambda _: prose(300)) for config in configs))
    row("Resume it, replaying every task", *(timed("resume", ["run"], {}, None, finish(c)) for c in configs))


def reports():
    sizes = [(write_documents(20), 600), (write_documents(200), 6000)]

    def finish(documents, words):
        return lambda home: measure(
            [*COPYDESK, "--knowledge", documents, "--words", words, "--output", "run"], competent, home
        )

    for label, more in (
        ("A report of 600 words from 20 files, with HTML", {}),
        ("The same with Word", {"format": "docx"}),
    ):
        row(label, *(timed("run", [], {"knowledge": d, "words": words, **more}, competent) for d, words in sizes))
    row("Refresh it", *(timed("refresh", ["run"], {}, None, finish(*size)) for size in sizes))


def verify():
    documents, cells = write_documents(20), []
    for count in (30, 300):
        memo = scratch() / "memo.md"
        facts = [
            line
            for path in sorted(documents.iterdir())
            for line in path.read_text(encoding="utf-8").split(". ")[1:-1]
            if "#" not in line
        ]
        memo.write_text("\n\n".join(f"{fact.replace(' figure', '')}." for fact in facts[:count]), encoding="utf-8")
        cells.append(timed("verify", [memo], {"knowledge": documents, "config": ROOT / "config"}, competent))
    row("Verify 30 sentences", *cells)


if __name__ == "__main__":
    row("Work", "Command, API, memory", "At ten times the size")
    row(*["---"] * 3)
    for feature in (file_types, strategies, many_tasks, reports, verify):
        if feature.__name__ in sys.argv[1:] or not sys.argv[1:]:
            feature()
