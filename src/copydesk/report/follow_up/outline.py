"""`output: outline` in a follow-up: its jobs. The whole plan is kept for the report's assembly."""

from copydesk.agents.turn import Output
from copydesk.config.spec import FollowUp
from copydesk.engine.step import Step
from copydesk.engine.text_review import ReviewedAsText, WithSources
from copydesk.factcheck.evidence import EvidenceLine
from copydesk.report.finder import Finder
from copydesk.report.follow_up.asking import Asking
from copydesk.report.follow_up.background import Background
from copydesk.report.follow_up.editing import Editing
from copydesk.report.follow_up.edits import ask_for_edits
from copydesk.report.follow_up.jobs import FollowUpPlan, write_note
from copydesk.report.follow_up.quoting import plan_quotations
from copydesk.report.follow_up.relocation import relocate
from copydesk.report.freshness import list_versions
from copydesk.report.sections import format_outline
from copydesk.report.settings import ReportSettings
from copydesk.runs.versions import Versions
from copydesk.text import one_line


class FollowUpOutline(ReviewedAsText):
    is_handed_over = False

    def __init__(
        self,
        with_sources: WithSources,
        settings: ReportSettings,
        finder: Finder,
        follow_up: FollowUp,
        background: Background,
        is_refresh: bool,
    ) -> None:
        super().__init__(with_sources)
        self.plan = FollowUpPlan([], "")  # empty until the outline is made
        self._settings = settings
        self._finder = finder
        self._follow_up = follow_up
        self._background = background
        self._is_refresh = is_refresh

    def produce(self, step: Step) -> Output:
        then, now = self._background.versions, list_versions(self._finder.folder())
        lines = relocate(self._background.report.citations, self._finder.folder(), then, now)
        if self._follow_up.kind == "ask":
            plan = self._plan_answer(step, lines, now)
        else:
            changed = {file for file in now if then and now[file] != then.get(file)}
            plan = self._plan_revision(step, lines, changed if self._is_refresh else set())
        self.plan = plan
        return step.output(format_outline(plan.jobs) if plan.jobs else "Nothing is to be written.", plan.jobs)

    def _plan_answer(self, step: Step, latest: list[EvidenceLine], now: Versions) -> FollowUpPlan:
        background, request, language = self._background, self._follow_up.request, self._settings.given_language
        if len(latest) < sum(len(citation.lines) for citation in background.report.citations):
            step.record(write_note(background.report.language, "documents_changed"))
        earlier = [*latest, *relocate(background.older_citations, self._finder.folder(), {}, now)]
        if self._settings.is_digest:
            return plan_quotations(step, self._finder, background, request, earlier, language)
        return Asking(self._settings, self._finder, background, request).plan(step, earlier, language)

    def _plan_revision(self, step: Step, lines: list[EvidenceLine], changed: set[str]) -> FollowUpPlan:
        report, request = self._background.report, self._follow_up.request
        edits = ask_for_edits(step, report, request)
        if remark := one_line(edits.remark):
            step.note(remark)
        return Editing(step, self._finder, report, lines, changed, request, edits).plan()
