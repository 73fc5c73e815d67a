"""The file beside an index that says what the index holds."""

import json
from dataclasses import dataclass, field
from pathlib import Path

from copydesk.cache import cache_dir
from copydesk.documents.cache.entries import open_private
from copydesk.search.records import Entry, IndexDamage, seal, unseal

_FILE_NAME = "manifest"


def indexes_folder() -> Path:
    return cache_dir() / "index"


@dataclass
class Manifest:
    version: str  # of the code that made the index
    source: str  # the folder or the file that was indexed
    data: str  # the name of the folder that holds Tantivy's files
    stamps: dict[str, str] = field(default_factory=dict)  # of those files, as they were left
    entries: dict[str, Entry] = field(default_factory=dict)
    first_deletion: float | None = None  # since when those files may hold text that the documents no longer do

    @classmethod
    def load(cls, home: Path) -> "Manifest | None":
        """None if it is missing, damaged, or of a form that this code does not know."""
        try:
            manifest = cls(**json.loads(unseal((home / _FILE_NAME).read_bytes())))
            manifest.entries = {name: Entry(*entry) for name, entry in manifest.entries.items()}
        except (OSError, IndexDamage, ValueError, TypeError):
            return None
        return manifest

    def save(self, home: Path) -> None:
        draft = home / f"{_FILE_NAME}.draft"
        with open(draft, "wb", opener=open_private) as file:
            file.write(seal(json.dumps(vars(self))))
        draft.replace(home / _FILE_NAME)
