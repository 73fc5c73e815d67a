"""A run's folder and journal, kept so that whatever ends the run leaves its finished work saved."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from copydesk.config.spec import Spec
from copydesk.errors import CopydeskError, Interrupted, StorageError
from copydesk.report.follow_up.background import load_background
from copydesk.report.follow_up.crew import fill_in_question
from copydesk.report.freshness import track_documents
from copydesk.results import save_summary
from copydesk.runs.events import Event, Listener, RunStarted
from copydesk.runs.folder import claim_journal, discard_run, new_folder, open_journal, read_journal
from copydesk.runs.journal import Journal
from copydesk.search.library import Library


class RunRecord:
    """The record of a new run, or of the one in `resumed`. What it opens stays open until `stack` is closed."""

    def __init__(
        self, spec: Spec, stack: ExitStack, on_event: Listener | None, resumed: Path | None, earlier: Path | None
    ) -> None:
        self.spec = fill_in_question(spec)
        self.is_resumed = resumed is not None
        self.folder = resumed or stack.enter_context(
            new_folder(spec.options.output, spec.question, spec.project.folder)
        )
        self._saved_spec = spec
        self._stack = stack
        self._on_event = on_event
        self._earlier = earlier
        self._journal: Journal | None = None
        self._on_leaving = stack.enter_context(ExitStack())  # once the journal is closed
        if not resumed:
            self._save_request()

    def begin(self, documents: Library | None, on_resume: Callable[[list[Event]], None] | None) -> Journal:
        """Starts the run's clock, and returns its journal."""
        journal = self._journal or self._claim_journal()
        request = [] if self.is_resumed else journal.events(RunStarted)
        if self.spec.follow_up:  # first, so that no resume needs the earlier folder
            load_background(journal, self.spec.follow_up)
        track_documents(self.spec, journal, documents, self.is_resumed)
        if self.is_resumed and on_resume:
            on_resume(journal.events())
        journal.record(self._describe_start())
        journal.forget(request)  # or the run's clock would count the reading
        save_summary(self.spec, journal, "running")
        return journal

    @contextmanager
    def setting_up(self) -> Iterator[None]:
        """A run that is stopped in here can be resumed. One that is refused leaves the folder as it found it."""
        try:
            yield
        except (KeyboardInterrupt, Interrupted):
            stopped = Interrupted("Interrupted.")
            if self._journal:
                with suppress(StorageError):
                    save_summary(self.spec, self._journal, stopped.status, error=str(stopped))
            stopped.run_dir = self.folder if self._journal or self.is_resumed else None
            raise stopped from None
        except CopydeskError:
            if self._journal and not self.is_resumed:
                self._on_leaving.callback(discard_run, self.folder)
            raise

    def _save_request(self) -> None:
        """Makes a new run one that can be resumed, since the documents may take minutes to read."""
        with ExitStack() as on_failure:
            on_failure.push(self._stack)
            with self.setting_up():
                journal = self._claim_journal()
                journal.store(self._describe_start())
                save_summary(self.spec, journal, "running")
            on_failure.pop_all()

    def _claim_journal(self) -> Journal:
        keep, earlier = self._stack.enter_context, self._earlier
        journal = self._journal = keep(claim_journal(self.folder, self._on_event, new=not self.is_resumed))
        if earlier and (earlier.exists() or not self.is_resumed):
            journal.earlier = keep(open_journal(earlier))
        return journal

    def _describe_start(self) -> RunStarted:
        earlier = str(self._earlier) if self._earlier else None
        return RunStarted(spec=self._saved_spec.model_dump(mode="json"), earlier=earlier)


def load_saved_spec(run_dir: Path) -> tuple[Spec, Path | None]:
    """The Spec with which a run was last started, and the run that it refreshes."""
    with read_journal(run_dir) as journal:
        starts = journal.events(RunStarted)
    if not starts:
        raise StorageError(f"The run in {run_dir} ended before it began, and spent nothing. Delete it and run again.")
    return Spec.model_validate(starts[-1].spec), Path(starts[-1].earlier) if starts[-1].earlier else None
