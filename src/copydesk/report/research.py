"""`output: evidence`: the researcher picks lines by id, so that a quote cannot be mistyped."""

from collections.abc import Sequence
from dataclasses import replace
from string import ascii_uppercase

from pydantic import BaseModel

from copydesk.agents.turn import Output
from copydesk.config.spec import DEFAULT_SOURCES
from copydesk.documents.passage import Passage
from copydesk.engine.step import Step
from copydesk.factcheck.claims import Evidence, EvidenceLine, SectionPlan
from copydesk.report import digest
from copydesk.report.prompts import language_instruction, show_evidence, show_lines
from copydesk.report.retrieval import fit_to_window, search_all, top_passages
from copydesk.runs.journal import fingerprint
from copydesk.text import one_line

MAX_PICKS = 30
MAX_QUERIES = 3
MAX_MISSING = 3


class Picks(BaseModel):
    picks: list[str]
    conflicts: list[list[str]]
    missing: list[str]
    search_again: list[str]

    model_config = {"coerce_numbers_to_str": True}

    @property
    def ids(self) -> list[str]:
        return list(dict.fromkeys([*self.picks, *(id for group in self.conflicts for id in group)]))


class EvidencePool:
    """The lines that one researcher has been shown."""

    def __init__(self) -> None:
        self.exhibits: dict[str, EvidenceLine] = {}
        self.passages: set[Passage] = set()
        self._numbered = 0

    def add(self, passages: Sequence[Passage]) -> list[EvidenceLine]:
        lines = [(passage, quote) for passage in passages for quote in passage.lines()]
        added = [EvidenceLine(str(number), *line) for number, line in enumerate(lines, self._numbered + 1)]
        self._numbered += len(added)
        return self.keep(added)

    def cite(self, passages: list[Passage]) -> str:
        """Tools run at once and end in any order, so the ids of their lines come from content."""
        lines = [(passage, quote) for passage in passages for quote in passage.lines()]
        added = [EvidenceLine(f"t{fingerprint([p.file, p.heading, p.text, q.start])[:6]}", p, q) for p, q in lines]
        return show_lines(self.keep(added))

    def check(self, picks: Picks) -> None:
        if unknown := [id for id in picks.ids if id not in self.exhibits]:
            raise ValueError(f"No line has the id {', '.join(unknown)}. Give only ids shown, without brackets.")

    def keep(self, exhibits: list[EvidenceLine]) -> list[EvidenceLine]:
        self.exhibits.update({line.id: line for line in exhibits})
        self.passages.update(line.passage for line in exhibits)
        return exhibits


def research(step: Step) -> Output:
    brief, pool = _brief(step), EvidencePool()
    if step.run.spec.options.quotes_only:
        evidence = digest.research(step, brief, pool.add(brief.passages))
    else:
        evidence = _pick(step, brief, pool)
    evidence = _assign_ids(evidence, _prefix(step))
    return step.output(show_evidence(evidence), evidence)


def _brief(step: Step) -> SectionPlan:
    limit, question = step.task.sources or DEFAULT_SOURCES, step.run.spec.question
    if isinstance(step.item, SectionPlan):
        return replace(step.item, passages=top_passages(step.item.passages, limit))
    queries = [str(step.item or ""), question or step.task.description]
    return SectionPlan("", str(step.item or question), [], top_passages(search_all(step, queries, 2 * limit), limit))


def _pick(step: Step, brief: SectionPlan, pool: EvidencePool) -> Evidence:
    def ask(step: Step, exhibits: list[EvidenceLine], *more: Output) -> Picks:
        lines = Output("lines of the documents", show_lines(exhibits) or "The search found nothing.")
        return (
            replace(step, cite=pool.cite)
            .with_context(language_instruction(step), lines, *more)
            .ask_structured(Picks, pool.check)
        )

    # Evidence in the context, such as a draft under review, is shown with ids too.
    pool.keep([e for output in step.context if isinstance(output.data, Evidence) for e in output.data.exhibits])
    picks = ask(step, pool.add(fit_to_window(step, brief.passages)))
    limit = step.task.sources or DEFAULT_SOURCES
    found = search_all(step, picks.search_again[:MAX_QUERIES], 2 * limit)
    if new := [passage for passage in found if passage not in pool.passages][:limit]:
        again = step.substep("second search")
        kept = [pool.exhibits[id] for id in picks.ids]
        told = Output(
            "your search",
            "These are your earlier picks and what your search found. Pick again. There is no further search.",
        )
        picks = ask(again, kept + pool.add(fit_to_window(again, new)), told)
    conflicts = [ids for group in picks.conflicts if len(ids := list(dict.fromkeys(group))) > 1]
    ids = list(dict.fromkeys([*picks.picks[:MAX_PICKS], *(id for group in conflicts for id in group)]))
    missing = [one_line(question) for question in picks.missing[:MAX_MISSING] if question.strip()]
    return Evidence([pool.exhibits[id] for id in ids], conflicts, missing or ([] if ids else [brief.question]))


def _prefix(step: Step) -> str:
    """A, B, ... by section, and 2A, 2B, ... for a second research task, so that ids are unique in the run."""
    tasks = [name for name, task in step.run.spec.tasks.items() if task.output == "evidence"]
    ordinal = tasks.index(step.task_name) if step.task_name in tasks else len(tasks)
    laps, letter = divmod(step.index or 0, len(ascii_uppercase))
    return f"{ordinal + 1 if ordinal else ''}{ascii_uppercase[letter] * (laps + 1)}"


def _assign_ids(evidence: Evidence, prefix: str) -> Evidence:
    """Numbered by pick, so that the writer's prompt changes only when the picks do."""
    ids = {line.id: f"{prefix}{number}" for number, line in enumerate(evidence.exhibits, 1)}
    return replace(
        evidence,
        exhibits=[replace(line, id=ids[line.id]) for line in evidence.exhibits],
        conflicts=[[ids[id] for id in group] for group in evidence.conflicts],
    )
