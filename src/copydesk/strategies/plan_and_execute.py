"""Plan, run independent steps side by side, retry a failed step, and plan the rest again."""

from dataclasses import replace
from functools import partial

from pydantic import Field, create_model

from copydesk.agents.turn import Output
from copydesk.config.spec import Spec
from copydesk.config.strategies import PlanAndExecute
from copydesk.engine.bounds import Bounds, turn_calls, up_to
from copydesk.engine.graph import Graph
from copydesk.engine.review_loop import review_loop
from copydesk.engine.step import Step
from copydesk.errors import TaskFailed
from copydesk.strategies.context import StrategyContext
from copydesk.strategies.prompts import note, turn, without_tools
from copydesk.strategies.steps import Planned, StepOutcome, attempt, combine


class Linked(Planned):
    needs: list[int]
    reads: list[str]


def calls(spec: Spec, task_name: str, options: PlanAndExecute) -> Bounds:
    plan = up_to(options.max_steps * (options.retries + 1)) * turn_calls(spec, task_name) + 1
    return up_to(options.max_replans + 1) * plan + 1


def run(step: Step, options: PlanAndExecute, context: StrategyContext) -> Output:
    outcomes: dict[int, StepOutcome] = {}
    failed: list[StepOutcome] = []
    tools = ", ".join(context.spec.tools_of(step.task, step.agent)) or "none"
    for version in range(1, options.max_replans + 2):
        if not (plan := _plan(step, options, tools, f"plan {version}", outcomes)):
            break
        outcomes |= _execute(step, options, plan, outcomes, context.spec.options.concurrency)
        if not (failed := [outcomes[number] for number in plan if not outcomes[number].approved]):
            break
    return combine(step, list(outcomes.values()), failed)


def _plan(
    step: Step, options: PlanAndExecute, tools: str, label: str, outcomes: dict[int, StepOutcome]
) -> dict[int, Linked]:
    """New steps by number, counting on from those already tried."""
    first = len(outcomes) + 1
    material = [output.name for output in step.context]
    shape = create_model(
        "Plan", steps=(list[Linked], Field(min_length=int(not outcomes), max_length=options.max_steps))
    )

    def check(steps: list[Linked]) -> None:
        usable = {number for number, outcome in outcomes.items() if outcome.approved}
        for number, planned in enumerate(steps, first):
            if wrong := set(planned.needs) - usable:
                raise ValueError(f"Step {number} cannot need step {min(wrong)}, only these: {sorted(usable)}.")
            if material and (unknown := set(planned.reads) - set(material)):
                raise ValueError(f"Step {number} reads {min(unknown)!r}. The material is named: {material}.")
            usable.add(number)

    asked = turn(step, "plan", label, most=options.max_steps, first=first, material=material or "none", tools=tools)
    asked = without_tools(asked, options.planner).with_context(*(outcome.as_context() for outcome in outcomes.values()))
    try:
        plan = dict(
            enumerate(dict(asked.ask_structured(shape, lambda reply: check(dict(reply)["steps"])))["steps"], first)
        )
    except TaskFailed:
        if not outcomes:
            raise
        plan = {}  # the steps that are done still make an answer
    lines = [f"{number}. {planned.action} (needs: {planned.needs or 'none'})" for number, planned in plan.items()]
    note(step, label, "\n".join(lines) or "The planner found no other way.")
    return plan


def _execute(
    step: Step, options: PlanAndExecute, plan: dict[int, Linked], earlier: dict[int, StepOutcome], at_once: int
) -> dict[int, StepOutcome]:
    graph: Graph[StepOutcome] = Graph(at_once)
    graph.results.update({str(number): outcome for number, outcome in earlier.items()})

    def work(number: int, planned: Linked) -> StepOutcome:
        needed = [graph.results[str(need)] for need in sorted(set(planned.needs))]
        if blocker := next((outcome for outcome in needed if not outcome.approved), None):
            return StepOutcome(
                number, planned.action, f"Not tried, since step {blocker.number} failed.", approved=False
            )
        results = [outcome.as_context() for outcome in needed]
        reads = [output for output in step.context if output.name in planned.reads]

        def retry(last: StepOutcome, _: StepOutcome, tries: int) -> StepOutcome:
            # It gets all the material now, in case the planner gave it too little.
            informed = step.with_context(*results, Output("Your last try, which failed", last.result))
            return attempt(informed, number, planned, f"step {number} try {tries + 1}")

        tried = attempt(replace(step, context=[*reads, *results]), number, planned, f"step {number}")
        return review_loop(tried, lambda outcome, _: outcome, retry, options.retries)[-1].draft

    for number, planned in plan.items():
        graph.add(str(number), partial(work, number, planned), map(str, planned.needs))
    done = graph.run()
    return {number: done[str(number)] for number in plan}
