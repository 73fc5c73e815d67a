"""Which language a text is in, what languages are called, and a report's fixed words in each."""

import re
import tomllib
import unicodedata
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

# Code: the English name, then the language's own.
NAMES = {
    "ar": ("Arabic", "العربية"),
    "de": ("German", "Deutsch"),
    "en": ("English", "tiếng Anh"),
    "es": ("Spanish", "español"),
    "fr": ("French", "français"),
    "id": ("Indonesian", "bahasa Indonesia"),
    "it": ("Italian", "italiano"),
    "ja": ("Japanese", "日本語"),
    "ko": ("Korean", "한국어"),
    "pt": ("Portuguese", "português"),
    "ru": ("Russian", "русский"),
    "th": ("Thai", "ไทย"),
    "vi": ("Vietnamese", "tiếng Việt"),
    "zh": ("Chinese", "中文"),
}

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
    words = sorted(_FUNCTION_WORDS[language_of(question) or "en"].split(), key=len, reverse=True)
    pattern = "|".join(words).replace("_", " ")
    pattern = without_accents(pattern) if question.isascii() else pattern
    phrases = re.split(rf"\b(?:{pattern})\b|[,:()?]", question, flags=re.IGNORECASE)
    return [phrase.strip() for phrase in phrases if any(map(str.isalnum, phrase))]


def without_accents(text: str) -> str:
    """The text in lower case, as it would be typed on a keyboard with no accents."""
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text.lower())).replace("đ", "d")


@lru_cache(maxsize=4096)
def language_of(text: str) -> str:
    """The code of English or Vietnamese, or "" for any other language and for too few words to tell."""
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
    wanted = without_accents(name_or_code.strip())
    for code, names in NAMES.items():
        if re.split("[-_]", wanted)[0] == code or wanted in map(without_accents, names):
            return code
    return name_or_code.strip()


def language_name(code: str) -> str:
    """The English name, for a prompt."""
    return NAMES[code][0] if code in NAMES else code


@cache
def wordings() -> dict[str, dict[str, Any]]:
    return tomllib.loads(Path(__file__).with_name("wording.toml").read_text(encoding="utf-8"))


def wording(language: str) -> dict[str, Any]:
    return wordings()["en"] | wordings().get(language[:2].lower(), {})
