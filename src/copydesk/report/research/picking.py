"""The methods `search` and `query`: the researcher picks lines by id, and may ask for more in a few rounds."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from pydantic import BaseModel, Field

from copydesk.agents.turn import Output
from copydesk.documents.passage import Line, Passage
from copydesk.engine.retrieval import fit_to_window
from copydesk.engine.step import Step
from copydesk.factcheck.coverage import Coverage
from copydesk.factcheck.evidence import Evidence, EvidenceLine, show_lines
from copydesk.report.finder import Finder, Look
from copydesk.report.prompts import PROMPTS
from copydesk.report.research.pool import EvidencePool
from copydesk.report.research.requests import Request, carry_out
from copydesk.report.sections import SectionPlan
from copydesk.search.library import Library
from copydesk.search.terms import rank
from copydesk.text import one_line

MAX_ROUNDS = 3  # after the first look
MAX_REQUESTS = 6
MAX_MISSING = 3
LARGEST_TABLES = 2_000_000  # characters of tables that are loaded before a query is asked for


class Picks(BaseModel):
    picks: list[str]
    conflicts: list[list[str]] = []
    missing: list[str] = []
    search_again: list[str] = []
    requests: list[Request] = []
    see_results: bool = Field(False, description="True only to see what `sql` gives before the writer does.")

    model_config = {"coerce_numbers_to_str": True}

    @property
    def ids(self) -> list[str]:
        return list(dict.fromkeys([*self.picks, *(id for group in self.conflicts for id in group)]))


@dataclass
class Research:
    """One researcher's work on one section."""

    finder: Finder
    plan: SectionPlan
    files: list[str]
    room: int  # characters of passages in one look
    told: list[Output]  # in every round
    pool: EvidencePool = field(default_factory=EvidencePool)
    coverage: list[Coverage] = field(default_factory=list)
    asked: dict[str, str] = field(default_factory=dict)  # each request so far, and what came of it
    table_files: list[str] = field(default_factory=list)  # those last described, since a table's name depends on them

    def look_first(self, step: Step, queries: Sequence[str]) -> list[EvidenceLine]:
        """A small folder or small files whole, and else the best passages, with a lead from a few other files."""
        finder = self.finder
        if self.plan.method == "query":
            lines = self._add(step, finder.search(step, queries, self.files, self.room // 8))
        elif whole := finder.read_if_small(step):
            lines = self._add(step, self._as_read(step, whole))
        else:
            lines = self.look_within(step, queries)
        lines += self._add(step, Look(finder.search_web(step, queries, self.room)))
        others = [each for each in finder.search_others(step, queries, self.files) if each not in self.pool.passages]
        return lines + self.pool.add_lines((each, _best_line(each, queries)) for each in others if each.lines())

    def look_within(self, step: Step, queries: Sequence[str]) -> list[EvidenceLine]:
        """The section's files whole if they are small, and else their best passages."""
        if whole := self.finder.read_if_small(step, self.files, self.room * 3 // 4):
            return self._add(step, self._as_read(step, whole))
        return self._add(step, self.finder.search(step, queries, self.files, self.room))

    def pick(self, step: Step, lines: list[EvidenceLine], *more: Output) -> Evidence:
        """The researcher's picks, after up to MAX_ROUNDS of requests."""
        asked, results = step, list[EvidenceLine]()
        for round in range(MAX_ROUNDS + 1):
            picks = self._ask(asked, lines, more, is_last=round == MAX_ROUNDS)
            searches = [Request(kind="search", text=query, files=self.plan.files) for query in picks.search_again]
            requests = [each for each in [*picks.requests, *searches] if str(each) not in self.asked][:MAX_REQUESTS]
            if not requests or round == MAX_ROUNDS:
                break
            asked = step.substep(f"round {round + 2}")
            found = [self._carry_out(asked, request, self.room // len(requests)) for request in requests]
            if not picks.see_results:
                results += [line for each in found for line in each if line.passage.place.query]
                if all(each and request.kind == "sql" for request, each in zip(requests, found, strict=True)):
                    picks.missing = []  # it was written before the queries answered it
                    break
            lines, more = [*map(self.pool.lines.__getitem__, picks.ids), *(line for each in found for line in each)], ()
        return self._evidence(picks, results)

    def _as_read(self, step: Step, whole: list[Passage]) -> Look:
        read, folder = len({passage.file for passage in whole}), self.finder.count_folder(step)
        return Look(whole, Coverage(method="read", seen=read, total=read, documents=read, **folder))

    def _ask(self, step: Step, lines: list[EvidenceLine], more: Sequence[Output], is_last: bool) -> Picks:
        tables = self._describe_tables(step)
        how = PROMPTS["requests"].format(sql=PROMPTS["sql_request" if tables else "no_sql"])
        if self.plan.others and not any(each.is_complete for each in self.coverage):
            how += PROMPTS["for_others"]
        if any(each.method == "search" and len(self.pool.passages) < each.total for each in self.coverage):
            how += PROMPTS["more_matched"]
        context = [Output("requests", PROMPTS["last_round"] if is_last else how), *self.told]
        context += [Output("tables", tables)] if tables and not is_last else []
        context.append(Output("lines of the documents", show_lines(lines) or "The search found nothing."))
        if self.asked:
            context.append(Output("your requests", "\n".join(f"{what}: {came}" for what, came in self.asked.items())))
        asked = replace(step, cite=self.pool.cite).with_context(*context, *more)
        return asked.ask_structured(Picks, lambda picks: self.pool.check(picks.ids))

    def _describe_tables(self, step: Step) -> str:
        """The tables that SQL can read: those of the section's files for a query, and else those that it has met."""
        is_query = self.plan.method == "query"
        met = {line.passage.file for line in self.pool.lines.values() if line.passage.is_table}
        files = self.table_files = self.files if is_query else sorted(met)

        def describe(library: Library) -> Look:
            with_tables = [file for file in files if library.has(file) and library.profile(file).tables]
            if not is_query and sum(library.profile(file).characters for file in with_tables) > LARGEST_TABLES:
                return Look(remark=f"To see the tables of {', '.join(with_tables)}, ask for sql with an empty text.")
            return Look(remark=self.finder.database(library, with_tables).description if with_tables else "")

        return self.finder.look(step, ["tables", files], describe).remark

    def _carry_out(self, step: Step, request: Request, room: int) -> list[EvidenceLine]:
        chosen = (self.table_files or self.files) if request.kind == "sql" else self.files
        look = carry_out(step, self.finder, request, chosen, self.pool, room)
        new = [passage for passage in look.passages if passage not in self.pool.passages or passage.place.query]
        outcome = "shown above." if new else "nothing that you had not seen."
        self.asked[str(request)] = look.remark if look.remark and not new else f"{outcome} {look.remark}".strip()
        return self._add(step, Look(new, look.coverage))

    def _add(self, step: Step, look: Look) -> list[EvidenceLine]:
        shown: list[Passage] = fit_to_window(step, look.passages) if look.passages else []
        self.coverage += [look.coverage] if look.coverage else []
        return self.pool.add(shown)

    def _evidence(self, picks: Picks, results: list[EvidenceLine]) -> Evidence:
        lines = list({line.id: line for line in [*results, *map(self.pool.lines.__getitem__, picks.ids)]}.values())
        conflicts = [ids for group in picks.conflicts if len(ids := list(dict.fromkeys(group))) > 1]
        missing = [one_line(question) for question in picks.missing[:MAX_MISSING] if question.strip()]
        return Evidence(
            lines,
            conflicts,
            missing or ([] if lines else [self.plan.question]),
            coverage=self._sum_up(lines),
            seen=frozenset(self.pool.files),
        )

    def _sum_up(self, lines: Sequence[EvidenceLine]) -> list[Coverage]:
        """The queries that gave evidence and, unless they gave all of it, one figure for all the reading."""
        queried = {line.passage.file for line in lines if line.passage.place.query}
        kept = [each for each in self.coverage if each.method != "search" and (not each.file or each.file in queried)]
        searches = [each for each in self.coverage if each.method == "search"]
        is_all_queries = lines and all(line.passage.place.query for line in lines)
        if is_all_queries:
            return [each for each in kept if each.method == "query"]
        if not searches or any(each.is_complete for each in kept):
            return kept
        seen = sum(not each.place.query and "://" not in each.file for each in self.pool.passages)
        widest = max(searches, key=lambda each: each.total)
        return [*kept, widest.model_copy(update={"seen": seen, "total": max(seen, widest.total)})]


def _best_line(passage: Passage, queries: Sequence[str]) -> Line:
    lines = passage.lines()
    scores = rank(" ".join(queries), [line.text for line in lines])
    return lines[scores.index(max(scores))]
