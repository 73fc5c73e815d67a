"""A resumed run whose documents have changed forgets what it found in them.

It then looks again. A request that comes out as before is still answered from the journal, so only the steps whose
evidence differs are paid for.
"""

import re
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

from copydesk.config.entries import WEB_TOOLS
from copydesk.config.spec import Spec
from copydesk.documents.passage import Passage
from copydesk.runs import events
from copydesk.runs.events import Event, Memo, ModelCalled, Note, ToolStarted, ToolUsed
from copydesk.runs.folder import file_of
from copydesk.runs.journal import LOOK, Journal
from copydesk.runs.versions import UNREADABLE, FolderChanges, Versions, has_versions, read_versions, record_versions
from copydesk.search.library import Library

CHANGED = (
    "The documents have changed since this run last read them ({changes}). They are searched again, and only the steps "
    "whose evidence differs are paid for again."
)
# The replay records these anew. Each is stored once, so an old one would stay in place of the new.
RECORDED_ANEW = (
    *(events.TaskStarted, events.TaskFinished, events.TurnStarted),
    *(events.Delegated, events.Reasoned, events.Reviewed, events.Revised),
)


def list_versions(folder: Library | None) -> Versions:
    if folder is None:
        return {}
    return dict.fromkeys(folder.unreadable, UNREADABLE) | {file: folder.version(file) for file in folder.files}


def track_documents(spec: Spec, journal: Journal, folder: Library | None, is_resumed: bool) -> None:
    """Journals the documents' versions. If a resumed run had read others, it says so, and forgets what it found."""
    if not spec.reads_documents:
        return
    versions = list_versions(folder)
    if is_resumed:
        if has_versions(journal):
            changes = FolderChanges.between(read_versions(journal), versions)
        else:
            changes = _compare_passages(journal, folder)
        if str(changes):
            journal.record(Note(text=CHANGED.format(changes=changes)))
            journal.forget(_find_stale(spec, journal.events()))
            _delete_outputs(spec, journal.run_dir)
    record_versions(journal, versions)  # last, so that a run that is killed before this finds the change again


def _find_stale(spec: Spec, recorded: list[Event]) -> list[Event]:
    """What came of reading the documents. As in a refresh, an outline that a model has made stays."""
    asked = {event.step.task for event in recorded if isinstance(event, ModelCalled)}
    planned = {name for name in asked if name in spec.tasks and spec.tasks[name].output == "outline"}
    planned = set() if spec.follow_up else planned  # a follow-up's plan holds evidence
    acted = {event.key for event in recorded if isinstance(event, ToolStarted)}

    def is_stale(event: Event) -> bool:
        key = event.key or ""
        match event:
            case Memo():
                return (key.startswith(LOOK) or _is_search(event)) and event.step.task not in planned
            case ToolUsed():
                return not (f"begun:{key}" in acted or event.name in WEB_TOOLS or event.step.task in planned)
            case Note():  # of a step or of the folder; those about a provider are not said again
                return key in (f"note:{event.step}", f"note:{event.text}") or key.startswith(("failure:", "planted:"))
        return isinstance(event, RECORDED_ANEW)

    return list(filter(is_stale, recorded))


def _delete_outputs(spec: Spec, run_dir: Path) -> None:
    """The run writes them again, but not that of an item that is gone, or of a task that it stops before."""
    for path in (run_dir / "outputs").glob("*.md"):
        if any(re.fullmatch(rf"{re.escape(file_of(name)[:-3])}(\W\d+\W?)?", path.stem) for name in spec.tasks):
            with suppress(OSError):  # the run reports a folder that it cannot write
                path.unlink()


def _is_search(memo: Memo) -> bool:
    """Whether it is a search as format 1 stored it."""
    return (memo.key or "").startswith("memo:") and memo.name.startswith("search ")


def _compare_passages(journal: Journal, folder: Library | None) -> FolderChanges:
    """The changes, for a run of format 1, which kept no versions. Its passages were cut otherwise, so words count."""
    stored = [each for memo in journal.events(Memo) if _is_search(memo) for each in memo.value]
    stored += [each for use in journal.events(ToolUsed) for each in use.passages]
    found: dict[str, set[str]] = defaultdict(set)
    for passage in map(Passage.from_json, stored):
        if "://" not in passage.file and not passage.place.query:
            found[passage.file].update(_list_words(passage.text))
    present = [file for file in found if folder and folder.has(file)]
    edited = [file for file in present if folder and not found[file] <= _read_words(folder, file)]
    return FolderChanges(sorted(edited), {}, sorted(found.keys() - present), [])


def _read_words(folder: Library, file: str) -> set[str]:
    passages = folder.passages(file)
    return _list_words(" ".join(f"{each.heading} {' '.join(each.context)} {each.text}" for each in passages))


def _list_words(text: str) -> set[str]:
    return set(re.findall(r"\w+(?:[.,]\d+)*", text))
