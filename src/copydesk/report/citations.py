"""A report's citations: one for each passage or table, which holds the lines that are cited from it."""

import re
from collections.abc import Hashable, Iterable, Sequence

from copydesk.factcheck.evidence import EvidenceLine, in_reading_order
from copydesk.factcheck.figures.cited import split_row
from copydesk.report.content import Citation, CitedLine


class Citations:
    """Numbers citations and lines by first use. A line has one id, however many sections picked it."""

    def __init__(self, disputed: Iterable[EvidenceLine] = ()) -> None:
        # Two lines that contradict each other need a mark each, even in one passage.
        self._disputed = set(map(_identify, disputed))
        self._numbers: dict[Hashable, int] = {}
        self._cited: dict[Hashable, tuple[int, int, EvidenceLine]] = {}  # its id, its citation's number, the line

    def cite(self, lines: Sequence[EvidenceLine]) -> tuple[list[int], list[int]]:
        """The numbers of these lines' citations, and their ids."""
        cited = [self._add(line) for line in lines if not _is_spare_fragment(line, lines)]
        return sorted({number for _, number, _ in cited}), sorted({id for id, _, _ in cited})

    def number_of(self, line: EvidenceLine) -> int | None:
        cited = self._cited.get(_identify(line))
        return cited[1] if cited else None

    def gather(self) -> list[Citation]:
        citations = []
        lines_of: dict[int, dict[EvidenceLine, int]] = {number: {} for number in self._numbers.values()}
        for id, number, line in self._cited.values():
            lines_of[number][line] = id
        for number, ids in lines_of.items():
            lines = in_reading_order(ids)
            cited = [_to_cited_line(line, ids[line]) for line in lines]
            citations.append(Citation(number=number, file=lines[0].passage.file, lines=cited))
        return citations

    def _add(self, line: EvidenceLine) -> tuple[int, int, EvidenceLine]:
        if (key := _identify(line)) not in self._cited:
            number = self._numbers.setdefault(
                key if key in self._disputed else _source_of(line), len(self._numbers) + 1
            )
            self._cited[key] = len(self._cited) + 1, number, line
        return self._cited[key]


def _identify(line: EvidenceLine) -> Hashable:
    return line.passage.file, line.quote.locator, line.quote.text, *line.quote.context


def _source_of(line: EvidenceLine) -> Hashable:
    """What the lines of one citation share. The passages of a long table have the same headings and caption.

    Without a caption, only its page tells a table from the next one.
    """
    passage, place = line.passage, line.quote.place
    if passage.is_table:
        page = 0 if passage.context else place.page
        return passage.file, passage.shared_context, place.attachment, place.sheet, place.query, page, place.slide
    return passage.file, passage.text, place.page, place.slide


def _is_spare_fragment(line: EvidenceLine, lines: Sequence[EvidenceLine]) -> bool:
    """Whether it has no word, as a stray "2022" has none, and another of the lines has it in its text or context."""
    if re.search(r"[^\W\d_]|: ", line.quote.text):
        return False
    whole = re.compile(rf"(?<![\d.,]){re.escape(line.quote.text)}(?![.,]?\d)")
    others = (other.quote for other in lines if len(other.quote.text) > len(line.quote.text))
    return any(whole.search(text) for other in others for text in (other.text, *other.context))


def _to_cited_line(line: EvidenceLine, id: int) -> CitedLine:
    quote = line.quote
    cells = split_row(quote.text) if line.passage.is_table else []
    return CitedLine(
        id=id,
        place=quote.place,
        passage=line.passage.text,
        start=quote.start,
        end=quote.end,
        context=list(quote.context),
        cells=cells if len(cells) > 1 else [],
    )
