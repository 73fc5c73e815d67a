"""Searches the index of one folder."""

import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple, TypeVar

import tantivy

from copydesk.documents.cache.entries import cache_error
from copydesk.documents.passage import Passage
from copydesk.search.indexing import SCHEMA, OnProgress, Snapshot, open_index, tantivy_errors
from copydesk.search.manifest import indexes_folder
from copydesk.search.records import IndexDamage, load_passage
from copydesk.search.retriever import Hit
from copydesk.search.terms import Keyword, find_keywords, find_mark, score, weight

T = TypeVar("T")

_SHORTLIST = 20  # how many passages beyond the limit are scored again
_MOST_PASSAGES = 1 << 30


class Within(NamedTuple):
    """A part of the index: these files, and of each the passages from `start` up to `stop`. None is no bound."""

    files: Sequence[str] | None = None
    start: int = 0
    stop: int | None = None


class Index:
    """Brought up to date when it is opened. Damage that shows later is mended by building it again."""

    def __init__(self, source: Path, files: Mapping[str, str], on_progress: OnProgress | None = None) -> None:
        self._source, self._files = source, files
        self._mending = threading.Lock()
        self._searcher = _Searcher(open_index(source, files, on_progress or _ignore_progress, rebuild=False))
        self.entries = self._searcher.snapshot.entries

    def search(self, query: str, limit: int, within: Within) -> list[Hit]:
        return self._ask(lambda searcher: searcher.search(query, limit, within))

    def find_files(self, query: str, limit: int, within: Within) -> list[str]:
        return self._ask(lambda searcher: searcher.find_files(query, limit, within))

    def count(self, query: str | None, within: Within) -> int:
        return self._ask(lambda searcher: searcher.count(query, within))

    def passages(self, within: Within) -> list[Passage]:
        return self._ask(lambda searcher: searcher.passages(within))

    def _ask(self, question: "Callable[[_Searcher], T]") -> T:
        cause = ""
        for rebuild in (False, True, None):  # another run may have mended it already, so it is first only reopened
            searcher = self._searcher
            try:
                searcher.snapshot.check()
                with tantivy_errors():
                    return question(searcher)
            except IndexDamage as damage:
                cause = str(damage)
            with self._mending:
                if rebuild is not None and self._searcher is searcher:
                    self._searcher = _Searcher(open_index(self._source, self._files, _ignore_progress, rebuild))
        raise cache_error(indexes_folder(), cause)


def _ignore_progress(done: int, total: int) -> None:
    pass


