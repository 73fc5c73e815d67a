"""The persistent search index of one folder, in the user's cache directory."""

import hashlib
import json
import shutil
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from functools import cache, lru_cache
from pathlib import Path

import tantivy
from filelock import FileLock

from copydesk.cache import cache_dir
from copydesk.documents.chunking import chunk
from copydesk.documents.document import load_document, reader_version
from copydesk.documents.files import Unreadable
from copydesk.documents.parts import Part, UnreadPart
from copydesk.documents.passage import Passage
from copydesk.errors import StorageError
from copydesk.search.retriever import Hit
from copydesk.search.terms import score, terms, weight

_SHORTLIST = 20  # how many passages beyond the limit are scored again
_MAX_QUERY_TERMS = 1000
_MAX_HEADINGS = 12


@dataclass
class Entry:
    """What the index knows of one file. With no stamp, the file is read again."""

    stamp: str = ""
    fault: str = ""
    length: int = 0  # in terms
    headings: list[str] = field(default_factory=list)
    opening: str = ""
    unread: dict[str, list[str]] = field(default_factory=dict)  # by cause: the places that could not be read


class Index:
    """Brought up to date when it is opened, and from then on a snapshot that other runs cannot disturb."""

    def __init__(self, folder: Path, files: dict[str, Path]) -> None:
        self._home = cache_dir() / "index" / _digest(bytes(folder))
        builder = tantivy.SchemaBuilder()
        builder.add_text_field("file", tokenizer_name="raw", index_option="basic")
        builder.add_text_field("terms", tokenizer_name="whitespace", index_option="freq")
        builder.add_unsigned_field("order", stored=True, fast=True)
        builder.add_bytes_field("passage", stored=True)
        self._schema = builder.build()
        try:
            self._home.mkdir(mode=0o700, parents=True, exist_ok=True)  # it holds the documents' text
            with FileLock(self._home / "lock"):
                index = self._open()
                self._update(index, files)
                index.config_reader("manual")
                self._searcher = index.searcher()
        except (OSError, ValueError) as error:
            raise StorageError(
                f"The search index in {self._home} cannot be written ({error}). "
                "Free some space, or set COPYDESK_CACHE to a folder that you can write to."
            ) from error
        self._mean_length = sum(entry.length for entry in self.entries.values()) / max(self._searcher.num_docs, 1)
        self._holders = lru_cache(maxsize=10_000)(lambda term: self._count(self._query("terms", term)))

    def search(self, query: str, limit: int) -> list[Hit]:
        """The best hits.

        Tantivy's scores still count deleted passages, so its shortlist is scored again on the live ones: the same
        folder gives the same result, whatever edits led to it.
        """
        wanted = list(dict.fromkeys(terms(query)))[:_MAX_QUERY_TERMS]
        total = self._searcher.num_docs
        weights = {term: weight(term, self._holders(term), total) for term in wanted if self._holders(term)}
        if not weights or limit < 1:
            return []
        clauses = [(tantivy.Occur.Should, self._query("terms", term)) for term in weights]
        shortlist = self._load(self._best(tantivy.Query.boolean_query(clauses), min(limit, total) + _SHORTLIST))
        hits = [Hit(passage, score(Counter(_terms(passage)), weights, self._mean_length)) for passage in shortlist]
        return sorted(hits, key=lambda hit: -hit.score)[:limit]

    def passages(self, file: str) -> list[Passage]:
        query = self._query("file", file)
        return self._load([address for _, address in self._searcher.search(query, self._count(query) or 1).hits])

    def _query(self, name: str, value: str) -> tantivy.Query:
        return tantivy.Query.term_query(self._schema, name, value, "freq" if name == "terms" else "basic")

    def _count(self, query: tantivy.Query) -> int:
        return int(self._searcher.search(query, 1).count)  # type: ignore[attr-defined]

    def _best(self, query: tantivy.Query, size: int) -> list[tantivy.DocAddress]:
        """The top hits. A tie at the cut is settled by `order`, not by where the index happens to keep them."""
        reach = 2 * size
        while len(hits := self._searcher.search(query, reach, count=False).hits) == reach:
            if round(hits[-1][0], 4) < round(hits[size - 1][0], 4):
                break
            reach *= 16
        orders = self._searcher.fast_field_values("order", [address for _, address in hits])
        best = sorted(range(len(hits)), key=lambda at: (-round(hits[at][0], 4), orders[at]))
        return [hits[at][1] for at in best[:size]]

    def _load(self, addresses: list[tantivy.DocAddress]) -> list[Passage]:
        """The passages, by file and then in the order of the file."""
        documents = sorted(map(self._searcher.doc, addresses), key=lambda document: document["order"][0])
        return sorted(
            (Passage.from_json(json.loads(each["passage"][0])) for each in documents), key=lambda each: each.file
        )

    def _open(self) -> tantivy.Index:
        data = self._home / "data"
        try:
            saved = json.loads((self._home / "files.json").read_bytes())
            if saved["version"] == _version():
                self.entries = {name: Entry(**entry) for name, entry in saved["files"].items()}
                return tantivy.Index.open(str(data))
        except (OSError, ValueError):
            pass  # missing or damaged, so it is built again
        self.entries = {}
        self._save()
        shutil.rmtree(data, ignore_errors=True)
        data.mkdir()
        return tantivy.Index(self._schema, str(data))

    def _update(self, index: tantivy.Index, files: dict[str, Path]) -> None:
        stamps = {name: _stamp(path) for name, path in files.items()}
        stale = [name for name in self.entries if name not in files]
        stale += [name for name in files if self.entries.get(name, Entry()).stamp != stamps[name]]
        if not stale:
            return
        self.entries.update({name: Entry() for name in stale})
        self._save()  # if this run dies, the next one does these files again
        writer = index.writer(heap_size=150_000_000, num_threads=1)
        try:
            for name in stale:
                writer.delete_documents_by_term("file", name)
                if name in files:
                    self.entries[name] = _add(writer, name, files[name], stamps[name])
                else:
                    del self.entries[name]
            writer.commit()
        finally:
            writer.wait_merging_threads()
        self._save()

    def _save(self) -> None:
        draft = self._home / "files.tmp"
        files = {name: asdict(entry) for name, entry in self.entries.items()}
        draft.write_text(json.dumps({"version": _version(), "files": files}))
        draft.replace(self._home / "files.json")


