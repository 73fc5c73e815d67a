"""Words without their endings, case and accents, by Tantivy's Snowball stemmers."""

import unicodedata
from functools import cache, lru_cache

import regex
import tantivy

_ACCENTS = regex.compile(r"[\u0300-\u036f\u0591-\u05c7\u064b-\u0652\u0640]")
_STROKES = str.maketrans("đðøłı", "ddoli")
_SCRIPT = regex.compile(r"(?P<russian>\p{Cyrillic})|(?P<arabic>\p{Arabic})|(?P<greek>\p{Greek})|(?P<tamil>\p{Tamil})")
_ALEFS = str.maketrans("أإآٱى", "ااااي")  # often typed without their marks
# "And", and "the" with any preposition. Snowball misses them in combination, and stems a word with "the" differently.
_ARABIC_PREFIXES = regex.compile(r"^(?:و(?=...)|(?:ف?[بكل]?ال|لل)(?=..))+")
_ARABIC_PLURAL = regex.compile(r"(?<=..)ات$")  # the feminine, of which Snowball takes only the last letter
_TURKISH_ROOT = 5  # letters. Snowball leaves the suffixes that make verbs and nouns, and few roots are longer


@lru_cache(maxsize=20_000)
def stem_by_script(word: str) -> str:
    """The stem in the language that the word's script suggests, which for Latin letters is English."""
    if word.isascii():
        return word if word.isdigit() else _snowball(word.lower(), "english")
    plain = _fold(word)
    script = _SCRIPT.match(plain)
    language = (script and script.lastgroup) or "english"
    if language == "russian":  # й is a letter of many endings, not an accented и
        plain = "й".join(map(_fold, unicodedata.normalize("NFC", word).lower().split("й")))
    elif language == "arabic":
        plain = _ARABIC_PREFIXES.sub("", _ARABIC_PLURAL.sub("ة", plain.translate(_ALEFS)))
    return _fold(_snowball(plain, language))


@lru_cache(maxsize=100_000)
def stem_in(word: str, language: str) -> str:
    """The stem in a language of Latin letters. Endings are known by their accents, so those go last."""
    word = unicodedata.normalize("NFKC", word)
    if language == "turkish":
        return _fold(_snowball(word.replace("I", "ı").replace("İ", "i").lower(), language))[:_TURKISH_ROOT]
    return _fold(_snowball(word.lower(), language))


def _fold(word: str) -> str:
    plain = _ACCENTS.sub("", unicodedata.normalize("NFKD", word).casefold()).translate(_STROKES).replace(" ", "")
    return unicodedata.normalize("NFC", plain)


def _snowball(word: str, language: str) -> str:
    return "".join(_stemmer(language).analyze(word)) or word


@cache
def _stemmer(language: str) -> tantivy.TextAnalyzer:
    return tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.raw()).filter(tantivy.Filter.stemmer(language)).build()