class _Searcher:
    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self._searcher = snapshot.searcher
        self._mean_length = sum(entry.length for entry in snapshot.entries.values()) / max(self._searcher.num_docs, 1)
        self._has_deletions = self._searcher.doc_freq("position", 0) != self._count(self._query("position", 0))
        self._holders = lru_cache(maxsize=10_000)(self._count_holders)

    def search(self, query: str, limit: int, within: Within) -> list[Hit]:
        return [Hit(load_passage(each["passage"][0]), worth) for each, worth in self._rank(query, limit, within)]

    def find_files(self, query: str, limit: int, within: Within) -> list[str]:
        return list(dict.fromkeys(each["file"][0] for each, _ in self._rank(query, limit, within)))

    def count(self, query: str | None, within: Within) -> int:
        keywords = None if query is None else find_keywords(query, self._holders, self._searcher.num_docs)
        return self._count(self._match(keywords, within))

    def passages(self, within: Within) -> list[Passage]:
        query = self._match(None, within)
        addresses = [address for _, address in self._searcher.search(query, self._count(query) or 1).hits]
        return [load_passage(each["passage"][0]) for each in self._load(addresses)]

    def _rank(self, query: str, limit: int, within: Within) -> list[tuple[tantivy.Document, float]]:
        """The best passages, with their scores.

        Tantivy's scores still count deleted passages, so its shortlist is scored again on the live ones: the same
        folder gives the same result, whatever edits led to it.
        """
        total = self._searcher.num_docs
        keywords = find_keywords(query, self._holders, total)
        if not keywords or limit < 1:
            return []
        shortlist = self._load(self._best(self._split_query(keywords, within), min(limit, total) + _SHORTLIST))
        scores = score((each["terms"][0].split() for each in shortlist), keywords, self._mean_length)
        return sorted(zip(shortlist, scores, strict=True), key=lambda hit: -hit[1])[:limit]

    def _split_query(self, keywords: Sequence[Keyword], within: Within) -> Iterator[tantivy.Query]:
        """Queries of which a passage's highest score is its score for the keywords.

        Tantivy skips most passages for a query of single terms, and none for one with a choice of forms. So the
        stems of other languages are asked only of the passages that have them.
        """
        forms = [(form, worth) for keyword in keywords for form, worth in keyword.items()]
        yield self._match([{form: worth} for form, worth in forms if not find_mark(form)], within)
        if marks := {find_mark(form) for form, _ in forms} - {""}:
            yield self._match(keywords, within, tantivy.Query.term_set_query(SCHEMA, "terms", list(marks)))

    def _match(self, any_of: Sequence[Keyword] | None, within: Within, *conditions: tantivy.Query) -> tantivy.Query:
        """The passages in that part which have any of the keywords. Only those count toward a score."""
        make, filters = tantivy.Query, list(conditions)
        if within.files is not None:
            filters.append(make.term_set_query(SCHEMA, "file", list(within.files)))
        if within.start or within.stop is not None:
            stop = _MOST_PASSAGES if within.stop is None else within.stop
            filters.append(
                make.range_query(SCHEMA, "position", tantivy.FieldType.Unsigned, within.start, stop, True, False)
            )
        should = [(tantivy.Occur.Should, self._any_form(keyword)) for keyword in any_of or []]
        wanted = make.all_query() if any_of is None else make.boolean_query(should)
        musts = [wanted, *(make.const_score_query(each, 0) for each in filters)]
        return make.boolean_query([(tantivy.Occur.Must, each) for each in musts]) if filters else wanted

    def _any_form(self, keyword: Keyword) -> tantivy.Query:
        """Tantivy would weigh each form by its own rarity, and any stem is rare if its language is."""
        if len(keyword) == 1:
            return self._query("terms", *keyword)
        make, total = tantivy.Query, self._searcher.num_docs
        boosts = {form: worth / weight(form, self._holders(form), total) for form, worth in keyword.items()}
        return make.disjunction_max_query([make.boost_query(self._query("terms", f), b) for f, b in boosts.items()])

    def _query(self, name: str, value: str | int) -> tantivy.Query:
        return tantivy.Query.term_query(SCHEMA, name, value, "freq" if name == "terms" else "basic")

    def _count(self, query: tantivy.Query) -> int:
        return int(self._searcher.search(query, 1).count)  # type: ignore[attr-defined]

    def _count_holders(self, term: str) -> int:
        """Tantivy keeps this number, but with deleted passages in it."""
        return (
            self._count(self._query("terms", term)) if self._has_deletions else self._searcher.doc_freq("terms", term)
        )

    def _best(self, queries: Iterable[tantivy.Query], size: int) -> list[tantivy.DocAddress]:
        """The top hits of any. A tie at the cut is settled by `order`, not by where the index happens to keep them."""
        hits = [hit for query in queries for hit in self._search_past_ties(query, size)]
        orders = self._searcher.fast_field_values("order", [address for _, address in hits])
        best = (hits[at][1] for at in sorted(range(len(hits)), key=lambda at: (-round(hits[at][0], 4), orders[at])))
        return list({(address.segment_ord, address.doc): address for address in best}.values())[:size]

    def _search_past_ties(self, query: tantivy.Query, size: int) -> list[tuple[float, tantivy.DocAddress]]:
        reach = 2 * size
        while len(hits := self._searcher.search(query, reach, count=False).hits) == reach:
            if round(hits[-1][0], 4) < round(hits[size - 1][0], 4):
                break
            reach *= 16
        return hits

    def _load(self, addresses: list[tantivy.DocAddress]) -> list[tantivy.Document]:
        """What is stored of the passages, by file and then in the order of the file."""
        addresses = sorted(
            addresses, key=lambda address: (address.segment_ord, address.doc)
        )  # neighbours share a block
        return sorted(map(self._searcher.doc, addresses), key=lambda each: (each["file"][0], each["order"][0]))
