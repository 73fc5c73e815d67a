"""The web as a source: search, read the pages, and hand back passages like any others."""

import datetime
import hashlib
import mimetypes
import os
import re
import tempfile
import threading
from concurrent.futures import Future, wait
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlsplit

from copydesk.documents.passage import Passage
from copydesk.documents.readers import READERS, Unreadable, read_file
from copydesk.errors import ProviderError, StorageError
from copydesk.search.retriever import Hit

_PAGES = 5  # read for each search
_MAX_PAGE_BYTES = 20_000_000
_SECONDS = 20
_HEADERS = {"User-Agent": "Mozilla/5.0 (compatible; Copydesk)", "Accept": "*/*"}


class Web:
    """Each page is fetched once, however many threads ask. With `keep_in`, its text is saved in that folder."""

    def __init__(self, keep_in: Path | None = None) -> None:
        self._keep_in = keep_in
        self._pages: dict[str, Future[list[Passage]]] = {}
        self._lock = threading.Lock()

    def search(self, query: str, limit: int = 5) -> list[Passage]:
        return [hit.passage for hit in self.retrieve(query, limit)]

    def retrieve(self, query: str, limit: int) -> list[Hit]:
        """The best passages of the top pages. Raises ProviderError; a page that cannot be read is skipped."""
        from copydesk.search.terms import rank

        if not query.strip():
            return []
        found = []
        for page in self._read_all(list(dict.fromkeys(_search_addresses(query)))[:_PAGES]):
            with suppress(Unreadable, TimeoutError):
                found += page.result(timeout=0)
        scores = rank(query, [f"{passage.heading} {passage.text}" for passage in found])
        best = sorted(zip(scores, found, strict=True), key=lambda pair: -pair[0])
        return [Hit(passage, score) for score, passage in best if score > 0 and passage.lines()][:limit]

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


def _search_addresses(query: str) -> list[str]:
    if os.environ.get("SEARXNG_URL"):
        search, fix = _searxng, "Check SEARXNG_URL, and that the server's settings allow the json format."
    elif os.environ.get("SERPER_API_KEY"):
        search, fix = _serper, "Check SERPER_API_KEY and the account's credit."
    else:
        search, fix = _ddgs, "Check the connection and try again, or set SEARXNG_URL or SERPER_API_KEY."
    try:
        return search(query)
    except Exception as error:  # each provider's client has errors of its own
        cause = re.sub(r"//[^/\s]*@", "//", str(error))[:300]  # an address may hold a password
        raise ProviderError(
            f"The web search failed: {cause.splitlines()[0] if cause else repr(error)}. {fix}"
        ) from error


def _searxng(query: str) -> list[str]:
    import httpx

    address = os.environ["SEARXNG_URL"].rstrip("/").removesuffix("/search") + "/search"
    words = re.sub(r"(?<!\S)[!:<]+", "", query)  # SearXNG reads "!x", ":x" and "<3" as commands
    reply = httpx.get(address, params={"q": words, "format": "json"}, timeout=_SECONDS).raise_for_status().json()
    if not reply["results"] and reply.get("unresponsive_engines"):
        raise ProviderError(f"its engines did not answer: {reply['unresponsive_engines']}")
    return [str(result["url"]) for result in reply["results"]]


def _serper(query: str) -> list[str]:
    from crewai_tools import SerperDevTool

    tool = SerperDevTool(n_results=_PAGES)
    tool.base_url = os.environ.get("SERPER_BASE_URL") or tool.base_url
    return [str(result["link"]) for result in tool.run(search_query=query).get("organic", [])]


def _ddgs(query: str) -> list[str]:
    from ddgs import DDGS
    from ddgs.exceptions import DDGSException

    try:
        return [str(result["href"]) for result in DDGS(timeout=_SECONDS).text(query, max_results=_PAGES)]
    except DDGSException as error:
        if str(error) == "No results found.":
            return []
        raise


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
