"""The one analyser, for every language, and BM25 over its terms."""

import math
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache

import regex
import tantivy

# Scripts that run words together are taken a character at a time; pairs of characters then stand in for words.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}ー"
_WORD = regex.compile(rf"(?V1)[[\p{{L}}\p{{M}}\p{{N}}]--[{_UNSPACED}]]{{1,40}}|[{_UNSPACED}]\p{{M}}*")
_ACCENTS = regex.compile(r"[\u0300-\u036f\u0591-\u05c7\u064b-\u0652]")
_STROKES = str.maketrans("đðøłı", "ddoli")
_STEMMER = tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.raw()).filter(tantivy.Filter.stemmer("english")).build()
_K1, _B = 1.2, 0.75
_PAIR_WEIGHT = 0.5  # a pair's two words have each been counted already


def terms(text: str) -> list[str]:
    """The words, stemmed and without accents, then each pair of neighbours as `one_two`.

    Pairs give back the precision that Vietnamese loses with its accents, since most of its words are two syllables.
    """
    found = spell_terms(text).split()
    return found[::2] + found[1::2]


def spell_terms(text: str) -> str:
    """The same terms in one string, each pair between its words: `one one_two two`."""
    chained = "".join(map(_LINKS.__getitem__, text.split()))
    return chained[chained.find(" ") + 1 : chained.rfind(" ")]


def rank(query: str, texts: Sequence[str]) -> list[float]:
    """The BM25 score of each text; 0 for one that shares no word with the query."""
    counts = [Counter(terms(text)) for text in texts]
    weights = {term: weight(term, sum(term in count for count in counts), len(counts)) for term in set(terms(query))}
    mean_length = sum(count.total() for count in counts) / max(len(counts), 1)
    return [score(count, weights, mean_length) for count in counts]


def weight(term: str, holders: int, total: int) -> float:
    """How telling a term is, when `holders` of `total` texts have it."""
    return math.log(1 + (total - holders + 0.5) / (holders + 0.5)) * (_PAIR_WEIGHT if "_" in term else 1)


def score(count: Counter[str], weights: Mapping[str, float], mean_length: float) -> float:
    damping = _K1 * (1 - _B + _B * count.total() / (mean_length or 1))
    return math.fsum(weights[t] * count[t] * (_K1 + 1) / (count[t] + damping) for t in weights if t in count)


class _Links(dict[str, str]):
    """For each run of text between spaces, its stems as links of a chain: `one one one_` joins `two two two_`.

    Most runs recur, so all the terms of a text cost one look-up for each run and one join.
    """

    def __missing__(self, run: str) -> str:
        links = "".join([f"{stem} {stem} {stem}_" for stem in map(_stem, _WORD.findall(run)) if stem])
        if len(self) > 300_000:
            self.clear()
        if len(run) < 20:
            self[run] = links
        return links


_LINKS = _Links()


@lru_cache(maxsize=20_000)
def _stem(word: str) -> str:
    if word.isascii():
        if word.isdigit():
            return word
        return "".join(_STEMMER.analyze(word.lower()))
    plain = _ACCENTS.sub("", unicodedata.normalize("NFKD", word).casefold()).translate(_STROKES).replace(" ", "")
    return "".join(_STEMMER.analyze(unicodedata.normalize("NFC", plain)))
