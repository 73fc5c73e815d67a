"""The one analyser, for every language, and BM25 over its terms.

Every text has the same plain terms, whatever its language. One that seems to be in German, say, also has its German
stems, as `german:haus`, and the mark `german:`. A query is too short to tell its language, so it is stemmed in each
language that is marked among the texts. A wrong guess therefore loses no match.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import chain

import regex

from copydesk.search.languages import LANGUAGES, guess_languages
from copydesk.search.stemming import stem_by_script, stem_in

# Scripts that run words together are taken a character at a time; pairs of characters then stand in for words.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}ー"
_WORD = regex.compile(rf"(?V1)[[\p{{L}}\p{{M}}\p{{N}}]--[{_UNSPACED}]]{{1,40}}|[{_UNSPACED}]\p{{M}}*")
_K1, _B = 1.2, 0.75
_PAIR_WEIGHT = 0.5  # a pair's two words have each been counted already
_MAX_QUERY_TERMS = 1000

# A word or a pair of a query: its plain term and its stems, with their weights. Only the best match of them counts.
Keyword = dict[str, float]


def terms(text: str) -> list[str]:
    """The plain terms: the words, stemmed by their script and without accents, then each pair as `one_two`.

    Pairs give back the precision that Vietnamese loses with its accents, since most of its words are two syllables.
    """
    found = _spell_plain_terms(text).split()
    return found[::2] + found[1::2]


def spell_terms(text: str) -> str:
    """All that a text is found by, in one string: `one one_two two`, then the mark and stems of its language."""
    spelled = [_spell_plain_terms(text)]
    for language in guess_languages(text):
        spelled += [f"{language}:", *(_stem_term(word, language) for word in _WORD.findall(text) if word[0].isalpha())]
    return " ".join(spelled)


def find_keywords(query: str, holders: Callable[[str], int], total: int) -> list[Keyword]:
    """What to look for among `total` texts, of which `holders(term)` have a term."""
    forms = {term: {term} for term in list(dict.fromkeys(terms(query)))[:_MAX_QUERY_TERMS]}
    for language in LANGUAGES:
        if holders(f"{language}:"):
            for word in _WORD.findall(query):
                forms.get(stem_by_script(word), set()).add(_stem_term(word, language))
    keywords = (  # a stem is no rarer than its word, however rare its language is
        {form: weight(form, max(holders(form), holders(term)), total) for form in sorted(each) if holders(form)}
        for term, each in forms.items()
    )
    return [keyword for keyword in keywords if keyword]


def rank(query: str, texts: Sequence[str]) -> list[float]:
    """The BM25 score of each text; 0 for one that shares no word with the query."""
    spelled = [spell_terms(text).split() for text in texts]
    holders = Counter(chain.from_iterable(map(set, spelled)))
    keywords = find_keywords(query, holders.__getitem__, len(texts))
    return score(spelled, keywords, sum(map(len, spelled)) / max(len(texts), 1))


def weight(term: str, holders: int, total: int) -> float:
    """How telling a term is, when `holders` of `total` texts have it."""
    return math.log(1 + (total - holders + 0.5) / (holders + 0.5)) * (_PAIR_WEIGHT if "_" in term else 1)


def score(texts: Iterable[list[str]], keywords: Sequence[Keyword], mean_length: float) -> list[float]:
    """BM25 for each text, which is given as all its terms."""
    uses: dict[str, list[tuple[int, float]]] = {}
    for at, keyword in enumerate(keywords):
        for form, worth in keyword.items():
            uses.setdefault(form, []).append((at, worth))
    scores = []
    for text in texts:
        damping = _K1 * (1 - _B + _B * len(text) / (mean_length or 1))
        best: dict[int, float] = {}
        for form, count in Counter(filter(uses.__contains__, text)).items():
            for at, worth in uses[form]:
                best[at] = max(best.get(at, 0), worth * count * (_K1 + 1) / (count + damping))
        scores.append(math.fsum(best.values()))
    return scores


def find_mark(term: str) -> str:
    """The mark that every text with this stem has, or "" for a plain term."""
    return term[: term.find(":") + 1]


def _spell_plain_terms(text: str) -> str:
    chained = "".join(map(_LINKS.__getitem__, text.split()))
    return chained[chained.find(" ") + 1 : chained.rfind(" ")]


def _stem_term(word: str, language: str) -> str:
    return f"{language}:{stem_in(word, language)}"


class _Links(dict[str, str]):
    """For each run of text between spaces, its stems as links of a chain: `one one one_` joins `two two two_`.

    Most runs recur, so all the terms of a text cost one look-up for each run and one join.
    """

    def __missing__(self, run: str) -> str:
        links = "".join([f"{stem} {stem} {stem}_" for stem in map(stem_by_script, _WORD.findall(run)) if stem])
        if len(self) > 300_000:
            self.clear()
        if len(run) < 20:
            self[run] = links
        return links


_LINKS = _Links()
