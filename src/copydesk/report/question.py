"""Where the user's question stands in a prompt."""

from copydesk.agents.turn import Output
from copydesk.engine.step import Step


def detach_question(step: Step, question: str) -> tuple[Step, list[Output]]:
    """The step without the paragraph that ends its description with the question, and that paragraph.

    Put after the documents, it leaves them in the prefix that a provider or a local server caches between questions.
    """
    description, question = step.task.description.rstrip(), question.strip()
    task, _, lead = description.removesuffix(question).rpartition("\n\n")
    if not (question and task and description.endswith(question)):
        return step, []
    return step.with_task(description=task), [Output("question", lead + question)]
