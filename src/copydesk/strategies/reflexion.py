"""Act, evaluate, reflect and try again, with lessons that outlast the run."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from heapq import nlargest
from itertools import pairwise
from statistics import fmean
from typing import Any

from pydantic import BaseModel, Field

from copydesk.agents.turn import Output
from copydesk.config.spec import Spec
from copydesk.config.strategies import Reflexion
from copydesk.config.user_code import is_reference
from copydesk.engine.bounds import Bounds, judge_calls, turn_calls, up_to
from copydesk.engine.review_loop import Round, review_loop
from copydesk.engine.step import Step
from copydesk.errors import StorageError, TaskFailed
from copydesk.runs.journal import fingerprint
from copydesk.runs.lessons import Lessons
from copydesk.search.terms import rank
from copydesk.strategies import scores
from copydesk.strategies.context import StrategyContext
from copydesk.strategies.details import mask_details
from copydesk.strategies.prompts import note, turn, without_tools
from copydesk.text import numbered

RECALLED = 5


class Reflection(BaseModel):
    reflection: str = Field(min_length=1)
    lesson: str


@dataclass(frozen=True)
class Evaluation:
    score: float  # that of the worst criterion: four met don't make up for one broken
    mean: float
    findings: str
    approved: bool


def calls(spec: Spec, task_name: str, options: Reflexion) -> Bounds:
    trial = turn_calls(spec, task_name) + judge_calls(options.evaluator)
    reflections = Bounds(0, options.max_trials - 1)
    return up_to(options.max_trials) * trial + reflections


def run(step: Step, options: Reflexion, context: StrategyContext) -> Output:
    lessons = Lessons(context.spec.config)
    recalled: list[str] = _with_store(step, "recall lessons", lambda: _relevant(lessons, step.task.description)) or []
    informed = step.with_context(Output("Lessons from earlier runs", numbered(recalled))) if recalled else step
    if recalled:
        note(step, "lessons", f"Recalled:\n{numbered(recalled)}")
    reflections: list[Reflection] = []
    trials: list[Round[str, Evaluation]] = []

    def try_again(attempt: str, evaluation: Evaluation, number: int) -> str:
        last = Output("Your last attempt", attempt), Output("Its evaluation", evaluation.findings)
        reflections.append(
            without_tools(turn(step, "reflect", f"reflect {number}")).with_context(*last).ask_structured(Reflection)
        )
        note(step, f"reflect {number}", f"{reflections[-1].reflection}\nLesson: {reflections[-1].lesson}")
        so_far = Output("Your reflections", numbered([each.reflection for each in reflections]))
        return turn(informed, "trial", f"trial {number + 1}").with_context(*last, so_far).ask()

    def evaluate(attempt: str, number: int) -> Evaluation:
        trials.append(Round(attempt, _evaluate(step, options, context, attempt, number)))
        return trials[-1].verdict

    try:
        review_loop(turn(informed, "trial", "trial 1").ask(), evaluate, try_again, options.max_trials - 1)
    except TaskFailed as error:
        if not trials:
            raise
        note(step, "stopped", f"The best trial so far stands. {error}")

    # A lesson is useful if the trial after it did better, or if a first trial that was told it passed.
    usefulness = dict.fromkeys(recalled, 1 if trials[0].verdict.approved else -1)
    for each, (before, after) in zip(reflections, pairwise(trials), strict=False):
        lesson = _generalise(each.lesson, step, options, context.spec, [trial.draft for trial in trials])
        usefulness[lesson] = int(after.verdict.mean > before.verdict.mean)
    _with_store(
        step, f"store lessons {fingerprint(usefulness)}", partial(lessons.learn, usefulness, step.task.description)
    )

    best = max(trials, key=lambda trial: (trial.verdict.score, trial.verdict.mean))
    short = f"The best of {len(trials)} trials scored {best.verdict.score:.2f}, short of {options.good_enough}."
    return step.output(best.draft, unresolved=[] if best.verdict.approved else [f"{short} {best.verdict.findings}"])


def _evaluate(step: Step, options: Reflexion, context: StrategyContext, attempt: str, number: int) -> Evaluation:
    label = f"evaluate {number}"
    if options.evaluator and is_reference(options.evaluator):
        criteria, given = [options.evaluator], [scores.by_function(step, context, label, options.evaluator, attempt)]
    else:
        criteria = options.criteria or [step.task.expected_output.strip()]
        named = {f"criterion_{n}": criterion for n, criterion in enumerate(criteria, 1)}
        asked = turn(step, "evaluate", label, criteria="\n".join(f"{name}: {text}" for name, text in named.items()))
        given = scores.by_agent(
            without_tools(asked, options.evaluator).with_context(Output("The attempt", attempt)), [*named]
        )
    findings = "\n".join(
        f"{criterion} ({each.score:.2f}): {each.reason}"
        for criterion, each in zip(criteria, given, strict=True)
        if each.score < options.good_enough
    )
    worst = min(each.score for each in given)
    note(step, label, f"Trial {number} scored {worst:.2f}.\n{findings}".strip())
    return Evaluation(worst, fmean(each.score for each in given), findings, worst >= options.good_enough)


def _generalise(lesson: str, step: Step, options: Reflexion, spec: Spec, attempts: list[str]) -> str:
    inputs = [*map(str, spec.crew.inputs.values()), str(step.item or "")]
    rules = [step.task.description, step.task.expected_output, *options.criteria]
    return mask_details(lesson, inputs, [*attempts, *(output.text for output in step.context)], rules)


def _relevant(lessons: Lessons, task: str) -> list[str]:
    stored = lessons.all()
    relevance = dict(zip(stored, rank(task, [f"{each.text}\n{each.task}" for each in stored]), strict=True))
    return [each.text for each in nlargest(RECALLED, stored, key=relevance.__getitem__) if relevance[each]]


def _with_store(step: Step, name: str, use: Callable[[], Any]) -> Any:
    """Uses the lessons' store once, however often the run is resumed. If that fails, the run goes on."""

    def guarded() -> Any:
        try:
            return use()
        except StorageError as error:
            step.substep(name).note(str(error))
            return None

    return step.once(name, guarded)
