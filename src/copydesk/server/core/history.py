"""The runs that are stored under runs/, whichever front or version of Copydesk made them."""

import os
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, get_args

from copydesk.documents.files import stamp_of
from copydesk.engine.human_input import find_waiting
from copydesk.errors import CopydeskError, StorageError
from copydesk.factcheck.claims import ClaimVerdict
from copydesk.report.content import Report
from copydesk.runs.events import RunStarted
from copydesk.runs.folder import SUMMARY, is_claimed, open_journal, read_summary
from copydesk.runs.journal import FILE_NAME, FORMAT
from copydesk.runs.migrations import upgrade_report
from copydesk.runs.usage import usage
from copydesk.server.core.errors import Refused
from copydesk.server.core.progress import Progress, describe_usage
from copydesk.server.core.shapes import Format, RunEntry, RunState, Waiting

_DAMAGE = (OSError, ValueError, TypeError, KeyError, AttributeError)
_FORMATS = list(get_args(Format))


class History:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._entries: dict[str, tuple[str, RunEntry]] = {}  # by id, with the stamp of what it was made from

    def ids(self) -> list[str]:
        """The latest first. Only the files' times are looked at, so this is quick however many there are."""
        times = {}
        with suppress(OSError), os.scandir(self.folder) as scan:
            times = {each.name: at for each in scan if _is_id(each.name) and (at := _time_of(each.path))}
        self._entries = {id: kept for id, kept in self._entries.copy().items() if id in times}
        return sorted(times, key=lambda id: (times[id], id), reverse=True)

    def entry(self, id: str) -> RunEntry | None:
        """None if it has gone since it was listed."""
        stamp, kept = self.stamp(id, whole=False), self._entries.get(id)
        if kept and kept[0] == stamp and kept[1].status != "running":
            return kept[1]
        try:
            entry = RunEntry(**dict(self.state(id, whole=False)))
        except Refused:
            return None
        self._entries[id] = (stamp, entry)
        return entry

    def stamp(self, id: str, whole: bool = True) -> str:
        """What changes when the run's status does, or with `whole` when anything happens in it."""
        summary = stamp_of(f"{self.folder}/{id}/{SUMMARY}")
        if not whole:
            return summary
        return f"{summary} {stamp_of(self.folder / id / f'{FILE_NAME}-wal')} {is_claimed(self.find(id))}"

    def has(self, id: str) -> bool:
        return _is_id(id) and bool(_time_of(f"{self.folder}/{id}"))

    def find(self, id: str) -> Path:
        """A run's folder. One with a link in it is refused, since whoever made it could aim that at any file."""
        folder = self.folder / id
        if not self.has(id):
            raise Refused("not_found", f"There is no run {id!r}. Use an id from the list of runs.")
        if link := _find_link(str(folder)):
            raise Refused("outside_project", f"{link} is a link, which is not followed. Put the file in its place.")
        return folder

    def state(self, id: str, whole: bool = True) -> RunState:
        """A run that cannot be read has failed, and says why. Without `whole`, its report is left out."""
        folder = self.find(id)
        updated = datetime.fromtimestamp(_time_of(str(folder)), UTC)
        try:
            return _read_state(folder, updated, whole)
        except CopydeskError as error:
            problem = str(error)
        except _DAMAGE:
            problem = f"The files in {folder} are damaged. Resume the run to write them again, or delete the folder."
        return RunState(id=id, kind="report", question=id, status="failed", updated=updated, error=problem)


def _is_id(name: str) -> bool:
    return bool(name) and not name.startswith(".") and name.isprintable() and Path(name).name == name


def _find_link(folder: str) -> str | None:
    with suppress(OSError), os.scandir(folder) as scan:
        links = (
            each.path if each.is_symlink() else _find_link(each.path)
            for each in scan
            if not each.is_file(follow_symlinks=False)
        )
        return next(filter(None, links), None)
    return None


def _time_of(folder: str) -> float:
    """When the run began or last ended, or 0 if this is no run's folder."""
    if os.path.islink(folder) or not os.path.lexists(f"{folder}/{FILE_NAME}"):  # noqa: PTH114 - a Path each is slow
        return 0
    for name in (SUMMARY, FILE_NAME):
        with suppress(OSError):
            return os.lstat(f"{folder}/{name}").st_mtime
    return 0


def _read_state(folder: Path, updated: datetime, whole: bool) -> RunState:
    summary = read_summary(folder) or {"status": "running"}
    is_running = summary["status"] == "running" and is_claimed(folder)
    if summary["status"] == "running" and not is_running:  # it may have ended just now, and not been killed
        summary = read_summary(folder) or summary
    if summary.get("format", FORMAT) > FORMAT:
        raise StorageError(f"The run in {folder} is from a later Copydesk. Upgrade to open it.")
    fields: dict[str, Any] = {"status": summary["status"], "error": summary.get("error")}
    if summary["status"] != "running":
        fields |= describe_usage(summary["usage"]) | {"notes": [*dict.fromkeys(summary.get("notes", []))]}
    if summary["status"] != "done":
        summary, more = _read_unfinished(folder, summary, is_running)
        fields |= more
    if whole:
        fields |= _read_result(folder, summary)
    kind = summary.get("kind") or ("verify" if "rulings" in summary else "run")
    question = summary.get("request") or summary.get("document") or summary["question"] or folder.name
    return RunState(
        id=folder.name,
        kind="report" if kind == "run" else kind,
        question=question,
        title=(summary.get("report") or {}).get("title", ""),
        follows=summary.get("earlier") and Path(summary["earlier"]).name,
        updated=updated,
        **fields,
    )


def _read_unfinished(folder: Path, summary: dict[str, Any], is_running: bool) -> tuple[dict[str, Any], dict[str, Any]]:
    """The summary, made whole from the journal, and the fields that only the journal can give."""
    fields: dict[str, Any] = {}
    with open_journal(folder) as journal:
        if "kind" not in summary:  # it is of format 1, or was killed before it had a summary
            spec: dict[str, Any] = next((start.spec for start in journal.events(RunStarted)), {"crew": {"inputs": {}}})
            kind = "verify" if spec.get("document") else "run"
            summary = {"kind": kind, "question": spec["crew"]["inputs"].get("topic", "")} | summary
        if summary["status"] == "running":
            progress, events = Progress(), journal.events()
            for event in events:
                progress.add(event)
            fields = progress.describe()
            if not is_running:  # so the calls that were in flight are lost, and may be billed
                fields |= {"steps": [], "status": "stopped", **describe_usage(usage(events))}
        elif waiting := [Waiting(step=step, text=text) for step, text in find_waiting(journal).items()]:
            # After an edit that could not be used, the error says why.
            fields = {"waiting": waiting, "status": "waiting"}
    if summary["status"] in ("waiting", "interrupted"):
        fields = {"status": "stopped", "error": None} | fields
    return summary, fields


def _read_result(folder: Path, summary: dict[str, Any]) -> dict[str, Any]:
    if stored := summary.get("report"):
        report = Report(**upgrade_report(stored))
        return {"report": report, "outcome": report.outcome, "changes": summary.get("changes"), "formats": _FORMATS}
    if summary["status"] == "running" or not (folder / "report.md").is_file():
        return {}
    verdicts = [ClaimVerdict(**ruling) for ruling in summary.get("rulings", [])]
    text = (folder / "report.md").read_text(encoding="utf-8", errors="replace")
    return {"text": text, "verdicts": verdicts, "formats": _FORMATS}
