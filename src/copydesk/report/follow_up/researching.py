"""`output: evidence` in a follow-up: what is known already, and the crew's own research where a job needs more."""

from dataclasses import replace

from copydesk.agents.turn import Output
from copydesk.engine.output_type import Brief
from copydesk.engine.step import Step
from copydesk.factcheck.evidence import Evidence, show_evidence
from copydesk.report.follow_up.jobs import Job
from copydesk.report.follow_up.prompts import PROMPTS
from copydesk.report.outline import today
from copydesk.report.research import EvidenceOutput
from copydesk.report.sections import SectionPlan


class FollowUpEvidence(EvidenceOutput):
    def produce(self, step: Step) -> Output:
        job: Job = step.item
        if job.research == "none":
            return self._add_known(step, Evidence([], today=today(step).text))
        plan = job if job.research == "planned" else self._plan_research(step, job)
        return self._add_known(step, super().produce(replace(step, item=plan)).data)

    def brief_manager(self, step: Step, output: Output) -> Brief | None:
        return None if step.item.research == "none" else super().brief_manager(step, output)

    def follow_up(self, step: Step, earlier: Output) -> Output:
        return self._add_known(step, super().follow_up(step, earlier).data)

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
        cited = [line for line in job.known.lines if line.id in job.before.evidence or line.id in ids.values()]
        evidence = replace(
            found,
            lines=[*cited, *new, *(line for line in job.known.lines if line not in cited)],
            conflicts=[*job.known.conflicts, *([ids[id] for id in group] for group in found.conflicts)],
            missing=[*job.known.missing, *([] if job.is_update else found.missing)],
            rows=[row.renumber(ids) for row in found.rows],
            coverage=found.coverage or job.known.coverage,
            seen=found.seen | job.known.seen,
            title="",
            language=job.language,
        )
        return step.output(show_evidence(evidence), evidence)
