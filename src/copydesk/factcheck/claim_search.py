"""Finds the lines against which someone else's claims are checked."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import BaseModel, Field

from copydesk.agents.passages import own_context
from copydesk.agents.turn import Output
from copydesk.cache import build_once
from copydesk.config.spec import Spec
from copydesk.documents.passage import Passage
from copydesk.engine.reply_schema import Numbered, at_most, number_keys
from copydesk.engine.retrieval import Searcher, room_for_evidence
from copydesk.engine.step import Step
from copydesk.errors import ConfigError, TaskFailed
from copydesk.factcheck.checks import cited_texts
from copydesk.factcheck.claims import Claim
from copydesk.factcheck.evidence import EvidenceLine
from copydesk.factcheck.figures.check import unsupported_figures
from copydesk.runs.journal import fingerprint
from copydesk.search.catalogue import write_catalogue
from copydesk.search.library import Library
from copydesk.search.terms import rank
from copydesk.text import numbered, one_line

if TYPE_CHECKING:
    from copydesk.search.sql import TableDatabase

PASSAGES_A_QUERY = 6
LINES_A_CLAIM = 4
LINES_A_QUERY = 2
MOST_QUERIES = 4
MOST_ROWS = 12  # of a query's result
MOST_TABLE_FILES = 6
CATALOGUE_CHARACTERS = 6000
ASK = (
    "Each numbered claim is to be checked against the documents in the catalogue. Give keyword queries that would find "
    "the lines that confirm or refute it: one for each fact or figure that it rests on, in the documents' own terms, "
    "and in each language that they use. Give none for a claim whose own words will find them. Judge nothing yet."
)


class Search(BaseModel):
    queries: list[Annotated[str, Field(json_schema_extra=at_most(characters=150))]] = Field(
        [], json_schema_extra=at_most(items=MOST_QUERIES)
    )
    sql: str = Field(
        "",
        description="Only for a total, count, mean or ranking over a listed table: one SQLite SELECT that works it out "
        "from the rows. Never put the claim's own figure in it.",
        json_schema_extra=at_most(characters=1000),
    )


class Searches(BaseModel):
    searches: Numbered[Search] = {}


class ClaimSearch:
    """The searches for one document's claims. They share one catalogue, which is slow to write for a large folder."""

    def __init__(self, spec: Spec, searcher: Searcher, library: Library | None, claims: Sequence[Claim]) -> None:
        self.spec, self.searcher, self.library = spec, searcher, library
        self._subject = " ".join(one_line(claim.text) for claim in claims)
        self._write_catalogue = build_once(write_catalogue)

    def find_lines(self, step: Step, claims: Sequence[Claim]) -> list[list[EvidenceLine]]:
        """The lines for each claim. A model that can judge is asked once, for all of them, where to look."""
        found = [self._search(step, claim.text) for claim in claims]
        tables = self._load_tables([passage.file for passages in found for passage in passages])
        searches = self._ask(step, claims, tables)
        chosen = []
        for number, (claim, passages) in enumerate(zip(claims, found, strict=True), 1):
            search = searches.get(str(number), Search())
            lines = [*_query(step, tables, search.sql), *_best_lines(claim.text, passages)]
            for query in filter(str.strip, search.queries[:MOST_QUERIES]):
                lines += _rank_lines(query, self._search(step, query))[:LINES_A_QUERY]
            chosen.append(list(dict.fromkeys(lines)))
        return chosen

    def _ask(self, step: Step, claims: Sequence[Claim], tables: "TableDatabase | None") -> dict[str, Search]:
        library, texts = self.library, [one_line(claim.text) for claim in claims]
        if self.spec.options.quotes_only or not library:
            return {}
        room = min(CATALOGUE_CHARACTERS, room_for_evidence(step))
        catalogue = step.once(
            "catalogue", lambda: self._write_catalogue(library, self._subject, room)[0], inherit=False
        )
        context = [Output("catalogue", catalogue), *([Output("tables", tables.description[:room])] if tables else [])]
        asked = step.substep(
            "search",
            description=ASK,
            expected_output="The queries for each claim.",
            context=[*context, Output("claims", numbered(texts))],
            tools=[],
        )
        try:
            return asked.ask_structured(Searches, choices={"searches": number_keys(len(claims))}).searches
        except TaskFailed:
            step.note("The model gave no usable queries, so the claims were searched for in their own words.")
            return {}

    def _search(self, step: Step, query: str) -> list[Passage]:
        found = self.searcher.search(step, query, 2 * PASSAGES_A_QUERY)
        return [passage for passage in found if self._is_evidence(passage.file)][:PASSAGES_A_QUERY]

    def _is_evidence(self, file: str) -> bool:
        """A document is never evidence for itself."""
        folder = self.spec.knowledge.parent if self.spec.knowledge.is_file() else self.spec.knowledge
        return (folder / file).resolve() != self.spec.document

    def _load_tables(self, matched: list[str]) -> "TableDatabase | None":
        """The tables of a few files, first those that the claims' own words matched."""
        from copydesk.search.sql import TableDatabase

        if self.spec.options.quotes_only or not (library := self.library):
            return None
        files = dict.fromkeys([*filter(library.has, matched), *library.files])
        chosen = [file for file in files if library.profile(file).tables and self._is_evidence(file)]
        try:
            return TableDatabase(library, tuple(chosen[:MOST_TABLE_FILES])) if chosen else None
        except ConfigError:
            return None


def _query(step: Step, tables: "TableDatabase | None", sql: str) -> list[EvidenceLine]:
    """The rows that a query gives. One that fails gives none, and the claim rests on the search alone."""

    def run() -> dict[str, Any] | None:
        try:
            result = tables.run(sql) if tables else ""
        except ValueError:
            return None
        return None if isinstance(result, str) else result[0].to_json()

    found = step.once(f"sql {fingerprint(sql)}", run, inherit=False) if sql.strip() else None
    return _lines_of([Passage.from_json(found)])[:MOST_ROWS] if found else []


def _lines_of(passages: list[Passage]) -> list[EvidenceLine]:
    return [EvidenceLine("", passage, quote) for passage in passages for quote in passage.lines()]


def _rank_lines(query: str, passages: list[Passage]) -> list[EvidenceLine]:
    lines = _lines_of(passages)
    scores = rank(query, [" ".join([*own_context(line.passage, line.quote), line.quote.text]) for line in lines])
    return [line for _, line in sorted(zip(scores, lines, strict=True), key=lambda pair: -pair[0])]


def _best_lines(text: str, passages: list[Passage]) -> list[EvidenceLine]:
    """The best lines for a claim, and the best for each figure that those lack."""
    ranked = _rank_lines(text, passages)
    chosen = ranked[:LINES_A_CLAIM]
    missing = set(unsupported_figures(text, cited_texts(chosen)))
    for line in ranked[LINES_A_CLAIM:]:
        if missing and (found := missing.difference(unsupported_figures(text, cited_texts([line])))):
            chosen.append(line)
            missing -= found
    return chosen
