"""What a run leaves in its folder, and gives to its caller."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from copydesk.config.spec import NO_ITEMS, Spec
from copydesk.errors import CopydeskError
from copydesk.report.changes import changes_between
from copydesk.report.content import ClaimVerdict, Report
from copydesk.runs.folder import SUMMARY, file_of, read_summary, write_atomically
from copydesk.runs.journal import FORMAT, Journal
from copydesk.runs.migrations import upgrade_report
from copydesk.runs.usage import usage

if TYPE_CHECKING:
    from copydesk.engine.scheduler import Scheduler
    from copydesk.engine.step import Run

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


def save(run: "Run", flow: "Scheduler", error: CopydeskError | None = None) -> Result:
    """run.json goes last, so that it never says "done" of files that aren't there."""
    from copydesk.render.html import to_html

    spec, folder = run.spec, run.journal.run_dir
    finished = [output for name in spec.tasks for output in flow.outputs_of(name)]
    report, text = _report_and_text(run, flow, error)
    for output in finished:
        write_atomically(folder / "outputs" / file_of(output.name), output.text + "\n")
    files = {t.output_file: name for name, t in spec.tasks.items() if t.output_file and flow.has_finished(name)}
    for file, name in files.items():
        write_atomically(folder / file, "\n\n".join(output.text for output in flow.outputs_of(name)) + "\n")
    more: dict[str, Any] = {
        "files": list(files),
        "error": error and str(error),
        "unresolved": {output.name: output.unresolved for output in finished if output.unresolved},
        "report": report and report.model_dump(),
    }
    if run.journal.earlier and not error:
        before = (read_summary(run.journal.earlier.run_dir) or {}).get("report")
        more["changes"] = changes_between(
            run.journal.earlier, run.journal, before and Report(**upgrade_report(before)), report
        )
        write_atomically(
            folder / "changes.md", "".join(f"- {line}\n" for line in more["changes"]) or "Nothing changed.\n"
        )
    summary = _summary(spec, run.journal, error.status if error else "done") | more
    if text:
        write_atomically(folder / "report.md", text.rstrip("\n") + "\n")
        write_atomically(folder / "report.html", to_html(report, text, summary, run.journal.events()))
    if text and spec.options.format == "docx":
        from copydesk.render.word import to_docx

        write_atomically(folder / "report.docx", to_docx(report, text))
    _write_summary(folder, summary)
    return Result(folder, text, report, {output.name: output.text for output in finished}, summary)


def save_rulings(run: "Run", rulings: list[ClaimVerdict]) -> Result:
    from copydesk.render.rulings import rulings_to_markdown

    text = rulings_to_markdown(rulings)
    write_atomically(run.journal.run_dir / "report.md", text)
    summary = save_summary(run.spec, run.journal, "done", rulings=[ruling.model_dump() for ruling in rulings])
    return Result(run.journal.run_dir, text, None, {}, summary)


def save_summary(spec: Spec, journal: Journal, status: str, **more: Any) -> dict[str, Any]:
    summary = _summary(spec, journal, status) | more
    _write_summary(journal.run_dir, summary)
    return summary


def _report_and_text(run: "Run", flow: "Scheduler", error: CopydeskError | None) -> tuple[Report | None, str]:
    from copydesk.render.markdown import to_markdown
    from copydesk.report.assembly import assemble

    spec, final = run.spec, run.spec.final_task
    if spec.tasks[final].output == "report":
        if outputs := flow.outputs_of(final):
            return outputs[0].data, outputs[0].text
        report = assemble(flow.step(final)).model_copy(update={"partial": True})
        return (report, to_markdown(report)) if report.sections else (None, "")
    if not error:
        return None, "\n\n".join(output.text for output in flow.outputs_of(final)) or NO_ITEMS
    parts = [f"## {output.name}\n\n{output.text}" for name in spec.units() for output in flow.outputs_of(name)]
    return None, "\n\n".join([PARTIAL, *parts]) if parts else ""


def _summary(spec: Spec, journal: Journal, status: str) -> dict[str, Any]:
    return {
        "format": FORMAT,
        "status": status,
        "question": spec.question,
        "process": spec.crew.process,
        "error": None,
        "usage": usage(journal.events("call")),
        "currency": spec.crew.currency and spec.crew.currency.model_dump(mode="json"),
        "notes": [event.data["text"] for event in journal.events("note")],
        "unresolved": {},
        "files": [],
        "changes": None,
        "report": None,
    }


def _write_summary(run_dir: Path, summary: dict[str, Any]) -> None:
    write_atomically(run_dir / SUMMARY, json.dumps(summary, ensure_ascii=False, indent=2) + "\n")
