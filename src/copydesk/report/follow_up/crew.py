"""The crew of a follow-up: the earlier run's own tasks for planning, research, writing and review, in a row."""

import re

from copydesk.config.entries import TaskSpec
from copydesk.config.spec import FollowUp, Spec

# Its guardrail, callback and the like expect a whole outline.
_KEPT_OF_PLANNING = {"description", "expected_output", "agent", "sources", "limits"}


def reshape_crew(spec: Spec, follow_up: FollowUp) -> Spec:
    """The Spec of a run that follows the one with this Spec. Tasks that it has no use for are left out."""
    research = _find_tasks(spec, "evidence")[0]
    write = _find_writing_task(spec)
    plan = next(iter(_find_tasks(spec, "outline")), None) or _free_name(spec, "plan")
    loop = spec.loop_of(write) or next(
        (each for each in spec.crew.reviews if spec.tasks[each.draft].rules.is_cited), None
    )

    planning = spec.tasks.get(plan) or TaskSpec(
        description="Plan one section of a report.", expected_output="The section.", agent=spec.tasks[research].agent
    )
    tasks = {plan: TaskSpec(**planning.model_dump(include=_KEPT_OF_PLANNING), output="outline")}
    for name in [research, write, *(loop.tasks[1:] if loop else [])]:
        tasks[name] = spec.tasks[name].model_copy(
            update={"context": list(tasks), "for_each": plan, "output_file": None}
        )
    tasks[spec.final_task] = spec.tasks[spec.final_task].model_copy(update={"context": [write]})

    question = follow_up.request if follow_up.kind == "ask" else spec.question
    reviews = [loop.model_copy(update={"draft": write})] if loop else []
    template = spec.crew.report and spec.crew.report.model_copy(update={"outline": []})  # the report has it already
    inputs = spec.crew.inputs | {"topic": question}
    crew = spec.crew.model_copy(update={"reviews": reviews, "inputs": inputs, "report": template})
    options = spec.options.model_copy(update={"topic": question, "approve_plan": False})
    first_question = spec.follow_up.first_question if spec.follow_up else spec.question
    follow_up = follow_up.model_copy(update={"first_question": first_question})
    return spec.model_copy(update={"tasks": tasks, "crew": crew, "options": options, "follow_up": follow_up})


def fill_in_question(spec: Spec) -> Spec:
    """The Spec with a follow-up's question wherever the YAML had {topic}.

    The saved Spec keeps the first question there: one such as "more" could not be told from the YAML's own words.
    """
    first = spec.follow_up.first_question if spec.follow_up else ""
    if first in ("", spec.question):
        return spec
    topic = re.compile(rf"(?<!\w){re.escape(first)}(?!\w)")

    def fill(texts: dict[str, str]) -> dict[str, str]:
        return {key: topic.sub(lambda _: spec.question, text) for key, text in texts.items()}

    tasks = {
        name: task.model_copy(update=fill(task.model_dump(include={"description", "expected_output"})))
        for name, task in spec.tasks.items()
    }
    agents = {
        name: agent.model_copy(update=fill(agent.model_dump(include={"role", "goal", "backstory"})))
        for name, agent in spec.agents.items()
    }
    return spec.model_copy(update={"tasks": tasks, "agents": agents})


def _find_tasks(spec: Spec, output: str) -> list[str]:
    return [name for name in spec.units() if spec.tasks[name].output == output]


def _find_writing_task(spec: Spec) -> str:
    """The task that writes the sections from evidence, or else the nearest to that."""

    def fitness(name: str) -> tuple[bool, bool]:
        task = spec.tasks[name]
        return any(spec.tasks[other].output == "evidence" for other in task.context), bool(task.for_each)

    return max(_find_tasks(spec, "sentences"), key=fitness)


def _free_name(spec: Spec, name: str) -> str:
    return _free_name(spec, f"{name}_") if name in spec.tasks else name
