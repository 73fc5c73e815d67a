"""What run.html adds to the report: advice, removed sentences, searches, files, and the text around each citation."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from copydesk.language import wording
from copydesk.render.blocks import Block, Items, Text
from copydesk.render.formats import format_number
from copydesk.render.layout import line
from copydesk.render.translation import translate, translate_places
from copydesk.report.content import Citation, Removed, Report

MOST_FILES = 20  # named in one list; run.json has them all


def advise(report: Report) -> list[str]:
    """What the author can do about a report that falls short."""
    advice = wording(report.language)["advice"]
    causes = ["partial" if report.partial else report.outcome, "digest" if report.digest else ""]
    return [advice[cause] for cause in causes if cause in advice]


def lay_out_unsent(report: Report) -> list[Block]:
    """What was removed, which files were cited, seen or unreadable, and what was searched for."""
    words = wording(report.language)
    queries = dict.fromkeys(query for each in report.coverage for query in each.queries)
    parts = {
        "removed_sentences": [_removed(each, report.language) for each in report.removed],
        "files": list(_files(report)),
        "unreadable": list(_unreadable(report)),
        "omitted": list(_omitted(report)),
        "searched": [line("paragraph", words["quotation"].format(text=query)) for query in queries],
    }
    blocks: list[Block] = []
    for name, items in parts.items():
        blocks += [line("heading", words[name]), Items(items, is_small=True)] if items else []
    return blocks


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


def _removed(removed: Removed, language: str) -> Text:
    words = wording(language)
    cause = words["causes"].get(removed.cause)
    reason = cause.format(detail=removed.detail) if cause else translate(removed.reason, language)
    return line("paragraph", reason, words["quotation"].format(text=removed.text))


def _files(report: Report) -> Iterator[Text]:
    language, seen = report.language, set(report.seen_files)
    lists = {
        "cited": list(dict.fromkeys(citation.file for citation in report.citations if citation.file)),
        "unused": report.seen_files,
        "unseen": [file for file in report.unused_files if file not in seen],
    }
    for name, files in lists.items():
        if files:
            label = f"{wording(language)[name]} ({format_number(len(files), language)})"
            yield _item(label, _some(files, language), language)


def _unreadable(report: Report) -> Iterator[Text]:
    """Files with the same cause share a line, so that a folder of scans doesn't bury the one corrupt file."""
    language = report.language
    by_cause: dict[str, list[str]] = {}
    for file, cause in report.unreadable_files.items():
        by_cause.setdefault(translate(cause, language), []).append(_translate_ending(file, language))
    yield from (_item(_some(files, language), cause, language) for cause, files in by_cause.items())


def _omitted(report: Report) -> Iterator[Text]:
    language = report.language
    for file, parts in list(report.omitted.items())[:MOST_FILES]:
        yield _item(file, "; ".join(_translate_ending(translate(part, language), language) for part in parts), language)
    if len(report.omitted) > MOST_FILES:
        yield line("paragraph", _more(len(report.omitted), language))


def _translate_ending(text: str, language: str) -> str:
    """For text that ends in places, such as "lease.pdf (page 2, page 5)"."""
    if not (found := re.search(r"(?<= \()(?:[^()]|\([^()]*\))*(?=\)$)", text)):
        return text
    return f"{text[: found.start()]}{translate_places(found[0], language)})"


def _item(name: str, text: str, language: str) -> Text:
    return line("paragraph", text, wording(language)["label"].format(name=name))


def _some(names: Iterable[str], language: str) -> str:
    names = list(names)
    return ", ".join([*names[:MOST_FILES], *([_more(len(names), language)] if len(names) > MOST_FILES else [])])


def _more(total: int, language: str) -> str:
    return str(wording(language)["more"].format(count=format_number(total - MOST_FILES, language)))
