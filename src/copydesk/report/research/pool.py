"""The lines that one researcher has been shown, under the ids by which it picks them."""

from collections.abc import Iterable, Sequence

from copydesk.documents.passage import Line, Passage
from copydesk.factcheck.evidence import EvidenceLine, show_lines
from copydesk.runs.journal import fingerprint


class EvidencePool:
    def __init__(self, has_tools: bool = False, prefix: str = "") -> None:
        self._has_tools = has_tools
        self._prefix = prefix
        self.lines: dict[str, EvidenceLine] = {}
        self.passages: set[Passage] = set()  # those that it has seen whole
        self._numbered = 0

    def add(self, passages: Sequence[Passage]) -> list[EvidenceLine]:
        """Their lines. Those of a passage that was shown before keep their ids."""
        known = {(line.passage, line.quote): line for line in self.lines.values()}
        self.passages.update(passages)
        quotes = [(passage, quote) for passage in passages for quote in passage.lines()]
        return [known.get(each) or self.add_lines([each])[0] for each in quotes]

    def add_lines(self, lines: Iterable[tuple[Passage, Line]]) -> list[EvidenceLine]:
        added = [EvidenceLine(f"{self._prefix}{n}", *line) for n, line in enumerate(lines, self._numbered + 1)]
        self._numbered += len(added)
        return self.keep(added)

    def cite(self, passages: list[Passage]) -> str:
        """Shows a tool's passages. Tools run at once and end in any order, so the ids come from the content."""
        self.passages.update(passages)
        lines = [(passage, quote) for passage in passages for quote in passage.lines()]
        added = [EvidenceLine(f"t{fingerprint([p.file, p.heading, p.text, q.start])[:6]}", p, q) for p, q in lines]
        return show_lines(self.keep(added))

    def keep(self, lines: list[EvidenceLine]) -> list[EvidenceLine]:
        self.lines.update({line.id: line for line in lines})
        return lines

    def choices(self, shown: Iterable[EvidenceLine], *fields: str) -> dict[str, list[str]]:
        """The ids that these fields of a reply may have. Not known beforehand if a tool may show more lines."""
        ids = [line.id for line in shown]
        return {} if self._has_tools else dict.fromkeys(fields, ids)

    def check(self, ids: Iterable[str]) -> None:
        if unknown := [id for id in dict.fromkeys(ids) if id not in self.lines]:
            raise ValueError(f"No line has the id {', '.join(unknown)}. Give only ids shown, without brackets.")

    @property
    def files(self) -> set[str]:
        return {line.passage.file for line in self.lines.values()}
