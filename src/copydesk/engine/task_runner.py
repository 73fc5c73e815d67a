"""Does one task or item: a draft, then its review loop and a person's answer, where the YAML asks for them."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import TypeVar

from copydesk.agents.turn import Output
from copydesk.config.entries import ReviewLoop
from copydesk.config.spec import Spec
from copydesk.engine.guardrail import Guardrails
from copydesk.engine.human_input import Answer, HumanInput
from copydesk.engine.output_type import OutputType, Review
from copydesk.engine.review_loop import review_loop
from copydesk.engine.step import Step, refit
from copydesk.runs.events import Reviewed, Revised

T = TypeVar("T")

MAX_COMMENTS = 20

# Gives the step of another task for the same item, from the outputs of a loop that are not final yet.
Sibling = Callable[[str, Mapping[str, Output]], Step]


@dataclass(frozen=True)
class TaskRunner:
    spec: Spec
    step: Step
    output_type: OutputType
    guardrails: Guardrails
    human_input: HumanInput
    sibling: Sibling

    @property
    def loop(self) -> ReviewLoop | None:
        return self.spec.loop_of(self.step.task_name)

    @property
    def _is_briefed(self) -> bool:
        """Whether a manager hears of the result, instead of handing the task over."""
        return bool(self.spec.manager and self.step.agent and not self.output_type.is_handed_over)

    def draft(self) -> Output:
        return refit(partial(self._attempt, self.step))

    def finish(self, draft: Output) -> tuple[Output, Review]:
        """The result, and the last review."""
        return refit(partial(self._finish, draft))

    def _finish(self, draft: Output) -> tuple[Output, Review]:
        reviewed = self._supervise(self._run_review_loop(self.step, draft))
        tasks = [self.spec.tasks[name] for name in self.spec.tasks_in_unit(self.step.task_name)]
        if not (self.output_type.needs_approval or any(task.human_input for task in tasks)):
            return reviewed
        last = review_loop(reviewed, self._ask_human, self._apply_comment, MAX_COMMENTS)[-1]
        output, review = last.draft
        if last.verdict.edited:
            output = self.output_type.parse(self.step, last.verdict.edited)
        return replace(output, name=self.step.name), review

    def _attempt(self, step: Step) -> Output:
        with step.limits():
            return replace(self.guardrails.apply(step, self._produce, self.output_type), name=self.step.name)

    def _produce(self, step: Step) -> Output:
        if not self.spec.manager or step.task.rules.by_code or self._is_briefed:
            return self.output_type.produce(step)
        return step.delegate(self.output_type.produce, once=not self.spec.manager_judges(step.task_name))

    def _supervise(self, reviewed: tuple[Output, Review]) -> tuple[Output, Review]:
        """The result that the manager accepts, after any further work that it asks for."""
        brief = self.output_type.brief_manager(self.step, reviewed[0]) if self._is_briefed else None
        if brief is None:
            return reviewed
        results = [reviewed]

        def work(step: Step, latest: Output) -> Output:
            draft = self.guardrails.apply(step, partial(self.output_type.follow_up, earlier=latest), self.output_type)
            results.append(result := self._run_review_loop(step, replace(draft, name=self.step.name)))
            return result[0]

        with self.step.limits():
            accepted = self.step.supervise(reviewed[0], brief.text, brief.coworkers, work)
        return next(result for result in results if result[0] is accepted)

    def _run_review_loop(self, step: Step, draft: Output) -> tuple[Output, Review]:
        loop = self.loop
        if loop is None or not self.output_type.is_reviewed:
            return draft, Review([])
        review, revise = partial(self._review, loop, step), partial(self._revise, loop, step)
        last = review_loop(draft, review, revise, loop.max_revisions)[-1]
        return self.output_type.finalize(last.draft, last.verdict), last.verdict

    def _review(self, loop: ReviewLoop, within: Step, draft: Output, number: int) -> Review:
        step = replace(self.sibling(loop.review, {loop.draft: draft}), name=within.name.child(f"review {number}"))

        def read(step: Step) -> Output:
            return step.output("Reviewed.", self.output_type.review(step, draft, loop, number == 1))

        with step.limits():
            review: Review = _assign_agent(step, read).data
        if review.counts:
            step.record(Reviewed(round=number, approved=review.approved, findings=review.findings))
        return review

    def _revise(self, loop: ReviewLoop, within: Step, draft: Output, review: Review, number: int) -> Output:
        findings = Output(loop.review, review.text, review)
        if loop.revise:
            step = self.sibling(loop.revise, {loop.draft: draft, loop.review: findings})
            step = step.with_task(sources=step.task.sources or within.task.sources)
        else:
            step = within.with_context(draft, replace(findings, name=f"{loop.review}: mend these"))
        step = step.with_task(strategy=None, guardrail=step.task.guardrail or within.task.guardrail)
        step = replace(step, name=within.name.child(f"revision {number}")).with_prior_actions()

        def revise(step: Step) -> Output:
            revised, changes = self.output_type.revise(step, draft, review)
            step.record(Revised(round=number, changes=[asdict(change) for change in changes]))
            return replace(revised, name=draft.name)

        with step.limits():
            revised = self.guardrails.apply(step, partial(_assign_agent, work=revise), self.output_type)
        return replace(revised, name=draft.name)

    def _ask_human(self, reviewed: tuple[Output, Review], number: int) -> Answer:
        subject = self.output_type.subject or f"The result of '{self.step.name}'"
        name = self.step.name if number == 1 else self.step.name.child(f"comment {number - 1}")
        if self.output_type.is_editable:
            return self.human_input.review(name, subject, reviewed[0].text, partial(self.output_type.parse, self.step))
        answer = self.human_input.review(name, subject, reviewed[0].text)
        if answer.edited:  # checked text cannot be edited past its check
            return Answer(comment=f"{answer.comment}\nMake it read like this:\n{answer.edited}".strip())
        return answer

    def _apply_comment(self, reviewed: tuple[Output, Review], answer: Answer, number: int) -> tuple[Output, Review]:
        last = Output("your last answer", answer.edited or reviewed[0].text)
        step = self.step.substep(f"comment {number}").with_prior_actions()
        step = step.with_context(last, Output("a person's comment", answer.comment))
        return self._run_review_loop(step, self._attempt(step))


def _assign_agent(step: Step, work: Callable[[Step], Output]) -> Output:
    """Does a turn of a review loop. Code runs the loop, so the manager is asked only if the task names no agent."""
    return work(step) if step.agent else step.delegate(work)
