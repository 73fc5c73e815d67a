"""What each value of a task's `output` means."""

import re

from pydantic import BaseModel, Field

from copydesk.crew.turn import Output, show_passages
from copydesk.engine.editor import WholeEditor
from copydesk.engine.kind import Kind
from copydesk.engine.step import Step
from copydesk.render.markdown import to_markdown
from copydesk.report import evidence, outline, writing
from copydesk.report.assembly import assemble
from copydesk.report.editing import SentenceEditor
from copydesk.report.retrieval import search_all, that_fit
from copydesk.spec.model import MAX_ITEMS
from copydesk.strategies import STRATEGIES


class Items(BaseModel):
    items: list[str] = Field(max_length=MAX_ITEMS)


def text(step: Step) -> Output:
    step = _with_sources(step)
    return STRATEGIES[step.task.strategy.name](step) if step.task.strategy else step.output(step.ask())


def items(step: Step) -> Output:
    return _list_output(step, _with_sources(step).ask_for(Items).items)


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
    passages = that_fit(step, search_all(step, queries, limit)[:limit])
    return step.given(Output("passages of the documents", show_passages(passages) or "The search found nothing."))


KINDS = {
    "text": Kind(text, WholeEditor(text, _with_sources), Step.output),
    "list": Kind(items, WholeEditor(items, _with_sources), reread_items),
    "outline": Kind(outline.plan, WholeEditor(outline.plan, _with_sources), outline.reread),
    "evidence": Kind(evidence.research, WholeEditor(evidence.research, _with_sources)),
    "sentences": Kind(writing.write, SentenceEditor()),
    "report": Kind(report, WholeEditor(report, _with_sources)),
}
