"""Each feature at a usual size and at ten times that, through each way in.

    python benchmarks/features.py [NAME...] [--repeats N] [--ways command Python CopydeskCrew HTTP MCP]

The simulated provider answers at once, so every second is Copydesk's own. A command's time is its whole process's, and
its memory the main process's peak. The other ways are processes that have done their imports and one small report.
The documents are indexed already, but in `file_types`. A trial counts only if its run ends as it should.
"""

import argparse
import csv
import json
import random
import re
import shutil
import time
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path

import docx
import openpyxl
import pptx
from rig import (
    COPYDESK,
    PLACES,
    ROOT,
    SUBJECTS,
    Provider,
    in_turn,
    measure,
    parse_arguments,
    prose,
    row,
    scratch,
    sentences,
    spread,
    write_crew,
    write_documents,
)
from support.fake_follow_up import asker, editor, follow_up_cast, rewording_writer
from support.fake_roles import cast, cell, is_supported, lines, planner, reviewer, table, writer
from support.fake_strategies import thinker
from ways import WAYS, Command

QUESTION = "How did revenue, costs and customers do in the quarter, and what should we plan next?"
FILES, WORDS, SECTIONS, TASKS, CLAIMS = 20, 600, 3, 20, 30


@dataclass
class Project:
    """A project of `size` times the usual, and the ways in to it."""

    size: int
    home: Path
    provider: Provider
    ways: dict

    def use(self, config, respond):
        shutil.rmtree(self.home / "config", ignore_errors=True)
        shutil.copytree(config, self.home / "config")
        self.provider.respond = respond

    def use_report_crew(self, **roles):
        self.use(ROOT / "config", follow_up_cast(planner=partial(plan, SECTIONS * self.size), **roles))

    def write_report(self, way, **options):
        return way.run(QUESTION, words=WORDS * self.size, **options)

    def read_summary(self, run):
        return json.loads((self.home / "runs" / run / "run.json").read_bytes())

    @property
    def quickest_way(self):
        return self.ways.get("Python") or Command(self.home, self.provider)


def plan(count, received):
    """As many sections as the product will take, up to `count`."""
    most = received.schema["properties"]["sections"].get("maxItems", count)
    topics = [f"{SUBJECTS[n % len(SUBJECTS)]} in {PLACES[n % len(PLACES)]}" for n in range(min(count, most))]
    sections = [
        {"heading": topic.capitalize(), "question": f"What of {topic}?", "queries": [topic]} for topic in topics
    ]
    return planner(received) | {"sections": sections}


def charting_writer(received):
    found = ((id, re.search(r"In (.+?) the .* to (\d+) million", line)) for id, line in lines(received).items())
    rows = {each[1]: [cell(each[2], id)] for id, each in found if each}
    return writer(received) | {"tables": [table("Figures (million)", ["Place", "Figure"], rows, "bar", ["Figure"])]}


def table_reviewer(received):
    return reviewer(received, lambda text, cited: " — " in text or "(million)" in text or is_supported(text, cited))


def report(project, **options):
    project.use_report_crew()

    def trial(way):
        assert project.read_summary(project.write_report(way, **options))["report"]["citations"]

    return "run", trial


def word(project):
    return report(project, format="docx")


def pdf(project):
    return report(project, format="pdf")


def charts(project):
    project.use_report_crew(writer=charting_writer, reviewer=table_reviewer)

    def trial(way):
        sections = project.read_summary(project.write_report(way))["report"]["sections"]
        assert sum(bool(each["chart"]) for section in sections for each in section["tables"]) >= SECTIONS

    return "run", trial


def refresh(project):
    project.use_report_crew()
    run = project.write_report(project.quickest_way)
    return "refresh", lambda way: way.refresh(run)


def ask(project):
    project.use_report_crew(asker=asker("How did revenue do in Huế?", "Huế"))
    run = project.write_report(project.quickest_way)
    return "ask", lambda way: way.ask(run, "And in Huế?")


def revise(project):
    project.use_report_crew()
    run = project.write_report(project.quickest_way)
    headings = [section["heading"] for section in project.read_summary(run)["report"]["sections"]]
    edits = {heading: {"action": "rewrite", "instruction": "Reword it."} for heading in headings[1::SECTIONS]}
    project.use_report_crew(editor=editor(edits), writer=rewording_writer)

    def trial(way):
        assert project.read_summary(way.revise(run, "Reword every third section."))["changes"]

    return "revise", trial


