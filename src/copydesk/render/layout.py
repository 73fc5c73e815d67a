"""The parts of a report, in order and in words. Each format only decides how a kind of block looks."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, Literal, get_args

from copydesk.documents.passage import HEADING_SEPARATOR
from copydesk.factcheck.claims import ClaimState
from copydesk.factcheck.coverage import describe_all
from copydesk.language import wording
from copydesk.render.phrases import count
from copydesk.report.content import Citation, Report, Section, Sentence
from copydesk.text import one_line

MOST_FILES = 20  # named in one list; run.json has them all
MOST_SENTENCES = 5  # in one paragraph

BlockKind = Literal["title", "notice", "answer", "heading", "appendix", "paragraph", "item", "aside", "source"]
Words = dict[str, Any]

_LIKE_A_CITATION = re.compile(r"[\[［]((?=[^\w\[\]［］]*\d)(?:[^\w\[\]［］]|\d)+)[\]］]")


@dataclass(frozen=True)
class Span:
    """A stretch of plain text, then its tag, then its citations."""

    text: str
    state: ClaimState | None = None
    tag: str = ""
    citations: list[int] = field(default_factory=list)


@dataclass(frozen=True)
class LayoutBlock:
    kind: BlockKind
    spans: list[Span]
    label: str = ""  # set in bold before the spans
    source: Citation | None = None
    context: str = ""  # of a source's line


def lay_out(report: Report, for_author: bool = False) -> list[LayoutBlock]:
    """The report's blocks. Only its author sees the names of uncited files, and advice on what to do next."""
    words = wording(report.language)
    if for_author:
        words |= {name: f"{words[name]} {advice}" for name, advice in words["advice"].items()}
    files = [*_files(report, words), *_unreadable(report, words)] if for_author else _count_unreadable(report, words)
    blocks = [_block("title", report.question or words["report"])]
    if report.partial:
        blocks.append(_block("notice", words["partial"]))
    if not report.sections:
        blocks += [] if report.partial else _no_answer(report, words)
        return [*blocks, *_checks(report, words), *files]
    states = _states(report)
    if report.digest:
        blocks.append(_block("notice", words["digest"]))
    if states["unchecked"] or not report.reviewed:
        blocks.append(_block("notice", words["no_review"]))
    # Where nothing was reviewed the notice says so once, and a tag on every sentence would only be clutter.
    tagged = {"inference", "unchecked"} if states["supported"] else {"inference"}
    for section in report.sections:
        blocks += _section(section, report, {state: words[state] for state in tagged}, words)
        blocks += _coverage(section, report, words)
    for part in (_disagreements, _not_found, _checks):
        blocks += part(report, words)
    return [*blocks, *files, *_sources(report, words)]


def checked_line(report: Report) -> str:
    """What was checked, in one line for the terminal."""
    states, words = _states(report), wording("en")
    counts = ", ".join(f"{states[state]} {words[state]}" for state in get_args(ClaimState) if states[state])
    files = {citation.file for citation in report.citations if citation.file}
    line = f"{count(states.total(), 'sentence')}{f' ({counts})' if counts else ''}"
    line += f" citing {count(len(report.citations), 'passage')} in {count(len(files), 'file')}"
    return line + (f"; {len(report.removed)} removed as unsupported" if report.removed else "")


def _no_answer(report: Report, words: Words) -> Iterator[LayoutBlock]:
    """That the documents don't cover the question, if all were read. Otherwise, what was searched."""
    why = "not_covered" if any(each.is_complete for each in report.coverage) else "nothing_found"
    why = "nothing_passed" if report.removed or report.has_evidence else "no_match" if report.digest else why
    yield _block("answer", words[why])
    if report.coverage:
        yield _block("aside", f"{describe_all(report.coverage, words['coverage'])}.", words["coverage"]["label"])
    if queries := dict.fromkeys(query for each in report.coverage for query in each.queries):
        yield _block("aside", "; ".join(f"“{query}”" for query in queries), words["coverage"]["searched"])


def _coverage(section: Section, report: Report, words: Words) -> Iterator[LayoutBlock]:
    """What the section rests on. Where that is the same for all, it is said once, under the first."""
    phrases, shown = words["coverage"], section.coverage
    statements = {describe_all(each.coverage, phrases) for each in report.sections}
    if not shown or (len(statements) == 1 and section is not report.sections[0]):
        return
    searches = {each.describe(phrases) for each in shown if each.method == "search"}
    if not section.heading and len(searches) > 1:
        text = "; ".join(
            filter(None, [describe_all((c for c in shown if c.method != "search"), phrases), phrases["several"]])
        )
    else:
        text = describe_all(shown, phrases)
    yield _block("aside", f"{text}.", phrases["label"])


def _states(report: Report) -> Counter[str]:
    return Counter(sentence.state for section in report.sections for sentence in section.sentences)


def _line(text: str) -> str:
    """One line, in which a document's own [3] cannot be taken for one of our citations."""
    return _LIKE_A_CITATION.sub(r"⟦\1⟧", one_line(text))


def _block(kind: BlockKind, text: str, label: str = "") -> LayoutBlock:
    return LayoutBlock(kind, [Span(_line(text))], _line(label))


