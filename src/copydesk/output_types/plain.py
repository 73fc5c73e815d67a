"""The outputs of a crew that writes no cited report: text, a list, or an instance of the user's pydantic model."""

import re
from collections.abc import Callable

from pydantic import BaseModel, Field

from copydesk.agents.turn import Output
from copydesk.config.outputs import MAX_ITEMS
from copydesk.config.spec import Spec
from copydesk.engine.bounds import Bounds, turn_calls
from copydesk.engine.step import Step
from copydesk.engine.text_review import ReviewedAsText, WithSources
from copydesk.strategies import STRATEGIES, StrategyContext

LIST_MARK = re.compile(r"^\s*[-*]\s")


class TextOutput(ReviewedAsText):
    """`output: text`: an agent's answer, perhaps thought through by a strategy."""

    is_editable = True

    def __init__(self, with_sources: WithSources, strategy_context: StrategyContext) -> None:
        super().__init__(with_sources)
        self._strategy_context = strategy_context

    def produce(self, step: Step) -> Output:
        return self.think(self.with_sources(step))

    def think(self, step: Step) -> Output:
        if options := step.task.strategy:
            return STRATEGIES[options.name].run(step, options, self._strategy_context)
        return step.output(step.ask())

    def parse(self, step: Step, text: str) -> Output:
        return step.output(text)

    def calls(self, spec: Spec, task_name: str, is_revision: bool) -> Bounds:
        if (options := spec.tasks[task_name].strategy) and not is_revision:
            return STRATEGIES[options.name].calls(spec, task_name, options)
        return turn_calls(spec, task_name)


class Items(BaseModel):
    items: list[str] = Field(max_length=MAX_ITEMS)


class ListOutput(ReviewedAsText):
    """`output: list`: items that a `for_each` can walk."""

    is_editable = True

    def produce(self, step: Step) -> Output:
        return self._output(step, self.with_sources(step).ask_structured(Items).items)

    def parse(self, step: Step, text: str) -> Output:
        return self._output(step, [LIST_MARK.sub("", line) for line in text.splitlines()])

    def _output(self, step: Step, items: list[str]) -> Output:
        items = [item.strip() for item in items if item.strip()]
        return step.output("\n".join(f"- {item}" for item in items), items)


class ModelOutput(ReviewedAsText):
    """`output_pydantic` and `output_json`: an instance of the user's model, whose text is its JSON."""

    is_editable = True

    def __init__(self, with_sources: WithSources, load_model: Callable[[], type[BaseModel]]) -> None:
        super().__init__(with_sources)
        self._load_model = load_model  # late, since `copydesk check` runs none of the user's code

    def produce(self, step: Step) -> Output:
        model = self._load_model()
        reply = self.with_sources(step).ask_structured(model)
        if type(reply) is not model:  # a revision's reply also says how it handled each finding
            reply = model.model_construct(**{name: getattr(reply, name) for name in model.model_fields})
        return step.output(reply.model_dump_json(by_alias=True), reply)

    def parse(self, step: Step, text: str) -> Output:
        instance = self._load_model().model_validate_json(text)
        return step.output(instance.model_dump_json(by_alias=True), instance)
