"""Vietnamese typed in the fonts from before Unicode, which draw its letters in the places of Western ones."""

import re
import unicodedata

# TCVN3, or ABC: one character for each letter. Capitals with a tone are the same characters in a font named "...H".
_TCVN3 = str.maketrans(
    "¡¢£¤¥¦§¨©ª«¬\xad®µμ¶·¸¹»¼½¾ÆÇÈÉÊËÌÎÏÐÑÒÓÔÕÖ×ØÜÝÞßáâãäåæçèéêëìíîïñòóôõö÷øùúûüýþ",
    "ĂÂÊÔƠƯĐăâêôơưđààảãáạằẳẵắặầẩẫấậèẻẽéẹềểễếệìỉĩíịòỏõóọồổỗốộờởỡớợùủũúụừửữứựỳỷỹýỵ",
)
_DASH_FOR_U_HORN = re.compile(r"(?<=[A-Za-z®§])−(?![\d\s][\d.,])|−(?=[¬ê-î])")  # PDFs name the glyph of "ư" a minus

# VNI: a few whole letters, and marks that are drawn over the vowel before them.
_ACUTE, _GRAVE, _HOOK, _TILDE, _DOT, _CIRCUMFLEX, _BREVE = "\u0301\u0300\u0309\u0303\u0323\u0302\u0306"
_TONES = (_ACUTE, _GRAVE, _HOOK, _TILDE, _DOT)
_VNI_LOWER = {
    **dict(zip("ôöñæóòî", "ơưđỉĩịỵ", strict=True)),
    **dict(zip("ùøûõï", _TONES, strict=True)),
    **{key: _CIRCUMFLEX + tone for key, tone in zip("âáàåãä", ("", *_TONES), strict=True)},
    **{key: _BREVE + tone for key, tone in zip("êéèúüë", ("", *_TONES), strict=True)},
}
_VNI = str.maketrans(_VNI_LOWER | {key.upper(): value.upper() for key, value in _VNI_LOWER.items()})

_SUBSET_PREFIX = re.compile(r"^[A-Z]{6}\+")  # of a font inside a PDF
_TCVN3_FONT = re.compile(r"\.[Vv][Nn]|Vn[A-Z]")
_VNI_FONT = re.compile(r"(?i)VNI(?:[- _]|(?-i:[A-Z]))")
_CAPITALS_FONT = re.compile(r"(?:[a-z\d ]H|(?i:time|arial)h)(?:[-, ]*(?:Bold|Italic|Normal|Regular))*$")
_ONLY_IN_UNICODE = re.compile("[ĂăĐđĨĩŨũƠơƯư\u1ea0-\u1ef9\u0300-\u0323]")
_WORD = re.compile("[A-Za-z\xa1-\xff]+")
_SYLLABLE = re.compile(
    "(?:ngh?|[cgknpt]h|gi|qu|tr|[bcdđghklmnprstvx])?"
    "(?:(?:[aăâeêioôơuưy]|[iy]ê|o[aăe]|u[âêôy]|uyê|ươ)(?:ch|n[gh]|[cmnpt])?"
    "|a[iouy]|â[uy]|eo|[iy]?êu|i[au]|[oôơuư]i|oa[iy]|[uư]a|uây|uôi|uy[au]|uơ|ươ?u|ươi)"
)
_FEWEST_WORDS = 5


def is_legacy(font_name: str) -> bool:
    name = _SUBSET_PREFIX.sub("", font_name.strip())
    return bool(_TCVN3_FONT.match(name) or _VNI_FONT.match(name))


def convert(text: str, font_name: str) -> str:
    """The text as that font shows it. Text in any other font, or already in Unicode, is returned as it is.

    A piece that begins with a VNI mark begins with a combining one, so normalise pieces after joining them.
    """
    if not is_legacy(font_name) or _ONLY_IN_UNICODE.search(text):
        return text
    name = _SUBSET_PREFIX.sub("", font_name.strip())
    if _VNI_FONT.match(name):
        return unicodedata.normalize("NFC", text.translate(_VNI))
    text = _DASH_FOR_U_HORN.sub("\xad", text).translate(_TCVN3)
    return text.upper() if _CAPITALS_FONT.search(name) else text


def guess_font(text: str) -> str:
    """For text whose font is not recorded: the legacy font in which it spells Vietnamese, or ""."""
    if text.isascii() or _ONLY_IN_UNICODE.search(text):
        return ""
    words = {word for word in _WORD.findall(text[:100_000]) if not word.isascii() and len(word) > 1}
    if len(words) < _FEWEST_WORDS or _share_of_syllables(words, "") > 0.8:
        return ""
    return next((font for font in (".VnTime", "VNI-Times") if _share_of_syllables(words, font) >= 0.9), "")


def _share_of_syllables(words: set[str], font_name: str) -> float:
    return sum(_is_syllable(convert(word, font_name)) for word in words) / len(words)


def _is_syllable(word: str) -> bool:
    letters = unicodedata.normalize("NFD", word.lower())
    toneless = "".join(letter for letter in letters if letter not in _TONES)
    return len(letters) - len(toneless) <= 1 and bool(_SYLLABLE.fullmatch(unicodedata.normalize("NFC", toneless)))
