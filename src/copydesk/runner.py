"""Wires one run together, and sees that whatever ends it leaves the finished work saved."""

import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from copydesk.agents.loading import import_libraries
from copydesk.agents.task_output import OutputListener
from copydesk.config.lint import run_warnings
from copydesk.config.spec import Spec
from copydesk.config.user_code import UserCode, is_reference
from copydesk.documents.workers.stopping import stop_reading_on
from copydesk.engine.callbacks import Callbacks
from copydesk.engine.guardrail import Guardrails
from copydesk.engine.human_input import HumanInput, HumanReviewer
from copydesk.engine.scheduler import Scheduler
from copydesk.engine.step import Step
from copydesk.errors import CopydeskError, Interrupted, StorageError
from copydesk.factcheck.claim_extraction import read_claims
from copydesk.factcheck.claim_search import ClaimSearch
from copydesk.factcheck.verify import Verifier, choose_language, find_review_loop
from copydesk.llm.gateway import Gateway, SharedBudget, preflight
from copydesk.output_types import choose_output_types, make_searcher
from copydesk.render.phrases import describe_gaps
from copydesk.report.content import Report
from copydesk.report.follow_up.background import load_background
from copydesk.report.follow_up.crew import fill_in_question
from copydesk.report.freshness import track_documents
from copydesk.results import Result, save, save_summary, save_verdicts
from copydesk.runs.events import Event, Listener, Note, RunStarted
from copydesk.runs.folder import claim_journal, discard_run, new_folder, open_journal, read_journal
from copydesk.runs.journal import Journal
from copydesk.runs.step_name import StepName
from copydesk.search.library import Library
from copydesk.search.sources import Sources
from copydesk.search.web import Web
from copydesk.strategies import StrategyContext
from copydesk.strategies import preflight as check_strategies

if TYPE_CHECKING:
    from copydesk.agents.team import Team


@dataclass(frozen=True)
class Hooks:
    """How a caller takes part in a run."""

    on_event: Listener | None = None  # is given each event of the journal, from many threads
    on_resume: Callable[[list[Event]], None] | None = None  # is told what the run had already done
    person: HumanReviewer | None = None  # without one, a question waits in a file and side effects are refused
    on_reading: Callable[[int, int], None] | None = None  # is told how many of the new and changed files are read


@dataclass(frozen=True)
class Resources:
    """What a batch or a CopydeskCrew brings to its runs, beyond what a Spec can hold."""

    library: Library | None = None  # for runs that share one index
    shared_budget: SharedBudget | None = None  # for runs that share one cap on money
    objects: Mapping[str, Any] = field(default_factory=dict)  # Python objects, by the reference that the Spec has
    on_output: OutputListener | None = None  # is given each task's output
    verbose: bool = False  # CrewAI prints each turn


