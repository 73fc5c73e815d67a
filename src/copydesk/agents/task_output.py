"""A task's result as CrewAI's own TaskOutput, which guardrails, callbacks and a CrewOutput are given."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from pydantic import RootModel

from copydesk.agents.turn import Output
from copydesk.config.spec import Spec

if TYPE_CHECKING:
    from crewai import TaskOutput

OutputListener = Callable[[str, "TaskOutput"], None]  # is given a task's name and its output


def to_task_output(spec: Spec, task_name: str, outputs: Output | list[Output]) -> "TaskOutput":
    """One output, or those of a `for_each`, whose texts are joined and whose models make a list."""
    from crewai import TaskOutput  # slow to load, and `copydesk check` imports this module
    from crewai.tasks.output_format import OutputFormat

    task, is_list = spec.tasks[task_name], isinstance(outputs, list)
    outputs = outputs if isinstance(outputs, list) else [outputs]
    result = TaskOutput(
        name=task_name,
        description=task.description,
        expected_output=task.expected_output,
        raw="\n\n".join(output.text for output in outputs),
        agent=spec.agents[task.agent].role if task.agent in spec.agents else "",
    )
    if task.output_model:
        models = [output.data for output in outputs]
        model = RootModel[list[Any]](models) if is_list else models[0]
        if task.output_json:
            data = model.model_dump(mode="json")
            result.json_dict, result.output_format = {"items": data} if is_list else data, OutputFormat.JSON
        else:
            result.pydantic, result.output_format = model, OutputFormat.PYDANTIC
    return result
