"""Looks into the documents for the planner and the researcher. Each look is journalled, so a resume sees the same."""

import threading
from collections.abc import Callable, Iterable, Sequence, Set
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath
from posixpath import dirname
from typing import TYPE_CHECKING, Any

from copydesk.agents.passages import show_passages
from copydesk.documents.passage import Passage
from copydesk.engine.retrieval import Searcher, fuse_rankings, room_for_evidence
from copydesk.engine.step import Step
from copydesk.errors import ConfigError
from copydesk.factcheck.coverage import Coverage
from copydesk.llm.catalog import estimate_tokens
from copydesk.report.freshness import list_versions
from copydesk.runs.journal import fingerprint
from copydesk.runs.step_name import WHOLE_RUN
from copydesk.runs.versions import FolderChanges
from copydesk.search import catalogue
from copydesk.search.library import Library
from copydesk.search.navigation import size_of, take_within, whole_table
from copydesk.search.sources import Sources

if TYPE_CHECKING:
    from copydesk.search.sql import TableDatabase

SMALL_FOLDER = 32_000  # characters, or about 8,000 tokens
SEARCHED_APART = 6  # up to this many files are each searched by itself, so that none crowds out another
HITS_A_QUERY = 20
HITS_IN_MANY_FILES = 100
LEADS = 3
SAMPLED_FILES = 12
FEW_FILES = 30  # up to this many, a schema lists the names


@dataclass(frozen=True)
class Look:
    """What one look found."""

    passages: list[Passage] = field(default_factory=list)  # best first
    coverage: Coverage | None = None
    remark: str = ""  # for the researcher, in place of passages or beside them


@dataclass(frozen=True)
class Survey:
    """What can be asked of the folder."""

    few_files: list[str] = field(default_factory=list)  # all of them, if a schema can list them
    has_pages: bool = False
    has_tables: bool = False


