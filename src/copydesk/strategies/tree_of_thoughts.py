"""A beam search over thoughts: propose, score, keep the best few, go on."""

import math
from dataclasses import dataclass
from functools import partial

from pydantic import BaseModel, Field, create_model

from copydesk.agents.turn import Output
from copydesk.config.spec import Spec
from copydesk.config.strategies import SCORED_TOGETHER, TreeOfThoughts
from copydesk.config.user_code import is_reference
from copydesk.engine.bounds import Bounds, judge_calls, turn_calls, up_to
from copydesk.engine.graph import run_parallel
from copydesk.engine.step import Step
from copydesk.strategies import scores
from copydesk.strategies.context import StrategyContext
from copydesk.strategies.prompts import note, turn, without_tools
from copydesk.text import numbered


class Thought(BaseModel):
    thought: str = Field(min_length=1)
    state: str
    answer: str | None


@dataclass(frozen=True)
class ThoughtPath:
    thoughts: tuple[str, ...] = ()
    state: str = ""
    answer: str = ""

    @property
    def key(self) -> tuple[str, str]:
        """A key that is equal for paths that arrive at the same place."""
        return " ".join((self.state or numbered([*self.thoughts])).casefold().split()), self.answer

    def __str__(self) -> str:
        answer = f"\nAnswer: {self.answer}" if self.answer else ""
        return f"{numbered([*self.thoughts])}\nState: {self.state}{answer}"


def calls(spec: Spec, task_name: str, options: TreeOfThoughts) -> Bounds:
    paths = [min(options.width, options.proposals**level) for level in range(options.depth)]
    scorings = sum(math.ceil(count * options.proposals / SCORED_TOGETHER) for count in paths)
    scoring = up_to(scorings) if judge_calls(options.scorer) else Bounds(0, 0)
    return up_to(sum(paths)) * turn_calls(spec, task_name) + scoring + Bounds(0, 1)


def run(step: Step, options: TreeOfThoughts, context: StrategyContext) -> Output:
    at_once = context.spec.options.concurrency
    known: dict[tuple[str, str], float] = {}
    frontier, finished = [ThoughtPath()], list[ThoughtPath]()

    def score(path: ThoughtPath) -> float:
        return known[path.key]

    for level in range(1, options.depth + 1):
        proposing = [partial(_propose, step, options, path, level, n) for n, path in enumerate(frontier, 1)]
        paths = list(dict.fromkeys(path for branch in run_parallel(proposing, at_once) for path in branch))
        known |= _score(step, options, context, [path for path in paths if path.key not in known], level)
        paths.sort(key=score, reverse=True)
        lines = [f"{score(path):.2f}  {' → '.join(path.thoughts)}" for path in paths]
        best_paths = [list(path.thoughts) for path in paths[: options.width]]
        note(step, f"level {level}", "\n".join(lines), best=best_paths)
        finished += [path for path in paths if path.answer]
        frontier = [path for path in paths if not path.answer][: options.width]
        if not frontier or any(score(path) >= options.good_enough for path in finished):
            break

    best = max(finished or frontier, key=score)
    answer, unresolved = best.answer, []
    if not answer:
        answer = without_tools(turn(step, "conclude")).with_context(Output("The path so far", str(best))).ask()
        unresolved = [f"No path reached an answer in {options.depth} thoughts. This one was not scored."]
    elif score(best) < options.good_enough:
        unresolved = [f"The best answer scored {score(best):.2f}, short of {options.good_enough}."]
    return step.output(f"{answer}\n\n---\n\n{numbered([*best.thoughts])}", unresolved=unresolved)


def _propose(step: Step, options: TreeOfThoughts, path: ThoughtPath, level: int, branch: int) -> list[ThoughtPath]:
    asked = turn(
        step, "propose", f"propose {level}.{branch}", count=options.proposals, level=level, depth=options.depth
    )
    if path.thoughts:
        asked = asked.with_context(Output("The path so far", str(path)))
    # A few too many are not worth another call, so the bound is told and not enforced.
    thoughts = Field(min_length=1, json_schema_extra={"maxItems": options.proposals})
    proposed: list[Thought] = dict(asked.ask_structured(create_model("Next", thoughts=(list[Thought], thoughts))))[
        "thoughts"
    ]
    return [
        ThoughtPath((*path.thoughts, each.thought.strip()), each.state.strip(), (each.answer or "").strip())
        for each in proposed[: options.proposals]
    ]


def _score(
    step: Step, options: TreeOfThoughts, context: StrategyContext, paths: list[ThoughtPath], level: int
) -> dict[tuple[str, str], float]:
    firsts: dict[tuple[str, str], ThoughtPath] = {}
    for path in paths:
        firsts.setdefault(path.key, path)
    new = list(firsts.values())

    def judge(group: list[ThoughtPath], label: str) -> list[scores.Score]:
        if options.scorer and is_reference(options.scorer):
            path = group[0]
            text = "\n".join(path.thoughts)
            return [
                scores.by_function(step, context, label, options.scorer, text, state=path.state, answer=path.answer)
            ]
        candidates = [Output(f"candidate_{number}", str(path)) for number, path in enumerate(group, 1)]
        asked = without_tools(turn(step, "score", label), options.scorer).with_context(*candidates)
        return scores.by_agent(asked, [candidate.name for candidate in candidates])

    size = 1 if is_reference(options.scorer) else SCORED_TOGETHER
    jobs = [partial(judge, new[at : at + size], f"score {level}.{at // size + 1}") for at in range(0, len(new), size)]
    given = [each.score for group in run_parallel(jobs, context.spec.options.concurrency) for each in group]
    return dict(zip(firsts, given, strict=True))
