"""What a run leaves in its folder, and gives to its caller."""

import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from copydesk.config.entries import NO_ITEMS
from copydesk.config.spec import Spec
from copydesk.engine.scheduler import Scheduler
from copydesk.errors import CopydeskError
from copydesk.factcheck.claims import ClaimVerdict
from copydesk.language import wording
from copydesk.report.changes import list_changed_tasks, list_changes
from copydesk.report.content import Report
from copydesk.report.follow_up.background import load_background
from copydesk.runs.events import Note
from copydesk.runs.folder import SUMMARY, file_of, read_summary, storage_errors, write_atomically
from copydesk.runs.journal import FORMAT, Journal
from copydesk.runs.migrations import upgrade_report
from copydesk.runs.step_name import StepName
from copydesk.runs.usage import usage

RENDERED = ("report.md", "report.html", "run.html", "changes.md")
PARTIAL = "> **Partial.** The run stopped before its end. These are the tasks that it finished."


@dataclass(frozen=True)
class Result:
    run_dir: Path
    text: str  # what report.md holds
    report: Report | None  # None for a crew that writes no cited report
    outputs: dict[str, str]  # by task, in the order of tasks.yaml; an item of a `for_each` is "name[1]"
    summary: dict[str, Any]  # what run.json holds

    @property
    def path(self) -> Path:
        return self.run_dir / "report.md"

    @property
    def usage(self) -> dict[str, Any]:
        return dict(self.summary["usage"])

    @property
    def unresolved(self) -> dict[str, list[str]]:
        """By task: findings still open after the last revision, and goals that a strategy did not reach."""
        return dict(self.summary["unresolved"])

    @property
    def rulings(self) -> list[ClaimVerdict]:
        """After `verify`: one for each claim, in the document's order."""
        return [ClaimVerdict(**ruling) for ruling in self.summary.get("rulings", [])]


def save(spec: Spec, journal: Journal, scheduler: Scheduler, error: CopydeskError | None = None) -> Result:
    """Writes the run's files. run.json goes last, so that it never says "done" of files that aren't there."""
    from copydesk.render.files import CHART_FILES, render_files
    from copydesk.render.markdown import to_markdown
    from copydesk.render.pictures import drop_failed_charts

    folder = journal.run_dir
    finished = [output for name in spec.tasks for output in scheduler.outputs_of(name)]
    report, text = _report_and_text(spec, scheduler, error)
    if report and (failures := drop_failed_charts(report)):
        _record_notes(journal, failures)
        text = to_markdown(report)
        finished = [replace(output, text=text) if output.data is report else output for output in finished]
    for output in finished:
        write_atomically(folder / "outputs" / file_of(output.name), output.text + "\n")
    files = {t.output_file: name for name, t in spec.tasks.items() if t.output_file and scheduler.has_finished(name)}
    for file, name in files.items():
        texts = (output.text for output in finished if StepName(output.name).task == name)
        write_atomically(folder / file, "\n\n".join(texts) + "\n")
    more: dict[str, Any] = {
        "files": list(files),
        "error": error and str(error),
        "unresolved": {output.name: output.unresolved for output in finished if output.unresolved},
        "report": report and report.model_dump(),
    }
    changes = None if error else _list_changes(spec, journal, report)
    more["changes"] = changes
    summary = _summary(spec, journal, error.status if error else "done") | more
    known = len(summary["notes"])
    rendered = render_files(spec, report, text, summary, journal.events()) if text else {}
    _record_notes(journal, summary["notes"][known:])  # of a file that could not be printed
    if changes is not None:
        rendered["changes.md"] = _changes_to_markdown(changes, report)
    for file, content in rendered.items():
        write_atomically(folder / file, content)
    _remove_others(folder, [*RENDERED, CHART_FILES, f"report.{spec.options.format or 'md'}"], {*rendered, *files})
    _write_summary(folder, summary)
    return Result(folder, text, report, {output.name: output.text for output in finished}, summary)


