"""Wires one run together."""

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
from copydesk.config.user_code import UserCode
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
from copydesk.results import Result, save, save_summary, save_verdicts
from copydesk.run_record import RunRecord
from copydesk.runs.events import Event, Listener, Note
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
        self._hooks = hooks or Hooks()
        self._resources = resources or Resources()
        self._user_code = UserCode(spec.config, self._resources.objects)
        self._sources = Sources(
            spec.knowledge, spec.documents_optional, self._resources.library, self._hooks.on_reading, spec.options.files
        )
        self._gateway: Gateway | None = None
        self._scheduler: Scheduler | None = None
        self._cancelled = threading.Event()
        self._stack = ExitStack()
        self._record = RunRecord(spec, self._stack, self._hooks.on_event, resumed, earlier)
        self.spec, self.run_dir = self._record.spec, self._record.folder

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
        with self._record.setting_up(), stop_reading_on(self._cancelled):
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
        with self._record.setting_up(), stop_reading_on(self._cancelled):
            name, claims = find_review_loop(spec).review, read_claims(document)
            team, journal, _ = self._open()
        step = Step(team, journal, StepName(name), name, spec.tasks[name], str(spec.tasks[name].agent))
        with self._save_on_failure(lambda error: save_summary(spec, journal, error.status, error=str(error))):
            said = [claim for _, claim in claims]
            search = ClaimSearch(spec, make_searcher(spec, self._sources), self._sources.folder(), said)
            language = choose_language(spec, said)
            return save_verdicts(spec, journal, Verifier(spec, search, language).verify(step, claims), language)

    def _open(self) -> tuple["Team", Journal, HumanInput]:
        """Sets the run up. Whatever can be refused is refused before the run has begun or a call is paid for."""
        spec, keep = self.spec, self._stack.enter_context
        folder = self._sources.folder() if spec.reads_documents else None
        if spec.crew.report and spec.crew.report.reference_docx and not (self._record.is_resumed or spec.document):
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
        journal = self._record.begin(folder, self._hooks.on_resume)
        web.record_in(journal)
        _warn(journal, spec, folder)
        gateway = self._gateway = keep(closing(Gateway(spec, journal, journal.earlier, self._resources.shared_budget)))
        if self._cancelled.is_set():
            gateway.stop()
        human_input = HumanInput(journal, gateway, self._hooks.person)
        allow = (lambda action: True) if spec.options.allow_side_effects else human_input.allow
        return Team(spec, toolbox, ToolExecutor(gateway, journal, allow), self._resources.verbose), journal, human_input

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


def _load_user_code(spec: Spec, user_code: UserCode) -> None:
    for task in spec.tasks.values():
        for reference in task.python_references:
            (user_code.model if reference == task.output_model else user_code.function)(reference)


def _warn(journal: Journal, spec: Spec, folder: Library | None) -> None:
    notes = [] if spec.document or spec.follow_up else run_warnings(spec)
    if folder:
        notes += describe_gaps(folder.unreadable, folder.omitted)
    for text in notes:
        journal.record(Note(key=f"note:{text}", text=text))
