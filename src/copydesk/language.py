"""Which language a text is in, what languages are called, and a report's fixed words in each."""

import re
import tomllib
import unicodedata
from collections.abc import Iterable
from functools import cache, lru_cache
from itertools import groupby
from pathlib import Path
from typing import Any

from copydesk.cache import build_once

# The most used languages, by code, with their own names. Babel has the rest.
NAMES = {
    "ar": "العربية",
    "de": "Deutsch",
    "en": "English",
    "es": "español",
    "fr": "français",
    "id": "bahasa Indonesia",
    "it": "italiano",
    "ja": "日本語",
    "ko": "한국어",
    "pt": "português",
    "ru": "русский",
    "th": "ไทย",
    "vi": "tiếng Việt",
    "zh": "中文",
}

# How much likelier a question is in a language, before it is read. A few words say too little to do without this.
_PRIOR = dict.fromkeys(NAMES, 10) | {"vi": 30, "en": 60}
_IN_THE_FOLDER = 4
_A_SYLLABLE, _NO_SYLLABLE = 3, 4.5  # what a word counts for and against Vietnamese that was typed with no accents

_ENGLISH = re.compile(
    r"the|of|and|is|are|was|were|be|been|has|have|had|does|did|what|wh(?:o|om|ose|y|en|ere|ich)|how|should|would|could"
    r"|for|from|with|by|at|to|in|about|between|our|we|it|its|their|this|that|these|not|next|last|summari[sz]e|compare"
    r"|explain|describe|\w{3,}(?:ing|ed|ly|ness|ship)"
)
# German and Dutch share "was", "in" and "is" with English, but not these.
_NEIGHBOURS = {"ist", "sind", "und", "das", "für", "wir", "nicht", "het", "een", "zijn"}
# Every Vietnamese word is made of syllables of this form, whether or not its accents were typed.
_SYLLABLE = re.compile(
    r"(?:ngh?|[cgknpt]h|tr|gi|qu|[bcdghklmnprstvx])?"
    r"(?:(?:[aeiouy]|[iy]e|o[ae]|u[aeoy]|uye)(?:ng|nh|ch|[cmnpt])?|a[iouy]|e[ou]|i[au]|[ou]i|[iy]eu|oa[iy]|u(?:u|o[iu]|ay|ya))"
)


# Words that shape a question without naming its subject. In Vietnamese, "_" joins the syllables of one.
_FUNCTION_WORDS = {
    "en": """a about after all also an and any are as at be been before between both but by can could did do does
    during each for from had has have he her his how i if in into is it its many me most much my not of on one or other
    our over s she should so some than that the their them there these they this those to up us was we were what when
    where which while who whom whose why will with would you your
    compare describe explain give happen happened list please summarise summarize summary tell document documents""",
    "vi": """ai à ạ bao_nhiêu bao_lâu bao_giờ bị bởi các cái cho chúng_ta chúng_tôi chúng chưa có của cần đã đang đâu
    đây để điều đó được gì hay hãy khi không là làm lại mà mấy một nào này nên như những ở phải ra rằng sao sẽ tại
    thế_nào thì trong từ và vào về vì với so_sánh mô_tả giải_thích xảy cho_biết tóm_tắt tài_liệu""",
}
_PRONOUN = re.compile(r"(?:Th(?:at|is|ese|ose|ey|eir)|Its?|He|She|His|Her|Điều (?:này|đó)|Đây|Đó|Nó|Họ)\b")


def refers_back(sentence: str) -> bool:
    """Whether an English or Vietnamese sentence opens with a pronoun, and so needs the sentence before it."""
    return bool(_PRONOUN.match(sentence))


def key_phrases(question: str) -> list[str]:
    """The runs of words in an English or Vietnamese question that name its subject."""
    language = identify_language(question)
    words = sorted(_FUNCTION_WORDS["vi" if language == "vi" else "en"].split(), key=len, reverse=True)
    pattern = "|".join(words).replace("_", " ")
    pattern = without_accents(pattern) if question.isascii() else pattern
    phrases = re.split(rf"\b(?:{pattern})\b|[,:()?]", question, flags=re.IGNORECASE)
    return [phrase.strip() for phrase in phrases if any(map(str.isalnum, phrase))]


def without_accents(text: str) -> str:
    """The text in lower case, as it would be typed on a keyboard with no accents."""
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text.lower())).replace("đ", "d")


def identify_language(text: str) -> str:
    """The code of a text's language. The detector is slow to load, so it is asked last."""
    return language_of(text) or detect_language(text)