def save_verdicts(spec: Spec, journal: Journal, rulings: list[ClaimVerdict], language: str) -> Result:
    from copydesk.render.rulings import rulings_to_markdown

    text = rulings_to_markdown(rulings, language)
    write_atomically(journal.run_dir / "report.md", text)
    summary = save_summary(spec, journal, "done", rulings=[ruling.model_dump() for ruling in rulings])
    return Result(journal.run_dir, text, None, {}, summary)


def save_summary(spec: Spec, journal: Journal, status: str, **more: Any) -> dict[str, Any]:
    summary = _summary(spec, journal, status) | more
    _write_summary(journal.run_dir, summary)
    return summary


def _record_notes(journal: Journal, notes: list[str]) -> None:
    for note in notes:
        journal.record(Note(key=f"note:{note}", text=note))


def _list_changes(spec: Spec, journal: Journal, report: Report | None) -> list[str] | None:
    """What differs from the run that this one refreshes, or else from the report that it revises."""
    if not journal.earlier:
        if not (report and spec.follow_up and spec.follow_up.kind == "revise"):
            return None
        return list_changes(load_background(journal, spec.follow_up).report, report, with_evidence=False)
    before = (read_summary(journal.earlier.run_dir) or {}).get("report")
    if before and report:
        return list_changes(Report(**upgrade_report(before)), report, with_evidence=True)
    return list_changed_tasks(journal.earlier, journal)


def _changes_to_markdown(changes: list[str], report: Report | None) -> str:
    from copydesk.render.markdown import escape

    nothing = wording(report.language if report else "en")["change"]["nothing"]
    return "".join(f"- {escape(line)}\n" for line in changes) or f"{nothing}\n"


def _remove_others(folder: Path, patterns: list[str], kept: set[str]) -> None:
    """Removes what was written before a resume and not again, since it could be sent as the run's result."""
    for path in (path for pattern in patterns for path in folder.glob(pattern) if path.name not in kept):
        with storage_errors(path):
            path.unlink()


def _report_and_text(spec: Spec, scheduler: Scheduler, error: CopydeskError | None) -> tuple[Report | None, str]:
    final = spec.final_task
    if spec.tasks[final].rules.is_result:
        output = next(iter(scheduler.outputs_of(final)), None) or scheduler.salvage(final)
        return (output.data, output.text) if output else (None, "")
    if not error:
        return None, "\n\n".join(output.text for output in scheduler.outputs_of(final)) or NO_ITEMS
    parts = [f"## {output.name}\n\n{output.text}" for name in spec.units() for output in scheduler.outputs_of(name)]
    return None, "\n\n".join([PARTIAL, *parts]) if parts else ""


def _summary(spec: Spec, journal: Journal, status: str) -> dict[str, Any]:
    follow_up = spec.follow_up
    return {
        "format": FORMAT,
        "status": status,
        "kind": follow_up.kind if follow_up else "verify" if spec.document else "run",
        "question": spec.question,
        "document": spec.document and spec.document.name,
        "request": follow_up and follow_up.request,
        "earlier": follow_up and _name_from(journal.run_dir, follow_up.earlier),
        "refreshes": journal.earlier and _name_from(journal.run_dir, journal.earlier.run_dir),
        "process": spec.crew.process,
        "error": None,
        "usage": usage(journal.events()),
        "currency": spec.crew.currency and spec.crew.currency.model_dump(mode="json"),
        "notes": [note.text for note in journal.events(Note)],
        "unresolved": {},
        "files": [],
        "changes": None,
        "report": None,
    }


def _name_from(run_dir: Path, other: Path) -> str:
    """A run beside this one goes by its folder's name, which still holds when the project is moved."""
    return other.name if other.parent == run_dir.parent else str(other)


def _write_summary(run_dir: Path, summary: dict[str, Any]) -> None:
    write_atomically(run_dir / SUMMARY, json.dumps(summary, ensure_ascii=False, indent=2) + "\n")
