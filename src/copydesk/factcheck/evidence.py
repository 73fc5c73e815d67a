"""The lines that can be cited, and how a model is shown them."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import groupby

from copydesk.agents.passages import own_context, show_context, show_source
from copydesk.documents.passage import Line, Passage
from copydesk.engine.retrieval import reading_order, room_for_evidence
from copydesk.engine.step import Step
from copydesk.llm.catalog import estimate_tokens
from copydesk.text import one_line


@dataclass(frozen=True)
class EvidenceLine:
    """A line of a document, under the id that models cite it by."""

    id: str
    passage: Passage
    quote: Line


@dataclass(frozen=True)
class Evidence:
    lines: list[EvidenceLine]  # best first
    conflicts: list[list[str]] = field(default_factory=list)  # ids of lines that contradict each other
    missing: list[str] = field(default_factory=list)  # questions that the passages left open


def show_line(line: EvidenceLine) -> str:
    """The id and the text, on one line, so that a document cannot start a line of its own in a prompt."""
    return f"[{line.id}] {one_line(line.quote.text)}"


def show_lines(lines: Iterable[EvidenceLine]) -> str:
    """Lines under their source. Those that have context of their own are indented under it."""
    shown, last_source = [], ""
    for passage, of_passage in groupby(lines, key=lambda line: line.passage):
        source = show_source(passage)
        shown.append("…" if source == last_source else source)
        last_source = source
        for context, group in groupby(of_passage, key=lambda line: own_context(line.passage, line.quote)):
            shown += [show_context(context)] if context else []
            shown += [f"  {text}" if context else text for text in map(show_line, group)]
    return "\n".join(shown)


def show_evidence(evidence: Evidence) -> str:
    in_order = sorted(evidence.lines, key=lambda line: (reading_order(line.passage), line.quote.start))
    shown = [show_lines(in_order) or "No evidence was found."]
    shown += [f"These disagree: {', '.join(ids)}" for ids in evidence.conflicts]
    return "\n".join(shown)


def fit_evidence_to_window(step: Step) -> Step:
    """Drops the lowest-ranked evidence of the longest lists until the context fits the model's window."""
    context, room = list(step.context), room_for_evidence(step)
    sizes = [estimate_tokens(output.text) for output in context]
    while sum(sizes) > room:
        counts = [len(output.data.lines) if isinstance(output.data, Evidence) else 0 for output in context]
        longest = counts.index(max(counts))
        if counts[longest] <= 1:
            break
        fewer = replace(context[longest].data, lines=context[longest].data.lines[:-1])
        context[longest] = replace(context[longest], text=show_evidence(fewer), data=fewer)
        sizes[longest] = estimate_tokens(context[longest].text)
    if context != step.context:
        step.note("The lowest-ranked evidence did not fit the model's window.")
    return replace(step, context=context)
