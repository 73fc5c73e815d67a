"""`output: evidence`: the researcher picks lines by id, so that a quote cannot be mistyped.

`picking` has the methods `search` and `query`, and `requests` what a researcher may ask for in them. `each` has the
third method, with `extraction` and `selection`.
"""

from dataclasses import replace
from string import ascii_uppercase
from typing import Protocol

from copydesk.agents.turn import Output
from copydesk.config.entries import DEFAULT_SOURCES
from copydesk.config.spec import Spec
from copydesk.engine.bounds import Bounds, turn_calls, up_to
from copydesk.engine.output_type import Brief
from copydesk.engine.retrieval import room_for_evidence
from copydesk.engine.step import Step
from copydesk.engine.text_review import ReviewedAsText, WithSources
from copydesk.errors import UnusableReply
from copydesk.factcheck.evidence import Evidence, EvidenceLine, in_reading_order, show_evidence, show_lines
from copydesk.report.documents import DocumentItem
from copydesk.report.finder import Finder
from copydesk.report.outline import OutlineOutput, today
from copydesk.report.prompts import PROMPTS
from copydesk.report.research.each import research_each
from copydesk.report.research.picking import MAX_ROUNDS, Research, given_lines
from copydesk.report.research.pool import EvidencePool
from copydesk.report.sections import SectionPlan, format_outline
from copydesk.report.settings import ReportSettings

CHARACTERS_A_SOURCE = 1000
SECTIONS_WORTH = 3  # a report of fewer sections reads as much as one of this many
MOST_LINES_UNNAMED = 100  # of those that a strategy's tools found, if its text names none


class Thinker(Protocol):
    """Whatever runs a task's strategy."""

    def think(self, step: Step) -> Output: ...

    def calls(self, spec: Spec, task_name: str, is_revision: bool) -> Bounds: ...


