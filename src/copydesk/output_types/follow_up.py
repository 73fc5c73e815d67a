"""The kinds of output in a follow-up, which take the place of a cited report's own."""

from dataclasses import replace

from copydesk.agents.turn import Output
from copydesk.config.outputs import OutputKind
from copydesk.config.spec import FollowUp, Spec
from copydesk.engine.output_type import OutputType
from copydesk.engine.step import Step
from copydesk.factcheck.claims import Draft
from copydesk.output_types.plain import TextOutput
from copydesk.output_types.report import ReportOutput
from copydesk.report.content import Report
from copydesk.report.finder import Finder
from copydesk.report.follow_up.background import load_background
from copydesk.report.follow_up.outline import FollowUpOutline
from copydesk.report.follow_up.researching import FollowUpEvidence
from copydesk.report.follow_up.rewriting import FollowUpSentences
from copydesk.report.follow_up.splicing import splice
from copydesk.report.outline import OutlineOutput
from copydesk.report.settings import ReportSettings
from copydesk.runs.journal import Journal
from copydesk.runs.step_name import StepName
from copydesk.search.sources import Sources


class FollowUpReport(ReportOutput):
    """The sections that were written, among those that were kept."""

    def __init__(
        self,
        outline: FollowUpOutline,
        settings: ReportSettings,
        sources: Sources,
        question: str,
        revised: Report | None,
    ) -> None:
        super().__init__(outline.with_sources, settings, sources.folder, sources.count_failed_searches)
        self._outline = outline
        self._question = question
        self._revised = revised

    def produce(self, step: Step) -> Output:
        for note in splice(self._outline.plan, _find_drafts(step)).notes:
            step.record(note)
        return super().produce(step)

    def _assemble(self, step: Step) -> Report:
        plan = self._outline.plan
        spliced = splice(plan, _find_drafts(step))
        drafts = [Output(StepName.of("", n), "", each) for n, each in enumerate(spliced.drafts, 1)]
        report = super()._assemble(replace(step, context=drafts))
        report.question, report.title, report.language = self._question, spliced.title, plan.language or report.language
        if revised := self._revised:
            report.failed_searches += revised.failed_searches
            if not spliced.is_rewritten:
                report.language, report.digest = revised.language, revised.digest
        return report


def choose_follow_up_types(
    spec: Spec, follow_up: FollowUp, journal: Journal, sources: Sources, finder: Finder, text: TextOutput
) -> dict[OutputKind, OutputType]:
    background, settings = load_background(journal, follow_up), ReportSettings.of(spec)
    unmet = [criterion for section in background.report.sections for criterion in section.unresolved]
    settings = replace(
        settings,
        # A claim may repeat a figure of the question, so that must hold the user's words and no model's.
        question=" ".join(dict.fromkeys([*background.questions, spec.question])),
        given_language=settings.given_language if follow_up.kind == "ask" else "",
        criteria=list(dict.fromkeys([*settings.criteria, *unmet])),
    )
    outline = FollowUpOutline(text.with_sources, settings, finder, follow_up, background, bool(journal.earlier))
    planner = OutlineOutput(text.with_sources, settings, finder)
    revised = background.report if follow_up.kind == "revise" else None
    return {
        "outline": outline,
        "evidence": FollowUpEvidence(text.with_sources, settings, finder, planner, text),
        "sentences": FollowUpSentences(settings, finder),
        "report": FollowUpReport(outline, settings, sources, spec.question, revised),
    }


def _find_drafts(step: Step) -> dict[int, Draft]:
    return {StepName(each.name).item or 0: each.data for each in step.context if isinstance(each.data, Draft)}
