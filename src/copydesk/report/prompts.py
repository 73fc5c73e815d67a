"""The words in which a report's tasks are shown their evidence, language and length."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import groupby

from copydesk.agents.turn import Output, source_line
from copydesk.config.spec import Spec
from copydesk.engine.step import Step
from copydesk.factcheck.claims import Evidence, EvidenceLine
from copydesk.language import language_code, language_name, language_of
from copydesk.llm.catalog import estimate_tokens
from copydesk.report.retrieval import reading_order, room_for_evidence
from copydesk.text import one_line

DEFAULT_WORDS = 600


def report_language(spec: Spec) -> str:
    """An ISO 639-1 code, or "" if the question's language is unsure."""
    return (language_code(spec.options.language) if spec.options.language else language_of(spec.question)) or ""


def language_instruction(step: Step, length: str = "") -> Output:
    spec = step.run.spec
    code = report_language(spec)
    language = language_name(code) if code else spec.options.language or "the language of the user's question"
    return Output("language and length" if length else "language", f"Write in {language}. {length}".strip())


def words_wanted(step: Step) -> int:
    return step.run.spec.options.words or DEFAULT_WORDS


def show_line(line: EvidenceLine) -> str:
    """On one line, so that a document cannot start a line of its own in a prompt."""
    return f"[{line.id}] {one_line(line.quote.text)}"


def show_lines(exhibits: Iterable[EvidenceLine]) -> str:
    lines, last_source = [], ""
    for passage, group in groupby(exhibits, key=lambda line: line.passage):
        source = source_line(passage)
        lines += ["…" if source == last_source else source, *map(show_line, group)]
        last_source = source
    return "\n".join(lines)


def show_evidence(evidence: Evidence) -> str:
    in_order = sorted(evidence.exhibits, key=lambda e: (reading_order(e.passage), e.quote.start))
    lines = [show_lines(in_order) or "No evidence was found."]
    lines += [f"These disagree: {', '.join(ids)}" for ids in evidence.conflicts]
    return "\n".join(lines)


def fit_evidence_to_window(step: Step) -> Step:
    """Drops the lowest-ranked evidence of the longest lists until the context fits the model's window."""
    context, room = list(step.context), room_for_evidence(step)
    sizes = [estimate_tokens(output.text) for output in context]
    while sum(sizes) > room:
        counts = [len(o.data.exhibits) if isinstance(o.data, Evidence) else 0 for o in context]
        longest = counts.index(max(counts))
        if counts[longest] <= 1:
            break
        fewer = replace(context[longest].data, exhibits=context[longest].data.exhibits[:-1])
        context[longest] = replace(context[longest], text=show_evidence(fewer), data=fewer)
        sizes[longest] = estimate_tokens(context[longest].text)
    if context != step.context:
        step.record("note", text="The lowest-ranked evidence did not fit the model's window.")
    return replace(step, context=context)
