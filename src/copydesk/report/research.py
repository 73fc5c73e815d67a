"""`output: evidence`: the researcher picks lines by id, so that a quote cannot be mistyped."""

from collections.abc import Sequence
from dataclasses import replace
from string import ascii_uppercase

from pydantic import BaseModel

from copydesk.agents.turn import Output
from copydesk.config.spec import DEFAULT_SOURCES, Spec
from copydesk.documents.passage import Passage
from copydesk.engine.bounds import Bounds, turn_calls, up_to
from copydesk.engine.retrieval import Searcher, fit_to_window
from copydesk.engine.step import Step
from copydesk.engine.text_review import ReviewedAsText, WithSources
from copydesk.factcheck.evidence import Evidence, EvidenceLine, show_evidence, show_lines
from copydesk.report.sections import SectionPlan, top_passages
from copydesk.report.settings import ReportSettings
from copydesk.runs.journal import fingerprint
from copydesk.text import one_line

MAX_PICKS = 30
MAX_QUERIES = 3
MAX_MISSING = 3
PICK_AGAIN = "These are your earlier picks and what your search found. Pick again. There is no further search."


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
        self.lines: dict[str, EvidenceLine] = {}
        self.passages: set[Passage] = set()
        self._numbered = 0

    def add(self, passages: Sequence[Passage]) -> list[EvidenceLine]:
        lines = [(passage, quote) for passage in passages for quote in passage.lines()]
        added = [EvidenceLine(str(number), *line) for number, line in enumerate(lines, self._numbered + 1)]
        self._numbered += len(added)
        return self.keep(added)

    def cite(self, passages: list[Passage]) -> str:
        """Shows a tool's passages. Tools run at once and end in any order, so the ids come from the content."""
        lines = [(passage, quote) for passage in passages for quote in passage.lines()]
        added = [EvidenceLine(f"t{fingerprint([p.file, p.heading, p.text, q.start])[:6]}", p, q) for p, q in lines]
        return show_lines(self.keep(added))

    def check(self, picks: Picks) -> None:
        if unknown := [id for id in picks.ids if id not in self.lines]:
            raise ValueError(f"No line has the id {', '.join(unknown)}. Give only ids shown, without brackets.")

    def keep(self, lines: list[EvidenceLine]) -> list[EvidenceLine]:
        self.lines.update({line.id: line for line in lines})
        self.passages.update(line.passage for line in lines)
        return lines


class EvidenceOutput(ReviewedAsText):
    def __init__(self, with_sources: WithSources, settings: ReportSettings, searcher: Searcher) -> None:
        super().__init__(with_sources)
        self._settings = settings
        self._searcher = searcher

    def produce(self, step: Step) -> Output:
        evidence = _assign_ids(self._pick(step, self._plan_of(step)), self._id_prefix(step))
        return step.output(show_evidence(evidence), evidence)

    def calls(self, spec: Spec, task_name: str, is_revision: bool) -> Bounds:
        return up_to(2) * turn_calls(spec, task_name)  # it may search again once

    def _plan_of(self, step: Step) -> SectionPlan:
        """The step's section or, in a crew with no planner, one made for its item or the question."""
        limit, question = step.task.sources or DEFAULT_SOURCES, self._settings.question
        if isinstance(step.item, SectionPlan):
            return replace(step.item, passages=top_passages(step.item.passages, limit))
        found = self._searcher.search_all(step, [str(step.item or ""), question or step.task.description], 2 * limit)
        return SectionPlan("", str(step.item or question), [], top_passages(found, limit))

    def _pick(self, step: Step, plan: SectionPlan) -> Evidence:
        pool, limit = EvidencePool(), step.task.sources or DEFAULT_SOURCES

        def ask(step: Step, lines: list[EvidenceLine], *more: Output) -> Picks:
            shown = Output("lines of the documents", show_lines(lines) or "The search found nothing.")
            asked = replace(step, cite=pool.cite).with_context(self._settings.language_instruction(), shown, *more)
            return asked.ask_structured(Picks, pool.check)

        # Evidence in the context, such as a draft under review, is shown with ids too.
        pool.keep([line for output in step.context if isinstance(output.data, Evidence) for line in output.data.lines])
        picks = ask(step, pool.add(fit_to_window(step, plan.passages)))
        found = self._searcher.search_all(step, picks.search_again[:MAX_QUERIES], 2 * limit)
        if new := [passage for passage in found if passage not in pool.passages][:limit]:
            again = step.substep("second search")
            kept = [pool.lines[id] for id in picks.ids]
            picks = ask(again, kept + pool.add(fit_to_window(again, new)), Output("your search", PICK_AGAIN))
        conflicts = [ids for group in picks.conflicts if len(ids := list(dict.fromkeys(group))) > 1]
        ids = list(dict.fromkeys([*picks.picks[:MAX_PICKS], *(id for group in conflicts for id in group)]))
        missing = [one_line(question) for question in picks.missing[:MAX_MISSING] if question.strip()]
        return Evidence([pool.lines[id] for id in ids], conflicts, missing or ([] if ids else [plan.question]))

    def _id_prefix(self, step: Step) -> str:
        """A, B, ... by section, and 2A, 2B, ... for a second research task, so that ids are unique in the run."""
        ordinal = self._settings.research_tasks.index(step.task_name)
        laps, letter = divmod((step.name.item or 1) - 1, len(ascii_uppercase))
        return f"{ordinal + 1 if ordinal else ''}{ascii_uppercase[letter] * (laps + 1)}"


def _assign_ids(evidence: Evidence, prefix: str) -> Evidence:
    """Numbers the lines in the order of the picks, so that the writer's prompt changes only when the picks do."""
    ids = {line.id: f"{prefix}{number}" for number, line in enumerate(evidence.lines, 1)}
    return replace(
        evidence,
        lines=[replace(line, id=ids[line.id]) for line in evidence.lines],
        conflicts=[[ids[id] for id in group] for group in evidence.conflicts],
    )
