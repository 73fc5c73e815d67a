"""Designs that run, but are usually a mistake. Each warning gives its fix."""

import re
from collections.abc import Iterator, Mapping
from decimal import Decimal
from graphlib import TopologicalSorter

from copydesk.config.entries import EMBEDDED
from copydesk.config.spec import Spec

LONG_CHAIN = 7
_SELF_CHECKING = ("tree_of_thoughts", "plan_and_execute", "reflexion")
_ADD_A_CHECK = "Add a loop under `reviews` in crew.yaml, or give the task a `guardrail`."


def design_warnings(spec: Spec, output_prices: Mapping[str, Decimal]) -> list[str]:
    """The warnings for a crew. `output_prices`, by model, is the only sign of strength that is known offline."""
    return [
        *_management(spec, output_prices),
        *_reviewers(spec),
        *_unreviewed_result(spec),
        *_long_chain(spec),
        *_unused_outputs(spec),
        *run_warnings(spec),
    ]


def run_warnings(spec: Spec) -> list[str]:
    """The warnings that a run gives too, since its result would not be what was asked for."""
    return [*_unused_inputs(spec), *_too_small_a_model(spec)]


def _too_small_a_model(spec: Spec) -> Iterator[str]:
    """A cited report becomes a digest on the embedded model. Any other task has no such fallback."""
    if EMBEDDED in spec.crew.models or spec.project.setting("COPYDESK_EMBEDDED_MODEL"):
        return
    for name in spec.tasks:
        is_plain = spec.tasks[spec.unit_of(name)].output in ("text", "list")
        if is_plain and any(spec.agents[agent].llm == EMBEDDED for agent in spec.agents_for(name)):
            yield (
                f"`{name}` is written by the embedded model, which is too small to be relied on. "
                "Name a model with --model or MODEL in .env."
            )
            return


def _unused_inputs(spec: Spec) -> list[str]:
    given = [*spec.options.inputs, *(["topic"] if spec.options.topic else [])]
    used = {*spec.variables, *(["topic"] if spec.researches else [])}
    return [
        f"The input `{name}` reaches no agent. Write {{{name}}} in a task's description, or leave the input out."
        for name in dict.fromkeys(given)
        if name not in used
    ]


def _management(spec: Spec, prices: Mapping[str, Decimal]) -> Iterator[str]:
    if spec.manager is None:
        return
    decides = any(task.output == "evidence" for task in spec.tasks.values())  # whether the research is enough
    if not decides and all(task.agent or task.rules.by_code for task in spec.tasks.values()):
        yield (
            "Every task names its agent, so the manager adds calls but has nothing to choose. "
            "Use --process sequential, or remove `agent` where the manager should decide."
        )
    own = str(spec.agents[spec.manager].llm)
    for name in dict.fromkeys(agent for task in spec.tasks for agent in spec.agents_for(task)):
        theirs = str(spec.agents[name].llm)
        far_cheaper = own in prices and theirs in prices and 2 * prices[own] < prices[theirs]
        if far_cheaper or own == EMBEDDED != theirs:
            yield (
                f"The manager's model ({own}) looks weaker than that of `{name}` ({theirs}), whose work it judges. "
                "Give the manager your strongest `llm`: name it with `manager` in crew.yaml."
            )
            return


def _reviewers(spec: Spec) -> Iterator[str]:
    for loop in spec.crew.reviews:
        draft, review = spec.tasks[loop.draft], spec.tasks[loop.review]
        if draft.rules.is_cited:
            continue  # code shows the reviewer each sentence beside the text it cites, and asks for a verdict
        if not loop.criteria:
            yield f"`{loop.review}` has no criteria, so it will tend to approve. List `criteria` for it in crew.yaml."
        seen = {spec.unit_of(name) for name in review.context}
        blind = f"`{loop.review}` cannot check `{loop.draft}` against the original evidence."
        if unseen := [name for name in draft.context if spec.unit_of(name) not in seen]:
            yield f"{blind} Add {', '.join(unseen)} to its `context`."
        if draft.sources and not review.sources:
            yield f"{blind} Give it `sources: {draft.sources}` too."
    for name, task in spec.tasks.items():
        if task.context and re.search("reviewer|critic(?!al)", task.agent or "") and not spec.loop_of(name):
            yield (
                f"`{name}` looks like a review, but has no criteria and cannot send the draft back. "
                "Declare it under `reviews` in crew.yaml."
            )


def _is_checked(spec: Spec, name: str) -> bool:
    task = spec.tasks[name]
    self_checking = task.strategy and task.strategy.name in _SELF_CHECKING
    return bool(spec.loop_of(name) or task.guardrail or task.human_input or spec.manager_judges(name) or self_checking)


def _unreviewed_result(spec: Spec) -> Iterator[str]:
    final = spec.tasks[spec.final_task]
    written = [name for name in final.context if spec.tasks[name].rules.is_cited]
    for name in written if final.rules.is_result else [spec.final_task]:
        if not _is_checked(spec, name):
            yield f"Nobody reviews `{name}`, which goes into the final output. {_ADD_A_CHECK}"


def _long_chain(spec: Spec) -> Iterator[str]:
    units = spec.units()
    chains: dict[str, list[str]] = {}  # the longest unchecked run that ends at each task
    for name in TopologicalSorter(units).static_order():
        before = max((chains[other] for other in units[name]), key=len, default=[])
        chains[name] = [] if _is_checked(spec, name) or spec.tasks[name].rules.by_code else [*before, name]
    if len(chain := max(chains.values(), key=len)) >= LONG_CHAIN:
        yield (
            f"{len(chain)} tasks run in a row with no check, from `{chain[0]}` to `{chain[-1]}`, so an early error "
            f"grows. Check `{chain[len(chain) // 2]}`. {_ADD_A_CHECK}"
        )


def _unused_outputs(spec: Spec) -> Iterator[str]:
    units = spec.units()
    used = {spec.final_task, *(other for needs in units.values() for other in needs)}
    acting = {name for name, tool in spec.crew.tools.items() if tool.side_effects}
    for name, task in spec.tasks.items():
        if task.output_file or task.callback or acting.intersection(spec.tools_for(name)):
            used.add(spec.unit_of(name))
    for name in units:
        if name not in used:
            yield f"Nothing uses the output of `{name}`. Add it to a `context`, give it an `output_file`, or remove it."
