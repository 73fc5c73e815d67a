"""What each value of a task's `output` means."""

import re

from pydantic import BaseModel, Field

from copydesk.agents.turn import Output, show_passages
from copydesk.config.spec import MAX_ITEMS
from copydesk.engine.output_type import OutputType
from copydesk.engine.step import Step
from copydesk.engine.text_review import TextReviewer
from copydesk.render.markdown import to_markdown
from copydesk.report import outline, research, writing
from copydesk.report.assembly import assemble
from copydesk.report.retrieval import fit_to_window, search_all
from copydesk.report.revision import SentenceReviewer
from copydesk.strategies import STRATEGIES


class Items(BaseModel):
    items: list[str] = Field(max_length=MAX_ITEMS)


def text(step: Step) -> Output:
    step = _with_sources(step)
    return STRATEGIES[step.task.strategy.name](step) if step.task.strategy else step.output(step.ask())


def items(step: Step) -> Output:
    return _list_output(step, _with_sources(step).ask_structured(Items).items)


def reread_items(step: Step, text: str) -> Output:
    return _list_output(step, [re.sub(r"^\s*[-*]\s", "", line) for line in text.splitlines()])


def report(step: Step) -> Output:
    assembled = assemble(step)
    return step.output(to_markdown(assembled), assembled)


def _list_output(step: Step, items: list[str]) -> Output:
    items = [item.strip() for item in items if item.strip()]
    return step.output("\n".join(f"- {item}" for item in items), items)


def _with_sources(step: Step) -> Step:
    if not (limit := step.task.sources):
        return step
    spec = step.run.spec  # a reviewer and a reviser search as the draft did, so that they see its evidence
    queries = [str(step.item or ""), spec.question, spec.tasks[spec.unit_of(step.task_name)].description]
    passages = fit_to_window(step, search_all(step, queries, limit)[:limit])
    return step.with_context(
        Output("passages of the documents", show_passages(passages) or "The search found nothing.")
    )


OUTPUT_TYPES = {
    "text": OutputType(text, TextReviewer(text, _with_sources), Step.output),
    "list": OutputType(items, TextReviewer(items, _with_sources), reread_items),
    "outline": OutputType(outline.plan, TextReviewer(outline.plan, _with_sources), outline.reread),
    "evidence": OutputType(research.research, TextReviewer(research.research, _with_sources)),
    "sentences": OutputType(writing.write, SentenceReviewer()),
    "report": OutputType(report, TextReviewer(report, _with_sources)),
}
