"""What run.html adds to the report: advice, searches, the names of files, and the text around each citation."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from copydesk.language import wording
from copydesk.render.blocks import Block, Items, Text
from copydesk.render.formats import format_number
from copydesk.render.layout import line
from copydesk.report.content import Citation, Report

MOST_FILES = 20  # named in one list; run.json has them all


def advise(report: Report) -> list[str]:
    """What the author can do about a report that falls short."""
    advice = wording(report.language)["advice"]
    causes = ["partial" if report.partial else report.outcome, "digest" if report.digest else ""]
    return [advice[cause] for cause in causes if cause in advice]


def lay_out_research(report: Report) -> list[Block]:
    """Which files were cited, seen or unreadable, and what was searched for."""
    words, seen = wording(report.language), set(report.seen_files)
    lists = {
        "cited": list(dict.fromkeys(citation.file for citation in report.citations if citation.file)),
        "unused": report.seen_files,
        "unseen": [file for file in report.unused_files if file not in seen],
    }
    files = [
        _item(f"{words[name]} ({format_number(len(names), report.language)})", _some(names, report), report)
        for name, names in lists.items()
        if names
    ]
    queries = dict.fromkeys(query for each in report.coverage for query in each.queries)
    parts = {
        "files": files,
        "unreadable": list(_unreadable(report)),
        "searched": [line("paragraph", words["quotation"].format(text=query)) for query in queries],
    }
    return [
        block
        for name, items in parts.items()
        if items
        for block in (line("heading", words[name]), Items(items, is_small=True))
    ]


def surroundings(citation: Citation) -> list[list[tuple[str, int | None]]]:
    """Each passage that has more than the cited lines, in pieces. A cited piece has its line's id."""
    passages = []
    for passage, lines in groupby(citation.lines, key=lambda each: each.passage):
        pieces: list[tuple[str, int | None]] = []
        at = 0
        for cited in sorted(lines, key=lambda each: each.start):
            pieces += [(passage[at : cited.start], None), (passage[max(at, cited.start) : cited.end], cited.id)]
            at = max(at, cited.end)
        pieces.append((passage[at:], None))
        if any(text.strip() for text, id in pieces if id is None):
            passages.append(pieces)
    return passages


def _unreadable(report: Report) -> Iterator[Text]:
    """Files with the same cause share a line, so that a folder of scans doesn't bury the one corrupt file."""
    by_cause: dict[str, list[str]] = {}
    for file, cause in report.unreadable_files.items():
        by_cause.setdefault(cause, []).append(file)
    yield from (_item(_some(files, report), cause, report) for cause, files in by_cause.items())


def _item(name: str, text: str, report: Report) -> Text:
    return line("paragraph", text, wording(report.language)["label"].format(name=name))


def _some(names: Iterable[str], report: Report) -> str:
    names = list(names)
    more = wording(report.language)["more"].format(count=format_number(len(names) - MOST_FILES, report.language))
    return ", ".join([*names[:MOST_FILES], *([more] if len(names) > MOST_FILES else [])])
