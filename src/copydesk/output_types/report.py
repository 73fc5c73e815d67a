"""`output: report`: the cited report, which code assembles."""

from collections.abc import Callable

from copydesk.agents.turn import Output
from copydesk.engine.step import Step
from copydesk.engine.text_review import ReviewedAsText, WithSources
from copydesk.render.markdown import to_markdown
from copydesk.report.assembly import assemble
from copydesk.report.settings import ReportSettings
from copydesk.search.library import Library


class ReportOutput(ReviewedAsText):
    def __init__(self, with_sources: WithSources, settings: ReportSettings, folder: Callable[[], Library | None]):
        super().__init__(with_sources)
        self._settings = settings
        self._folder = folder

    def produce(self, step: Step) -> Output:
        report = assemble(step.context, self._settings, self._folder())
        return step.output(to_markdown(report), report)

    def salvage(self, step: Step) -> Output | None:
        """The sections that were finished, marked as partial."""
        report = assemble(step.context, self._settings, self._folder()).model_copy(update={"partial": True})
        return step.output(to_markdown(report), report) if report.sections else None