class Run:
    """A new run, or the rest of the one in `resumed`. `earlier` is the run that it refreshes.

    Making one checks the keys and saves what was asked. `execute` does the work, and must be called once.
    """

    def __init__(
        self,
        spec: Spec,
        hooks: Hooks | None = None,
        resumed: Path | None = None,
        earlier: Path | None = None,
        resources: Resources | None = None,
    ) -> None:
        preflight(spec)
        self.spec = fill_in_question(spec)
        self._saved_spec = spec
        self._hooks = hooks or Hooks()
        self._resources = resources or Resources()
        self._is_resumed = resumed is not None
        self._earlier = earlier
        self._user_code = UserCode(spec.config, self._resources.objects)
        self._sources = Sources(
            spec.knowledge, spec.documents_optional, self._resources.library, self._hooks.on_reading, spec.options.files
        )
        self._gateway: Gateway | None = None
        self._scheduler: Scheduler | None = None
        self._journal: Journal | None = None
        self._cancelled = threading.Event()
        self._stack = ExitStack()
        self.run_dir = resumed or self._stack.enter_context(
            new_folder(spec.options.output, spec.question, spec.project.folder)
        )
        self._on_leaving = self._stack.enter_context(ExitStack())  # once the journal is closed
        if not resumed:
            self._save_request()

    def execute(self) -> Result:
        with self._stack:
            if self.spec.document:
                return self._verify(self.spec.document)
            return self._run_tasks()

    def cancel(self) -> None:
        """Ends the run from any thread. `execute` then saves the finished work and raises Interrupted."""
        self._cancelled.set()
        if self._gateway:
            self._gateway.stop()

    def report_so_far(self) -> Report | None:
        """The sections that have passed their check. None before the first, and for a crew with no cited report."""
        final = self.spec.final_task
        output = self._scheduler.salvage(final) if self._scheduler and self.spec.tasks[final].rules.is_result else None
        return output.data if output else None

    def _run_tasks(self) -> Result:
        spec, user_code = self.spec, self._user_code
        with self._setting_up():
            team, journal, human_input = self._open()
        strategy_context = StrategyContext(spec, user_code, human_input.review)
        output_types = choose_output_types(spec, self._sources, user_code, strategy_context, journal)
        callbacks = Callbacks(spec, user_code, self._resources.on_output)
        scheduler = Scheduler(spec, team, journal, output_types, Guardrails(spec, user_code), human_input, callbacks)
        self._scheduler = scheduler
        with self._save_on_failure(partial(save, spec, journal, scheduler)):
            scheduler.run()
            return save(spec, journal, scheduler)

    def _verify(self, document: Path) -> Result:
        spec = self.spec
        with self._setting_up():
            name, claims = find_review_loop(spec).review, read_claims(document)
            team, journal, _ = self._open()
        step = Step(team, journal, StepName(name), name, spec.tasks[name], str(spec.tasks[name].agent))
        with self._save_on_failure(lambda error: save_summary(spec, journal, error.status, error=str(error))):
            search = ClaimSearch(spec, make_searcher(spec, self._sources), self._sources.folder())
            language = choose_language(spec, [claim for _, claim in claims])
            return save_verdicts(spec, journal, Verifier(spec, search, language).verify(step, claims), language)

    def _open(self) -> tuple["Team", Journal, HumanInput]:
        """Sets the run up. Whatever can be refused is refused before the run has begun or a call is paid for."""
        spec, keep = self.spec, self._stack.enter_context
        folder = self._sources.folder() if spec.reads_documents else None
        if spec.crew.report and spec.crew.report.reference_docx and not (self._is_resumed or spec.document):
            from copydesk.render.word.reference import open_reference

            open_reference(spec.config / spec.crew.report.reference_docx)
        import_libraries()
        from copydesk.agents.team import Team
        from copydesk.agents.tool_executor import ToolExecutor
        from copydesk.agents.toolbox import Toolbox

        web = Web(self.run_dir / "web")
        self._sources.web = web if spec.options.web else None
        toolbox = keep(closing(Toolbox(spec, self._sources.library, web, self.run_dir, self._user_code)))
        check_strategies(spec)
        _load_user_code(spec, self._user_code)
        for tool in dict.fromkeys(tool for name in spec.tasks for tool in spec.tools_for(name)):
            toolbox.get(tool)
        journal = self._begin_journal(folder)
        web.record_in(journal)
        _warn(journal, spec, folder)
        gateway = self._gateway = keep(closing(Gateway(spec, journal, journal.earlier, self._resources.shared_budget)))
        if self._cancelled.is_set():
            gateway.stop()
        human_input = HumanInput(journal, gateway, self._hooks.person)
        allow = (lambda action: True) if spec.options.allow_side_effects else human_input.allow
        return Team(spec, toolbox, ToolExecutor(gateway, journal, allow), self._resources.verbose), journal, human_input

    def _save_request(self) -> None:
        """Makes a new run one that can be resumed, since the documents may take minutes to read."""
        with ExitStack() as on_failure:
            on_failure.push(self._stack)
            with self._setting_up():
                journal = self._claim_journal()
                journal.store(self._describe_start())
                save_summary(self.spec, journal, "running")
            on_failure.pop_all()

    @contextmanager
    def _setting_up(self) -> Iterator[None]:
        """A run that is stopped in here can be resumed. One that is refused leaves the folder as it found it."""
        try:
            with stop_reading_on(self._cancelled):
                yield
        except (KeyboardInterrupt, Interrupted):
            stopped = Interrupted("Interrupted.")
            if self._journal:
                with suppress(StorageError):
                    save_summary(self.spec, self._journal, stopped.status, error=str(stopped))
            stopped.run_dir = self.run_dir if self._journal or self._is_resumed else None
            raise stopped from None
        except CopydeskError:
            if self._journal and not self._is_resumed:
                self._on_leaving.callback(discard_run, self.run_dir)
            raise

    def _claim_journal(self) -> Journal:
        keep, earlier = self._stack.enter_context, self._earlier
        journal = self._journal = keep(claim_journal(self.run_dir, self._hooks.on_event, new=not self._is_resumed))
        if earlier and (earlier.exists() or not self._is_resumed):
            journal.earlier = keep(open_journal(earlier))
        return journal

    def _describe_start(self) -> RunStarted:
        earlier = str(self._earlier) if self._earlier else None
        return RunStarted(spec=self._saved_spec.model_dump(mode="json"), earlier=earlier)

    def _begin_journal(self, folder: Library | None) -> Journal:
        journal = self._journal or self._claim_journal()
        request = [] if self._is_resumed else journal.events(RunStarted)
        if self.spec.follow_up:  # first, so that no resume needs the earlier folder
            load_background(journal, self.spec.follow_up)
        track_documents(self.spec, journal, folder, self._is_resumed)
        if self._is_resumed and self._hooks.on_resume:
            self._hooks.on_resume(journal.events())
        journal.record(self._describe_start())
        journal.forget(request)  # or the run's clock would count the reading
        save_summary(self.spec, journal, "running")
        return journal

    @contextmanager
    def _save_on_failure(self, save_partial: Callable[[CopydeskError], object]) -> Iterator[None]:
        try:
            try:
                yield
            except KeyboardInterrupt:
                self.cancel()
                raise Interrupted("Interrupted.") from None
        except CopydeskError as error:
            error.run_dir = self.run_dir
            with suppress(StorageError):  # the first error is the one to tell, and the journal has the work
                save_partial(error)
            raise


def load_saved_spec(run_dir: Path) -> tuple[Spec, Path | None]:
    """The Spec with which a run was last started, and the run that it refreshes."""
    with read_journal(run_dir) as journal:
        starts = journal.events(RunStarted)
    if not starts:
        raise StorageError(f"The run in {run_dir} ended before it began, and spent nothing. Delete it and run again.")
    return Spec.model_validate(starts[-1].spec), Path(starts[-1].earlier) if starts[-1].earlier else None


def _load_user_code(spec: Spec, user_code: UserCode) -> None:
    for task in spec.tasks.values():
        for reference in (task.guardrail, task.callback, *task.helpers.values()):
            if reference and is_reference(reference):
                user_code.function(reference)
        if task.output_model:
            user_code.model(task.output_model)


def _warn(journal: Journal, spec: Spec, folder: Library | None) -> None:
    notes = [] if spec.document or spec.follow_up else run_warnings(spec)
    if folder:
        notes += describe_gaps(folder.unreadable, folder.omitted)
    for text in notes:
        journal.record(Note(key=f"note:{text}", text=text))