def verify(project):
    project.use(ROOT / "config", cast())
    texts = (path.read_text(encoding="utf-8") for path in sorted((project.home / "knowledge").iterdir()))
    facts = [line for text in texts for line in text.split(". ")[1:-1] if "#" not in line][: CLAIMS * project.size]
    memo = scratch() / "memo.md"
    memo.write_text("\n\n".join(f"{fact.replace(' figure', '')}." for fact in facts), encoding="utf-8")

    def trial(way):
        assert len(project.read_summary(way.verify(memo))["rulings"]) == len(facts)

    return "verify", trial


def search(project):
    return "search", lambda way: way.search("rent in Huế")


def tasks(project):
    crew = {f"t{n}": {"context": [f"t{n - 10}"] if n >= 10 else []} for n in range(TASKS * project.size)}
    project.use(write_crew(crew), lambda received, reply=prose(300): reply)  # noqa: B008
    return "run", lambda way: way.run(QUESTION)


def resume(project):
    run = tasks(project)[1](project.quickest_way)
    return "resume", lambda way: way.resume(run)


def strategies(project):
    names = ("chain_of_thought", "tree_of_thoughts", "react", "plan_and_execute", "reflexion") * project.size
    crew = {f"t{n}": {"strategy": name, "context": [], "tools": ["calculator"]} for n, name in enumerate(names)}
    project.use(write_crew(crew), thinker())
    return "run", lambda way: way.run(QUESTION)


FEATURES = {
    report: f"A report of {SECTIONS} sections from {FILES} files",
    word: "The same with Word",
    pdf: "The same with PDF",
    charts: "The same with a table and a chart in each section",
    refresh: "Refresh the report",
    ask: "Ask about it",
    revise: "Revise a third of it",
    verify: f"Verify {CLAIMS} sentences",
    search: f"Search {FILES} files",
    tasks: f"A crew of {TASKS} tasks",
    resume: "Resume it, replaying every task",
    strategies: "A task with each of the five strategies",
}


def open_project(stack, size, names):
    home, provider = scratch(), stack.enter_context(Provider(None))
    shutil.copytree(write_documents(FILES * size), home / "knowledge")
    project = Project(size, home, provider, {name: stack.enter_context(WAYS[name](home, provider)) for name in names})
    project.use(ROOT / "config", cast())
    for way in project.ways.values():
        way.run(QUESTION)
    return project


def time_feature(feature, project, repeats):
    verb, trial = feature(project)
    calls, megabytes = set(), []

    def time_trial(way):
        project.provider.requests.clear()
        began = time.perf_counter()
        trial(way)
        seconds = time.perf_counter() - began
        calls.add(len(project.provider.requests))
        megabytes.extend([way.megabytes] if isinstance(way, Command) else [])
        return seconds

    makes_file = feature in (word, pdf)
    able = {
        name: way for name, way in project.ways.items() if hasattr(way, verb) and not (makes_file and name == "MCP")
    }
    times = dict(zip(able, in_turn(repeats, *(partial(time_trial, way) for way in able.values())), strict=True))
    cells = [
        spread(times[name], digits=3 if feature is search else 2) if name in times else "" for name in project.ways
    ]
    label = FEATURES[feature] if project.size == 1 else "At ten times the size"
    row(label, " or ".join(map(str, sorted(calls))), *cells, f"{max(megabytes):.0f}" if megabytes else "")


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


def file_types(repeats):
    row("Index, with `copydesk search`", "2,000 sentences", "20,000 sentences")
    row(*["---"] * 3)
    for suffix in ("pdf", "docx", "pptx", "xlsx", "csv", "html", "json", "md", "txt"):
        folders = scratch(), scratch()
        for folder, count in zip(folders, (2000, 20_000), strict=True):
            write_file(folder / f"file.{suffix}", list(islice(sentences(random.Random(1)), count)))
        trials = (partial(measure, [*COPYDESK, "search", "revenue", "--knowledge", folder]) for folder in folders)
        sizes = in_turn(repeats, *trials)
        row(suffix, *(f"{spread((m.seconds for m in runs), 's')}, {runs[0].megabytes:.0f} MB" for runs in sizes))


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--ways", nargs="+", choices=WAYS, default=list(WAYS))
    given = parse_arguments(__doc__, [*FEATURES, file_types], parser)
    if features := [case for case in given.cases if case in FEATURES]:
        row("Seconds", "Calls", *given.ways, "MB")
        row(*["---"] * (len(given.ways) + 3))
        with ExitStack() as stack:
            projects = [open_project(stack, size, given.ways) for size in (1, 10)]
            for feature in features:
                for project in projects:
                    time_feature(feature, project, given.repeats)
        print()
    if file_types in given.cases:
        file_types(given.repeats)


if __name__ == "__main__":
    main()
