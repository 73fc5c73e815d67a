"""Finds the lines that an earlier report cited in the documents as they are today. No other may be cited again."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from copydesk.documents.passage import Line, Passage
from copydesk.factcheck.evidence import EvidenceLine
from copydesk.report.content import Citation, CitedLine
from copydesk.runs.versions import Versions
from copydesk.search.library import Library


def relocate(
    citations: Sequence[Citation], library: Library | None, then: Versions, now: Versions
) -> list[EvidenceLine]:
    """The cited lines that still stand word for word and in the same context, at today's places.

    `then` and `now` are the documents' versions when the lines were cited, if those are known, and today.
    """

    @cache
    def read(file: str) -> list[Passage]:
        return library.passages(file) if library and library.has(file) else []

    found = []
    for citation in citations:
        file = citation.file
        for cited in citation.lines:
            if "://" in file:  # a web page is cited as of its day
                found.append(_restore(file, cited))
            elif cited.place.query:  # a query of one file, or a count over them all
                is_unchanged = then.get(file, "") == now.get(file) if file else then == now
                found += [_restore(file, cited)] if is_unchanged else []
            elif line := _find(cited, read(file)):
                found.append(line)
    return found


def _find(cited: CitedLine, passages: Sequence[Passage]) -> EvidenceLine | None:
    matches = [
        EvidenceLine(f"K{cited.id}", passage, line)
        for passage in passages
        if cited.text in passage.text
        for line in _lines_with_text(passage, cited.text)
        if not cited.context or list(line.context) == cited.context  # format 1 stored none
    ]
    return max(
        matches, key=lambda each: (each.quote.place == cited.place, each.passage.text == cited.passage), default=None
    )


def _lines_with_text(passage: Passage, text: str) -> list[Line]:
    """Where the text is a whole line, or several: a digest quotes a sentence with the one that it refers to."""
    lines = passage.lines()
    ends = {line.end for line in lines}
    return [
        replace(line, text=text, end=line.start + len(text))
        for line in lines
        if passage.text.startswith(text, line.start) and line.start + len(text) in ends
    ]


def _restore(file: str, cited: CitedLine) -> EvidenceLine:
    context = tuple(cited.context)
    passage = Passage(file, cited.place, cited.passage, context=context, is_table=bool(cited.place.query))
    return EvidenceLine(f"K{cited.id}", passage, Line(cited.text, cited.start, cited.end, cited.place, context))
