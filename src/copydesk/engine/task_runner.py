"""The work on one task or item: a draft, then its review loop and a person's word, where the YAML asks for them."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, replace
from functools import partial

from copydesk.agents.turn import Output
from copydesk.config.spec import ReviewLoop
from copydesk.engine.guardrail import apply_guardrail
from copydesk.engine.human_input import Answer
from copydesk.engine.output_type import OutputType, Review
from copydesk.engine.review_loop import review_loop
from copydesk.engine.step import Step

MAX_COMMENTS = 20

# The step of another task for the same item, given the outputs of a loop that are not final yet.
Sibling = Callable[[str, Mapping[str, Output]], Step]


@dataclass(frozen=True)
class TaskRunner:
    step: Step
    kind: OutputType
    sibling: Sibling

    @property
    def loop(self) -> ReviewLoop | None:
        return self.step.run.spec.loop_of(self.step.task_name)

    @property
    def needs_a_person(self) -> bool:
        spec = self.step.run.spec
        names = self.loop.tasks if self.loop else [self.step.task_name]
        asked = any(spec.tasks[name].human_input for name in names)
        return asked or (spec.options.approve_plan and self.step.task.output == "outline")

    def draft(self) -> Output:
        return self._attempt(self.step)

    def finish(self, draft: Output) -> tuple[Output, Review]:
        """The result, and the last review."""
        first = self._run_review_loop(self.step, draft)
        if not self.needs_a_person:
            return first
        last = review_loop(first, self._ask_human, self._apply_comment, MAX_COMMENTS)[-1]
        output, review = last.draft
        if last.verdict.edited and self.kind.reread:
            output = self.kind.reread(self.step, last.verdict.edited)
        return replace(output, name=self.step.name), review

    def _attempt(self, step: Step) -> Output:
        with step.limits():
            return replace(apply_guardrail(step, self._produce, self.kind.reread), name=self.step.name)

    def _produce(self, step: Step) -> Output:
        if step.run.spec.crew.process == "sequential" or step.task.output == "report":
            return self.kind.produce(step)
        return step.delegate(self.kind.produce, once=not step.run.spec.manager_judges(step.task_name))

    def _run_review_loop(self, step: Step, draft: Output) -> tuple[Output, Review]:
        if self.loop is None or (step.task.output == "sentences" and step.run.spec.options.quotes_only):
            return draft, Review([])
        last = review_loop(draft, partial(self._review, step), partial(self._revise, step), self.loop.max_revisions)[-1]
        return self.kind.editor.close(last.draft, last.verdict), last.verdict

    def _review(self, within: Step, draft: Output, number: int) -> Review:
        loop = self.loop
        assert loop
        step = replace(self.sibling(loop.review, {loop.draft: draft}), name=f"{within.name}/review {number}")

        def read(step: Step) -> Output:
            return step.output("Reviewed.", self.kind.editor.review(step, draft, loop, number == 1))

        with step.limits():
            review: Review = _assign_agent(step, read).data
        if review.counts:
            step.record("review", round=number, approved=review.approved, findings=review.findings)
        return review

    def _revise(self, within: Step, draft: Output, review: Review, number: int) -> Output:
        loop = self.loop
        assert loop
        findings = Output(loop.review, review.text, review)
        if loop.revise:
            step = self.sibling(loop.revise, {loop.draft: draft, loop.review: findings})
            step = replace(
                step, task=step.task.model_copy(update={"sources": step.task.sources or within.task.sources})
            )
        else:
            step = within.with_context(draft, replace(findings, name=f"{loop.review}: mend these"))
        plain = {"strategy": None, "guardrail": step.task.guardrail or within.task.guardrail}
        step = replace(
            step, name=f"{within.name}/revision {number}", task=step.task.model_copy(update=plain)
        ).with_prior_actions()

        def mend(step: Step) -> Output:
            revised, changes = self.kind.editor.revise(step, draft, review)
            step.record("revision", round=number, changes=[asdict(change) for change in changes])
            return replace(revised, name=draft.name)

        with step.limits():
            return replace(apply_guardrail(step, partial(_assign_agent, work=mend), self.kind.reread), name=draft.name)

    def _ask_human(self, reviewed: tuple[Output, Review], number: int) -> Answer:
        subject = "The outline" if self.step.task.output == "outline" else f"The result of '{self.step.name}'"
        name = self.step.name if number == 1 else f"{self.step.name}/comment {number - 1}"
        check = partial(self.kind.reread, self.step) if self.kind.reread else bool
        answer = self.step.run.desk.review(name, subject, reviewed[0].text, check)
        if answer.edited and not self.kind.reread:  # checked text cannot be edited past its check
            return Answer(comment=f"{answer.comment}\nMake it read like this:\n{answer.edited}".strip())
        return answer

    def _apply_comment(self, reviewed: tuple[Output, Review], answer: Answer, number: int) -> tuple[Output, Review]:
        told = (
            Output("your last answer", answer.edited or reviewed[0].text),
            Output("a person's comment", answer.comment),
        )
        step = self.step.substep(f"comment {number}").with_prior_actions().with_context(*told)
        return self._run_review_loop(step, self._attempt(step))


def _assign_agent(step: Step, work: Callable[[Step], Output]) -> Output:
    """Code runs the review loop, so the manager is asked only when a task in it names no agent."""
    return work(step) if step.agent else step.delegate(work)
