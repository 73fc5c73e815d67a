"""`output: report`: the cited report, which code assembles."""

from collections.abc import Callable

from copydesk.agents.turn import Output
from copydesk.engine.step import Step
from copydesk.engine.text_review import ReviewedAsText, WithSources
from copydesk.report.assembly import assemble
from copydesk.report.content import Report
from copydesk.report.settings import ReportSettings
from copydesk.search.library import Library


class ReportOutput(ReviewedAsText):
    def __init__(
        self,
        with_sources: WithSources,
        settings: ReportSettings,
        folder: Callable[[], Library | None],
        count_failed_searches: Callable[[], int] = int,
    ):
        super().__init__(with_sources)
        self._settings = settings
        self._folder = folder
        self._count_failed_searches = count_failed_searches

    def produce(self, step: Step) -> Output:
        return _report_output(step, self._assemble(step))

    def salvage(self, step: Step) -> Output | None:
        """The sections that were finished, marked as partial."""
        report = self._assemble(step).model_copy(update={"partial": True})
        return _report_output(step, report) if report.sections else None

    def _assemble(self, step: Step) -> Report:
        report = assemble(step.context, self._settings, self._folder())
        return report.model_copy(update={"failed_searches": self._count_failed_searches()})


def _report_output(step: Step, report: Report) -> Output:
    from copydesk.render.markdown import to_markdown  # it loads locales, which `copydesk check` must not wait for

    return step.output(to_markdown(report), report)
