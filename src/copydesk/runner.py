"""Wires one run together, and sees that whatever ends it leaves the finished work saved."""

import gc
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from copydesk.config.lint import unused_inputs
from copydesk.config.spec import Spec
from copydesk.engine.human_input import HumanInput, HumanReviewer
from copydesk.errors import CopydeskError, Interrupted, StorageError
from copydesk.llm.gateway import Gateway, SharedBudget, preflight
from copydesk.llm.provider import loading
from copydesk.results import Result, save, save_rulings, save_summary
from copydesk.runs.folder import claim_journal, new_folder, open_journal
from copydesk.runs.journal import Event, Journal, Listener
from copydesk.search.library import Library
from copydesk.search.sources import Sources
from copydesk.search.web import Web

if TYPE_CHECKING:
    from copydesk.engine.step import Run

MOST_FILES_NAMED = 20


@dataclass(frozen=True)
class Hooks:
    """How a caller takes part in a run."""

    on_event: Listener | None = None  # hears each event of the journal, from many threads
    on_resume: Callable[[list[Event]], None] | None = None  # is told what the run had already done
    person: HumanReviewer | None = None  # without one, a question waits in a file and side effects are refused
    library: Library | None = None  # for runs that share one index
    shared_budget: SharedBudget | None = None  # for runs that share one cap on money
    own_process: bool = False  # the process has no other use for LiteLLM, so a second one may load it, for speed


def execute_run(spec: Spec, hooks: Hooks, resumed: Path | None = None, earlier: Path | None = None) -> Result:
    """A new run, or the rest of the one in `resumed`. `earlier` is the run that it refreshes."""
    if spec.document:
        return _verify(spec, spec.document, hooks, resumed, earlier)
    with _open_run(spec, hooks, resumed, earlier) as run:
        from copydesk.engine.scheduler import Scheduler
        from copydesk.output_types import OUTPUT_TYPES

        flow = Scheduler(run, OUTPUT_TYPES, _outlines_of(run.journal.earlier, spec))
        with _save_on_failure(run, partial(save, run, flow)):
            flow.run()
            return save(run, flow)


def load_saved_spec(run_dir: Path) -> tuple[Spec, Path | None]:
    with open_journal(run_dir) as journal:
        setups = journal.events("setup")
    if not setups:
        raise StorageError(f"The run in {run_dir} ended before it began, and spent nothing. Delete it and run again.")
    earlier = setups[-1].data["earlier"]
    return Spec.model_validate(setups[-1].data["spec"]), earlier and Path(earlier)


@contextmanager
def _open_run(spec: Spec, hooks: Hooks, resumed: Path | None = None, earlier: Path | None = None) -> Iterator["Run"]:
    """All that a run needs. Whatever can be refused is refused first, before a folder is made or a call paid for."""
    preflight(spec)
    shelves = Sources(spec.knowledge, spec.documents_optional, hooks.library)
    folder = shelves.folder() if spec.reads_documents else None
    with ExitStack() as stack:
        run_dir = resumed or stack.enter_context(new_folder(spec.options.output, spec.question))
        import_libraries(hooks.own_process)
        from copydesk import strategies
        from copydesk.agents.team import Team
        from copydesk.agents.tool_executor import ToolExecutor
        from copydesk.agents.toolbox import Toolbox
        from copydesk.engine.guardrail import rule_function
        from copydesk.engine.step import Run

        web = Web(run_dir / "web")
        shelves.web = web if spec.options.web else None
        toolbox = stack.enter_context(closing(Toolbox(spec, shelves.library, web, run_dir)))
        strategies.preflight(spec)
        for name in spec.tasks:
            rule_function(spec, spec.tasks[name])
            for tool in spec.tools_for(name):
                toolbox.get(tool)
        journal = stack.enter_context(claim_journal(run_dir, hooks.on_event, new=not resumed))
        if earlier and (earlier.exists() or not resumed):
            journal.earlier = stack.enter_context(open_journal(earlier))
        if resumed and hooks.on_resume:
            hooks.on_resume(journal.events())
        journal.record("setup", spec=spec.model_dump(mode="json"), earlier=earlier and str(earlier))
        save_summary(spec, journal, "running")
        _warn(journal, spec, folder)
        gateway = stack.enter_context(closing(Gateway(spec, journal, journal.earlier, hooks.shared_budget)))
        desk = HumanInput(journal, gateway, hooks.person)
        allow = (lambda action: True) if spec.options.allow_side_effects else desk.allow
        yield Run(spec, journal, Team(spec, toolbox, ToolExecutor(gateway, journal, allow)), shelves, desk)


@contextmanager
def _save_on_failure(run: "Run", save_partial: Callable[[CopydeskError], object]) -> Iterator[None]:
    try:
        try:
            yield
        except KeyboardInterrupt:
            run.team.gateway.stop()
            raise Interrupted("Interrupted.") from None
    except CopydeskError as error:
        error.run_dir = run.journal.run_dir
        with suppress(StorageError):  # the first error is the one to tell, and the journal has the work
            save_partial(error)
        raise


def _verify(spec: Spec, document: Path, hooks: Hooks, resumed: Path | None, earlier: Path | None) -> Result:
    import_libraries(hooks.own_process)
    from copydesk.factcheck.verify import find_review_loop, read_claims, verify

    find_review_loop(spec)
    claims = read_claims(document)
    with (
        _open_run(spec, hooks, resumed, earlier) as run,
        _save_on_failure(run, lambda error: save_summary(spec, run.journal, error.status, error=str(error))),
    ):
        return save_rulings(run, verify(run, claims))


def import_libraries(own_process: bool = False) -> None:
    """They make millions of objects that live for good. Collecting among them is a third of the import's time."""
    if "copydesk.output_types" in sys.modules or not gc.isenabled():
        return
    gc.disable()
    try:
        with loading(elsewhere=own_process):
            import_module("copydesk.output_types")
        gc.freeze()
    finally:
        gc.enable()


def _outlines_of(earlier: Journal | None, spec: Spec) -> dict[str, str]:
    """A digest's outline is the documents' own headings, so it follows them."""
    done = earlier.events("done") if earlier and not spec.options.quotes_only else []
    return {e.step: e.data["text"] for e in done if spec.tasks[e.data["task"]].output == "outline" and e.data["text"]}


def _warn(journal: Journal, spec: Spec, folder: Library | None) -> None:
    unreadable = [f"Not read: {file} {cause}." for file, cause in folder.unreadable.items()] if folder else []
    if (more := len(unreadable) - MOST_FILES_NAMED) > 0:
        unreadable[MOST_FILES_NAMED:] = [f"{more} more files were not read. run.json lists them all."]
    for text in unreadable if spec.document else [*unused_inputs(spec), *unreadable]:
        journal.record("note", "", f"note:{text}", text=text)
