"""The web as a source: search, read the pages, and hand back passages like any others."""

import datetime
import hashlib
import mimetypes
import re
import tempfile
import threading
from concurrent.futures import Future, wait
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlsplit

from copydesk.documents.passage import Passage
from copydesk.documents.readers import READERS, Unreadable, read_file
from copydesk.errors import StorageError
from copydesk.runs.events import Note
from copydesk.runs.journal import Journal, fingerprint
from copydesk.search.retriever import Hit
from copydesk.search.web_engines import SearchFailed, find_addresses
from copydesk.text import one_line

_PAGES = 5  # read for each search
_MAX_PAGE_BYTES = 20_000_000
_SECONDS = 20
_FAILED = "web search failed:"  # how the key of such a note begins
_HEADERS = {"User-Agent": "Mozilla/5.0 (compatible; Copydesk)", "Accept": "*/*"}


class Web:
    """Each page is fetched once, however many threads ask. With `keep_in`, its text is saved in that folder."""

    def __init__(self, keep_in: Path | None = None) -> None:
        self._keep_in = keep_in
        self._pages: dict[str, Future[list[Passage]]] = {}
        self._lock = threading.Lock()
        self._journal: Journal | None = None

    def record_in(self, journal: Journal) -> None:
        """From now on, each search that fails leaves a note in the run."""
        self._journal = journal

    def count_failed_searches(self) -> int:
        notes = self._journal.events(Note) if self._journal else []
        return sum((note.key or "").startswith(_FAILED) for note in notes)

    def search(self, query: str, limit: int = 5) -> list[Passage]:
        """The best passages of the top pages. Raises SearchFailed."""
        return [hit.passage for hit in self._find(query)[:limit]]

    def retrieve(self, query: str, limit: int) -> list[Hit]:
        """The same for a run, which goes on without a search that failed."""
        try:
            return self._find(query)[:limit]
        except SearchFailed:
            return []

    def _find(self, query: str) -> list[Hit]:
        from copydesk.search.terms import rank

        if not query.strip():
            return []
        try:
            found = self._read_top(list(dict.fromkeys(find_addresses(query)))[:_PAGES])
        except SearchFailed as error:
            if self._journal:
                text = f"The web was not searched for “{one_line(query)[:100]}”. {error}"
                self._journal.record(Note(key=f"{_FAILED}{fingerprint(query)}", text=text))
            raise
        scores = rank(query, [f"{passage.heading} {passage.text}" for passage in found])
        best = sorted(zip(scores, found, strict=True), key=lambda pair: -pair[0])
        return [Hit(passage, score) for score, passage in best if score > 0 and passage.lines()]

    def _read_top(self, urls: list[str]) -> list[Passage]:
        """The passages of the pages that can be read. If none can, the search has failed."""
        found, causes = [], []
        for page in (pages := self._read_all(urls)):
            try:
                found += page.result(timeout=0)
            except (Unreadable, TimeoutError) as error:
                causes.append(str(error).removesuffix("; try another page") or "took too long to load")
        if pages and len(causes) == len(pages):
            raise SearchFailed(f"None of the pages that were found could be read: the first {causes[0]}.")
        return found

    def read(self, url: str) -> list[Passage]:
        """One page's passages, in order. Raises Unreadable."""
        try:
            return self._read_all([url])[0].result(timeout=0)
        except TimeoutError:
            raise Unreadable(f"took more than {_SECONDS} seconds to load; try another page") from None

    def _read_all(self, urls: list[str]) -> list[Future[list[Passage]]]:
        import crewai_tools.security.safe_requests  # noqa: F401  (slow, and not to be counted against the pages' time)

        pages = []
        with self._lock:
            for url in dict.fromkeys(url.strip().partition("#")[0] for url in urls):
                if url not in self._pages or (self._pages[url].done() and self._pages[url].exception()):
                    self._pages[url] = Future()
                    # A daemon, so that a server that drips its reply cannot keep the program from ending.
                    threading.Thread(target=self._load, args=(url, self._pages[url]), daemon=True).start()
                pages.append(self._pages[url])
        wait(pages, _SECONDS)
        return pages

    def _load(self, url: str, page: Future[list[Passage]]) -> None:
        try:
            retrieved = str(datetime.date.today())
            passages = [_add_date(passage, retrieved) for passage in _fetch(url)]
            if self._keep_in:
                _keep(self._keep_in, url, retrieved, passages)
            page.set_result(passages)
        except Exception as error:
            page.set_exception(error)


def _fetch(url: str) -> list[Passage]:
    """crewai-tools' guard refuses private addresses, at every redirect. Our own readers then keep the structure."""
    from crewai_tools.security.safe_requests import safe_get_bounded

    try:
        body, content_type, _ = safe_get_bounded(url, max_bytes=_MAX_PAGE_BYTES, timeout=_SECONDS, headers=_HEADERS)
    except (OSError, ValueError) as error:
        raise Unreadable(f"cannot be fetched ({str(error)[:200]}); try another page") from error
    media_type = content_type.partition(";")[0].strip().lower()
    declared, named = mimetypes.guess_extension(media_type), Path(urlsplit(url).path).suffix.lower()
    is_vague = declared in (None, ".bin", ".txt")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "page" + (named if is_vague and named in READERS else declared or ".html"))
        path.write_bytes(body)
        return read_file(path, url)


def _add_date(passage: Passage, retrieved: str) -> Passage:
    segments = [segment._replace(place=segment.place._replace(retrieved=retrieved)) for segment in passage.segments]
    return replace(passage, place=passage.place._replace(retrieved=retrieved), segments=tuple(segments))


def _keep(folder: Path, url: str, retrieved: str, passages: list[Passage]) -> None:
    """As plain text, so that opening the copy runs nothing. A page that has changed gets a new file."""
    text = "\n\n".join([f"{url}\nretrieved {retrieved}", *(passage.text for passage in passages)]) + "\n"
    slug = re.sub(r"[^A-Za-z0-9]+", "-", url.partition("//")[2])[:60].strip("-")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"{slug}-{hashlib.sha256(text.encode()).hexdigest()[:8]}.txt").write_text(text, encoding="utf-8")
    except OSError as error:
        raise StorageError(f"A web page cannot be saved in {folder} ({error.strerror}). Free some space.") from error