class Finder:
    def __init__(self, sources: Sources, searcher: Searcher) -> None:
        self.searcher = searcher  # over the whole folder and the web
        self.folder = sources.folder
        self._sources = sources
        self._databases: dict[tuple[str, ...], TableDatabase] = {}
        self._loading = threading.Lock()
        self._read_whole: dict[str, list[Passage]] = {}
        self._reading = threading.Lock()

    def look(self, step: Step, what: Sequence[object], find: Callable[[Library], Look]) -> Look:
        """The result of `find`, as it was the first time. A ValueError or a wrong name becomes its remark."""

        def compute() -> dict[str, Any]:
            try:
                look = find(library) if (library := self.folder()) else Look()
            except (ValueError, ConfigError) as error:
                look = Look(remark=str(error))
            passages = [passage.to_json() for passage in look.passages]
            return {"passages": passages, "coverage": look.coverage and dict(look.coverage), "remark": look.remark}

        found = step.once(f"look {fingerprint(what)}", compute, inherit=False)
        coverage = found["coverage"] and Coverage(**found["coverage"])
        return Look(list(map(Passage.from_json, found["passages"])), coverage, found["remark"])

    def catalogue(self, step: Step, question: str) -> tuple[str, bool]:
        """The catalogue, and whether it tells every document apart."""
        room = min(catalogue.CHARACTERS, room_for_evidence(step))

        def write() -> tuple[str, bool]:
            if library := self.folder():
                return catalogue.write_catalogue(library, question, room)
            return "Only the web is searched.", True

        text, is_whole = step.once(f"catalogue {room}", write, inherit=False)
        return text, is_whole

    def survey(self, step: Step) -> Survey:
        def compute() -> dict[str, Any]:
            if not (library := self.folder()):
                return {}
            files = library.files
            # Providers refuse these characters in an enum.
            is_listed = len(files) <= FEW_FILES and all(f.isprintable() and not set(f) & set('"\\') for f in files)
            return {
                "few_files": files if is_listed else [],
                "has_pages": any(library.profile(file).pages for file in files),
                "has_tables": any(library.profile(file).tables for file in files),
            }

        return Survey(**step.once("survey", compute, inherit=False))

    @property
    def has_web(self) -> bool:
        return self._sources.web is not None

    def find_files(self, step: Step, queries: Sequence[str]) -> str:
        room = min(catalogue.CHARACTERS, room_for_evidence(step)) // (2 * len(queries[:4]))

        def find(library: Library) -> Look:
            return Look(remark="\n".join(catalogue.find_documents(library, query, room) for query in queries[:4]))

        return self.look(step, ["files", queries, room], find).remark

    def sample_texts(self) -> list[str]:
        """The openings of a few documents from all over the folder."""
        if not (library := self.folder()):
            return []
        files = library.files[:: len(library.files) // SAMPLED_FILES + 1]
        return [" ".join(passage.text for passage in library.passages(file, 0, 3))[:1000] for file in files]

    def has_any(self, step: Step, names: Sequence[str]) -> bool:
        def check() -> bool:
            return not (library := self.folder()) or bool(library.select(names))

        return step.once(f"any {fingerprint(names)}", check, inherit=False)

    def check_names(self, step: Step, names: Sequence[str]) -> None:
        """Raises ValueError, for the model, if it gave names and they stand for no document."""
        if names and not self.has_any(step, names):
            raise ValueError(f"No document is named {names[0]!r}. Copy names from the catalogue.")

    def choose(self, step: Step, names: Sequence[str]) -> list[str]:
        """The files that the names stand for. If there are none, as after a file was deleted, every file."""

        def select() -> list[str]:
            return (library.select(names) or library.files) if (library := self.folder()) else []

        return step.once(f"files {fingerprint(names)}", select, inherit=False)

    def choose_planned(self, step: Step, names: Sequence[str]) -> list[str]:
        """The same for an outline's names, which may be older than the documents.

        A renamed file is followed, and a new one is taken if it lies in a folder whose every file was chosen.
        """

        def select() -> list[str]:
            if not (library := self.folder()):
                return []
            first = step.read_first_versions() if names else {}
            changes = FolderChanges.between(first, list_versions(library) if first else {})
            chosen = {*library.select(names), *(changes.renamed[name] for name in names if name in changes.renamed)}
            added = set(filter(library.has, changes.added))
            passed_over = set(library.files) - chosen - added
            whole = set(map(dirname, chosen)) - set(map(dirname, passed_over))
            return sorted(chosen | {file for file in added if dirname(file) in whole}) or library.files

        return step.once(f"planned files {fingerprint(names)}", select, inherit=False)

    def count_folder(self, step: Step) -> dict[str, Any]:
        """The `folder` and `unreadable` of a Coverage."""

        def count() -> dict[str, Any]:
            return {"folder": len(each.files), "unreadable": len(each.unreadable)} if (each := self.folder()) else {}

        return step.once("size of the folder", count, inherit=False)

    def read_if_small(
        self, step: Step, files: Sequence[str] | None = None, most: int = SMALL_FOLDER, is_shared: bool = True
    ) -> list[Passage]:
        """All the passages of the files or the folder, if they have at most `most` characters and fit the window.

        A look that `is_shared` is made and journalled once for all steps. A planner's is not: it outlasts a change.
        """

        def read(library: Library) -> Look:
            chosen = files or library.files
            if sum(library.profile(file).characters + len(file) for file in chosen) > most:
                return Look()
            passages = [passage for file in chosen for passage in library.passages(file)]
            tokens = sum(estimate_tokens(show_passages([passage])) for passage in passages)
            return Look(passages if tokens <= room_for_evidence(step) else [])

        what = ["whole", files, most, room_for_evidence(step)]
        if not is_shared:
            return self.look(step, what, read).passages
        with self._reading:
            if (key := fingerprint(what)) not in self._read_whole:
                self._read_whole[key] = self.look(replace(step, name=WHOLE_RUN), what, read).passages
            return self._read_whole[key]

    def search(
        self, step: Step, queries: Sequence[str], files: Sequence[str], room: int, seen: Set[Passage] = frozenset()
    ) -> Look:
        """The best passages of the files that have not been `seen`, with their tables whole, in `room` characters."""
        queries = [query for query in dict.fromkeys(queries) if query.strip()]

        def find(library: Library) -> Look:
            groups = [[file] for file in files] if len(files) <= SEARCHED_APART else [files]
            limit = (HITS_A_QUERY if len(files) <= SEARCHED_APART else HITS_IN_MANY_FILES) + len(seen)
            found = (library.search(query, limit, group) for query in queries for group in groups)
            rankings = [[passage for passage in ranking if passage not in seen] for ranking in found]
            passages = _with_whole_tables(library, fuse_rankings(rankings), room)
            matched = max(library.count(" ".join(queries), files), len(passages))
            counts: dict[str, Any] = {"documents": len(files), "folder": len(library.files)}
            return Look(
                passages, Coverage(method="search", seen=len(passages), total=matched, queries=tuple(queries), **counts)
            )

        return self.look(step, ["search", queries, files, room], find)

    def search_others(self, step: Step, queries: Sequence[str], files: Sequence[str]) -> list[Passage]:
        """The best passage of each of a few other files, which may amend the chosen ones."""

        def find(library: Library) -> Look:
            others = sorted(set(library.files) - set(files))
            best: dict[str, Passage] = {}
            for passage in fuse_rankings([library.search(query, HITS_A_QUERY, others) for query in queries if others]):
                best.setdefault(passage.file, passage)
            return Look(list(best.values())[:LEADS])

        return self.look(step, ["others", queries, files], find).passages

    def search_web(self, step: Step, queries: Sequence[str], room: int) -> list[Passage]:
        if not (web := self._sources.web):
            return []
        searcher = Searcher(web, self.searcher.at_once, is_web_only=True)
        return take_within(searcher.search_all(step, queries, HITS_A_QUERY), room)

    def database(self, library: Library, files: Sequence[str]) -> "TableDatabase":
        """The tables of the files, loaded once for the run. Raises ConfigError if they have none."""
        from copydesk.search.sql import TableDatabase

        with self._loading:
            key = tuple(file for file in files if library.has(file) and library.profile(file).tables)
            if key not in self._databases:
                self._databases[key] = TableDatabase(library, key)
            return self._databases[key]


def list_names(files: Iterable[str]) -> list[str]:
    """What a reply may call these files: their names, their folders, and a pattern for each kind of file."""
    paths = sorted(map(PurePosixPath, files))
    folders = [f"{folder}/" for path in paths for folder in path.parents[:-1]]
    return list(dict.fromkeys([*map(str, paths), *folders, *(f"*{path.suffix}" for path in paths)]))


def _with_whole_tables(library: Library, ranked: Sequence[Passage], room: int) -> list[Passage]:
    """The best passages that fit. A table comes whole if there is room for that, and else as the part that matched."""
    taken: dict[Passage, None] = {}
    for passage in ranked:
        if passage in taken or (taken and size_of([passage]) > room):
            continue
        table = [each for each in whole_table(library, passage) if each not in taken]
        added = table if size_of(table) <= room else [passage]
        taken |= dict.fromkeys(added)
        room -= size_of(added)
    return list(taken)