def detect_language(question: str, documents: Iterable[str] = ()) -> str:
    """The code of a question's likeliest language. Those of the `documents` are likelier than they would be."""
    if not any(map(str.isalpha, question)):
        return "en"
    identifier = _load_identifier()
    in_folder = {identifier.classify(text)[0] for text in documents}
    odds: dict[str, float] = {
        code: chance * _PRIOR.get(code, 1) * (_IN_THE_FOLDER if code in in_folder else 1)
        for code, chance in identifier.rank(_without_names(question[:2000]))
        if len(code) == 2
    }
    if question.isascii():  # py3langid has learnt Vietnamese only with its accents
        first, *rest = re.findall(r"[a-zA-Z]{2,}", question[:200]) or [""]
        fits = [bool(_SYLLABLE.fullmatch(word)) for word in (first.lower(), *filter(str.islower, rest))]
        odds["vi"] *= max(1, _A_SYLLABLE ** fits.count(True) / _NO_SYLLABLE ** fits.count(False))
    return max(odds, key=odds.__getitem__)


def _without_names(question: str) -> str:
    """The question without its runs of capitalised words: "Nguyễn Văn An" is the same in any language."""
    runs = [list(run) for _, run in groupby(question.split(), key=lambda word: word[0].isupper())]
    if runs[0][0][0].isupper():
        runs[:1] = [runs[0][:1], runs[0][1:]]  # the first word has its capital anyway
    rest = [word for run in runs if not (len(run) > 1 and run[0][0].isupper()) for word in run]
    return " ".join(rest) if any(word.islower() for word in rest) else question


@build_once
def _load_identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)


@lru_cache(maxsize=4096)
def language_of(text: str) -> str:
    """The code of English or Vietnamese, or "" for any other language and for too few words to tell.

    It is for the lines of a run, whose figures it helps to read: it loads nothing, and does not guess.
    """
    words = re.findall(r"[^\W\d_]{2,}", unicodedata.normalize("NFC", text[:2000]))
    # A name says nothing of the sentence around it, unless everything is capitalised.
    if any(word.islower() for word in words):
        words = words[:1] + [word for word in words[1:] if word.islower()]
    english = [word for word in words if _ENGLISH.fullmatch(word.lower())]
    syllables = [word for word in words if _SYLLABLE.fullmatch(without_accents(word))]
    accented = sum(bool(re.search("[ăđơưĩũạ-ỹ]", word.lower())) for word in syllables)
    telling = sum(
        bool(re.search(r"^(?:ng|nh|kh|gi|x)|nh$|uo|ie|uy|oa|ao", without_accents(word))) for word in syllables
    )
    # "the" and "in" are Vietnamese too, but only from someone who types no accents.
    only_english = sum(bool(accented) or word not in syllables for word in english)
    if len(syllables) >= (0.5 if accented else 0.75) * len(words) and 2 * accented + telling > 2 * only_english:
        return "vi"
    if re.search(r"\b(?:la gi|bao nhieu|the nao|tai sao|vi sao|khi nao)\b", without_accents(" ".join(words))):
        return "vi"
    if not english and len(syllables) == len(words) >= 4:
        return "vi"
    if _NEIGHBOURS.intersection(words):
        return ""
    return "en" if len(english) >= max(1, len(words) / 8) and (only_english or "the" in english) else ""


def language_code(name_or_code: str) -> str:
    """Makes "vi" of "Vietnamese", "tiếng Việt" or "vi-VN". A language that is not listed stays as it was given."""
    given = name_or_code.strip()
    if not given or given in NAMES:
        return given
    wanted = without_accents(given)
    for names in (NAMES, _list_names("en"), _list_names("vi")):
        if code := next((code for code, name in names.items() if without_accents(name) == wanted), None):
            return code
    return code if is_language(code := re.split("[-_]", wanted)[0]) else given


def is_language(code: str) -> bool:
    return code in NAMES or code in _list_names("en")


def language_name(code: str) -> str:
    """The English name, for a prompt."""
    return _list_names("en").get(code, code)


@cache
def _list_names(language: str) -> dict[str, str]:
    """What each language is called in this one. A variety, such as Traditional Chinese, has no code of its own here."""
    from babel import Locale

    return {code: name for code, name in Locale(language).languages.items() if "_" not in code and code != "und"}


@cache
def wordings() -> dict[str, dict[str, Any]]:
    return tomllib.loads(Path(__file__).with_name("wording.toml").read_text(encoding="utf-8"))


def wording(language: str) -> dict[str, Any]:
    return wordings()["en"] | wordings().get(language[:2].lower(), {})
