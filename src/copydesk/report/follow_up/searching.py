"""What saves `ask` the researcher's call: its planner may query tables, and its writer sifts the search's lines."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

from pydantic import BaseModel, Field, create_model

from copydesk.agents.turn import Output
from copydesk.engine.reply_schema import at_most
from copydesk.engine.step import Step
from copydesk.factcheck.evidence import Evidence, EvidenceLine, show_evidence
from copydesk.report.finder import Finder
from copydesk.report.follow_up.jobs import Job
from copydesk.report.follow_up.prompts import PROMPTS
from copydesk.report.prompts import PROMPTS as REPORT_PROMPTS
from copydesk.report.research.picking import LOSS, Research
from copydesk.report.research.pool import EvidencePool
from copydesk.report.research.replies import MAX_CONFLICTS, MAX_MISSING, MAX_REQUESTS, Conflict, PicksOrSql
from copydesk.report.research.requests import Request
from copydesk.report.sections import Question
from copydesk.report.writing.replies import Sentences

Prepare = Callable[[Step, Evidence], tuple[Step, type[Sentences]]]  # gives a writer's prompt and its reply's shape


@dataclass(frozen=True)
class Unpicked(Evidence):
    """All the lines of a first look, which no researcher has sifted, and what it takes to look further."""

    files: list[str] = field(default_factory=list)
    room: int = 0
    has_seen_all: bool = False


class PlannersResearch(Research):
    """The first look of `ask`, and the planner's queries of the tables that it met there."""

    def describe_tables(self, step: Step) -> str:
        """Those that the conversation has queried, however large, or else those that it has met."""
        if queried := sorted({each.file for each in self.pool.passages if each.place.query and each.file}):
            self.plan, self.files = self.plan.model_copy(update={"method": "query"}), queried
        return self._describe_tables(step)

    def query(self, step: Step, queries: Sequence[str]) -> list[list[EvidenceLine]]:
        """The rows of each query. One that failed, or cannot be cited, has none."""
        return [self._carry_out(step, Request(kind="sql", text=query), len(queries)) for query in queries]


class WritersResearch(Research):
    """Research in which the writer takes the researcher's turns: it makes requests, or else writes and so picks."""

    def __init__(self, finder: Finder, job: Job, found: Unpicked, prepare: Prepare) -> None:
        pool = EvidencePool(prefix="R")
        pool.passages.update(line.passage for line in pool.keep(found.lines))
        super().__init__(finder, job, found.files, found.room, [], pool, list(found.coverage))
        self.has_seen_all = found.has_seen_all
        self._found, self._prepare = found, prepare
        self._kept = [line.id for line in job.known.lines]  # the planner's picks
        self._reply: Sentences | None = None

    def write(self, step: Step) -> tuple[Evidence, Sentences | None]:
        """The lines that were used and the reply or, if none was usable, the lines that match best."""
        picked = self.pick(step.substep("search"), self._found.lines, kept=self._kept)
        evidence = replace(picked, today=self._found.today, language=self._found.language)
        return replace(evidence, seen=picked.seen | self._found.seen), self._reply

    def _ask(self, step: Step, lines: list[EvidenceLine], more: Sequence[Output], is_last: bool) -> PicksOrSql | None:
        tables = "" if is_last else self._describe_tables(step)
        kinds = [] if is_last else self._list_kinds(step, lines, bool(tables))
        told = [Output("the search", self._explain(kinds)), *([Output("tables", tables)] if tables else [])]
        if self.asked:
            told.append(Output("your requests", "\n".join(f"{what}: {came}" for what, came in self.asked.items())))
        lines = sorted(lines, key=lambda line: line.id[0] != "R")  # a small window drops the last, so the new go first
        shown = replace(self._found, lines=lines, coverage=self._count_coverage(lines))
        asked, shape = self._prepare(with_evidence(step, shown).with_context(*told), shown)
        ids = [line.id for line in lines]
        choices = {"cites": ids, "conflicts": ids, "kind": kinds}
        reply: Any = asked.try_structured(_extend(shape, bool(kinds)), None, choices, loss=LOSS)
        self._reply = None
        if reply is None:
            return None
        requests = [each for each in getattr(reply, "requests", []) if str(each) not in self.asked]
        if requests:
            return PicksOrSql(picks=ids, requests=requests, see_results=True)
        self._reply = reply
        cited = [word for word in re.findall(r"\w+", reply.model_dump_json()) if word in self.pool.lines]
        conflicts = [group for group in reply.conflicts if self.pool.lines.keys() >= set(group)]
        picks = [*cited, *self._kept]
        return PicksOrSql(picks=picks, conflicts=[*self._found.conflicts, *conflicts], missing=reply.missing)

    def _explain(self, kinds: Sequence[str]) -> str:
        ways = [PROMPTS["sql"] if kind == "sql" else REPORT_PROMPTS[f"request_{kind}"] for kind in kinds]
        return "\n".join([PROMPTS["sift"], *([PROMPTS["look_further"], *ways] if kinds else [])])


class _Requests(BaseModel):
    requests: list[Request] = Field([], json_schema_extra=at_most(items=MAX_REQUESTS))


@cache
def _extend(shape: type[Sentences], may_request: bool) -> type[Sentences]:
    """The writer's reply, with what a researcher would say. In this order of bases, its requests come first."""
    bases: Any = (shape, _Requests) if may_request else shape
    conflicts = (list[Conflict], Field([], json_schema_extra=at_most(items=MAX_CONFLICTS)))
    missing = (list[Question], Field([], json_schema_extra=at_most(items=MAX_MISSING)))
    extended: type[Sentences] = create_model("Sentences", __base__=bases, conflicts=conflicts, missing=missing)
    return extended


def with_evidence(step: Step, evidence: Evidence) -> Step:
    """The step with this in place of the evidence in its context."""
    text = show_evidence(evidence)
    context = [replace(o, text=text, data=evidence) if isinstance(o.data, Evidence) else o for o in step.context]
    return replace(step, context=context)