def _add(writer: tantivy.IndexWriter, name: str, path: Path, stamp: str) -> Entry:
    entry = Entry(stamp)
    headings: dict[str, None] = {}

    def parts() -> Iterator[Part]:
        for part in load_document(path).parts():
            if isinstance(part, UnreadPart):
                entry.unread.setdefault(part.cause, []).append(str(part.locator))
                entry.stamp = "" if part.temporary else entry.stamp
            yield part

    try:
        for order, passage in enumerate(chunk(name, parts()), int(_digest(name.encode())[:8], 16) << 30):
            found = _terms(passage)
            document = tantivy.Document()
            document.add_text("file", name)
            document.add_text("terms", " ".join(found))
            document.add_unsigned("order", order)
            document.add_bytes("passage", json.dumps(passage.to_json()).encode())
            writer.add_document(document)
            entry.length += len(found)
            entry.opening = entry.opening or passage.text[passage.body :][:120].strip().partition("\n")[0]
            headings.update(dict.fromkeys(passage.headings[:2]))
    except Unreadable as error:
        writer.delete_documents_by_term("file", name)
        return Entry("" if isinstance(error.__cause__, OSError | MemoryError) else entry.stamp, str(error))
    entry.headings = list(filter(None, headings))[:_MAX_HEADINGS]
    return entry


def _terms(passage: Passage) -> list[str]:
    """A passage is found by its file's name and its headings too."""
    return terms(f"{passage.file.rpartition('.')[0]} {passage.heading} {passage.text[passage.body :]}")


def _stamp(path: Path) -> str:
    """The change time catches a copy that kept the size and the modification time."""
    try:
        status = path.stat()
    except OSError:
        return "gone"  # reading it will give the cause
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


@cache
def _version() -> str:
    """An index is valid only for the code that read and analysed its files."""
    code = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*.py")))
    return _digest(code + reader_version().encode())


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:20]
