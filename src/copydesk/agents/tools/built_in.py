"""The tools that need no declaration. Each docstring is what the model reads."""

from collections.abc import Callable
from typing import Annotated

from pydantic import Field

from copydesk.agents.passages import show_passages
from copydesk.agents.tools.calculator import HELP, evaluate
from copydesk.agents.tools.tool import Tool, from_function
from copydesk.documents.locator import Locator
from copydesk.documents.passage import Passage
from copydesk.search.library import Library
from copydesk.search.web import Web

PAGE_CHARACTERS = 8000  # with their labels, the passages stay under the cap on a tool's result

Page = Annotated[int, Field(ge=1)]


class BuiltIn:
    def __init__(self, library: Callable[[], Library], web: Web) -> None:
        self._library = library
        self._web = web

    def tool(self, name: str) -> Tool:
        if name == "sql":
            from copydesk.search.sql import TableDatabase

            database = TableDatabase(self._library())
            return from_function(name, database.query, database.description)
        if name == "calculator":
            return from_function(name, _calculate, f"Work out an arithmetic expression exactly. {HELP}")
        if name == "read_file":
            return from_function(name, self.read_file, f"{self.read_file.__doc__}\n{self._library().outline(2000)}")
        return from_function(name, getattr(self, name))

    def search_documents(self, query: str, limit: Annotated[int, Field(ge=1, le=20)] = 5) -> list[Passage]:
        """Find passages in the user's documents. Use words that the passage would contain, in its language."""
        return self._library().search(query, limit)

    def read_file(self, file: str, part: Page = 1) -> list[Passage]:
        """Read one of the user's documents. A long one comes in parts. The documents:"""
        return _part(self._library().passages(file), part)

    def web_search(self, query: str) -> list[Passage]:
        """Search the web."""
        return self._web.search(query)

    def read_page(self, url: str, part: Page = 1) -> list[Passage]:
        """Read a public web page. A long one comes in parts."""
        return _part(self._web.read(url), part)


def _calculate(expression: str) -> str:
    exact = f"{evaluate(expression):f}"
    return f"about {float(exact):.15g}" if len(exact.partition(".")[2]) > 20 else exact


def _part(passages: list[Passage], number: int) -> list[Passage]:
    parts: list[list[Passage]] = [[]]
    size = 0
    for passage in passages:
        length = len(show_passages([passage])) + 2
        if parts[-1] and size + length > PAGE_CHARACTERS:
            parts.append([])
            size = 0
        parts[-1].append(passage)
        size += length
    if number > len(parts):
        raise ValueError(f"There is no part {number}. The last is {len(parts)}.")
    if len(parts) == 1:
        return passages
    end = f"end of part {number} of {len(parts)}"
    return [*parts[number - 1], Passage(passages[0].file, Locator(), "", (end,))]  # no text, so nothing to cite
