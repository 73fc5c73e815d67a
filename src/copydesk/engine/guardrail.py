"""CrewAI's `guardrail`: a rule that an output must pass, or the task is done again."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from pydantic import BaseModel

from copydesk.agents.kickoff import as_task_output
from copydesk.agents.turn import Output
from copydesk.config.spec import Spec, TaskSpec
from copydesk.config.user_code import load_function
from copydesk.engine.output_type import Reread, Review
from copydesk.engine.review_loop import review_loop
from copydesk.engine.step import Step
from copydesk.errors import CopydeskError, GaveUp, TaskFailed


class Ruling(BaseModel):
    passes: bool
    why: str


def rule_function(spec: Spec, task: TaskSpec) -> Callable[..., Any] | None:
    """None if the guardrail is a rule in words."""
    rule = (task.guardrail or "").strip()
    return load_function(rule, spec.config) if re.fullmatch(r"[\w.]+:\w+", rule) else None


def apply_guardrail(step: Step, produce: Callable[[Step], Output], reread: Reread | None) -> Output:
    output = produce(step)
    if not step.task.guardrail:
        return output

    def check(draft: Output, number: int) -> Review:
        part = step.substep(f"guardrail {number}")
        function = rule_function(step.run.spec, step.task)
        review = _by_function(part, draft, function, reread) if function else _by_agent(part, draft)
        part.record("review", round=number, approved=review.approved, findings=review.findings)
        return review

    def again(draft: Output, review: Review, number: int) -> Output:
        told = Output("your last answer", draft.text), Output("why it was refused", review.findings[0])
        return replace(
            produce(step.substep(f"retry {number}").with_prior_actions().with_context(*told)), name=output.name
        )

    last = review_loop(output, check, again, step.task.guardrail_max_retries)[-1]
    if not last.verdict.approved:
        raise GaveUp(
            f"Task '{step.task_name}' did not pass its guardrail in {step.task.guardrail_max_retries + 1} tries: "
            f"{last.verdict.findings[0]} Ease the rule, or make the task clearer."
        )
    passed_on = last.verdict.data or last.draft
    return replace(last.draft, text=passed_on.text, data=passed_on.data)


def _by_function(step: Step, draft: Output, function: Callable[..., Any], reread: Reread | None) -> Review:
    """As in CrewAI, the function returns (True, the text to pass on) or (False, why not). Cited text stays."""
    try:
        passes, value = step.run.team.gateway.within_deadline(lambda: function(as_task_output(draft)))
        if not passes:
            return Review([str(value)])
        rewritten = isinstance(value, str) and value not in ("", draft.text)
        return Review([], reread(step, value) if reread and rewritten else None)
    except CopydeskError:
        raise
    except (Exception, SystemExit) as error:
        raise TaskFailed(
            f"The guardrail {step.task.guardrail} failed: {error!r}. It must return (bool, text)."
        ) from error


def _by_agent(step: Step, draft: Output) -> Review:
    task = step.task.model_copy(
        update={
            "description": f"Judge whether the answer in your context keeps this rule:\n{step.task.guardrail}",
            "expected_output": "Whether it passes and, if not, what to change.",
            "tools": [],
            "markdown": False,
        }
    )
    agent = step.agent or str(step.run.spec.crew.manager)
    ruling = replace(step, task=task, agent=agent, context=[Output("answer", draft.text)]).ask_structured(Ruling)
    return Review([] if ruling.passes else [ruling.why])
