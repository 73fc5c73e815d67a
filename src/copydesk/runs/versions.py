"""Which version of each document a run has read, and what changed between two such lists."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Self

from copydesk.runs.events import Memo
from copydesk.runs.journal import Journal

Versions = dict[str, str]  # by file, a name for its content

UNREADABLE = "unreadable"
MOST_NAMED = 10
_FIRST, _LATER = "documents:first", "documents:{number}"


@dataclass(frozen=True)
class FolderChanges:
    edited: list[str]
    renamed: dict[str, str]  # the new name, by the old
    deleted: list[str]
    added: list[str]

    @classmethod
    def between(cls, old: Versions, new: Versions) -> Self:
        appeared: dict[str, list[str]] = defaultdict(list)
        for file in sorted(new.keys() - old.keys(), reverse=True):
            appeared[new[file]].append(file)
        gone = sorted(old.keys() - new.keys())
        renamed = {file: appeared[old[file]].pop() for file in gone if old[file] != UNREADABLE and appeared[old[file]]}
        return cls(
            edited=sorted(file for file in old.keys() & new.keys() if old[file] != new[file]),
            renamed=renamed,
            deleted=[file for file in gone if file not in renamed],
            added=sorted(file for files in appeared.values() for file in files),
        )

    def __str__(self) -> str:
        kinds = vars(self) | {"renamed": [f"{old} to {new}" for old, new in self.renamed.items()]}
        return "; ".join(f"{kind}: {_list_some(files)}" for kind, files in kinds.items() if files)


def read_first_versions(journal: Journal) -> Versions:
    """The documents as they were when the run first began or, for a refresh, when the run that it goes back to did."""
    memo = journal.recall(Memo, _FIRST, inherit=True)
    return memo.value if memo else {}


def has_versions(journal: Journal) -> bool:
    return journal.recall(Memo, _FIRST) is not None


def read_versions(journal: Journal) -> Versions:
    """The documents as they were when the run was last started. Empty if it kept no such list."""
    memos = _recall_all(journal)
    return memos[-1].value if memos else {}


def record_versions(journal: Journal, versions: Versions) -> None:
    if not has_versions(journal):
        journal.record(Memo(key=_FIRST, name="documents", value=read_first_versions(journal) or versions))
    if (memos := _recall_all(journal))[-1].value != versions:
        journal.record(Memo(key=_LATER.format(number=len(memos)), name="documents", value=versions))


def _recall_all(journal: Journal) -> list[Memo]:
    memos: list[Memo] = []
    while memo := journal.recall(Memo, _LATER.format(number=len(memos)) if memos else _FIRST):
        memos.append(memo)
    return memos


def _list_some(files: list[str]) -> str:
    more = len(files) - MOST_NAMED
    return ", ".join(files[:MOST_NAMED]) + (f" and {more:,} more" if more > 0 else "")
