"""`output: evidence` in a follow-up: what is known already, and the crew's own research where a job needs more."""

from dataclasses import replace
from typing import cast

from copydesk.agents.turn import Output
from copydesk.engine.output_type import Brief
from copydesk.engine.step import Step
from copydesk.factcheck.evidence import Evidence, show_evidence, show_lines
from copydesk.report.follow_up.jobs import Job
from copydesk.report.follow_up.prompts import PROMPTS
from copydesk.report.follow_up.searching import Unpicked
from copydesk.report.outline import today
from copydesk.report.research import EvidenceOutput, assign_ids
from copydesk.report.sections import SectionPlan

PICKED = "lines that the writer has already, so look for the rest"


class FollowUpEvidence(EvidenceOutput):
    def produce(self, step: Step) -> Output:
        job: Job = step.item
        if job.research == "none":
            return self._add_known(step, Evidence([], today=today(step).text))
        if job.research == "unplanned":
            return self._add_known(step, super().produce(replace(step, item=self._plan_research(step, job))).data)
        if found := self._look_for_writer(step, job):
            return self._add_known(step, found)
        told = [Output(PICKED, show_lines(job.known.lines), job.known)] if job.known.lines else []
        return self._add_known(step, super().produce(step.with_context(*told)).data)

    def brief_manager(self, step: Step, output: Output) -> Brief | None:
        is_unresearched = step.item.research == "none" or isinstance(output.data, Unpicked)
        return None if is_unresearched else super().brief_manager(step, output)

    def follow_up(self, step: Step, earlier: Output) -> Output:
        return self._add_known(step, super().follow_up(step, earlier).data)

    def _look_for_writer(self, step: Step, job: Job) -> Unpicked | None:
        """The first look, if the writer can take it from there. A small model cannot sift and write at once."""
        has_means = step.task.strategy or step.task_name in self._settings.tasks_with_tools
        if job.method != "search" or has_means or step.has_small_model():
            return None
        research = self._begin(step, job)
        if not (lines := research.look_first(step, [*job.queries, job.question])):
            return None
        found = Unpicked(lines, coverage=research.coverage, seen=frozenset(research.pool.files), today=today(step).text)
        found = replace(found, files=research.files, room=research.room, has_seen_all=research.has_seen_all)
        return cast(Unpicked, assign_ids(found, self._id_prefix(step)))

    def _plan_research(self, step: Step, job: Job) -> SectionPlan:
        """The planner's choice of files and method. It is shown the catalogue only now, as most changes need none."""
        task = self._settings.planner_of[step.task_name][1]
        asked = replace(step.substep("plan", agent=task.agent), task=task)
        planned = self._planner.plan_again(asked, job, PROMPTS["research"].format(question=job.question))
        return planned.model_copy(update={"heading": job.heading, "question": job.question})

    def _add_known(self, step: Step, found: Evidence) -> Output:
        """Both, with each line once. A known line keeps its id, by which the section as it stands cites it."""
        job: Job = step.item
        known = {(line.passage, line.quote.start): line.id for line in job.known.lines}
        ids = {line.id: known.get((line.passage, line.quote.start), line.id) for line in found.lines}
        new = [line for line in found.lines if (line.passage, line.quote.start) not in known]
        wanted = {*job.before.evidence, *ids.values()} if job.before.claims else set(known.values())
        cited = [line for line in job.known.lines if line.id in wanted]
        queries = [each for each in job.known.coverage if each.method == "query" and job.research == "planned"]
        evidence = replace(
            found,
            lines=[*cited, *new, *(line for line in job.known.lines if line.id not in wanted)],
            conflicts=[*job.known.conflicts, *([ids[id] for id in group] for group in found.conflicts)],
            missing=[*job.known.missing, *([] if job.is_update else found.missing)],
            rows=[row.renumber(ids) for row in found.rows],
            coverage=[*queries, *found.coverage] if found.coverage else job.known.coverage,
            seen=found.seen | job.known.seen,
            title="",
            language=job.language,
        )
        return step.output(show_evidence(evidence), evidence)
