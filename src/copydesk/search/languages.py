"""Guesses which stemmers suit a text in Latin letters, from its commonest words and its accented letters."""

import unicodedata
from collections import Counter
from functools import cache, lru_cache
from itertools import chain

import tantivy

# The languages that Tantivy stems, besides English, with the letters that each adds to the alphabet.
LANGUAGES = {
    "danish": "æøå",
    "dutch": "ëï",
    "finnish": "äö",
    "french": "àâçèéêëîïôùûœ",
    "german": "äöüß",
    "hungarian": "áéíóöőúüű",
    "italian": "àèéìòù",
    "norwegian": "æøå",
    "portuguese": "àáâãçéêíóôõú",
    "romanian": "ăâîșşțţ",
    "spanish": "áéíñóúü",
    "swedish": "åäö",
    "turkish": "çğıöşü",
}
_STOP_WORDS = {  # Tantivy has a list for each of the others
    "romanian": "a al ale au care ce cu de din este fost la mai nu o pe pentru prin sau se sunt un",
    "turkish": "ama bir bu da daha de en gibi her ile ise kadar mi ne olan olarak sonra var ve veya ya",
}
_SAMPLE = 40  # words
_LEAST_SHARE = 0.1  # of the words. Less is a foreign name or two


def guess_languages(text: str) -> list[str]:
    """The likeliest of LANGUAGES, or several that are as likely. None for English, or with too little to go on."""
    if any(text.count(word) * 400 > len(text) for word in (" the ", " and ")):  # most English is told at a glance
        return []
    words = text.split()
    words = [word for word in words[:: len(words) // _SAMPLE + 1] if word[0].isalpha()]
    votes = Counter(chain.from_iterable(map(_find_languages, words)))
    most = max(votes.values(), default=0)
    if most < _LEAST_SHARE * len(words) or most in (votes["english"], votes["other"]):
        return []
    return [language for language in LANGUAGES if votes[language] == most]


@lru_cache(maxsize=50_000)
def _find_languages(word: str) -> tuple[str, ...]:
    """Those that the word points to. One with a letter that none of them has, as in Vietnamese, points to "other"."""
    word = unicodedata.normalize("NFC", word).replace("İ", "ı").lower()
    if letters := {letter for letter in word if not letter.isascii() and letter.isalpha()}:
        return tuple(language for language, own in LANGUAGES.items() if letters <= set(own)) or ("other",)
    candidates = ("english", *LANGUAGES)
    if len(word) < 2 or _without_stop_words(*candidates).analyze(word):
        return ()
    return tuple(language for language in candidates if not _without_stop_words(language).analyze(word))


@cache
def _without_stop_words(*languages: str) -> tantivy.TextAnalyzer:
    builder = tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.raw())
    for language in languages:
        own = _STOP_WORDS.get(language)
        builder = builder.filter(
            tantivy.Filter.custom_stopword(own.split()) if own else tantivy.Filter.stopword(language)
        )
    return builder.build()
