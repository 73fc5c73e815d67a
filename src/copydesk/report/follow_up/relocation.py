"""Finds the lines that an earlier report cited in the documents as they are today. No other may be cited again."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from copydesk.documents.passage import Line, Passage
from copydesk.errors import ConfigError
from copydesk.factcheck.evidence import EvidenceLine
from copydesk.report.content import Citation, CitedLine
from copydesk.report.finder import Finder


class Relocator:
    def __init__(self, finder: Finder) -> None:
        self._finder = finder
        self._read = cache(self._read_anew)

    def relocate(self, citations: Sequence[Citation], is_folder_unchanged: bool = False) -> list[EvidenceLine]:
        """The cited lines that still stand word for word and in the same context, at today's places."""
        found = []
        for citation in citations:
            for cited in citation.lines:
                # A web page is cited as of its day, and a count over the documents holds while none of them changes.
                if "://" in citation.file or (not citation.file and is_folder_unchanged):
                    found.append(_restore(citation.file, cited))
                elif line := _find(cited, self._read(citation.file, cited.place.query)):
                    found.append(line)
        return found

    def _read_anew(self, file: str, query: str) -> list[Passage]:
        """The file's passages, or the result of the query on its tables."""
        library = self._finder.folder()
        if not (library and library.has(file)):
            return []
        if not query:
            return library.passages(file)
        try:
            result = self._finder.database(library, [file]).query(query)
        except (ValueError, ConfigError):
            return []
        return [] if isinstance(result, str) else result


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