def _span(sentence: Sentence, tags: dict[str, str]) -> Span:
    return Span(_line(sentence.text), sentence.state, tags.get(sentence.state, ""), sentence.citations)


def _quotation(text: str, source: Citation, words: Words, heading: str = "") -> Span:
    """A quotation after its context. Code cannot tell which heading changes a line's meaning, so it prints them all.

    Only the section's own `heading`, which stands above it already, is left out.
    """
    context = HEADING_SEPARATOR.join(entry for entry in source.context if entry != heading)
    under = f"({words['under']}: {context}) " if context else ""
    return Span(_line(f"{under}“{one_line(text)}”"), "quoted", citations=[source.number])


def _section(section: Section, report: Report, tags: dict[str, str], words: Words) -> Iterator[LayoutBlock]:
    digest, sources = report.digest, {citation.number: citation for citation in report.citations}
    if section.heading:
        yield _block("heading", section.heading)
    if section.quotes_only and not digest:
        yield _block("aside", words["quotes_only"])
    spans = [
        replace(_quotation(each.text, sources[each.citations[0]], words, section.heading), citations=each.citations)
        if each.state == "quoted"
        else _span(each, tags)
        for each in section.sentences
        if not each.is_row
    ]
    if (len(spans) > 1 and all(span.state == "quoted" for span in spans)) or (digest and section.heading):
        yield from (LayoutBlock("item", [span]) for span in spans)
    elif spans:
        size = math.ceil(len(spans) / math.ceil(len(spans) / MOST_SENTENCES))
        for start in range(0, len(spans), size):
            yield LayoutBlock("paragraph" if section.heading else "answer", spans[start : start + size])
    yield from (LayoutBlock("item", [_span(each, tags)]) for each in section.sentences if each.is_row)
    if section.unlisted_rows:
        yield _block("aside", words["unlisted_rows"].format(count=section.unlisted_rows))
    for sentence in section.sentences:
        if sentence.working:
            yield LayoutBlock(
                "aside", [Span(_line(sentence.working), citations=sentence.citations)], words["working"] + ":"
            )
    if section.unresolved:
        yield _block("aside", "; ".join(text.rstrip(".") for text in section.unresolved) + ".", words["unmet"] + ":")


def _place(citation: Citation, words: Words) -> str:
    locator = citation.place.describe(words["locators"])
    return _line(", ".join(filter(None, [citation.file, locator])))


def _disagreements(report: Report, words: Words) -> Iterator[LayoutBlock]:
    citations = {citation.number: citation for citation in report.citations}
    if report.disagreements:
        yield _block("heading", words["disagreements"])
    for place, numbers in enumerate(report.disagreements, 1):
        if len(report.disagreements) > 1:
            yield LayoutBlock("paragraph", [], words["disagreement"].format(number=place))
        for number in numbers:
            quote = _quotation(citations[number].quote, citations[number], words)
            yield LayoutBlock("item", [quote], _place(citations[number], words) + ":")


def _not_found(report: Report, words: Words) -> Iterator[LayoutBlock]:
    if report.not_found:
        yield _block("heading", words["not_found"])
    yield from (_block("item", question) for question in report.not_found)


def _checks(report: Report, words: Words) -> Iterator[LayoutBlock]:
    counts = _states(report) + Counter(removed=len(report.removed))
    if counts:
        yield _block("appendix", words["checks"])
    for name in (*get_args(ClaimState), "removed"):
        if counts[name]:
            yield _block("item", words[f"{name}_means"], f"{words[name].capitalize()} ({counts[name]}):")


def _some(names: Iterable[str], words: Words) -> str:
    names = list(names)
    more = [words["more"].format(count=len(names) - MOST_FILES)] if len(names) > MOST_FILES else []
    return ", ".join([*names[:MOST_FILES], *more])


def _files(report: Report, words: Words) -> Iterator[LayoutBlock]:
    cited = list(dict.fromkeys(citation.file for citation in report.citations if citation.file))
    if cited or report.unused_files:
        yield _block("appendix", words["files"])
    seen = set(report.seen_files)
    unseen = [file for file in report.unused_files if file not in seen]
    for key, files in (("cited", cited), ("unused", report.seen_files), ("unseen", unseen)):
        if files:
            yield _block("item", _some(files, words), f"{words[key]} ({len(files)}):")


def _count_unreadable(report: Report, words: Words) -> list[LayoutBlock]:
    number = len(report.unreadable_files)
    return [_block("aside", f"{number}.", words["unreadable"] + ":")] if number else []


def _unreadable(report: Report, words: Words) -> Iterator[LayoutBlock]:
    """The files that were not read.

    Files with the same cause share a line, so that a folder of scans doesn't bury the one corrupt file.
    """
    by_cause: dict[str, list[str]] = {}
    for file, cause in report.unreadable_files.items():
        by_cause.setdefault(cause, []).append(file)
    if by_cause:
        yield _block("appendix", words["unreadable"])
    yield from (_block("item", cause, _some(files, words) + ":") for cause, files in by_cause.items())


def _sources(report: Report, words: Words) -> Iterator[LayoutBlock]:
    if report.citations:
        yield _block("appendix", words["sources"])
    for citation in report.citations:
        context = _line(HEADING_SEPARATOR.join(citation.context))
        yield LayoutBlock("source", [Span(_line(citation.quote))], _place(citation, words), citation, context)
