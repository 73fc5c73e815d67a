"""How a strategy addresses an agent."""

from collections.abc import Sequence
from dataclasses import replace

from copydesk.engine.prompts import load_prompts
from copydesk.engine.step import Step
from copydesk.runs.events import Reasoned
from copydesk.runs.journal import fingerprint

PROMPTS = load_prompts(__file__)


def turn(step: Step, prompt: str, label: str = "", **values: object) -> Step:
    """A part of the step under one of prompts.yaml. A prompt with no `expected_output` asks for the task's own."""
    words = PROMPTS[prompt]
    own_output = "expected_output" in words
    task = step.task.description.strip()
    if own_output:
        task = PROMPTS["task"].format(task=task, expected=step.task.expected_output.strip())
    return step.substep(
        label or prompt,
        description=f"{task}\n\n{words['description'].format(**values)}",
        expected_output=words.get("expected_output", step.task.expected_output),
        markdown=step.task.markdown and not own_output,
    )


def without_tools(step: Step, agent: str | None = None) -> Step:
    """The step for a turn that plans or judges, perhaps as another agent."""
    return replace(step, agent=agent or step.agent, task=step.task.model_copy(update={"tools": []}))


def note(step: Step, label: str, text: str, best: Sequence[list[str]] = ()) -> None:
    """Records what `copydesk show` prints of a strategy's progress."""
    part = step.substep(label)
    part.record(Reasoned(key=f"thought:{part.name}:{fingerprint(text)}", text=text, best=list(best)))
