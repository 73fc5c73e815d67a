"""From a query to the addresses of pages, by SearXNG, Serper or public search engines."""

import os
import re
import time
from contextlib import suppress

from copydesk.errors import ProviderError

# Of ddgs's engines. Left to itself it asks two encyclopedias first, one of which a model wrote.
ENGINES = {"duckduckgo": "DuckDuckGo", "startpage": "Startpage", "yahoo": "Yahoo"}
PAUSE = 1.0  # seconds before the one retry
_SECONDS = 10


class SearchFailed(ProviderError):
    """A web search could not be made, as against one that found nothing."""


def find_addresses(query: str) -> list[str]:
    """The addresses, best first. Raises SearchFailed after a second try."""
    if os.environ.get("SEARXNG_URL"):
        name, search = "SearXNG", _searxng
        fix = "Check SEARXNG_URL, and that the server's settings allow the json format."
    elif os.environ.get("SERPER_API_KEY"):
        name, search, fix = "Serper", _serper, "Check SERPER_API_KEY and the account's credit."
    else:
        name, search = "The public search engines", _public_engines
        fix = "Check the connection and try later, or set SEARXNG_URL or SERPER_API_KEY."
    with suppress(Exception):  # each provider's client has errors of its own
        return search(query)
    time.sleep(PAUSE)
    try:
        return search(query)
    except Exception as error:
        raise SearchFailed(f"{name} failed: {_cause(error)}. {fix}") from error


def _cause(error: Exception) -> str:
    cause = re.sub(r"//[^/\s]*@", "//", str(error))  # an address may hold a password
    return cause.strip().partition("\n")[0][:300] or type(error).__name__


def _searxng(query: str) -> list[str]:
    import httpx

    address = os.environ["SEARXNG_URL"].rstrip("/").removesuffix("/search") + "/search"
    words = re.sub(r"(?<!\S)[!:<]+", "", query)  # SearXNG reads "!x", ":x" and "<3" as commands
    reply = httpx.get(address, params={"q": words, "format": "json"}, timeout=2 * _SECONDS).raise_for_status().json()
    if not reply["results"] and (silent := reply.get("unresponsive_engines")):
        raise SearchFailed(", ".join(f"{engine} ({cause})" for engine, cause, *_ in silent))
    return [str(result["url"]) for result in reply["results"]]


def _serper(query: str) -> list[str]:
    from crewai_tools import SerperDevTool

    tool = SerperDevTool()
    tool.base_url = os.environ.get("SERPER_BASE_URL") or tool.base_url
    return [str(result["link"]) for result in tool.run(search_query=query).get("organic", [])]


def _public_engines(query: str) -> list[str]:
    """The results of the first engine that has any. Each is asked by itself, since DDGS reports a refusal as none."""
    from ddgs.engines import ENGINES as OFFERED

    faults = []
    for key, name in ENGINES.items():
        try:
            results = OFFERED["text"][key](proxy=os.environ.get("DDGS_PROXY"), timeout=_SECONDS).search(query)
        except Exception:
            faults.append(f"{name} did not answer")
            continue
        if results is None:  # any status but 200
            faults.append(f"{name} refused")
        elif addresses := [str(result.href) for result in results if result.href]:
            return addresses
    if faults:
        raise SearchFailed(", ".join(faults))
    return []
