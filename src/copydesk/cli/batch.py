"""`copydesk batch` and `worker`."""

import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, nullcontext, redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from copydesk.cli.options import with_run_options
from copydesk.cli.reading_progress import reading_progress
from copydesk.cli.run import MOST_LINES, short
from copydesk.cli.terminal import say
from copydesk.errors import ConfigError, StorageError

if TYPE_CHECKING:
    from copydesk.batch.coordinator import Batch
    from copydesk.batch.ledger import BatchState
    from copydesk.config.options import Options

GO_ON = "Finished work is saved. To continue, run the same command again."


@with_run_options
def batch(
    options: "Options",
    file: Annotated[Path, Argument(help="A CSV or XLSX file whose columns are the crew's inputs.")],
    parallel: Annotated[
        int | None, Option(metavar="N", min=1, max=500, help="Rows at the same time in each process. Default: 32.")
    ] = None,
) -> None:
    """Run the crew once for each row of a spreadsheet. The same command again finishes what is left.

    --output and --max-cost ($50 by default) are the whole batch's, and the other options each row's. --topic may name
    columns, as in "How did {branch} do?". With COPYDESK_DATABASE_URL set, `copydesk worker` does the work.
    """
    from copydesk.batch.answers import FINISHED
    from copydesk.batch.coordinator import Batch
    from copydesk.batch.summary import INDEX, SUMMARY_CSV
    from copydesk.runs.usage import money

    with reading_progress() as on_reading:
        work = Batch(file, options, parallel, on_reading)
    for note in work.sheet.notes:
        _tell(note)
    try:
        with _progress(work) as show:
            outcome = work.run(_tell, show)
    except StorageError as error:
        raise StorageError(f"{error}\n{GO_ON}") from error
    troubled = [line for line in outcome.lines if line.status not in (*FINISHED, "interrupted", "not started")]
    for line in [line for line in troubled if line.note != outcome.halt][:MOST_LINES]:
        _tell(f"Row {line.row.number} ({line.status}): {line.note}")
    say(f"Rows:    {outcome.tally}")
    say(f"Summary: {short(work.folder.path / SUMMARY_CSV)} (and {INDEX})")
    say(f"Cost:    {money(outcome.cost)}")
    if outcome.counted > (outcome.cost or 0) + 0.0001:
        say(f"Counted: {money(outcome.counted)} against the cap, with earlier runs, and unknown costs at their worst")
    if outcome.exit_code:
        _tell(f"{outcome.halt or ''}\n{GO_ON}".strip())
        raise Exit(outcome.exit_code)


def worker(
    lease: Annotated[
        float, Option(metavar="SECONDS", min=1, max=3600, help="If it is silent this long, others take its rows.")
    ] = 15,
) -> None:
    """Work on batches for other machines. It takes the rows queued in COPYDESK_DATABASE_URL, until stopped."""
    from copydesk.batch.database import VARIABLE, Database, shared_address
    from copydesk.batch.ledger import Ledger
    from copydesk.batch.worker import Worker
    from copydesk.config.project import open_project

    open_project()
    if not (address := shared_address()):
        raise ConfigError(f"Set {VARIABLE} to a PostgreSQL address. On one machine, `copydesk batch` needs no worker.")
    with closing(Database(address, _tell)) as database:
        Worker(database, Ledger(database), _tell).serve(lease)


def _tell(text: str) -> None:
    say(text, err=True)


@contextmanager
def _progress(work: "Batch") -> Iterator[Callable[["BatchState"], None]]:
    """A bar at a terminal, and elsewhere a line whenever a row ends."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    from copydesk.runs.usage import money

    total, animated, last = len(work.sheet.rows), sys.stderr.isatty(), ""
    columns = BarColumn(), TimeElapsedColumn(), TextColumn("{task.description}")
    bar = Progress(*columns, console=Console(stderr=True), transient=True, disable=not animated)
    task = bar.add_task("", total=total)

    def show(state: "BatchState") -> None:
        nonlocal last
        done = total - work.left + state.done
        text = f"{done:,} of {total:,} done"
        if state.failed:
            text += f", {state.failed:,} not finished"
        if state.workers == 0 and done < total:
            text += ". No worker is running: start `copydesk worker`"
        spent = f", {money(state.spent)} spent" if state.spent else ""
        bar.update(task, completed=done + state.failed, description=f"{text}, {state.running} running{spent}")
        if not animated and text != last:
            _tell(f"{text}{spent}.")
        last = text

    with bar if animated else nullcontext(), redirect_stdout(sys.stderr):
        yield show
