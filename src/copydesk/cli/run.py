"""`copydesk run`, `resume`, `refresh`, `ask`, `revise` and `verify`."""

import sys
from collections.abc import Callable, Iterator
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import copydesk
from copydesk.cli import options as flags
from copydesk.cli.terminal import say, to_json

if TYPE_CHECKING:
    from copydesk.api import Hooks, Result
    from copydesk.config.options import Options

MOST_LINES = 20
FOLLOW_UP_FLAGS = ("output", "format", "model", *flags.LIMITS)


@flags.with_run_options
def run(options: "Options", verbose: flags.Verbose = False, as_json: flags.Json = False) -> None:
    """Turn a question and a folder of documents into a checked report."""
    _watch(lambda hooks: copydesk.run(hooks=hooks, **dict(options)), verbose, as_json)


@flags.with_flags("model", *flags.LIMITS)
def resume(
    run_dir: flags.RunDir,
    knowledge: flags.MovedKnowledge = None,
    verbose: flags.Verbose = False,
    as_json: flags.Json = False,
    **options: Any,
) -> None:
    """Finish a run that stopped. It keeps its finished work, and what it has spent counts against its limits."""
    _watch(lambda hooks: copydesk.resume(run_dir, hooks=hooks, knowledge=knowledge, **options), verbose, as_json)


@flags.with_flags("output", *flags.LIMITS)
def refresh(
    run_dir: flags.RunDir,
    knowledge: flags.MovedKnowledge = None,
    verbose: flags.Verbose = False,
    as_json: flags.Json = False,
    **options: Any,
) -> None:
    """Read the documents again into a new run. Only the parts whose evidence changed are paid for."""
    _watch(lambda hooks: copydesk.refresh(run_dir, hooks=hooks, knowledge=knowledge, **options), verbose, as_json)


@flags.with_flags(*FOLLOW_UP_FLAGS)
def ask(
    run_dir: flags.RunDir,
    question: Annotated[str, typer.Argument(help='Such as "And the other company?"')],
    knowledge: flags.MovedKnowledge = None,
    verbose: flags.Verbose = False,
    as_json: flags.Json = False,
    **options: Any,
) -> None:
    """Answer a follow-up question in a new run. It starts from a finished run's evidence, and may search for more."""
    _watch(lambda hooks: copydesk.ask(run_dir, question, hooks=hooks, knowledge=knowledge, **options), verbose, as_json)


@flags.with_flags(*FOLLOW_UP_FLAGS)
def revise(
    run_dir: flags.RunDir,
    instruction: Annotated[str, typer.Argument(help='Such as "Halve the section on risks" or "in Vietnamese".')],
    knowledge: flags.MovedKnowledge = None,
    verbose: flags.Verbose = False,
    as_json: flags.Json = False,
    **options: Any,
) -> None:
    """Change a finished run's report in a new run. Only the sections that change are paid for."""
    _watch(
        lambda hooks: copydesk.revise(run_dir, instruction, hooks=hooks, knowledge=knowledge, **options),
        verbose,
        as_json,
    )


@flags.with_flags("knowledge", "model", "config", "output", *flags.LIMITS)
def verify(
    file: Annotated[Path, typer.Argument(help="A document of any type that Copydesk reads.")],
    as_json: flags.Json = False,
    **options: Any,
) -> None:
    """Check someone else's document against the folder. Exits 1 if a claim fails."""
    _watch(lambda hooks: copydesk.verify(file, hooks=hooks, **options), False, as_json)


def _watch(work: Callable[["Hooks"], "Result"], verbose: bool, as_json: bool) -> None:
    """Runs the work and prints its result. Progress goes to stderr, as does whatever a library or a tool prints."""
    from copydesk.config.project import open_project
    from copydesk.llm import litellm_process

    open_project()  # for its .env, which the second process must have from its start
    litellm_process.start()
    from copydesk.api import Hooks
    from copydesk.cli.progress import Progress
    from copydesk.cli.reviewer import TerminalReviewer

    with redirect_stdout(sys.stderr), Progress(verbose) as progress:
        person = TerminalReviewer(progress) if sys.stdin and sys.stdin.isatty() and sys.stderr.isatty() else None
        result = work(Hooks(on_event=progress, on_resume=progress.earlier, person=person, on_reading=progress.reading))
    whole = {**result.summary, "run_dir": result.run_dir, "path": result.path, "text": result.text}
    say(to_json(whole) if as_json else "\n".join(_last_lines(result)))
    if any(ruling.state in ("failed", "untrusted") for ruling in result.rulings):
        raise typer.Exit(1)


def _last_lines(result: "Result") -> Iterator[str]:
    from copydesk.language import wording
    from copydesk.render.layout import checked_line
    from copydesk.render.phrases import spending
    from copydesk.render.rulings import name_state, tally

    if result.report and result.summary["kind"] == "ask":
        yield f"{result.text.strip()}\n"
    if (changes := result.summary["changes"]) is not None:
        yield from _format_list(f"Changed (see {short(result.run_dir / 'changes.md')})", changes) or [
            "Nothing changed."
        ]
    yield from _format_list(
        "Unresolved", [f"{task}: {text}" for task, texts in result.unresolved.items() for text in texts]
    )
    unread = result.report.unreadable_files if result.report else {}
    yield from _format_list("Not read", [f"{file} {cause}" for file, cause in unread.items()])
    for ruling in result.rulings:
        if ruling.state in ("failed", "untrusted", "unchecked"):
            yield f"{name_state(ruling.state).capitalize()} ({ruling.locator}): {ruling.text}"
            yield from [f"  {ruling.reason}"] if ruling.state == "failed" else []
    yield from dict.fromkeys(r.reason for r in result.rulings if r.state in ("untrusted", "unchecked"))
    others = [suffix for suffix in (".html", ".docx", ".pdf") if result.path.with_suffix(suffix).exists()]
    yield f"Report:  {short(result.path)}" + (f" (and {', '.join(others)})" if others else "")
    if (page := result.run_dir / "run.html").exists():
        yield f"Run:     {short(page)} (for you, not to send)"
    if result.report and result.report.digest:
        yield f"Digest:  {wording('en')['advice']['digest']}"
    yield from (f"File:    {short(result.run_dir / file)}" for file in result.summary["files"])
    if result.rulings:
        yield f"Checked: {tally(result.rulings)}"
    if result.report:
        yield f"Checked: {checked_line(result.report)}"
    yield f"Cost:    {spending(result.usage, result.summary['currency'])}"


def _format_list(title: str, lines: list[str]) -> list[str]:
    more = [f"  and {len(lines) - MOST_LINES} more"] if len(lines) > MOST_LINES else []
    return [f"{title}:", *(f"  - {line}" for line in lines[:MOST_LINES]), *more] if lines else []


def short(path: Path) -> Path:
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