class EvidenceOutput(ReviewedAsText):
    is_handed_over = False

    def __init__(
        self,
        with_sources: WithSources,
        settings: ReportSettings,
        finder: Finder,
        planner: OutlineOutput,
        thinker: Thinker,
    ) -> None:
        super().__init__(with_sources)
        self._settings = settings
        self._finder = finder
        self._planner = planner
        self._thinker = thinker

    def produce(self, step: Step) -> Output:
        plan = self._plan_of(step)
        return self._output(step, plan, self._pick(step, plan))

    def calls(self, spec: Spec, task_name: str, is_revision: bool) -> Bounds:
        """Without the calls of the method `each`, which go by the size of the folder."""
        picking = up_to(1 + MAX_ROUNDS) * turn_calls(spec, task_name)
        return (
            picking + self._thinker.calls(spec, task_name, False)
            if spec.tasks[task_name].strategy and not is_revision
            else picking
        )

    def manager_calls(self, spec: Spec, task_name: str) -> Bounds:
        planner = self._settings.planner_of.get(task_name)
        planning = self._planner.calls(spec, planner[0], False).most if planner else 0
        each_time = self.calls(spec, task_name, False).most + planning + 1
        return Bounds(1, spec.crew.max_delegations * each_time + 2)

    def brief_manager(self, step: Step, output: Output) -> Brief | None:
        plan, planner = self._plan_of(step), self._settings.planner_of.get(step.task_name)
        planners = [planner[1].agent] if planner and planner[1].agent not in (None, step.agent) else []
        text = PROMPTS["after_research"].format(
            outline=str(plan).strip(),
            method=plan.method,
            files=", ".join(plan.files) or "every document",
            researcher=step.agent,
            planner="".join(PROMPTS["planner_can"].format(planner=name) for name in planners),
        )
        return Brief(text, [step.agent, *map(str, planners)])

    def follow_up(self, step: Step, earlier: Output) -> Output:
        """More research, or a new plan for the section and research by that, as the manager's choice of agent says."""
        plan, old, researcher = self._plan_of(step), earlier.data, str(step.task.agent)
        if step.agent == researcher:
            research = self._begin(
                step, plan.model_copy(update={"method": "query" if plan.method == "query" else "search"})
            )
            research.coverage += old.coverage
            lines = research.pool.keep(old.lines)
            research.pool.passages.update(line.passage for line in lines)
            new = research.pick(
                step, lines, Output("your picks", PROMPTS["manager_round"]), kept=[line.id for line in lines]
            )
            ids = {line.id for line in new.lines}
            new = replace(
                new, rows=[row for row in old.rows if ids.issuperset(row.cites)], selected_rows=old.selected_rows
            )
        else:
            task = self._settings.planner_of[step.task_name][1]
            sent_back = Output("the section that was sent back", format_outline([plan]))
            asked = replace(step.substep("plan").with_context(sent_back), task=task)
            new = self._pick(replace(step, agent=researcher), self._planner.plan_again(asked, plan))
        return self._output(step, plan, replace(new, seen=new.seen | old.seen))

    def _output(self, step: Step, plan: SectionPlan, evidence: Evidence) -> Output:
        evidence = replace(assign_ids(evidence, self._id_prefix(step)), today=today(step).text)
        evidence = replace(evidence, title=plan.title, language=plan.language)
        return step.output(show_evidence(evidence), evidence)

    def _plan_of(self, step: Step) -> SectionPlan:
        """The step's section or, in a crew with no planner, one made for its item or the question."""
        item, question = step.item, self._settings.question or step.task.description
        if isinstance(item, SectionPlan):
            plan = item
        elif isinstance(item, DocumentItem):
            plan = SectionPlan(heading=item.file, question=question, files=[item.file], queries=[step.task.description])
        else:
            plan = SectionPlan(heading="?", question=str(item or question), queries=[])
        # A task that has a whole outline in its context, and does not walk it, still follows its title and language.
        outlines = (each.data for each in step.context if isinstance(each.data, list))
        named = next((each for data in ([item], *outlines) for each in data if isinstance(each, SectionPlan)), plan)
        language = self._planner.choose_language(step, named.language)
        return plan.model_copy(update={"title": named.title, "language": language})

    def _begin(self, step: Step, plan: SectionPlan) -> Research:
        share = max(1, SECTIONS_WORTH / step.count) if isinstance(step.item, SectionPlan) else 1
        room = int((step.task.sources or DEFAULT_SOURCES) * CHARACTERS_A_SOURCE * share)
        room = min(room, 4 * room_for_evidence(step))
        told = [today(step), self._settings.language_instruction(language=plan.language)]
        pool = EvidencePool(has_tools=step.task_name in self._settings.tasks_with_tools)
        choose = self._finder.choose_planned if isinstance(step.item, SectionPlan) else self._finder.choose
        research = Research(
            self._finder, plan, choose(step, plan.files), room, told, pool, question=self._settings.question
        )
        pool.keep(given_lines(step))  # they can be picked by their ids too
        return research

    def _pick(self, step: Step, plan: SectionPlan) -> Evidence:
        research = self._begin(step, plan)
        queries = [*plan.queries, plan.question] if plan.queries else [plan.question, self._settings.question]
        if plan.method == "each" and research.files:
            return research_each(step, research, queries, self._settings)
        if isinstance(step.item, DocumentItem):
            return research.pick(step, research.look_within(step, queries))
        lines = research.look_first(step, queries)
        if not step.task.strategy:
            return research.pick(step, lines)
        try:
            thought = self._run_strategy(step, research, lines)
        except UnusableReply:
            step.note_failure("its lines are picked without the strategy")
            return research.pick(step.substep("picks", strategy=None), lines)
        found = in_reading_order(line for line in research.pool.lines.values() if line.id.startswith("t"))
        named = [line for line in found if line.id in thought.text] or found[:MOST_LINES_UNNAMED]
        findings = Output("what you have found", thought.text)
        return research.pick(step.substep("picks", strategy=None), [*lines, *named], findings)

    def _run_strategy(self, step: Step, research: Research, lines: list[EvidenceLine]) -> Output:
        """The strategy's text. It sees the first look, and its tools' passages can be cited."""
        thinking = step.with_task(
            description=f"{step.task.description.strip()}\n\n{PROMPTS['strategy']}",
            expected_output=PROMPTS["strategy_result"],
        ).with_context(*research.told, Output("lines of the documents", show_lines(lines) or "None were found."))
        return self._thinker.think(replace(thinking, cite=research.pool.cite))

    def _id_prefix(self, step: Step) -> str:
        """A, B, ... by section, and 2A, 2B, ... for a second research task, so that ids are unique in the run."""
        ordinal, number, letters = self._settings.research_tasks.index(step.task_name), step.name.item or 1, ""
        while number:
            number, letter = divmod(number - 1, len(ascii_uppercase))
            letters = ascii_uppercase[letter] + letters
        return f"{ordinal + 1 if ordinal else ''}{letters}"


def assign_ids(evidence: Evidence, prefix: str) -> Evidence:
    """Numbers the lines in the order of the picks, so that the writer's prompt changes only when the picks do."""
    ids = {line.id: f"{prefix}{number}" for number, line in enumerate(evidence.lines, 1)}
    return replace(
        evidence,
        lines=[replace(line, id=ids[line.id]) for line in evidence.lines],
        conflicts=[[ids[id] for id in group] for group in evidence.conflicts],
        rows=[row.renumber(ids) for row in evidence.rows],
    )
