"""The one analyser, for every language, and BM25 over its terms."""

import math
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import chain, pairwise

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
    words = list(chain.from_iterable(map(_STEMS.__getitem__, text.split())))
    return words + list(map("_".join, pairwise(words)))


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


class _Stems(dict[str, tuple[str, ...]]):
    """The stems in each run of text between spaces. Most runs recur, and looking one up halves the time to index."""

    def __missing__(self, run: str) -> tuple[str, ...]:
        stems = tuple(filter(None, map(_stem, _WORD.findall(run))))
        if len(self) > 300_000:
            self.clear()
        if len(run) < 20:
            self[run] = stems
        return stems


_STEMS = _Stems()


@lru_cache(maxsize=20_000)
def _stem(word: str) -> str:
    if word.isascii():
        return "".join(_STEMMER.analyze(word.lower()))
    plain = _ACCENTS.sub("", unicodedata.normalize("NFKD", word).casefold()).translate(_STROKES).replace(" ", "")
    return "".join(_STEMMER.analyze(unicodedata.normalize("NFC", plain)))
