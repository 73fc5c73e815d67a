"""How much of the documents a piece of evidence comes from. Code counts it, and no model can change it."""

from collections.abc import Iterable, Mapping
from typing import Literal

from pydantic import BaseModel


class Coverage(BaseModel, frozen=True):
    """`seen` of `total` are passages for a search, rows for a query, and else documents that were read in full."""

    method: Literal["read", "search", "query", "each"]
    seen: int
    total: int
    documents: int = 0  # how many were chosen
    folder: int = 0  # how many the folder has
    file: str = ""  # of a query's table
    queries: tuple[str, ...] = ()  # of a search
    failed: int = 0  # documents for which the model gave no usable answers
    unreadable: int = 0  # files of the folder, or parts of files, that could not be read

    @property
    def is_complete(self) -> bool:
        """Whether every document of the folder was read, so that what was not found is not there."""
        return self.method in ("read", "each") and self.seen == self.folder and not self.unreadable

    def describe(self, words: Mapping[str, str]) -> str:
        """In the words of wording.toml's `coverage`."""
        scope = "one" if self.folder == 1 else "all" if self.documents == self.folder else "some"
        values = {name: f"{value:,}".replace(",", words["thousands"]) for name, value in self if isinstance(value, int)}
        form = self.method if self.seen == self.total else f"{self.method}_part"
        text = words[form].format(**values, file=self.file, scope=words[scope].format(**values))
        return ", ".join(
            [text, *(words[name].format(**values) for name in ("failed", "unreadable") if getattr(self, name))]
        )


def describe_all(coverages: Iterable[Coverage], words: Mapping[str, str]) -> str:
    return "; ".join(dict.fromkeys(coverage.describe(words) for coverage in coverages))
