"""The methods `search` and `query`: the researcher picks lines by id, and may ask for more in a few rounds."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from copydesk.agents.turn import Output
from copydesk.documents.passage import Line, Passage
from copydesk.engine.reply_schema import number_keys
from copydesk.engine.retrieval import fit_to_window, room_for_evidence
from copydesk.engine.step import Step
from copydesk.factcheck.coverage import Coverage
from copydesk.factcheck.evidence import Evidence, EvidenceLine, show_lines
from copydesk.report.finder import Finder, Look, list_names
from copydesk.report.prompts import PROMPTS
from copydesk.report.question import detach_question
from copydesk.report.research.pool import EvidencePool
from copydesk.report.research.replies import MAX_MISSING, MAX_REQUESTS, Picks, PicksOrSql, choose_shape
from copydesk.report.research.requests import Request, carry_out
from copydesk.report.sections import SectionPlan
from copydesk.search.library import Library
from copydesk.search.terms import rank
from copydesk.text import one_line

MAX_ROUNDS = 3  # after the first look
BEST_LINES = 12  # taken in place of a researcher's picks
LOSS = "the section rests on the lines that match its question best"
PLACES = ("page", "section")  # the requests that name a part of a document
LARGEST_TABLES = 2_000_000  # characters of tables that are loaded before a query is asked for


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
    has_seen_all: bool = False  # the whole folder was shown, so no search of it can find more
    question: str = ""  # the user's

    def look_first(self, step: Step, queries: Sequence[str]) -> list[EvidenceLine]:
        """A small folder or small files whole, and else the best passages, with a lead from a few other files."""
        finder = self.finder
        if self.plan.method == "query":
            lines = self._add(step, finder.search(step, queries, self.files, self.room // 8))
        elif whole := finder.read_if_small(step):
            lines, self.has_seen_all = self._add(step, self._as_read(step, whole)), True
        else:
            lines = self.look_within(step, queries)
        lines += self._add(step, Look(finder.search_web(step, queries, self.room)))
        if self.has_seen_all:
            return lines
        others = [each for each in finder.search_others(step, queries, self.files) if each not in self.pool.passages]
        return lines + self.pool.add_lines((each, _best_line(each, queries)) for each in others if each.lines())

    def look_within(self, step: Step, queries: Sequence[str]) -> list[EvidenceLine]:
        """The section's files whole if they are small, and else their best passages."""
        if whole := self.finder.read_if_small(step, self.files, self.room * 3 // 4):
            return self._add(step, self._as_read(step, whole))
        return self._add(step, self.finder.search(step, queries, self.files, self.room))

    def pick(self, step: Step, lines: list[EvidenceLine], *more: Output, kept: Sequence[str] = ()) -> Evidence:
        """The researcher's picks, after up to MAX_ROUNDS of requests. `kept` are the ids that it picked before."""
        asked, results = step, list[EvidenceLine]()
        for round in range(MAX_ROUNDS + 1):
            reply = self._ask(asked, lines, more, is_last=round == MAX_ROUNDS)
            if reply is None:
                best = Picks(picks=[*kept, *(line.id for line in self._rank(lines)[:BEST_LINES])])
                return replace(self.sum_up(best, results), failure="research")
            picks, kept = reply, reply.ids
            requests = [each for each in picks.requests if str(each) not in self.asked][:MAX_REQUESTS]
            if not requests:
                break
            asked = step.substep(f"round {round + 2}")
            found = [self._carry_out(asked, request, len(requests)) for request in requests]
            if not picks.see_results:
                results += [line for each in found for line in each if line.passage.place.query]
                if all(each and request.kind == "sql" for request, each in zip(requests, found, strict=True)):
                    picks.missing = []  # it was written before the queries answered it
                    break
            shown = {line.id: line for each in found for line in each}
            lines, more = [*(self.pool.lines[id] for id in picks.ids if id not in shown), *shown.values()], ()
        return self.sum_up(picks, results)

    def _as_read(self, step: Step, whole: list[Passage]) -> Look:
        read, folder = len({passage.file for passage in whole}), self.finder.count_folder(step)
        return Look(whole, Coverage(method="read", seen=read, total=read, documents=read, **folder))

    def _rank(self, lines: Sequence[EvidenceLine]) -> list[EvidenceLine]:
        """The lines that share a word with the section's question and queries, best first."""
        texts = [" ".join([line.passage.heading, *line.quote.context, line.quote.text]) for line in lines]
        scored = zip(rank(" ".join([self.plan.question, *self.plan.queries]), texts), lines, strict=True)
        return [line for score, line in sorted(scored, key=lambda each: -each[0]) if score]

    def _ask(self, step: Step, lines: list[EvidenceLine], more: Sequence[Output], is_last: bool) -> PicksOrSql | None:
        tables = "" if is_last else self._describe_tables(step)
        kinds = [] if is_last else self._list_kinds(step, lines, bool(tables))
        context = [Output("requests", self._explain(kinds)), *self.told]
        context += [Output("tables", tables)] if tables else []
        context.append(Output("lines of the documents", show_lines(lines) or "The search found nothing."))
        # What sections share comes first: a provider or a local server then reads a small folder once for them all.
        step, question = detach_question(step, self.question)
        context += [*question, *step.context]
        if self.has_seen_all and self.plan.others:  # no search has narrowed the lines, and a small model goes astray
            focus = PROMPTS["focus"].format(queries="; ".join(self.plan.queries), question=self.plan.question)
            context.append(Output("what to pick", focus))
        if self.asked:
            context.append(Output("your requests", "\n".join(f"{what}: {came}" for what, came in self.asked.items())))
        ids = self.pool.choices([*given_lines(step), *lines], "picks", "conflicts")
        choices = {"kind": kinds, **{name: _as_range(each) for name, each in ids.items()}}
        if folder := self.finder.survey(step).few_files:
            # Only names that it knows of: a new file elsewhere must not change the request, or a refresh would pay.
            choices["files"] = list_names(self.pool.files.intersection(folder))
        asked = replace(step, cite=self.pool.cite, context=[*context, *more])
        reply = asked.try_structured(choose_shape(kinds), lambda picks: self.pool.check(picks.ids), choices, loss=LOSS)
        return PicksOrSql.model_validate(reply.model_dump()) if reply else None

    def _list_kinds(self, step: Step, lines: Sequence[EvidenceLine], has_tables: bool) -> list[str]:
        """The kinds of request that could find something new."""
        has_more = bool(self.files) and not self.has_seen_all
        possible = {
            "search": has_more or self.finder.has_web,
            "phrase": has_more,
            "page": has_more and self.finder.survey(step).has_pages,
            "section": has_more,
            "next": has_more and bool(lines),
            "sql": has_tables,
        }
        return [kind for kind, is_possible in possible.items() if is_possible]

    def _explain(self, kinds: Sequence[str]) -> str:
        parts = [PROMPTS["requests" if kinds else "no_requests"], *(PROMPTS[f"request_{kind}"] for kind in kinds)]
        parts.append(PROMPTS["amendments"])
        if self.plan.others and not self.has_seen_all:
            parts.append(PROMPTS["for_others"])
        if kinds and any(each.method == "search" and len(self.pool.passages) < each.total for each in self.coverage):
            parts.append(PROMPTS["more_matched"])
        return "\n".join(parts)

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

    def _carry_out(self, step: Step, request: Request, requests: int) -> list[EvidenceLine]:
        """The lines that one of so many requests finds. Searches share one look's room; a page may have all of it."""
        is_place = request.kind in PLACES
        room = min(self.room, 4 * room_for_evidence(step) // requests) if is_place else self.room // requests
        chosen = (self.table_files or self.files) if request.kind == "sql" else self.files
        look = carry_out(step, self.finder, request, chosen, self.pool, room, self.plan.language)
        # A round shows only the earlier picks, so a page without the passages seen before would have holes.
        new = [each for each in look.passages if is_place or each not in self.pool.passages or each.place.query]
        outcome = "shown above." if new else "nothing that you had not seen."
        self.asked[str(request)] = look.remark if look.remark and not new else f"{outcome} {look.remark}".strip()
        return self._add(step, Look(new, look.coverage))

    def _add(self, step: Step, look: Look) -> list[EvidenceLine]:
        shown: list[Passage] = fit_to_window(step, look.passages) if look.passages else []
        self.coverage += [look.coverage] if look.coverage else []
        return self.pool.add(shown)

    def sum_up(self, picks: Picks, results: Sequence[EvidenceLine] = ()) -> Evidence:
        """The picks as evidence, after the `results` of queries."""
        lines = list({line.id: line for line in [*results, *map(self.pool.lines.__getitem__, picks.ids)]}.values())
        conflicts = [ids for group in picks.conflicts if len(ids := list(dict.fromkeys(group))) > 1]
        missing = [one_line(question) for question in picks.missing[:MAX_MISSING] if question.strip()]
        return Evidence(
            lines,
            conflicts,
            missing or ([] if lines else [self.plan.question]),
            coverage=self._count_coverage(lines),
            seen=frozenset(self.pool.files),
        )

    def _count_coverage(self, lines: Sequence[EvidenceLine]) -> list[Coverage]:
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


def given_lines(step: Step) -> list[EvidenceLine]:
    """The evidence in the step's context, such as a draft under review."""
    return [line for each in step.context if isinstance(each.data, Evidence) for line in each.data.lines]


def _as_range(ids: list[str]) -> list[str] | range:
    """Ids that count from 1 are asked for as numbers, which are shorter to offer and to type."""
    return range(1, len(ids) + 1) if ids == number_keys(len(ids)) else ids


def _best_line(passage: Passage, queries: Sequence[str]) -> Line:
    lines = passage.lines()
    scores = rank(" ".join(queries), [line.text for line in lines])
    return lines[scores.index(max(scores))]
