"""`output: evidence`: the researcher picks lines by id, so that a quote cannot be mistyped."""

from collections.abc import Sequence
from dataclasses import replace
from string import ascii_uppercase

from pydantic import BaseModel

from copydesk.crew.turn import Output
from copydesk.engine.step import Step
from copydesk.report import digest
from copydesk.report.briefing import house_style, show_evidence, show_exhibits
from copydesk.report.material import Brief, Evidence, Exhibit
from copydesk.report.retrieval import first, search_all, that_fit
from copydesk.runs.journal import fingerprint
from copydesk.sources.blocks import one_line
from copydesk.sources.passage import Passage
from copydesk.spec.model import DEFAULT_SOURCES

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


class Tray:
    """The lines that one researcher has been shown."""

    def __init__(self) -> None:
        self.exhibits: dict[str, Exhibit] = {}
        self.passages: set[Passage] = set()
        self._numbered = 0

    def add(self, passages: Sequence[Passage]) -> list[Exhibit]:
        lines = [(passage, quote) for passage in passages for quote in passage.quotes()]
        added = [Exhibit(str(number), *line) for number, line in enumerate(lines, self._numbered + 1)]
        self._numbered += len(added)
        return self.keep(added)

    def cite(self, passages: list[Passage]) -> str:
        """Tools run at once and end in any order, so the ids of their lines come from content."""
        lines = [(passage, quote) for passage in passages for quote in passage.quotes()]
        added = [Exhibit(f"t{fingerprint([p.file, p.heading, p.text, q.start])[:6]}", p, q) for p, q in lines]
        return show_exhibits(self.keep(added))

    def check(self, picks: Picks) -> None:
        if unknown := [id for id in picks.ids if id not in self.exhibits]:
            raise ValueError(f"No line has the id {', '.join(unknown)}. Give only ids shown, without brackets.")

    def keep(self, exhibits: list[Exhibit]) -> list[Exhibit]:
        self.exhibits.update({exhibit.id: exhibit for exhibit in exhibits})
        self.passages.update(exhibit.passage for exhibit in exhibits)
        return exhibits


def research(step: Step) -> Output:
    brief, tray = _brief(step), Tray()
    if step.run.spec.options.quotes_only:
        evidence = digest.research(step, brief, tray.add(brief.passages))
    else:
        evidence = _pick(step, brief, tray)
    evidence = _renamed(evidence, _prefix(step))
    return step.output(show_evidence(evidence), evidence)


def _brief(step: Step) -> Brief:
    limit, question = step.task.sources or DEFAULT_SOURCES, step.run.spec.question
    if isinstance(step.item, Brief):
        return replace(step.item, passages=first(step.item.passages, limit))
    queries = [str(step.item or ""), question or step.task.description]
    return Brief("", str(step.item or question), [], first(search_all(step, queries, 2 * limit), limit))


def _pick(step: Step, brief: Brief, tray: Tray) -> Evidence:
    def ask(step: Step, exhibits: list[Exhibit], *more: Output) -> Picks:
        lines = Output("lines of the documents", show_exhibits(exhibits) or "The search found nothing.")
        return replace(step, cite=tray.cite).given(house_style(step), lines, *more).ask_for(Picks, tray.check)

    # Evidence in the context, such as a draft under review, is shown with ids too.
    tray.keep([e for output in step.context if isinstance(output.data, Evidence) for e in output.data.exhibits])
    picks = ask(step, tray.add(that_fit(step, brief.passages)))
    limit = step.task.sources or DEFAULT_SOURCES
    found = search_all(step, picks.search_again[:MAX_QUERIES], 2 * limit)
    if new := [passage for passage in found if passage not in tray.passages][:limit]:
        again = step.part("second search")
        kept = [tray.exhibits[id] for id in picks.ids]
        told = Output(
            "your search",
            "These are your earlier picks and what your search found. Pick again. There is no further search.",
        )
        picks = ask(again, kept + tray.add(that_fit(again, new)), told)
    conflicts = [ids for group in picks.conflicts if len(ids := list(dict.fromkeys(group))) > 1]
    ids = list(dict.fromkeys([*picks.picks[:MAX_PICKS], *(id for group in conflicts for id in group)]))
    missing = [one_line(question) for question in picks.missing[:MAX_MISSING] if question.strip()]
    return Evidence([tray.exhibits[id] for id in ids], conflicts, missing or ([] if ids else [brief.question]))


def _prefix(step: Step) -> str:
    """A, B, ... by section, and 2A, 2B, ... for a second research task, so that ids are unique in the run."""
    tasks = [name for name, task in step.run.spec.tasks.items() if task.output == "evidence"]
    ordinal = tasks.index(step.task_name) if step.task_name in tasks else len(tasks)
    laps, letter = divmod(step.index or 0, len(ascii_uppercase))
    return f"{ordinal + 1 if ordinal else ''}{ascii_uppercase[letter] * (laps + 1)}"


def _renamed(evidence: Evidence, prefix: str) -> Evidence:
    """Numbered by pick, so that the writer's prompt changes only when the picks do."""
    ids = {exhibit.id: f"{prefix}{number}" for number, exhibit in enumerate(evidence.exhibits, 1)}
    return replace(
        evidence,
        exhibits=[replace(exhibit, id=ids[exhibit.id]) for exhibit in evidence.exhibits],
        conflicts=[[ids[id] for id in group] for group in evidence.conflicts],
    )
