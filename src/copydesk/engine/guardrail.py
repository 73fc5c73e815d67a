"""CrewAI's `guardrail`: a rule that an output must pass, or the task is done again."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from pydantic import BaseModel

from copydesk.agents.task_output import to_task_output
from copydesk.agents.turn import Output
from copydesk.config.spec import Spec
from copydesk.config.user_code import UserCode, is_reference
from copydesk.engine.output_type import OutputType, Review
from copydesk.engine.review_loop import review_loop
from copydesk.engine.step import Step
from copydesk.errors import CopydeskError, GaveUp, TaskFailed
from copydesk.runs.events import Reviewed


class Ruling(BaseModel):
    passes: bool
    why: str


@dataclass(frozen=True)
class Guardrails:
    spec: Spec
    user_code: UserCode

    def apply(self, step: Step, produce: Callable[[Step], Output], output_type: OutputType) -> Output:
        """The first output of `produce` that passes the task's guardrail. Raises GaveUp after its retries."""
        output, rule = produce(step), step.task.guardrail
        if not rule:
            return output

        def check(draft: Output, number: int) -> Review:
            turn = step.substep(f"guardrail {number}")
            review = self._call(turn, rule, draft, output_type) if is_reference(rule) else self._ask(turn, rule, draft)
            turn.record(Reviewed(round=number, approved=review.approved, findings=review.findings))
            return review

        def retry(draft: Output, review: Review, number: int) -> Output:
            told = Output("your last answer", draft.text), Output("why it was refused", review.findings[0])
            again = step.substep(f"retry {number}").with_prior_actions().with_context(*told)
            return replace(produce(again), name=output.name)

        last = review_loop(output, check, retry, step.task.guardrail_max_retries)[-1]
        if not last.verdict.approved:
            raise GaveUp(
                f"Task '{step.task_name}' did not pass its guardrail in {step.task.guardrail_max_retries + 1} tries: "
                f"{last.verdict.findings[0]} Ease the rule, or make the task clearer."
            )
        passed_on = last.verdict.data or last.draft
        return replace(last.draft, text=passed_on.text, data=passed_on.data)

    def _call(self, step: Step, rule: str, draft: Output, output_type: OutputType) -> Review:
        """Calls the function.

        As in CrewAI, it returns (True, the text to pass on) or (False, why not). Cited text stays.
        """
        function = self.user_code.function(rule)
        try:
            passes, value = step.within_deadline(lambda: function(to_task_output(self.spec, step.task_name, draft)))
            if not passes:
                return Review([str(value)])
            text = getattr(value, "raw", value)  # it may return the TaskOutput, changed
            is_rewritten = isinstance(text, str) and text not in ("", draft.text)
            return Review([], output_type.parse(step, text) if output_type.is_editable and is_rewritten else None)
        except CopydeskError:
            raise
        except (Exception, SystemExit) as error:
            raise TaskFailed(f"The guardrail {rule} failed: {error!r}. It must return (bool, text).") from error

    def _ask(self, step: Step, rule: str, draft: Output) -> Review:
        step = step.with_task(
            description=f"Judge whether the answer in your context keeps this rule:\n{rule}",
            expected_output="Whether it passes and, if not, what to change.",
            tools=[],
            markdown=False,
        )
        agent = step.agent or str(self.spec.manager)
        ruling = replace(step, agent=agent, context=[Output("answer", draft.text)]).ask_structured(Ruling)
        return Review([] if ruling.passes else [ruling.why])
