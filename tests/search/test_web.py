"""The web as a source, against a server on loopback. ddgs's HTTP client is replaced: it has no address to set."""

import datetime
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import parse_qs, urlsplit

import pytest
from support.fake_roles import competent
from support.files import folder_of, pdf

import copydesk
from copydesk.documents.readers import Unreadable
from copydesk.errors import ProviderError
from copydesk.search import web, web_engines
from copydesk.search.web import Web

PAGES = {
    "/beans": ("text/html; charset=utf-8", "<h1>Giá</h1><p>Robusta prices rose 18%.</p><h1>Tea</h1>No news.".encode()),
    "/report.pdf": ("application/octet-stream", pdf([(72, 700, 11, "Robusta is grown in the highlands.")])),
    "/logo": ("image/png", b"\x89PNG"),
}


class Site(BaseHTTPRequestHandler):
    def do_GET(self):
        address = urlsplit(self.path)
        self.server.seen.append(address.path)
        if address.path == "/slow":
            self.server.finished.wait(10)
        elif address.path == "/search":
            self.server.query = parse_qs(address.query)["q"][0]
            self.reply("application/json", json.dumps({"results": [{"url": url} for url in self.server.urls]}).encode())
        elif address.path in PAGES:
            self.reply(*PAGES[address.path])
        else:
            self.send_error(404)

    def do_POST(self):
        self.server.query = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["q"]
        if self.headers["X-API-KEY"] != "right-key":
            return self.send_error(403)
        self.reply(
            "application/json", json.dumps({"organic": [{"title": "", "link": u} for u in self.server.urls]}).encode()
        )

    def reply(self, content_type, body):
        self.send_response(200)
        self.send_header("Content-Type", content_type)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def site(monkeypatch):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Site)
    server.url, server.seen, server.finished = f"http://127.0.0.1:{server.server_port}", [], threading.Event()
    server.urls = [server.url + path for path in ("/gone", *PAGES, "/beans#top")]
    monkeypatch.setattr(web_engines, "PAUSE", 0)
    monkeypatch.setenv("SEARXNG_URL", server.url)
    monkeypatch.setenv("SERPER_BASE_URL", server.url)
    monkeypatch.setenv("CREWAI_DISABLE_TELEMETRY", "true")
    monkeypatch.setenv("CREWAI_TOOLS_ALLOW_UNSAFE_PATHS", "true")  # crewai-tools' setting for pages on loopback
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.finished.set()
    server.shutdown()
    server.server_close()


def test_search_reads_each_page_once_skips_bad_ones_and_keeps_copies(site):
    source = Web(keep_in=Path("pages"))
    first, second = source.search("robusta prices", 5)
    retrieved = f"retrieved {datetime.date.today()}"
    assert (first.file, first.heading, second.locator) == (f"{site.url}/beans", "Giá", f"page 1, {retrieved}")
    assert [(quote.text, quote.locator) for quote in first.lines()] == [
        ("Robusta prices rose 18%.", f"section Giá, paragraph 1, {retrieved}")
    ]
    assert source.read(first.file)[0] == first and site.seen.count("/beans") == 1
    kept = sorted(path.read_text(encoding="utf-8") for path in Path("pages").iterdir())
    assert len(kept) == 2 and kept[0].startswith(f"{first.file}\n{retrieved}\n") and first.text in kept[0]


def test_a_query_is_only_words(site):
    Web().search("!!g rent & format=csv")
    assert site.query == "g rent & format=csv"


def test_the_guard_refuses_a_private_address(site, monkeypatch):
    monkeypatch.delenv("CREWAI_TOOLS_ALLOW_UNSAFE_PATHS")
    with pytest.raises(ProviderError, match=r"None of the pages.*private"):
        Web().search("robusta")
    with pytest.raises(Unreadable, match="private"):
        Web().read(f"{site.url}/beans")
    assert site.seen == ["/search"]


def test_a_page_that_stalls_is_given_up(site, monkeypatch):
    monkeypatch.setattr(web, "_SECONDS", 0.2)
    with pytest.raises(Unreadable):
        Web().read(f"{site.url}/slow")


def test_a_failing_search_names_the_fix_and_no_password(site, monkeypatch):
    monkeypatch.setenv("SEARXNG_URL", site.url.replace("//", "//lan:hunter2@") + "/wrong")
    with pytest.raises(ProviderError, match=r"404.*SEARXNG_URL") as failure:
        Web().search("robusta")
    assert "hunter2" not in str(failure.value)


def test_serper(site, monkeypatch):
    monkeypatch.delenv("SEARXNG_URL")
    monkeypatch.setenv("SERPER_API_KEY", "right-key")
    assert [passage.file for passage in Web().search("robusta prices", 1)] == [f"{site.url}/beans"]
    monkeypatch.setenv("SERPER_API_KEY", "wrong-key")
    with pytest.raises(ProviderError, match=r"403.*SERPER_API_KEY"):
        Web().search("robusta")


@pytest.fixture
def engines(site, monkeypatch):
    """The real ddgs. `replies` has, by a word of its host, each engine's statuses or errors in turn; the last stays."""
    state = SimpleNamespace(replies={}, asked=[], found=f"{site.url}/beans")

    def request(client, method, url, **_):
        name = urlsplit(url).hostname.split(".")[-2]
        state.asked.append(name)
        replies = state.replies.get(name, [429])
        if isinstance(reply := replies.pop(0) if replies[1:] else replies[0], Exception):
            raise reply
        result = f'<div class="body result css"><h2>Beans</h2><a href="{state.found}">Prices</a></div>'
        return SimpleNamespace(status_code=reply, text=f"<html><body>{result if state.found else ''}</body></html>")

    monkeypatch.delenv("SEARXNG_URL")
    monkeypatch.setattr("ddgs.http_client.HttpClient.request", request)
    return state


@pytest.mark.parametrize(
    "replies", [{"duckduckgo": [200]}, {"duckduckgo": [TimeoutError()], "startpage": [200]}, {"duckduckgo": [202, 200]}]
)
def test_one_engine_that_answers_at_the_first_or_second_try_is_enough(engines, replies):
    engines.replies = replies
    assert [passage.file for passage in Web().search("robusta prices", 1)] == [engines.found]


def test_a_blocked_search_is_not_an_empty_one_and_no_encyclopedia_is_asked(engines):
    with pytest.raises(ProviderError, match="DuckDuckGo refused, Startpage refused, Yahoo refused"):
        Web().search("robusta")
    assert set(engines.asked) == {"duckduckgo", "startpage", "yahoo"} and engines.asked.count("yahoo") == 2
    engines.replies, engines.found = {name: [200] for name in engines.asked}, ""
    assert Web().search("robusta") == []


def test_a_run_goes_on_without_a_blocked_web_and_its_notes_and_report_say_so(engines, provider):
    provider.respond = competent
    folder_of(Path("knowledge"), {"rent.md": "The rent rose to $900 in March. The lease ends in May."})
    result = copydesk.run("What is the rent?", web=True)
    assert "$900" in result.text and "searches of the web failed" in result.text
    assert result.report.failed_searches == sum("DuckDuckGo refused" in note for note in result.summary["notes"]) > 0
