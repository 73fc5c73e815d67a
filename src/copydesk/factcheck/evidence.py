"""The lines that can be cited, and how a model is shown them."""

from collections.abc import Iterable, Mapping, Set
from dataclasses import dataclass, field, replace
from itertools import groupby
from pathlib import PurePosixPath
from typing import Literal

from copydesk.agents.passages import own_context, show_context, show_place
from copydesk.agents.turn import Output
from copydesk.documents.passage import Line, Passage
from copydesk.engine.retrieval import reading_order, room_for_evidence
from copydesk.engine.step import Step
from copydesk.factcheck.coverage import Coverage, describe_all
from copydesk.language import wording
from copydesk.llm.catalog import estimate_tokens
from copydesk.text import one_line

# Without the counts that a new file anywhere would change, or a refresh would pay for every section again.
STEADY_COVERAGE = {
    "some": "{documents} of the documents",
    "search": "a search, and every passage that matched",
    "search_part": "a search, and only {seen} of the passages that matched",
}
PRINTED_ROWS = "Rows of the table of documents. The report prints them under the section, so don't list them again:"
SHOWN_ROWS = 200  # to a model. The report prints the others too
OTHER_LINES = {True: "Besides the lines under the entries:", False: "All its lines are under the entries."}

Failure = Literal["research", "writing", "review"]  # a step that got no usable reply


@dataclass(frozen=True)
class EvidenceLine:
    """A line of a document, under the id that models cite it by."""

    id: str
    passage: Passage
    quote: Line


@dataclass(frozen=True)
class ListedCell:
    column: str
    value: str  # empty if the document does not say
    cites: list[str]
    working: str = ""


@dataclass(frozen=True)
class ListedRow:
    """One document's answers, from the method `each`."""

    file: str
    cells: list[ListedCell]  # one for each column
    is_printed: bool

    @property
    def label(self) -> str:
        return one_line(PurePosixPath(self.file).stem)

    @property
    def cites(self) -> list[str]:
        return list(dict.fromkeys(id for cell in self.cells for id in cell.cites))

    def renumber(self, ids: Mapping[str, str]) -> "ListedRow":
        return replace(self, cells=[replace(cell, cites=[ids[id] for id in cell.cites]) for cell in self.cells])

    def __str__(self) -> str:
        return one_line(f"{self.label} — {'; '.join(f'{c.column}: {c.value}' for c in self.cells if c.value)}")


@dataclass(frozen=True)
class Evidence:
    lines: list[EvidenceLine]  # best first
    conflicts: list[list[str]] = field(default_factory=list)  # ids of lines that contradict each other
    missing: list[str] = field(default_factory=list)  # questions that the passages left open
    rows: list[ListedRow] = field(default_factory=list)
    coverage: list[Coverage] = field(default_factory=list)
    seen: frozenset[str] = frozenset()  # the files of which the researcher was shown something
    today: str = ""
    selected_rows: int = 0  # how many rows a complete list would print
    title: str = ""  # the planner's title for the report, not checked yet
    language: str = ""  # the report's, as an ISO 639-1 code, if the planner named it
    failure: Failure | None = None
    quoted: frozenset[str] = frozenset()  # the ids of further lines, which the prompt shows under a reviewer's entries

    @property
    def shown_lines(self) -> list[EvidenceLine]:
        """Without those that only the rows after the first SHOWN_ROWS rest on."""
        first, rest = (
            {id for row in rows for id in row.cites} for rows in (self.rows[:SHOWN_ROWS], self.rows[SHOWN_ROWS:])
        )
        return [line for line in self.lines if line.id in first or line.id not in rest]


def in_reading_order(lines: Iterable[EvidenceLine]) -> list[EvidenceLine]:
    return sorted(lines, key=lambda line: (reading_order(line.passage), line.quote.start))


def show_line(line: EvidenceLine) -> str:
    """The id and the text, on one line, so that a document cannot start a line of its own in a prompt."""
    return f"[{line.id}] {one_line(line.quote.text)}"


def show_lines(lines: Iterable[EvidenceLine], short_names: Mapping[Passage, str] | None = None) -> str:
    """Lines under their source, or under its short name if it has one. A line's own context stands over it."""
    shown: list[str] = []
    before: Passage | None = None
    for passage, of_passage in groupby(lines, key=lambda line: line.passage):
        is_same_place = before and show_place(before, None) == show_place(passage, None)
        place = show_place(passage, before)
        shown += [] if is_same_place else [min(place, (short_names or {}).get(passage, place), key=len)]
        before = passage
        for context, group in groupby(of_passage, key=lambda line: own_context(line.passage, line.quote)):
            shown += [show_context(context)] if context else []
            shown += [f"  {text}" if context else text for text in map(show_line, group)]
    return "\n".join(shown)


def show_evidence(evidence: Evidence) -> str:
    shown = [OTHER_LINES[bool(evidence.lines)]] if evidence.quoted else []
    if evidence.lines or not shown:
        shown.append(show_lines(in_reading_order(evidence.shown_lines)) or "No evidence was found.")
    shown += [f"These disagree: {', '.join(ids)}" for ids in evidence.conflicts]
    ids = evidence.quoted | {line.id for line in evidence.lines}
    for is_printed, label in ((True, PRINTED_ROWS), (False, "Rows of the table of documents:")):
        rows = [row for row in evidence.rows[:SHOWN_ROWS] if row.is_printed == is_printed and ids.issuperset(row.cites)]
        shown += [label, *(f"- {row} ({', '.join(row.cites)})" for row in rows)] if rows else []
    if more := len(evidence.rows[SHOWN_ROWS:]):
        shown.append(f"The table has {more} more rows, which are not shown here.")
    shown += [f"Not found: {question}" for question in evidence.missing]
    if evidence.coverage:
        shown.append(f"Coverage: {describe_all(evidence.coverage, wording('en')['coverage'] | STEADY_COVERAGE)}.")
    return "\n".join([*shown, f"Today is {evidence.today}."] if evidence.today else shown)


def without_quoted(output: Output, lines: Set[EvidenceLine]) -> Output:
    """A task's evidence without the lines that the prompt quotes elsewhere. Any other output stays as it is."""
    if not isinstance(output.data, Evidence):
        return output
    quoted = frozenset(line.id for line in output.data.lines if line in lines)
    rest = replace(output.data, lines=[line for line in output.data.lines if line.id not in quoted], quoted=quoted)
    return replace(output, text=show_evidence(rest), data=rest) if quoted else output


def fit_evidence_to_window(step: Step) -> Step:
    """Drops the lowest-ranked evidence of the longest lists until the context fits the model's window."""
    context, room = list(step.context), room_for_evidence(step)
    sizes = [estimate_tokens(output.text) for output in context]
    while sum(sizes) > room:
        counts = [len(output.data.lines) if isinstance(output.data, Evidence) else 0 for output in context]
        longest = counts.index(max(counts))
        if counts[longest] <= 1:
            break
        fewer = replace(context[longest].data, lines=context[longest].data.lines[: counts[longest] * 19 // 20])
        context[longest] = replace(context[longest], text=show_evidence(fewer), data=fewer)
        sizes[longest] = estimate_tokens(context[longest].text)
    if context != step.context:
        step.note("The lowest-ranked evidence did not fit the model's window.")
    return replace(step, context=context)
