"""What each value of a task's `output` means. They are chosen here, once for a run."""

from functools import partial

from copydesk.agents.passages import show_passages
from copydesk.agents.turn import Output
from copydesk.config.outputs import OutputKind
from copydesk.config.spec import Spec
from copydesk.config.user_code import UserCode
from copydesk.engine.output_type import OutputType
from copydesk.engine.retrieval import Searcher, fit_to_window
from copydesk.engine.step import Step
from copydesk.output_types.follow_up import choose_follow_up_types
from copydesk.output_types.plain import ListOutput, ModelOutput, TextOutput
from copydesk.output_types.report import ReportOutput
from copydesk.report.digest import DigestEvidence, DigestOutline, DigestSentences
from copydesk.report.documents import DocumentItem, DocumentsOutput, read_excerpt
from copydesk.report.finder import Finder
from copydesk.report.outline import OutlineOutput
from copydesk.report.research import EvidenceOutput
from copydesk.report.settings import ReportSettings
from copydesk.report.writing import SentencesOutput
from copydesk.runs.journal import Journal
from copydesk.search.sources import Sources
from copydesk.strategies import StrategyContext

QUERIES_AT_ONCE_ON_WEB = 4


def choose_output_types(
    spec: Spec, sources: Sources, user_code: UserCode, strategy_context: StrategyContext, journal: Journal | None = None
) -> dict[str, OutputType]:
    """The type of each task's output, by the task's name. A follow-up's depend on what its journal holds."""
    searcher = make_searcher(spec, sources)
    finder, settings, is_digest = Finder(sources, searcher), ReportSettings.of(spec), spec.options.quotes_only
    with_sources = partial(_add_sources, spec, finder)
    text = TextOutput(with_sources, strategy_context)
    outline = (DigestOutline if is_digest else OutlineOutput)(with_sources, settings, finder)
    by_kind: dict[OutputKind, OutputType] = {
        "text": text,
        "list": ListOutput(with_sources),
        "documents": DocumentsOutput(with_sources, finder, spec),
        "outline": outline,
        "evidence": (DigestEvidence if is_digest else EvidenceOutput)(with_sources, settings, finder, outline, text),
        "sentences": (DigestSentences if is_digest else SentencesOutput)(settings),
        "report": ReportOutput(with_sources, settings, sources.folder, sources.count_failed_searches),
    }
    if spec.follow_up and journal:
        by_kind |= choose_follow_up_types(spec, spec.follow_up, journal, sources, finder, text)
    return {
        name: ModelOutput(with_sources, partial(user_code.model, task.output_model))
        if task.output_model
        else by_kind[task.output]
        for name, task in spec.tasks.items()
    }


def make_searcher(spec: Spec, sources: Sources) -> Searcher:
    return Searcher(sources, QUERIES_AT_ONCE_ON_WEB if spec.options.web else 1)


def _add_sources(spec: Spec, finder: Finder, step: Step) -> Step:
    """Hands a task its document, if it is done for each, and else the passages that its `sources` asks for."""
    description = spec.tasks[spec.unit_of(step.task_name)].description
    if isinstance(step.item, DocumentItem):
        excerpt = read_excerpt(step, finder, step.item.file, [description, spec.question])
        label = "the document" if excerpt.is_whole else "the document's opening, and the passages that match the task"
        return step.with_context(Output(label, show_passages(excerpt.passages)))
    if not (limit := step.task.sources):
        return step
    # A reviewer and a reviser search as the draft did, so that they see its evidence.
    queries = [str(step.item or ""), spec.question, description]
    shown = show_passages(fit_to_window(step, finder.searcher.search_all(step, queries, limit)[:limit]))
    return step.with_context(Output("passages of the documents", shown or "The search found nothing."))
